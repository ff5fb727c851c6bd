// The two halves of one pack's substep.
#include "sim/joint/pack.h"

enum { MOST_PASSES = 3 };

static void correct(tw_pack *pack, bool first_half, const tw_mask *mask) {
    if (pack->kind->is_tree) {
        tw_correct_tree(pack, first_half, false, mask);
        return;
    }
    tw_solve_rows(pack, first_half, mask);
    tw_apply_rows(pack, pack->values);
}

static void newton_pass(tw_pack *pack, const tw_mask *mask) {
    tw_foresee_poses(pack, true);
    tw_foresee_errors(pack);
    correct(pack, true, mask);
}

static void set_up_system(tw_pack *pack, bool moved) {
    tw_find_inertias(pack);
    tw_place_joints(pack, moved);
    if (pack->kind->is_tree) {
        tw_factor_tree(pack);
        return;
    }
    tw_assemble(pack);
    tw_factor(pack);
}

void tw_pose_pack(tw_pack *pack) {
    if (pack->kind->is_chain) {
        tw_pose_chain(pack);
    } else {
        tw_weigh_sway(pack);
        set_up_system(pack, false);
    }
    pack->posed = true;
    pack->reacted = false;
}

void tw_start_half(tw_pack *pack) {
    tw_damp_sway(pack);
    tw_react(pack);
    tw_mask touching = pack->touching & pack->active;
    if (tw_any(touching))
        newton_pass(pack, &touching);
}

void tw_start_lone_half(tw_pack *pack) {
    if (!pack->posed)
        tw_pose_pack(pack);
    if (pack->kind->is_chain && pack->reacted && !tw_any(pack->damped)) {
        tw_start_chain(pack);
        return;
    }
    tw_kick_bodies(pack);
    tw_start_half(pack);
    tw_foresee_poses(pack, true);
}

// A jerk can pull far harder than the inertias were weighed for. Those lanes start the half again. Returns
// whether there were any.
static bool meet_jerks(tw_pack *pack, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_mask jerked = *mask & (pack->trial.phase > 2 * TW_MOST_SWAY);
    if (!tw_any(jerked))
        return false;
    for (tw_joint *joint = pack->joints; joint < pack->joints + kind->link_count; joint++) {
        joint->pull = tw_select(jerked, joint->next_pull, joint->pull);
        for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
            joint->actors[actor] = tw_keep(~jerked, joint->actors[actor]);
    }
    for (int i = 0; i < kind->row_count; i++) {
        pack->values[i] = tw_keep(jerked, -pack->impulses[i]);
        pack->impulses[i] = tw_keep(~jerked, pack->impulses[i]);
    }
    tw_apply_rows(pack, pack->values);
    tw_pose_pack(pack);
    newton_pass(pack, &jerked);
    return true;
}

void tw_try_half(tw_pack *pack, bool ledger) {
    if (pack->kind->is_chain) {
        tw_try_chain(pack);
    } else {
        tw_foresee_errors(pack);
        correct(pack, true, &pack->active);
        tw_count_impulses(pack, pack->impulses);
        tw_try_pulls(pack);
    }
    tw_mask jolted = pack->active & ~pack->damped & (pack->trial.phase > TW_MOST_SWAY);
    if (!tw_any(jolted))
        return;
    tw_set_jolts_apart(pack, &jolted, ledger);
    tw_try_pulls(pack);
}

// Those of `mask` that need another pass. If there are any, the rows' values are set for it.
TW_INLINE tw_mask find_unsettled(tw_pack *pack, const tw_mask *mask) {
    if (!pack->kind->is_chain) {
        tw_foresee_errors(pack);
        return *mask & (pack->open | pack->unfinished);
    }
    tw_mask open = *mask & tw_find_open_chains(pack);
    if (tw_any(open))
        tw_foresee_errors(pack);
    return open;
}

void tw_finish_half(tw_pack *pack, const tw_mask *mask) {
    if (meet_jerks(pack, mask) || !pack->kind->is_chain)
        tw_foresee_poses(pack, false);
    tw_mask unsettled = *mask;
    for (int pass = 1; pass < MOST_PASSES; pass++) {
        unsettled = find_unsettled(pack, &unsettled);
        if (!tw_any(unsettled))
            break;
        correct(pack, true, &unsettled);
        tw_foresee_poses(pack, false);
    }
    tw_count_impulses(pack, pack->impulses);
}

static void stop_opening(tw_pack *pack) {
    tw_settle_pulls(pack);
    const tb_pattern *pattern = &pack->kind->pattern;
    for (int i = pattern->pivots; i < pattern->count; i++) {
        tw_joint *joint = &pack->joints[pattern->panels[i].link];
        memcpy(joint->first_actors, joint->actors, sizeof joint->actors);
    }
    set_up_system(pack, true);
    tw_measure_rates(pack);
    if (pack->kind->is_tree)
        tw_correct_tree(pack, false, true, &pack->active);
    else
        tw_solve_afresh(pack);
    if (!tw_any(pack->touching & pack->active))
        tw_count_impulses(pack, pack->impulses);
}

// The ledger needs the arms on both sides of the move.
static void move_and_project(tw_pack *pack, bool ledger) {
    const bool chain = pack->kind->is_chain;
    if (chain && ledger)
        tw_place_joints(pack, false);
    tw_move_bodies(pack, ledger);
    tw_tally_half(pack, true, ledger);
    if (chain && ledger)
        tw_place_joints(pack, false);
    if (chain)
        tw_stop_chain_opening(pack);
    else
        stop_opening(pack);
    pack->posed = true;
}

void tw_second_half(tw_pack *pack, bool ledger) {
    move_and_project(pack, ledger);
    if (!pack->kind->is_tree)
        tw_react(pack);
}

void tw_go_on_alone(tw_pack *pack, bool ledger) {
    move_and_project(pack, ledger);
    if (pack->kind->is_chain && !ledger && !tw_any(pack->damped | (pack->parts > 1))) {
        tw_tally_half(pack, false, false);
        tw_restart_chain(pack);
        return;
    }
    if (!pack->kind->is_tree)
        tw_react(pack);
    tw_tally_half(pack, false, ledger);
    tw_rejoin_substep(pack);
    tw_start_lone_half(pack);
}

void tw_relax_half(tw_pack *pack) {
    tw_measure_rates(pack);
    correct(pack, false, &pack->touching);
    tw_count_impulses(pack, pack->impulses);
}
