#include "sim/shape/shape.h"

static double box_volume(const tb_shape *box) {
    return 8 * box->half.x * box->half.y * box->half.z;
}

static tb_vec3 box_gyration(const tb_shape *box) {
    tb_vec3 square = tb_multiply(box->half, box->half);
    return (tb_vec3){(square.y + square.z) / 3, (square.x + square.z) / 3, (square.x + square.y) / 3};
}

// A sphere is the capsule of length zero.
static double capsule_volume(const tb_shape *capsule) {
    return TB_PI * capsule->radius * capsule->radius * (2 * capsule->half.y + 4 * capsule->radius / 3);
}

// A tube and two half balls, whose centres of mass lie 3/8 of the radius beyond the tube's ends.
static tb_vec3 capsule_gyration(const tb_shape *capsule) {
    double radius = capsule->radius, half = capsule->half.y;
    double tube = half / (half + 2 * radius / 3), caps = 1 - tube, ball = 0.4 * radius * radius;
    double along = tube * radius * radius / 2 + caps * ball;
    double across =
        tube * (radius * radius / 4 + half * half / 3) + caps * (ball + half * half + 0.75 * half * radius);
    return (tb_vec3){across, along, across};
}

static const struct {
    double (*volume)(const tb_shape *shape);
    tb_vec3 (*gyration)(const tb_shape *shape);
} SOLIDS[TB_SHAPE_TYPES] = {
    [TB_BOX] = {box_volume, box_gyration},
    [TB_CAPSULE] = {capsule_volume, capsule_gyration},
    [TB_SPHERE] = {capsule_volume, capsule_gyration},
};

double tb_shape_volume(const tb_shape *shape) {
    return SOLIDS[shape->type].volume ? SOLIDS[shape->type].volume(shape) : 0;
}

tb_vec3 tb_shape_gyration(const tb_shape *shape) {
    return SOLIDS[shape->type].gyration ? SOLIDS[shape->type].gyration(shape) : (tb_vec3){0, 0, 0};
}

double tb_shape_thickness(const tb_shape *shape) {
    if (shape->type == TB_PLANE)
        return INFINITY;
    return tb_min(shape->half.x, tb_min(shape->half.y, shape->half.z)) + shape->radius;
}
