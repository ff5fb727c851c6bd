#include "sim/joint/mechanism.h"

static tb_joint_state *state_of(const tb_batch *batch, int world, int joint) {
    return &batch->joints.items[(ptrdiff_t)world * batch->joint_stride + joint];
}

const tb_joint_state *tb_read_joint(const tb_batch *batch, int world, int joint) {
    return batch->worlds[world].model->joints.items[joint].present ? state_of(batch, world, joint) : NULL;
}

void tb_steer_joint(tb_batch *batch, int world, int joint, double goal) {
    state_of(batch, world, joint)->goal = (float)goal;
}

void tb_free_joints(tb_batch *batch) {
    if (!batch->rigging)
        return;
    free(batch->rigging->packs);
    tb_arena_free(&batch->rigging->arena);
    free(batch->rigging);
    batch->rigging = NULL;
}

void tb_load_joints(tb_batch *batch) {
    tb_free_joints(batch);
    batch->joint_stride = batch->worlds[0].model->joints.count;
    int count = batch->joint_stride * batch->world_count;
    TB_RESIZE(batch->joints, count);
    if (!batch->joint_stride)
        return;
    batch->rigging = tb_allocate(1, sizeof *batch->rigging);
    for (int w = 0; w < batch->world_count; w++) {
        const tb_joint *joints = batch->worlds[w].model->joints.items;
        for (int i = 0; i < batch->joint_stride; i++)
            *state_of(batch, w, i) =
                (tb_joint_state){.position = tb_length(tb_subtract(joints[i].anchor, joints[i].anchor_b)),
                                 .cosine = 1,
                                 .goal = (float)joints[i].goal};
        tb_find_mechanisms(batch, w);
    }
}

void tb_break_joints(tb_batch *batch) {
    for (int w = 0; batch->rigging && w < batch->world_count; w++)
        for (int i = 0; batch->worlds[w].running && i < batch->joint_stride; i++) {
            const tb_joint *joint = &batch->worlds[w].model->joints.items[i];
            tb_joint_state *state = state_of(batch, w, i);
            bool by_force = state->force > joint->break_force;
            if (!joint->present || state->broken || !(by_force || state->torque > joint->break_torque))
                continue;
            state->broken = true;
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
    for (int i = 0; i < batch->joint_stride; i++) {
        const tb_joint *joint = &batch->worlds[world].model->joints.items[i];
        const tb_joint_state *state = state_of(batch, world, i);
        if (joint->present && !state->broken)
            energy +=
                joint->stiffness * (state->position - joint->rest) * (state->position - joint->rest) / 2;
    }
    return energy;
}
