// The gap in closed form between planes and the shapes whose cores are boxes.
#ifndef TB_SIM_COLLIDE_BOX_GAP_H
#define TB_SIM_COLLIDE_BOX_GAP_H

#include "sim/shape/shape.h"

// As tb_shape_gap, but from the shapes' own frames, and for an `a` whose type comes no later than b's.
double tb_box_gap(const tb_shape *a, tb_transform place_a, const tb_shape *b, tb_transform place_b,
                  double enough);

#endif
