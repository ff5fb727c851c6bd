// The quick way to a patch between a convex shape and a triangle whose neighbours are known.
//
// Only some normals can belong to a mesh: a face's own, those between the two faces of a ridge, and those
// around a peak. Searching just these needs a few support points, works for overlaps too, and leaves no seam
// to smooth over afterwards. Floats serve, since all is measured from the shape's centre.
#ifndef TB_SIM_COLLIDE_RELIEF_H
#define TB_SIM_COLLIDE_RELIEF_H

#include "sim/collide/facet.h"

// What the triangles that meet one shape at one pose have in common.
typedef struct {
    tb_view view;
    int peak; // the vertex that was last measured from, or -1
    bool touches, sunk;
    tb_four normal; // from that vertex to b
    float gap;
} tb_relief;

void tb_view_relief(tb_relief *relief, const tb_collider *mesh, const tb_collider *b, tb_nearness near);

// As tb_list_triangles, for those that may be within the margin of b.
void tb_list_relief(const tb_relief *relief, tb_ints *found, tb_ints *nodes);

// Sets the patch, and `lead` to the point of b that is nearest along its normal, which may lie over another
// triangle. Returns false where the general way is needed: near an open or sharp edge, and in a deep overlap.
bool tb_find_relief_patch(tb_relief *relief, int triangle, tb_patch *patch, tb_patch_point *lead);

#endif
