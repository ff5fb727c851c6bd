// A pack: a lane's worth of mechanisms of one kind, in the form that the solver works on.
#ifndef TB_SIM_JOINT_PACK_H
#define TB_SIM_JOINT_PACK_H

#include "sim/joint/mechanism.h"
#include "sim/wide_body.h"

typedef struct {
    tw_index reads, writes; // the sink takes the writes of lanes that are idle
    tw_pose pose, end;      // now, and as foreseen for the end of the substep
    tw_motion motion;
    tw_motion mean;       // over a half, for the ledger
    tw_motion joint_kick; // what the joints added in the first half
    tw_vec3 inverse_mass; // along each axis of the world
    tw_symmetric inverse_inertia;
    tw_vec3 principal;    // the inverse inertias that the joints see
    tw_vec3 sway;         // see sway.wide.c
    tw_vec3 earlier_turn; // in a divided substep, the sum of the mean spins of the parts before the last
    tw_mask locked;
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
    tw_float pull;         // N s: the largest recent impulse in half a substep, for weighting light bodies
    tw_float earlier_pull; // before this half
    tw_float actors[TB_AXIS_ACTORS], first_actors[TB_AXIS_ACTORS]; // impulses
    tw_vec3 force, torque;                                         // impulses on a, summed over the step
    tw_float error;
} tw_joint;

typedef struct {
    tw_vec3 linear;     // on a; b takes the opposite
    tw_vec3 angular[2]; // on each body, about its centre
    tw_vec3 turning[2]; // the spin that a unit impulse gives each
    tw_float
        mobility; // the rate from a unit impulse: in a constraint alone, or in an axis under the constraints
    tw_float least_mobility, inverse_pivot;
    tw_float rate;    // of an axis, while they are iterated
    tw_float impulse; // in this half of the substep
    tw_float value;   // a rate going into a solve, and a change of impulse coming out
} tw_row;

typedef struct {
    tw_float at[TB_TILE][TB_TILE];
} tw_tile;

typedef struct {
    const tb_mechanism_kind *kind;
    int first; // of the kind's mechanisms
    int count;
    bool outdated;
    bool locked, sways; // whether any lane may have locks, and added inertia
    tw_mask active;
    tw_mask touching; // has contacts, and so needs a pass on either side of those
    tw_float parts;   // that this substep is divided into
    tw_float substep;
    tw_float work, drive_work; // J in this step: of the joints themselves, and of their motors and drivers
    tw_jointed_body *bodies;
    tw_joint *joints;
    tw_row *rows;
    tw_tile *tiles;
    size_t words; // the tw_floats that those four take up, in one block
} tw_pack;

TW_INLINE tw_row *tw_rows_of_band(const tw_pack *pack, int band) {
    return pack->rows + (ptrdiff_t)band * TB_TILE;
}

TW_INLINE tw_float tw_rate_of(const tw_row *row, const tw_motion *a, const tw_motion *b) {
    return tw_dot(row->linear, tw_subtract(a->linear, b->linear)) +
           (tw_dot(row->angular[0], a->angular) + tw_dot(row->angular[1], b->angular));
}

// On a, in this half.
TW_INLINE tw_vec3 tw_linear_impulse(const tw_pack *pack, const tb_link *link) {
    const tw_row *rows = pack->rows;
    if (link->type <= TB_HINGE)
        return (tw_vec3){rows[link->first_row].impulse, rows[link->first_row + 1].impulse,
                         rows[link->first_row + 2].impulse};
    tw_vec3 sum = tw_zero3();
    for (int k = 0; k < tb_rows_of(link); k++)
        sum = tw_add_scaled(sum, rows[tb_row_of(link, k)].linear, rows[tb_row_of(link, k)].impulse);
    return sum;
}

// The square of the radians by which a body's fastest sway goes on in a substep.
TW_INLINE tw_float tw_sway_phase(const tw_jointed_body *body) {
    tw_vec3 phase = tw_multiply(body->sway, body->principal);
    return tw_max(phase.x, tw_max(phase.y, phase.z));
}

// ---- pack.wide.c ----

// Brings the rigging and its packs up to date.
void tw_prepare_packs(tb_batch *batch) TB_PER_ISA(tw_prepare_packs);

// Copy the joints' state into a pack for a step, and back.
void tw_open_pack(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_open_pack);
void tw_close_pack(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_close_pack);

// Takes in the lanes that have woken. Returns whether any is active.
bool tw_update_activity(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_update_activity);

// ---- rows.wide.c ----

// Sets every row's Jacobian, and every joint's position and error, from the bodies' poses.
void tw_place_rows(tw_pack *pack) TB_PER_ISA(tw_place_rows);

// Sets each row's value to the rate that would bring about the error at the bodies' foreseen poses; for an
// axis, to its mean rate until then.
void tw_foresee_errors(tw_pack *pack) TB_PER_ISA(tw_foresee_errors);

// Once the bodies have moved: takes the hinges' turns into their angles.
void tw_follow_hinges(tw_pack *pack) TB_PER_ISA(tw_follow_hinges);

// ---- system.wide.c and axes.wide.c ----

void tw_factor(tw_pack *pack) TB_PER_ISA(tw_factor);

// Turns the rows' values from rates into the changes of impulse that stop the constraints' and satisfy what
// acts on the axes. Lanes outside `mask` get none.
void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) TB_PER_ISA(tw_solve_rows);

void tw_solve_axes(tw_pack *pack, bool first_half, const tw_mask *mask) TB_PER_ISA(tw_solve_axes);

// ---- sway.wide.c ----

// Takes in the present impulses, and lets the old pulls fade to `kept`.
void tw_note_pulls(tw_pack *pack, float kept) TB_PER_ISA(tw_note_pulls);
void tw_weigh_sway(tw_pack *pack) TB_PER_ISA(tw_weigh_sway);
void tw_damp_sway(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_damp_sway);

// Loads the bodies' poses, and their inertias there.
void tw_load_poses(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_load_poses);

// ---- halves.wide.c, in the order of these calls ----

void tw_load_motions(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_load_motions);

// Sets up the linear system at the bodies' poses.
void tw_pose_pack(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_pose_pack);

// The first half: its warm start, a first pass of Newton's method that shows how hard the joints pull, and
// the other passes for the lanes in `mask`.
void tw_start_half(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_start_half);
void tw_try_half(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_try_half);
void tw_finish_half(tb_batch *batch, tw_pack *pack, const tw_mask *mask) TB_PER_ISA(tw_finish_half);

// The second half: after the move, and again after the contacts.
void tw_second_half(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_second_half);
void tw_relax_half(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_relax_half);

// ---- tally.wide.c ----

// Sums the half's impulses into the joints' forces, and with the bodies' mean motions its work.
void tw_tally_half(const tb_batch *batch, tw_pack *pack, const tb_motion *means) TB_PER_ISA(tw_tally_half);

// ---- parts.wide.c, in the order of these calls ----

void tw_count_parts(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_count_parts);

// Takes the lanes with several parts up to the move of their last.
void tw_divide_substep(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_divide_substep);

// Puts into batch->first_mean what torques need to book their work over all the parts.
void tw_add_earlier_turns(tb_batch *batch, const tw_pack *pack) TB_PER_ISA(tw_add_earlier_turns);

// Gives the bodies their whole substep back.
void tw_rejoin_substep(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_rejoin_substep);

#endif
