// The motion of a mechanism's bodies. Their pack moves them, where tb_move does all others.
#include "sim/joint/rows.h"

TW_INLINE tw_mask differ(tw_vec3 a, tw_vec3 b) {
    return (a.x != b.x) | (a.y != b.y) | (a.z != b.z);
}

TW_INLINE void set_pose(tw_jointed_body *body, tw_pose pose) {
    body->pose = pose;
    if (tw_is_rod(body))
        body->axes.x = TW_BY_AXIS(body, tw_rod_direction, pose.rotation);
    else
        body->axes = tw_axes(pose.rotation);
}

// Joints change a body's momentum all the time, so it is found from the spin and its rotor stays empty.
TW_INLINE void empty_rotor(tb_rotor *rotors, const tw_jointed_body *body) {
    TW_UNROLL(16)
    for (int lane = 0; lane < TB_LANES; lane++)
        rotors[tw_body_at(&body->to, lane)] = (tb_rotor){0};
}

void tw_load_poses(tb_batch *batch, tw_pack *pack, const tw_mask *lanes) {
    const tb_mechanism_kind *kind = pack->kind;
    const bool all = !tw_any(pack->active & ~*lanes);
    tw_mask changed = {0};
    TW_EACH_BODY (body, kind->body_count) {
        tw_pose pose = tw_read_pose(batch->pose, &body->from);
        if (body >= pack->bodies + kind->dynamic_count)
            body->end = pose;
        else if (!all)
            pose = (tw_pose){tw_select3(*lanes, pose.shift, body->pose.shift),
                             tw_select4(*lanes, pose.rotation, body->pose.rotation)};
        changed |=
            differ(pose.rotation.v, body->pose.rotation.v) | (pose.rotation.w != body->pose.rotation.w);
        if (kind->slides)
            changed |= differ(pose.shift, body->pose.shift);
        set_pose(body, pose);
    }
    TW_EACH_BODY (body, tw_any(*lanes) ? kind->dynamic_count : 0)
        empty_rotor(batch->rotor, body);
    pack->posed &= !tw_any(changed & pack->active);
}

void tw_load_unkicked(const tb_batch *batch, tw_pack *pack) {
    TW_EACH_BODY (body, pack->kind->body_count) {
        body->motion = tw_read_motion(batch->motion, &body->from);
        body->gravity = TW_READ(batch->constants, &body->from, half_kick).v;
    }
}

void tw_load_kicked(const tb_batch *batch, tw_pack *pack, bool current) {
    const tw_jointed_body *const others = pack->bodies + pack->kind->dynamic_count;
    pack->pushed = true;
    TW_EACH_BODY (body, pack->kind->body_count) {
        const tw_motion motion = tw_read_motion(batch->motion, &body->from);
        if (body < others) {
            body->start = current ? body->motion : tw_read_motion(batch->unkicked, &body->from);
            if (!current)
                body->gravity = TW_READ(batch->constants, &body->from, half_kick).v;
            body->outer = (tw_motion){tw_subtract(motion.linear, tw_add(body->start.linear, body->gravity)),
                                      tw_subtract(motion.angular, body->start.angular)};
        }
        body->motion = motion;
    }
}

void tw_kick_bodies(tw_pack *pack) {
    pack->pushed = false;
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        body->start = body->motion;
        body->motion.linear = tw_add(body->motion.linear, body->gravity);
    }
}

void tw_load_motions(const tb_batch *batch, tw_pack *pack, bool first_half) {
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        tw_motion motion = tw_read_motion(batch->motion, &body->from);
        if (first_half)
            body->outer =
                (tw_motion){tw_add(body->outer.linear, tw_subtract(motion.linear, body->motion.linear)),
                            tw_add(body->outer.angular, tw_subtract(motion.angular, body->motion.angular))};
        body->motion = motion;
    }
}

void tw_store_motions(tb_batch *batch, const tw_pack *pack) {
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        tw_write_motion(batch->motion, &body->to, body->motion);
}

// Without what the joints' rounding has put about locked axes.
TW_INLINE tw_vec3 free_spin(const tw_pack *pack, const tw_jointed_body *body) {
    tw_vec3 spin = body->motion.angular;
    return pack->locked ? tw_subtract(spin, tw_multiply(spin, body->turn_locks)) : spin;
}

static __attribute__((noinline)) void turn_far(const tw_vec3 *turn, tw_quad *rotation) {
    *rotation = tw_turn(*turn);
}

// As tw_turn, with the rare path kept out of the loops.
TW_INLINE void set_turn(tw_quad *rotation, tw_vec3 turn) {
    *rotation = tw_small_turn(turn);
    if (__builtin_expect(tw_any(tw_dot(turn, turn) > 1), 0))
        turn_far((tw_vec3[]){turn}, rotation);
}

static void wobble_unevenly(tw_jointed_body *body) {
    const tw_splitting *rates = &body->splitting;
    tw_quad first, second, third;
    set_turn(&first, tw_multiply(body->action, rates->outer));
    tw_vec3 action = tw_unrotate(first, body->action);
    set_turn(&second, tw_multiply(action, rates->inner));
    set_turn(&third, tw_multiply(tw_unrotate(second, action), rates->outer));
    body->wobble = tw_compose(tw_compose(first, second), third);
}

// As `move` and `tumble` in sim/solve/motion.wide.c, but a body tumbles in its own axes. Each body's sums
// wait on one another, so they are split among several loops, in which the processor can overlap the bodies.
static void foresee_tumbles(tw_pack *pack, int count) {
    TW_EACH_BODY (body, count) {
        if (tw_is_rod(body) || !body->some_tumble)
            continue;
        set_turn(&body->end.rotation, tw_scale(body->action, body->splitting.middle));
        if (body->some_uneven)
            wobble_unevenly(body);
        else
            set_turn(&body->wobble, tw_multiply(body->action, body->splitting.inner));
    }
    TW_EACH_BODY (body, count) {
        if (tw_is_rod(body))
            continue;
        if (body->some_tumble)
            body->end.rotation =
                tw_compose(tw_compose(body->pose.rotation, body->end.rotation), body->wobble);
        if (!body->some_steady)
            continue;
        tw_quad turn;
        set_turn(&turn, tw_scale(free_spin(pack, body), pack->substep));
        body->end.rotation =
            tw_select4(body->tumbles, body->end.rotation, tw_compose(turn, body->pose.rotation));
    }
}

void tw_foresee_poses(tw_pack *pack, bool rough) {
    const tw_float substep = pack->substep;
    const int count = pack->kind->towed ? pack->kind->body_count : pack->kind->dynamic_count;
    int rods = 0;
    TW_EACH_BODY (body, count) {
        body->end.shift = tw_add_scaled(body->pose.shift, body->motion.linear, substep);
        rods += tw_is_rod(body);
        if (tw_is_rod(body) && rough)
            tw_aim_rod(body, body->motion.angular, substep);
        else if (tw_is_rod(body))
            tw_find_turns_of_rod(body, body->motion.angular, substep);
        else if (body->some_tumble)
            body->action =
                tw_scale(tw_multiply(body->inertia, tw_unapply(body->axes, body->motion.angular)), substep);
    }
    TW_EACH_BODY (body, rods && !rough ? count : 0)
        if (tw_is_rod(body))
            TW_BY_AXIS(body, tw_turn_rod, body);
    if (rods < count)
        foresee_tumbles(pack, count);
}

// Both turn a body to its end, and return its spin there.
TW_INLINE tw_vec3 move_rod(tw_jointed_body *body) {
    tw_vec3 change = tw_subtract(body->end_axis, body->axes.x);
    body->pose.rotation = body->end.rotation;
    body->axes.x = body->end_axis;
    return tw_add_scaled(body->motion.angular, change, body->roll);
}

// The change of spin is the difference of two that are rounded alike, so that the rounding of an inertia
// times its inverse cannot add up.
TW_INLINE tw_vec3 move_other(const tw_pack *pack, tw_jointed_body *body, tw_float rate) {
    tw_vec3 before = tw_apply(body->axes, tw_multiply(body->own_inverse, body->action));
    body->pose.rotation = tw_renormalize(body->end.rotation);
    body->axes = tw_axes(body->pose.rotation);
    if (!body->some_tumble)
        return free_spin(pack, body);
    tw_vec3 after =
        tw_apply(body->axes, tw_multiply(body->own_inverse, tw_unrotate(body->wobble, body->action)));
    return tw_add_scaled(free_spin(pack, body), tw_subtract(after, before), tw_keep(body->tumbles, rate));
}

// What rounding leaves out of both kicks is carried on, so that flight keeps a true parabola.
TW_INLINE void repeat_kick(tw_jointed_body *body, tw_vec3 outer) {
    tw_vec3 solved = body->motion.linear, gravity = body->gravity,
            kicked = tw_add(body->start.linear, gravity),
            lost = tw_subtract(gravity, tw_subtract(kicked, body->start.linear));
    tw_vec3 change = tw_add(tw_add(gravity, outer), tw_add(lost, body->compensation));
    body->support = tw_subtract(solved, kicked);
    body->motion.linear = tw_add(solved, change);
    body->compensation = tw_subtract(change, tw_subtract(tw_add(solved, change), solved));
}

// As in tb_move.
static void note_means(tw_pack *pack) {
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        body->first_mean =
            (tw_motion){tw_mean(body->start.linear, tw_subtract(body->motion.linear, body->gravity)),
                        tw_mean(body->start.angular, free_spin(pack, body))};
        body->second_mean.linear = tw_add(body->motion.linear, body->gravity);
    }
}

void tw_move_bodies(tw_pack *pack, bool ledger) {
    const tw_float rate = 1 / pack->substep;
    const int dynamic_count = pack->kind->dynamic_count;
    if (ledger)
        note_means(pack);
    TW_EACH_BODY (body, dynamic_count) {
        body->pose.shift = body->end.shift;
        tw_vec3 spin = tw_is_rod(body) ? move_rod(body) : move_other(pack, body, rate);
        if (ledger)
            body->second_mean.angular = spin;
        if (pack->pushed) {
            body->motion.angular = tw_add(spin, body->outer.angular);
            repeat_kick(body, body->outer.linear);
        } else {
            body->motion.angular = spin;
            repeat_kick(body, tw_nothing());
        }
    }
    for (int i = dynamic_count; pack->kind->towed && i < pack->kind->body_count; i++) {
        pack->bodies[i].pose.shift = pack->bodies[i].end.shift;
        move_other(pack, &pack->bodies[i], rate);
    }
}

void tw_store_moves(tb_batch *batch, const tw_pack *pack) {
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        const tw_places *writes = &body->to;
        TW_WRITE_PAIR(batch->pose, writes, shift, (tw_quad){body->pose.shift, tw_zero()},
                      body->pose.rotation);
        TW_WRITE(batch->carry, writes, support, (tw_quad){tw_scale(body->support, pack->parts), tw_zero()});
        tw_write_motion(batch->motion, writes, body->motion);
        if (batch->watch.ledger) {
            tw_write_motion(batch->first_mean, writes, body->first_mean);
            tw_write_motion(batch->second_mean, writes, body->second_mean);
        }
    }
}
