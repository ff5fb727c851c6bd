// The quick way to part two convex colliders that are nearest on their edges or corners.
//
// An edge is a segment or a cylinder's rim, and a cylinder's side counts as its axis. Newton's method finds
// the nearest points of two edges in a step or two, where a simplex takes dozens to close in on a curve.
#ifndef TB_SIM_COLLIDE_EDGES_H
#define TB_SIM_COLLIDE_EDGES_H

#include "sim/collide/parting.h"

// As tb_part_again, for boxes, capsules, round cylinders and hulls. Returns false if the edges that it tries
// are not the nearest, or overlap by more than `shallow`.
bool tb_part_edges(const tb_collider *a, const tb_collider *b, tb_vec3 hint, double shallow, double enough,
                   tb_parting *parting);

#endif
