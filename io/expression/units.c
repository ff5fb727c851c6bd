#include "io/expression/units.h"

#include "io/text/names.h"
#include "sim/base/vector.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    double times, over;
    int powers[TB_BASE_UNITS]; // kg, m, rad, s
} UNITS[] = {
    {"m", 1, 1, {0, 1, 0, 0}},           {"cm", 1, 100, {0, 1, 0, 0}},
    {"mm", 1, 1000, {0, 1, 0, 0}},       {"um", 1, 1e6, {0, 1, 0, 0}},
    {"km", 1000, 1, {0, 1, 0, 0}},       {"in", 254, 1e4, {0, 1, 0, 0}},
    {"ft", 3048, 1e4, {0, 1, 0, 0}},     {"L", 1, 1000, {0, 3, 0, 0}},
    {"mL", 1, 1e6, {0, 3, 0, 0}},        {"kg", 1, 1, {1, 0, 0, 0}},
    {"g", 1, 1000, {1, 0, 0, 0}},        {"mg", 1, 1e6, {1, 0, 0, 0}},
    {"lb", 45359237, 1e8, {1, 0, 0, 0}}, {"s", 1, 1, {0, 0, 0, 1}},
    {"ms", 1, 1000, {0, 0, 0, 1}},       {"us", 1, 1e6, {0, 0, 0, 1}},
    {"min", 60, 1, {0, 0, 0, 1}},        {"Hz", 1, 1, {0, 0, 0, -1}},
    {"kHz", 1000, 1, {0, 0, 0, -1}},     {"km/h", 1000, 3600, {0, 1, 0, -1}},
    {"mph", 44704, 1e5, {0, 1, 0, -1}},  {"rad", 1, 1, {0, 0, 1, 0}},
    {"deg", TB_PI, 180, {0, 0, 1, 0}},   {"°", TB_PI, 180, {0, 0, 1, 0}},
    {"rev", 2 * TB_PI, 1, {0, 0, 1, 0}}, {"rpm", TB_PI, 30, {0, 0, 1, -1}},
    {"N", 1, 1, {1, 1, 0, -2}},          {"kN", 1000, 1, {1, 1, 0, -2}},
    {"J", 1, 1, {1, 2, 0, -2}},          {"kJ", 1000, 1, {1, 2, 0, -2}},
    {"µm", 1, 1e6, {0, 1, 0, 0}},        {"µs", 1, 1e6, {0, 0, 0, 1}},
    {"sec", 1, 1, {0, 0, 0, 1}},         {"W", 1, 1, {1, 2, 0, -3}},
    {"Pa", 1, 1, {1, -1, 0, -2}},
};

static bool continues_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '(' || c == '.';
}

// Reads one unit with its power, and multiplies `unit` by it `sign` times. Returns its length, or 0.
static size_t read_factor(const char *text, int sign, tb_unit *unit) {
    int found = -1;
    size_t length = 0;
    for (int i = 0; i < TB_COUNT(UNITS); i++)
        if (tb_starts_with(text, UNITS[i].name) && strlen(UNITS[i].name) > length &&
            !continues_name(text[strlen(UNITS[i].name)])) {
            found = i;
            length = strlen(UNITS[i].name);
        }
    if (found < 0)
        return 0;
    int power = 1;
    if (tb_starts_with(text + length, "²") || tb_starts_with(text + length, "³")) {
        power = tb_starts_with(text + length, "²") ? 2 : 3;
        length += strlen("²");
    } else if (text[length] == '^') {
        bool negative = text[length + 1] == '-';
        const char *digit = text + length + 1 + negative;
        if (isdigit((unsigned char)digit[0]) && !continues_name(digit[1])) {
            power = *digit - '0';
            sign = negative ? -sign : sign;
            length = (size_t)(digit + 1 - text);
        }
    }
    for (int i = 0; i < power; i++) {
        unit->times *= sign > 0 ? UNITS[found].times : UNITS[found].over;
        unit->over *= sign > 0 ? UNITS[found].over : UNITS[found].times;
        for (int k = 0; k < TB_BASE_UNITS; k++)
            unit->dimension.powers[k] += sign * UNITS[found].powers[k];
    }
    return length;
}

size_t tb_read_unit(const char *text, tb_unit *unit) {
    enum { LONGEST = 64 };
    *unit = (tb_unit){1, 1, {.certainty = TB_STATED}};
    bool reciprocal = tb_starts_with(text, "1/");
    size_t length = reciprocal ? 1 : read_factor(text, 1, unit);
    while (length && length < LONGEST && (text[length] == '*' || text[length] == '/')) {
        size_t more = read_factor(text + length + 1, text[length] == '*' ? 1 : -1, unit);
        if (!more)
            break;
        length += 1 + more;
    }
    return reciprocal && length == 1 ? 0 : length;
}

tb_dimension tb_dimension_of(const char *unit) {
    if (!unit || !*unit)
        return (tb_dimension){0};
    tb_unit parsed;
    tb_read_unit(unit, &parsed);
    parsed.dimension.certainty = TB_IMPLIED;
    return parsed.dimension;
}

bool tb_same_dimension(tb_dimension a, tb_dimension b) {
    for (int k = 0; k < TB_BASE_UNITS; k++)
        if (a.powers[k] != b.powers[k] && !(k == TB_ANGLE && (a.any_angle || b.any_angle)))
            return false;
    return true;
}

tb_dimension tb_dimension_product(tb_dimension a, tb_dimension b, int power) {
    enum { HIGHEST = 99 };
    tb_dimension product = {.certainty = a.certainty < b.certainty ? a.certainty : b.certainty,
                            .any_angle = true};
    for (int k = 0; k < TB_BASE_UNITS; k++) {
        product.powers[k] = a.powers[k] + power * b.powers[k];
        if (abs(product.powers[k]) > HIGHEST)
            product.certainty = TB_BARE;
    }
    if (product.powers[TB_LENGTH])
        product.powers[TB_ANGLE] = 0;
    return product.certainty == TB_BARE ? (tb_dimension){0} : product;
}

tb_number_text tb_unit_text(tb_dimension dimension) {
    static const char *const NAMED[] = {"N", "J", "W", "N*s"}, *const BASE[TB_BASE_UNITS] = {"kg", "m", "rad",
                                                                                             "s"};
    tb_number_text result = {""};
    if (dimension.certainty == TB_BARE)
        return result;
    tb_text text = {0};
    for (int i = 0; i < TB_COUNT(NAMED); i++)
        if (tb_same_dimension(dimension, tb_dimension_of(NAMED[i])))
            tb_appendf(&text, "%s", NAMED[i]);
    bool named = text.count > 0;
    for (int sign = 1; sign >= -1 && !named; sign -= 2) {
        for (int k = 0; k < TB_BASE_UNITS; k++) {
            int power = sign * dimension.powers[k];
            if (power > 0)
                tb_appendf(&text, "%s%s", sign < 0 ? "/" : text.count ? "*" : "", BASE[k]);
            if (power > 1)
                tb_appendf(&text, "^%d", power);
        }
        if (!text.count)
            tb_appendf(&text, "1");
    }
    snprintf(result.text, sizeof result.text, "%s", text.items);
    free(text.items);
    return result;
}

const char *tb_nearest_unit(const char *typed) {
    tb_suggestion suggestion = {.typed = typed};
    for (int i = 0; i < TB_COUNT(UNITS); i++)
        tb_consider(&suggestion, UNITS[i].name);
    return suggestion.best;
}
