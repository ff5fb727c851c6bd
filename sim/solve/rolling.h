// Rolling and spinning friction: a torque against the relative spin, of at most an arm times the load.
// It is solved just before the contact's own impulses, which have the last word. Impacts have none.
#ifndef TB_SIM_SOLVE_ROLLING_H
#define TB_SIM_SOLVE_ROLLING_H

#include "sim/solve/constraint.h"

void tw_load_rolling(const tb_batch *batch, tw_constraint *c) TB_PER_ISA(tw_load_rolling);
void tw_store_rolling(tb_batch *batch, const tw_constraint *c) TB_PER_ISA(tw_store_rolling);

// For a constraint that `rolls`: applies half of the last substep's torque; and corrects the torque, which
// has so far acted for this many halves of the substep.
void tw_warm_start_rolling(tb_batch *batch, tw_constraint *c) TB_PER_ISA(tw_warm_start_rolling);
void tw_solve_rolling(tb_batch *batch, tw_constraint *c, float halves) TB_PER_ISA(tw_solve_rolling);

#endif
