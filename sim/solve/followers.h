// Kinematic bodies that keep their place on a parent that moves.
#ifndef TB_SIM_SOLVE_FOLLOWERS_H
#define TB_SIM_SOLVE_FOLLOWERS_H

#include "sim/batch.h"

// Between steps: puts each in its place, with the velocity that its parent has there.
void tb_follow_parents(tb_batch *batch);

#endif
