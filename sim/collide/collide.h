// Collision detection for the worlds in scratch.stale_worlds, in the order of these calls.
#ifndef TB_SIM_COLLIDE_COLLIDE_H
#define TB_SIM_COLLIDE_COLLIDE_H

#include "sim/wide_body.h"

// Sets the bounds of every awake or driven shape, to last for the rest of the step.
void tb_bound_shapes(tb_batch *batch) TB_PER_ISA(tb_bound_shapes);

// Gives each world a contact for each pair of shapes whose bounds overlap, and for no other.
void tb_find_pairs(tb_batch *batch) TB_PER_ISA(tb_find_pairs);

// Sets the normal and the points of every contact that has an awake body.
void tb_make_manifolds(tb_batch *batch) TB_PER_ISA(tb_make_manifolds);

#endif
