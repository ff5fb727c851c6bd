// Loads: the forces and torques that behaviours put on bodies, found anew in each substep.
//
// A load is held through its substep, like gravity. One that depends on position is to be evaluated where the
// body will be at the substep's middle, which makes the method a leapfrog: orbits close and floats do not
// ring.
#ifndef TB_SIM_BEHAVIOR_LOADS_H
#define TB_SIM_BEHAVIOR_LOADS_H

#include "sim/batch.h"

// For `push` hooks: adds to the load on a body of the batch, if it is awake. The torque is about its centre.
void tb_exert(tb_batch *batch, int body, tb_account account, tb_vec3 force, tb_vec3 torque);

// For the step. They clear the loads and run the `push` hooks; give half a substep's torque; book the work.
void tb_find_loads(tb_batch *batch);
void tb_kick_spins(tb_batch *batch);
void tb_tally_loads(tb_batch *batch);

#endif
