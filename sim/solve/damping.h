// Damping, as an exact exponential decay, and the limits on speed and spin. Both act on either side of each
// substep.
#ifndef TB_SIM_SOLVE_DAMPING_H
#define TB_SIM_SOLVE_DAMPING_H

#include "sim/batch.h"

// Applies half a substep of it.
void tb_damp(tb_batch *batch);

#endif
