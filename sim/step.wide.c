// The step. docs/engine.md explains the method.
#include "sim/behavior/hooks.h"
#include "sim/behavior/loads.h"
#include "sim/collide/collide.h"
#include "sim/engine.h"
#include "sim/joint/solve.h"
#include "sim/observe/ledger.h"
#include "sim/observe/meetings.h"
#include "sim/solve/damping.h"
#include "sim/solve/followers.h"
#include "sim/solve/order.h"
#include "sim/solve/sleep.h"
#include "sim/solve/solve.h"

enum {
    FIRST_ITERATIONS = 8, // in a run's first substep, which has no impulses to start from
    MAX_RECOLLISIONS = 16 // in one substep
};

// Lists the worlds whose contacts are to be made.
static bool any_stale(tb_batch *batch) {
    tb_ints *stale = &batch->scratch.stale_worlds;
    stale->count = 0;
    if (!batch->some_stale && batch->substep > 0)
        return false;
    batch->some_stale = false;
    for (int w = 0; w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        world->recollided = world->stale;
        world->stale = false;
        if (world->recollided)
            TB_PUSH(*stale, w);
    }
    return stale->count > 0;
}

// Makes the contacts of the expired shapes, and packs all contacts into lanes.
static void remake_contacts(tb_batch *batch) {
    tb_collect_work(batch);
    TB_LAP(batch, packing);
    do {
        tb_bound_shapes(batch);
        tb_find_pairs(batch);
        TB_LAP(batch, pairs);
        tb_make_manifolds(batch);
        TB_LAP(batch, manifolds);
    } while (tb_wake_touched(batch));
    tb_list_movers(batch);
    tb_order_contacts(batch, TB_LANES);
    tb_pack_constraints(batch);
    TB_LAP(batch, packing);
}

// Within a step, the contacts' impulses are in the lanes.
static void renew_contacts(tb_batch *batch) {
    tb_expire_contacts(batch);
    bool stale = any_stale(batch);
    if (stale && batch->substep > 0)
        tb_unpack_constraints(batch);
    if (stale || batch->substep == 0)
        remake_contacts(batch);
}

// Returns whether there were any.
static bool solve_impacts(tb_batch *batch) {
    tb_refresh_constraints(batch, false);
    TB_LAP(batch, contacts);
    bool any = tb_resolve_impacts(batch);
    // An impact can throw a body at something that it had no contact with.
    for (int i = 0; i < MAX_RECOLLISIONS && any_stale(batch); i++) {
        TB_LAP(batch, impacts);
        tb_unpack_constraints(batch);
        remake_contacts(batch);
        tb_refresh_constraints(batch, true);
        tb_resolve_impacts(batch);
    }
    tb_refresh_outdated(batch);
    TB_LAP(batch, impacts);
    return any;
}

static void substep(tb_batch *batch) {
    int iterations = batch->substeps_taken++ == 0 ? FIRST_ITERATIONS : 1;
    tb_damp(batch);
    tb_find_loads(batch);
    TB_LAP(batch, behaviors);
    renew_contacts(batch);
    bool struck = solve_impacts(batch);

    tb_run_lone_joints(batch);
    TB_LAP(batch, joints);
    tb_kick(batch);
    tb_kick_spins(batch);
    tb_warm_start(batch);
    TB_LAP(batch, contacts);
    tb_start_joints(batch, struck);
    TB_LAP(batch, joints);
    tb_solve_contacts(batch, iterations);
    TB_LAP(batch, contacts);
    tb_solve_joints(batch);
    TB_LAP(batch, joints);

    tb_move(batch);
    TB_LAP(batch, motion);
    tb_follow_joints(batch);
    TB_LAP(batch, joints);
    tb_relax_contacts(batch, iterations);
    TB_LAP(batch, contacts);
    tb_relax_joints(batch);
    TB_LAP(batch, joints);

    tb_tally_contacts(batch);
    tb_tally_joints(batch);
    tb_tally_loads(batch);
    TB_LAP(batch, bookkeeping);
    tb_swing(batch);
    tb_end_joints(batch);
    tb_damp(batch);
    TB_LAP(batch, motion);
}

// A world with a slow step sits out the steps in between, though its clock runs on.
static void leave_out_slow_worlds(tb_batch *batch) {
    for (int w = 0; batch->slowed && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        world->skipping = world->running && world->step % world->model->settings.slow_step != 0;
        if (world->skipping)
            tb_batch_stop(batch, w);
    }
}

static void take_in_slow_worlds(tb_batch *batch) {
    for (int w = 0; batch->slowed && w < batch->world_count; w++)
        if (batch->worlds[w].skipping) {
            batch->worlds[w].step++;
            tb_batch_resume(batch, w);
        }
}

static void step(tb_batch *batch) {
    tb_run_hook(batch, TB_HOOK_act);
    leave_out_slow_worlds(batch);
    tb_run_hook(batch, TB_HOOK_prepare);
    if (batch->hooks)
        tb_follow_parents(batch);
    tb_run_hook(batch, TB_HOOK_follow);
    TB_LAP(batch, behaviors);
    tb_list_movers(batch);
    tb_open_ledgers(batch);
    tb_open_joints(batch);
    TB_LAP(batch, bookkeeping);
    for (batch->substep = 0; batch->substep < batch->substeps; batch->substep++)
        substep(batch);
    tb_unpack_constraints(batch);
    TB_LAP(batch, packing);
    tb_close_joints(batch);
    tb_break_joints(batch);
    batch->substep = 0;
    tb_close_ledgers(batch);
    tb_finish_step(batch);
    tb_follow_parents(batch);
    TB_LAP(batch, bookkeeping);
    tb_run_hook(batch, TB_HOOK_correct);
    TB_LAP(batch, behaviors);
    tb_put_to_sleep(batch);
    tb_log_meetings(batch);
    take_in_slow_worlds(batch);
    TB_LAP(batch, bookkeeping);
    tb_tell_behaviors(batch);
    TB_LAP(batch, behaviors);
}

static void survey(tb_batch *batch) {
    tb_follow_parents(batch);
    tb_expire_contacts(batch);
    for (int w = 0; w < batch->world_count; w++) {
        batch->worlds[w].stale = batch->some_stale = true;
        tb_disturb(batch, w);
    }
    any_stale(batch);
    tb_bound_shapes(batch);
    tb_find_pairs(batch);
    tb_start_asleep(batch);
    tb_log_meetings(batch);
    tb_start_behaviors(batch);
}

extern const tb_engine tb_engine_here TB_PER_ISA(tb_engine);
const tb_engine tb_engine_here = {TW_TEXT(TB_ISA), TB_LANES, survey, step};
