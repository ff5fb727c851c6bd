// A facet: one triangle of a mesh with the folds to its neighbours, in the frame of a convex shape b.
#ifndef TB_SIM_COLLIDE_FACET_H
#define TB_SIM_COLLIDE_FACET_H

#include "sim/collide/patch.h"

// The tolerances of overlap past which a facet cannot be trusted to be on b's side.
enum { TB_DEEP = 250 };

// A mesh as b sees it at one moment.
typedef struct {
    const tb_shape *mesh;
    tb_core b;
    tb_vec3 center;                     // of b, in the mesh's frame
    tb_basis into_b, mesh_axes, b_axes; // from the mesh's frame to b's, and from each to the world's
    tb_four b_center;
    float margin, tolerance;
    float noise; // m by which rounding can move a point of b
} tb_view;

TW_INLINE tb_four tb_view_vertex(const tb_view *view, int index) {
    tb_vec3 vertex = tb_multiply(view->mesh->mesh->vertices[index], view->mesh->scale);
    return tb_apply_basis(&view->into_b, tb_four_of(tb_subtract(vertex, view->center)));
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

typedef struct {
    const tb_view *view;
    int triangle;
    tb_four corners[3];
    tb_four up;         // the face's normal, on b's side
    tb_four outward[3]; // in the face, from each edge
    tb_prism prism;
    tb_four falls; // of the neighbours: the tangents of their angles below the face
    unsigned ridges,
        rough;      // a bit for each edge whose neighbour falls gently, and for each with no gentle one
    unsigned peaks; // a bit for each corner that is one on b's side
} tb_facet;

typedef struct {
    tb_four normal;
    tb_four support; // of b's core against the normal
    tb_four lowest;  // a point that is as low, and is over the facet's ridge or peak if the normal is theirs
    float gap;
    bool at_peak;
} tb_landing;

// Whether a point that is beyond an edge lies over or under the triangle there.
bool tb_is_over_neighbour(const tb_facet *f, int edge, tb_four point);

// Adds to a patch that has only its normal the points of b that lie over the facet along the approach.
// Returns false if they show an overlap that is deep or may not be real.
bool tb_clip_to_facet(const tb_facet *f, const tb_landing *best, tb_patch *patch);

// In the world, the point of b's surface that lies against a normal from one of its core.
TW_INLINE tb_four tb_surface_of(const tb_view *view, tb_four on_core, tb_four normal) {
    return view->b_center + tb_apply_basis(&view->b_axes, on_core - normal * view->b.radius);
}

#endif
