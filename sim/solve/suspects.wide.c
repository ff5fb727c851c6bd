// After an impact, most contacts of the bodies that it moved are nowhere near a hit. This rules those out at
// a fifth of the cost of timing them.
#include "sim/solve/impact.h"
#include "sim/solve/placing.h"

typedef struct {
    tw_vec3 shift;
    tw_vec3 lean;   // how fast a point moves along the normal, for each metre of its arm
    tw_float speed; // of the centre, along the normal
    tw_float kick;  // m/s
    tw_float spin;  // squared
} side;

TW_INLINE side read_side(const tb_batch *batch, const tw_places *bodies, tw_vec3 normal) {
    tw_motion motion = tw_read_motion(batch->motion, bodies);
    return (side){tw_add(TW_READ(batch->pose, bodies, shift).v, TW_READ(batch->stance, bodies, drift).v),
                  tw_cross(normal, motion.angular), tw_dot(normal, motion.linear),
                  tw_length(TW_READ(batch->constants, bodies, half_kick).v),
                  tw_dot(motion.angular, motion.angular)};
}

// The normal and the relative lean, in one body's axes.
typedef struct {
    tw_vec3 normal, lean;
} view;

TW_INLINE view view_from(const tb_batch *batch, const tw_places *bodies, tw_vec3 normal, tw_vec3 lean) {
    tw_matrix axes = tw_axes(TW_READ(batch->pose, bodies, rotation));
    return (view){tw_unapply(axes, normal), tw_unapply(axes, lean)};
}

static unsigned may_hit(const tb_batch *batch, const int *indices) {
    const tb_contact *contacts = batch->contacts.items;
    tw_contact_head head = tw_read_heads(contacts, indices);
    tw_places a = tw_places_in(head.body_a), b = tw_places_in(head.body_b);
    tw_quad normal = TW_GATHER(contacts, indices, normal), start = TW_GATHER(contacts, indices, span),
            surface = TW_GATHER(contacts, indices, radius_a);
    side of_a = read_side(batch, &a, normal.v), of_b = read_side(batch, &b, normal.v);
    tw_vec3 span = tw_add(start.v, tw_subtract(of_b.shift, of_a.shift)),
            lean = tw_subtract(of_a.lean, of_b.lean);
    tw_float closing = of_a.speed - of_b.speed + tw_dot(of_a.lean, span),
             apart = tw_dot(normal.v, span) - (surface.v.x + surface.v.y), behind = tw_dot(lean, span);
    tw_hit_test test =
        tw_make_hit_test(TB_MOST_PULL * (of_a.kick + of_b.kick) / normal.w, normal.w, start.w, surface.w);
    view from_a = view_from(batch, &a, normal.v, lean), from_b = view_from(batch, &b, normal.v, lean);
    tw_mask suspect = {0};
    for (int i = 0; tw_any(head.points > i); i++) {
        tw_quad anchor_a = TW_GATHER(contacts, indices, points[i].anchor_a),
                anchor_b = TW_GATHER(contacts, indices, points[i].anchor_b);
        tw_float gap =
            (tw_dot(from_b.normal, anchor_b.v) - tw_dot(from_a.normal, anchor_a.v)) + (anchor_a.w + apart);
        tw_float turning = tw_select(anchor_b.w > 0, tw_dot(from_a.lean, anchor_a.v) - behind,
                                     tw_dot(from_b.lean, anchor_b.v));
        // The poses are those of the substep's start, from which a point that turns goes round a bend.
        tw_float bend = of_a.spin * tw_length(anchor_a.v) + of_b.spin * tw_length(anchor_b.v);
        suspect |= tw_may_hit(test, gap, -(closing + turning + bend * normal.w));
    }
    return tw_bits(suspect);
}

void tb_sift_suspects(tb_batch *batch) {
    tb_ints *suspects = &batch->scratch.suspects;
    int kept = 0;
    for (int i = 0; i < suspects->count; i += TB_LANES) {
        tw_index index = tw_take(suspects->items + i, suspects->count - i);
        for (unsigned lanes = may_hit(batch, index.at) & tw_used_lanes(suspects->count - i); lanes;)
            suspects->items[kept++] = index.at[tw_next_lane(&lanes)];
    }
    suspects->count = kept;
}
