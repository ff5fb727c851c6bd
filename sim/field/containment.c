#include "sim/collide/distance.h"
#include "sim/collide/nearness.h"
#include "sim/edit.h"
#include "sim/field/field.h"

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

static void correct(const tb_actor *self) {
    const tb_field *field = self->record;
    for (int i = 0; i < self->model->bodies.count; i++) {
        if (tb_activity_of(self, i) < TB_ASLEEP || !tb_members_of(self)[i].inside ||
            !tb_accepts_body(self->model, field->affects, i))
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

const tb_behavior_kind TB_CONTAINMENT_FIELD_KIND = {.prepare = note_arrivals, .correct = correct};
