#include "sim/shape/shape.h"

static tb_spread centered(double volume, tb_vec3 second) {
    return (tb_spread){.volume = volume, .second.at = {{second.x, 0, 0}, {0, second.y, 0}, {0, 0, second.z}}};
}

// The integral of x^2 over a box grown by r, whose half edges are x along that axis, and y and z across it.
// The solid is the core, slabs on its faces, quarter cylinders on its edges and eighths of a ball.
static double grown_box_moment(double x, double y, double z, double r) {
    double section = 4 * y * z + 4 * r * (y + z) + TB_PI * r * r, square = r * r;
    double cap = 4 * y * z * r + TB_PI * square * (y + z) + 2 * TB_PI * square * r / 3;
    double first = square * (2 * y * z + 4 * r * (y + z) / 3 + TB_PI * square / 4);
    double second = square * r * (4 * y * z / 3 + TB_PI * r * (y + z) / 4 + 2 * TB_PI * square / 15);
    return 2 * (section * x * x * x / 3 + cap * x * x + 2 * first * x + second);
}

// Spheres and capsules are such boxes too.
static tb_spread grown_box(tb_vec3 h, double r) {
    if (r == 0)
        return centered(8 * h.x * h.y * h.z, (tb_vec3){h.x * h.x / 3, h.y * h.y / 3, h.z * h.z / 3});
    double volume = 8 * h.x * h.y * h.z + 8 * r * (h.x * h.y + h.y * h.z + h.x * h.z) +
                    TB_PI * r * r * (2 * (h.x + h.y + h.z) + 4 * r / 3);
    return centered(volume, (tb_vec3){grown_box_moment(h.x, h.y, h.z, r) / volume,
                                      grown_box_moment(h.y, h.x, h.z, r) / volume,
                                      grown_box_moment(h.z, h.y, h.x, r) / volume});
}

static tb_spread stretched(tb_spread spread, tb_vec3 scale) {
    spread.volume *= fabs(scale.x * scale.y * scale.z);
    spread.center = tb_multiply(spread.center, scale);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            spread.second.at[i][j] *= tb_component(scale, i) * tb_component(scale, j);
    return spread;
}

static tb_spread torus(double ring, double tube) {
    double across = ring * ring / 2 + 3 * tube * tube / 8;
    return centered(2 * TB_PI * TB_PI * ring * tube * tube, (tb_vec3){across, tube * tube / 4, across});
}

tb_spread tb_shape_spread(const tb_shape *shape) {
    tb_spread cone = centered(2 * TB_PI / 3, (tb_vec3){0.15, 0.15, 0.15});
    cone.center.y = -0.5;
    switch (shape->type) {
    case TB_BOX:
    case TB_CAPSULE:
    case TB_SPHERE:
        return grown_box(shape->half, shape->radius);
    case TB_CYLINDER:
        return stretched(centered(2 * TB_PI, (tb_vec3){0.25, 1.0 / 3, 0.25}), shape->half);
    case TB_CONE:
        return stretched(cone, shape->half);
    case TB_TORUS:
        return torus(shape->half.x, shape->radius);
    case TB_ELLIPSOID:
        return stretched(centered(4 * TB_PI / 3, (tb_vec3){0.2, 0.2, 0.2}), shape->half);
    case TB_HULL:
        return stretched(shape->mesh->spread, shape->scale);
    default:
        return (tb_spread){0};
    }
}

double tb_shape_volume(const tb_shape *shape) {
    return tb_shape_spread(shape).volume;
}

double tb_shape_thickness(const tb_shape *shape) {
    if (shape->type == TB_PLANE || shape->type == TB_MESH)
        return INFINITY;
    double least = tb_min(shape->half.x, tb_min(shape->half.y, shape->half.z));
    if (shape->type == TB_HULL)
        least = tb_min(least, tb_length(tb_multiply(shape->mesh->thinnest, shape->scale)) / 2);
    return least + shape->radius;
}

// A mesh moves steadily from each frame to the next, and stays at its last.
tb_vec3 tb_deformed_vertex(const tb_shape *shape, int index) {
    const tb_mesh *mesh = shape->mesh;
    const tb_vec3 *vertex = &mesh->vertices[index];
    double at = tb_clamp(shape->time * shape->frame_rate, 0, mesh->frame_count - 1);
    ptrdiff_t frame = (ptrdiff_t)tb_min(floor(at), mesh->frame_count - 2);
    vertex += frame * mesh->vertex_count;
    return tb_multiply(tb_lerp(vertex[0], vertex[mesh->vertex_count], at - (double)frame), shape->scale);
}
