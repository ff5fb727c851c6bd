// A facet: one triangle of a mesh with the folds to its neighbours, as a convex shape b sees it.
#ifndef TB_SIM_COLLIDE_FACET_H
#define TB_SIM_COLLIDE_FACET_H

#include "sim/collide/patch.h"

// The tolerances of overlap past which a facet cannot be trusted to be on b's side.
enum { TB_DEEP = 250 };

typedef enum { TB_FLAT, TB_VALLEY, TB_RIDGE, TB_ROUGH } tb_fold;

typedef struct {
    const tb_collider *a, *b;
    tb_nearness near;
    tb_vec3 corners[3];
    tb_vec3 up;         // the face's normal, on b's side
    tb_vec3 outward[3]; // in the face, from each edge
    tb_fold folds[3];
    tb_vec3 beyond[3]; // the far corners of the neighbours
    double falls[3];   // of the neighbours: the tangents of their angles below the face
    unsigned peaks;    // a bit for each corner that is one on b's side
} tb_facet;

// A normal, and the point of b's core that is lowest along it.
typedef struct {
    tb_vec3 normal, lowest;
    double gap;
} tb_approach;

// Whether a point that is beyond an edge lies over or under the triangle there.
bool tb_is_over_neighbour(const tb_facet *f, int edge, tb_vec3 point);

// Adds to an empty patch the points of b that lie over the facet along the approach. `at_peak` says that its
// lowest point is over a corner. Returns false if they show an overlap that is deep or may not be real.
bool tb_clip_to_facet(const tb_facet *f, const tb_approach *best, bool at_peak, tb_patch *patch);

#endif
