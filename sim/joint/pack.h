// A pack: a lane's worth of mechanisms of one kind, in the form that the solver works on.
#ifndef TB_SIM_JOINT_PACK_H
#define TB_SIM_JOINT_PACK_H

#include "sim/joint/mechanism.h"
#include "sim/wide_body.h"

typedef struct {
    tw_index reads, writes; // the sink takes the writes of lanes that are idle
    tw_pose pose, end;      // now, and as foreseen for the end of the substep
    tw_motion motion;
    tw_motion joint_kick; // what the joints added in the first half
    tw_vec3 inverse_mass; // along each axis of the world
    tw_symmetric inverse_inertia;
    tw_vec3 principal; // the inverse inertias that the joints see
    tw_vec3 sway;      // see weigh_sway in solve.wide.c
} tw_jointed_body;

typedef struct {
    // Constant.
    tw_vec3 anchors[2]; // in the bodies' principal frames
    tw_vec3 levers[2];  // the anchors' distances from each principal axis
    tw_quad frames[2];  // likewise; x is the axis
    tw_float low, high, max_force, motor_stiffness, motor_damping, stiffness, damping, rest, friction;
    tw_mask is_servo;
    tb_vec3 moorings[TB_LANES]; // the anchor of an end that is on the ground
    // For this step.
    tw_mask holds;
    tw_vec3 span; // from b's position to a's
    tw_float goal;
    // For this half of a substep.
    tw_float position, turned; // `turned` is a hinge's, in this step
    tw_float cosine, sine;
    tw_float pull; // N s: the largest recent impulse in half a substep, for weighting light bodies
    tw_float actors[TB_AXIS_ACTORS], first_actors[TB_AXIS_ACTORS]; // impulses
    tw_vec3 force, torque;                                         // impulses on a, summed over the step
    tw_float error;
} tw_joint;

typedef struct {
    tw_vec3 linear;     // on a; b takes the opposite
    tw_vec3 angular[2]; // on each body, about its centre
    tw_vec3 turning[2]; // the spin that a unit impulse gives each
    tw_float inverse_pivot;
    tw_float impulse; // in this half of the substep
    tw_float value;   // a rate going into a solve, and a change of impulse coming out
} tw_row;

typedef struct {
    const tb_mechanism_kind *kind;
    int first; // of the kind's mechanisms
    int count;
    bool outdated;
    tw_mask active;
    tw_float substep;
    tw_float work, drive_work; // J in this step: of the joints themselves, and of their motors and drivers
    tw_jointed_body *bodies;
    tw_joint *joints;
    tw_row *rows;
    tw_float *matrix, *spare_row;
} tw_pack;

// Brings the rigging and its packs up to date.
void tw_prepare_packs(tb_batch *batch) TB_PER_ISA(tw_prepare_packs);

// Copy the joints' state into a pack for a step, and back.
void tw_open_pack(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_open_pack);
void tw_close_pack(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_close_pack);

// Takes in the lanes that have woken. Returns whether any is active.
bool tw_update_activity(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_update_activity);

// Sets every row's Jacobian, and every joint's position and error, from the bodies' poses.
void tw_place_rows(tw_pack *pack) TB_PER_ISA(tw_place_rows);

// Sets each row's value to the rate that would bring about the error at the bodies' foreseen poses; for an
// axis, to its mean rate until then.
void tw_foresee_errors(tw_pack *pack) TB_PER_ISA(tw_foresee_errors);

// Once the bodies have moved: takes the hinges' turns into their angles.
void tw_follow_hinges(tw_pack *pack) TB_PER_ISA(tw_follow_hinges);

void tw_factor(tw_pack *pack) TB_PER_ISA(tw_factor);

// Turns the rows' values from rates into the changes of impulse that stop the constraints' and satisfy what
// acts on the axes. Lanes outside `mask` get none.
void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) TB_PER_ISA(tw_solve_rows);

#endif
