// Lays mechanisms out in lanes, with all that stays the same until their worlds are edited.
#include "sim/joint/limb.h"

static void set_lane(tw_vec3 *wide, int lane, tb_vec3 value) {
    wide->x[lane] = (float)value.x;
    wide->y[lane] = (float)value.y;
    wide->z[lane] = (float)value.z;
}

static const int *member_in(const tw_pack *pack, int lane) {
    return tb_member_of(pack->kind, pack->first + (lane < pack->count ? lane : 0));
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
        int rod_axis = pack->kind->links[link].rod_axes[side];
        if (rod_axis != TB_NO_ROD)
            place.position = (tb_vec3){tb_dot(place.position, tb_axis(rod_axis)), 0, 0};
        set_lane(&joint->anchors[side], lane, place.position);
        tb_vec3 square = tb_multiply(place.position, place.position);
        set_lane(&joint->levers[side], lane,
                 (tb_vec3){sqrt(square.y + square.z), sqrt(square.x + square.z), sqrt(square.x + square.y)});
        set_lane(&joint->frames[side].v, lane,
                 (tb_vec3){place.rotation.x, place.rotation.y, place.rotation.z});
        joint->frames[side].w[lane] = (float)place.rotation.w;
    }
    joint->numbers.at[lane] = joint_in(pack, lane, link);
    pack->breakable |= isfinite(from->break_force) || isfinite(from->break_torque);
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
    joint->is_slack[lane] = -(int)from->slack;
}

static void load_body(const tb_batch *batch, tw_pack *pack, tw_jointed_body *body) {
    const int *reads = body->reads.at;
    body->from = tw_places_of(reads);
    tw_quad inverse = TW_GATHER(batch->constants, reads, inverse_inertia);
    tw_vec3 linear = TW_GATHER(batch->locks, reads, linear).v;
    body->turn_locks = TW_GATHER(batch->locks, reads, angular).v;
    body->locked = tw_dot(linear, linear) + tw_dot(body->turn_locks, body->turn_locks) > 0;
    body->inverse_mass = tw_subtract((tw_vec3){inverse.w, inverse.w, inverse.w}, tw_scale(linear, inverse.w));
    body->mass = tw_inverse(inverse.w);
    body->inertia = TW_GATHER(batch->constants, reads, inertia).v;
    body->own_inverse = inverse.v;
    body->splitting = tw_split_turning(inverse.v);
    body->tumbles = tw_turning(batch, (tw_places[]){tw_places_of(reads)}) > 0;
    body->some_tumble = tw_any(body->tumbles);
    body->some_uneven = tw_any(body->tumbles & body->splitting.uneven);
    body->some_steady = tw_any(~body->tumbles);
    pack->locked |= tw_any(body->locked);
    if (tw_is_rod(body)) {
        body->inertia = tw_from_axis(body->rod_axis, body->inertia);
        body->own_inverse = tw_from_axis(body->rod_axis, body->own_inverse);
        body->principal = body->own_inverse;
        body->slenderness = 1 - body->inertia.x / body->inertia.y;
    }
}

// A joint's size is that of its bodies, of their arms, and of its rod.
static void set_tolerance(tw_pack *pack, const tb_joint_link *link, tw_joint *joint) {
    tw_float size = link->type == TB_DISTANCE_JOINT && link->rows ? joint->low : tw_zero();
    for (int side = 0; side < 2; side++) {
        const tw_jointed_body *body = &pack->bodies[link->bodies[side]];
        size += tw_length(joint->anchors[side]);
        if (link->bodies[side] < pack->kind->dynamic_count)
            size += tw_sqrt(tw_max(body->inertia.x, tw_max(body->inertia.y, body->inertia.z)) / body->mass);
    }
    joint->tolerance = TW_JOINT_TOLERANCE * size;
}

static void add_rod_end(tw_pack *pack, int link, int side) {
    const tw_joint *joint = &pack->joints[link];
    tw_jointed_body *rod = joint->bodies[side];
    const float sign = side ? -1 : 1;
    const tw_rod_end end = {sign * rod->inverse_mass.x, sign * joint->anchors[side].x, joint,
                            pack->kind->links[link].first_row};
    if (rod->ends[0].joint) {
        rod->ends[1] = end;
    } else {
        rod->ends[0] = end;
        rod->ends[1] = (tw_rod_end){.joint = joint, .row = end.row};
    }
}

static void link_chain(tw_pack *pack) {
    const int last = pack->kind->link_count - 1;
    TW_EACH_BODY (body, pack->kind->body_count)
        body->ends[0].joint = NULL;
    for (int end = 0; end < 2 * pack->kind->link_count; end++)
        add_rod_end(pack, end / 2, end % 2);
    for (int link = last - 1; link >= 0; link--) {
        const tb_panel *panel = &pack->kind->pattern.panels[link];
        const int side = panel->couplings[1].count;
        const tb_coupling *next = panel->couplings[side].items;
        const float sign = next->side == side ? 1 : -1;
        tw_joint *joint = &pack->joints[link];
        joint->branch = next->link == last ? next->side : pack->joints[next->link].branch;
        joint->shared = joint->bodies[side];
        joint->shared_levers = sign * joint->anchors[side].x * pack->joints[next->link].anchors[next->side].x;
        joint->shared_inverse_mass = sign * joint->shared->inverse_mass.x;
    }
}

// Takes room from `memory`, or with NULL only counts it.
static void *take(char *memory, size_t *used, long count, size_t size) {
    size_t start = *used;
    *used += ((size_t)count * size + 63) / 64 * 64;
    return memory ? memory + start : NULL;
}

static void tie_joints(tw_pack *pack) {
    for (int i = 0; i < pack->kind->link_count; i++)
        for (int side = 0; side < 2; side++) {
            pack->joints[i].bodies[side] = &pack->bodies[pack->kind->links[i].bodies[side]];
            pack->joints[i].bodies[side]->rod_axis = pack->kind->links[i].rod_axes[side];
        }
}

// Only the matrix's lower half is stored, and each entry ties two axes both ways.
static void tie_axes(tw_pack *pack, tw_tie *ties) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tb_panel *panels = pattern->panels + pattern->pivots;
    const int count = pattern->count - pattern->pivots, first_row = pack->kind->row_count - count;
    int *earlier = tb_allocate((size_t)pattern->count, sizeof *earlier);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < panels[i].below.count; k++)
            earlier[panels[i].below.items[k] - first_row]++;
    for (int i = 0; i < count; i++) {
        pack->axes[i] = (tw_axis){
            .joint = &pack->joints[panels[i].link], .row = first_row + i, .ties = ties, .ties_end = ties};
        ties += earlier[i] + panels[i].below.count;
    }
    free(earlier);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < panels[i].below.count; k++) {
            tw_axis *axis = &pack->axes[i], *later = &pack->axes[panels[i].below.items[k] - first_row];
            const tw_float *entry = pack->entries + panels[i].entry + 1 + k;
            *axis->ties_end++ = (tw_tie){entry, &later->rate};
            *later->ties_end++ = (tw_tie){entry, &axis->rate};
        }
    pack->axes_end = pack->axes + count;
}

// The first pass only measures.
static tw_pack *make_pack(const tb_mechanism_kind *kind, int first) {
    char *memory = NULL;
    for (;;) {
        size_t used = 0;
        tw_pack *place = take(memory, &used, 1, sizeof *place), pack = {.kind = kind, .first = first};
        pack.bodies = take(memory, &used, kind->body_count, sizeof *pack.bodies);
        pack.joints = take(memory, &used, kind->link_count, sizeof *pack.joints);
        tw_float **of_rows[] = {&pack.values, &pack.impulses, &pack.mobilities, &pack.spare, &pack.yields};
        for (int i = 0; i < TB_COUNT(of_rows); i++)
            *of_rows[i] = take(memory, &used, kind->row_count, sizeof(tw_float));
        pack.entries = take(memory, &used, kind->pattern.entries, sizeof *pack.entries);
        pack.limbs = take(memory, &used, kind->is_tree ? kind->dynamic_count + 1 : 0, sizeof *pack.limbs);
        pack.shares = take(memory, &used, kind->tree.shares, sizeof *pack.shares);
        pack.axes = take(memory, &used, kind->pattern.count - kind->pattern.pivots, sizeof *pack.axes);
        tw_tie *ties = take(memory, &used, kind->pattern.ties, sizeof *ties);
        if (place) {
            *place = pack;
            tie_joints(place);
            tie_axes(place, ties);
            if (kind->is_tree)
                tw_tie_limbs(place);
            return place;
        }
        memory = tb_allocate(used, 1);
    }
}

static void fill_pack(const tb_batch *batch, tw_pack *pack, int members) {
    const tb_mechanism_kind *kind = pack->kind;
    pack->count = members - pack->first < TB_LANES ? members - pack->first : TB_LANES;
    pack->outdated = pack->posed = pack->locked = pack->breakable = false;
    pack->softness = tw_splat(TW_LOOP_SOFTNESS);
    for (int lane = 0; lane < TB_LANES; lane++) {
        pack->worlds.at[lane] = world_in(pack, lane);
        pack->substep[lane] = batch->constants[body_in(pack, lane, 0)].substep;
        for (int body = 0; body < kind->body_count; body++)
            pack->bodies[body].reads.at[lane] = body_in(pack, lane, body);
        for (int link = 0; link < kind->link_count; link++)
            load_constants(batch, pack, lane, link);
    }
    for (int body = 0; body < kind->body_count; body++)
        load_body(batch, pack, &pack->bodies[body]);
    TW_EACH_LINK (link, joint) {
        set_tolerance(pack, link, joint);
        joint->sprung = tw_any(joint->stiffness + joint->damping > 0);
        joint->driven = tw_any(joint->max_force > 0);
        joint->rubs = tw_any(joint->friction > 0);
    }
    if (kind->is_chain)
        link_chain(pack);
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
