// Shuts open joints by shifting bodies, without changing their velocities.
#include "sim/joint/edit.h"

#include "sim/joint/mechanism.h"
#include "sim/solve/sleep.h"

// From where a's anchor belongs to where it is.
static tb_vec3 gap_of(const tb_batch *batch, int world, const tb_joint *joint) {
    tb_transform b = tb_attach(tb_frame_of_end(batch, world, joint->b), joint->frames[1]);
    tb_vec3 apart = tb_subtract(
        tb_to_world(tb_frame_of_end(batch, world, joint->a), joint->frames[0].position), b.position);
    if (joint->type == TB_SLIDER) {
        tb_vec3 axis = tb_rotate(b.rotation, tb_axis(0));
        return tb_subtract(apart, tb_scale(axis, tb_dot(axis, apart)));
    }
    double distance = tb_length(apart);
    if (joint->type == TB_DISTANCE_JOINT && distance > 0)
        return tb_scale(apart, 1 - tb_clamp(distance, joint->low, joint->high) / distance);
    return apart;
}

// The bodies that move as one with an end of a joint.
typedef struct {
    bool *members;
    bool held; // by something that cannot move with it
} side;

static bool is_dynamic(const tb_model *model, int body) {
    return body >= 0 && model->bodies.items[body].type == TB_DYNAMIC;
}

static side side_of(const tb_batch *batch, int world, const tb_joint *cut, int end) {
    const tb_model *model = batch->worlds[world].model;
    side s = {tb_allocate((size_t)model->bodies.count, sizeof(bool)), !is_dynamic(model, end)};
    if (!s.held)
        s.members[end] = true;
    for (bool grew = !s.held; grew;) {
        grew = false;
        for (int i = 0; i < model->joints.count; i++) {
            const tb_joint *joint = &model->joints.items[i];
            if (joint == cut || !joint->present || tb_read_joint(batch, world, i)->broken ||
                s.members[joint->a] == (joint->b >= 0 && s.members[joint->b]))
                continue;
            int other = s.members[joint->a] ? joint->b : joint->a;
            if (is_dynamic(model, other) && other != cut->a && other != cut->b)
                grew = s.members[other] = true;
            else
                s.held = true;
        }
    }
    return s;
}

// Its inverse mass along each axis of the world.
static tb_vec3 mobility_of(const tb_model *model, const side *s) {
    double mass = 0;
    unsigned locks = 0;
    for (int i = 0; i < model->bodies.count; i++)
        if (s->members[i]) {
            mass += model->bodies.items[i].mass;
            locks |= model->bodies.items[i].locks;
        }
    return tb_scale((tb_vec3){!(locks & 1), !(locks & 2), !(locks & 4)}, mass > 0 && !s->held ? 1 / mass : 0);
}

static double share(double own, double other) {
    return own > 0 ? own / (own + other) : 0;
}

// Whole sides move, so that no other joint opens. In a loop neither can, and the joint's own bodies give way.
static void shut(tb_batch *batch, int world, const tb_joint *joint, tb_vec3 gap) {
    const tb_model *model = batch->worlds[world].model;
    side sides[2] = {side_of(batch, world, joint, joint->a), side_of(batch, world, joint, joint->b)};
    if (sides[0].held && sides[1].held)
        for (int k = 0; k < 2; k++) {
            sides[k].held = false;
            for (int i = 0; i < model->bodies.count; i++)
                sides[k].members[i] &= i == (k ? joint->b : joint->a);
        }
    const tb_vec3 mobility[2] = {mobility_of(model, &sides[0]), mobility_of(model, &sides[1])};
    for (int k = 0; k < 2; k++) {
        tb_vec3 own = mobility[k], other = mobility[1 - k];
        tb_vec3 shift =
            tb_multiply(tb_scale(gap, k ? 1 : -1),
                        (tb_vec3){share(own.x, other.x), share(own.y, other.y), share(own.z, other.z)});
        for (int i = 0; i < model->bodies.count; i++)
            if (sides[k].members[i]) {
                int body = world * batch->body_stride + i;
                batch->position[body] = tb_add(batch->position[body], shift);
                tb_wake_body(batch, body);
            }
        free(sides[k].members);
    }
}

void tb_project_joints(tb_batch *batch, int world, int body, double tolerance) {
    const tb_model *model = batch->worlds[world].model;
    if (batch->links[world * batch->body_stride + body].activity == TB_ASLEEP)
        return;
    for (int i = 0; i < model->joints.count; i++) {
        const tb_joint *joint = &model->joints.items[i];
        if (!joint->present || (joint->a != body && joint->b != body) ||
            tb_read_joint(batch, world, i)->broken)
            continue;
        tb_vec3 gap = gap_of(batch, world, joint);
        if (tb_length(gap) > tolerance) {
            shut(batch, world, joint, gap);
            tb_disturb(batch, world);
            tb_state_of_joint(batch, world, i)->error = (float)tb_length(gap_of(batch, world, joint));
        }
    }
}
