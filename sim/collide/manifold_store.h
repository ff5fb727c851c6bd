// Turns manifolds into contacts: anchors their points to the bodies, and carries the old impulses over.
//
// `count` is the manifold's. Callers give it as a constant, so that the loops over points unroll.
#ifndef TB_SIM_COLLIDE_MANIFOLD_STORE_H
#define TB_SIM_COLLIDE_MANIFOLD_STORE_H

#include "sim/collide/contacts.h"
#include "sim/collide/friction_frame.h"
#include "sim/collide/wide_pairs.h"

TW_INLINE size_t tw_point_offset(int point) {
    return offsetof(tb_contact, points) + (size_t)point * sizeof(tb_contact_point);
}

// Hands each old point's impulse to the nearest new point.
TW_INLINE tw_quad tw_carry_loads(const tw_pairs *p, const tw_float old[TB_MAX_POINTS], const tw_vec3 *anchors,
                                 int count) {
    tw_float carried[TB_MAX_POINTS] = {0};
    for (int k = 0; k < TB_MAX_POINTS; k++) {
        if (!tw_any(old[k] > 0))
            continue;
        tw_vec3 anchor = tw_fetch(&p->contacts, tw_point_offset(k) + offsetof(tb_contact_point, anchor_b)).v;
        tw_float distances[TB_MAX_POINTS], nearest = tw_splat(TB_NO_POINT / 2), unclaimed = old[k];
        TB_EACH_POINT (i, count) {
            tw_vec3 moved = tw_subtract(anchors[i], anchor);
            distances[i] = tw_select(p->manifold.points[i].gap < TB_NO_POINT, tw_dot(moved, moved),
                                     tw_splat(TB_NO_POINT));
            nearest = tw_min(nearest, distances[i]);
        }
        TB_EACH_POINT (i, count) {
            tw_float claimed = tw_keep(distances[i] == nearest, unclaimed);
            carried[i] += claimed;
            unclaimed -= claimed;
        }
    }
    return (tw_quad){{carried[0], carried[1], carried[2]}, carried[3]};
}

// Turns friction into the new normal's frame where it is kept.
static inline void tw_carry_friction(const tw_pairs *p, const tw_vec3 *old_normal, const tw_mask *kept) {
    tw_held_friction old = {TW_OF_CONTACTS(p, friction_impulse).v, TW_OF_CONTACTS(p, friction_torque).v},
                     turned = tw_turn_friction(old, *old_normal, p->manifold.normal);
    tw_put_pair(&p->contacts, offsetof(tb_contact, friction_impulse),
                (tw_quad){tw_keep3(*kept, turned.impulse), tw_zero()},
                (tw_quad){tw_keep3(*kept, turned.torque), tw_zero()});
}

TW_INLINE void tw_carry_impulses(const tw_pairs *p, const tw_vec3 *old_normal, const tw_vec3 *anchors,
                                 tw_mask touching, int count) {
    tw_quad stored = TW_OF_CONTACTS(p, normal_impulse);
    const tw_float old[TB_MAX_POINTS] = {stored.v.x, stored.v.y, stored.v.z, stored.w};
    tw_mask pressed = old[0] + old[1] + old[2] + old[3] > 0, kept = pressed & touching;
    if (!tw_any(pressed))
        return;
    tw_put(&p->contacts, offsetof(tb_contact, normal_impulse), tw_carry_loads(p, old, anchors, count));
    tw_carry_friction(p, old_normal, &kept);
}

// Sets the contacts' numbers of points. The points past a number are absent, unless that is zero.
static inline void tw_store_counts(tw_pairs *p, const tw_mask *counts) {
    for (unsigned lanes = tw_bits(*counts != p->stored_points); lanes;) {
        int lane = tw_next_lane(&lanes), count = (*counts)[lane];
        tb_contact *contact = tw_contact_at(p, lane);
        contact->point_count = count;
        for (int i = p->manifold.count; count > 0 && i < TB_MAX_POINTS; i++)
            contact->points[i] = (tb_contact_point){.absence = TB_NO_POINT};
    }
    p->stored_points = *counts;
}

// For pairs of which none has a point.
static inline void tw_store_nothing(tw_pairs *p) {
    for (unsigned lanes = tw_bits(p->stored_points > 0); lanes;)
        tb_empty_contact(tw_contact_at(p, tw_next_lane(&lanes)));
    p->stored_points = (tw_mask){0};
}

// `radii` is the sum of the contact's.
TW_INLINE void tw_store_points(const tw_pairs *p, const tw_vec3 *anchors, tw_float radii, int count) {
    const tw_manifold *manifold = &p->manifold;
    tw_vec3 span = tw_between_centers(p);
    bool all_grounded = !tw_any(~p->grounded);
    TB_EACH_POINT (i, count) {
        const tw_manifold_point *point = &manifold->points[i];
        tw_mask present = point->gap < TB_NO_POINT;
        tw_vec3 on_a = tw_add_scaled(point->on_b, manifold->normal, -(point->gap + radii));
        tw_vec3 anchor = tw_add(on_a, p->b.shift);
        if (!all_grounded)
            anchor = tw_select3(p->grounded, anchor, tw_unapply(*p->a.axes, tw_add(on_a, span)));
        tw_put_pair(&p->contacts, tw_point_offset(i),
                    (tw_quad){tw_keep3(present, anchor), tw_keep(~present, point->gap)},
                    (tw_quad){anchors[i], tw_keep(present & point->follows_a, tw_splat(1))});
    }
}

TW_INLINE void tw_store_manifolds(const tb_batch *batch, tw_pairs *p, const tw_vec3 *old_normal,
                                  tw_float radii, int count) {
    const tw_manifold *manifold = &p->manifold;
    tw_vec3 anchors[TB_MAX_POINTS];
    tw_mask counts = {0};
    TB_EACH_POINT (i, count) {
        tw_mask present = manifold->points[i].gap < TB_NO_POINT;
        anchors[i] = tw_keep3(present, tw_unapply(*p->b.axes, manifold->points[i].on_b));
        counts = (present & (i + 1)) | (~present & counts);
    }
    tw_carry_impulses(p, old_normal, anchors, counts > 0, count);
    if (tw_any(counts != p->stored_points))
        tw_store_counts(p, &counts);
    tw_vec3 drift = tw_subtract(TW_READ(batch->stance, &p->b.bodies, drift).v,
                                TW_READ(batch->stance, &p->a.bodies, drift).v);
    tw_put_pair(&p->contacts, offsetof(tb_contact, normal), (tw_quad){manifold->normal, p->substep},
                (tw_quad){tw_subtract(tw_keep3(~p->grounded, p->span), drift), p->tolerance});
    tw_store_points(p, anchors, radii, count);
}

#endif
