// Exact distances between shapes at any range, in double precision, for signals rather than for the solver.
#ifndef TB_SIM_COLLIDE_DISTANCE_H
#define TB_SIM_COLLIDE_DISTANCE_H

#include "sim/shape/shape.h"

// The distance between two shapes' surfaces, or minus the depth of their overlap. The frames are those of
// their bodies. Where it is more than `enough`, the result may be any value above that. NaN for two planes.
double tb_shape_gap(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                    double enough);

// The share of `travel`, from 0 to 1, at which a first touches b as it moves without turning. 0 if they
// overlap already, and infinite for a miss. A ray is a sphere of radius 0.
double tb_shape_sweep(const tb_shape *a, tb_transform frame_a, tb_vec3 travel, const tb_shape *b,
                      tb_transform frame_b);

// The greatest dot(direction, point) over the shape, for a unit direction. Infinite for a plane, except along
// its normal.
double tb_shape_reach(const tb_shape *shape, tb_transform frame, tb_vec3 direction);

// A mesh contains what it encloses.
bool tb_shape_contains(const tb_shape *shape, tb_transform frame, tb_vec3 point);

#endif
