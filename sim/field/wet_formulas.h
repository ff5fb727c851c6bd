// Boxes and spheres under a plane of water, in closed form. The types are those of wet_hull.h, on lanes.
#ifndef TB_SIM_FIELD_WET_FORMULAS_H
#define TB_SIM_FIELD_WET_FORMULAS_H

#include "sim/base/wide_math.h"

typedef struct {
    tw_vec3 up, velocity, spin;
    tw_float depth, drag, skin_friction;
} tw_immersion;

typedef struct {
    tw_float volume, waterplane;
    tw_vec3 moment, force, torque;
} tw_wetting;

// The wet part of the square from -1 to 1: its share of the area, and that share times its centroid.
typedef struct {
    tw_float share, u, v;
} tw_patch;

// The depth is `depth - a u - b v`. The smaller part is a trapezium, or a triangle at one corner.
TW_INLINE tw_patch tw_clip_square(tw_float depth, tw_float a, tw_float b) {
    tw_mask swapped = tw_abs(b) > tw_abs(a);
    tw_float steep = tw_max(tw_abs(a), tw_abs(b)), gentle = tw_min(tw_abs(a), tw_abs(b)),
             level = tw_abs(depth), over = tw_positive(steep + gentle - level), per_steep = tw_inverse(steep),
             slant = gentle * per_steep;
    tw_mask corner = over <= 2 * gentle;
    tw_float along = over * per_steep, across = tw_min(over * tw_inverse(gentle), tw_splat(2)),
             cut = tw_min(level * per_steep, tw_splat(1));
    tw_float share = tw_select(corner, 0.125F * along * across, 0.5F - 0.5F * cut),
             first = tw_select(corner, share * (1 - along * (1.0F / 3)),
                               0.25F * (1 - cut * cut - slant * slant * (1.0F / 3))),
             second = tw_select(corner, share * (1 - across * (1.0F / 3)), slant * (1.0F / 6));
    return (tw_patch){tw_select(depth > 0, 1 - share, share), -tw_sign(a) * tw_select(swapped, second, first),
                      -tw_sign(b) * tw_select(swapped, first, second)};
}

// Adds the face on one `side` of x. Its volume is a cone from the point of the surface above the box's
// middle, and its moment is that volume times the centroid of the cone's base. The flow is taken at that
// centroid, along with how it varies over the wet patch as the box turns.
TW_INLINE void tw_wet_face(tw_vec3 half, const tw_immersion *in, float side, tw_wetting *sum) {
    const float spread_of_speed = 27.0F / 16; // exact for a face that turns about its middle line
    tw_vec3 rise = tw_multiply(in->up, half), spin = in->spin;
    tw_patch wet = tw_clip_square(in->depth - side * rise.x, rise.y, rise.z);
    tw_float area = 4 * half.y * half.z * wet.share, per_share = tw_inverse(wet.share),
             cone = area * (half.x - side * (in->depth * in->up.x)) * (1.0F / 3);
    tw_vec3 center = {side * half.x, half.y * wet.u * per_share, half.z * wet.v * per_share};
    sum->volume += cone;
    sum->moment = tw_add_scaled(sum->moment, center, cone);
    sum->waterplane -= side * (area * in->up.x);

    tw_vec3 flow = tw_add(in->velocity, tw_cross(spin, center));
    tw_float square_y = wet.share * (half.y * half.y * (1.0F / 3)),
             square_z = wet.share * (half.z * half.z * (1.0F / 3));
    tw_float pressing = -0.5F * in->drag * area *
                        tw_sqrt(flow.x * flow.x +
                                spread_of_speed * (spin.y * spin.y * square_z + spin.z * spin.z * square_y)),
             rubbing = -in->skin_friction * area *
                       tw_sqrt(flow.y * flow.y + flow.z * flow.z + spin.x * spin.x * (square_y + square_z));
    tw_vec3 push = {pressing * flow.x, rubbing * flow.y, rubbing * flow.z};
    sum->force = tw_add(sum->force, push);
    sum->torque = tw_add(tw_add(sum->torque, tw_cross(center, push)),
                         tw_multiply(spin, (tw_vec3){rubbing * (square_y + square_z), pressing * square_z,
                                                     pressing * square_y}));
}

// The same vector, in axes whose x is the present y.
TW_INLINE tw_vec3 tw_next_axes(tw_vec3 a) {
    return (tw_vec3){a.y, a.z, a.x};
}

// A cone's centroid is a quarter of the way from its base's to its apex.
TW_INLINE tw_wetting tw_wet_box(tw_vec3 half, const tw_immersion *given) {
    tw_immersion in = *given;
    tw_wetting sum = {0};
    for (int axis = 0; axis < 3; axis++) {
        tw_wet_face(half, &in, 1, &sum);
        tw_wet_face(half, &in, -1, &sum);
        half = tw_next_axes(half);
        in = (tw_immersion){
            tw_next_axes(in.up), tw_next_axes(in.velocity), tw_next_axes(in.spin), in.depth, in.drag,
            in.skin_friction};
        sum = (tw_wetting){sum.volume, sum.waterplane, tw_next_axes(sum.moment), tw_next_axes(sum.force),
                           tw_next_axes(sum.torque)};
    }
    sum.moment = tw_add_scaled(tw_scale(sum.moment, tw_splat(0.75F)), in.up, 0.25F * in.depth * sum.volume);
    return sum;
}

// The same laws over a whole sphere, times the share of it that is wet. The centroid lies straight below its
// middle, which is as good for the upthrust.
TW_INLINE tw_wetting tw_wet_sphere(tw_float radius, const tw_immersion *in) {
    const float pi = 3.14159265F;
    tw_float wet = tw_clamp(in->depth + radius, tw_zero(), 2 * radius), disc = 0.5F * pi * radius * wet,
             rubbing = 0.75F * pi * disc * in->skin_friction;
    return (tw_wetting){pi * wet * wet * (radius - wet * (1.0F / 3)), pi * wet * (2 * radius - wet),
                        tw_zero3(),
                        tw_scale(in->velocity, -tw_length(in->velocity) * (0.5F * in->drag * disc + rubbing)),
                        tw_scale(in->spin, -tw_length(in->spin) * radius * radius * radius * rubbing)};
}

#endif
