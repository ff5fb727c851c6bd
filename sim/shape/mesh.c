#include "sim/shape/mesh.h"

#include "sim/shape/fans.h"
#include "sim/shape/tree.h"

void tb_add_outer(tb_tensor *tensor, tb_vec3 u, tb_vec3 v, double weight) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            tensor->at[i][j] +=
                weight *
                ((tb_component(u, i) * tb_component(v, j) + tb_component(v, i) * tb_component(u, j)) / 2);
}

void tb_enclose(tb_box *box, tb_vec3 point) {
    tb_vec3 low = box->low, high = box->high;
    box->low = (tb_vec3){tb_min(low.x, point.x), tb_min(low.y, point.y), tb_min(low.z, point.z)};
    box->high = (tb_vec3){tb_max(high.x, point.x), tb_max(high.y, point.y), tb_max(high.z, point.z)};
}

static tb_vec3 middle_of(tb_box b) {
    return tb_scale(tb_add(b.low, b.high), 0.5);
}

static tb_vec3 half_of(tb_box b) {
    return tb_scale(tb_subtract(b.high, b.low), 0.5);
}

static tb_mesh *start_mesh(tb_arena *arena, const tb_vec3 *vertices, int count, int frames) {
    size_t total = (size_t)count * (size_t)frames;
    tb_vec3 *centered = tb_arena_take(arena, total + 1, sizeof *centered);
    centered[total] = TB_ZERO;
    tb_box all = TB_EMPTY_BOX;
    for (size_t i = 0; i < total; i++)
        tb_enclose(&all, vertices[i]);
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
    tb_triangle *kept = tb_arena_take(arena, (size_t)triangle_count, sizeof *kept);
    for (int i = 0; i < triangle_count; i++)
        if (has_area(mesh, triangles[i].at))
            kept[mesh->triangle_count++] = triangles[i];
    if (mesh->triangle_count == 0)
        return mesh;
    mesh->triangles = kept;
    tb_grow_tree(arena, mesh, kept);
    if (frame_count == 1) {
        tb_weld_triangles(mesh, kept, mesh->triangle_count);
        tb_find_fans(arena, mesh);
        tb_find_borders(arena, mesh);
    }
    return mesh;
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

static void round_vertices(tb_arena *arena, tb_mesh *hull) {
    int count = (hull->vertex_count + 3) / 4 * 4;
    tb_float4 *points = tb_arena_take(arena, (size_t)count, sizeof *points);
    tb_four_vertices *fours = tb_arena_take(arena, (size_t)count / 4, sizeof *fours);
    for (int i = 0; i < count; i++) {
        tb_float3 point = tb_to_float3(hull->vertices[i < hull->vertex_count ? i : hull->vertex_count - 1]);
        points[i] = (tb_float4){point.x, point.y, point.z, 0};
        fours[i / 4].x[i % 4] = point.x;
        fours[i / 4].y[i % 4] = point.y;
        fours[i / 4].z[i % 4] = point.z;
    }
    hull->points = points;
    hull->fours = fours;
}

static void round_planes(tb_arena *arena, tb_mesh *hull) {
    int count = (hull->face_count + 3) / 4 * 4;
    tb_four_planes *planes = tb_arena_take(arena, (size_t)count / 4, sizeof *planes);
    for (int i = 0; i < count; i++) {
        const tb_face *face = &hull->faces[i < hull->face_count ? i : hull->face_count - 1];
        planes[i / 4].normals.x[i % 4] = (float)face->normal.x;
        planes[i / 4].normals.y[i % 4] = (float)face->normal.y;
        planes[i / 4].normals.z[i % 4] = (float)face->normal.z;
        planes[i / 4].levels[i % 4] = (float)tb_dot(face->normal, hull->vertices[hull->corners[face->first]]);
    }
    hull->planes = planes;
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
    round_vertices(arena, hull);
    round_planes(arena, hull);
    for (int i = 0; i < vertex_count; i++)
        hull->radius = tb_max(hull->radius, tb_length(hull->vertices[i]));
    hull->spread = spread_of(hull);
    hull->thinnest = thinnest_of(hull);
    return hull;
}
