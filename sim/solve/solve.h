// The passes of a substep, in the order of these calls. Each works on every running world of the batch.
#ifndef TB_SIM_SOLVE_SOLVE_H
#define TB_SIM_SOLVE_SOLVE_H

#include "sim/wide_body.h"

// Copies the ordered contacts into lanes, and their impulses back. The round trip changes nothing.
void tb_pack_constraints(tb_batch *batch) TB_PER_ISA(tb_pack_constraints);
void tb_unpack_constraints(tb_batch *batch) TB_PER_ISA(tb_unpack_constraints);

// Updates lever arms, gaps and masses, and lists in scratch.suspects the contacts that may be about to
// hit: those of every world, or only of the worlds that have just been collided again.
void tb_refresh_constraints(tb_batch *batch, bool only_recollided) TB_PER_ISA(tb_refresh_constraints);

// Solves the suspects' impacts, and those that follow from them. Returns whether there were any.
bool tb_resolve_impacts(tb_batch *batch) TB_PER_ISA(tb_resolve_impacts);

// Refreshes the constraints whose bodies an impact has moved.
void tb_refresh_outdated(tb_batch *batch) TB_PER_ISA(tb_refresh_outdated);

// Adds half a substep of gravity.
void tb_kick(tb_batch *batch) TB_PER_ISA(tb_kick);

// Applies half of the last substep's impulses.
void tb_warm_start(tb_batch *batch) TB_PER_ISA(tb_warm_start);

// Finds the impulses of the first half.
void tb_solve_contacts(tb_batch *batch, int iterations) TB_PER_ISA(tb_solve_contacts);

// Moves the bodies that no mechanism moves, then repeats the first half's change of velocity.
void tb_move(tb_batch *batch) TB_PER_ISA(tb_move);

// Corrects the second half's impulses, so that touching points neither approach nor are pushed apart.
void tb_relax_contacts(tb_batch *batch, int iterations) TB_PER_ISA(tb_relax_contacts);

// Adds up the contacts' work and impulses, if anything is watching them.
void tb_tally_contacts(tb_batch *batch) TB_PER_ISA(tb_tally_contacts);

// Part of that: turns second_mean from the motion that started the second half into that half's mean.
void tb_finish_means(tb_batch *batch) TB_PER_ISA(tb_finish_means);

// Gives tumbling bodies the spin of their new rotations.
void tb_swing(tb_batch *batch) TB_PER_ISA(tb_swing);

// After the last substep: updates positions, hashes the state, and fails worlds that are not finite.
void tb_finish_step(tb_batch *batch) TB_PER_ISA(tb_finish_step);

#endif
