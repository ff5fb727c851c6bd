// Facets: the triangles of a mesh with the folds to their neighbours, in the frame of a convex shape b.
#ifndef TB_SIM_COLLIDE_FACETS_H
#define TB_SIM_COLLIDE_FACETS_H

#include "sim/collide/state.h"

// The tangents of the angles by which a neighbour can rise or fall and be level, and be gentle.
#define TB_LEVEL 1e-6F
#define TB_GENTLE 1.0F

#define TB_SLACK 0.1F // the tolerances by which a facet reaches past its edges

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
    double scale[4];                    // of the mesh; this and the next end in a zero
    double center[4];                   // of b, in the mesh's frame
    tb_basis into_b, mesh_axes, b_axes; // from the mesh's frame to b's, and from each to the world's
    tb_four b_center;
    tb_four heart;     // of b, which says on which side of a face b is
    tb_four extent;    // half the box that holds b and its margin
    tb_four outskirts; // that, and as much as rounding can move any vertex
    float margin, tolerance;
    float noise;    // m by which rounding can move a point of b
    float range;    // m within which floats can place an edge
    bool stretched; // whether the mesh's scale changes its borders
    tb_peak peak;   // the last that was measured from
} tb_view;

// Four planes: a wall on the edge from each corner, and then the face.
typedef struct {
    tb_four x, y, z, levels;
} tb_prism;

// The features of a facet are its edges, by the corners that they run from, and then its face.
enum { TB_FACE = 3, TB_TOO_LARGE = 1 << 4 };

typedef struct tb_facet {
    tb_four corners[3];
    tb_four up, own_up; // the face's normal on b's side, in b's frame and in the mesh's
    tb_prism prism;
    tb_four falls;     // of the neighbours: the tangents of their angles below the face
    tb_four lowest;    // as tb_core_support
    float gap;         // from the face's plane to b
    int nearest;       // the index of b's lowest point over the face
    int over;          // how many are over it and within the margin; more than one where that is not known
    unsigned features; // a bit for each that may have a patch, or TB_TOO_LARGE
    unsigned peaks;    // a bit for each corner that is one on b's side
    int triangle;

    // Set by tb_open_facet.
    tb_view *view;
    unsigned ridges, rough; // a bit for each edge whose neighbour falls gently, and each with no gentle one
} tb_facet;

enum { TB_SPARE_FACETS = 7 };

// Makes facets of the triangles that may be near b, in room for all and the spare ones. Lists those that have
// features or a rough edge, and returns how many they are. With `shared`, each ridge is left to one of its
// two facets.
typedef int tb_facet_finder(const tb_view *view, const int *triangles, int count, bool shared,
                            tb_facet *records, int *listed);

#endif
