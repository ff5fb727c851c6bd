// A pack: a lane's worth of mechanisms of one kind, in the form that the solver works on.
#ifndef TB_SIM_JOINT_PACK_H
#define TB_SIM_JOINT_PACK_H

#include "sim/joint/mechanism.h"
#include "sim/wide_body.h"

// One of the two joints of a rod in a chain. The constants are negated for a rod that is the joint's b, and
// are zero at a free end.
typedef struct {
    tw_float inverse_mass, lever;
    const struct tw_joint *joint;
    int row;
} tw_rod_end;

// In a body and in a joint, what a substep changes comes last, and first of that what the simplest have.
// parts.wide.c saves no more than it must by that order.
typedef struct {
    tw_index reads;
    tw_places from, to; // the same; the sink takes the writes of lanes that are idle
    tw_splitting splitting;
    tw_mask tumbles, locked;
    tw_vec3 turn_locks;
    int rod_axis;                               // see tb_joint_link
    bool some_tumble, some_uneven, some_steady; // of the lanes
    tw_float slenderness;                       // of a rod: 1 less the ratio of its two inertias
    tw_vec3 inverse_mass;                       // along each axis of the world
    tw_float mass;
    tw_vec3 inertia, own_inverse; // about its own axes
    tw_rod_end ends[2];           // in a chain
    // With the system.
    tw_vec3 principal; // the inverse inertias that the joints see
    tw_vec3 sway;      // see sway.wide.c
    tw_symmetric inverse_inertia;
    tw_motion reaction; // what the rows' impulses give it
    tw_vec3 support;    // see tb_carry
    // For this substep.
    tw_motion motion;
    tw_motion start;      // before the kick
    tw_vec3 gravity;      // its half kick
    tw_vec3 compensation; // see tb_carry
    tw_pose pose;
    tw_pose end;                     // as foreseen
    tw_vec3 end_axis;                // of a rod
    tw_float roll;                   // rad/s of a rod about its axis, besides its turn about its momentum
    tw_float roll_sine, roll_cosine; // of half the angle that it rolls in the substep
    tw_matrix axes;                  // at its pose
    tw_vec3 action;                  // its momentum in its own axes, times the substep
    tw_quad wobble;                  // the part of its turn which is not about its momentum
    tw_motion outer;                 // what torques and contacts added in the first half
    tw_vec3 earlier_turn; // in a divided substep, the sum of the mean spins of the parts before the last
    tw_motion first_mean, second_mean; // for the ledger; see tb_batch
    tw_vec3 twist;                     // in a divided substep, the angular impulse of its load in half a part
} tw_jointed_body;

// The rates that an axis's limits allow, and the bounds of their impulses.
typedef struct {
    tw_float slowest, fastest;
    tw_float least_low, most_high;
} tw_limits;

typedef struct tw_joint {
    tw_index numbers;           // in the models
    tb_vec3 moorings[TB_LANES]; // the anchor of an end that is on the ground
    tw_float low, high, max_force, motor_stiffness, motor_damping, stiffness, damping, rest, friction, goal;
    tw_mask is_servo, is_slack;
    bool sprung, driven, rubs; // in some lane
    tw_quad frames[2];         // in the bodies' principal frames; x is the axis
    tw_vec3 anchors[2];        // in the bodies' own axes
    tw_vec3 levers[2];         // the anchors' distances from each of those
    tw_jointed_body *bodies[2];
    // In a chain: which side of the middle it is on, the rod that it shares with the next joint, and the
    // factors of that rod's inverse inertia and of unity in the rate at one from an impulse at the other.
    int branch;
    const tw_jointed_body *shared;
    tw_float shared_levers, shared_inverse_mass;
    tw_float tolerance; // m
    // For this step.
    tw_vec3 span; // from b's position to a's
    tw_mask holds;
    // For this half of a substep.
    tw_vec3 arms[2];       // from each body's centre to where it is pushed
    tw_float pull;         // N s: the largest recent impulse in half a substep, for weighting light bodies
    tw_float next_pull;    // with what this half has tried
    tw_vec3 force, torque; // impulses on a, summed over the step
    // Only for joints with axes.
    tw_matrix axes;            // of b's frame, in the world; for a distance joint, x runs along it
    tw_float position, turned; // `turned` is a hinge's, in this step
    tw_float cosine, sine;
    tw_float give; // of a distance joint in a loop: the rate at which a unit impulse stretches it
    tw_float actors[TB_AXIS_ACTORS], first_actors[TB_AXIS_ACTORS]; // impulses
} tw_joint;

// How one axis's impulse changes the rate of another.
typedef struct {
    const tw_float *entry;
    tw_float *rate;
} tw_tie;

// A row along a joint's free axis.
typedef struct {
    tw_joint *joint;
    ptrdiff_t row;
    tw_tie *ties, *ties_end;
    tw_float mobility, mass; // the change of its rate for a unit impulse, and the inverse
    // Within a solve.
    tw_float rate; // with every impulse so far
    tw_float change;
    tw_limits limits;
} tw_axis;

// What the impulses that a half has tried do to the bodies. The sums are for parts.wide.c, and so are left
// out if every lane touches something.
typedef struct {
    tw_float phase;   // the highest tw_sway_phase
    tw_float load;    // of the sways
    tw_float error;   // of the sways times the squares of the spins
    tw_float kinetic; // twice the energy
} tw_trial;

typedef struct {
    const tb_mechanism_kind *kind;
    int first; // of the kind's mechanisms
    int count;
    bool outdated;
    bool locked, breakable; // whether any lane may have locks, and a breaking load
    bool posed;             // the system is that of the bodies' poses and the joints' pulls
    bool reacted;           // and the bodies' reactions are those of that system and the impulses
    bool uncounted;         // a tree's impulses lack those of its latest solves
    bool pushed;            // the bodies' `outer` is in use in this substep
    bool lone;              // it has taken this step by itself
    tw_index worlds;
    tw_mask active;
    tw_mask touching;   // has contacts, and so needs a pass on either side of those
    tw_mask open;       // has a joint whose foreseen error is beyond its tolerance
    tw_mask unfinished; // its axes ran out of sweeps in its latest solve
    tw_mask damped;     // has added inertia
    tw_mask spared;     // divides this substep so as not to be damped
    tw_trial trial;
    tw_float parts; // that this substep is divided into
    tw_float substep;
    tw_float softness;         // TW_LOOP_SOFTNESS, for a part of a substep
    tw_float work, drive_work; // J in this step: of the joints themselves, and of their motors and drivers
    tw_jointed_body *bodies;
    tw_joint *joints;
    tw_axis *axes, *axes_end;
    // For each row.
    tw_float *values;   // a rate going into a solve, and a change of impulse coming out
    tw_float *impulses; // in this half of the substep
    tw_float
        *mobilities;   // the rate from a unit impulse: alone, or for an axis of a tree under the constraints
    tw_float *spare;   // the least mobility while the system is factored
    tw_float *entries; // of the panels; once factored, the diagonal holds the inverse pivots
    tw_float *yields;  // the rate at which a row gives way to a unit impulse of its own
    // For a tree.
    struct tw_limb *limbs; // one for each dynamic body, then one for the world
    struct tw_share *shares;
} tw_pack;

// Newton's method ends once each joint is within this share of its size, and this many radians.
#define TW_JOINT_TOLERANCE 1e-5F

// In a loop, a row yields at this share of the rate that its impulse would give it alone.
#define TW_LOOP_SOFTNESS 1e-4F

// Beyond this phase a sway is damped; see sway.wide.c.
#define TW_MOST_SWAY 3.0F

#define TW_EACH_BODY(body, count)                                                                            \
    for (tw_jointed_body * (body) = pack->bodies, *const past = (body) + (count); (body) < past; (body)++)

TW_INLINE tw_motion tw_add_motions(tw_motion a, tw_motion b) {
    return (tw_motion){tw_add(a.linear, b.linear), tw_add(a.angular, b.angular)};
}

TW_INLINE tw_symmetric tw_add_symmetric(tw_symmetric a, tw_symmetric b) {
    return (tw_symmetric){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

// The impulse of a joint's axis row.
TW_INLINE tw_float tw_sum_actors(const tw_joint *joint) {
    const tw_float *actors = joint->actors;
    return actors[0] + actors[1] + actors[2] + actors[3] + actors[4];
}

// ---- pack.wide.c ----

// Brings the rigging and its packs up to date.
void tw_prepare_packs(tb_batch *batch) TB_PER_ISA(tw_prepare_packs);

// ---- states.wide.c ----

// Copies in the state of the idle lanes that are awake, which become active. Returns whether there were any.
bool tw_take_in_woken(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_take_in_woken);

// Copies it back, at the end of a step.
void tw_close_pack(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_close_pack);

// ---- bodies.wide.c ----

// Those of the dynamic bodies in `lanes`, and of all the others.
void tw_load_poses(tb_batch *batch, tw_pack *pack, const tw_mask *lanes) TB_PER_ISA(tw_load_poses);

// For a pack that will kick its own bodies.
void tw_load_unkicked(const tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_load_unkicked);

// Both start a substep: from the batch after its kick, or from the pack if nothing else has changed them.
// With `current`, the pack holds the motions as they were before the kick.
void tw_load_kicked(const tb_batch *batch, tw_pack *pack, bool current) TB_PER_ISA(tw_load_kicked);
void tw_kick_bodies(tw_pack *pack) TB_PER_ISA(tw_kick_bodies);

// Takes in what contacts have done since the motions were stored.
void tw_load_motions(const tb_batch *batch, tw_pack *pack, bool first_half) TB_PER_ISA(tw_load_motions);
void tw_store_motions(tb_batch *batch, const tw_pack *pack) TB_PER_ISA(tw_store_motions);

// Sets where the bodies would end the substep. A `rough` forecast serves to find errors, but not for the
// move.
void tw_foresee_poses(tw_pack *pack, bool rough) TB_PER_ISA(tw_foresee_poses);

// Puts them there, and repeats the part of the first half's change of velocity that was not the joints'.
void tw_move_bodies(tw_pack *pack, bool ledger) TB_PER_ISA(tw_move_bodies);
void tw_store_moves(tb_batch *batch, const tw_pack *pack) TB_PER_ISA(tw_store_moves);

// ---- rows.wide.c ----

// Sets every joint's arms, axes and position from the bodies' poses. If they have `moved`, the hinges'
// turns are taken into their angles.
void tw_place_joints(tw_pack *pack, bool moved) TB_PER_ISA(tw_place_joints);

// Sets each row's value to the rate that would bring about the error at the bodies' foreseen poses; for an
// axis, to its mean rate until then. Notes which lanes are open.
void tw_foresee_errors(tw_pack *pack) TB_PER_ISA(tw_foresee_errors);

// The distance of a joint's anchors from where they belong.
tw_float tw_joint_error(const tb_joint_link *link, const tw_joint *joint) TB_PER_ISA(tw_joint_error);

// Sets each row's value to its rate.
void tw_measure_rates(tw_pack *pack) TB_PER_ISA(tw_measure_rates);

// Gives the bodies these impulses, one for each row.
void tw_apply_rows(tw_pack *pack, const tw_float *impulses) TB_PER_ISA(tw_apply_rows);

// Sets the bodies' reactions, if the pack has not `reacted`, and adds them to their motions.
void tw_react(tw_pack *pack) TB_PER_ISA(tw_react);

// ---- matrix.wide.c, system.wide.c and axes.wide.c ----

void tw_assemble(tw_pack *pack) TB_PER_ISA(tw_assemble);
void tw_factor(tw_pack *pack) TB_PER_ISA(tw_factor);

// The end of that, once the constraints are eliminated.
void tw_factor_axes(tw_pack *pack) TB_PER_ISA(tw_factor_axes);

// Turns the rows' values from rates into the changes of impulse that stop the constraints' and satisfy what
// acts on the axes, and adds those to the impulses. Lanes outside `mask` get none.
void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) TB_PER_ISA(tw_solve_rows);

// The same at the start of the second half, where the rates lack the impulses, and which it sets afresh.
void tw_solve_afresh(tw_pack *pack) TB_PER_ISA(tw_solve_afresh);

// The same for the constraints alone. The axes' values become zero, and the impulses are left as they are.
void tw_solve_constraints(tw_pack *pack, const tw_mask *mask) TB_PER_ISA(tw_solve_constraints);

// With `afresh`, the rates lack what acts on the axes, and the values that come out include it.
void tw_solve_axes(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask)
    TB_PER_ISA(tw_solve_axes);

// ---- limb.wide.c and the files named after it ----

void tw_tie_limbs(tw_pack *pack) TB_PER_ISA(tw_tie_limbs);

// For a tree: tw_assemble and tw_factor.
void tw_factor_tree(tw_pack *pack) TB_PER_ISA(tw_factor_tree);

// tw_solve_rows or tw_solve_afresh, which also gives the bodies the changes. The values are used up, and
// the constraints' impulses are left uncounted.
void tw_correct_tree(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask)
    TB_PER_ISA(tw_correct_tree);

// Adds those, if there are any, to their rows of `impulses`. It must come before the system changes.
void tw_count_impulses(tw_pack *pack, tw_float *impulses) TB_PER_ISA(tw_count_impulses);

void tw_solve_tree_constraints(tw_pack *pack, const tw_mask *mask) TB_PER_ISA(tw_solve_tree_constraints);

// ---- sway.wide.c ----

// All three set the sways: from the next pulls that the present impulses give, which also sets the trial;
// from the pulls, once those have taken in the half's impulses; and from the pulls as they are.
void tw_try_pulls(tw_pack *pack) TB_PER_ISA(tw_try_pulls);
void tw_settle_pulls(tw_pack *pack) TB_PER_ISA(tw_settle_pulls);
void tw_weigh_sway(tw_pack *pack) TB_PER_ISA(tw_weigh_sway);

// Sets the bodies' inertias from their axes and sways.
void tw_find_inertias(tw_pack *pack) TB_PER_ISA(tw_find_inertias);
void tw_damp_sway(tw_pack *pack) TB_PER_ISA(tw_damp_sway);

// ---- chain.wide.c ----

// Sets the sways and the principal inertias, and factors the system. A chain does not keep its arms.
void tw_pose_chain(tw_pack *pack) TB_PER_ISA(tw_pose_chain);

// tw_start_lone_half, for a pack that has `reacted` and is not damped.
void tw_start_chain(tw_pack *pack) TB_PER_ISA(tw_start_chain);

// tw_react_in_chain and tw_start_chain at once.
void tw_restart_chain(tw_pack *pack) TB_PER_ISA(tw_restart_chain);

// A pass of Newton's method from the foreseen poses, tw_try_pulls and an exact forecast.
void tw_try_chain(tw_pack *pack) TB_PER_ISA(tw_try_chain);

// The lanes that tw_foresee_errors would find open, to within rounding.
tw_mask tw_find_open_chains(const tw_pack *pack) TB_PER_ISA(tw_find_open_chains);

// After the move: settles the pulls, poses the chain, and finds the second half's impulses.
void tw_stop_chain_opening(tw_pack *pack) TB_PER_ISA(tw_stop_chain_opening);

// Sets the rods' reactions, and adds them to their motions.
void tw_react_in_chain(tw_pack *pack) TB_PER_ISA(tw_react_in_chain);

// ---- jolt.wide.c ----

// Takes out of the first half's impulses what only answers a blow to the bodies. Their motion stays the same.
void tw_set_jolts_apart(tw_pack *pack, const tw_mask *mask, bool ledger) TB_PER_ISA(tw_set_jolts_apart);

// ---- halves.wide.c, in the order of these calls ----

// Sets up the linear system at the bodies' poses.
void tw_pose_pack(tw_pack *pack) TB_PER_ISA(tw_pose_pack);

// The first half: its warm start, a first pass of Newton's method, from foreseen poses, that shows how hard
// the joints pull, and the other passes for the lanes in `mask`.
void tw_start_half(tw_pack *pack) TB_PER_ISA(tw_start_half);
void tw_try_half(tw_pack *pack, bool ledger) TB_PER_ISA(tw_try_half);
void tw_finish_half(tw_pack *pack, const tw_mask *mask) TB_PER_ISA(tw_finish_half);

// For a pack that nothing else reaches: the kick, tw_start_half and a rough forecast.
void tw_start_lone_half(tw_pack *pack) TB_PER_ISA(tw_start_lone_half);

// The move and the second half, which is corrected after the contacts.
void tw_second_half(tw_pack *pack, bool ledger) TB_PER_ISA(tw_second_half);
void tw_relax_half(tw_pack *pack) TB_PER_ISA(tw_relax_half);

// For a lone pack: the second half, its tally, and the start of the next substep.
void tw_go_on_alone(tw_pack *pack, bool ledger) TB_PER_ISA(tw_go_on_alone);

// ---- tally.wide.c ----

// Sums the half's impulses into the joints' forces, and for the ledger their work.
void tw_tally_half(tw_pack *pack, bool first_half, bool ledger) TB_PER_ISA(tw_tally_half);

// The same for impulses in the rows' values, which took the bodies from `second_mean` to `motion`.
void tw_tally_jolt(tw_pack *pack, bool ledger) TB_PER_ISA(tw_tally_jolt);

// ---- parts.wide.c, in the order of these calls ----

void tw_count_parts(tw_pack *pack) TB_PER_ISA(tw_count_parts);

// Takes the lanes with several parts up to the move of their last.
void tw_divide_substep(tb_batch *batch, tw_pack *pack) TB_PER_ISA(tw_divide_substep);

// Puts into batch->first_mean what torques need to book their work over all the parts.
void tw_add_earlier_turns(tb_batch *batch, const tw_pack *pack) TB_PER_ISA(tw_add_earlier_turns);

// Gives the lanes their whole substep back.
void tw_rejoin_substep(tw_pack *pack) TB_PER_ISA(tw_rejoin_substep);

#endif
