// Seams: the edges and faces of a collider that its neighbours cover.
//
// A resting body lies slightly within the floor, so it would strike the side of the next tile or the edge of
// the next triangle. Such a normal leans over a neighbour, which no normal of the floor as a whole does. The
// test is geometric, so it serves triangles that share no vertices, and tiles that are separate bodies.
#ifndef TB_SIM_COLLIDE_SEAMS_H
#define TB_SIM_COLLIDE_SEAMS_H

#include "sim/collide/patch.h"

// If the patch lies in a seam between `a` and the `neighbours`, makes it again with the normal of their joint
// surface. The neighbours are whole shapes, and may include a's own.
void tb_smooth_seam(const tb_collider *a, const tb_collider *b, const tb_collider *neighbours, int count,
                    tb_nearness near, tb_patch *patch);

#endif
