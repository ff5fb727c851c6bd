#include "sim/joint/solve.h"

#include "sim/behavior/hooks.h"
#include "sim/joint/pack.h"

#define EACH_PACK(pack)                                                                                      \
    for (void **next = batch->rigging ? batch->rigging->packs.items : NULL; next && *next; next++)           \
        for (tw_pack * (pack) = *next; (pack); (pack) = NULL)

// Those with something to do in a substep's passes.
#define EACH_BUSY_PACK(pack)                                                                                 \
    EACH_PACK (pack)                                                                                         \
        if (!(pack)->lone && tw_any((pack)->active))

static tw_mask touching(const tb_batch *batch, const tw_pack *pack) {
    tw_mask mask = {0};
    for (int lane = 0; batch->scratch.blocks.count && lane < pack->count; lane++)
        for (int i = 0; !mask[lane] && i < pack->kind->dynamic_count; i++)
            mask[lane] = -(batch->links[pack->bodies[i].reads.at[lane]].first_contact >= 0);
    return mask & pack->active;
}

void tb_open_joints(tb_batch *batch) {
    if (!batch->rigging)
        return;
    tb_wake_towed(batch);
    tw_prepare_packs(batch);
    batch->rigging->strained = false;
    EACH_PACK (pack) {
        pack->active = pack->touching = (tw_mask){0};
        pack->lone = false;
        tw_take_in_woken(batch, pack);
    }
}

static bool is_pushed_about(const tb_batch *batch) {
    return batch->damped || tb_has_hook(batch, TB_HOOK_push);
}

// With no contact there is no impact, and so unless something whirls no contact is made before the next step.
static bool is_lone(const tb_batch *batch, const tw_pack *pack) {
    for (int lane = 0; lane < pack->count; lane++) {
        const tb_world *world = &batch->worlds[pack->worlds.at[lane]];
        if (world->running && (world->whirling || world->stale))
            return false;
        for (int i = 0; world->running && i < world->pairs.count; i++)
            if (batch->contacts.items[world->pairs.items[i].contact].point_count)
                return false;
    }
    return !pack->kind->towed;
}

static void solve_first_half(tb_batch *batch, tw_pack *pack) {
    tw_try_half(pack, batch->watch.ledger);
    tw_count_parts(pack);
    tw_mask whole = pack->active & (pack->parts == 1);
    tw_finish_half(pack, &whole);
    tw_divide_substep(batch, pack);
}

static void take_whole_step(tb_batch *batch, tw_pack *pack) {
    tw_load_unkicked(batch, pack);
    tw_start_lone_half(pack);
    for (int substep = 1; substep < batch->substeps; substep++) {
        solve_first_half(batch, pack);
        tw_go_on_alone(pack, batch->watch.ledger);
    }
    solve_first_half(batch, pack);
    tw_second_half(pack, batch->watch.ledger);
    tw_tally_half(pack, false, batch->watch.ledger);
    tw_rejoin_substep(pack);
}

void tb_run_lone_joints(tb_batch *batch) {
    if (!batch->rigging || batch->substep > 0)
        return;
    batch->rigging->apart = true;
    EACH_PACK (pack) {
        pack->lone = !is_pushed_about(batch) && is_lone(batch, pack);
        batch->rigging->apart &= pack->lone;
        if (pack->lone)
            tw_take_in_woken(batch, pack);
        if (pack->lone && tw_any(pack->active))
            take_whole_step(batch, pack);
    }
}

// What a pack already holds is not loaded again. It would be the same, bit for bit.
void tb_start_joints(tb_batch *batch, bool disturbed) {
    EACH_PACK (pack) {
        bool woken = !pack->lone && tw_take_in_woken(batch, pack);
        if (pack->lone || !tw_any(pack->active))
            continue;
        if (disturbed || pack->kind->towed)
            tw_load_poses(batch, pack, disturbed ? &pack->active : &(tw_mask){0});
        if (!pack->posed)
            tw_pose_pack(pack);
        pack->touching = touching(batch, pack);
        bool current = !woken && batch->substep > 0 && !disturbed && !is_pushed_about(batch);
        if (!current || tw_any(pack->touching))
            tw_load_kicked(batch, pack, current);
        else
            tw_kick_bodies(pack);
        tw_start_half(pack);
        if (tw_any(pack->touching))
            tw_store_motions(batch, pack);
    }
}

void tb_solve_joints(tb_batch *batch) {
    EACH_BUSY_PACK (pack) {
        if (tw_any(pack->touching))
            tw_load_motions(batch, pack, true);
        tw_foresee_poses(pack, true);
        solve_first_half(batch, pack);
    }
}

void tb_follow_joints(tb_batch *batch) {
    EACH_BUSY_PACK (pack) {
        tw_second_half(pack, batch->watch.ledger);
        tw_store_moves(batch, pack);
    }
}

void tb_relax_joints(tb_batch *batch) {
    EACH_BUSY_PACK (pack) {
        if (!tw_any(pack->touching))
            continue;
        tw_load_motions(batch, pack, false);
        tw_relax_half(pack);
        tw_store_motions(batch, pack);
    }
}

void tb_tally_joints(tb_batch *batch) {
    EACH_BUSY_PACK (pack) {
        tw_tally_half(pack, false, batch->watch.ledger);
        tw_add_earlier_turns(batch, pack);
    }
}

void tb_end_joints(tb_batch *batch) {
    EACH_BUSY_PACK (pack)
        tw_rejoin_substep(pack);
}

void tb_close_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        if (pack->lone)
            tw_store_moves(batch, pack);
        else if (batch->damped)
            tw_load_motions(batch, pack, false);
        tw_close_pack(batch, pack);
    }
}
