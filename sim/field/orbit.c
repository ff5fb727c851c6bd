#include "sim/behavior/loads.h"
#include "sim/collide/collider.h"
#include "sim/edit.h"
#include "sim/field/field.h"

static tb_vec3 center_velocity(const tb_actor *self) {
    int center = ((const tb_field *)self->record)->center.body;
    return center < 0 ? TB_ZERO : tb_to_vec3(self->batch->motion[self->first + center].velocity);
}

// The way round for a body that has none yet: about "up", or in the plane that its locks leave it.
static tb_vec3 way_round(const tb_actor *self, int body, tb_vec3 outward) {
    tb_vec3 locked = tb_to_vec3(self->batch->locks[body].linear),
            way = tb_cross(tb_length(locked) > 0 ? locked : tb_up(&self->model->settings), outward);
    return tb_length(way) > 1e-6 ? tb_normalize(way) : tb_perpendicular(outward);
}

// Brings the angular momentum to that of the circle, and damps the swing about its radius.
static tb_vec3 steering(const tb_actor *self, int body, tb_vec3 outward, double distance) {
    const tb_field *field = self->record;
    double *radius = &tb_members_of(self)[body - self->first].figure;
    if (*radius == 0 && isnan(field->forced.radius))
        *radius = distance;
    double goal = *radius > 0 ? *radius : field->forced.radius, h = self->batch->constants[body].substep,
           rate = tb_min(field->forced.strength, 1 / h), pull = field->gravity / (distance * distance);
    tb_vec3 velocity = tb_add_scaled(
                tb_subtract(tb_to_vec3(self->batch->motion[body].velocity), center_velocity(self)), outward,
                -pull * h / 2),
            round = tb_across(velocity, outward);
    tb_vec3 wanted = tb_scale(tb_length(round) > 1e-9 ? tb_normalize(round) : way_round(self, body, outward),
                              sqrt(tb_max(field->gravity, 0) * goal) / distance);
    return tb_scale(tb_subtract(tb_add_scaled(wanted, outward, rate / 4 * (goal - distance)), velocity),
                    rate);
}

static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    tb_vec3 offset = tb_subtract(tb_midway_center(batch, body), tb_field_point(self, field->center));
    double square = tb_dot(offset, offset), distance = sqrt(square);
    if (field->world_gravity == 0)
        tb_scale_gravity(batch, body, 0);
    if (!(square > 0))
        return;
    tb_vec3 acceleration = tb_scale(offset, -field->gravity / (square * distance));
    if (field->forced.enabled != 0)
        acceleration = tb_add(acceleration, steering(self, body, tb_scale(offset, 1 / distance), distance));
    tb_exert(batch, body, TB_BY_FIELDS, tb_scale(acceleration, 1.0 / batch->constants[body].inverse_mass),
             TB_ZERO);
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

static tb_vec3 offset_of(const tb_actor *self, int number) {
    tb_aim center = ((const tb_field *)self->record)->center;
    return tb_subtract(tb_state_of(self, number).center, center.body < 0
                                                             ? tb_field_point(self, center)
                                                             : tb_state_of(self, center.body).center);
}

// For a body that starts in a forced orbit's field, or is spawned there.
static void welcome(const tb_actor *self, int number) {
    const tb_field *field = self->record;
    tb_vec3 offset = offset_of(self, number);
    tb_body_state state = tb_state_of(self, number);
    double distance = tb_length(offset);
    if (!(distance > 0))
        return;
    tb_members_of(self)[number].figure = field->forced.where_placed != 0 ? distance : 0;
    if (tb_length(state.velocity) == 0)
        tb_set_motion(self->batch, self->first + number,
                      tb_add_scaled(center_velocity(self),
                                    way_round(self, self->first + number, tb_normalize(offset)),
                                    sqrt(tb_max(field->gravity, 0) / distance)),
                      state.spin, TB_BY_FIELDS);
}

static void start(const tb_actor *self) {
    const tb_field *field = self->record;
    if (field->enabled == 0 || field->forced.enabled == 0)
        return;
    tb_gather_members(self);
    for (int i = 0; i < field->member_count; i++)
        welcome(self, tb_members_of(self)[i].listed);
}

static void prepare(const tb_actor *self) {
    const tb_field *field = self->record;
    tb_member *members = tb_members_of(self);
    tb_gather_members(self);
    for (int i = 0; field->forced.enabled != 0 && i < self->model->bodies.count; i++) {
        if (members[i].awaited && members[i].inside)
            welcome(self, i);
        members[i].awaited = tb_activity_of(self, i) == TB_ABSENT;
    }
}

static void on_event(const tb_actor *self, const tb_event *event) {
    const tb_field *field = self->record;
    if (event->kind == TB_EVENT_RELEASE && event->body >= 0 && field->forced.where_dropped != 0 &&
        (field->region == TB_EVERYTHING || tb_region_holding(self, field->region, event->body) >= 0))
        tb_members_of(self)[event->body].figure = tb_given_or(tb_length(offset_of(self, event->body)), 0);
}

const tb_behavior_kind TB_ORBIT_FIELD_KIND = {
    .start = start, .prepare = prepare, .push = push, .on_event = on_event};
