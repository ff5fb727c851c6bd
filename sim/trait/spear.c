#include "sim/action/hands.h"
#include "sim/base/elementary.h"
#include "sim/collide/distance.h"
#include "sim/edit.h"
#include "sim/trait/traits.h"

static void enter(const tb_actor *self) {
    tb_spear *spear = self->record;
    spear->flying = tb_length(tb_state_of(self, self->body).velocity) > 0;
    spear->caught.pending = false;
}

void tb_fly_spear(const tb_actor *self, int body) {
    tb_spear *spear = tb_trait_of(self->model, body, &TB_SPEAR_KIND);
    if (spear)
        spear->flying = true;
}

static bool touches_anything(const tb_actor *self) {
    const tb_pairs *pairs = &self->batch->worlds[self->world].pairs;
    for (int i = 0; i < pairs->count; i++)
        if (tb_pressed_shape(self, &self->batch->contacts.items[pairs->items[i].contact]) >= 0)
            return true;
    return false;
}

// It is not turned while it touches something, which would turn it into that.
static void prepare(const tb_actor *self) {
    tb_spear *spear = self->record;
    tb_body_state state = tb_state_of(self, self->body);
    spear->flying &= tb_activity_of(self, self->body) == TB_AWAKE && !tb_is_held(self->model, self->body);
    if (!spear->flying || spear->align.enabled == 0 ||
        !(tb_length(state.velocity) > spear->align.min_speed) || touches_anything(self))
        return;
    tb_vec3 turn = tb_turn_onto(tb_direction_of(tb_rotate(state.frame.rotation, spear->axis)),
                                tb_normalize(state.velocity));
    tb_quat rotation =
        tb_turned(state.frame.rotation,
                  tb_scale(turn, 1 - tb_exp(-spear->align.stiffness * tb_step_of(self, self->body))));
    tb_set_motion(self->batch, self->first + self->body, state.velocity, TB_ZERO, TB_BY_FIELDS);
    tb_nudge_body(
        self->batch, self->first + self->body,
        (tb_transform){
            tb_subtract(state.center, tb_rotate(rotation, tb_body_of(self, self->body)->principal.position)),
            rotation},
        TB_BY_FIELDS);
}

static double tip_along(const tb_actor *self, tb_transform frame, tb_vec3 axis) {
    const tb_body *body = tb_body_of(self, self->body);
    double tip = -INFINITY;
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        if (!self->model->shapes.items[i].sensor)
            tip = tb_max(tip, tb_shape_reach(&self->model->shapes.items[i], frame, axis));
    return tip;
}

static void strike(const tb_actor *self, const tb_strike_view *view) {
    tb_spear *spear = self->record;
    if (!spear->flying || tb_is_held(self->model, self->body))
        return;
    tb_transform frame = tb_struck_frame(self, view->own);
    tb_vec3 axis = tb_direction_of(tb_rotate(frame.rotation, spear->axis)),
            velocity = tb_subtract(view->own->velocity_before, tb_velocity_before(view->other, view->point));
    double least_cosine = tb_cos(tb_min(spear->max_angle, TB_PI));
    if (tb_length(velocity) < spear->min_speed || tb_dot(axis, view->normal) < least_cosine ||
        tb_dot(velocity, view->normal) < least_cosine * tb_length(velocity) || tb_dot(velocity, axis) <= 0 ||
        tip_along(self, frame, axis) - tb_dot(view->point, axis) > spear->tip_length)
        return;
    spear->flying = false;
    spear->caught = tb_catch_fast(self, view);
    spear->caught.place.position =
        tb_to_world(spear->caught.place, tb_scale(tb_direction_of(spear->axis), spear->depth));
}

static void correct(const tb_actor *self) {
    tb_spear *spear = self->record;
    if (spear->caught.pending)
        tb_weld(self, &spear->caught, TB_EVENT_EMBED);
    spear->caught.pending = false;
}

const tb_behavior_kind TB_SPEAR_KIND = {
    .needs.ledger = true, .enter = enter, .prepare = prepare, .strike = strike, .correct = correct};
