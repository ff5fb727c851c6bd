// Finds a tree's articulated inertias, from its tips to its root, and the matrix of its axes.
#include "sim/joint/limb.h"

TW_INLINE tw_matrix add_matrices(tw_matrix a, tw_matrix b) {
    return (tw_matrix){tw_add(a.x, b.x), tw_add(a.y, b.y), tw_add(a.z, b.z)};
}

// Less the product of a and the transpose of b, which are parallel.
TW_INLINE tw_symmetric less_product(tw_symmetric m, tw_vec3 a, tw_vec3 b) {
    return (tw_symmetric){m.xx - a.x * b.x, m.yy - a.y * b.y, m.zz - a.z * b.z,
                          m.xy - a.x * b.y, m.xz - a.x * b.z, m.yz - a.y * b.z};
}

// By elimination, since the determinant of a tiny or a vast inertia is beyond floats.
TW_INLINE tw_symmetric inverse_of(tw_symmetric m) {
    const tw_float first = tw_inverse(m.xx), xy = m.xy * first, xz = m.xz * first,
                   second = tw_inverse(m.yy - xy * m.xy), rest = m.yz - xz * m.xy, yz = rest * second,
                   third = tw_inverse(m.zz - xz * m.xz - yz * rest), corner = xy * yz - xz,
                   x_second = xy * second, x_third = corner * third, y_third = -yz * third;
    return (tw_symmetric){first + xy * x_second + corner * x_third,
                          second - yz * y_third,
                          third,
                          corner * y_third - x_second,
                          x_third,
                          y_third};
}

// No joint turns a rod about its axis, so any inertia will do there.
TW_INLINE tw_symmetric own_inertia(const tw_jointed_body *body) {
    const tw_float none = tw_zero(), across = 1 / body->principal.y;
    return tw_is_rod(body)
               ? (tw_symmetric){across, across, across, none, none, none}
               : tw_tensor(body->axes, (tw_vec3){1 / body->principal.x, across, 1 / body->principal.z});
}

// At the end of an arm.
TW_INLINE tw_inertia inertia_of_body(tw_float mass, tw_symmetric own, tw_vec3 arm) {
    const tw_float none = tw_zero();
    const tw_vec3 moment = tw_scale(arm, mass), squares = tw_multiply(moment, arm);
    return (tw_inertia){
        {mass, mass, mass, none, none, none},
        {{none, -moment.z, moment.y}, {moment.z, none, -moment.x}, {-moment.y, moment.x, none}},
        {own.xx + (squares.y + squares.z), own.yy + (squares.x + squares.z), own.zz + (squares.x + squares.y),
         own.xy - moment.x * arm.y, own.xz - moment.x * arm.z, own.yz - moment.y * arm.z}};
}

// The cross product of a vector with each row.
TW_INLINE tw_matrix cross_rows(tw_vec3 a, tw_matrix m) {
    return (tw_matrix){tw_cross(a, (tw_vec3){m.x.x, m.y.x, m.z.x}),
                       tw_cross(a, (tw_vec3){m.x.y, m.y.y, m.z.y}),
                       tw_cross(a, (tw_vec3){m.x.z, m.y.z, m.z.z})};
}

TW_INLINE tw_symmetric upper_half(tw_matrix m) {
    return (tw_symmetric){m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y};
}

TW_INLINE void add_child(tb_joint_type type, tw_inertia *sum, const tw_limb *child) {
    const tw_symmetric m = child->felt.linear;
    tw_matrix mixed =
        cross_rows(child->offset, (tw_matrix){{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}});
    sum->linear = tw_add_symmetric(sum->linear, m);
    if (type != TB_POINT_JOINT)
        mixed = add_matrices(mixed, child->felt.mixed);
    sum->mixed = add_matrices(sum->mixed, mixed);
    sum->angular = tw_add_symmetric(sum->angular, upper_half(cross_rows(child->offset, mixed)));
    if (type == TB_POINT_JOINT)
        return;
    const tw_matrix own = cross_rows(child->offset, child->felt.mixed);
    sum->angular = tw_add_symmetric(
        sum->angular, tw_add_symmetric(child->felt.angular,
                                       (tw_symmetric){own.x.x, own.y.y, own.z.z, own.x.y, own.x.z, own.y.z}));
}

// Both set what a limb's parent feels of its whole inertia, and what its joint's freedom hides.
TW_INLINE void free_point(tw_limb *limb, tw_inertia whole) {
    const tw_symmetric mobility = inverse_of(whole.angular), m = whole.linear;
    const tw_matrix mixed = whole.mixed,
                    bearing = {tw_apply_symmetric(mobility, mixed.x), tw_apply_symmetric(mobility, mixed.y),
                               tw_apply_symmetric(mobility, mixed.z)};
    limb->point.mobility = mobility;
    limb->point.bearing = bearing;
    limb->felt.linear = (tw_symmetric){m.xx - tw_dot(mixed.x, bearing.x), m.yy - tw_dot(mixed.y, bearing.y),
                                       m.zz - tw_dot(mixed.z, bearing.z), m.xy - tw_dot(mixed.y, bearing.x),
                                       m.xz - tw_dot(mixed.z, bearing.x), m.yz - tw_dot(mixed.z, bearing.y)};
}

TW_INLINE void free_hinge(tw_limb *limb, tw_inertia whole, tw_vec3 axis) {
    const tw_vec3 force = tw_unapply(whole.mixed, axis), torque = tw_apply_symmetric(whole.angular, axis);
    const tw_float mobility = tw_inverse(tw_dot(axis, torque));
    const tw_joint_impulse bearing = {tw_scale(force, mobility), tw_scale(torque, mobility)};
    limb->hinge.mobility = mobility;
    limb->hinge.bearing = bearing;
    limb->felt.linear = less_product(whole.linear, force, bearing.force);
    limb->felt.angular = less_product(whole.angular, torque, bearing.torque);
    limb->felt.mixed = (tw_matrix){tw_subtract(whole.mixed.x, tw_scale(torque, bearing.force.x)),
                                   tw_subtract(whole.mixed.y, tw_scale(torque, bearing.force.y)),
                                   tw_subtract(whole.mixed.z, tw_scale(torque, bearing.force.z))};
}

TW_INLINE tw_inertia sum_inertias(tb_joint_type type, tw_limb *limb, tw_vec3 arm) {
    const tw_symmetric own = own_inertia(limb->body);
    if (type != TB_POINT_JOINT)
        limb->own = own;
    tw_inertia sum = inertia_of_body(limb->body->mass, own, arm);
    for (tw_limb *child = limb->children, *const end = limb->children_end; child != end; child++) {
        child->offset = tw_subtract(*child->parent_arm, arm);
        if (child->type == TB_POINT_JOINT)
            add_child(TB_POINT_JOINT, &sum, child);
        else
            add_child(TB_HINGE, &sum, child);
    }
    return sum;
}

// ---- The axes ----

TW_INLINE void find_share(tb_joint_type type, const tw_limb *limb, tw_share *share) {
    if (type == TB_HINGE && !share->child) {
        share->along.x = limb->sign;
        share->passed = (tw_joint_impulse){tw_scale(limb->hinge.bearing.force, -limb->sign),
                                           tw_scale(limb->hinge.bearing.torque, -limb->sign)};
        return;
    }
    const tw_joint_impulse impulse = tw_at_parent(share->child, &share->source->passed);
    const tw_vec3 along = tw_freed_part(type, limb, impulse);
    tw_set_along(type, &share->along, along);
    tw_set_passed(type, &share->passed, tw_passed_part(type, limb, impulse, along));
}

// Two axes are coupled through each freedom that both their impulses reach, and by a free root's drift. Their
// columns have no gaps.
TW_INLINE void couple_axes(tb_joint_type type, bool adrift, const tw_limb *limb, const tw_share *share) {
    const tw_vec3 rate = tw_free_rate(type, limb, share->along),
                  drift = adrift ? tw_apply_symmetric(limb->felt.linear, share->passed.force) : tw_zero3();
    const tw_float *const value = share->value;
    for (const tw_share *other = limb->shares; other <= share; other++) {
        const tw_float entry = tw_free_dot(type, rate, other->along);
        other->column[value - other->value] += adrift ? entry + tw_dot(drift, other->passed.force) : entry;
    }
}

TW_INLINE void free_limb(tb_joint_type type, bool adrift, tw_limb *limb) {
    const tw_inertia whole = sum_inertias(type, limb, adrift ? tw_zero3() : *limb->arm);
    if (type == TB_HINGE)
        free_hinge(limb, whole, limb->joint->axes.x);
    else if (type == TB_POINT_JOINT)
        free_point(limb, whole);
    else
        limb->felt = whole;
    if (adrift)
        limb->felt.linear = inverse_of(limb->felt.linear);
    TW_EACH_SHARE (share, limb) {
        find_share(type, limb, share);
        if (type != TB_FIXED_JOINT)
            couple_axes(type, adrift, limb, share);
    }
}

void tw_factor_tree(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    tw_limb *const root = pack->limbs;
    if (pattern->count > pattern->pivots)
        memset(root->shares->column, 0,
               sizeof(tw_float) * (size_t)(pack->entries + pattern->entries - root->shares->column));
    for (tw_limb *limb = root + pack->kind->dynamic_count; limb > root;) {
        limb--;
        if (limb->joint)
            TW_BY_LIMB(limb, free_limb, false, limb);
        else
            free_limb(TB_POINT_JOINT, true, limb);
    }
    TW_EACH_SHARE (share, root)
        pack->mobilities[share->value - pack->values] = *share->column;
    tw_factor_axes(pack);
}
