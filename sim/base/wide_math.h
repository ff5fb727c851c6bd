// Vectors, matrices and rotations on lanes, by value.
#ifndef TB_SIM_BASE_WIDE_MATH_H
#define TB_SIM_BASE_WIDE_MATH_H

#include "sim/base/lanes.h"

// Stands for a length or a weight of zero wherever one is divided by.
#define TW_TINY 1e-30F

// Three columns: for a rotation, the images of the axes.
typedef struct {
    tw_vec3 x, y, z;
} tw_matrix;

typedef struct {
    tw_float xx, yy, zz, xy, xz, yz;
} tw_symmetric;

TW_INLINE tw_float tw_clamp(tw_float a, tw_float low, tw_float high) {
    return tw_min(tw_max(a, low), high);
}
TW_INLINE tw_float tw_positive(tw_float a) {
    return tw_max(a, tw_zero());
}
TW_INLINE tw_float tw_sign(tw_float a) {
    return tw_select(a < 0, tw_splat(-1), tw_splat(1));
}

// One over a value that is never negative, and finite even at zero.
TW_INLINE tw_float tw_inverse(tw_float a) {
    return 1 / tw_max(a, tw_splat(TW_TINY));
}

// Makes tiny values +0. That keeps subnormals, which are slow on some CPUs, out of decaying motion.
TW_INLINE tw_float tw_snap(tw_float a) {
    return tw_keep(~(tw_abs(a) < 1e-18F), a);
}

TW_INLINE tw_vec3 tw_zero3(void) {
    return (tw_vec3){tw_zero(), tw_zero(), tw_zero()};
}
TW_INLINE tw_vec3 tw_add(tw_vec3 a, tw_vec3 b) {
    return (tw_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
TW_INLINE tw_vec3 tw_subtract(tw_vec3 a, tw_vec3 b) {
    return (tw_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
TW_INLINE tw_vec3 tw_negate(tw_vec3 a) {
    return (tw_vec3){-a.x, -a.y, -a.z};
}
TW_INLINE tw_vec3 tw_scale(tw_vec3 a, tw_float s) {
    return (tw_vec3){a.x * s, a.y * s, a.z * s};
}
TW_INLINE tw_vec3 tw_multiply(tw_vec3 a, tw_vec3 b) {
    return (tw_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
TW_INLINE tw_vec3 tw_add_scaled(tw_vec3 a, tw_vec3 b, tw_float s) {
    return tw_add(a, tw_scale(b, s));
}
TW_INLINE tw_vec3 tw_mean(tw_vec3 a, tw_vec3 b) {
    return tw_scale(tw_add(a, b), tw_splat(0.5F));
}
TW_INLINE tw_vec3 tw_abs3(tw_vec3 a) {
    return (tw_vec3){tw_abs(a.x), tw_abs(a.y), tw_abs(a.z)};
}
TW_INLINE tw_vec3 tw_snap3(tw_vec3 a) {
    return (tw_vec3){tw_snap(a.x), tw_snap(a.y), tw_snap(a.z)};
}
TW_INLINE tw_float tw_dot(tw_vec3 a, tw_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
TW_INLINE tw_float tw_length(tw_vec3 a) {
    return tw_sqrt(tw_dot(a, a));
}

TW_INLINE tw_vec3 tw_cross(tw_vec3 a, tw_vec3 b) {
    return (tw_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

TW_INLINE tw_vec3 tw_select3(tw_mask mask, tw_vec3 yes, tw_vec3 no) {
    return (tw_vec3){tw_select(mask, yes.x, no.x), tw_select(mask, yes.y, no.y),
                     tw_select(mask, yes.z, no.z)};
}

TW_INLINE tw_vec3 tw_keep3(tw_mask mask, tw_vec3 a) {
    return (tw_vec3){tw_keep(mask, a.x), tw_keep(mask, a.y), tw_keep(mask, a.z)};
}

TW_INLINE tw_quad tw_select4(tw_mask mask, tw_quad yes, tw_quad no) {
    return (tw_quad){tw_select3(mask, yes.v, no.v), tw_select(mask, yes.w, no.w)};
}

// The nearest point in the box of these half edges.
TW_INLINE tw_vec3 tw_clamp_to_box(tw_vec3 a, tw_vec3 half) {
    return (tw_vec3){tw_clamp(a.x, -half.x, half.x), tw_clamp(a.y, -half.y, half.y),
                     tw_clamp(a.z, -half.z, half.z)};
}

TW_INLINE tw_vec3 tw_apply(tw_matrix m, tw_vec3 a) {
    return tw_add_scaled(tw_add_scaled(tw_scale(m.x, a.x), m.y, a.y), m.z, a.z);
}

// The transpose of m times a: a in the axes of a rotation.
TW_INLINE tw_vec3 tw_unapply(tw_matrix m, tw_vec3 a) {
    return (tw_vec3){tw_dot(m.x, a), tw_dot(m.y, a), tw_dot(m.z, a)};
}

// The axes of `m` in those of `frame`.
TW_INLINE tw_matrix tw_relative(tw_matrix frame, tw_matrix m) {
    return (tw_matrix){tw_unapply(frame, m.x), tw_unapply(frame, m.y), tw_unapply(frame, m.z)};
}

TW_INLINE tw_vec3 tw_apply_symmetric(tw_symmetric m, tw_vec3 a) {
    return (tw_vec3){m.xx * a.x + m.xy * a.y + m.xz * a.z, m.xy * a.x + m.yy * a.y + m.yz * a.z,
                     m.xz * a.x + m.yz * a.y + m.zz * a.z};
}

// The tensor with these principal axes and values.
TW_INLINE tw_symmetric tw_tensor(tw_matrix axes, tw_vec3 values) {
    tw_vec3 x = {axes.x.x, axes.y.x, axes.z.x}, y = {axes.x.y, axes.y.y, axes.z.y},
            z = {axes.x.z, axes.y.z, axes.z.z};
    tw_vec3 scaled_x = tw_multiply(x, values), scaled_y = tw_multiply(y, values);
    return (tw_symmetric){tw_dot(scaled_x, x), tw_dot(scaled_y, y), tw_dot(tw_multiply(z, values), z),
                          tw_dot(scaled_x, y), tw_dot(scaled_x, z), tw_dot(scaled_y, z)};
}

// Right-handed axes whose z is the given unit vector (Duff and others, 2017).
TW_INLINE tw_matrix tw_frame_around(tw_vec3 z) {
    tw_float sign = tw_sign(z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (tw_matrix){{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

TW_INLINE tw_quad tw_no_rotation(void) {
    return (tw_quad){tw_zero3(), tw_splat(1)};
}

// The rotation b, then a.
TW_INLINE tw_quad tw_compose(tw_quad a, tw_quad b) {
    return (tw_quad){tw_add(tw_add_scaled(tw_scale(b.v, a.w), a.v, b.w), tw_cross(a.v, b.v)),
                     a.w * b.w - tw_dot(a.v, b.v)};
}

TW_INLINE tw_vec3 tw_rotate(tw_quad q, tw_vec3 a) {
    tw_vec3 twice = tw_cross(tw_add(q.v, q.v), a);
    return tw_add(tw_add_scaled(a, twice, q.w), tw_cross(q.v, twice));
}

TW_INLINE tw_vec3 tw_unrotate(tw_quad q, tw_vec3 a) {
    return tw_rotate((tw_quad){q.v, -q.w}, a);
}

TW_INLINE tw_matrix tw_axes(tw_quad q) {
    tw_vec3 twice = tw_add(q.v, q.v), square = tw_multiply(twice, q.v), w = tw_scale(twice, q.w);
    tw_float xy = twice.x * q.v.y, xz = twice.x * q.v.z, yz = twice.y * q.v.z;
    return (tw_matrix){{1 - (square.y + square.z), xy + w.z, xz - w.y},
                       {xy - w.z, 1 - (square.x + square.z), yz + w.x},
                       {xz + w.y, yz - w.x, 1 - (square.x + square.y)}};
}

// One Newton step towards unit length, which is enough for a quaternion that only rounding has moved.
TW_INLINE tw_quad tw_renormalize(tw_quad q) {
    tw_float scale = 1.5F - 0.5F * (tw_dot(q.v, q.v) + q.w * q.w);
    return (tw_quad){tw_scale(q.v, scale), q.w * scale};
}

// The rotation about a vector by its length, for lengths up to 1: Taylor series in the angle squared.
TW_INLINE tw_quad tw_small_turn(tw_vec3 turn) {
    tw_float s = tw_dot(turn, turn);
    tw_float sine = 0.5F + s * (-1.0F / 48 + s * (1.0F / 3840 + s * (-1.0F / 645120)));
    tw_float cosine = 1 + s * (-1.0F / 8 + s * (1.0F / 384 + s * (-1.0F / 46080 + s * (1.0F / 10321920))));
    return (tw_quad){tw_scale(turn, sine), cosine};
}

// The same for any length: whole double turns are dropped, and an eighth of the rest is squared thrice.
static inline tw_quad tw_large_turn(const tw_vec3 *turn) {
    const float double_turn = 12.566370614F, round_to_whole = 0x1.8p23F;
    tw_float angle = tw_length(*turn), laps = angle / double_turn;
    tw_float rest = tw_keep(laps < 0x1p22F, laps - ((laps + round_to_whole) - round_to_whole));
    tw_quad q = tw_small_turn(tw_scale(*turn, rest * (double_turn / 8) * tw_inverse(angle)));
    for (int i = 0; i < 3; i++)
        q = tw_renormalize(tw_compose(q, q));
    return q;
}

// The rotation about a vector by its length.
TW_INLINE tw_quad tw_turn(tw_vec3 turn) {
    tw_quad q = tw_small_turn(turn);
    tw_mask large = tw_dot(turn, turn) > 1;
    if (__builtin_expect(tw_any(large), 0)) {
        tw_vec3 copy = turn; // keeps `turn` itself in registers on the usual path
        q = tw_select4(large, tw_large_turn(&copy), q);
    }
    return q;
}

#endif
