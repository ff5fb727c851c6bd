// A box against a sphere or a capsule, worked in the box's axes.
#include "sim/collide/box_face.h"

// The best direction found so far in which to part two shapes, and the gap along it.
typedef struct {
    tw_vec3 normal;
    tw_float gap;
} parting;

// Tries an axis, of any length, for parting a box from the segment center +- reach.
TW_INLINE void try_axis(parting *best, tw_vec3 axis, tw_vec3 half, tw_vec3 center, tw_vec3 reach) {
    tw_float length = tw_length(axis), along = tw_dot(axis, center), scale = tw_inverse(length);
    tw_float gap = (tw_abs(along) - tw_dot(tw_abs3(axis), half) - tw_abs(tw_dot(axis, reach))) * scale;
    tw_mask better = (gap > best->gap) & (length > 1e-3F);
    best->normal = tw_select3(better, tw_scale(axis, tw_sign(along) * scale), best->normal);
    best->gap = tw_select(better, gap, best->gap);
}

// The shortest way out for a segment that enters the box: through a face, or across an edge.
static parting way_out(const tw_vec3 *half, const tw_vec3 *center, const tw_vec3 *direction,
                       const tw_float *length) {
    tw_float zero = tw_zero(), one = tw_splat(1);
    const tw_vec3 axes[3] = {{zero, one, zero}, {one, zero, zero}, {zero, zero, one}};
    tw_vec3 reach = tw_scale(*direction, *length);
    parting best = {axes[0], tw_splat(-TB_NO_POINT)};
    for (int i = 0; i < 3; i++)
        try_axis(&best, axes[i], *half, *center, reach);
    for (int i = 0; i < 3; i++)
        try_axis(&best, tw_cross(axes[i], *direction), *half, *center, reach);
    return best;
}

// Parts the box from the segment whose nearest point to it is `nearest`.
TW_INLINE parting part(const tw_pair *pair, tw_vec3 nearest, tw_vec3 center, tw_vec3 direction) {
    tw_vec3 between = tw_subtract(nearest, tw_clamp_to_box(nearest, pair->a.half));
    tw_float distance = tw_length(between);
    parting best = {tw_scale(between, tw_inverse(distance)), distance};
    tw_mask inside = distance < 1e-3F * pair->b.radius;
    if (tw_any(inside)) {
        parting out = way_out(&pair->a.half, &center, &direction, &pair->b.half.y);
        best = (parting){tw_select3(inside, out.normal, best.normal), tw_select(inside, out.gap, best.gap)};
    }
    return best;
}

void tb_box_sphere(const tw_pair *pair, tw_manifold *manifold) {
    tw_vec3 center = tw_unapply(pair->a.axes, pair->offset);
    parting best = part(pair, center, center, tw_zero3());
    manifold->normal = tw_apply(pair->a.axes, best.normal);
    manifold->count = 1;
    manifold->points[0] = (tw_manifold_point){.gap = best.gap - (pair->a.radius + pair->b.radius)};
}

// The rate at which half the squared distance to the box grows along center + t * reach.
TW_INLINE tw_float slope_at(tw_float t, tw_vec3 half, tw_vec3 center, tw_vec3 reach) {
    tw_vec3 point = tw_add_scaled(center, reach, t);
    return tw_dot(reach, tw_subtract(point, tw_clamp_to_box(point, half)));
}

// The t from -1 to 1 nearest to the box. The slope rises, and is straight between the places where the
// segment crosses the planes of the faces; so bracketing its zero by those and interpolating is exact.
TW_INLINE tw_float nearest_along(tw_vec3 half, tw_vec3 center, tw_vec3 reach) {
    tw_vec3 inverse = {tw_inverse_slope(reach.x), tw_inverse_slope(reach.y), tw_inverse_slope(reach.z)};
    tw_vec3 near = tw_multiply(tw_subtract(tw_negate(half), center), inverse),
            far = tw_multiply(tw_subtract(half, center), inverse);
    const tw_float crossings[6] = {near.x, far.x, near.y, far.y, near.z, far.z};
    tw_float low = tw_splat(-1), high = tw_splat(1);
    tw_float low_slope = slope_at(low, half, center, reach), high_slope = slope_at(high, half, center, reach);
    for (int i = 0; i < 6; i++) {
        tw_float t = tw_clamp(crossings[i], low, high), slope = slope_at(t, half, center, reach);
        tw_mask falling = slope < 0;
        low = tw_select(falling, t, low);
        low_slope = tw_select(falling, slope, low_slope);
        high = tw_select(falling, high, t);
        high_slope = tw_select(falling, high_slope, slope);
    }
    return low +
           (high - low) * tw_clamp(-low_slope * tw_inverse(high_slope - low_slope), tw_zero(), tw_splat(1));
}

// The two ends of the part of the capsule that lies over the nearest face, as seen along the normal.
void tb_box_capsule(const tw_pair *pair, tw_manifold *manifold) {
    tw_vec3 center = tw_unapply(pair->a.axes, pair->offset),
            direction = tw_unapply(pair->a.axes, pair->b.axes.y);
    tw_vec3 reach = tw_scale(direction, pair->b.half.y);
    tw_float nearest = nearest_along(pair->a.half, center, reach);
    parting best = part(pair, tw_add_scaled(center, reach, nearest), center, direction);

    tw_face face = tw_face_towards(best.normal);
    tw_vec3 normal = tw_to_face(face, best.normal), half = tw_face_order(face, pair->a.half),
            middle = tw_to_face(face, center);
    tw_float inverse_z = tw_inverse(normal.z), slack = TB_TOLERANCE * pair->b.radius;
    middle.z -= half.z;
    middle = tw_flatten(middle, normal, inverse_z);
    tw_vec3 run = tw_flatten(tw_to_face(face, reach), normal, inverse_z);
    // One that lies along an edge touches it all the way, though the least skew takes an end off the face.
    tw_float skew = 20 * slack;
    tw_mask leans_u = tw_abs(normal.x) > 1e-5F, leans_v = tw_abs(normal.y) > 1e-5F;
    tw_mask along_v = leans_u & ~leans_v & (tw_abs(run.x) < skew),
            along_u = leans_v & ~leans_u & (tw_abs(run.y) < skew);
    tw_interval over =
        tw_clip(middle, tw_inverse_slope(run.x), tw_inverse_slope(run.y),
                half.x + tw_select(along_v, 2 * skew, slack), half.y + tw_select(along_u, 2 * skew, slack));
    run.z = tw_select(along_u | along_v, tw_dot(best.normal, reach), run.z);
    middle.z = tw_select(along_u | along_v, best.gap - nearest * run.z, middle.z);

    tw_mask found = over.enter <= over.leave, rising = run.z >= 0;
    tw_float lower = tw_select(found, tw_select(rising, over.enter, over.leave), nearest);
    tw_float upper = tw_select(found, tw_select(rising, over.leave, over.enter), nearest);
    tw_float radii = pair->a.radius + pair->b.radius, length = tw_abs(upper - lower) * pair->b.half.y;
    tw_float upper_gap = tw_max(middle.z + upper * run.z, best.gap) - radii;
    tw_vec3 world_reach = tw_scale(pair->b.axes.y, pair->b.half.y);
    manifold->normal = tw_apply(pair->a.axes, best.normal);
    manifold->count = 2;
    manifold->points[0] = (tw_manifold_point){.on_b = tw_scale(world_reach, lower), .gap = best.gap - radii};
    manifold->points[1] =
        (tw_manifold_point){.on_b = tw_scale(world_reach, upper),
                            .gap = tw_select(length > 8 * slack, upper_gap, tw_splat(TB_NO_POINT))};
}
