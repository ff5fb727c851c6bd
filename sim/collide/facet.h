// A facet: one triangle of a mesh with the folds to its neighbours, in the frame of a convex shape b.
#ifndef TB_SIM_COLLIDE_FACET_H
#define TB_SIM_COLLIDE_FACET_H

#include "sim/collide/patch.h"
#include "sim/collide/state.h"

// The tolerances of overlap past which a facet cannot be trusted to be on b's side.
enum { TB_DEEP = 250 };

typedef struct {
    tb_four normal; // from the vertex to b
    float gap;
    int vertex;
    bool stands_out; // along that normal
} tb_peak;

// A mesh as b sees it at one moment.
typedef struct {
    const tb_shape *mesh;
    tb_core b;
    tb_vec3 center;                     // of b, in the mesh's frame
    tb_basis into_b, mesh_axes, b_axes; // from the mesh's frame to b's, and from each to the world's
    tb_four b_center;
    tb_four extent; // half the box that holds b and its margin
    float range; // m within which floats can place an edge
    bool stretched; // whether the mesh's scale changes its borders
    float margin, tolerance;
    float noise; // m by which rounding can move a point of b
    tb_peak peak; // the last that was measured from
} tb_view;

TW_INLINE tb_four tb_view_vertex(const tb_view *view, int index) {
    return tb_apply_basis(&view->into_b,
                          tb_scaled_offset(&view->mesh->mesh->vertices[index], &view->mesh->scale, &view->center));
}

// Four planes: a wall on the edge from each corner, and then the face.
typedef struct {
    tw_vec3 normals;
    tb_four levels;
} tb_prism;

// How far a point is beyond each wall, and then its height.
TW_INLINE tb_four tb_measure(const tb_prism *prism, tb_four point) {
    return tw_dot(prism->normals, tb_spread_vector(point)) - prism->levels;
}

// The features of a facet are its edges, by the corners that they run from, and then its face.
enum { TB_FACE = 3, TB_ALL_FEATURES = 15 };

typedef struct {
    tb_view *view;
    int triangle;
    tb_four corners[3];
    tb_four up;         // the face's normal, on b's side
    tb_four world_up;
    tb_four outward[3]; // in the face, from each edge
    tb_prism prism;
    tb_four falls; // of the neighbours: the tangents of their angles below the face
    unsigned ridges,
        rough;      // a bit for each edge whose neighbour falls gently, and for each with no gentle one
    unsigned peaks;    // a bit for each corner that is one on b's side, and may be within the margin
    unsigned features; // a bit for each that may have a patch
    tb_four lowest;    // of b's core
    float gap;         // from the face's plane to b
    uint64_t low;      // a bit for each vertex within the margin of that plane, where b is a small hull
} tb_facet;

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
    return (tb_clipping){f, patch, normal, prism, 0.1F * f->view->tolerance, false};
}

void tb_add_spot(tb_clipping *c, tb_four on_core, float gap, bool follows_a);

// Whether no point has the true gap, as where an outline has only chords of a curve.
TW_INLINE bool tb_misses_gap(const tb_clipping *c, float gap) {
    return c->patch->gap > gap + 0.1F * c->slack + c->f->view->noise;
}

#endif
