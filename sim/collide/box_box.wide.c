// Two boxes, without branches.
//
// The separating axis test gives the normal. Seen along it, the nearest faces of the two boxes overlap in
// a polygon, whose corners are the candidates for points; four of those are kept. Crossed edges need no
// case of their own, since their crossing is a corner of that polygon.
#include "sim/collide/box_face.h"

enum { CANDIDATES = 12 };

typedef struct {
    tw_vec3 normal; // in a's axes, of either sign
    tw_float gap;
} parting;

TW_INLINE void keep_better(parting *best, tw_mask better, tw_vec3 normal, tw_float gap) {
    *best = (parting){tw_select3(better, normal, best->normal), tw_select(better, gap, best->gap)};
}

// The axes across one edge of b and each edge of a. `others` is b's extent along those axes.
TW_INLINE void try_edges(parting *best, tw_vec3 edge, tw_vec3 others, tw_vec3 half, tw_vec3 center) {
    tw_vec3 size = tw_abs3(edge), square = tw_multiply(edge, edge), apart = tw_abs3(tw_cross(edge, center));
    tw_vec3 own = {half.y * size.z + half.z * size.y, half.x * size.z + half.z * size.x,
                   half.x * size.y + half.y * size.x};
    tw_vec3 gaps = tw_subtract(tw_subtract(apart, own), others);
    tw_float zero = tw_zero();
    const tw_vec3 axes[3] = {{zero, -edge.z, edge.y}, {edge.z, zero, -edge.x}, {-edge.y, edge.x, zero}};
    const tw_float squares[3] = {square.y + square.z, square.x + square.z, square.x + square.y};
    const tw_float unscaled[3] = {gaps.x, gaps.y, gaps.z};
    for (int i = 0; i < 3; i++) {
        tw_float gap = unscaled[i] * tw_inverse(tw_sqrt(squares[i]));
        keep_better(best, (gap > best->gap) & (squares[i] > 1e-4F), axes[i], gap);
    }
}

// `b` and `center` are in a's axes. A face wins over an edge that is better by less than `bias`, which
// keeps the normal of stacked boxes steady.
TW_INLINE parting separate(tw_vec3 half_a, tw_matrix b, tw_vec3 half_b, tw_vec3 center, tw_float bias) {
    tw_matrix size = {tw_abs3(b.x), tw_abs3(b.y), tw_abs3(b.z)};
    tw_vec3 gaps_a = tw_subtract(tw_subtract(tw_abs3(center), half_a), tw_apply(size, half_b));
    tw_vec3 gaps_b =
        tw_subtract(tw_subtract(tw_abs3(tw_unapply(b, center)), half_b), tw_unapply(size, half_a));
    tw_float zero = tw_zero(), one = tw_splat(1);
    parting face = {{one, zero, zero}, gaps_a.x};
    keep_better(&face, gaps_a.y > face.gap, (tw_vec3){zero, one, zero}, gaps_a.y);
    keep_better(&face, gaps_a.z > face.gap, (tw_vec3){zero, zero, one}, gaps_a.z);
    keep_better(&face, gaps_b.x > face.gap, b.x, gaps_b.x);
    keep_better(&face, gaps_b.y > face.gap, b.y, gaps_b.y);
    keep_better(&face, gaps_b.z > face.gap, b.z, gaps_b.z);

    parting edge = {face.normal, face.gap + bias};
    try_edges(&edge, b.x, tw_add_scaled(tw_scale(size.z, half_b.y), size.y, half_b.z), half_a, center);
    try_edges(&edge, b.y, tw_add_scaled(tw_scale(size.z, half_b.x), size.x, half_b.z), half_a, center);
    try_edges(&edge, b.z, tw_add_scaled(tw_scale(size.y, half_b.x), size.x, half_b.y), half_a, center);
    keep_better(&face, edge.gap > face.gap + bias, tw_scale(edge.normal, tw_inverse(tw_length(edge.normal))),
                edge.gap);
    face.normal = tw_scale(face.normal, tw_sign(tw_dot(face.normal, center)));
    return face;
}

// A point of b's face, as middle + s * x + t * y for the face's spans, with s and t from -1 to 1.
typedef struct {
    tw_float s, t, gap;
} candidate;

TW_INLINE candidate choose(tw_mask mask, candidate yes, candidate no) {
    return (candidate){tw_select(mask, yes.s, no.s), tw_select(mask, yes.t, no.t),
                       tw_select(mask, yes.gap, no.gap)};
}

TW_INLINE candidate candidate_at(tw_matrix flat, tw_float s, tw_float t, tw_mask valid) {
    return (candidate){tw_keep(valid, s), tw_keep(valid, t),
                       tw_select(valid, flat.z.z + s * flat.x.z + t * flat.y.z, tw_splat(TB_NO_POINT))};
}

// `flat` is b's face flattened onto a's, whose half edges are given. The first eight candidates are the
// ends of b's edges within a's face, and the last four are a's corners within b's.
TW_INLINE void find_candidates(candidate found[CANDIDATES], tw_matrix flat, tw_float half_x,
                               tw_float half_y) {
    tw_float s_x = tw_inverse_slope(flat.x.x), s_y = tw_inverse_slope(flat.x.y);
    tw_float t_x = tw_inverse_slope(flat.y.x), t_y = tw_inverse_slope(flat.y.y);
    tw_float inverse_area = tw_inverse_slope(flat.x.x * flat.y.y - flat.x.y * flat.y.x);
    for (int i = 0; i < 2; i++) {
        tw_float side = tw_splat(i ? 1.0F : -1.0F);
        tw_interval s = tw_clip(tw_add_scaled(flat.z, flat.y, side), s_x, s_y, half_x, half_y);
        tw_interval t = tw_clip(tw_add_scaled(flat.z, flat.x, side), t_x, t_y, half_x, half_y);
        found[i] = candidate_at(flat, s.enter, side, s.enter <= s.leave);
        found[2 + i] = candidate_at(flat, s.leave, side, s.enter <= s.leave);
        found[4 + i] = candidate_at(flat, side, t.enter, t.enter <= t.leave);
        found[6 + i] = candidate_at(flat, side, t.leave, t.enter <= t.leave);
    }
    for (int i = 0; i < 4; i++) {
        tw_float x = (i & 1 ? half_x : -half_x) - flat.z.x, y = (i & 2 ? half_y : -half_y) - flat.z.y;
        tw_float s = (x * flat.y.y - y * flat.y.x) * inverse_area,
                 t = (y * flat.x.x - x * flat.x.y) * inverse_area;
        found[8 + i] = candidate_at(flat, s, t, (tw_abs(s) <= 1) & (tw_abs(t) <= 1));
    }
}

// Keeps the deepest candidate, the one farthest from it, the one farthest from their line, and the one
// farthest outside that triangle.
// Candidates count for less the higher they are, so that those about to touch are kept first. `width` and
// `length` are the half edges of b's face, and `near` the distance within which two points are one.
TW_INLINE void reduce(candidate kept[TB_MAX_POINTS], const candidate found[CANDIDATES], tw_float width,
                      tw_float length, tw_float limit, tw_float near) {
    // Among points of nearly one depth, the slant prefers the same corner from step to step.
    tw_float best = tw_splat(TB_NO_POINT / 2), slant = 0.1F * near;
    kept[0] = (candidate){tw_zero(), tw_zero(), tw_splat(TB_NO_POINT)};
    kept[1] = kept[2] = kept[3] = kept[0];
    for (int i = 0; i < CANDIDATES; i++) {
        tw_float score = found[i].gap + slant * (found[i].s + 0.7F * found[i].t);
        kept[0] = choose(score < best, found[i], kept[0]);
        best = tw_min(score, best);
    }
    tw_float x[CANDIDATES], y[CANDIDATES], weight[CANDIDATES],
        fade = 0.75F * tw_inverse(tw_max(limit - kept[0].gap, near));
    best = near * near;
    for (int i = 0; i < CANDIDATES; i++) {
        x[i] = (found[i].s - kept[0].s) * width;
        y[i] = (found[i].t - kept[0].t) * length;
        weight[i] = tw_keep(found[i].gap <= limit, 1 - fade * (found[i].gap - kept[0].gap));
        tw_float score = (x[i] * x[i] + y[i] * y[i]) * weight[i];
        kept[1] = choose(score > best, found[i], kept[1]);
        best = tw_max(score, best);
    }
    tw_float line_x = (kept[1].s - kept[0].s) * width, line_y = (kept[1].t - kept[0].t) * length;
    tw_float enough = tw_select(kept[1].gap <= limit, near * tw_sqrt(best), tw_splat(TB_NO_POINT));
    best = enough;
    for (int i = 0; i < CANDIDATES; i++) {
        tw_float area = tw_abs(line_x * y[i] - line_y * x[i]) * weight[i];
        kept[2] = choose(area > best, found[i], kept[2]);
        best = tw_max(area, best);
    }
    tw_float third_x = (kept[2].s - kept[0].s) * width, third_y = (kept[2].t - kept[0].t) * length;
    tw_float whole = line_x * third_y - line_y * third_x, sign = tw_sign(whole);
    best = tw_select(kept[2].gap <= limit, enough, tw_splat(TB_NO_POINT));
    for (int i = 0; i < CANDIDATES; i++) {
        tw_float u = sign * (line_x * y[i] - line_y * x[i]), v = sign * (x[i] * third_y - y[i] * third_x);
        tw_float added = -tw_min(tw_min(u, v), tw_abs(whole) - u - v) * weight[i];
        kept[3] = choose(added > best, found[i], kept[3]);
        best = tw_max(added, best);
    }
}

TW_INLINE tw_float least(tw_vec3 a) {
    return tw_min(a.x, tw_min(a.y, a.z));
}

void tb_box_box(const tw_pair *pair, tw_manifold *manifold) {
    tw_matrix b = tw_relative(pair->a.axes, pair->b.axes);
    tw_vec3 center = tw_unapply(pair->a.axes, pair->offset);
    tw_float radii = pair->a.radius + pair->b.radius, limit = pair->margin + radii;
    tw_float tolerance = TB_TOLERANCE * tw_min(least(pair->a.half), least(pair->b.half));
    parting best = separate(pair->a.half, b, pair->b.half, center, tolerance);
    manifold->normal = tw_apply(pair->a.axes, best.normal);
    manifold->count = 0;
    tw_mask close = best.gap <= limit;
    if (!tw_any(close))
        return;

    tw_face face_a = tw_face_towards(best.normal),
            face_b = tw_face_towards(tw_negate(tw_unapply(b, best.normal)));
    tw_matrix spans = tw_face_spans(face_b, b, pair->b.half);
    tw_vec3 normal = tw_to_face(face_a, best.normal), middle = tw_to_face(face_a, tw_add(center, spans.z));
    tw_vec3 half_a = tw_face_order(face_a, pair->a.half), half_b = tw_face_order(face_b, pair->b.half);
    tw_float inverse_z = tw_inverse(normal.z);
    middle.z -= half_a.z;
    tw_matrix flat = {tw_flatten(tw_to_face(face_a, spans.x), normal, inverse_z),
                      tw_flatten(tw_to_face(face_a, spans.y), normal, inverse_z),
                      tw_flatten(middle, normal, inverse_z)};

    // The slack keeps the corners of exactly aligned boxes from flickering in and out.
    candidate found[CANDIDATES], kept[TB_MAX_POINTS];
    find_candidates(found, flat, half_a.x + 0.1F * tolerance, half_a.y + 0.1F * tolerance);
    reduce(kept, found, half_b.x, half_b.y, limit, 2 * tolerance);

    // Faces that pass beside each other have no polygon. The point of b's face towards a's stands in.
    tw_mask beside = kept[0].gap > TB_NO_POINT / 2;
    if (tw_any(beside & close)) {
        tw_vec3 from_a = tw_subtract(flat.z, tw_clamp_to_box(flat.z, half_a));
        tw_float one = tw_splat(1);
        tw_float s = -(from_a.x * flat.x.x + from_a.y * flat.x.y) *
                     tw_inverse(flat.x.x * flat.x.x + flat.x.y * flat.x.y);
        tw_float t = -(from_a.x * flat.y.x + from_a.y * flat.y.y) *
                     tw_inverse(flat.y.x * flat.y.x + flat.y.y * flat.y.y);
        candidate stand_in =
            candidate_at(flat, tw_clamp(s, -one, one), tw_clamp(t, -one, one), beside & close);
        stand_in.gap = tw_max(stand_in.gap, best.gap);
        kept[0] = choose(beside, stand_in, kept[0]);
    }

    tw_matrix world_spans = tw_face_spans(face_b, pair->b.axes, pair->b.half);
    manifold->count = TB_MAX_POINTS;
    for (int i = 0; i < TB_MAX_POINTS; i++)
        manifold->points[i] = (tw_manifold_point){
            .on_b = tw_apply(world_spans, (tw_vec3){kept[i].s, kept[i].t, tw_splat(1)}),
            .gap = tw_select(close, kept[i].gap - radii, tw_splat(TB_NO_POINT)),
            .follows_a = (tw_abs(kept[i].s) < 1) & (tw_abs(kept[i].t) < 1),
        };
}
