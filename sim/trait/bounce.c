#include "sim/edit.h"
#include "sim/trait/traits.h"

// Velocities are relative to the surface, whose normal points at the body. `center` is the body's.
static tb_vec3 leaving(const tb_actor *self, tb_vec3 arriving, tb_vec3 normal, tb_vec3 center) {
    const tb_bounce *bounce = self->record;
    double most = tb_given_or(bounce->max, INFINITY), rise = fabs(tb_dot(arriving, normal));
    tb_vec3 along = tb_scale(
        tb_across(arriving, normal),
        bounce->mode == TB_SPEED_BOUNCE || bounce->mode == TB_NORMAL_BOUNCE ? 1 - bounce->friction : 1);
    if (bounce->mode == TB_NORMAL_BOUNCE)
        return tb_add_scaled(along, normal, tb_clamp(rise, bounce->min, most));
    tb_vec3 mirrored = tb_add_scaled(along, normal, rise),
            heading = tb_length(mirrored) > 1e-6 ? mirrored : normal;
    if (bounce->mode == TB_AIMED_BOUNCE)
        heading =
            tb_vector_or(tb_subtract(bounce->target.body < 0 ? bounce->target.vector
                                                             : tb_state_of(self, bounce->target.body).center,
                                     center),
                         heading);
    return tb_scale(tb_direction_of(heading), tb_clamp(tb_length(mirrored), bounce->min, most));
}

// The time of a body's latest bounce in this step, or NaN.
static double latest_bounce(const tb_actor *self, int other) {
    const tb_world_log *log = &self->batch->worlds[self->world].log;
    for (int i = log->events.count - 1; i >= log->events_told; i--)
        if (log->events.items[i].kind == TB_EVENT_BOUNCE && log->events.items[i].body == self->body &&
            log->events.items[i].other == other)
            return log->events.items[i].time;
    return NAN;
}

static void announce(const tb_actor *self, int other, double time, tb_vec3 velocity, tb_vec3 point) {
    *tb_announce(self, TB_EVENT_BOUNCE, self->body, other) =
        (tb_event){time, TB_EVENT_BOUNCE, self->body, other, -1, tb_length(velocity), point};
}

// A body that is already leaving, and strikes again with another corner, is left to the ordinary collision.
static void strike(const tb_actor *self, const tb_strike_view *view) {
    tb_struck_body *other = view->other;
    tb_vec3 surface = tb_velocity_before(view->own, view->point),
            arriving = tb_subtract(other->velocity_before, surface);
    double latest = latest_bounce(self, other->body);
    if (tb_activity_of(self, other->body) < TB_ASLEEP ||
        (!isnan(latest) && tb_dot(arriving, view->normal) > 0))
        return;
    tb_vec3 velocity = leaving(self, arriving, view->normal, other->pose.position),
            locked = tb_to_vec3(self->batch->locks[self->first + other->body].linear);
    other->velocity = tb_add(surface, velocity);
    other->velocity = tb_subtract(other->velocity, tb_multiply(other->velocity, locked));
    other->spin = other->spin_before;
    if (!(view->time - latest < 0.01 / self->model->settings.rate)) // else another part of the same bounce
        announce(self, other->body, view->time, velocity, view->point);
}

// A surface with a least speed also throws off what arrives too gently to strike it, as if that had come down
// fast enough to have that speed.
static void correct(const tb_actor *self) {
    const tb_world *world = &self->batch->worlds[self->world];
    const tb_bounce *bounce = self->record;
    for (int i = 0; bounce->min > 0 && i < world->pairs.count; i++) {
        const tb_contact *contact = &self->batch->contacts.items[world->pairs.items[i].contact];
        int shape = tb_pressed_shape(self, contact),
            other = shape < 0 ? -1 : self->model->shapes.items[shape].body;
        if (other < 0 || tb_activity_of(self, other) < TB_ASLEEP || !isnan(latest_bounce(self, other)))
            continue;
        tb_body_state own = tb_state_of(self, self->body), state = tb_state_of(self, other);
        tb_vec3 surface = tb_velocity_at(&own, state.center),
                normal =
                    tb_scale(tb_to_vec3(contact->normal), contact->body_b == self->first + other ? 1 : -1),
                along = tb_across(tb_subtract(state.velocity, surface), normal);
        double rise = sqrt(tb_max(bounce->min * bounce->min - tb_dot(along, along), 0));
        if (rise == 0 && bounce->mode == TB_PERFECT_BOUNCE)
            continue;
        tb_vec3 velocity = leaving(self, tb_add_scaled(along, normal, -rise), normal, state.center);
        tb_set_motion(self->batch, self->first + other, tb_add(surface, velocity), state.spin, TB_BY_ACTIONS);
        announce(self, other, tb_time_of(self), velocity, state.center);
    }
}

const tb_behavior_kind TB_BOUNCE_KIND = {.needs.ledger = true, .strike = strike, .correct = correct};
