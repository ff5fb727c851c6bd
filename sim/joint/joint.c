#include "sim/joint/mechanism.h"

#include "sim/observe/body_state.h"
#include "sim/solve/sleep.h"

void tb_set_joint_frames(tb_joint *joint, tb_transform a, tb_transform b) {
    tb_quat rotation = tb_rotation_between(tb_axis(0), joint->axis);
    joint->frames[0] = tb_relative(a, (tb_transform){joint->anchor, rotation});
    joint->frames[1] = tb_relative(b, (tb_transform){joint->anchor_b, rotation});
}

void tb_enlist_joint(tb_model *model, tb_joint *joint, bool broken) {
    joint->present = false;
    if (!joint->exists)
        return;
    tb_body *a = &model->bodies.items[joint->a], *b = joint->b < 0 ? a : &model->bodies.items[joint->b];
    joint->present = a->present && b->present && (a->type == TB_DYNAMIC || b->type == TB_DYNAMIC);
    if (!joint->present)
        return;
    a->jointed = b->jointed = true;
    if (a != b && !joint->collide && !broken && isinf(joint->break_force) && isinf(joint->break_torque))
        TB_PUSH(model->joined, tb_pair_of_bodies(joint->a, joint->b));
}

int tb_sparing_joint(const tb_batch *batch, int world, int a, int b) {
    const tb_model *model = batch->worlds[world].model;
    for (int i = 0;
         model->bodies.items[a].jointed && model->bodies.items[b].jointed && i < model->joints.count; i++) {
        const tb_joint *joint = &model->joints.items[i];
        if (joint->present && !joint->collide && joint->b >= 0 &&
            tb_pair_of_bodies(joint->a, joint->b) == tb_pair_of_bodies(a, b) &&
            !tb_state_of_joint(batch, world, i)->broken)
            return i + 1;
    }
    return 0;
}

void tb_mark_spared_contacts(tb_batch *batch, int world) {
    const tb_pairs *pairs = &batch->worlds[world].pairs;
    int first = world * batch->body_stride;
    for (int i = 0; i < pairs->count; i++) {
        tb_contact *contact = &batch->contacts.items[pairs->items[i].contact];
        int a = batch->geometry[contact->shape_a].body - first, b = contact->body_b - first;
        contact->joint = a < 0 || a >= batch->body_stride ? 0 : tb_sparing_joint(batch, world, a, b);
    }
    tb_disturb(batch, world);
}

tb_transform tb_frame_of_end(const tb_batch *batch, int world, int body) {
    if (body < 0)
        return (tb_transform){.rotation = TB_NO_ROTATION};
    tb_transform frame = tb_read_body(batch, world, body).frame;
    return (tb_transform){frame.position, tb_quat_normalize(frame.rotation)};
}

tb_joint_state tb_fresh_joint_state(const tb_joint *joint) {
    return (tb_joint_state){.position = tb_length(tb_subtract(joint->anchor, joint->anchor_b)),
                            .present = joint->present,
                            .cosine = 1,
                            .goal = (float)joint->goal};
}

const tb_joint_state *tb_read_joint(const tb_batch *batch, int world, int joint) {
    const tb_joint_state *state = tb_state_of_joint(batch, world, joint);
    return state->present ? state : NULL;
}

void tb_steer_joint(tb_batch *batch, int world, int joint, double goal) {
    tb_state_of_joint(batch, world, joint)->goal = (float)goal;
}

void tb_load_joints(tb_batch *batch) {
    tb_free_joints(batch);
    batch->joints_edited = false;
    batch->joint_stride = batch->worlds[0].model->joints.count;
    int count = batch->joint_stride * batch->world_count;
    TB_RESIZE(batch->joints, count);
    for (int w = 0; count && w < batch->world_count; w++) {
        for (int i = 0; i < batch->joint_stride; i++)
            *tb_state_of_joint(batch, w, i) = tb_fresh_joint_state(&batch->worlds[w].model->joints.items[i]);
        tb_outdate_rigging(batch, w);
    }
}

void tb_restore_joints(tb_batch *batch, bool were_edited) {
    for (int w = 0; (were_edited || batch->joints_edited) && w < batch->world_count; w++)
        tb_outdate_rigging(batch, w);
}

static void wake_if_towed(tb_batch *batch, int body, int other) {
    const tb_motion *motion = &batch->motion[other];
    if (batch->links[body].activity == TB_ASLEEP && batch->links[other].activity == TB_DRIVEN &&
        tb_length(tb_to_vec3(motion->velocity)) + tb_length(tb_to_vec3(motion->spin)) > 0)
        tb_wake_body(batch, body);
}

void tb_wake_towed(tb_batch *batch) {
    for (int w = 0; batch->driven && w < batch->world_count; w++) {
        const tb_world *world = &batch->worlds[w];
        int first = w * batch->body_stride;
        for (int i = 0; world->running && world->sleepers && i < world->model->joints.count; i++) {
            const tb_joint *joint = &world->model->joints.items[i];
            if (!joint->present || joint->b < 0 || tb_state_of_joint(batch, w, i)->broken)
                continue;
            wake_if_towed(batch, first + joint->a, first + joint->b);
            wake_if_towed(batch, first + joint->b, first + joint->a);
        }
    }
}

void tb_break_joints(tb_batch *batch) {
    for (int w = 0; batch->rigging && batch->rigging->strained && w < batch->world_count; w++)
        for (int i = 0; batch->worlds[w].running && i < batch->worlds[w].model->joints.count; i++) {
            const tb_joint *joint = &batch->worlds[w].model->joints.items[i];
            tb_joint_state *state = tb_state_of_joint(batch, w, i);
            bool by_force = state->force > joint->break_force;
            if (!joint->present || state->broken || !(by_force || state->torque > joint->break_torque))
                continue;
            state->broken = true;
            tb_mark_spared_contacts(batch, w);
            tb_event *event = tb_log_event(batch, TB_EVENT_JOINT_BREAK, w * batch->body_stride + joint->a);
            event->other = joint->b;
            event->value = by_force ? state->force : state->torque;
            batch->carry[w * batch->body_stride + joint->a].still_steps = 0;
            if (joint->b >= 0)
                batch->carry[w * batch->body_stride + joint->b].still_steps = 0;
        }
}

double tb_elastic_energy(const tb_batch *batch, int world) {
    double energy = 0;
    for (int i = 0; i < batch->worlds[world].model->joints.count; i++) {
        const tb_joint *joint = &batch->worlds[world].model->joints.items[i];
        const tb_joint_state *state = tb_state_of_joint(batch, world, i);
        double stretch = state->position - joint->rest;
        if (state->present && !state->broken && !(joint->slack && stretch < 0))
            energy += joint->stiffness * stretch * stretch / 2;
    }
    return energy;
}
