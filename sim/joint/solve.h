// The joints' passes, in the order of these calls. Contacts are solved between them, and the joints have the
// last word in each half of a substep.
//
// This is RATTLE (Andersen, 1983). The first half's impulses, along the constraints at the substep's start,
// are found by Newton's method so that the joints will be closed at its end. The second half's, along the
// constraints there, stop them from opening. That keeps energy without drift.
#ifndef TB_SIM_JOINT_SOLVE_H
#define TB_SIM_JOINT_SOLVE_H

#include "sim/wide_body.h"

void tb_open_joints(tb_batch *batch) TB_PER_ISA(tb_open_joints);

// Before the kick. In a step's first substep, packs that nothing else can reach take the whole step, with the
// same bits as by the passes below, which then leave them out.
void tb_run_lone_joints(tb_batch *batch) TB_PER_ISA(tb_run_lone_joints);

// After the kick and the contacts' warm start. `disturbed` says whether impacts may have moved any body.
void tb_start_joints(tb_batch *batch, bool disturbed) TB_PER_ISA(tb_start_joints);

void tb_solve_joints(tb_batch *batch) TB_PER_ISA(tb_solve_joints);

// After tb_move: moves the mechanisms, and starts their second half.
void tb_follow_joints(tb_batch *batch) TB_PER_ISA(tb_follow_joints);

void tb_relax_joints(tb_batch *batch) TB_PER_ISA(tb_relax_joints);

// After the contacts' tally.
void tb_tally_joints(tb_batch *batch) TB_PER_ISA(tb_tally_joints);

// After the swing.
void tb_end_joints(tb_batch *batch) TB_PER_ISA(tb_end_joints);

void tb_close_joints(tb_batch *batch) TB_PER_ISA(tb_close_joints);

#endif
