// Dividing a substep into parts, for a mechanism that whips.
//
// A body that turns at w under a pull F at arm r has its energy misjudged by about h^2 F r w^2 / 8. That
// comes back as the motion goes on, unless the pull changes within a substep, as when a chain snaps straight.
// Where it is large, a mechanism that touches nothing and hangs from nothing that moves takes the substep in
// parts. Its lane goes through the usual passes with a shorter substep: alone at first, and with the other
// lanes from the last part's move on.
#include "sim/joint/rows.h"

enum { MOST_PARTS = 16 };

// The error that is borne, as a share of the kinetic energy.
#define BORNE 1e-3F
// The share of F r that counts along with that, so that a trembling load is left alone.
#define LOAD_SHARE 0.02F
// The share of the error borne that may be damped away, which unlike the rest does not come back.
#define DAMPED_SHARE 1e-3F
// The phase that a sway is then brought down to.
#define SWAY_IN_PARTS 0.5F
// See phase_of_rods. The steps are unstable from 4 on, and a jerk can raise it many times over.
#define MOST_PHASE 0.25F

// A rod or a taut rope has no inertia, and its pull makes its two ends sway across it. This is the square of
// the radians by which that can go on in a substep, were they in a row of such joints.
static tw_float phase_of_rods(const tw_pack *pack) {
    tw_float most = tw_zero();
    for (int i = 0; pack->kind->slides && i < pack->kind->link_count; i++) {
        const tb_joint_link *link = &pack->kind->links[i];
        const tw_joint *joint = &pack->joints[i];
        if (link->type != TB_DISTANCE_JOINT)
            continue;
        tw_float pull = link->rows ? pack->impulses[link->first_row] : joint->actors[TB_HIGH_LIMIT];
        tw_float mobility =
            tw_inverse(pack->bodies[link->bodies[0]].mass) + tw_inverse(pack->bodies[link->bodies[1]].mass);
        most = tw_max(most, 4 * pack->substep * tw_abs(pull) * mobility /
                                tw_max(joint->position, joint->tolerance));
    }
    return most;
}

// The phase of the fastest sway that a whole substep would damp, if that would cost more than is borne and
// parts can follow it.
static tw_float phase_of_damped(const tw_pack *pack, tw_float borne) {
    tw_float most = tw_zero(), lost = tw_zero();
    if (!tw_any(pack->damped | (pack->trial.phase > TW_MOST_SWAY)))
        return most;
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        tw_float phase = tw_sway_phase(body, &body->own_inverse);
        lost += tw_keep(phase > TW_MOST_SWAY, tw_dot(body->sway, tw_spin_squares(body)));
        most = tw_max(most, phase);
    }
    return tw_keep((lost > DAMPED_SHARE * borne) & (most < MOST_PARTS * MOST_PARTS * SWAY_IN_PARTS), most);
}

void tw_count_parts(tw_pack *pack) {
    tw_mask free = pack->active & ~pack->touching;
    pack->parts = tw_splat(1);
    if (pack->kind->towed || !tw_any(free))
        return;
    const tw_float error = pack->trial.error, kinetic = pack->trial.kinetic, load = pack->trial.load;
    tw_float borne = 8 * BORNE * (0.5F * kinetic + (LOAD_SHARE / 2) * load / (pack->substep * pack->substep));
    tw_float sway = phase_of_damped(pack, borne),
             phase = tw_max(phase_of_rods(pack), sway * (MOST_PHASE / SWAY_IN_PARTS));
    pack->spared = sway > 0;
    for (int parts = 1; parts < MOST_PARTS; parts *= 2)
        pack->parts = tw_select(
            free & ((error > (float)(parts * parts) * borne) | (phase > (float)(parts * parts) * MOST_PHASE)),
            tw_splat(2 * (float)parts), pack->parts);
}

// Scales all that is measured in substeps. The factors are powers of two, so undoing it is exact.
static void scale_substep(tw_pack *pack, const tw_float *factors) {
    const tb_mechanism_kind *kind = pack->kind;
    pack->substep *= *factors;
    pack->softness /= *factors * *factors;
    pack->posed = false;
    for (int i = 0; i < kind->row_count; i++)
        pack->impulses[i] *= *factors;
    for (int i = 0; i < kind->link_count; i++) {
        pack->joints[i].pull *= *factors;
        for (int actor = 0; kind->links[i].axis_row >= 0 && actor < TB_AXIS_ACTORS; actor++)
            pack->joints[i].actors[actor] *= *factors;
    }
    for (tw_jointed_body *body = pack->bodies; body < pack->bodies + kind->dynamic_count; body++)
        body->gravity = tw_scale(body->gravity, *factors);
}

// Puts the bodies back as they were before the kick. With no contacts, the outer kick is that of a torque.
static void take_back_kick(tw_pack *pack, float share) {
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        body->motion = body->start;
        body->earlier_turn = tw_zero3();
        if (pack->pushed)
            body->twist =
                tw_scale(tw_select3(body->tumbles, tw_through_body(body, body->inertia, body->outer.angular),
                                    body->outer.angular),
                         tw_splat(share));
    }
}

// Impulses that were tried on added inertia would throw the true inertia far off.
static void forget_damped_trial(tw_pack *pack) {
    const tw_mask kept = ~(pack->spared & pack->damped);
    for (int i = 0; i < pack->kind->row_count; i++)
        pack->impulses[i] = tw_keep(kept, pack->impulses[i]);
    for (const tw_axis *axis = pack->axes; axis < pack->axes_end; axis++)
        for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
            axis->joint->actors[actor] = tw_keep(kept, axis->joint->actors[actor]);
}

static void first_half(const tb_batch *batch, tw_pack *pack) {
    bool pushed = pack->pushed;
    tw_kick_bodies(pack);
    pack->pushed = pushed;
    TW_EACH_BODY (body, pushed ? pack->kind->dynamic_count : 0) {
        body->outer = (tw_motion){
            tw_zero3(),
            tw_select3(body->tumbles, tw_through_body(body, body->own_inverse, body->twist), body->twist)};
        body->motion.angular = tw_add(body->motion.angular, body->outer.angular);
    }
    tw_start_half(pack);
    tw_foresee_poses(pack, true);
    tw_try_half(pack, batch->watch.ledger);
    tw_finish_half(pack, &pack->active);
}

// The sum of the mean spins of a part's halves.
TW_INLINE tw_vec3 turn_of_part(const tw_jointed_body *body) {
    return tw_add(body->first_mean.angular, tw_mean(body->second_mean.angular, body->motion.angular));
}

static void second_half(tw_pack *pack, bool ledger) {
    tw_second_half(pack, ledger);
    tw_tally_half(pack, false, ledger);
    for (int i = 0; ledger && i < pack->kind->dynamic_count; i++)
        pack->bodies[i].earlier_turn = tw_add(pack->bodies[i].earlier_turn, turn_of_part(&pack->bodies[i]));
}

// Saves a run of tw_floats; or, given `lanes`, puts back all the others. Returns the room that is left.
TW_INLINE tw_float *keep_run(void *first, const void *end, tw_float *saved, const tw_mask *lanes) {
    const tw_mask taken = lanes ? *lanes : (tw_mask){0};
    TW_UNROLL(4)
    for (tw_float *word = first; word < (const tw_float *)end; word++, saved++)
        if (lanes)
            *word = tw_select(taken, *word, *saved);
        else
            *saved = *word;
    return saved;
}

// The same for all that the move and the second half need. They make the system anew.
TW_INLINE void keep_state(tw_pack *pack, tw_float *saved, const tw_mask *lanes) {
    saved = keep_run(pack->impulses, pack->impulses + pack->kind->row_count, saved, lanes);
    TW_EACH_BODY (body, pack->kind->body_count)
        saved = keep_run(&body->motion,
                         pack->pushed      ? (void *)&body->first_mean
                         : tw_is_rod(body) ? (void *)&body->axes.y
                                           : &body->outer,
                         saved, lanes);
    TW_EACH_LINK (link, joint)
        saved = keep_run(joint->arms, link->type == TB_POINT_JOINT ? (void *)&joint->torque : joint + 1,
                         saved, lanes);
}

// The other lanes compute along, and are then put back as they were.
static void take_parts(tb_batch *batch, tw_pack *pack, int parts) {
    tb_rigging *rigging = batch->rigging;
    tw_mask lanes = pack->parts == (float)parts;
    tw_pack before = *pack;
    tw_float shrink = tw_select(lanes, tw_splat(1 / (float)parts), tw_splat(1));
    TB_RESERVE(rigging->spare, (char *)pack->mobilities - (char *)pack->bodies);
    keep_state(pack, (tw_float *)rigging->spare.items, NULL);

    pack->active = lanes;
    take_back_kick(pack, 1 / (float)parts);
    forget_damped_trial(pack);
    scale_substep(pack, &shrink);
    tw_pose_pack(pack);
    for (int part = 1; part < parts; part++) {
        first_half(batch, pack);
        second_half(pack, batch->watch.ledger);
    }
    first_half(batch, pack);

    keep_state(pack, (tw_float *)rigging->spare.items, &lanes);
    pack->active = before.active;
    pack->damped = before.damped;
    pack->work = tw_select(lanes, pack->work, before.work);
    pack->drive_work = tw_select(lanes, pack->drive_work, before.drive_work);
}

void tw_divide_substep(tb_batch *batch, tw_pack *pack) {
    for (int parts = 2; parts <= MOST_PARTS; parts *= 2)
        if (tw_any(pack->parts == (float)parts))
            take_parts(batch, pack, parts);
}

void tw_add_earlier_turns(tb_batch *batch, const tw_pack *pack) {
    tw_mask divided = pack->parts > 1;
    for (int i = 0; batch->watch.ledger && tw_any(divided) && i < pack->kind->dynamic_count; i++) {
        const tw_jointed_body *body = &pack->bodies[i];
        tw_vec3 whole = tw_scale(tw_add(body->earlier_turn, turn_of_part(body)), 1 / pack->parts),
                first = tw_subtract(whole, tw_mean(body->second_mean.angular, body->motion.angular));
        TW_WRITE(batch->first_mean, &body->to, spin,
                 (tw_quad){tw_select3(divided, first, body->first_mean.angular), tw_zero()});
    }
}

void tw_rejoin_substep(tw_pack *pack) {
    if (tw_any(pack->parts > 1))
        scale_substep(pack, &pack->parts);
}
