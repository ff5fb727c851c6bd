// A blow, or a velocity that is set, leaves bodies moving in a way that their joints forbid. The impulse that
// stops that comes once, and makes nothing sway. Taken for a lasting pull, it would have light bodies damped
// for many substeps, so it is counted as given before the substep.
#include "sim/joint/pack.h"

static void swap_motions(tw_pack *pack) {
    for (tw_jointed_body *body = pack->bodies; body < pack->bodies + pack->kind->dynamic_count; body++) {
        tw_motion motion = body->motion;
        body->motion = body->start;
        body->start = motion;
    }
}

// After an impact within the substep, the first half has only a share of the jolt, and the second the rest.
static tw_float share_given(const tw_pack *pack) {
    tw_float along = tw_zero(), square = tw_zero();
    for (int row = 0; row < pack->kind->row_count; row++) {
        along += pack->values[row] * pack->impulses[row];
        square += pack->values[row] * pack->values[row];
    }
    return tw_clamp(along * tw_inverse(square), tw_zero(), tw_splat(1));
}

void tw_set_jolts_apart(tw_pack *pack, const tw_mask *mask, bool ledger) {
    swap_motions(pack);
    tw_measure_rates(pack);
    if (pack->kind->is_tree)
        tw_solve_tree_constraints(pack, mask);
    else
        tw_solve_constraints(pack, mask);
    tw_float share = share_given(pack);
    for (int row = 0; row < pack->kind->row_count; row++) {
        pack->values[row] = tw_keep(*mask, share * pack->values[row]);
        pack->impulses[row] -= pack->values[row];
    }
    for (int i = 0; i < pack->kind->dynamic_count; i++)
        pack->bodies[i].second_mean = pack->bodies[i].motion;
    tw_apply_rows(pack, pack->values);
    tw_tally_jolt(pack, ledger);
    swap_motions(pack);
}
