#include "sim/collide/box_gap.h"

// From the nearest point of the box of these half edges to `point`.
static tb_vec3 from_box(tb_vec3 half, tb_vec3 point) {
    return tb_subtract(point,
                       (tb_vec3){tb_clamp(point.x, -half.x, half.x), tb_clamp(point.y, -half.y, half.y),
                                 tb_clamp(point.z, -half.z, half.z)});
}

// From a box to the segment center +- reach, by the method of nearest_along in box_round.wide.c.
static double segment_distance(tb_vec3 half, tb_vec3 center, tb_vec3 reach) {
    double ends[2] = {-1, 1};
    double slopes[2] = {tb_dot(reach, from_box(half, tb_subtract(center, reach))),
                        tb_dot(reach, from_box(half, tb_add(center, reach)))};
    for (int face = 0; face < 6; face++) {
        double run = tb_component(reach, face / 2),
               level = tb_component(half, face / 2) * (face % 2 ? 1 : -1);
        if (run == 0)
            continue;
        double t = tb_clamp((level - tb_component(center, face / 2)) / run, ends[0], ends[1]);
        double slope = tb_dot(reach, from_box(half, tb_add(center, tb_scale(reach, t))));
        ends[slope >= 0] = t;
        slopes[slope >= 0] = slope;
    }
    double share = slopes[1] > slopes[0] ? tb_clamp(-slopes[0] / (slopes[1] - slopes[0]), 0, 1) : 0;
    return tb_length(from_box(half, tb_add(center, tb_scale(reach, ends[0] + (ends[1] - ends[0]) * share))));
}

// A core in another's frame.
typedef struct {
    tb_vec3 center, axes[3], half;
} core;

static core core_at(const tb_shape *shape, tb_transform place) {
    core result = {.center = place.position, .half = shape->half};
    for (int i = 0; i < 3; i++)
        result.axes[i] = tb_rotate(place.rotation, tb_axis(i));
    return result;
}

static double extent_along(const core *box, tb_vec3 direction) {
    return tb_dot(box->half,
                  tb_absolute((tb_vec3){tb_dot(box->axes[0], direction), tb_dot(box->axes[1], direction),
                                        tb_dot(box->axes[2], direction)}));
}

// Two boxes that are apart are nearest at an edge of one of them.
static double edge_distance(tb_vec3 half, const core *other) {
    double least = INFINITY;
    for (int edge = 0; edge < 12; edge++) {
        int along = edge / 4, u = (along + 1) % 3, v = (along + 2) % 3;
        tb_vec3 to_edge =
            tb_add(tb_scale(other->axes[u], tb_component(other->half, u) * (edge & 1 ? 1 : -1)),
                   tb_scale(other->axes[v], tb_component(other->half, v) * (edge & 2 ? 1 : -1)));
        least =
            tb_min(least, segment_distance(half, tb_add(other->center, to_edge),
                                           tb_scale(other->axes[along], tb_component(other->half, along))));
    }
    return least;
}

// The widest gap along the fifteen axes that can part two boxes. It is exact for an overlap, and a lower
// bound otherwise.
static double separation(tb_vec3 half, const core *other) {
    double widest = -INFINITY;
    for (int i = 0; i < 15; i++) {
        tb_vec3 axis = i < 3   ? tb_axis(i)
                       : i < 6 ? other->axes[i - 3]
                               : tb_cross(tb_axis(i % 3), other->axes[i / 3 - 2]);
        double length = tb_length(axis);
        if (length > 1e-6)
            widest = tb_max(widest, (fabs(tb_dot(axis, other->center)) - tb_dot(tb_absolute(axis), half) -
                                     extent_along(other, axis)) /
                                        length);
    }
    return widest;
}

double tb_box_gap(const tb_shape *a, tb_transform place_a, const tb_shape *b, tb_transform place_b,
                  double enough) {
    core b_in_a = core_at(b, tb_relative(place_a, place_b));
    double radii = a->radius + b->radius;
    if (a->type == TB_PLANE)
        return b->type == TB_PLANE ? NAN : b_in_a.center.y - extent_along(&b_in_a, tb_axis(1)) - radii;
    double apart = separation(a->half, &b_in_a);
    if (apart < 0 || apart - radii > enough)
        return apart - radii;
    if (b->type != TB_BOX)
        return segment_distance(a->half, b_in_a.center, tb_scale(b_in_a.axes[1], b->half.y)) - radii;
    core a_in_b = core_at(a, tb_relative(place_b, place_a));
    return tb_min(edge_distance(a->half, &b_in_a), edge_distance(b->half, &a_in_b)) - radii;
}
