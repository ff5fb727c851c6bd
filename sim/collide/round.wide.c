// Spheres and capsules against each other: the nearest points of their cores.
#include "sim/collide/kernels.h"

// Sets the normal and the first point from the vector between the cores. `fallback` serves as the normal
// where they cross.
TW_INLINE void touch(const tw_pair *pair, tw_manifold *manifold, tw_vec3 on_b, tw_vec3 between,
                     tw_vec3 fallback) {
    tw_float distance = tw_length(between), radii = pair->a.radius + pair->b.radius;
    manifold->normal =
        tw_select3(distance > 1e-5F * radii, tw_scale(between, tw_inverse(distance)), fallback);
    manifold->count = 1;
    manifold->points[0] = (tw_manifold_point){.on_b = on_b, .gap = distance - radii};
}

// From the nearest point of a's core to `point`, which is given from a's centre.
TW_INLINE tw_vec3 from_core(const tw_shape *a, tw_vec3 point) {
    return tw_add_scaled(point, a->axes.y, -tw_clamp(tw_dot(point, a->axes.y), -a->half.y, a->half.y));
}

void tb_sphere_sphere(const tw_pair *pair, tw_manifold *manifold) {
    touch(pair, manifold, tw_zero3(), pair->offset, (tw_vec3){tw_zero(), tw_splat(1), tw_zero()});
}

void tb_capsule_sphere(const tw_pair *pair, tw_manifold *manifold) {
    touch(pair, manifold, tw_zero3(), from_core(&pair->a, pair->offset), pair->a.axes.x);
}

// The nearest points, and the two ends of the stretch over which the capsules lie side by side, so that
// one can rest along the other.
void tb_capsule_capsule(const tw_pair *pair, tw_manifold *manifold) {
    tw_vec3 along_a = pair->a.axes.y, along_b = pair->b.axes.y, across = tw_cross(along_a, along_b);
    tw_float half_a = pair->a.half.y, half_b = pair->b.half.y, cosine = tw_dot(along_a, along_b);
    tw_float sine_squared = tw_dot(across, across), offset_b = tw_dot(pair->offset, along_b);
    tw_mask skew = sine_squared > 1e-10F;
    tw_float on_lines = tw_dot(tw_cross(pair->offset, along_b), across) * tw_inverse(sine_squared);
    tw_float at_a = tw_clamp(tw_keep(skew, on_lines), -half_a, half_a);
    tw_float at_b = tw_clamp(at_a * cosine - offset_b, -half_b, half_b);
    tw_vec3 on_b = tw_scale(along_b, at_b);
    touch(pair, manifold, on_b, from_core(&pair->a, tw_add(pair->offset, on_b)),
          tw_select3(skew, tw_scale(across, tw_inverse(tw_sqrt(sine_squared))), pair->a.axes.x));

    tw_float radii = pair->a.radius + pair->b.radius, shadow = half_a * tw_abs(cosine);
    tw_float ends[2] = {tw_clamp(-shadow - offset_b, -half_b, half_b),
                        tw_clamp(shadow - offset_b, -half_b, half_b)};
    manifold->count = 3;
    for (int i = 0; i < 2; i++) {
        tw_vec3 end = tw_scale(along_b, ends[i]), between = from_core(&pair->a, tw_add(pair->offset, end));
        tw_float distance = tw_length(between);
        tw_mask useful =
            (tw_dot(between, manifold->normal) > 0.995F * distance) & (tw_abs(ends[i] - at_b) > 0.1F * radii);
        manifold->points[i + 1] = (tw_manifold_point){
            .on_b = end, .gap = tw_select(useful, distance - radii, tw_splat(TB_NO_POINT))};
    }
}
