#include "sim/field/field.h"

#include "sim/behavior/loads.h"
#include "sim/collide/distance.h"
#include "sim/observe/meetings.h"
#include "sim/solve/sleep.h"

static bool is_near(const tb_actor *self, const tb_shape *sensor, int number, double margin) {
    const tb_body *body = tb_body_of(self, number);
    const tb_batch *batch = self->batch;
    tb_vec3 apart =
        tb_subtract(batch->position[self->first + number], batch->position[self->first + sensor->body]);
    double reach = margin + batch->constants[self->first + number].extent +
                   batch->constants[self->first + sensor->body].extent;
    if (sensor->type != TB_PLANE && tb_dot(apart, apart) > 1.001 * reach * reach)
        return false;
    tb_shape now = tb_read_shape(batch, self->world, sensor);
    tb_transform there = tb_state_of(self, sensor->body).frame;
    tb_body_state state = tb_state_of(self, number);
    if (tb_shape_contains(&now, there, state.center))
        return true;
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        if (tb_shape_gap(&self->model->shapes.items[i], state.frame, &now, there, margin) <= margin)
            return true;
    return false;
}

static bool is_of_region(const tb_actor *self, int region, int shape) {
    const tb_shape *sensor = &self->model->shapes.items[shape];
    return sensor->sensor && tb_body_of(self, sensor->body)->present &&
           tb_accepts(self->model, region, shape);
}

// What the sensor itself has just found saves looking again.
static bool holds(const tb_actor *self, int shape, int body, tb_margin *margin) {
    const tb_world *world = &self->batch->worlds[self->world];
    const tb_shape *sensor = &self->model->shapes.items[shape];
    const tb_body *owner = tb_body_of(self, sensor->body);
    return sensor->body != body && owner->world == tb_body_of(self, body)->world &&
           ((!world->outdated && owner->shape_count == 1 && tb_sensor_holds(world, sensor->body, body)) ||
            is_near(self, sensor, body, margin ? margin(self, body) : 0));
}

int tb_region_holding(const tb_actor *self, int region, int body) {
    for (int i = 0; i < self->model->shapes.count; i++)
        if (is_of_region(self, region, i) && holds(self, i, body, NULL))
            return self->model->shapes.items[i].body;
    return -1;
}

int tb_next_sensor(const tb_actor *self, int body, int first, tb_margin *margin) {
    const tb_field *field = self->record;
    for (int i = first; i < field->sensors.first + field->sensors.count; i++)
        if ((i == field->sensors.first || is_of_region(self, field->region, i)) &&
            holds(self, i, body, margin))
            return i;
    return -1;
}

static tb_body_range sensors_of(const tb_actor *self, int region) {
    tb_body_range found = {0};
    for (int i = 0; region != TB_EVERYTHING && i < self->model->shapes.count; i++)
        if (is_of_region(self, region, i)) {
            found.first = found.count ? found.first : i;
            found.count = i + 1 - found.first;
        }
    return found;
}

void tb_gather_members_within(const tb_actor *self, tb_margin *margin) {
    tb_field *field = self->record;
    tb_member *members = tb_members_of(self);
    field->member_count = 0;
    field->sensors = sensors_of(self, field->region);
    for (int i = 0; i < self->model->bodies.count; i++) {
        tb_member *member = &members[i];
        if (tb_activity_of(self, i) == TB_ABSENT)
            *member = (tb_member){.listed = member->listed, .awaited = true};
        bool inside = tb_activity_of(self, i) >= TB_ASLEEP &&
                      (field->affects == TB_EVERYTHING || tb_accepts_body(self->model, field->affects, i));
        member->sensor =
            inside && field->sensors.count ? tb_next_sensor(self, i, field->sensors.first, margin) : -1;
        inside &= field->region == TB_EVERYTHING || member->sensor >= 0;
        if (inside != member->inside && self->batch->worlds[self->world].step > 0)
            tb_wake_body(self->batch, self->first + i);
        member->inside = inside;
        if (inside)
            members[field->member_count++].listed = i;
    }
}

void tb_gather_members(const tb_actor *self) {
    tb_gather_members_within(self, NULL);
}

static bool has_frame(const tb_actor *self) {
    int frame = ((const tb_field *)self->record)->frame;
    return frame >= 0 && tb_activity_of(self, frame) != TB_ABSENT;
}

static tb_transform frame_of(const tb_actor *self) {
    return tb_midway_frame(self->batch, self->first + ((const tb_field *)self->record)->frame);
}

tb_vec3 tb_field_vector(const tb_actor *self, tb_vec3 given) {
    given = tb_vector_or(given, TB_ZERO);
    return has_frame(self) ? tb_rotate(frame_of(self).rotation, given) : given;
}

tb_vec3 tb_field_point(const tb_actor *self, tb_aim aim) {
    if (aim.body < 0)
        return has_frame(self) ? tb_to_world(frame_of(self), aim.vector) : aim.vector;
    return tb_activity_of(self, aim.body) == TB_ABSENT
               ? (tb_vec3){NAN, NAN, NAN}
               : tb_midway_center(self->batch, self->first + aim.body);
}

tb_vec3 tb_field_heading(const tb_actor *self, tb_aim aim, int body) {
    if (aim.body == TB_OWN_VELOCITY)
        return tb_direction_of(tb_to_vec3(self->batch->motion[body].velocity));
    if (aim.body == TB_NO_BODY)
        return tb_direction_of(tb_field_vector(self, aim.vector));
    return tb_direction_of(tb_subtract(tb_field_point(self, aim), tb_midway_center(self->batch, body)));
}
