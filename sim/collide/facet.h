// The patch of a convex shape on one facet's face, and what it has in common with those on ridges.
#ifndef TB_SIM_COLLIDE_FACET_H
#define TB_SIM_COLLIDE_FACET_H

#include "sim/collide/facets.h"
#include "sim/collide/patch.h"

// The tolerances of overlap past which a facet cannot be trusted to be on b's side.
enum { TB_DEEP = 250 };

TW_INLINE tb_vec3 tb_view_center(const tb_view *view) {
    return (tb_vec3){view->center[0], view->center[1], view->center[2]};
}

// How far a point is beyond each wall, and then its height.
TW_INLINE tb_four tb_measure(const tb_prism *prism, tb_four point) {
    return tw_dot((tw_vec3){prism->x, prism->y, prism->z}, tb_spread_vector(point)) - prism->levels;
}

// In the face, from an edge.
TW_INLINE tb_four tb_outward(const tb_facet *f, int edge) {
    return (tb_four){f->prism.x[edge], f->prism.y[edge], f->prism.z[edge], 0};
}

// Whether a point that is beyond an edge lies over or under the triangle there.
bool tb_is_over_neighbour(const tb_facet *f, int edge, tb_four point);

// Fills an empty patch, and sets `lead` to the point of b that is nearest along its normal, if that is within
// reach. Returns false if the patch shows an overlap that is deep or may not be real.
bool tb_find_face_patch(const tb_facet *f, tb_patch *patch, tb_patch_point *lead);

// In the world, the point of b's surface that lies against a normal from one of its core.
TW_INLINE tb_four tb_surface_of(const tb_view *view, tb_four on_core, tb_four normal) {
    return view->b_center + tb_apply_basis(&view->b_axes, on_core - normal * view->b.radius);
}

// A patch in the making.
typedef struct {
    const tb_facet *f;
    tb_patch *patch;
    tb_four normal;
    tb_prism prism; // along the normal; it measures in the face, at the normal's foot
    float slack;
    bool doubtful;
} tb_clipping;

TW_INLINE tb_clipping tb_start_clipping(const tb_facet *f, tb_four normal, tb_prism prism, tb_patch *patch) {
    return (tb_clipping){f, patch, normal, prism, TB_SLACK * f->view->tolerance, false};
}

void tb_add_spot(tb_clipping *c, tb_four on_core, float gap, bool follows_a);

// Whether no point has the true gap, as where an outline has only chords of a curve.
TW_INLINE bool tb_misses_gap(const tb_clipping *c, float gap) {
    return c->patch->gap > gap + 0.1F * c->slack + c->f->view->noise;
}

#endif
