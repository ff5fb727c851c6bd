// Moves mechanisms into lanes and back.
#include "sim/joint/pack.h"

static void set_lane(tw_vec3 *wide, int lane, tb_vec3 value) {
    wide->x[lane] = (float)value.x;
    wide->y[lane] = (float)value.y;
    wide->z[lane] = (float)value.z;
}

static const int *member_in(const tw_pack *pack, int lane) {
    return pack->kind->members.items +
           (ptrdiff_t)(pack->first + (lane < pack->count ? lane : 0)) * tb_member_size(pack->kind);
}

static int world_in(const tw_pack *pack, int lane) {
    return member_in(pack, lane)[0];
}

static int body_in(const tw_pack *pack, int lane, int body) {
    return member_in(pack, lane)[1 + body];
}

static int joint_in(const tw_pack *pack, int lane, int link) {
    return member_in(pack, lane)[1 + pack->kind->body_count + link];
}

static tb_joint_state *state_of(const tb_batch *batch, const tw_pack *pack, int lane, int link) {
    return tb_state_of_joint(batch, world_in(pack, lane), joint_in(pack, lane, link));
}

// The ground is unrotated, and for each joint lies at its anchor.
static void load_constants(const tb_batch *batch, tw_pack *pack, int lane, int link) {
    const tb_model *model = batch->worlds[world_in(pack, lane)].model;
    const tb_joint *from = &model->joints.items[joint_in(pack, lane, link)];
    tw_joint *joint = &pack->joints[link];
    for (int side = 0; side < 2; side++) {
        int body = side ? from->b : from->a;
        tb_transform place = from->frames[side];
        if (body_in(pack, lane, pack->kind->links[link].bodies[side]) != batch->ground) {
            place = tb_relative(model->bodies.items[body].principal, place);
        } else {
            place = tb_attach(tb_frame_of_end(batch, world_in(pack, lane), body), place);
            joint->moorings[lane] = place.position;
            place.position = (tb_vec3){0, 0, 0};
        }
        set_lane(&joint->anchors[side], lane, place.position);
        tb_vec3 square = tb_multiply(place.position, place.position);
        set_lane(&joint->levers[side], lane,
                 (tb_vec3){sqrt(square.y + square.z), sqrt(square.x + square.z), sqrt(square.x + square.y)});
        set_lane(&joint->frames[side].v, lane,
                 (tb_vec3){place.rotation.x, place.rotation.y, place.rotation.z});
        joint->frames[side].w[lane] = (float)place.rotation.w;
    }
    const double vast = 1e15;
    joint->low[lane] = (float)tb_max(from->low, -vast);
    joint->high[lane] = (float)tb_min(from->high, vast);
    joint->max_force[lane] = from->motor ? (float)tb_min(from->max_force, vast * vast) : 0;
    joint->motor_stiffness[lane] = (float)from->motor_stiffness;
    joint->motor_damping[lane] = (float)from->motor_damping;
    joint->stiffness[lane] = (float)from->stiffness;
    joint->damping[lane] = (float)from->damping;
    joint->rest[lane] = (float)from->rest;
    joint->friction[lane] = (float)from->friction;
    joint->is_servo[lane] = -(from->motor == TB_SERVO);
}

// Takes room from `memory`, or with NULL only counts it.
static void *take(char *memory, size_t *used, long count, size_t size) {
    size_t start = *used;
    *used += ((size_t)count * size + 63) / 64 * 64;
    return memory ? memory + start : NULL;
}

// The first pass only measures.
static tw_pack *make_pack(const tb_mechanism_kind *kind, int first) {
    char *memory = NULL;
    for (;;) {
        size_t used = 0;
        tw_pack *place = take(memory, &used, 1, sizeof *place), pack = {.kind = kind, .first = first};
        size_t header = used;
        pack.bodies = take(memory, &used, kind->body_count, sizeof *pack.bodies);
        pack.joints = take(memory, &used, kind->link_count, sizeof *pack.joints);
        pack.rows = take(memory, &used, tb_whole_tiles(kind->row_count), sizeof *pack.rows);
        pack.tiles = take(memory, &used, kind->pattern.starts[kind->pattern.columns], sizeof *pack.tiles);
        pack.words = (used - header) / sizeof(tw_float);
        if (place) {
            *place = pack;
            return place;
        }
        memory = tb_allocate(used, 1);
    }
}

static void fill_pack(const tb_batch *batch, tw_pack *pack, int members) {
    const tb_mechanism_kind *kind = pack->kind;
    pack->count = members - pack->first < TB_LANES ? members - pack->first : TB_LANES;
    pack->outdated = false;
    for (int lane = 0; lane < TB_LANES; lane++) {
        pack->substep[lane] = batch->constants[body_in(pack, lane, 0)].substep;
        for (int body = 0; body < kind->body_count; body++)
            pack->bodies[body].reads.at[lane] = body_in(pack, lane, body);
        for (int link = 0; link < kind->link_count; link++)
            load_constants(batch, pack, lane, link);
    }
}

static void update_packs(const tb_batch *batch, tb_mechanism_kind *kind) {
    int members = kind->members.count / tb_member_size(kind), needed = (members + TB_LANES - 1) / TB_LANES;
    while (kind->packs.count > (batch->rigging->lanes == TB_LANES ? needed : 0))
        free(kind->packs.items[--kind->packs.count]);
    while (kind->packs.count < needed) {
        TB_PUSH(kind->changed, kind->packs.count * TB_LANES);
        TB_PUSH(kind->packs, make_pack(kind, kind->packs.count * TB_LANES));
    }
    for (int i = 0; i < kind->changed.count; i++)
        if (kind->changed.items[i] / TB_LANES < needed)
            ((tw_pack *)kind->packs.items[kind->changed.items[i] / TB_LANES])->outdated = true;
    kind->changed.count = 0;
    for (int i = 0; i < needed; i++) {
        tw_pack *pack = kind->packs.items[i];
        if (pack->outdated)
            fill_pack(batch, pack, members);
        TB_PUSH(batch->rigging->packs, pack);
    }
}

void tw_prepare_packs(tb_batch *batch) {
    tb_rigging *rigging = batch->rigging;
    if (rigging->lanes == TB_LANES && !rigging->some_outdated)
        return;
    tb_update_rigging(batch);
    rigging->packs.count = 0;
    for (int k = 0; k < rigging->kinds.count; k++)
        update_packs(batch, rigging->kinds.items[k]);
    rigging->lanes = TB_LANES;
    TB_PUSH(rigging->packs, NULL);
}

static void open_joint(const tb_batch *batch, tw_pack *pack, int lane, int index) {
    const tb_link *link = &pack->kind->links[index];
    const tb_joint_state *state = state_of(batch, pack, lane, index);
    tw_joint *joint = &pack->joints[index];
    int a = body_in(pack, lane, link->bodies[0]), b = body_in(pack, lane, link->bodies[1]);
    set_lane(&joint->span, lane,
             tb_subtract(a == batch->ground ? joint->moorings[lane] : batch->position[a],
                         b == batch->ground ? joint->moorings[lane] : batch->position[b]));
    joint->holds[lane] = -!state->broken;
    joint->pull[lane] = state->broken ? 0 : state->pull;
    for (int row = 0; row < link->rows; row++)
        pack->rows[link->first_row + row].impulse[lane] = state->broken ? 0 : state->impulses[row];
    if (link->type == TB_HINGE) {
        joint->position[lane] = (float)state->position;
        joint->cosine[lane] = state->cosine;
        joint->sine[lane] = state->sine;
    }
    if (link->axis_row < 0)
        return;
    joint->goal[lane] = state->goal;
    // The solver skips an actor that no lane has, so one that has been switched off must leave nothing
    // behind.
    const bool present[TB_AXIS_ACTORS] = {joint->stiffness[lane] + joint->damping[lane] > 0,
                                          joint->max_force[lane] > 0, joint->friction[lane] > 0, true, true};
    for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
        joint->actors[actor][lane] = state->broken || !present[actor] ? 0 : state->axis_impulses[actor];
}

// A lane that wakes within a step starts afresh, since what it computed while idle depends on its neighbours.
bool tw_update_activity(const tb_batch *batch, tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int lane = 0; lane < pack->count; lane++) {
        bool awake = false;
        for (int body = 0; !pack->active[lane] && !awake && body < kind->dynamic_count; body++)
            awake = batch->links[body_in(pack, lane, body)].activity == TB_AWAKE;
        if (!awake || !batch->worlds[world_in(pack, lane)].running)
            continue;
        pack->active[lane] = -1;
        pack->work[lane] = pack->drive_work[lane] = 0;
        for (int body = 0; body < kind->dynamic_count; body++)
            pack->bodies[body].writes.at[lane] = body_in(pack, lane, body);
        for (int link = 0; link < kind->link_count; link++) {
            tw_joint *joint = &pack->joints[link];
            open_joint(batch, pack, lane, link);
            joint->turned[lane] = 0;
            set_lane(&joint->force, lane, (tb_vec3){0, 0, 0});
            set_lane(&joint->torque, lane, (tb_vec3){0, 0, 0});
        }
    }
    return tw_any(pack->active);
}

void tw_open_pack(const tb_batch *batch, tw_pack *pack) {
    pack->active = (tw_mask){0};
    for (int body = 0; body < pack->kind->dynamic_count; body++)
        for (int lane = 0; lane < TB_LANES; lane++)
            pack->bodies[body].writes.at[lane] = batch->sink;
}

// Along the axis, or between a distance joint's anchors. For a point joint it is the size of the relative
// spin.
TW_INLINE tw_float joint_speed(const tw_pack *pack, int index) {
    const tb_link *link = &pack->kind->links[index];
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

static void close_joint(tb_batch *batch, const tw_pack *pack, int index) {
    const tb_link *link = &pack->kind->links[index];
    const tw_joint *joint = &pack->joints[index];
    tw_float per_second = 1 / (pack->substep * (float)batch->substeps),
             speed = tw_snap(joint_speed(pack, index));
    tw_float force = tw_length(joint->force) * per_second, torque = tw_length(joint->torque) * per_second,
             position = tw_snap(joint->position);
    for (unsigned lanes = tw_bits(pack->active); lanes;) {
        int lane = tw_next_lane(&lanes);
        tb_joint_state *state = state_of(batch, pack, lane, index);
        state->position = link->type == TB_HINGE         ? state->position + joint->turned[lane]
                          : link->type <= TB_POINT_JOINT ? 0
                                                         : position[lane];
        state->cosine = joint->cosine[lane];
        state->sine = joint->sine[lane];
        state->speed = speed[lane];
        state->pull = joint->pull[lane];
        state->error = state->broken ? 0 : joint->error[lane];
        state->force = force[lane];
        state->torque = torque[lane];
        for (int row = 0; row < link->rows; row++)
            state->impulses[row] = pack->rows[link->first_row + row].impulse[lane];
        for (int actor = 0; link->axis_row >= 0 && actor < TB_AXIS_ACTORS; actor++)
            state->axis_impulses[actor] = joint->actors[actor][lane];
    }
}

void tw_close_pack(tb_batch *batch, tw_pack *pack) {
    for (int link = 0; link < pack->kind->link_count; link++)
        close_joint(batch, pack, link);
    // Work is noted on a joint of the mechanism, to be summed in the joints' order and not in the packs'.
    for (unsigned lanes = tw_bits(pack->active); lanes;) {
        int lane = tw_next_lane(&lanes);
        state_of(batch, pack, lane, 0)->work = pack->work[lane];
        state_of(batch, pack, lane, 0)->drive_work = pack->drive_work[lane];
    }
}
