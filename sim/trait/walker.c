#include "sim/trait/walker.h"

tb_transform tb_frame_ahead(const tb_actor *self, int body) {
    tb_body_state state = tb_state_of(self, body);
    double step = tb_step_of(self, body);
    if (tb_activity_of(self, body) == TB_FIXED)
        return state.frame;
    tb_quat rotation = tb_turned(state.frame.rotation, tb_scale(state.spin, step));
    return (tb_transform){tb_subtract(tb_add_scaled(state.center, state.velocity, step),
                                      tb_rotate(rotation, tb_body_of(self, body)->principal.position)),
                          rotation};
}

// A dynamic body that is coming nearer will be stopped by the capsule, so it is taken where it is.
static tb_transform frame_of_obstacle(const tb_walker *walker, int body) {
    tb_body_state state = tb_state_of(walker->self, body);
    return tb_activity_of(walker->self, body) >= TB_ASLEEP &&
                   tb_dot(state.velocity, tb_subtract(state.center, walker->frame.position)) <= 0
               ? state.frame
               : tb_frame_ahead(walker->self, body);
}

typedef struct {
    const tb_walker *walker;
    int shape;
    tb_vec3 heading; // zero to look for the deepest
    double least;    // m of travel, or of gap
    tb_obstacle found;
} look;

static void consider(void *context, tb_nearness near) {
    const double grazing = 1e-3;
    look *l = context;
    double closing = tb_length(l->heading) > 0 ? -tb_dot(near.normal, l->heading) : 1;
    if (closing < grazing ||
        (l->walker->floors_only && tb_dot(near.normal, l->walker->up) < l->walker->least_upright) ||
        (near.gap - l->walker->skin) / closing >= l->least)
        return;
    l->least = (near.gap - l->walker->skin) / closing;
    l->found = (tb_obstacle){l->shape, near};
}

static bool is_far(const tb_walker *walker, const tb_shape *shape, double range) {
    const tb_actor *self = walker->self;
    const tb_batch *batch = self->batch;
    int body = self->first + shape->body;
    return shape->type != TB_PLANE &&
           tb_length(tb_subtract(batch->position[body], walker->frame.position)) >
               range +
                   1.5 * (batch->constants[body].extent + batch->constants[self->first + self->body].extent) +
                   tb_length(walker->capsule->place.position) +
                   tb_length(tb_to_vec3(batch->motion[body].velocity)) * tb_step_of(self, shape->body);
}

static void look_around(look *l, double range, bool past_dynamic) {
    const tb_actor *self = l->walker->self;
    int own = (int)(l->walker->capsule - self->model->shapes.items);
    for (l->shape = 0; l->shape < self->model->shapes.count; l->shape++) {
        tb_shape shape = tb_read_shape(self->batch, self->world, &self->model->shapes.items[l->shape]);
        if (!(past_dynamic && tb_activity_of(self, shape.body) >= TB_ASLEEP) &&
            !is_far(l->walker, &shape, range) && tb_are_solid(self->model, own, l->shape))
            tb_visit_nearness(&shape, frame_of_obstacle(l->walker, shape.body), l->walker->capsule,
                              l->walker->frame, range, consider, l);
    }
}

// Each advance closes the gap along a convex piece's normal, and so cannot pass it.
tb_obstacle tb_sweep_walker(tb_walker *walker, tb_vec3 way) {
    enum { MOST_ADVANCES = 32 };
    double left = tb_length(way);
    look l = {.walker = walker, .heading = tb_direction_of(way), .found.shape = -1};
    for (int i = 0; i < MOST_ADVANCES && left > 0; i++) {
        l.least = left;
        l.found.shape = -1;
        look_around(&l, left + walker->skin, false);
        walker->frame.position = tb_add_scaled(walker->frame.position, l.heading, tb_max(l.least, 0));
        left -= tb_max(l.least, 0);
        if (l.least < walker->skin / 100)
            break;
    }
    return l.found;
}

void tb_free_walker(tb_walker *walker) {
    enum { MOST_PUSHES = 8 };
    for (int i = 0; i < MOST_PUSHES; i++) {
        look l = {.walker = walker, .least = -walker->skin / 10, .found.shape = -1};
        look_around(&l, walker->skin, true);
        if (l.found.shape < 0)
            return;
        tb_vec3 normal = l.found.nearness.normal;
        walker->frame.position =
            tb_is_walkable(walker, &l.found)
                ? tb_add_scaled(walker->frame.position, walker->up, -l.least / tb_dot(normal, walker->up))
                : tb_add_scaled(walker->frame.position, normal, -l.least);
    }
}

bool tb_is_walkable(const tb_walker *walker, const tb_obstacle *obstacle) {
    return obstacle->shape >= 0 && tb_dot(obstacle->nearness.normal, walker->up) >= walker->least_upright;
}

// The surface is felt from a point a little way in from the edge, and above it.
bool tb_is_ledge(const tb_walker *walker, const tb_obstacle *obstacle) {
    if (obstacle->shape < 0)
        return false;
    const tb_actor *self = walker->self;
    tb_shape shape = tb_read_shape(self->batch, self->world, &self->model->shapes.items[obstacle->shape]);
    double little = 5 * walker->skin;
    tb_vec3 inward = tb_direction_of(tb_across(tb_negate(obstacle->nearness.normal), walker->up)),
            point = tb_add_scaled(tb_add_scaled(obstacle->nearness.point, inward, little), walker->up,
                                  2 * little);
    tb_nearness top = tb_nearest_to_point(&shape, frame_of_obstacle(walker, shape.body), point, 3 * little);
    return isfinite(top.gap) && tb_dot(top.normal, walker->up) >= walker->least_upright;
}
