// The geometry of each type of joint: its errors, and the directions in which impulses mend them.
#include "sim/joint/pack.h"

// A joint's two ends at some poses of its bodies.
typedef struct {
    tw_vec3 arms[2];
    tw_vec3 apart;  // from b's anchor to a's
    tw_quad twist;  // a's frame, seen from b's
    tw_matrix axes; // of b's frame
} ends;

TW_INLINE ends ends_at(const tw_joint *joint, tb_joint_type type, const tw_pose *a, const tw_pose *b) {
    ends e;
    e.arms[0] = tw_rotate(a->rotation, joint->anchors[0]);
    e.arms[1] = tw_rotate(b->rotation, joint->anchors[1]);
    e.apart = tw_add(tw_add(joint->span, tw_subtract(e.arms[0], e.arms[1])), tw_subtract(a->shift, b->shift));
    bool framed = type != TB_POINT_JOINT && type != TB_DISTANCE_JOINT;
    tw_quad frame = framed ? tw_compose(b->rotation, joint->frames[1]) : tw_no_rotation();
    e.twist =
        framed ? tw_compose((tw_quad){tw_negate(frame.v), frame.w}, tw_compose(a->rotation, joint->frames[0]))
               : frame;
    e.axes = tw_axes(frame);
    return e;
}

// The cosine and sine of a twist about x.
TW_INLINE void hinge_direction(tw_quad twist, tw_float *cosine, tw_float *sine) {
    tw_float scale = tw_inverse(twist.w * twist.w + twist.v.x * twist.v.x);
    *cosine = (twist.w * twist.w - twist.v.x * twist.v.x) * scale;
    *sine = 2 * twist.w * twist.v.x * scale;
}

// How far a hinge has turned since its angle was last noted. The angle is halved three times by its
// tangent, which leaves one small enough for a short series.
TW_INLINE tw_float hinge_turn(const tw_joint *joint, tw_quad twist) {
    tw_float cosine, sine;
    hinge_direction(twist, &cosine, &sine);
    tw_float t = (sine * joint->cosine - cosine * joint->sine) /
                 tw_max(1 + (cosine * joint->cosine + sine * joint->sine), tw_splat(1e-6F));
    for (int i = 0; i < 2; i++)
        t /= 1 + tw_sqrt(1 + t * t);
    tw_float s = t * t;
    return 8 * t * (1 + s * (-1.0F / 3 + s * (1.0F / 5 + s * (-1.0F / 7 + s * (1.0F / 9)))));
}

TW_INLINE void set_three(tw_row *rows, tw_vec3 errors, tw_float scale) {
    rows[0].value = errors.x * scale;
    rows[1].value = errors.y * scale;
    rows[2].value = errors.z * scale;
}

// Sets the constraints' values to their errors times `scale`, and returns the joint's position.
TW_INLINE tw_float measure(const tw_joint *joint, const tb_link *link, const ends *e, tw_row *rows,
                           tw_float scale) {
    tw_vec3 misalignment = tw_scale(e->twist.v, 2 * tw_sign(e->twist.w));
    if (link->type <= TB_HINGE)
        set_three(rows, e->apart, scale);
    switch (link->type) {
    case TB_FIXED_JOINT:
        set_three(rows + 3, misalignment, scale);
        return tw_zero();
    case TB_HINGE: {
        tw_vec3 axis = tw_axes(e->twist).x;
        rows[3].value = -axis.z * scale;
        rows[4].value = axis.y * scale;
        return joint->position;
    }
    case TB_SLIDER:
        set_three(rows, misalignment, scale);
        rows[3].value = tw_dot(e->apart, e->axes.y) * scale;
        rows[4].value = tw_dot(e->apart, e->axes.z) * scale;
        return tw_dot(e->apart, e->axes.x);
    case TB_DISTANCE_JOINT:
        if (link->rows)
            rows[0].value = (tw_length(e->apart) - joint->low) * scale;
        return tw_length(e->apart);
    default:
        return tw_zero();
    }
}

void tw_foresee_errors(tw_pack *pack) {
    tw_float rate = 1 / pack->substep;
    for (int i = 0; i < pack->kind->link_count; i++) {
        const tb_link *link = &pack->kind->links[i];
        const tw_joint *joint = &pack->joints[i];
        ends e = ends_at(joint, link->type, &pack->bodies[link->bodies[0]].end,
                         &pack->bodies[link->bodies[1]].end);
        tw_float position = measure(joint, link, &e, pack->rows + link->first_row, rate);
        if (link->axis_row >= 0)
            pack->rows[link->axis_row].value =
                (link->type == TB_HINGE ? hinge_turn(joint, e.twist) : position - joint->position) * rate;
    }
}

void tw_follow_hinges(tw_pack *pack) {
    for (int i = 0; i < pack->kind->link_count; i++) {
        const tb_link *link = &pack->kind->links[i];
        tw_joint *joint = &pack->joints[i];
        if (link->type != TB_HINGE)
            continue;
        tw_quad twist =
            ends_at(joint, TB_HINGE, &pack->bodies[link->bodies[0]].pose, &pack->bodies[link->bodies[1]].pose)
                .twist;
        tw_float turn = hinge_turn(joint, twist);
        joint->position += turn;
        joint->turned += turn;
        hinge_direction(twist, &joint->cosine, &joint->sine);
    }
}

typedef struct {
    const tw_jointed_body *a, *b;
    tw_vec3 arm_a, arm_b;
    tw_mask holds;
} row_maker;

TW_INLINE void set_row(const row_maker *m, tw_row *row, tw_vec3 linear, tw_vec3 on_a, tw_vec3 on_b) {
    row->linear = linear;
    row->angular[0] = on_a;
    row->angular[1] = on_b;
    row->turning[0] = tw_apply_symmetric(m->a->inverse_inertia, on_a);
    row->turning[1] = tw_apply_symmetric(m->b->inverse_inertia, on_b);
}

TW_INLINE void push_along(const row_maker *m, tw_row *row, tw_vec3 direction) {
    direction = tw_select3(m->holds, direction, tw_zero3());
    set_row(m, row, direction, tw_cross(m->arm_a, direction), tw_cross(direction, m->arm_b));
}

TW_INLINE void turn_about(const row_maker *m, tw_row *row, tw_vec3 axis) {
    axis = tw_select3(m->holds, axis, tw_zero3());
    set_row(m, row, tw_zero3(), axis, tw_negate(axis));
}

static void place_link(tw_pack *pack, const tb_link *link, tw_joint *joint) {
    const tw_jointed_body *a = &pack->bodies[link->bodies[0]], *b = &pack->bodies[link->bodies[1]];
    ends e = ends_at(joint, link->type, &a->pose, &b->pose);
    tw_row *rows = pack->rows + link->first_row,
           *axis = link->axis_row < 0 ? rows : pack->rows + link->axis_row;
    // Both bodies are pushed at a's anchor, which keeps angular momentum even while the anchors are apart.
    row_maker m = {a, b, e.arms[0], link->type == TB_DISTANCE_JOINT ? e.arms[1] : tw_add(e.arms[1], e.apart),
                   joint->holds};
    const tw_matrix world = tw_axes(tw_no_rotation());
    const tw_vec3 across[3] = {e.axes.x, e.axes.y, e.axes.z}, fixed[3] = {world.x, world.y, world.z};
    tw_float distance = tw_length(e.apart);
    joint->error = distance;
    for (int k = 0; link->type <= TB_HINGE && k < 3; k++)
        push_along(&m, &rows[k], fixed[k]);
    for (int k = 0; (link->type == TB_FIXED_JOINT || link->type == TB_SLIDER) && k < 3; k++)
        turn_about(&m, &rows[link->type == TB_SLIDER ? k : 3 + k], across[k]);
    if (link->type == TB_HINGE) {
        turn_about(&m, &rows[3], across[1]);
        turn_about(&m, &rows[4], across[2]);
        if (link->axis_row >= 0)
            turn_about(&m, axis, across[0]);
    } else if (link->type == TB_SLIDER) {
        push_along(&m, &rows[3], across[1]);
        push_along(&m, &rows[4], across[2]);
        if (link->axis_row >= 0)
            push_along(&m, axis, across[0]);
        joint->position = tw_dot(e.apart, across[0]);
        joint->error = tw_length(tw_add_scaled(e.apart, across[0], -joint->position));
    } else if (link->type == TB_DISTANCE_JOINT) {
        push_along(&m, axis, tw_select3(distance > 1e-12F, tw_scale(e.apart, tw_inverse(distance)), world.y));
        joint->position = distance;
        joint->error = tw_abs(distance - tw_clamp(distance, joint->low, joint->high));
    }
}

void tw_place_rows(tw_pack *pack) {
    for (int i = 0; i < pack->kind->link_count; i++)
        place_link(pack, &pack->kind->links[i], &pack->joints[i]);
}
