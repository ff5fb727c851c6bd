// Exact distances between shapes at any range, in double precision, for signals rather than for the solver.
#ifndef TB_SIM_COLLIDE_DISTANCE_H
#define TB_SIM_COLLIDE_DISTANCE_H

#include "sim/shape/shape.h"

// The distance between two shapes' surfaces, or minus the depth of their overlap. The frames are those of
// their bodies. Where it is more than `enough`, the result may be any value above that. NaN for two planes.
double tb_shape_gap(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                    double enough);

bool tb_shape_contains(const tb_shape *shape, tb_transform frame, tb_vec3 point);

#endif
