// Units of measure, and the kinds of quantity that they belong to.
#ifndef TB_IO_EXPRESSION_UNITS_H
#define TB_IO_EXPRESSION_UNITS_H

#include "io/text/text.h"

enum { TB_MASS, TB_LENGTH, TB_ANGLE, TB_TIME, TB_BASE_UNITS };

// How far a dimension can be trusted. Only one that the user wrote out can be the ground for an error.
typedef enum { TB_BARE, TB_IMPLIED, TB_STATED } tb_certainty;

typedef struct {
    int powers[TB_BASE_UNITS];
    tb_certainty certainty;
    bool any_angle; // it comes from a product, in which radians can appear or vanish, as in speed / radius
} tb_dimension;

// A value in this unit is value * times / over in SI. Dividing keeps 11 cm exactly 0.11.
typedef struct {
    double times, over;
    tb_dimension dimension;
} tb_unit;

// Reads the longest unit that the text begins with, such as "kg*cm/s^2". Returns its length, or 0.
size_t tb_read_unit(const char *text, tb_unit *unit);

// The dimension of a unit that the program itself names. NULL and "" are bare.
tb_dimension tb_dimension_of(const char *unit);

bool tb_same_dimension(tb_dimension a, tb_dimension b);

// Makes *so_far the dimension of one more value. Returns false if that is of another kind than those before.
static inline bool tb_widen_dimension(tb_dimension *so_far, tb_dimension found) {
    bool agrees = !so_far->certainty || !found.certainty || tb_same_dimension(*so_far, found);
    *so_far = found.certainty ? found : *so_far;
    return agrees;
}

// a times b to the given power.
tb_dimension tb_dimension_product(tb_dimension a, tb_dimension b, int power);

// The SI unit, such as "m/s"; "1" for a pure number, and "" for a bare one.
tb_number_text tb_unit_text(tb_dimension dimension);

// The name of a known unit that is near to `typed`, or NULL.
const char *tb_nearest_unit(const char *typed);

#endif
