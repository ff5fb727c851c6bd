// The step's side of loads. A body that is not awake has none, so the passes over all movers leave it as it
// is.
#include "sim/behavior/loads.h"

#include "sim/behavior/hooks.h"
#include "sim/behavior/wide_load.h"
#include "sim/field/fluids.h"

// ---- The push hooks ----

static tw_bathers *bathers_at(const tb_batch *batch, int offset) {
    return (tw_bathers *)(batch->scratch.bathers.items + offset);
}

// Pushes the groups of bathers from `offset` on, and returns where they end.
static int push_bathers(tb_batch *batch, int offset) {
    for (; offset < batch->scratch.bathers.count; offset += (int)sizeof(tw_bathers))
        tw_push_bathers(batch, bathers_at(batch, offset));
    return offset;
}

// The latest group if it has room and is yet to be pushed, else a new one.
static tw_bathers *open_bathers(tb_batch *batch, tb_fluid fluid, int pushed) {
    int end = batch->scratch.bathers.count, size = (int)sizeof(tw_bathers);
    tw_bathers *latest = end > pushed ? bathers_at(batch, end - size) : NULL;
    if (latest && latest->fluid == fluid && latest->count < TB_LANES)
        return latest;
    TB_RESIZE(batch->scratch.bathers, end + size);
    latest = bathers_at(batch, end);
    latest->fluid = fluid;
    latest->count = 0;
    return latest;
}

static void list_bathers(tb_batch *batch, int world, const tb_behavior *behavior, int pushed) {
    const double *records = batch->worlds[world].model->records.items;
    const tb_field *field = (const tb_field *)(records + behavior->record);
    const tb_member *members = (const tb_member *)(records + field->members);
    for (int i = 0; i < field->member_count; i++) {
        int body = world * batch->body_stride + members[i].listed;
        if (batch->links[body].activity != TB_AWAKE)
            continue;
        tw_bathers *bathers = open_bathers(batch, behavior->kind->fluid, pushed);
        bathers->bodies[bathers->count] = body;
        bathers->baths[bathers->count++] = members[members[i].listed].bath;
    }
}

// The worlds take turns, one behaviour at a time. That keeps each one's order, and lets the bodies of many
// share the lanes.
static void take_turns(tb_batch *batch) {
    batch->scratch.bathers.count = 0;
    batch->scratch.bathed_movers = batch->movers.count;
    for (int turn = 0, turns = 1, pushed = 0; turn < turns; turn++) {
        for (int w = 0; w < batch->world_count; w++) {
            const tb_world *world = &batch->worlds[w];
            const tb_model *model = world->model;
            if (turn >= model->behaviors.count)
                continue;
            turns = model->behaviors.count > turns ? model->behaviors.count : turns;
            const tb_behavior *behavior = &model->behaviors.items[turn];
            if (!(behavior->kind->push || behavior->kind->fluid) || !tb_is_live(world, behavior))
                continue;
            if (behavior->kind->fluid) {
                list_bathers(batch, w, behavior, pushed);
            } else {
                tb_actor self = tb_actor_for(batch, w, behavior);
                behavior->kind->push(&self);
                batch->scratch.bathed_movers = -1;
            }
        }
        pushed = push_bathers(batch, pushed);
    }
}

// Where only fluids push, a step's first list of bathers serves until a body wakes.
static void push_all(tb_batch *batch) {
    if (batch->substep > 0 && !batch->movers_outdated && batch->scratch.bathed_movers == batch->movers.count)
        push_bathers(batch, 0);
    else
        take_turns(batch);
}

// ---- The loads ----

TW_INLINE tw_load whole_load(const tb_batch *batch, const int *bodies) {
    return tw_add_loads(tw_load_account(batch, bodies, TB_BY_FIELDS),
                        tw_load_account(batch, bodies, TB_BY_ACTIONS));
}

// A free body that its load is speeding up must not sleep, however slowly it starts.
TW_INLINE void keep_awake(tb_batch *batch, const int *bodies, tw_vec3 kick, tw_vec3 added, tw_vec3 torque) {
    tw_quad carry = TW_GATHER(batch->carry, bodies, compensation);
    if (!tw_any(carry.w > 0))
        return;
    tw_motion motion = tw_load_motion(batch->motion, bodies);
    tw_vec3 support = TW_GATHER(batch->carry, bodies, support).v,
            spin_up = tw_apply_symmetric(tw_inverse_inertia(batch, bodies), torque);
    tw_mask speeding =
                (tw_dot(kick, kick) > 0.01F * tw_dot(added, added)) & (tw_dot(kick, motion.linear) > 0),
            whirling = (tw_length(spin_up) * TW_GATHER(batch->constants, bodies, inertia).w >
                        0.1F * TW_GATHER(batch->constants, bodies, sleep_speed).v.x) &
                       (tw_dot(spin_up, motion.angular) > 0);
    carry.w = tw_keep((tw_dot(support, support) > 0) | ~(speeding | whirling), carry.w);
    TW_SCATTER(batch->carry, bodies, compensation, carry);
}

TW_INLINE void take_loads(tb_batch *batch, const int *bodies) {
    tw_load load = whole_load(batch, bodies);
    tw_float substep = TW_GATHER(batch->constants, bodies, half_kick).w;
    tw_vec3 added = tw_scale(load.acceleration, 0.5F * substep),
            kick = tw_add(TW_GATHER(batch->load, bodies, own_kick).v, added);
    TW_SCATTER(batch->constants, bodies, half_kick, (tw_quad){kick, substep});
    keep_awake(batch, bodies, kick, added, load.torque);
}

void tb_find_loads(tb_batch *batch) {
    if (!tb_has_hook(batch, TB_HOOK_push))
        return;
    const tb_ints *movers = &batch->movers;
    for (int i = 0; i < movers->count; i++) {
        tb_load *load = &batch->load[movers->items[i]];
        memset(load->by, 0, sizeof load->by);
        load->weight = 1;
        load->shift = batch->pose[movers->items[i]].shift;
    }
    push_all(batch);
    for (int i = 0; i < movers->count; i += TB_LANES)
        take_loads(batch, tw_take(movers->items + i, movers->count - i).at);
}

TW_INLINE void kick_spins(tb_batch *batch, const int *bodies) {
    tw_vec3 torque = whole_load(batch, bodies).torque;
    if (!tw_any((torque.x != 0) | (torque.y != 0) | (torque.z != 0)))
        return;
    tw_vec3 spin = tw_add_scaled(TW_GATHER(batch->motion, bodies, spin).v,
                                 tw_apply_symmetric(tw_inverse_inertia(batch, bodies), torque),
                                 0.5F * TW_GATHER(batch->constants, bodies, half_kick).w);
    TW_SCATTER(batch->motion, bodies, spin, (tw_quad){spin, tw_zero()});
}

void tb_kick_spins(tb_batch *batch) {
    const tb_ints *movers = &batch->movers;
    for (int i = 0; tb_has_hook(batch, TB_HOOK_push) && i < movers->count; i += TB_LANES)
        kick_spins(batch, tw_take(movers->items + i, movers->count - i).at);
}

TW_INLINE void tally(tb_batch *batch, const int *bodies, unsigned lanes) {
    tw_vec3 moved =
                tw_subtract(TW_GATHER(batch->pose, bodies, shift).v, TW_GATHER(batch->load, bodies, shift).v),
            turned = tw_scale(tw_add(TW_GATHER(batch->first_mean, bodies, spin).v,
                                     TW_GATHER(batch->second_mean, bodies, spin).v),
                              0.5F * TW_GATHER(batch->constants, bodies, half_kick).w);
    tw_float mass = tw_inverse(TW_GATHER(batch->constants, bodies, inverse_inertia).w), work[TB_ACCOUNTS];
    for (tb_account account = 0; account < TB_ACCOUNTS; account++) {
        tw_load load = tw_load_account(batch, bodies, account);
        work[account] = tw_dot(load.acceleration, moved) * mass + tw_dot(load.torque, turned);
    }
    while (lanes) {
        int lane = tw_next_lane(&lanes);
        tb_ledger *ledger = &batch->worlds[batch->links[bodies[lane]].world].ledger;
        ledger->work_fields += work[TB_BY_FIELDS][lane];
        ledger->work_actions += work[TB_BY_ACTIONS][lane];
    }
}

void tb_tally_loads(tb_batch *batch) {
    const tb_ints *movers = &batch->movers;
    for (int i = 0; batch->watch.ledger && tb_has_hook(batch, TB_HOOK_push) && i < movers->count;
         i += TB_LANES)
        tally(batch, tw_take(movers->items + i, movers->count - i).at, tw_used_lanes(movers->count - i));
}
