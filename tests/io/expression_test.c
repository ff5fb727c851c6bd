#include "tests/support.h"

static const struct {
    const char *text;
    double value;
} VALUES[] = {
    {"1 + 2 * 3", 7},      {"-2^2", -4},
    {"2^3^2", 512},        {"2^-1", 0.5},
    {"7 - 2 - 1", 4},      {"-7 % 3", 2},
    {"7 % -3", -2},        {"1 < 2 and not 3 < 2", 1},
    {"0 or 2 >= 3", 0},    {"1 < 5 < 3", 0},
    {"0 / 0 != 1", 0},     {"if(1 > 2, 5, 6)", 6},
    {"clamp(5, 0, 2)", 2}, {"min(3, 1, 2) + max(4, 9)", 10},
    {"round(2.5)", 3},     {"11 cm", 0.11},
    {"200 cm/s", 2},       {"980 cm/s^2", 9.8},
    {"370g", 0.37},        {"1 kg/L", 1000},
    {"150 kg*cm/s", 1.5},  {"20 ms", 0.02},
    {"60 rpm", 2 * TB_PI}, {"180 deg", TB_PI},
    {"36 km/h", 10},       {"10 cm/2", 0.05},
    {"1 m + 5 cm", 1.05},  {"sin(30 deg)", 0.5},
    {"1e3 mm", 1},         {".5", 0.5},
    {"0.5 1/s", 0.5},
};

LOOP_TEST(expressions_have_their_usual_values, TB_COUNT(VALUES)) {
    double value = NAN;
    ck_assert(tb_constant_of(VALUES[_i].text, &value, &(tb_dimension){0}));
    ASSERT_NEAR(value, VALUES[_i].value, 1e-15 * fabs(VALUES[_i].value));
}

static const char *const FAULTY[] = {"",        "1 +",        "(1",        "1 2",          "2 ** 3",
                                     "1 = 1",   "3 furlongs", "1 m + 1 s", "sin(1 m)",     "sqrt(1, 2)",
                                     "nothing", "1e999",      "0x10",      "uniform(0, 1)"};

LOOP_TEST(faulty_expressions_are_refused, TB_COUNT(FAULTY)) {
    ck_assert(!tb_constant_of(FAULTY[_i], &(double){0}, &(tb_dimension){0}));
}
