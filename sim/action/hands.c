#include "sim/action/hands.h"

#include "sim/behavior/loads.h"
#include "sim/collide/distance.h"
#include "sim/edit.h"
#include "sim/solve/sleep.h"
#include "sim/trait/traits.h"

// How a pulled body follows: the time in which it closes a gap, and the most that it is accelerated by.
static const double PULL_TIME = 0.05, MOST_PULL = 100; // s, m/s^2

static const tb_hold *first_hold(const tb_model *model, int body) {
    for (int i = 0; i < model->holds.count; i++)
        if (model->holds.items[i].body == body)
            return &model->holds.items[i];
    return NULL;
}

bool tb_is_held(const tb_model *model, int body) {
    return first_hold(model, body) != NULL;
}

static tb_transform hand_frame(const tb_actor *self, int hand) {
    tb_transform frame = tb_state_of(self, hand).frame;
    frame.position = tb_add(frame.position, tb_to_vec3(self->batch->pose[self->first + hand].shift));
    return frame;
}

// Where the hands want a body, and how fast that place moves. Two hands share it, and turn it as the line
// between them turns.
static tb_body_state wanted_state(const tb_actor *self, int body) {
    const tb_hold *first = first_hold(self->model, body), *second = first;
    for (const tb_hold *hold = first + 1; hold < self->model->holds.items + self->model->holds.count; hold++)
        second = hold->body == body ? hold : second;
    tb_transform a = hand_frame(self, first->hand), b = hand_frame(self, second->hand);
    tb_body_state one = tb_state_of(self, first->hand), other = tb_state_of(self, second->hand), wanted = {0};
    const tb_transform origin = {.rotation = TB_NO_ROTATION};
    tb_vec3 on_a = tb_relative(first->grip, origin).position,
            on_b = tb_relative(second->grip, origin).position, line = tb_subtract(b.position, a.position),
            middle = tb_lerp(a.position, b.position, 0.5);
    tb_vec3 pace_a = tb_velocity_at(&one, one.frame.position),
            pace_b = tb_velocity_at(&other, other.frame.position);
    tb_quat rotation = tb_slerp(tb_attach(a, first->grip).rotation, tb_attach(b, second->grip).rotation, 0.5);
    wanted.spin = tb_lerp(one.spin, other.spin, 0.5);
    if (tb_length(line) > 1e-6 && tb_length(tb_subtract(on_b, on_a)) > 1e-6) {
        tb_vec3 along = tb_normalize(line);
        rotation = tb_compose(
            tb_rotation_between(tb_normalize(tb_rotate(rotation, tb_subtract(on_b, on_a))), along), rotation);
        wanted.spin = tb_add_scaled(tb_scale(along, tb_dot(wanted.spin, along)),
                                    tb_cross(along, tb_subtract(pace_b, pace_a)), 1 / tb_length(line));
    }
    wanted.frame =
        (tb_transform){tb_subtract(middle, tb_rotate(rotation, tb_lerp(on_a, on_b, 0.5))), rotation};
    wanted.center = tb_to_world(wanted.frame, tb_body_of(self, body)->principal.position);
    wanted.velocity =
        tb_add(tb_lerp(pace_a, pace_b, 0.5), tb_cross(wanted.spin, tb_subtract(wanted.center, middle)));
    return wanted;
}

// Each hand takes the body as it lies, so that it does not jump when one comes or goes.
static void grip_afresh(const tb_actor *self, int body) {
    for (tb_hold *hold = self->model->holds.items; hold < self->model->holds.items + self->model->holds.count;
         hold++)
        if (hold->body == body)
            hold->grip = tb_relative(tb_state_of(self, hold->hand).frame, tb_state_of(self, body).frame);
}

// The depth of a body in another and its children, or 0.
static double depth_in(const tb_actor *self, int number, int other) {
    const tb_body *body = tb_body_of(self, number);
    double gap = 0;
    for (int k = 0; body->present && k < self->model->shapes.count; k++) {
        const tb_shape *part = &self->model->shapes.items[k];
        if (part->sensor || !tb_body_of(self, part->body)->present ||
            !tb_descends_from(self->model, part->body, (tb_body_range){other, 1}) ||
            tb_descends_from(self->model, part->body, (tb_body_range){number, 1}))
            continue;
        for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
            gap = tb_min(gap, tb_shape_gap(&self->model->shapes.items[i], tb_state_of(self, number).frame,
                                           part, tb_state_of(self, part->body).frame, gap));
    }
    return -gap;
}

static double slop_of(const tb_actor *self, int body) {
    return TB_SLOP * self->batch->constants[self->first + body].extent;
}

// A contact would throw a spear out of its target. So it slides out, but cannot be pushed on through.
static void begin_drawing_out(const tb_actor *self, int body) {
    const double leeway = 1.25;
    for (int i = 0; i < self->model->joints.count; i++) {
        const tb_joint *joint = &self->model->joints.items[i];
        double depth = joint->exists && joint->added && joint->a == body ? depth_in(self, body, joint->b) : 0;
        if (depth > slop_of(self, body))
            TB_PUSH(self->model->passages, (tb_passage){body, joint->b, TB_DRAWN_OUT, leeway * depth});
    }
}

void tb_grab(const tb_actor *self, int body, int hand, bool direct) {
    tb_model *model = self->model;
    if (body == hand || !tb_body_of(self, body)->present || !tb_body_of(self, hand)->present ||
        !(tb_body_of(self, body)->mass > 0))
        return;
    for (int i = 0; i < model->holds.count; i++)
        if (model->holds.items[i].body == body && model->holds.items[i].hand == hand)
            return;
    const tb_hold *earlier = first_hold(model, body);
    tb_hold hold = {.body = body, .hand = hand, .direct = earlier ? earlier->direct : direct};
    if (!earlier) {
        tb_announce(self, TB_EVENT_GRAB, body, hand)->by = hand;
        if (!direct)
            begin_drawing_out(self, body);
        tb_unstick(self->batch, self->first + body);
        tb_wake_around(self->batch, self->first + body);
        tb_set_type(self->batch, self->first + body, direct ? TB_KINEMATIC : TB_DYNAMIC);
    }
    TB_PUSH(model->holds, hold);
    tb_body_of(self, body)->last_holder = hand;
    grip_afresh(self, body);
    tb_refresh_pairs(self->batch, self->world);
}

// A hand that lies within the body would knock it aside, so they pass through each other until they part.
static void drop_holds(const tb_actor *self, int body, int hand) {
    tb_model *model = self->model;
    int kept = 0;
    for (int i = 0; i < model->holds.count; i++) {
        tb_hold hold = model->holds.items[i];
        if (hold.body != body || (hand >= 0 && hold.hand != hand)) {
            model->holds.items[kept++] = hold;
            continue;
        }
        model->bodies.items[body].last_holder = hold.hand;
        if (depth_in(self, body, hold.hand) > slop_of(self, body))
            TB_PUSH(model->passages, (tb_passage){body, hold.hand, TB_LEAVING_HAND, 0});
    }
    model->holds.count = kept;
}

void tb_let_go(const tb_actor *self, int body, int hand, bool thrown, bool simulated) {
    if (!tb_is_held(self->model, body))
        return;
    tb_body_state wanted = thrown ? wanted_state(self, body) : (tb_body_state){0};
    drop_holds(self, body, hand);
    tb_refresh_pairs(self->batch, self->world);
    grip_afresh(self, body);
    if (tb_is_held(self->model, body) || !tb_body_of(self, body)->present)
        return;
    hand = tb_body_of(self, body)->last_holder;
    tb_event *event = tb_announce(self, TB_EVENT_RELEASE, body, hand);
    event->by = hand;
    event->value = simulated ? tb_length(wanted.velocity) : 0;
    tb_set_type(self->batch, self->first + body, simulated ? tb_loose_type(self->model, body) : TB_STATIC);
    tb_set_motion(self->batch, self->first + body, wanted.velocity, wanted.spin, TB_BY_ACTIONS);
    tb_free_item(self, body);
    if (thrown)
        tb_fly_spear(self, body);
}

static bool is_over(const tb_actor *self, const tb_passage *passage) {
    if (passage->reason == TB_UNDERFOOT) // which the character ends
        return false;
    double depth = depth_in(self, passage->body, passage->other);
    return depth == 0 || (passage->reason == TB_DRAWN_OUT &&
                          (depth > passage->deepest || !tb_is_held(self->model, passage->body)));
}

// Each turn of a loop may take several entries from its list.
static void follow(const tb_actor *self) {
    tb_model *model = self->model;
    for (int i = model->holds.count - 1; i >= 0; i = (i < model->holds.count ? i : model->holds.count) - 1) {
        tb_hold hold = model->holds.items[i];
        if (!tb_body_of(self, hold.hand)->present || !tb_body_of(self, hold.body)->present)
            tb_let_go(self, hold.body, hold.hand, false, true);
    }
    for (int i = model->passages.count - 1; i >= 0;
         i = (i < model->passages.count ? i : model->passages.count) - 1) {
        tb_passage passage = model->passages.items[i];
        if (!is_over(self, &passage))
            continue;
        tb_end_passage(model, passage.body, passage.other, passage.reason);
        tb_refresh_pairs(self->batch, self->world);
    }
    for (int i = 0; i < model->holds.count; i++)
        tb_wake_body(self->batch, self->first + model->holds.items[i].body);
}

// The acceleration that matches a rate, and closes a gap in PULL_TIME but no faster than it can stop again.
static tb_vec3 pull(tb_vec3 rate_gap, tb_vec3 gap, double most, double h) {
    tb_vec3 closing =
        tb_no_longer_than(tb_scale(gap, 1 / tb_max(PULL_TIME, 4 * h)), sqrt(most * tb_length(gap)));
    return tb_no_longer_than(tb_scale(tb_add(rate_gap, closing), 1 / tb_max(PULL_TIME / 4, h)), most);
}

static void push(const tb_actor *self) {
    tb_batch *batch = self->batch;
    for (const tb_hold *hold = self->model->holds.items;
         hold && hold < self->model->holds.items + self->model->holds.count; hold++) {
        int body = self->first + hold->body;
        if (hold != first_hold(self->model, hold->body) || batch->links[body].activity != TB_AWAKE)
            continue;
        tb_body_state wanted = wanted_state(self, hold->body), state = tb_state_of(self, hold->body);
        double h = batch->constants[body].substep;
        tb_vec3 gap = tb_subtract(wanted.center, tb_add(state.center, tb_to_vec3(batch->pose[body].shift))),
                acceleration =
                    tb_subtract(pull(tb_subtract(wanted.velocity, state.velocity), gap, MOST_PULL, h),
                                tb_acceleration_so_far(batch, body)),
                spin_up = pull(tb_subtract(wanted.spin, state.spin),
                               tb_turn_between(state.frame.rotation, wanted.frame.rotation),
                               MOST_PULL / tb_max(batch->constants[body].extent, 0.1), h);
        tb_exert(batch, body, TB_BY_ACTIONS, tb_scale(acceleration, tb_body_of(self, hold->body)->mass),
                 tb_times_inertia(batch, body, spin_up));
    }
}

static void correct(const tb_actor *self) {
    for (int i = 0; i < self->model->holds.count; i++) {
        int body = self->model->holds.items[i].body;
        if (tb_activity_of(self, body) != TB_DRIVEN)
            continue;
        tb_body_state wanted = wanted_state(self, body);
        tb_nudge_body(self->batch, self->first + body, wanted.frame, TB_BY_ACTIONS);
        tb_set_motion(self->batch, self->first + body, wanted.velocity, wanted.spin, TB_BY_ACTIONS);
    }
}

const tb_behavior_kind TB_HANDS_KIND = {.follow = follow, .push = push, .correct = correct};
