#include "sim/base/elementary.h"
#include "sim/trait/drive.h"

static void enter(const tb_actor *self) {
    tb_smoothing *smoothing = self->record;
    tb_body_state state = tb_state_of(self, self->body);
    smoothing->goal = smoothing->last_goal = state.frame;
    smoothing->velocity = smoothing->goal_velocity = state.velocity;
    smoothing->spin = smoothing->goal_spin = state.spin;
}

// The exact answer of a critically damped spring to a goal that moves steadily by `moved`. Takes how far the
// body is from the goal at the step's start, and returns that at its end.
static tb_vec3 lag_after(tb_vec3 lag, tb_vec3 *velocity, tb_vec3 moved, double tension, double step) {
    double frequency = sqrt(tension), decay = tb_exp(-frequency * step);
    tb_vec3 pace = tb_scale(moved, 1 / step), steady = tb_scale(pace, -2 / frequency),
            start = tb_subtract(lag, steady),
            growth = tb_add_scaled(tb_subtract(*velocity, pace), start, frequency),
            rest = tb_scale(tb_add_scaled(start, growth, step), decay);
    *velocity = tb_add_scaled(tb_add_scaled(pace, growth, decay), rest, -frequency);
    return tb_add(steady, rest);
}

static void prepare(const tb_actor *self) {
    tb_smoothing *s = self->record;
    if (tb_activity_of(self, self->body) != TB_DRIVEN)
        return;
    double step = tb_step_of(self, self->body);
    tb_transform now = tb_state_of(self, self->body).frame;
    if (!tb_trait_of(self->model, self->body, &TB_DRIVE_KIND))
        s->goal = (tb_transform){tb_add_scaled(s->goal.position, s->goal_velocity, step),
                                 tb_turned(s->goal.rotation, tb_scale(s->goal_spin, step))};
    tb_vec3 lag = lag_after(tb_subtract(now.position, s->last_goal.position), &s->velocity,
                            tb_subtract(s->goal.position, s->last_goal.position), s->position_tension, step),
            turn = lag_after(tb_turn_between(s->last_goal.rotation, now.rotation), &s->spin,
                             tb_turn_between(s->last_goal.rotation, s->goal.rotation), s->rotation_tension,
                             step);
    tb_head_for(self, self->body,
                (tb_transform){tb_add(s->goal.position, lag), tb_turned(s->goal.rotation, turn)});
    s->last_goal = s->goal;
}

const tb_behavior_kind TB_SMOOTHING_KIND = {.enter = enter, .prepare = prepare};
