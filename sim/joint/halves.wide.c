// The two halves of one pack's substep.
#include "sim/joint/rod.h"

enum { MOST_PASSES = 3 };

static void correct(tw_pack *pack, bool first_half, const tw_mask *mask) {
    tw_solve_rows(pack, first_half, mask);
    tw_apply_rows(pack, pack->values);
}

static void newton_pass(tw_pack *pack, const tw_mask *mask) {
    tw_foresee_poses(pack);
    tw_foresee_errors(pack);
    correct(pack, true, mask);
}

static void set_up_system(tw_pack *pack, bool moved) {
    tw_find_inertias(pack);
    tw_place_joints(pack, moved);
    tw_assemble(pack);
    tw_factor(pack);
    pack->posed = true;
    pack->reacted = false;
}

void tw_pose_pack(tw_pack *pack) {
    tw_weigh_sway(pack);
    set_up_system(pack, false);
}

void tw_start_half(tw_pack *pack) {
    tw_damp_sway(pack);
    tw_react(pack);
    tw_mask touching = pack->touching & pack->active;
    if (tw_any(touching))
        newton_pass(pack, &touching);
}

// A jerk can pull far harder than the inertias were weighed for. Those lanes start the half again.
static void meet_jerks(tw_pack *pack, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_mask jerked = *mask & (pack->phase > 2 * TW_MOST_SWAY);
    if (!tw_any(jerked))
        return;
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
}

static void try_pulls(tw_pack *pack) {
    tw_try_pulls(pack, 1);
    tw_float phase = tw_zero();
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        phase = tw_max(phase, tw_sway_phase(body, &body->principal));
    pack->phase = phase;
}

void tw_try_half(tw_pack *pack, bool ledger) {
    newton_pass(pack, &pack->active);
    try_pulls(pack);
    tw_mask jolted = pack->active & ~pack->damped & (pack->phase > TW_MOST_SWAY);
    if (!tw_any(jolted))
        return;
    tw_set_jolts_apart(pack, &jolted, ledger);
    try_pulls(pack);
}

void tw_finish_half(tw_pack *pack, const tw_mask *mask) {
    meet_jerks(pack, mask);
    tw_foresee_poses(pack);
    tw_mask unsettled = *mask;
    for (int pass = 1; pass < MOST_PASSES; pass++) {
        tw_foresee_errors(pack);
        unsettled &= pack->open | pack->unfinished;
        if (!tw_any(unsettled))
            return;
        correct(pack, true, &unsettled);
        tw_foresee_poses(pack);
    }
}

void tw_second_half(tw_pack *pack, bool ledger) {
    tw_move_bodies(pack, ledger);
    tw_tally_half(pack, true, ledger);
    tw_try_pulls(pack, 0.8F);
    for (int i = 0; i < pack->kind->link_count; i++) {
        tw_joint *joint = &pack->joints[i];
        joint->pull = joint->next_pull;
        if (pack->kind->links[i].axis_row >= 0)
            memcpy(joint->first_actors, joint->actors, sizeof joint->actors);
    }
    set_up_system(pack, true);
    tw_measure_rates(pack);
    tw_solve_afresh(pack);
    tw_react(pack);
}

void tw_relax_half(tw_pack *pack) {
    tw_measure_rates(pack);
    correct(pack, false, &pack->touching);
}
