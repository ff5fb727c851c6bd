#include "sim/joint/solve.h"

#include "sim/behavior/hooks.h"
#include "sim/joint/pack.h"

#define EACH_PACK(pack)                                                                                      \
    for (void **next = batch->rigging ? batch->rigging->packs.items : NULL; next && *next; next++)           \
        for (tw_pack * (pack) = *next; (pack); (pack) = NULL)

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
    EACH_PACK (pack)
        pack->active = (tw_mask){0};
}

const tb_ints *tb_loose_movers(tb_batch *batch) {
    tb_rigging *rigging = batch->rigging;
    if (!rigging)
        return &batch->movers;
    TB_RESERVE(rigging->loose, batch->movers.count + 1L);
    int count = 0, *loose = rigging->loose.items;
    for (const int *body = batch->movers.items, *end = body + batch->movers.count; body < end; body++) {
        loose[count] = *body;
        count += !rigging->rigged[*body];
    }
    rigging->loose.count = count;
    return &rigging->loose;
}

// What a pack already holds is not loaded again. It would be the same, bit for bit.
void tb_start_joints(tb_batch *batch, bool disturbed) {
    bool pushed = disturbed || batch->damped || tb_has_hook(batch, TB_HOOK_push);
    EACH_PACK (pack) {
        bool woken = tw_take_in_woken(batch, pack);
        if (!tw_any(pack->active))
            continue;
        if (woken || disturbed || pack->towed)
            tw_load_poses(batch, pack);
        if (!pack->posed)
            tw_pose_pack(pack);
        pack->touching = touching(batch, pack);
        if (woken || pushed || tw_any(pack->touching))
            tw_load_kicked(batch, pack);
        else
            tw_kick_bodies(pack);
        tw_start_half(pack);
        if (tw_any(pack->touching))
            tw_store_motions(batch, pack);
    }
}

void tb_solve_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        if (tw_any(pack->touching))
            tw_load_motions(batch, pack, true);
        tw_try_half(pack);
        tw_count_parts(batch, pack);
        tw_mask whole = pack->active & (pack->parts == 1);
        tw_finish_half(pack, &whole);
        tw_divide_substep(batch, pack);
    }
}

void tb_follow_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active)) {
            tw_second_half(pack, batch->watch.ledger);
            tw_store_moves(batch, pack);
        }
}

void tb_relax_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active) && tw_any(pack->touching)) {
            tw_load_motions(batch, pack, false);
            tw_relax_half(pack);
            tw_store_motions(batch, pack);
        }
}

void tb_tally_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active)) {
            tw_tally_half(pack, false, batch->watch.ledger);
            tw_add_earlier_turns(batch, pack);
        }
}

void tb_end_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active))
            tw_rejoin_substep(pack);
}

void tb_close_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active)) {
            if (batch->damped)
                tw_load_motions(batch, pack, false);
            tw_close_pack(batch, pack);
        }
}
