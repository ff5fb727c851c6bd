#include "sim/shape/surface.h"

#include "sim/base/elementary.h"

static void add_triangle(tb_shape_skin *skin, int a, int b, int c) {
    const tb_vec3 *v = skin->vertices.items;
    tb_vec3 u = tb_subtract(v[b], v[a]), w = tb_subtract(v[c], v[a]);
    if (!(tb_length(tb_cross(u, w)) > 1e-12 * (tb_dot(u, u) + tb_dot(w, w))))
        return;
    TB_PUSH(skin->indices, a);
    TB_PUSH(skin->indices, b);
    TB_PUSH(skin->indices, c);
}

// Joins the latest two rings of `count` vertices.
static void join_rings(tb_shape_skin *skin, int count) {
    int upper = skin->vertices.count - count, lower = upper - count;
    for (int i = 0; i < count; i++) {
        int next = (i + 1) % count;
        add_triangle(skin, lower + i, lower + next, upper + next);
        add_triangle(skin, lower + i, upper + next, upper + i);
    }
}

static void add_ring(tb_shape_skin *skin, tb_vec3 scale, double radius, double height, int segments) {
    for (int i = 0; i < segments; i++) {
        double angle = 2 * TB_PI * i / segments;
        TB_PUSH(skin->vertices,
                tb_multiply(scale, (tb_vec3){radius * tb_sin(angle), height, radius * tb_cos(angle)}));
    }
}

static void add_band(tb_shape_skin *skin, tb_vec3 scale, double from_radius, double from_height,
                     double to_radius, double to_height, int segments) {
    add_ring(skin, scale, from_radius, from_height, segments);
    add_ring(skin, scale, to_radius, to_height, segments);
    join_rings(skin, segments);
}

// Turns an arc about y. It starts at the bottom of its circle, whose centre is `ring` from the axis.
static void add_arc(tb_shape_skin *skin, tb_vec3 scale, double ring, double radius, int steps, int segments) {
    for (int i = 0; i <= steps; i++) {
        double angle = 2 * TB_PI * i / segments;
        add_ring(skin, scale, ring + (2 * i == segments ? 0 : radius * tb_sin(angle)),
                 -radius * tb_cos(angle), segments);
        if (i > 0)
            join_rings(skin, segments);
    }
}

// A ball cut in eighths, each moved out to a corner of the core. A last ring at each pole closes the face
// there.
static void add_grown_box(tb_shape_skin *skin, tb_vec3 half, double radius, int quarter) {
    int count = 4 * (quarter + 1), rings = 2 * (quarter + 1);
    for (int ring = -1; ring <= rings; ring++) {
        bool upper = ring > quarter, pole = ring < 0 || ring == rings;
        int step = ring < 0 ? 0 : ring == rings ? 2 * quarter : ring - upper;
        double rise = TB_PI / 2 * step / quarter, out = step % (2 * quarter) ? radius * tb_sin(rise) : 0;
        for (int i = 0; i < count; i++) {
            int corner = i / (quarter + 1);
            double angle = TB_PI / 2 * ((i - corner) % (4 * quarter)) / quarter;
            tb_vec3 signs = {pole         ? 0
                             : corner < 2 ? 1
                                          : -1,
                             upper ? 1 : -1,
                             pole              ? 0
                             : corner % 3 == 0 ? 1
                                               : -1};
            TB_PUSH(skin->vertices,
                    tb_add(tb_multiply(half, signs),
                           (tb_vec3){out * tb_sin(angle), -radius * tb_cos(rise), out * tb_cos(angle)}));
        }
        if (ring >= 0)
            join_rings(skin, count);
    }
}

static void add_box(tb_shape_skin *skin, tb_vec3 half) {
    for (int face = 0; face < 6; face++) {
        tb_vec3 normal = tb_scale(tb_axis(face / 2), face % 2 ? -1 : 1), u = tb_axis((face / 2 + 1) % 3),
                v = tb_cross(normal, u);
        for (int i = 0; i < 4; i++)
            TB_PUSH(skin->vertices, tb_multiply(half, tb_add(normal, tb_add(tb_scale(u, i % 3 ? 1 : -1),
                                                                            tb_scale(v, i < 2 ? -1 : 1)))));
        add_triangle(skin, 4 * face, 4 * face + 1, 4 * face + 2);
        add_triangle(skin, 4 * face, 4 * face + 2, 4 * face + 3);
    }
}

static void add_mesh(tb_shape_skin *skin, const tb_shape *shape) {
    const tb_mesh *mesh = shape->mesh;
    int mirrored = shape->scale.x * shape->scale.y * shape->scale.z < 0;
    for (int i = 0; i < mesh->face_count; i++) {
        int first = skin->vertices.count;
        for (int k = 0; k < mesh->faces[i].count; k++) {
            TB_PUSH(skin->vertices, tb_shape_vertex(shape, mesh->corners[mesh->faces[i].first + k]));
            if (k >= 2)
                add_triangle(skin, first, first + k - 1 + mirrored, first + k - mirrored);
        }
    }
    if (mesh->face_count)
        return;
    for (int i = 0; i < mesh->vertex_count; i++)
        TB_PUSH(skin->vertices, tb_shape_vertex(shape, i));
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        TB_PUSH(skin->indices, mesh->triangles[i / 3].at[mirrored ? 2 - i % 3 : i % 3]);
}

tb_shape_skin tb_shape_surface(const tb_shape *shape, int segments) {
    tb_shape_skin skin = {0};
    int quarter = segments < 4 ? 1 : segments / 4;
    segments = 4 * quarter;
    if (shape->mesh) {
        add_mesh(&skin, shape);
    } else if (shape->type == TB_CYLINDER || shape->type == TB_CONE) {
        add_band(&skin, shape->half, 0, -1, 1, -1, segments);
        add_band(&skin, shape->half, 1, -1, shape->type == TB_CYLINDER, 1, segments);
        if (shape->type == TB_CYLINDER)
            add_band(&skin, shape->half, 1, 1, 0, 1, segments);
    } else if (shape->type == TB_TORUS) {
        add_arc(&skin, (tb_vec3){1, 1, 1}, shape->half.x, shape->radius, segments, segments);
    } else if (shape->type == TB_ELLIPSOID) {
        add_arc(&skin, shape->half, 0, 1, segments / 2, segments);
    } else if (shape->type == TB_SPHERE) {
        add_arc(&skin, (tb_vec3){1, 1, 1}, 0, shape->radius, segments / 2, segments);
    } else if (shape->radius > 0) {
        add_grown_box(&skin, shape->half, shape->radius, quarter);
    } else if (shape->type == TB_BOX) {
        add_box(&skin, shape->half);
    }
    return skin;
}

void tb_shape_skin_free(tb_shape_skin *skin) {
    free(skin->vertices.items);
    free(skin->indices.items);
    *skin = (tb_shape_skin){0};
}

double tb_shape_area(const tb_shape *shape) {
    enum { SEGMENTS = 128 };
    tb_vec3 half = shape->half;
    if (shape->type >= TB_BOX && shape->type <= TB_SPHERE) // faces, edges and corners
        return 8 * (half.x * half.y + half.y * half.z + half.z * half.x) +
               4 * TB_PI * shape->radius * (half.x + half.y + half.z + shape->radius);
    tb_shape_skin skin = tb_shape_surface(shape, SEGMENTS);
    double area = 0;
    for (int i = 0; i < skin.indices.count; i += 3) {
        const tb_vec3 *v = skin.vertices.items;
        const int *at = skin.indices.items + i;
        area += tb_length(tb_cross(tb_subtract(v[at[1]], v[at[0]]), tb_subtract(v[at[2]], v[at[0]]))) / 2;
    }
    tb_shape_skin_free(&skin);
    return area;
}
