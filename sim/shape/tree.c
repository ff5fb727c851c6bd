#include "sim/shape/tree.h"

#include "sim/base/fours.h"

// ---- Growing ----

typedef struct {
    tb_vec3 center;
    tb_triangle triangle;
} item;

typedef struct {
    const tb_mesh *mesh;
    item *items;
    TB_ARRAY(tb_tree_node) nodes;
} tree_builder;

typedef struct {
    int first, count;
} part;

// Splits at the middle of the centres' longest extent, or by count where that would make the tree deep.
static int split(item *items, int count, int depth) {
    enum { MOST_UNEVEN_LEVELS = 24 };
    tb_box centers = TB_EMPTY_BOX;
    for (int i = 0; i < count; i++)
        tb_enclose(&centers, items[i].center);
    tb_vec3 size = tb_subtract(centers.high, centers.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2, below = 0;
    double level = tb_component(tb_lerp(centers.low, centers.high, 0.5), axis);
    for (int i = 0; i < count; i++)
        if (tb_component(items[i].center, axis) < level) {
            item swapped = items[below];
            items[below++] = items[i];
            items[i] = swapped;
        }
    return below == 0 || below == count || depth > MOST_UNEVEN_LEVELS ? count / 2 : below;
}

// Splits the largest part until there are enough, or all fit in leaves. Returns how many there are.
static int divide(item *items, part parts[TB_BRANCHES], int depth) {
    int count = 1;
    for (; count < TB_BRANCHES; count++) {
        part *largest = parts;
        for (int i = 1; i < count; i++)
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        if (largest->count <= TB_BRANCHES)
            break;
        int below = split(items + largest->first, largest->count, depth);
        parts[count] = (part){largest->first + below, largest->count - below};
        largest->count = below;
    }
    return count;
}

static tb_box box_of(const tb_mesh *mesh, tb_triangle triangle) {
    tb_box all = TB_EMPTY_BOX;
    for (ptrdiff_t frame = 0; frame < mesh->frame_count; frame++)
        for (int k = 0; k < 3; k++)
            tb_enclose(&all, mesh->vertices[frame * mesh->vertex_count + triangle.at[k]]);
    return all;
}

// The box is widened by more than rounding to floats takes from it.
static void set_box(const tb_mesh *mesh, tb_tree_node *node, int child, tb_box box) {
    for (int axis = 0; axis < 3; axis++) {
        double low = tb_component(box.low, axis), high = tb_component(box.high, axis),
               spare = 2e-7 * tb_max(-low, high) + 1e-12 * tb_component(mesh->half, axis);
        node->low[axis][child] = (float)(low - spare);
        node->high[axis][child] = (float)(high + spare);
    }
}

static tb_box grow(tree_builder *t, int index, part whole, int depth) {
    part parts[TB_BRANCHES] = {whole};
    tb_tree_node node = {.first = whole.first, .count = whole.count, .is_leaf = whole.count <= TB_BRANCHES};
    if (!node.is_leaf) {
        node.first = t->nodes.count;
        node.count = divide(t->items, parts, depth);
        TB_RESIZE(t->nodes, node.first + node.count);
    }
    tb_box all = TB_EMPTY_BOX;
    for (int i = 0; i < node.count; i++) {
        tb_box box = node.is_leaf ? box_of(t->mesh, t->items[node.first + i].triangle)
                                  : grow(t, node.first + i, parts[i], depth + 1);
        set_box(t->mesh, &node, i, box);
        tb_enclose(&all, box.low);
        tb_enclose(&all, box.high);
    }
    t->nodes.items[index] = node;
    return all;
}

void tb_grow_tree(tb_arena *arena, tb_mesh *mesh, tb_triangle *triangles) {
    tree_builder t = {.mesh = mesh, .items = tb_allocate((size_t)mesh->triangle_count, sizeof(item))};
    const tb_vec3 *v = mesh->vertices;
    for (int i = 0; i < mesh->triangle_count; i++) {
        const int *at = triangles[i].at;
        t.items[i] = (item){tb_add(tb_add(v[at[0]], v[at[1]]), v[at[2]]), triangles[i]};
    }
    TB_RESIZE(t.nodes, 1);
    grow(&t, 0, (part){0, mesh->triangle_count}, 0);
    for (int i = 0; i < mesh->triangle_count; i++)
        triangles[i] = t.items[i].triangle;
    mesh->tree = tb_arena_copy(arena, t.nodes.items, (size_t)t.nodes.count, sizeof(tb_tree_node));
    free(t.items);
    free(t.nodes.items);
}

// ---- Searching ----

// Of a node's child, in the terms of the search's range.
static double remoteness(const tb_tree_node *node, int child, tb_vec3 scale, const tb_search *search) {
    tb_vec3 low = {node->low[0][child], node->low[1][child], node->low[2][child]},
            high = {node->high[0][child], node->high[1][child], node->high[2][child]};
    scale = tb_scale(scale, 0.5);
    tb_vec3 offset = tb_subtract(tb_multiply(tb_add(low, high), scale), search->center);
    tb_vec3 half = tb_add(tb_multiply(tb_subtract(high, low), tb_absolute(scale)), search->half);
    if (tb_dot(search->travel, search->travel) == 0) {
        tb_vec3 apart = tb_subtract(tb_absolute(offset), half);
        double farthest = tb_max(apart.x, tb_max(apart.y, apart.z));
        if (farthest <= 0 || farthest > search->range)
            return tb_max(farthest, 0);
        return tb_length((tb_vec3){tb_max(apart.x, 0), tb_max(apart.y, 0), tb_max(apart.z, 0)});
    }
    double enter = 0, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double run = tb_component(search->travel, axis), to = tb_component(offset, axis),
               width = tb_component(half, axis);
        if (run == 0 && fabs(to) > width)
            return INFINITY;
        if (run != 0) {
            enter = tb_max(enter, to / run - width / fabs(run));
            leave = tb_min(leave, to / run + width / fabs(run));
        }
    }
    return enter <= leave + 1e-12 ? enter : INFINITY;
}

static void search_node(const tb_mesh *mesh, tb_vec3 scale, tb_search *search, const tb_tree_node *node) {
    struct {
        double far;
        int index;
    } order[TB_BRANCHES];
    int count = 0;
    for (int child = 0; child < node->count; child++) {
        double far = remoteness(node, child, scale, search);
        if (!(far <= search->range))
            continue;
        int place = count++;
        for (; place > 0 && order[place - 1].far > far; place--)
            order[place] = order[place - 1];
        order[place].far = far;
        order[place].index = node->first + child;
    }
    for (int i = 0; i < count && order[i].far <= search->range; i++)
        if (node->is_leaf)
            search->visit(search, order[i].index);
        else
            search_node(mesh, scale, search, &mesh->tree[order[i].index]);
}

void tb_search_mesh(const tb_mesh *mesh, tb_vec3 scale, tb_search *search) {
    if (mesh->tree)
        search_node(mesh, scale, search, mesh->tree);
}

// ---- Listing ----

// Appends the children whose boxes meet this one, and may write four. Returns how many.
TW_INLINE int list_children(const tb_tree_node *node, tw_vec3 low, tw_vec3 high, int *listed) {
    // For each set of children, their numbers, and how many they are.
    static const int32_t PLACES[16][4] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                          {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                          {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const int COUNTS[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    unsigned met = tw_bits((tb_load_four(node->low[0]) <= high.x) & (tb_load_four(node->high[0]) >= low.x) &
                           (tb_load_four(node->low[1]) <= high.y) & (tb_load_four(node->high[1]) >= low.y) &
                           (tb_load_four(node->low[2]) <= high.z) & (tb_load_four(node->high[2]) >= low.z)) &
                   ((1U << node->count) - 1);
    tw_mask children = (tw_mask)tb_load_four(PLACES[met]) + node->first;
    memcpy(listed, &children, sizeof children);
    return COUNTS[met];
}

// Breadth first, so that one node's test need not wait for another's. The leaves take the queue's front.
static void list_leaves(const tb_mesh *mesh, tb_four low, tb_four high, tb_ints *nodes) {
    int queued = mesh->tree != NULL, leaves = 0;
    TB_RESERVE(*nodes, 1);
    nodes->items[0] = 0;
    for (int i = 0; i < queued; i++) {
        TB_RESERVE(*nodes, queued + TB_BRANCHES);
        const tb_tree_node *node = &mesh->tree[nodes->items[i]];
        nodes->items[leaves] = nodes->items[i];
        int met = list_children(node, tb_spread_vector(low), tb_spread_vector(high), nodes->items + queued);
        queued += met * !node->is_leaf;
        leaves += node->is_leaf & (met > 0);
    }
    nodes->count = leaves;
}

void tb_list_triangles(const tb_mesh *mesh, tb_four corner, tb_four opposite, tb_tree_memo *memo,
                       tb_ints *found, tb_ints *nodes) {
    tb_four low = tw_min(corner, opposite), high = tw_max(corner, opposite);
    const int *leaves = memo->leaves;
    int count = memo->count, listed = 0;
    if (memo->mesh != mesh || tb_three_bits((low >= memo->low) & (high <= memo->high)) != 7) {
        memo->low = low - (high - low) / 8;
        memo->high = high + (high - low) / 8;
        list_leaves(mesh, memo->low, memo->high, nodes);
        leaves = nodes->items;
        count = memo->count = nodes->count;
        memo->mesh = count <= TB_COUNT(memo->leaves) ? mesh : NULL;
        if (memo->mesh)
            memcpy(memo->leaves, leaves, sizeof(int) * (size_t)count);
    }
    TB_RESERVE(*found, (long)TB_BRANCHES * count);
    for (int i = 0; i < count; i++)
        listed += list_children(&mesh->tree[leaves[i]], tb_spread_vector(low), tb_spread_vector(high),
                                found->items + listed);
    found->count = listed;
}
