// After an impact, most contacts of the bodies that it moved are nowhere near a hit. This rules those out at
// a fifth of the cost of timing them.
#include "sim/solve/impact.h"
#include "sim/solve/placing.h"

typedef struct {
    tw_matrix axes;
    tw_vec3 shift, velocity;
    tw_vec3 lean;  // how fast a point moves along the normal, for each metre of its arm
    tw_float kick; // m/s
    tw_float spin; // squared
} side;

TW_INLINE side load_side(const tb_batch *batch, const int *bodies, tw_vec3 normal) {
    tw_pose pose = tw_load_pose(batch, bodies);
    tw_motion motion = tw_load_motion(batch->motion, bodies);
    return (side){tw_axes(pose.rotation),
                  tw_add(pose.shift, TW_GATHER(batch->stance, bodies, drift).v),
                  motion.linear,
                  tw_cross(normal, motion.angular),
                  tw_length(TW_GATHER(batch->constants, bodies, half_kick).v),
                  tw_dot(motion.angular, motion.angular)};
}

static unsigned may_hit(const tb_batch *batch, const int *indices) {
    const tb_contact *contacts = batch->contacts.items;
    int bodies_a[TB_LANES], bodies_b[TB_LANES], points = 1;
    for (int lane = 0; lane < TB_LANES; lane++) {
        const tb_contact *contact = &contacts[indices[lane]];
        bodies_a[lane] = contact->body_a;
        bodies_b[lane] = contact->body_b;
        points = contact->point_count > points ? contact->point_count : points;
    }
    tw_quad normal = TW_GATHER(contacts, indices, normal), start = TW_GATHER(contacts, indices, span),
            surface = TW_GATHER(contacts, indices, radius_a);
    side a = load_side(batch, bodies_a, normal.v), b = load_side(batch, bodies_b, normal.v);
    tw_vec3 span = tw_add(start.v, tw_subtract(b.shift, a.shift)), lean = tw_subtract(a.lean, b.lean);
    tw_float closing = tw_dot(normal.v, tw_subtract(a.velocity, b.velocity)) + tw_dot(a.lean, span);
    tw_hit_test test =
        tw_make_hit_test(TB_MOST_PULL * (a.kick + b.kick) / normal.w, normal.w, start.w, surface.w);
    tw_mask suspect = {0};
    for (int i = 0; i < points; i++) {
        tw_quad anchor_a = TW_GATHER(contacts, indices, points[i].anchor_a),
                anchor_b = TW_GATHER(contacts, indices, points[i].anchor_b);
        tw_vec3 on_b = tw_apply(b.axes, anchor_b.v), on_a = tw_subtract(tw_apply(a.axes, anchor_a.v), span);
        tw_float gap = tw_dot(normal.v, tw_subtract(on_b, on_a)) + (anchor_a.w - (surface.v.x + surface.v.y));
        tw_float approach = closing + tw_dot(lean, tw_select3(anchor_b.w > 0, on_a, on_b));
        // The poses are those of the substep's start, from which a point that turns goes round a bend.
        tw_float bend = a.spin * tw_length(anchor_a.v) + b.spin * tw_length(anchor_b.v);
        suspect |= tw_may_hit(test, gap, -(approach + bend * normal.w));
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
