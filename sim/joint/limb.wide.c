// Solves a tree: impulses are passed in to its root, and changes of motion come back out to its tips.
#include "sim/joint/limb.h"

// The impulse that a limb takes through its joint for a change of motion there.
TW_INLINE tw_joint_impulse felt_impulse(tb_joint_type type, const tw_limb *limb, tw_motion motion) {
    const tw_inertia *m = &limb->felt;
    const tw_vec3 force = tw_apply_symmetric(m->linear, motion.linear);
    if (type == TB_POINT_JOINT)
        return (tw_joint_impulse){force, tw_nothing()};
    return (tw_joint_impulse){
        tw_add(force, tw_unapply(m->mixed, motion.angular)),
        tw_add(tw_apply(m->mixed, motion.linear), tw_apply_symmetric(m->angular, motion.angular))};
}

// How far it then lags along the joint's freedom.
TW_INLINE tw_vec3 lag_of(tb_joint_type type, const tw_limb *limb, tw_motion motion) {
    if (type == TB_POINT_JOINT)
        return tw_apply(limb->point.bearing, motion.linear);
    return (tw_vec3){.x = tw_dot(limb->hinge.bearing.force, motion.linear) +
                          tw_dot(limb->hinge.bearing.torque, motion.angular)};
}

// ---- Inwards ----

TW_INLINE tw_motion rate_of_rows(tb_joint_type type, const tw_joint *joint, const tw_float *rows,
                                 tw_float scale) {
    const tw_vec3 linear = tw_scale(tw_three(rows), scale);
    if (type == TB_POINT_JOINT)
        return (tw_motion){linear, tw_nothing()};
    return (tw_motion){linear, type == TB_HINGE ? tw_add_scaled(tw_scale(joint->axes.y, rows[3] * scale),
                                                                joint->axes.z, rows[4] * scale)
                                                : tw_apply(joint->axes, tw_scale(tw_three(rows + 3), scale))};
}

// By reciprocity, an axis's rate changes by the work of its share: along the freedom on the rate that the
// limb's children have `pushed` it to, and for the rest on the `rate` that is taken away.
TW_INLINE tw_float felt_by_axis(tb_joint_type type, const tw_share *share, tw_motion rate, tw_vec3 pushed) {
    tw_float taken = tw_dot(share->passed.force, rate.linear);
    if (type != TB_POINT_JOINT)
        taken += tw_dot(share->passed.torque, rate.angular);
    return type == TB_FIXED_JOINT ? -taken : tw_free_dot(type, share->along, pushed) - taken;
}

TW_INLINE void pass_in(tb_joint_type type, tw_limb *limb, const tw_float *values, const tw_mask *mask) {
    const tw_motion rate =
        rate_of_rows(type, limb->joint, values + limb->first_row, tw_keep(*mask, limb->sign));
    limb->change.linear = rate.linear;
    if (type != TB_POINT_JOINT)
        limb->change.angular = rate.angular;
    tw_joint_impulse passed = felt_impulse(type, limb, rate);
    tw_vec3 freed = lag_of(type, limb, rate), pushed = tw_zero3();
    if (limb->children) {
        const tw_joint_impulse impulse = tw_sum_children(limb);
        const tw_vec3 along = tw_freed_part(type, limb, impulse);
        passed = tw_add_impulses(passed, tw_passed_part(type, limb, impulse, along));
        pushed = tw_free_rate(type, limb, along);
        freed = tw_add(freed, pushed);
    }
    tw_set_passed(type, &limb->passed, passed);
    tw_set_along(type, &limb->freed, freed);
    TW_EACH_SHARE (share, limb)
        *share->value += type == TB_HINGE && !share->child ? limb->sign * freed.x
                                                           : felt_by_axis(type, share, rate, pushed);
}

TW_INLINE void reach_free_root(tw_limb *root) {
    const tw_joint_impulse impulse = tw_sum_children(root);
    const tw_vec3 force = tw_passed_part(TB_POINT_JOINT, root, impulse, impulse.torque).force,
                  freed = tw_free_rate(TB_POINT_JOINT, root, impulse.torque),
                  drift = tw_apply_symmetric(root->felt.linear, force);
    root->passed.force = force;
    root->freed = freed;
    TW_EACH_SHARE (share, root)
        *share->value += tw_dot(share->along, freed) + tw_dot(share->passed.force, drift);
}

// Leaves each axis's value at the rate that it would have once the constraints are met.
static void go_in(const tw_pack *pack, const tw_mask *mask) {
    const tw_float *values = pack->values;
    tw_limb *const root = pack->limbs, *const last = root + !root->joint;
    for (tw_limb *limb = root + pack->kind->dynamic_count; limb > last;) {
        limb--;
        TW_BY_LIMB(limb, pass_in, limb, values, mask);
    }
    if (!root->joint)
        reach_free_root(root);
}

// ---- Outwards ----

// The rate along a limb's freedom, with the axes' impulses.
TW_INLINE tw_vec3 freed_with_shares(tb_joint_type type, const tw_limb *limb) {
    if (limb->shares == limb->shares_end)
        return limb->freed;
    tw_vec3 along = tw_zero3();
    TW_EACH_SHARE (share, limb)
        along = tw_add_scaled(along, share->along, *share->value);
    return tw_add(limb->freed, tw_free_rate(type, limb, along));
}

// A limb with a point joint has no torque to count.
TW_INLINE void note_given(tb_joint_type type, tw_limb *limb, tw_motion change, bool again) {
    if (again)
        change = tw_add_motions(change, limb->given);
    limb->given.linear = change.linear;
    if (type != TB_POINT_JOINT)
        limb->given.angular = change.angular;
}

TW_INLINE void pass_out(tb_joint_type type, tw_limb *limb, bool again) {
    const tw_motion carried = tw_motion_at(limb->parent->change, limb->offset);
    const tw_vec3 freed = tw_subtract(freed_with_shares(type, limb), lag_of(type, limb, carried)),
                  held = tw_subtract(carried.angular, limb->change.angular),
                  linear = tw_subtract(carried.linear, limb->change.linear),
                  angular = type == TB_POINT_JOINT ? freed
                            : type == TB_HINGE     ? tw_add_scaled(held, limb->joint->axes.x, freed.x)
                                                   : held;
    const tw_motion change = {tw_add(linear, tw_cross(*limb->arm, angular)), angular};
    limb->body->motion = tw_add_motions(limb->body->motion, change);
    note_given(type, limb, change, again);
    if (limb->children)
        limb->change = (tw_motion){linear, angular};
}

TW_INLINE void leave_free_root(tw_limb *root) {
    tw_vec3 force = root->passed.force;
    TW_EACH_SHARE (share, root)
        force = tw_add_scaled(force, share->passed.force, *share->value);
    const tw_vec3 drift = tw_apply_symmetric(root->felt.linear, force);
    root->change = (tw_motion){
        drift, tw_subtract(freed_with_shares(TB_POINT_JOINT, root), tw_apply(root->point.bearing, drift))};
    root->body->motion = tw_add_motions(root->body->motion, root->change);
}

// Adds to the bodies' motions.
static void go_out(tw_pack *pack) {
    const bool again = pack->uncounted;
    tw_limb *limb = pack->limbs, *const end = limb + pack->kind->dynamic_count;
    if (!limb->joint)
        leave_free_root(limb++);
    for (; limb < end; limb++)
        TW_BY_LIMB(limb, pass_out, limb, again);
    pack->uncounted = true;
    pack->reacted = false;
}

void tw_correct_tree(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const int axes = pattern->count - pattern->pivots;
    go_in(pack, mask);
    if (axes)
        tw_solve_axes(pack, first_half, afresh, mask);
    if (afresh)
        memset(pack->impulses, 0, sizeof(tw_float) * (size_t)(pack->kind->row_count - axes));
    go_out(pack);
}

void tw_solve_tree_constraints(tw_pack *pack, const tw_mask *mask) {
    go_in(pack, mask);
    memset(pack->values, 0, sizeof(tw_float) * (size_t)pack->kind->row_count);
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        body->reaction = body->motion;
    go_out(pack);
    tw_count_impulses(pack, pack->values);
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        body->motion = body->reaction;
}
