// Loads: the forces and torques that behaviours put on bodies, found anew in each substep.
//
// A load is held through its substep, like gravity. One that depends on position is to be evaluated where the
// body will be at the substep's middle, which makes the method a leapfrog: orbits close and floats do not
// ring.
#ifndef TB_SIM_BEHAVIOR_LOADS_H
#define TB_SIM_BEHAVIOR_LOADS_H

#include "sim/base/lanes.h"
#include "sim/batch.h"

// For `push` hooks: adds to the load on a body of the batch, if it is awake. The torque is about its centre.
void tb_exert(tb_batch *batch, int body, tb_account account, tb_vec3 force, tb_vec3 torque);

// Sets the share of its gravity that a body feels in this substep. The latest call counts.
void tb_scale_gravity(tb_batch *batch, int body, double share);

// What the body's gravity and its load so far would do to it, in m/s^2 and rad/s^2; and what contacts did in
// the last substep.
tb_vec3 tb_acceleration_so_far(const tb_batch *batch, int body);
tb_vec3 tb_spin_up_so_far(const tb_batch *batch, int body);
tb_vec3 tb_support_of(const tb_batch *batch, int body);

// Between a torque and the angular acceleration that it gives, in world axes. Locks hold.
tb_vec3 tb_times_inertia(const tb_batch *batch, int body, tb_vec3 spin_up);
tb_vec3 tb_over_inertia(const tb_batch *batch, int body, tb_vec3 torque);

// Where any body will be at the substep's middle: its centre, its principal axes, and its own frame.
tb_vec3 tb_midway_center(const tb_batch *batch, int body);
tb_quat tb_midway_rotation(const tb_batch *batch, int body);
tb_transform tb_midway_frame(const tb_batch *batch, int body);

// For the step. They clear the loads and run the `push` hooks; give half a substep's torque; book the work.
void tb_find_loads(tb_batch *batch) TB_PER_ISA(tb_find_loads);
void tb_kick_spins(tb_batch *batch) TB_PER_ISA(tb_kick_spins);
void tb_tally_loads(tb_batch *batch) TB_PER_ISA(tb_tally_loads);

#endif
