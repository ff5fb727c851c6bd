// The quick way to the patches between a convex shape and a mesh whose triangles know their neighbours.
//
// Only some normals can belong to a mesh: a face's own, those between the two faces of a ridge, and those
// around a peak. Searching just these needs a few support points, works for overlaps too, and leaves no seam
// to smooth over afterwards. Each face and each ridge has a patch of its own, and a peak is part of its
// ridges'. Floats serve, since all is measured from the shape's centre.
#ifndef TB_SIM_COLLIDE_RELIEF_H
#define TB_SIM_COLLIDE_RELIEF_H

#include "sim/collide/ridge.h"
#include "sim/collide/side.h"

// The core is b's.
void tb_view_relief(tb_view *view, const tb_posture *mesh, const tb_posture *b, const tb_core *core,
                    tb_nearness near);

// As tb_list_triangles, for those that may be within the margin of b.
void tb_list_relief(const tb_view *view, tb_tree_memo *memo, tb_ints *found, tb_ints *nodes);

// Readies a facet that a tb_facet_finder has listed. Returns false where the general way is needed, as near
// an open or sharp edge.
bool tb_open_facet(tb_view *view, tb_facet *f);

// As tb_find_face_patch, for any feature and any patch. Without a lead, the lead's gap is infinite.
TW_INLINE bool tb_find_relief_patch(const tb_facet *f, int feature, tb_patch *patch, tb_patch_point *lead) {
    patch->count = 0;
    patch->gap = lead->gap = INFINITY;
    return feature == TB_FACE ? tb_find_face_patch(f, patch, lead)
                              : tb_find_ridge_patch(f, feature, patch, lead);
}

#endif
