#include "sim/joint/solve.h"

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
    EACH_PACK (pack)
        tw_open_pack(batch, pack);
}

void tb_start_joints(tb_batch *batch, bool disturbed) {
    EACH_PACK (pack) {
        unsigned was_active = tw_bits(pack->active);
        if (!tw_update_activity(batch, pack))
            continue;
        // Otherwise the factorisation from the end of the last substep is this one, bit for bit.
        if (disturbed || tw_bits(pack->active) != was_active || tw_any(pack->parts > 1))
            tw_pose_pack(batch, pack);
        pack->touching = touching(batch, pack);
        tw_start_half(batch, pack);
    }
}

void tb_solve_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        tw_try_half(batch, pack);
        tw_count_parts(batch, pack);
        tw_mask whole = pack->active & (pack->parts == 1);
        tw_finish_half(batch, pack, &whole);
        tw_divide_substep(batch, pack);
    }
}

void tb_follow_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active))
            tw_second_half(batch, pack);
}

void tb_relax_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active) && tw_any(pack->touching))
            tw_relax_half(batch, pack);
}

void tb_tally_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active)) {
            tw_tally_half(batch, pack, batch->second_mean);
            tw_add_earlier_turns(batch, pack);
        }
}

void tb_end_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active))
            tw_rejoin_substep(batch, pack);
}

void tb_close_joints(tb_batch *batch) {
    EACH_PACK (pack)
        if (tw_any(pack->active)) {
            tw_load_motions(batch, pack);
            tw_close_pack(batch, pack);
        }
}
