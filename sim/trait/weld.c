#include "sim/trait/weld.h"

#include "sim/base/sets.h"
#include "sim/edit.h"
#include "sim/joint/edit.h"

// The angular momentum about `center` of a body that turns about it, and has this velocity besides.
static tb_vec3 momentum_about(const tb_body *model, const tb_struck_body *body, tb_vec3 center,
                              tb_vec3 velocity, tb_vec3 spin) {
    tb_vec3 own =
        tb_rotate(body->pose.rotation, tb_multiply(model->inertia, tb_unrotate(body->pose.rotation, spin)));
    return tb_add_scaled(own, tb_cross(tb_subtract(body->pose.position, center), velocity), model->mass);
}

// The one rigid motion that has the momentum and the angular momentum of both.
static tb_struck_body common_motion(const tb_actor *self, tb_struck_body *const bodies[2]) {
    const tb_body *models[2] = {tb_body_of(self, bodies[0]->body), tb_body_of(self, bodies[1]->body)};
    double share = models[1]->mass / (models[0]->mass + models[1]->mass);
    tb_vec3 center = tb_lerp(bodies[0]->pose.position, bodies[1]->pose.position, share), momentum = TB_ZERO,
            inertia[3] = {TB_ZERO, TB_ZERO, TB_ZERO};
    for (int i = 0; i < 2; i++) {
        momentum = tb_add(momentum,
                          momentum_about(models[i], bodies[i], center, bodies[i]->velocity, bodies[i]->spin));
        for (int axis = 0; axis < 3; axis++)
            inertia[axis] =
                tb_add(inertia[axis],
                       momentum_about(models[i], bodies[i], center,
                                      tb_cross(tb_axis(axis), tb_subtract(bodies[i]->pose.position, center)),
                                      tb_axis(axis)));
    }
    tb_vec3 spin = {tb_dot(momentum, tb_cross(inertia[1], inertia[2])),
                    tb_dot(momentum, tb_cross(inertia[2], inertia[0])),
                    tb_dot(momentum, tb_cross(inertia[0], inertia[1]))};
    return (tb_struck_body){.pose.position = center,
                            .velocity_before = tb_lerp(bodies[0]->velocity, bodies[1]->velocity, share),
                            .spin_before =
                                tb_scale(spin, 1 / tb_dot(inertia[0], tb_cross(inertia[1], inertia[2])))};
}

tb_catch tb_catch_fast(const tb_actor *self, const tb_strike_view *strike) {
    tb_struck_body *const bodies[2] = {strike->own, strike->other};
    const bool pushed[2] = {tb_activity_of(self, bodies[0]->body) >= TB_ASLEEP,
                            tb_activity_of(self, bodies[1]->body) >= TB_ASLEEP};
    bool locked = tb_body_of(self, bodies[0]->body)->locks != tb_body_of(self, bodies[1]->body)->locks;
    const tb_struck_body common = pushed[0] && pushed[1] ? common_motion(self, bodies) : *bodies[pushed[0]];
    for (int i = 0; i < 2 && !(locked && pushed[0] && pushed[1]);
         i++) // where locks differ, the joint finds it
        if (pushed[i]) {
            bodies[i]->velocity = tb_velocity_before(&common, bodies[i]->pose.position);
            bodies[i]->spin = common.spin_before;
        }
    return (tb_catch){true,
                      strike->other->body,
                      tb_relative(tb_struck_frame(self, strike->other), tb_struck_frame(self, strike->own)),
                      strike->point,
                      strike->time,
                      tb_length(tb_subtract(tb_velocity_before(strike->own, strike->point),
                                            tb_velocity_before(strike->other, strike->point)))};
}

static bool is_weld(const tb_joint *joint) {
    return joint->added && joint->present && joint->type == TB_FIXED_JOINT;
}

// All that cannot be pushed count as one, which follows the bodies.
static int member_for(const tb_actor *self, int body) {
    return body < 0 || tb_activity_of(self, body) < TB_ASLEEP ? self->model->bodies.count : body;
}

// Directly or through others. One more joint would only fight those that are there.
static bool are_welded(const tb_actor *self, int a, int b) {
    tb_ints *parents = &self->batch->scratch.parents;
    TB_RESERVE(*parents, self->model->bodies.count + 1);
    for (int i = 0; i <= self->model->bodies.count; i++)
        parents->items[i] = i;
    for (int i = 0; i < self->model->joints.count; i++) {
        const tb_joint *joint = &self->model->joints.items[i];
        if (is_weld(joint))
            tb_join_sets(parents->items, member_for(self, joint->a), member_for(self, joint->b));
    }
    return tb_find_root(parents->items, member_for(self, a)) ==
           tb_find_root(parents->items, member_for(self, b));
}

static bool is_loose(const tb_actor *self, int body) {
    for (int i = 0; i < self->model->joints.count; i++) {
        const tb_joint *joint = &self->model->joints.items[i];
        if (is_weld(joint) && (joint->a == body || joint->b == body))
            return false;
    }
    return true;
}

bool tb_weld(const tb_actor *self, const tb_catch *caught, tb_event_kind kind) {
    const tb_body *own = tb_body_of(self, self->body), *other = tb_body_of(self, caught->other);
    bool moves_own = own->type == TB_DYNAMIC &&
                     (other->type != TB_DYNAMIC || kind == TB_EVENT_EMBED || own->mass <= other->mass);
    int mover = moves_own ? self->body : caught->other, base = moves_own ? caught->other : self->body;
    if (!own->present || !other->present || tb_body_of(self, mover)->type != TB_DYNAMIC ||
        are_welded(self, mover, base))
        return false;
    tb_body_state there = tb_state_of(self, base);
    if (is_loose(self, mover)) // or else it would be torn from its other welds
        tb_nudge_body(
            self->batch, self->first + mover,
            tb_attach(there.frame, moves_own ? caught->place
                                             : tb_relative(caught->place, (tb_transform){.rotation.w = 1})),
            TB_BY_ACTIONS);
    tb_vec3 center = tb_state_of(self, mover).center;
    if (tb_body_of(self, base)->type != TB_DYNAMIC)
        tb_set_motion(self->batch, self->first + mover, tb_velocity_at(&there, center), there.spin,
                      TB_BY_ACTIONS);
    tb_open_joint_edit(self->batch, self->world);
    tb_add_joint(self->batch, self->world, self->model, tb_plain_joint(TB_FIXED_JOINT, mover, base, center));
    tb_close_joint_edit(self->batch, self->world);
    *tb_announce(self, kind, self->body, caught->other) = (tb_event){
        caught->time, kind, self->body, caught->other, own->last_holder, caught->speed, caught->point};
    return true;
}

int tb_pressed_shape(const tb_actor *self, const tb_contact *contact) {
    const tb_batch *batch = self->batch;
    if (!contact->pressed_step || contact->pressed_step != (uint32_t)batch->worlds[self->world].step)
        return -1;
    return contact->body_b == self->first + self->body ? contact->shape_a % batch->shape_stride
           : batch->geometry[contact->shape_a].body == self->first + self->body
               ? contact->shape_b % batch->shape_stride
               : -1;
}
