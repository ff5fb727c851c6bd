#include "sim/shape/mesh.h"

#include "sim/shape/fans.h"

enum { LEAF_TRIANGLES = 4 };

void tb_add_outer(tb_tensor *tensor, tb_vec3 u, tb_vec3 v, double weight) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            tensor->at[i][j] +=
                weight *
                ((tb_component(u, i) * tb_component(v, j) + tb_component(v, i) * tb_component(u, j)) / 2);
}

typedef struct {
    tb_vec3 low, high;
} box;

static const box EMPTY = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void enclose(box *b, tb_vec3 p) {
    b->low = (tb_vec3){tb_min(b->low.x, p.x), tb_min(b->low.y, p.y), tb_min(b->low.z, p.z)};
    b->high = (tb_vec3){tb_max(b->high.x, p.x), tb_max(b->high.y, p.y), tb_max(b->high.z, p.z)};
}

static tb_vec3 middle_of(box b) {
    return tb_scale(tb_add(b.low, b.high), 0.5);
}

static tb_vec3 half_of(box b) {
    return tb_scale(tb_subtract(b.high, b.low), 0.5);
}

static tb_mesh *start_mesh(tb_arena *arena, const tb_vec3 *vertices, int count, int frames) {
    size_t total = (size_t)count * (size_t)frames;
    tb_vec3 *centered = tb_arena_take(arena, total, sizeof *centered);
    box all = EMPTY;
    for (size_t i = 0; i < total; i++)
        enclose(&all, vertices[i]);
    for (size_t i = 0; i < total; i++)
        centered[i] = tb_subtract(vertices[i], middle_of(all));
    tb_mesh mesh = {.vertices = centered,
                    .vertex_count = count,
                    .frame_count = frames,
                    .middle = middle_of(all),
                    .half = half_of(all)};
    return tb_arena_copy(arena, &mesh, 1, sizeof mesh);
}

// ---- Meshes ----

typedef struct {
    tb_vec3 center;
    tb_triangle triangle;
} item;

typedef struct {
    const tb_mesh *mesh;
    item *items;
    TB_ARRAY(tb_tree_node) nodes;
} tree_builder;

// Splits at the middle of the centres' longest extent, or by count where that would make the tree deep.
static int split(item *items, int count, int depth) {
    enum { MOST_UNEVEN_LEVELS = 48 };
    box centers = EMPTY;
    for (int i = 0; i < count; i++)
        enclose(&centers, items[i].center);
    tb_vec3 size = half_of(centers);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2, below = 0;
    double level = tb_component(middle_of(centers), axis);
    for (int i = 0; i < count; i++)
        if (tb_component(items[i].center, axis) < level) {
            item swapped = items[below];
            items[below++] = items[i];
            items[i] = swapped;
        }
    return below == 0 || below == count || depth > MOST_UNEVEN_LEVELS ? count / 2 : below;
}

static box grow_tree(tree_builder *t, int first, int count, int depth) {
    int index = t->nodes.count;
    tb_tree_node node = {.first = first, .count = count};
    TB_PUSH(t->nodes, node);
    box all = EMPTY;
    if (count > LEAF_TRIANGLES) {
        int below = split(t->items + first, count, depth);
        all = grow_tree(t, first, below, depth + 1);
        node = (tb_tree_node){.first = t->nodes.count};
        box rest = grow_tree(t, first + below, count - below, depth + 1);
        enclose(&all, rest.low);
        enclose(&all, rest.high);
    }
    for (int i = 0; i < 3 * node.count; i++)
        for (ptrdiff_t frame = 0; frame < t->mesh->frame_count; frame++)
            enclose(&all, t->mesh->vertices[frame * t->mesh->vertex_count +
                                            t->items[first + i / 3].triangle.at[i % 3]]);
    node.center = middle_of(all);
    node.half = tb_add(half_of(all), tb_scale(t->mesh->half, 1e-12));
    t->nodes.items[index] = node;
    return all;
}

static bool has_area(const tb_mesh *mesh, const int *at) {
    for (ptrdiff_t frame = 0; frame < mesh->frame_count; frame++) {
        const tb_vec3 *v = mesh->vertices + frame * mesh->vertex_count;
        tb_vec3 u = tb_subtract(v[at[1]], v[at[0]]), w = tb_subtract(v[at[2]], v[at[0]]);
        if (tb_length(tb_cross(u, w)) > 1e-12 * (tb_dot(u, u) + tb_dot(w, w)))
            return true;
    }
    return false;
}

const tb_mesh *tb_make_mesh(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, int frame_count,
                            const tb_triangle *triangles, int triangle_count) {
    tb_mesh *mesh = start_mesh(arena, vertices, vertex_count, frame_count);
    tree_builder t = {.mesh = mesh, .items = tb_allocate((size_t)triangle_count, sizeof(item))};
    for (int i = 0; i < triangle_count; i++) {
        const int *at = triangles[i].at;
        if (has_area(mesh, at))
            t.items[mesh->triangle_count++] =
                (item){tb_add(tb_add(vertices[at[0]], vertices[at[1]]), vertices[at[2]]), triangles[i]};
    }
    if (mesh->triangle_count) {
        grow_tree(&t, 0, mesh->triangle_count, 0);
        tb_triangle *sorted = tb_arena_take(arena, (size_t)mesh->triangle_count, sizeof *sorted);
        for (int i = 0; i < mesh->triangle_count; i++)
            sorted[i] = t.items[i].triangle;
        mesh->triangles = sorted;
        mesh->tree = tb_arena_copy(arena, t.nodes.items, (size_t)t.nodes.count, sizeof(tb_tree_node));
        if (frame_count == 1) {
            tb_weld_triangles(mesh, sorted, mesh->triangle_count);
            tb_find_fans(arena, mesh);
            tb_find_borders(arena, mesh);
        }
    }
    free(t.items);
    free(t.nodes.items);
    return mesh;
}

// In the terms of the search's range.
static double remoteness(const tb_tree_node *node, tb_vec3 scale, const tb_search *search) {
    tb_vec3 offset = tb_subtract(tb_multiply(node->center, scale), search->center);
    tb_vec3 half = tb_add(tb_multiply(node->half, tb_absolute(scale)), search->half);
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

static void search_node(const tb_mesh *mesh, tb_vec3 scale, tb_search *search, int index) {
    const tb_tree_node *node = &mesh->tree[index];
    for (int i = 0; i < node->count; i++)
        search->visit(search, node->first + i);
    if (node->count)
        return;
    int children[2] = {index + 1, node->first};
    double far[2] = {remoteness(node + 1, scale, search),
                     remoteness(&mesh->tree[node->first], scale, search)};
    for (int i = 0; i < 2; i++) {
        int child = i ^ (far[1] < far[0]);
        if (far[child] <= search->range)
            search_node(mesh, scale, search, children[child]);
    }
}

void tb_search_mesh(const tb_mesh *mesh, tb_vec3 scale, tb_search *search) {
    if (mesh->tree && remoteness(mesh->tree, scale, search) <= search->range)
        search_node(mesh, scale, search, 0);
}

// ---- Hulls ----

// Sums over the tetrahedra from one vertex to each triangle.
static tb_spread spread_of(const tb_mesh *hull) {
    tb_spread sum = {0};
    tb_vec3 apex = hull->vertices[0], first = {0};
    for (int i = 0; i < hull->triangle_count; i++) {
        tb_vec3 v[4] = {0};
        for (int k = 0; k < 3; k++) {
            v[k] = tb_subtract(hull->vertices[hull->triangles[i].at[k]], apex);
            v[3] = tb_add(v[3], v[k]);
        }
        double volume = tb_dot(v[0], tb_cross(v[1], v[2])) / 6;
        sum.volume += volume;
        first = tb_add(first, tb_scale(v[3], volume / 4));
        for (int k = 0; k < 4; k++)
            tb_add_outer(&sum.second, v[k], v[k], volume / 20);
    }
    tb_vec3 center = tb_scale(first, 1 / sum.volume);
    for (int i = 0; i < 9; i++)
        sum.second.at[i / 3][i % 3] /= sum.volume;
    tb_add_outer(&sum.second, center, center, -1);
    sum.center = tb_add(center, apex);
    return sum;
}

// A hull with very many faces is round, and a sample of them serves.
static tb_vec3 thinnest_of(const tb_mesh *hull) {
    tb_vec3 thinnest = {0};
    double least = INFINITY;
    for (int i = 0; i < hull->face_count; i += 1 + hull->face_count / 256) {
        const tb_face *face = &hull->faces[i];
        tb_vec3 corner = hull->vertices[hull->corners[face->first]];
        double width = 0;
        for (int k = 0; k < hull->vertex_count; k++)
            width = tb_max(width, tb_dot(face->normal, tb_subtract(corner, hull->vertices[k])));
        if (width < least)
            thinnest = tb_scale(face->normal, least = width);
    }
    return thinnest;
}

const tb_mesh *tb_make_hull(tb_arena *arena, const tb_vec3 *vertices, int vertex_count, const tb_face *faces,
                            int face_count, const int *corners) {
    tb_mesh *hull = start_mesh(arena, vertices, vertex_count, 1);
    int corner_count = faces[face_count - 1].first + faces[face_count - 1].count;
    tb_face *own = tb_arena_copy(arena, faces, (size_t)face_count, sizeof *faces);
    tb_triangle *triangles = tb_arena_take(arena, (size_t)corner_count, sizeof *triangles);
    for (tb_face *face = own; face < own + face_count; face++) {
        const int *at = corners + face->first;
        tb_vec3 area = {0};
        for (int k = 2; k < face->count; k++) {
            triangles[hull->triangle_count++] = (tb_triangle){{at[0], at[k - 1], at[k]}};
            area = tb_add(area, tb_cross(tb_subtract(vertices[at[k - 1]], vertices[at[0]]),
                                         tb_subtract(vertices[at[k]], vertices[at[0]])));
        }
        face->normal = tb_normalize(area);
    }
    hull->triangles = triangles;
    hull->faces = own;
    hull->face_count = face_count;
    hull->corners = tb_arena_copy(arena, corners, (size_t)corner_count, sizeof *corners);
    tb_find_fans(arena, hull);
    hull->spread = spread_of(hull);
    hull->thinnest = thinnest_of(hull);
    return hull;
}
