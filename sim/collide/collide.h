// Collision detection for the worlds in scratch.stale_worlds, in the order of these calls.
#ifndef TB_SIM_COLLIDE_COLLIDE_H
#define TB_SIM_COLLIDE_COLLIDE_H

#include "sim/collide/facets.h"
#include "sim/wide_body.h"

// Marks the shapes whose contacts no longer serve, and their worlds as stale. See expiry.h.
void tb_expire_contacts(tb_batch *batch) TB_PER_ISA(tb_expire_contacts);

// Sets the bounds of those shapes, to last for the rest of the step or, if they whirl, for a substep.
void tb_bound_shapes(tb_batch *batch) TB_PER_ISA(tb_bound_shapes);

// Gives each world a contact for each pair of shapes whose bounds overlap, and for no other.
void tb_find_pairs(tb_batch *batch) TB_PER_ISA(tb_find_pairs);

// Sets the normal and the points of every contact of those shapes.
void tb_make_manifolds(tb_batch *batch) TB_PER_ISA(tb_make_manifolds);

tb_facet_finder tb_find_facets TB_PER_ISA(tb_find_facets);

#endif
