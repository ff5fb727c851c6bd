#include "sim/joint/edit.h"

#include "sim/base/elementary.h"
#include "sim/joint/mechanism.h"
#include "sim/solve/sleep.h"

#include <string.h>

tb_joint tb_plain_joint(tb_joint_type type, int a, int b, tb_vec3 anchor) {
    return (tb_joint){.type = type,
                      .a = a,
                      .b = b,
                      .anchor = anchor,
                      .anchor_b = anchor,
                      .axis = tb_axis(0),
                      .low = -INFINITY,
                      .high = INFINITY,
                      .steering = -1,
                      .max_force = INFINITY,
                      .break_force = INFINITY,
                      .break_torque = INFINITY};
}

static void wake_ends(tb_batch *batch, int world, const tb_joint *joint) {
    tb_wake_body(batch, world * batch->body_stride + joint->a);
    if (joint->b >= 0)
        tb_wake_body(batch, world * batch->body_stride + joint->b);
}

static int compare_pairs(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void set_turning(tb_batch *batch, int world, const tb_model *model) {
    for (int i = 0; i < model->bodies.count; i++) {
        float *turning = &batch->constants[world * batch->body_stride + i].turning;
        if (*turning == TB_TURNS_STEADILY)
            continue;
        *turning = model->bodies.items[i].jointed ? TB_TUMBLES : TB_TUMBLES_AND_SWINGS;
        batch->swinging |= !model->bodies.items[i].jointed;
    }
}

void tb_refresh_joints(tb_batch *batch, int world, tb_model *model) {
    if (!model->joints.count)
        return;
    model->joined.count = 0;
    for (int i = 0; i < model->bodies.count; i++)
        model->bodies.items[i].jointed = false;
    for (int i = 0; i < model->joints.count; i++) {
        tb_joint *joint = &model->joints.items[i];
        tb_joint_state *state = tb_state_of_joint(batch, world, i);
        bool was_present = joint->present;
        tb_enlist_joint(model, joint, state->broken);
        if (joint->present == was_present)
            continue;
        wake_ends(batch, world, joint);
        *state = (tb_joint_state){.position = state->position,
                                  .present = joint->present,
                                  .cosine = state->cosine,
                                  .sine = state->sine,
                                  .goal = state->goal,
                                  .broken = state->broken};
    }
    if (model->joined.count)
        qsort(model->joined.items, (size_t)model->joined.count, sizeof(uint64_t), compare_pairs);
    set_turning(batch, world, model);
    tb_mark_spared_contacts(batch, world);
    batch->worlds[world].ledger.elastic = tb_elastic_energy(batch, world);
    batch->joints_edited = batch->movers_outdated = true;
    tb_outdate_rigging(batch, world);
}

static void widen_stride(tb_batch *batch) {
    int old = batch->joint_stride, stride = old + old / 2 + 1;
    int states_in_all = stride * batch->world_count;
    TB_RESIZE(batch->joints, states_in_all);
    for (ptrdiff_t w = batch->world_count - 1; w >= 0; w--) {
        tb_joint_state *states = batch->joints.items + w * stride;
        memmove(states, batch->joints.items + w * old, (size_t)old * sizeof *states);
        memset(states + old, 0, (size_t)(stride - old) * sizeof *states);
    }
    batch->joint_stride = stride;
}

// Starts a joint afresh from its anchors and axis, which are in the world now.
static void fasten(tb_batch *batch, int world, tb_model *model, int index) {
    tb_joint *joint = &model->joints.items[index];
    *tb_state_of_joint(batch, world, index) = tb_fresh_joint_state(joint);
    joint->saved_angle = 0;
    wake_ends(batch, world, joint);
    tb_refresh_joints(batch, world, model);
}

int tb_add_joint(tb_batch *batch, int world, tb_model *model, tb_joint joint) {
    int index = 0;
    while (index < model->joints.count &&
           (model->joints.items[index].exists || !model->joints.items[index].added))
        index++;
    if (index == model->joints.count)
        TB_RESIZE(model->joints, index + 1);
    if (index == batch->joint_stride)
        widen_stride(batch);
    joint.exists = joint.added = true;
    joint.present = false;
    if (joint.type != TB_DISTANCE_JOINT)
        joint.anchor_b = joint.anchor;
    tb_set_joint_frames(&joint, tb_frame_of_end(batch, world, joint.a),
                        tb_frame_of_end(batch, world, joint.b));
    model->joints.items[index] = joint;
    fasten(batch, world, model, index);
    return index;
}

void tb_remove_joint(tb_batch *batch, int world, tb_model *model, int index) {
    tb_joint *joint = &model->joints.items[index];
    tb_joint_state *state = tb_state_of_joint(batch, world, index);
    if (!joint->exists || (state->broken && !joint->added))
        return;
    joint->exists = !joint->added;
    state->broken = true;
    state->force = state->torque = state->error = 0;
    wake_ends(batch, world, joint);
    tb_refresh_joints(batch, world, model);
}

void tb_reanchor_joint(tb_batch *batch, int world, tb_model *model, int index) {
    tb_joint *joint = &model->joints.items[index];
    const tb_body *bodies = model->bodies.items;
    if (!joint->exists || !bodies[joint->a].present || (joint->b >= 0 && !bodies[joint->b].present))
        return;
    tb_transform b = tb_frame_of_end(batch, world, joint->b),
                 place = tb_attach(tb_frame_of_end(batch, world, joint->a), joint->frames[0]);
    joint->anchor = place.position;
    joint->axis = tb_rotate(place.rotation, tb_axis(0));
    if (joint->type != TB_DISTANCE_JOINT)
        joint->frames[1] = tb_relative(b, place);
    joint->anchor_b =
        joint->type == TB_DISTANCE_JOINT ? tb_to_world(b, joint->frames[1].position) : joint->anchor;
    if (joint->type == TB_DISTANCE_JOINT) {
        bool rod = joint->low == joint->high, rope = isinf(joint->low) && isfinite(joint->high);
        joint->rest = tb_length(tb_subtract(joint->anchor, joint->anchor_b));
        joint->low = rod ? joint->rest : joint->low;
        joint->high = rod || rope ? joint->rest : joint->high;
    }
    float goal = tb_state_of_joint(batch, world, index)->goal;
    fasten(batch, world, model, index);
    tb_steer_joint(batch, world, index, goal);
}

void tb_wind_hinge(tb_batch *batch, int world, int index, double angle) {
    tb_joint_state *state = tb_state_of_joint(batch, world, index);
    state->position = angle;
    state->cosine = (float)tb_cos(angle);
    state->sine = (float)tb_sin(angle);
}
