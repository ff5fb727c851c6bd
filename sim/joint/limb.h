// A tree's system, in articulated inertias (Featherstone, 1983).
//
// A limb is a body with all that hangs from it. Seen from its joint it has an inertia I, in the world's axes.
// If the joint is free along S, then D = S^T I S resists that freedom, and G = I S / D is the impulse that
// the joint bears for each unit that acts along it. The parent feels only the inertia I - G D G^T. That is
// one elimination for a hinge and three for a point, where the constraints would take five and three, and
// limbs that share a parent do not meet. The solution is that of system.wide.c, and the axes are iterated
// alike.
#ifndef TB_SIM_JOINT_LIMB_H
#define TB_SIM_JOINT_LIMB_H

#include "sim/joint/rows.h"

typedef struct {
    tw_symmetric linear;
    tw_matrix mixed; // the angular momentum from a unit velocity along each axis
    tw_symmetric angular;
} tw_inertia;

// What a unit impulse on an axis does at a joint on the way to the root, with that joint's parent held still.
typedef struct tw_share {
    tw_vec3 along; // its freedom
    tw_joint_impulse passed;
    tw_float *value, *column;      // the axis's, in the pack
    const struct tw_limb *child;   // that it comes through, or NULL at the axis's own joint
    const struct tw_share *source; // in that child
} tw_share;

// A point joint leaves the torques that it passes at zero, and has no use for the inertias that go with them.
// What lies along a hinge's freedom is in the x of a vector.
typedef struct tw_limb {
    tb_joint_type type; // a free root counts as hanging by a point at its centre
    int first_row;
    tw_jointed_body *body;
    const tw_joint *joint; // NULL for a free root
    const tw_vec3 *arm, *parent_arm;
    struct tw_limb *parent, *children, *children_end;
    tw_share *shares, *shares_end; // in the order of their rows
    tw_float sign;                 // 1 if its body is the joint's a, or else -1
    // With the system.
    tw_symmetric own; // its body's inertia about its centre
    tw_vec3 offset;   // from its parent's joint to its own
    tw_inertia felt;  // by its parent; for a free root, the inverse
    union {
        struct {
            tw_symmetric mobility; // 1 / D
            tw_matrix bearing;     // G^T
        } point;
        struct {
            tw_float mobility;
            tw_joint_impulse bearing;
        } hinge;
    };
    // Within a solve.
    tw_motion change;        // at its joint: first the rate to be taken away there, then the limb's own
    tw_joint_impulse passed; // to its parent, were that held still
    tw_vec3 freed;           // the rate along its freedom, likewise
    tw_motion given;         // to its body by the solves that the impulses do not yet count
} tw_limb;

#define TW_EACH_SHARE(share, limb)                                                                           \
    for (tw_share * (share) = (limb)->shares, *const past = (limb)->shares_end; (share) < past; (share)++)

// Calls an inline function with a limb's type as its first argument, which is a constant.
#define TW_BY_LIMB(limb, function, ...)                                                                      \
    ((limb)->type == TB_POINT_JOINT ? function(TB_POINT_JOINT, __VA_ARGS__)                                  \
     : (limb)->type == TB_HINGE     ? function(TB_HINGE, __VA_ARGS__)                                        \
                                    : function(TB_FIXED_JOINT, __VA_ARGS__))

TW_INLINE tw_joint_impulse tw_add_impulses(tw_joint_impulse a, tw_joint_impulse b) {
    return (tw_joint_impulse){tw_add(a.force, b.force), tw_add(a.torque, b.torque)};
}

// What a limb passes on, at its parent's joint.
TW_INLINE tw_joint_impulse tw_at_parent(const tw_limb *limb, const tw_joint_impulse *passed) {
    return (tw_joint_impulse){passed->force, tw_add(tw_cross(limb->offset, passed->force), passed->torque)};
}

// The same summed over a limb's children, of which it must have some.
TW_INLINE tw_joint_impulse tw_sum_children(const tw_limb *limb) {
    const tw_limb *child = limb->children;
    tw_joint_impulse sum = tw_at_parent(child, &child->passed);
    while (++child < limb->children_end)
        sum = tw_add_impulses(sum, tw_at_parent(child, &child->passed));
    return sum;
}

// The part of an impulse at a limb's joint that acts along the freedom, and the part that is passed on.
TW_INLINE tw_vec3 tw_freed_part(tb_joint_type type, const tw_limb *limb, tw_joint_impulse impulse) {
    return type == TB_HINGE ? (tw_vec3){.x = tw_dot(limb->joint->axes.x, impulse.torque)} : impulse.torque;
}

TW_INLINE tw_joint_impulse tw_passed_part(tb_joint_type type, const tw_limb *limb, tw_joint_impulse impulse,
                                          tw_vec3 along) {
    if (type == TB_POINT_JOINT)
        impulse.force = tw_subtract(impulse.force, tw_unapply(limb->point.bearing, along));
    if (type != TB_HINGE)
        return impulse;
    return (tw_joint_impulse){tw_subtract(impulse.force, tw_scale(limb->hinge.bearing.force, along.x)),
                              tw_subtract(impulse.torque, tw_scale(limb->hinge.bearing.torque, along.x))};
}

// Both store no more than a type of joint has.
TW_INLINE void tw_set_passed(tb_joint_type type, tw_joint_impulse *to, tw_joint_impulse passed) {
    to->force = passed.force;
    if (type != TB_POINT_JOINT)
        to->torque = passed.torque;
}

TW_INLINE void tw_set_along(tb_joint_type type, tw_vec3 *to, tw_vec3 along) {
    if (type == TB_POINT_JOINT)
        *to = along;
    if (type == TB_HINGE)
        to->x = along.x;
}

// The rate along a joint's freedom from an impulse along it.
TW_INLINE tw_vec3 tw_free_rate(tb_joint_type type, const tw_limb *limb, tw_vec3 along) {
    return type == TB_POINT_JOINT ? tw_apply_symmetric(limb->point.mobility, along)
                                  : (tw_vec3){.x = limb->hinge.mobility * along.x};
}

TW_INLINE tw_float tw_free_dot(tb_joint_type type, tw_vec3 a, tw_vec3 b) {
    return type == TB_POINT_JOINT ? tw_dot(a, b) : a.x * b.x;
}

#endif
