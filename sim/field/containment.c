// A wall pushes in each substep, so that bodies can rest and pile up against it. What it misses, at a corner
// or after a blow, is put right at the step's end.
#include "sim/behavior/loads.h"
#include "sim/collide/distance.h"
#include "sim/collide/nearness.h"
#include "sim/edit.h"
#include "sim/field/field.h"
#include "sim/solve/sleep.h"

// How far a point lies outside the region, and from which of its bodies.
static tb_nearness way_out(const tb_actor *self, tb_vec3 point, int *sensor) {
    const tb_field *field = self->record;
    tb_nearness nearest = {.gap = INFINITY};
    for (int i = 0; i < self->model->shapes.count; i++) {
        tb_shape shape = tb_read_shape(self->batch, self->world, &self->model->shapes.items[i]);
        if (!shape.sensor || !tb_body_of(self, shape.body)->present ||
            !tb_accepts(self->model, field->region, i))
            continue;
        tb_transform frame = tb_state_of(self, shape.body).frame;
        if (tb_shape_contains(&shape, frame, point))
            return (tb_nearness){0};
        tb_nearness found = tb_nearest_to_point(&shape, frame, point, nearest.gap);
        if (found.gap < nearest.gap) {
            nearest = found;
            *sensor = shape.body;
        }
    }
    return nearest;
}

// A body starts inside if its centre is there when it appears, or when the field is first enabled.
static void note_arrivals(const tb_actor *self) {
    tb_member *members = tb_members_of(self);
    for (int i = 0; i < self->model->bodies.count; i++) {
        bool present = tb_activity_of(self, i) != TB_ABSENT;
        if (present && !members[i].seen)
            members[i].inside = way_out(self, tb_state_of(self, i).center, &(int){0}).gap <= 0;
        members[i].seen = present;
    }
}

static void start(const tb_actor *self) {
    if (((const tb_field *)self->record)->enabled != 0)
        note_arrivals(self);
}

static bool is_contained(const tb_actor *self, int number) {
    return tb_activity_of(self, number) >= TB_ASLEEP && tb_members_of(self)[number].inside &&
           tb_accepts_body(self->model, ((const tb_field *)self->record)->affects, number);
}

static tb_vec3 acceleration_of(const tb_batch *batch, int body) {
    return tb_add(tb_acceleration_so_far(batch, body), tb_support_of(batch, body));
}

// Looks from where the body would be after the step, without the wall.
static tb_wall wall_ahead(const tb_actor *self, int number, tb_vec3 holding) {
    double step = tb_step_of(self, number), allowed = ((const tb_field *)self->record)->max_deviation;
    tb_body_state state = tb_state_of(self, number);
    tb_vec3 velocity = tb_add_scaled(
        state.velocity, tb_subtract(acceleration_of(self->batch, self->first + number), holding), step);
    int sensor = -1;
    tb_nearness out = way_out(self, tb_add_scaled(state.center, velocity, step), &sensor);
    if (sensor < 0 || out.gap <= allowed)
        return (tb_wall){0};
    tb_body_state region = tb_state_of(self, sensor);
    return (tb_wall){out.normal, allowed + tb_dot(out.normal, tb_subtract(out.point, state.center)),
                     tb_dot(out.normal, tb_velocity_at(&region, out.point)), holding};
}

static void prepare(const tb_actor *self) {
    note_arrivals(self);
    for (int i = 0; i < self->model->bodies.count; i++) {
        tb_wall *wall = &tb_members_of(self)[i].wall;
        bool held = tb_length(wall->holding) > 0;
        *wall = is_contained(self, i) ? wall_ahead(self, i, wall->holding) : (tb_wall){0};
        if (held && (tb_length(wall->normal) == 0 ||
                     wall->room > TB_SLOP * self->batch->constants[self->first + i].extent))
            tb_wake_body(self->batch, self->first + i);
    }
}

// It leaves a body no more outward speed than it could lose in the room that it will have.
static void push(const tb_actor *self) {
    tb_batch *batch = self->batch;
    for (int i = 0; i < self->model->bodies.count; i++) {
        tb_wall *wall = &tb_members_of(self)[i].wall;
        int body = self->first + i;
        if (tb_activity_of(self, i) != TB_AWAKE || tb_dot(wall->normal, wall->normal) == 0)
            continue;
        double h = batch->constants[body].substep,
               speed = tb_dot(wall->normal, tb_to_vec3(batch->motion[body].velocity)) - wall->speed,
               room = wall->room + wall->speed * h * batch->substep -
                      tb_dot(wall->normal, tb_to_vec3(batch->pose[body].shift)),
               excess = speed + h * tb_dot(wall->normal, acceleration_of(batch, body)) -
                        tb_max(room / h - speed / 2, 0);
        wall->holding = tb_scale(wall->normal, -tb_max(excess, 0) / h);
        tb_exert(batch, body, TB_BY_FIELDS,
                 tb_scale(wall->holding, 1.0 / batch->constants[body].inverse_mass), TB_ZERO);
    }
}

static void correct(const tb_actor *self) {
    const tb_field *field = self->record;
    for (int i = 0; i < self->model->bodies.count; i++) {
        if (!is_contained(self, i))
            continue;
        int sensor = -1;
        tb_body_state state = tb_state_of(self, i);
        tb_nearness out = way_out(self, state.center, &sensor);
        if (sensor < 0 || out.gap <= field->max_deviation)
            continue;
        tb_body_state wall = tb_state_of(self, sensor);
        double leaving = tb_dot(tb_subtract(state.velocity, tb_velocity_at(&wall, out.point)), out.normal);
        state.frame.position =
            tb_add_scaled(state.frame.position, out.normal, field->max_deviation - out.gap);
        tb_nudge_body(self->batch, self->first + i, state.frame, TB_BY_FIELDS);
        tb_set_motion(self->batch, self->first + i,
                      tb_add_scaled(state.velocity, out.normal, -tb_max(leaving, 0)), state.spin,
                      TB_BY_FIELDS);
    }
}

const tb_behavior_kind TB_CONTAINMENT_FIELD_KIND = {
    .start = start, .prepare = prepare, .push = push, .correct = correct};
