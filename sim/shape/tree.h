// The tree of boxes that finds a mesh's triangles.
#ifndef TB_SIM_SHAPE_TREE_H
#define TB_SIM_SHAPE_TREE_H

#include "sim/base/four.h"
#include "sim/shape/mesh.h"

// Sets the mesh's tree over these triangles, of which it has `triangle_count`, and puts them in its order.
void tb_grow_tree(tb_arena *arena, tb_mesh *mesh, tb_triangle *triangles);

// A box that looks for triangles: those within `range` of it, or those that it may meet as it travels.
typedef struct tb_search {
    tb_vec3 center, half, travel;
    double range; // m, or the share of the travel if there is any. The visitor may lower it.
    void (*visit)(struct tb_search *search, int triangle);
} tb_search;

// Visits at least the triangles that the search asks for, the nearer first, in a mesh at this scale.
void tb_search_mesh(const tb_mesh *mesh, tb_vec3 scale, tb_search *search);

// The leaves around one box, which serve the next while that stays within it. They change no result.
typedef struct {
    const tb_mesh *mesh; // or NULL
    tb_four low, high;
    int count, leaves[19];
} tb_tree_memo;

// Sets `found` to the triangles whose boxes meet the one between two opposite corners, in the unscaled mesh.
// `nodes` is working memory.
void tb_list_triangles(const tb_mesh *mesh, tb_four corner, tb_four opposite, tb_tree_memo *memo,
                       tb_ints *found, tb_ints *nodes);

#endif
