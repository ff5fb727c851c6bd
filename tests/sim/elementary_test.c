#include "sim/base/elementary.h"
#include "sim/base/random.h"
#include "tests/support.h"

#include <float.h>

static const struct {
    double (*ours)(double);
    long double (*exact)(long double);
    double low, high;
} FUNCTIONS[] = {
    {tb_sin, sinl, -10, 10}, {tb_sin, sinl, -1e7, 1e7}, {tb_cos, cosl, -10, 10},   {tb_tan, tanl, -1.5, 1.5},
    {tb_asin, asinl, -1, 1}, {tb_acos, acosl, -1, 1},   {tb_atan, atanl, -20, 20}, {tb_exp, expl, -700, 700},
    {tb_exp, expl, -1, 1},   {tb_log, logl, 0.5, 2},    {tb_log, logl, 0, 1e300},
};

LOOP_TEST(elementary_functions_are_within_four_ulp, TB_COUNT(FUNCTIONS)) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double x = draw(&seed, FUNCTIONS[_i].low, FUNCTIONS[_i].high), exact = (double)FUNCTIONS[_i].exact(x);
        ASSERT_NEAR(FUNCTIONS[_i].ours(x), exact, 4 * DBL_EPSILON * fabs(exact));
    }
}

TEST(special_values_are_exact) {
    ck_assert(tb_sin(0) == 0 && tb_cos(0) == 1 && tb_exp(0) == 1 && tb_log(1) == 0);
    ck_assert(tb_atan2(0, -1) == TB_PI && tb_atan2(-1, 0) == -TB_PI / 2 && tb_atan2(0, 0) == 0);
    ck_assert(tb_pow(2, 10) == 1024 && tb_pow(-3, 3) == -27 && tb_pow(10, -2) == 0.01 && tb_pow(9, 0.5) == 3);
    ck_assert(isnan(tb_log(-1)) && isnan(tb_asin(2)) && isnan(tb_pow(-8, 0.3)) && isinf(tb_exp(1000)) &&
              tb_exp(-1000) == 0);
}

TEST(draws_have_the_moments_of_their_distributions) {
    enum { DRAWS = 100000 };
    double uniform = 0, normal = 0, squares = 0, upward = 0;
    for (uint64_t key = 0; key < DRAWS; key++) {
        double up = tb_rotate(tb_random_rotation(key), tb_axis(1)).y;
        uniform += tb_uniform(key) / DRAWS;
        normal += tb_normal(key) / DRAWS;
        squares += tb_normal(key) * tb_normal(key) / DRAWS;
        upward += up * up / DRAWS;
    }
    ASSERT_NEAR(uniform, 0.5, 0.004);
    ASSERT_NEAR(normal, 0, 0.013);
    ASSERT_NEAR(squares, 1, 0.02);
    ASSERT_NEAR(upward, 1.0 / 3, 0.004);
}
