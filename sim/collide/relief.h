// The quick way to a patch between a convex shape and a triangle whose neighbours are known.
//
// Only some normals can belong to a mesh: a face's own, those between the two faces of a ridge, and those
// around a peak. Searching just these needs a few support points, works for overlaps too, and leaves no seam
// to smooth over afterwards.
#ifndef TB_SIM_COLLIDE_RELIEF_H
#define TB_SIM_COLLIDE_RELIEF_H

#include "sim/collide/patch.h"

// What the triangles that meet one shape at one pose have in common. All zeros is a fresh one.
typedef struct {
    int peak; // 1 + the vertex that was last measured from
    bool touches, sunk;
    tb_parting parting;
} tb_relief_memory;

// Sets the patch, and `lead` to the point of b that is nearest along its normal, which may lie over another
// triangle. Returns false where the general way is needed: near an open or sharp edge, and in a deep overlap.
bool tb_find_relief_patch(const tb_collider *triangle, const tb_collider *b, tb_nearness near,
                          tb_relief_memory *memory, tb_patch *patch, tb_patch_point *lead);

#endif
