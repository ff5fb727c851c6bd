// The kernels behind impacts. tb_time_hits and tb_strike take up to a lane's worth of contacts.
#ifndef TB_SIM_SOLVE_IMPACT_H
#define TB_SIM_SOLVE_IMPACT_H

#include "sim/wide_body.h"

// Drops from scratch.suspects most of those that will not hit within this substep.
void tb_sift_suspects(tb_batch *batch) TB_PER_ISA(tb_sift_suspects);

// Adds to scratch.hits those of the contacts that will hit within this substep.
void tb_time_hits(tb_batch *batch, const int *contacts, int count) TB_PER_ISA(tb_time_hits);

// Solves these entries of scratch.hits, which share no dynamic body. Returns the lanes that took an impulse.
unsigned tb_strike(tb_batch *batch, const int *hits, int count) TB_PER_ISA(tb_strike);

// Solves entries of scratch.hits that share bodies as one impact, at the time of the first.
void tb_strike_together(tb_batch *batch, const int *hits, int count) TB_PER_ISA(tb_strike_together);

#endif
