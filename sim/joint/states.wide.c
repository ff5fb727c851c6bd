// Moves the state of joints into lanes for a step, and back.
#include "sim/joint/rows.h"

// Idle lanes write to a record past the last.
static tw_index states_of(const tb_batch *batch, const tw_pack *pack, const tw_joint *joint, tw_mask lanes) {
    tw_mask worlds, numbers;
    memcpy(&worlds, &pack->worlds, sizeof worlds);
    memcpy(&numbers, &joint->numbers, sizeof numbers);
    tw_mask places = (lanes & (worlds * batch->joint_stride + numbers)) | (~lanes & batch->joints.count);
    tw_index index;
    memcpy(&index, &places, sizeof index);
    return index;
}

// It is stored whole, so that it can be read back at once.
typedef float span __attribute__((vector_size(16)));

TW_INLINE span span_between(const tb_vec3 *from, const tb_vec3 *to) {
    typedef double pair __attribute__((vector_size(16)));
    typedef double four __attribute__((vector_size(32)));
    pair first = (pair){to->x, to->y} - (pair){from->x, from->y};
    return __builtin_convertvector((four){first[0], first[1], to->z - from->z, 0}, span);
}

TW_INLINE tw_vec3 span_of(const tb_batch *batch, const tw_pack *pack, const tb_joint_link *link,
                          const tw_joint *joint) {
    const int *a = joint->bodies[0]->reads.at, *b = joint->bodies[1]->reads.at;
    const tb_vec3 *positions = batch->position;
    span spans[TB_LANES];
    if (link->bodies[0] < pack->kind->dynamic_count && link->bodies[1] < pack->kind->dynamic_count) {
        TW_UNROLL(16)
        for (int lane = 0; lane < TB_LANES; lane++)
            spans[lane] = span_between(&positions[b[lane]], &positions[a[lane]]);
    } else {
        for (int lane = 0; lane < TB_LANES; lane++)
            spans[lane] =
                span_between(b[lane] == batch->ground ? &joint->moorings[lane] : &positions[b[lane]],
                             a[lane] == batch->ground ? &joint->moorings[lane] : &positions[a[lane]]);
    }
    static const int IN_ORDER[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return tw_gather((const char *)spans, sizeof *spans, IN_ORDER).v;
}

// Returns the lanes that it changes.
TW_INLINE tw_mask take(tw_float *to, tw_mask lanes, tw_mask kept, tw_float value) {
    tw_float old = *to;
    *to = tw_select(lanes, tw_keep(kept, value), old);
    return *to != old;
}

// What only joints of more than a point have.
static void open_axes(const tb_batch *batch, tw_pack *pack, int index, const int *states,
                      const tw_mask *woken) {
    const tb_joint_link *link = &pack->kind->links[index];
    tw_joint *joint = &pack->joints[index];
    const tw_mask lanes = *woken, holds = joint->holds;
    tw_quad middle = TW_GATHER(batch->joints.items, states, impulses[3]),
            late = TW_GATHER(batch->joints.items, states, axis_impulses[1]),
            angle = TW_GATHER(batch->joints.items, states, cosine);
    const tw_float rows[] = {middle.v.x, middle.v.y, middle.v.z},
                   actors[] = {middle.w, late.v.x, late.v.y, late.v.z, late.w};
    for (int row = 3; row < link->rows; row++)
        take(&pack->impulses[link->first_row + row], lanes, holds, rows[row - 3]);
    joint->cosine = tw_select(lanes, angle.v.x, joint->cosine);
    joint->sine = tw_select(lanes, angle.v.y, joint->sine);
    joint->torque = tw_select3(lanes, tw_zero3(), joint->torque);
    joint->turned = tw_keep(~lanes, joint->turned);
    for (unsigned bits = tw_bits(lanes); bits;) {
        int lane = tw_next_lane(&bits);
        joint->position[lane] = (float)batch->joints.items[states[lane]].position;
        joint->goal[lane] = batch->joints.items[states[lane]].goal;
    }
    // The solver skips an actor that no lane has, so one that has been switched off must leave nothing
    // behind.
    const tw_mask present[TB_AXIS_ACTORS] = {joint->stiffness + joint->damping > 0, joint->max_force > 0,
                                             joint->friction > 0, holds, holds};
    for (int actor = 0; link->axis_row >= 0 && actor < TB_AXIS_ACTORS; actor++)
        take(&joint->actors[actor], lanes, holds & present[actor], actors[actor]);
    if (link->axis_row >= 0)
        pack->impulses[link->axis_row] = tw_sum_actors(joint);
}

static void open_joint(const tb_batch *batch, tw_pack *pack, int index, const tw_mask *woken) {
    const tb_joint_link *link = &pack->kind->links[index];
    tw_joint *joint = &pack->joints[index];
    const tw_mask lanes = *woken;
    const tw_index states = states_of(batch, pack, joint, ~(tw_mask){0});
    joint->span = span_of(batch, pack, link, joint);
    tw_mask holds = (tw_mask)TW_GATHER(batch->joints.items, states.at, broken).v.x == 0, changed = {0};
    joint->force = tw_select3(lanes, tw_zero3(), joint->force);
    tw_quad first = TW_GATHER(batch->joints.items, states.at, pull);
    const tw_float rows[] = {first.v.y, first.v.z, first.w};
    pack->posed &= !tw_any(lanes & ((holds ^ joint->holds) | take(&joint->pull, lanes, holds, first.v.x)));
    joint->holds = holds;
    TW_EACH_ROW (row, 3)
        if (row < link->rows)
            changed |= take(&pack->impulses[link->first_row + row], lanes, holds, rows[row]);
    pack->reacted &= link->type == TB_POINT_JOINT && !tw_any(changed);
    if (link->type != TB_POINT_JOINT)
        open_axes(batch, pack, index, states.at, woken);
}

static tw_mask find_woken(const tb_batch *batch, const tw_pack *pack) {
    tw_mask woken = {0};
    for (unsigned idle = tw_bits(~pack->active) & tw_used_lanes(pack->count); idle;) {
        int lane = tw_next_lane(&idle);
        bool runs = batch->worlds[pack->worlds.at[lane]].running;
        for (int body = 0; runs && !woken[lane] && body < pack->kind->dynamic_count; body++)
            woken[lane] = -(batch->links[pack->bodies[body].reads.at[lane]].activity == TB_AWAKE);
    }
    return woken;
}

// A lane that wakes within a step starts afresh, since what it computed while idle depends on its neighbours.
bool tw_take_in_woken(tb_batch *batch, tw_pack *pack) {
    tw_mask woken = find_woken(batch, pack);
    if (!tw_any(woken))
        return false;
    pack->active |= woken;
    pack->posed &= !pack->kind->slides;
    pack->work = tw_keep(~woken, pack->work);
    pack->drive_work = tw_keep(~woken, pack->drive_work);
    for (tw_jointed_body *body = pack->bodies; body < pack->bodies + pack->kind->dynamic_count; body++) {
        body->to = tw_places_or(pack->active, body->from, batch->sink);
        body->compensation =
            tw_select3(woken, TW_READ(batch->carry, &body->from, compensation).v, body->compensation);
    }
    for (int link = 0; link < pack->kind->link_count; link++)
        open_joint(batch, pack, link, &woken);
    tw_load_poses(batch, pack, &woken);
    return true;
}

// Along the axis, or between a distance joint's anchors. For a point joint it is the size of the relative
// spin.
TW_INLINE tw_float joint_speed(const tw_pack *pack, int index) {
    const tb_joint_link *link = &pack->kind->links[index];
    const tw_joint *joint = &pack->joints[index];
    const tw_jointed_body *a = &pack->bodies[link->bodies[0]], *b = &pack->bodies[link->bodies[1]];
    tw_vec3 spin = tw_subtract(a->motion.angular, b->motion.angular);
    if (link->type <= TB_POINT_JOINT)
        return tw_length(spin);
    tw_vec3 axis = tw_axes(tw_compose(b->pose.rotation, joint->frames[1])).x;
    if (link->type == TB_HINGE)
        return tw_dot(axis, spin);
    tw_vec3 arm_a = tw_rotate(a->pose.rotation, joint->anchors[0]),
            arm_b = tw_rotate(b->pose.rotation, joint->anchors[1]);
    tw_vec3 apart =
        tw_add(tw_add(joint->span, tw_subtract(a->pose.shift, b->pose.shift)), tw_subtract(arm_a, arm_b));
    tw_vec3 velocity =
        tw_subtract(tw_add(a->motion.linear, tw_cross(a->motion.angular, arm_a)),
                    tw_add(b->motion.linear, tw_cross(b->motion.angular, tw_add(arm_b, apart))));
    return tw_dot(velocity, link->type == TB_SLIDER ? axis : tw_scale(apart, tw_inverse(tw_length(apart))));
}

static void close_axes(tb_batch *batch, const tw_pack *pack, int index, const int *states) {
    const tb_joint_link *link = &pack->kind->links[index];
    const tw_joint *joint = &pack->joints[index];
    const tw_float *actors = joint->actors, position = tw_snap(joint->position);
    tw_float rows[3] = {0};
    for (int row = 3; row < link->rows; row++)
        rows[row - 3] = pack->impulses[link->first_row + row];
    TW_SCATTER(batch->joints.items, states, impulses[3], (tw_quad){{rows[0], rows[1], rows[2]}, actors[0]});
    TW_SCATTER(batch->joints.items, states, axis_impulses[1],
               (tw_quad){{actors[1], actors[2], actors[3]}, actors[4]});
    TW_SCATTER(batch->joints.items, states, cosine,
               (tw_quad){{joint->cosine, joint->sine, tw_zero()}, tw_zero()});
    for (int lane = 0; lane < TB_LANES; lane++) {
        double *kept = &batch->joints.items[states[lane]].position;
        *kept = link->type == TB_HINGE         ? *kept + joint->turned[lane]
                : link->type == TB_FIXED_JOINT ? 0
                                               : position[lane];
    }
}

static void close_joint(tb_batch *batch, const tw_pack *pack, int index, const tw_float *per_second) {
    const tb_joint_link *link = &pack->kind->links[index];
    const tw_joint *joint = &pack->joints[index];
    const tw_index states = states_of(batch, pack, joint, pack->active);
    TW_SCATTER(
        batch->joints.items, states.at, speed,
        (tw_quad){{tw_snap(joint_speed(pack, index)), tw_keep(joint->holds, tw_joint_error(link, joint)),
                   tw_length(joint->force) * *per_second},
                  link->type == TB_POINT_JOINT ? tw_zero() : tw_length(joint->torque) * *per_second});
    const tw_float *rows = pack->impulses + link->first_row;
    TW_SCATTER(batch->joints.items, states.at, pull,
               link->rows >= 3
                   ? (tw_quad){{joint->pull, rows[0], rows[1]}, rows[2]}
                   : (tw_quad){{joint->pull, link->rows ? rows[0] : tw_zero(), tw_zero()}, tw_zero()});
    if (link->type != TB_POINT_JOINT)
        close_axes(batch, pack, index, states.at);
}

void tw_close_pack(tb_batch *batch, tw_pack *pack) {
    tw_float per_second = 1 / (pack->substep * (float)batch->substeps);
    TB_RESERVE(batch->joints, batch->joints.count + 1L);
    for (int link = 0; link < pack->kind->link_count; link++)
        close_joint(batch, pack, link, &per_second);
    for (const tw_jointed_body *body = pack->bodies; body < pack->bodies + pack->kind->dynamic_count; body++)
        TW_WRITE(batch->carry, &body->to, compensation,
                 (tw_quad){body->compensation, TW_READ(batch->carry, &body->from, compensation).w});
    // Work is noted on a joint of the mechanism, to be summed in the joints' order and not in the packs'.
    const tw_index first = states_of(batch, pack, pack->joints, pack->active);
    for (int lane = 0; lane < TB_LANES; lane++) {
        batch->joints.items[first.at[lane]].work = pack->work[lane];
        batch->joints.items[first.at[lane]].drive_work = pack->drive_work[lane];
    }
    batch->rigging->strained |= pack->breakable;
}
