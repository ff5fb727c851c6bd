#include "sim/collide/edges.h"

#include "sim/collide/core.h"

enum { MOST_TRIES = 4, MOST_STEPS = 6 };

typedef struct {
    tb_vec3 at, tangent;
    double behind, ahead; // m for which a segment goes on; infinite for a rim
    double radius;        // m from the edge to the core's surface
    int rim;              // 1 or -1 for that end of a cylinder; 0 for a segment
    tb_vec3 outward;      // of a rim, from its centre
    const tb_collider *collider;
} edge;

static bool has_edges(const tb_collider *collider) {
    const tb_shape *shape = collider->shape;
    return shape->type == TB_HULL || shape->type == TB_BOX || shape->type == TB_CAPSULE ||
           (shape->type == TB_CYLINDER && shape->half.x == shape->half.z);
}

// From the collider's own frame.
static void set_segment(edge *e, tb_vec3 from, tb_vec3 tangent, double length) {
    *e = (edge){.at = tb_collider_point(e->collider, from),
                .tangent = tangent,
                .ahead = length,
                .collider = e->collider};
}

static void set_axis(edge *e) {
    const tb_shape *shape = e->collider->shape;
    *e = (edge){e->collider->center, e->collider->axes[1], shape->half.y,
                shape->half.y,       shape->half.x,        .collider = e->collider};
}

static inline void turn_rim(edge *e, tb_vec3 outward) {
    const tb_collider *c = e->collider;
    e->outward = tb_scale(outward, 1 / tb_length(outward));
    e->tangent = tb_cross(c->axes[1], e->outward);
    e->at = tb_add_scaled(tb_add_scaled(c->center, c->axes[1], e->rim * c->shape->half.y), e->outward,
                          c->shape->half.x);
}

// The side is tried first where the direction is nearly across the axis, and again before the other rim.
static bool choose_on_cylinder(edge *e, tb_vec3 direction, bool first) {
    double along = tb_dot(direction, e->collider->axes[1]);
    if (fabs(along) < (first ? 0.02 : 1e-9) || along * e->rim < 0) {
        set_axis(e);
        return true;
    }
    *e = (edge){.behind = INFINITY, .ahead = INFINITY, .rim = along < 0 ? -1 : 1, .collider = e->collider};
    if (!(fabs(along) < 1 - 1e-10))
        return false;
    turn_rim(e, tb_add_scaled(direction, e->collider->axes[1], -along));
    return true;
}

static void choose_on_box(edge *e, tb_vec3 direction) {
    tb_vec3 d = tb_into_collider(e->collider, direction), size = tb_absolute(d),
            half = e->collider->shape->half;
    int axis = size.x <= size.y && size.x <= size.z ? 0 : size.y <= size.z ? 1 : 2;
    set_segment(
        e, (tb_vec3){d.x < 0 ? -half.x : half.x, d.y < 0 ? -half.y : half.y, d.z < 0 ? -half.z : half.z},
        tb_scale(e->collider->axes[axis], tb_component(d, axis) < 0 ? 1 : -1), 2 * tb_component(half, axis));
}

static void choose_on_hull(edge *e, tb_vec3 direction) {
    const tb_shape *shape = e->collider->shape;
    tb_core core = tb_core_of(shape);
    tb_four d = tb_four_of(tb_into_collider(e->collider, direction));
    int top = tb_top_vertex(shape->mesh, d * core.scale);
    int next = shape->mesh->spokes[tb_level_spoke(&core, top, d)].next;
    tb_vec3 from = tb_shape_vertex(shape, top), run = tb_subtract(tb_shape_vertex(shape, next), from);
    double length = tb_length(run);
    set_segment(e, from, tb_out_of_collider(e->collider, tb_scale(run, 1 / length)), length);
}

// The most level edge at the point that lies farthest in a direction. Returns false if there is none.
static bool choose_edge(edge *e, tb_vec3 direction, bool first) {
    switch (e->collider->shape->type) {
    case TB_CYLINDER:
        return choose_on_cylinder(e, direction, first);
    case TB_HULL:
        choose_on_hull(e, direction);
        break;
    case TB_BOX:
        choose_on_box(e, direction);
        break;
    default:
        set_axis(e);
    }
    return true;
}

// The second derivative of half the squared distance to a point that lies `away`.
static inline double stiffness(const edge *e, tb_vec3 away) {
    return e->rim ? tb_max(1 + tb_dot(away, e->outward) / e->collider->shape->half.x, 0.1) : 1;
}

// Returns whether the step was short enough to be the last.
static inline bool slide(edge *e, double step) {
    if (e->rim) {
        double angle = step / e->collider->shape->half.x;
        turn_rim(e, tb_add_scaled(e->outward, e->tangent, angle));
        return fabs(angle) < 1e-4;
    }
    e->at = tb_add_scaled(e->at, e->tangent, step);
    e->behind += step;
    e->ahead -= step;
    return true;
}

static inline double within(const edge *e, double step) {
    return tb_clamp(step, -e->behind, e->ahead);
}

// Slides the edges' points to where they are nearest. Returns false if they do not settle.
static bool close_in(edge *a, edge *b) {
    for (int i = 0; i < MOST_STEPS; i++) {
        tb_vec3 between = tb_subtract(b->at, a->at);
        double pull_a = tb_dot(between, a->tangent), pull_b = -tb_dot(between, b->tangent),
               stiff_a = stiffness(a, between), stiff_b = stiffness(b, tb_negate(between)),
               alike = tb_dot(a->tangent, b->tangent), determinant = stiff_a * stiff_b - alike * alike;
        double step_a =
            determinant > 1e-12 ? within(a, (pull_a * stiff_b + pull_b * alike) / determinant) : 0;
        double step_b = within(b, (pull_b + alike * step_a) / stiff_b);
        step_a = within(a, (pull_a + alike * step_b) / stiff_a);
        bool settled = slide(a, step_a);
        if (slide(b, step_b) && settled)
            return true;
    }
    return false;
}

static inline bool is_at_end(const edge *e, double size) {
    return tb_min(e->behind, e->ahead) <= 1e-12 * size;
}

// Turns the normal to that between the edges' nearest points. Returns false if they do not give one.
static bool find_normal(const edge *a, const edge *b, double size, tb_vec3 *normal) {
    tb_vec3 between = tb_subtract(b->at, a->at), across = tb_cross(a->tangent, b->tangent);
    double distance = tb_length(between), sine = tb_length(across);
    if (!is_at_end(a, size) && !is_at_end(b, size) && sine * size > distance && sine > 1e-6) {
        *normal = tb_scale(across, (tb_dot(across, *normal) < 0 ? -1 : 1) / sine);
        return true;
    }
    if (!(distance > 1e-7 * size && tb_dot(between, *normal) > 0))
        return false;
    *normal = tb_scale(between, 1 / distance);
    return true;
}

// Whether the edge's point, taken out to the surface, is one of the core's.
static inline bool is_on_core(const edge *e, tb_vec3 normal) {
    return e->radius == 0 || fabs(tb_dot(e->tangent, normal)) < 1e-7;
}

// Two points are the nearest if they lie along a normal, and nothing of their colliders is nearer along it.
bool tb_part_edges(const tb_collider *a, const tb_collider *b, tb_vec3 hint, double shallow, double enough,
                   tb_parting *parting) {
    if (!has_edges(a) || !has_edges(b))
        return false;
    tb_vec3 normal = tb_dot(hint, hint) > 0 ? hint : tb_direction_of(tb_subtract(b->center, a->center));
    double size = tb_min(tb_collider_size(a), tb_collider_size(b));
    edge on_a = {.collider = a}, on_b = {.collider = b};
    for (int i = 0; i < MOST_TRIES; i++) {
        if (!choose_edge(&on_a, normal, i == 0) || !choose_edge(&on_b, tb_negate(normal), i == 0) ||
            !close_in(&on_a, &on_b) || !find_normal(&on_a, &on_b, size, &normal))
            return false;
        if (!is_on_core(&on_a, normal) || !is_on_core(&on_b, normal))
            continue;
        double gap = tb_gap_along(a, b, normal),
               apart = tb_dot(normal, tb_subtract(on_b.at, on_a.at)) - on_a.radius - on_b.radius;
        *parting = (tb_parting){normal, gap, tb_add_scaled(on_b.at, normal, -on_b.radius)};
        if (gap > enough || gap + a->shape->radius + b->shape->radius >= apart - 1e-8 * size)
            return gap >= -shallow;
    }
    return false;
}
