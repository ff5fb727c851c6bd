#include "sim/trait/walker.h"

#include "sim/trait/traits.h"

static bool gives_way(const tb_walker *walker, int body) {
    return tb_activity_of(walker->self, body) >= TB_ASLEEP && body != walker->ground;
}

// Whether a body is coming at the capsule, and is not something that this may land on.
static bool is_oncoming(const tb_walker *walker, const tb_body_state *state) {
    tb_vec3 apart = tb_subtract(state->center, walker->frame.position);
    return tb_dot(state->velocity, apart) <= 0 &&
           !(walker->ground < 0 &&
             tb_dot(apart, walker->up) < -walker->capsule->half.y - walker->capsule->radius);
}

// An oncoming dynamic body will be stopped by the capsule, so it is taken where it is. Dynamic ground may
// land on something within the step, so it is taken not to sink. Characters move in turn, and one whose turn
// is yet to come is taken not to walk.
tb_transform tb_frame_seen(const tb_walker *walker, int body) {
    const tb_actor *self = walker->self;
    tb_body_state state = tb_state_of(self, body);
    const tb_character *waiting =
        body > self->body ? tb_trait_of(self->model, body, &TB_CHARACTER_KIND) : NULL;
    double time = walker->ahead * tb_step_of(self, body);
    if (tb_activity_of(self, body) == TB_FIXED || (gives_way(walker, body) && is_oncoming(walker, &state)))
        return state.frame;
    tb_vec3 velocity = waiting ? waiting->carried : state.velocity;
    if (body == walker->ground && tb_activity_of(self, body) >= TB_ASLEEP && tb_dot(velocity, walker->up) < 0)
        velocity = tb_across(velocity, walker->up);
    tb_quat rotation = tb_turned(state.frame.rotation, tb_scale(state.spin, time));
    return (tb_transform){tb_subtract(tb_add_scaled(state.center, velocity, time),
                                      tb_rotate(rotation, tb_body_of(self, body)->principal.position)),
                          rotation};
}

typedef struct {
    const tb_walker *walker;
    int shape;
    tb_vec3 heading; // zero to look for the deepest
    double least;    // m of travel, or of gap
    double spared;   // m of overlap, up to which the shape is ignored
    tb_obstacle found;
} look;

static void consider(void *context, tb_nearness near) {
    const double grazing = 1e-3;
    look *l = context;
    double closing = tb_length(l->heading) > 0 ? -tb_dot(near.normal, l->heading) : 1;
    if (closing < grazing || (l->spared > 0 && near.gap > -l->spared) ||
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

static bool is_obstacle(const tb_walker *walker, int shape, double range) {
    const tb_model *model = walker->self->model;
    return !is_far(walker, &model->shapes.items[shape], range) &&
           tb_are_solid(model, (int)(walker->capsule - model->shapes.items), shape);
}

int tb_count_strides(const tb_walker *walker) {
    enum { MOST_STRIDES = 64 };
    const tb_actor *self = walker->self;
    double travel = 0;
    for (int i = 0; i < self->model->shapes.count; i++) {
        int body = self->model->shapes.items[i].body;
        if (tb_activity_of(self, body) != TB_DRIVEN || !is_obstacle(walker, i, 0))
            continue;
        tb_body_state state = tb_state_of(self, body);
        travel = tb_max(travel,
                        tb_length(tb_velocity_at(&state, walker->frame.position)) * tb_step_of(self, body));
    }
    return (int)tb_clamp(ceil(2 * travel / walker->capsule->radius), 1, MOST_STRIDES);
}

// `spared` is for the bodies that give way.
static void look_around(look *l, double range, double spared) {
    const tb_actor *self = l->walker->self;
    for (l->shape = 0; l->shape < self->model->shapes.count; l->shape++) {
        if (!is_obstacle(l->walker, l->shape, range))
            continue;
        tb_shape shape = tb_read_shape(self->batch, self->world, &self->model->shapes.items[l->shape]);
        l->spared = gives_way(l->walker, shape.body) ? spared : 0;
        tb_visit_nearness(&shape, tb_frame_seen(l->walker, shape.body), l->walker->capsule, l->walker->frame,
                          range, consider, l);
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
        look_around(&l, left + walker->skin, 0);
        walker->frame.position = tb_add_scaled(walker->frame.position, l.heading, tb_max(l.least, 0));
        left -= tb_max(l.least, 0);
        if (l.least < walker->skin / 100)
            break;
    }
    return l.found;
}

// A dynamic body that lies deeper in it than contacts allow is jammed against something. The last
// word goes to the others, so that it is not pressed into the floor.
void tb_free_walker(tb_walker *walker) {
    enum { MOST_PUSHES = 8 };
    for (int i = 0; i < MOST_PUSHES; i++) {
        look l = {.walker = walker, .least = -walker->skin / 10, .found.shape = -1};
        look_around(&l, walker->skin, i < MOST_PUSHES / 2 ? TB_SLOP * walker->capsule->radius : INFINITY);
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
    tb_nearness top = tb_nearest_to_point(&shape, tb_frame_seen(walker, shape.body), point, 3 * little);
    return isfinite(top.gap) && tb_dot(top.normal, walker->up) >= walker->least_upright;
}
