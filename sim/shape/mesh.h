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

// A box along the axes.
typedef struct {
    tb_vec3 low, high;
} tb_box;

#define TB_EMPTY_BOX ((tb_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

void tb_enclose(tb_box *box, tb_vec3 point);

// What lies around a triangle of a mesh. Its edges are numbered by the corners that they run from.
typedef struct {
    tb_vec3 normal;         // on its front
    tb_float3 falls;        // the tangent of each neighbour's angle behind it; infinite where there is none
    int across[3];          // the far vertex of the one neighbour on each edge, or -1
    unsigned char peaks[2]; // on its front and on its back, a bit for each corner that may stand out there
} tb_border;

// A flat face of a hull. Its corners run anticlockwise as seen from outside.
typedef struct {
    tb_vec3 normal;
    int first, count; // in the mesh's `corners`
} tb_face;

// A vertex of a hull in one of its faces, and the edge that leaves it there.
typedef struct {
    tb_float3 run; // along the edge
    int next;      // the vertex at its end
    int other;     // the same vertex's spoke in the edge's other face
    int place;     // among the face's corners
} tb_spoke;

enum { TB_SPOKE_RUN = 8 }; // that can be read from any spoke on

typedef struct {
    float x[4], y[4], z[4];
} tb_four_vertices;

typedef struct {
    tb_four_vertices normals;
    float levels[4];
} tb_four_planes;

enum { TB_BRANCHES = 4 };

// A node of the tree of boxes.
typedef struct {
    float low[3][TB_BRANCHES], high[3][TB_BRANCHES]; // along each axis, of each child
    int first, count;                                // of its children, which are nodes or a leaf's triangles
    bool is_leaf;
} tb_tree_node;

typedef struct {
    const tb_vec3 *vertices; // frame after frame, from the middle of their box; a spare one pads wide loads
    const tb_triangle *triangles;
    int vertex_count, triangle_count, frame_count;
    tb_vec3 middle, half;     // of that box, where the vertices were given
    const tb_tree_node *tree; // of a mesh; its boxes hold every frame
    const tb_border *borders; // of a mesh of one frame, for each triangle
    const int *fans;          // with those, or of a hull: the triangles or faces around each vertex in turn
    const int *fan_starts;    // for each vertex, and one more
    const tb_face *faces;     // this and the rest: of a hull
    const int *corners;
    const tb_spoke *spokes;        // for each entry of `fans`
    const tb_float4 *points;       // the vertices as floats
    const tb_four_vertices *fours; // and in fours, which the last one fills up
    const tb_four_planes *planes;  // of the faces, likewise
    int face_count;
    double radius; // from the middle to the farthest vertex
    tb_spread spread;
    tb_vec3 thinnest; // its least width across a face, along that face's normal
} tb_mesh;

// Both copy what they are given. A mesh leaves out triangles that have no area in any frame.
const tb_mesh *tb_make_mesh(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, int frame_count,
                            const tb_triangle *triangles, int triangle_count);
const tb_mesh *tb_make_hull(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, const tb_face *faces,
                            int face_count, const int *corners);

#endif
