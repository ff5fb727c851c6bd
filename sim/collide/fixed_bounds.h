// Bounds of shapes that do not move.
#ifndef TB_SIM_COLLIDE_FIXED_BOUNDS_H
#define TB_SIM_COLLIDE_FIXED_BOUNDS_H

#include "sim/records.h"

// Overlaps nothing, not even a plane.
#define TB_NO_BOUNDS ((tb_bounds){.low = {NAN, NAN, NAN}, .high = {NAN, NAN, NAN}})

// Bounds are floats, so they grow by this share of their distance from the origin to cover the rounding.
#define TB_BOUNDS_ROUNDING 0x1p-22F

tb_bounds tb_fixed_bounds(const tb_shape *shape, tb_transform place);

#endif
