// The gap between convex shapes, by brute force.
#ifndef TB_TESTS_SIM_GAP_SEARCH_H
#define TB_TESTS_SIM_GAP_SEARCH_H

#include "sim/collide/distance.h"
#include "tests/support.h"

// From the formulas of each shape, for a unit direction.
static inline double reach(const tb_shape *shape, tb_vec3 direction) {
    tb_vec3 d = tb_unrotate(shape->place.rotation, direction), h = tb_multiply(d, shape->half);
    double own = tb_dot(tb_absolute(d), shape->half), out = hypot(h.x, h.z);
    if (shape->type == TB_CYLINDER || shape->type == TB_TORUS)
        own = out + fabs(h.y);
    if (shape->type == TB_CONE)
        own = fmax(h.y, out - h.y);
    if (shape->type == TB_ELLIPSOID)
        own = tb_length(h);
    for (int i = 0; shape->mesh && i < shape->mesh->vertex_count; i++)
        own = fmax(i ? own : -INFINITY, tb_dot(d, tb_multiply(shape->mesh->vertices[i], shape->scale)));
    return tb_dot(shape->place.position, direction) + own + shape->radius;
}

static inline double gap_along(const tb_shape *a, const tb_shape *b, tb_vec3 direction) {
    return -reach(b, tb_scale(direction, -1)) - reach(a, direction);
}

// The signed distance of convex shapes is their widest gap along any direction.
static inline double widest_gap(uint64_t *seed, const tb_shape *a, const tb_shape *b) {
    if (a->type == TB_PLANE)
        return gap_along(a, b, tb_rotate(a->place.rotation, tb_axis(1)));
    double widest = -INFINITY;
    for (int restart = 0; restart < 12; restart++) {
        tb_vec3 direction = tb_normalize(draw_vector(seed, 1));
        double gap = gap_along(a, b, direction);
        for (int i = 0; i < 1500; i++) {
            tb_vec3 tried =
                tb_normalize(tb_add(direction, draw_vector(seed, exp(-draw(seed, 0, 1 + i / 150.0)))));
            double wider = gap_along(a, b, tried);
            direction = wider > gap ? tried : direction;
            gap = fmax(gap, wider);
        }
        widest = fmax(widest, gap);
    }
    return widest;
}

#endif
