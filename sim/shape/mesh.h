// Triangles, as the surface of a convex hull or as a mesh in their own right. A mesh is constant once made,
// lives in an arena, and is shared by all the shapes that use it.
#ifndef TB_SIM_SHAPE_MESH_H
#define TB_SIM_SHAPE_MESH_H

#include "sim/base/memory.h"
#include "sim/base/vector.h"

// A symmetric 3 x 3 tensor.
typedef struct {
    double at[3][3];
} tb_tensor;

// Adds the symmetric part of weight * u v^T.
void tb_add_outer(tb_tensor *tensor, tb_vec3 u, tb_vec3 v, double weight);

typedef struct {
    double volume;    // m^3
    tb_vec3 center;   // m
    tb_tensor second; // m^2: the mean of r r^T about the centre
} tb_spread;

typedef struct {
    int at[3];
} tb_triangle;

// What lies around a triangle of a mesh.
typedef struct {
    int across[3];          // the far vertex of the one neighbour on the edge from each corner, or -1
    unsigned char peaks[2]; // on its front and on its back, a bit for each corner that may stand out there
} tb_border;

// A flat face of a hull. Its corners run anticlockwise as seen from outside.
typedef struct {
    tb_vec3 normal;
    int first, count; // in the mesh's `corners`
} tb_face;

// A vertex of a hull in one of its faces.
typedef struct {
    int place;          // among the face's corners
    int previous, next; // the vertices on either side
} tb_spoke;

// A node of the tree of boxes. A branch's first child follows it.
typedef struct {
    tb_vec3 center, half;
    int first; // a leaf's first triangle, or a branch's second child
    int count; // of a leaf's triangles; 0 for a branch
} tb_tree_node;

typedef struct {
    const tb_vec3 *vertices; // frame after frame, from the middle of their box
    const tb_triangle *triangles;
    int vertex_count, triangle_count, frame_count;
    tb_vec3 middle, half;     // of that box, where the vertices were given
    const tb_tree_node *tree; // of a mesh; its boxes hold every frame
    const tb_border *borders; // of a mesh of one frame, for each triangle
    const int *fans;          // with those, or of a hull: the triangles or faces around each vertex in turn
    const int *fan_starts;    // for each vertex, and one more
    const tb_face *faces;     // this and the rest: of a hull
    const int *corners;
    const tb_spoke *spokes; // for each entry of `fans`
    int face_count;
    tb_spread spread;
    tb_vec3 thinnest; // its least width across a face, along that face's normal
} tb_mesh;

// Both copy what they are given. A mesh leaves out triangles that have no area in any frame.
const tb_mesh *tb_make_mesh(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, int frame_count,
                            const tb_triangle *triangles, int triangle_count);
const tb_mesh *tb_make_hull(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, const tb_face *faces,
                            int face_count, const int *corners);

// A box that looks for triangles: those within `range` of it, or those that it may meet as it travels.
typedef struct tb_search {
    tb_vec3 center, half, travel;
    double range; // m, or the share of the travel if there is any. The visitor may lower it.
    void (*visit)(struct tb_search *search, int triangle);
} tb_search;

// Visits at least the triangles that the search asks for, the nearer first, in a mesh at this scale.
void tb_search_mesh(const tb_mesh *mesh, tb_vec3 scale, tb_search *search);

#endif
