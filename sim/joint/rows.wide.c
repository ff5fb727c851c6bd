// The geometry of each type of joint: its errors, and the directions in which impulses mend them.
#include "sim/joint/rows.h"

// A joint's two ends at some poses of its bodies.
typedef struct {
    tw_vec3 arms[2];
    tw_vec3 apart;  // from b's anchor to a's
    tw_quad twist;  // a's frame, seen from b's
    tw_matrix axes; // of b's frame
} ends;

TW_INLINE ends ends_at(tb_joint_type type, const tw_joint *joint, const tw_pose *a, const tw_pose *b,
                       tw_vec3 arm_a, tw_vec3 arm_b) {
    ends e;
    e.arms[0] = arm_a;
    e.arms[1] = arm_b;
    e.apart = tw_add(tw_add(joint->span, tw_subtract(e.arms[0], e.arms[1])), tw_subtract(a->shift, b->shift));
    bool framed = type != TB_POINT_JOINT && type != TB_DISTANCE_JOINT;
    tw_quad frame = framed ? tw_compose(b->rotation, joint->frames[1]) : tw_no_rotation();
    e.twist =
        framed ? tw_compose((tw_quad){tw_negate(frame.v), frame.w}, tw_compose(a->rotation, joint->frames[0]))
               : frame;
    e.axes = tw_axes(frame);
    return e;
}

// From a body's centre to a joint's anchor: at its pose, and as foreseen.
TW_INLINE tw_vec3 present_arm(tb_joint_type type, const tw_joint *joint, int side) {
    const tw_jointed_body *body = joint->bodies[side];
    return type == TB_POINT_JOINT && tw_is_rod(body) ? tw_scale(body->axes.x, joint->anchors[side].x)
                                                     : tw_apply(body->axes, joint->anchors[side]);
}

TW_INLINE tw_vec3 foreseen_arm(tb_joint_type type, const tw_joint *joint, int side) {
    const tw_jointed_body *body = joint->bodies[side];
    return type == TB_POINT_JOINT && tw_is_rod(body) ? tw_scale(body->end_axis, joint->anchors[side].x)
                                                     : tw_rotate(body->end.rotation, joint->anchors[side]);
}

TW_INLINE ends present_ends(tb_joint_type type, const tw_joint *joint) {
    return ends_at(type, joint, &joint->bodies[0]->pose, &joint->bodies[1]->pose, present_arm(type, joint, 0),
                   present_arm(type, joint, 1));
}

// The cosine and sine of a twist about x.
TW_INLINE void hinge_direction(tw_quad twist, tw_float *cosine, tw_float *sine) {
    tw_float scale = tw_inverse(twist.w * twist.w + twist.v.x * twist.v.x);
    *cosine = (twist.w * twist.w - twist.v.x * twist.v.x) * scale;
    *sine = 2 * twist.w * twist.v.x * scale;
}

// How far a hinge has turned since its angle was last noted, from the tangent of half that angle. A large one
// is halved twice more, which leaves one small enough for a short series.
TW_INLINE tw_float hinge_turn(const tw_joint *joint, tw_quad twist) {
    tw_float norm = twist.w * twist.w + twist.v.x * twist.v.x,
             cosine = twist.w * twist.w - twist.v.x * twist.v.x, sine = 2 * twist.w * twist.v.x;
    tw_float t = (sine * joint->cosine - cosine * joint->sine) /
                 tw_max(norm + (cosine * joint->cosine + sine * joint->sine), 1e-6F * norm + TW_TINY);
    tw_mask large = tw_abs(t) > 0.25F;
    for (int i = 0; i < 2 && tw_any(large); i++)
        t = tw_select(large, t / (1 + tw_sqrt(1 + t * t)), t);
    tw_float s = t * t;
    return tw_select(large, tw_splat(8), tw_splat(2)) * t *
           (1 + s * (-1.0F / 3 + s * (1.0F / 5 + s * (-1.0F / 7 + s * (1.0F / 9)))));
}

TW_INLINE tw_mask exceeds(const tw_float *values, int count, tw_float limit) {
    tw_float most = tw_abs(values[0]);
    TW_EACH_ROW (k, count - 1)
        most = tw_max(most, tw_abs(values[k + 1]));
    return most > limit;
}

TW_INLINE tw_mask is_open(tb_joint_type type, const tb_joint_link *link, const tw_joint *joint,
                          const tw_float *values, tw_float rate) {
    tw_float gap = joint->tolerance * rate, angle = TW_JOINT_TOLERANCE * rate;
    if (type == TB_DISTANCE_JOINT)
        return link->rows ? exceeds(values, 1, gap) : (tw_mask){0};
    if (type == TB_SLIDER)
        return exceeds(values, 3, angle) | exceeds(values + 3, 2, gap);
    if (type == TB_POINT_JOINT)
        return exceeds(values, 3, gap);
    return exceeds(values, 3, gap) | exceeds(values + 3, type == TB_HINGE ? 2 : 3, angle);
}

// Returns the lanes in which it is open.
TW_INLINE tw_mask foresee_error(tb_joint_type type, const tw_pack *pack, const tb_joint_link *link,
                                const tw_joint *joint, tw_float rate) {
    ends e = ends_at(type, joint, &joint->bodies[0]->end, &joint->bodies[1]->end,
                     foreseen_arm(type, joint, 0), foreseen_arm(type, joint, 1));
    tw_float *values = pack->values + link->first_row, travel = tw_zero();
    if (type <= TB_HINGE)
        tw_set_three(values, tw_scale(e.apart, rate));
    if (type == TB_FIXED_JOINT || type == TB_SLIDER)
        tw_set_three(values + (type == TB_SLIDER ? 0 : 3),
                     tw_scale(e.twist.v, 2 * tw_sign(e.twist.w) * rate));
    if (type == TB_HINGE) {
        tw_vec3 axis = tw_axes(e.twist).x;
        values[3] = -axis.z * rate;
        values[4] = axis.y * rate;
    } else if (type == TB_SLIDER) {
        values[3] = tw_dot(e.apart, e.axes.y) * rate;
        values[4] = tw_dot(e.apart, e.axes.z) * rate;
        travel = tw_dot(e.apart, e.axes.x) - joint->position;
    } else if (type == TB_DISTANCE_JOINT) {
        if (link->rows)
            values[0] = (tw_length(e.apart) - joint->low) * rate;
        travel = tw_length(e.apart) - joint->position;
        if (link->rows && pack->kind->has_loop)
            values[0] += joint->give * pack->impulses[link->first_row];
        else if (pack->kind->has_loop)
            travel += joint->give * joint->actors[TB_HIGH_LIMIT] * pack->substep;
    }
    if (type != TB_POINT_JOINT && link->axis_row >= 0)
        pack->values[link->axis_row] = (type == TB_HINGE ? hinge_turn(joint, e.twist) : travel) * rate;
    return joint->holds & is_open(type, link, joint, values, rate);
}

void tw_foresee_errors(tw_pack *pack) {
    const tw_float rate = 1 / pack->substep;
    tw_mask open = {0};
    TW_EACH_LINK (link, joint)
        open |= TW_BY_TYPE(link->type, foresee_error, pack, link, joint, rate);
    pack->open = open;
}

TW_INLINE void place_joint(tb_joint_type type, tw_joint *joint, bool moved) {
    ends e = present_ends(type, joint);
    // A slider pushes both bodies at a's anchor, which keeps their angular momentum.
    joint->arms[0] = e.arms[0];
    joint->arms[1] = type == TB_SLIDER ? tw_add(e.arms[1], e.apart) : e.arms[1];
    if (type != TB_POINT_JOINT)
        joint->axes = e.axes;
    if (type == TB_HINGE && moved) {
        tw_float turn = hinge_turn(joint, e.twist);
        joint->position += turn;
        joint->turned += turn;
        hinge_direction(e.twist, &joint->cosine, &joint->sine);
    } else if (type == TB_SLIDER) {
        joint->position = tw_dot(e.apart, e.axes.x);
    } else if (type == TB_DISTANCE_JOINT) {
        tw_float distance = tw_length(e.apart);
        joint->axes.x = tw_select3(distance > 1e-12F, tw_scale(e.apart, tw_inverse(distance)), e.axes.y);
        joint->position = distance;
    }
}

void tw_place_joints(tw_pack *pack, bool moved) {
    TW_EACH_LINK (link, joint)
        TW_BY_TYPE(link->type, place_joint, joint, moved);
}

tw_float tw_joint_error(const tb_joint_link *link, const tw_joint *joint) {
    if (link->type == TB_DISTANCE_JOINT)
        return tw_abs(joint->position - tw_clamp(joint->position, joint->low, joint->high));
    tw_vec3 apart = present_ends(TB_POINT_JOINT, joint).apart;
    return tw_length(link->type == TB_SLIDER ? tw_add_scaled(apart, joint->axes.x, -joint->position) : apart);
}

TW_INLINE void measure_rate(tb_joint_type type, const tw_pack *pack, const tb_joint_link *link,
                            const tw_joint *joint) {
    tw_motion motion = tw_relative_motion(joint, joint->bodies[0]->motion, joint->bodies[1]->motion);
    tw_float *values = pack->values + link->first_row;
    if (type == TB_DISTANCE_JOINT) {
        pack->values[link->rows ? link->first_row : link->axis_row] = tw_dot(joint->axes.x, motion.linear);
        return;
    }
    tw_set_three(values, type == TB_SLIDER ? tw_unapply(joint->axes, motion.angular) : motion.linear);
    if (type == TB_POINT_JOINT)
        return;
    tw_vec3 rest = tw_unapply(joint->axes, type == TB_SLIDER ? motion.linear : motion.angular);
    if (type == TB_FIXED_JOINT) {
        tw_set_three(values + 3, rest);
        return;
    }
    values[3] = rest.y;
    values[4] = rest.z;
    if (link->axis_row >= 0)
        pack->values[link->axis_row] = rest.x;
}

// A chain's own passes have no use for its arms.
static void need_arms(tw_pack *pack) {
    if (pack->kind->is_chain)
        tw_place_joints(pack, false);
}

void tw_measure_rates(tw_pack *pack) {
    need_arms(pack);
    TW_EACH_LINK (link, joint)
        TW_BY_TYPE(link->type, measure_rate, pack, link, joint);
}

// On a body taken as a.
TW_INLINE tw_motion effect_of(tb_joint_type type, tw_joint_impulse impulse, const tw_joint *joint, int side) {
    const tw_jointed_body *body = joint->bodies[side];
    tw_vec3 torque = tw_add(tw_cross(joint->arms[side], impulse.force), impulse.torque);
    if (type == TB_POINT_JOINT && tw_is_rod(body))
        return (tw_motion){tw_scale(impulse.force, body->inverse_mass.x),
                           tw_scale(torque, body->principal.y)};
    return (tw_motion){tw_multiply(impulse.force, body->inverse_mass),
                       tw_apply_symmetric(body->inverse_inertia, torque)};
}

TW_INLINE void apply_joint(tb_joint_type type, const tb_joint_link *link, const tw_joint *joint,
                           const tw_float *impulses, tw_motion *a, tw_motion *b) {
    tw_joint_impulse impulse = tw_sum_rows(type, link, joint, impulses);
    *a = tw_add_motions(*a, effect_of(type, impulse, joint, 0));
    tw_motion change = effect_of(type, impulse, joint, 1);
    *b = (tw_motion){tw_subtract(b->linear, change.linear), tw_subtract(b->angular, change.angular)};
}

void tw_apply_rows(tw_pack *pack, const tw_float *impulses) {
    need_arms(pack);
    TW_EACH_LINK (link, joint)
        TW_BY_TYPE(link->type, apply_joint, link, joint, impulses, &joint->bodies[0]->motion,
                   &joint->bodies[1]->motion);
}

static void find_reactions(tw_pack *pack) {
    const tw_float *impulses = pack->impulses;
    TW_EACH_BODY (body, pack->kind->body_count)
        body->reaction = (tw_motion){tw_zero3(), tw_zero3()};
    TW_EACH_LINK (link, joint)
        TW_BY_TYPE(link->type, apply_joint, link, joint, impulses, &joint->bodies[0]->reaction,
                   &joint->bodies[1]->reaction);
    pack->reacted = true;
}

void tw_react(tw_pack *pack) {
    if (!pack->reacted && pack->kind->is_chain) {
        tw_react_in_chain(pack);
        return;
    }
    if (!pack->reacted)
        find_reactions(pack);
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        body->motion = tw_add_motions(body->motion, body->reaction);
}
