// Bodies on lanes: loading them, and their motion between impulses.
#ifndef TB_SIM_WIDE_BODY_H
#define TB_SIM_WIDE_BODY_H

#include "sim/base/wide_math.h"
#include "sim/batch.h"

// Which record each lane works on.
typedef struct {
    int at[TB_LANES];
} tw_index;

// Up to one lane's worth of a list. Spare lanes repeat the last item: they compute and store the same
// values again, so kernels need no mask for them.
TW_INLINE tw_index tw_take(const int *items, int remaining) {
    tw_index index;
    if (remaining >= TB_LANES)
        memcpy(index.at, items, sizeof index.at);
    else
        for (int lane = 0; lane < TB_LANES; lane++)
            index.at[lane] = items[lane < remaining ? lane : remaining - 1];
    return index;
}

// The tw_bits of the lanes that hold distinct items.
TW_INLINE unsigned tw_used_lanes(int remaining) {
    return (1U << (remaining < TB_LANES ? remaining : TB_LANES)) - 1;
}

typedef struct {
    tw_vec3 shift;
    tw_quad rotation;
} tw_pose;

// A velocity and a spin.
typedef struct {
    tw_vec3 linear, angular;
} tw_motion;

TW_INLINE tw_pose tw_pose_from(tw_quad_pair record) {
    return (tw_pose){record.first.v, record.second};
}

TW_INLINE tw_motion tw_motion_from(tw_quad_pair record) {
    return (tw_motion){record.first.v, record.second.v};
}

TW_INLINE tw_motion tw_load_motion(const tb_motion *records, const int *bodies) {
    return tw_motion_from(tw_gather_pair((const char *)records, sizeof *records, bodies));
}

// Bodies, as their offsets in an array of 32-byte records. These save the hottest loops a multiplication.
typedef struct {
    int at[TB_LANES];
} tw_places;
enum { TB_PLACE_BYTES = 32 };

TW_INLINE tw_places tw_places_in(tw_mask bodies) {
    tw_places places;
    bodies *= TB_PLACE_BYTES;
    memcpy(&places, &bodies, sizeof places);
    return places;
}

TW_INLINE tw_places tw_places_of(const int *bodies) {
    tw_mask numbers;
    memcpy(&numbers, bodies, sizeof numbers);
    return tw_places_in(numbers);
}

TW_INLINE tw_places tw_take_places(const int *bodies, int remaining) {
    tw_index index = tw_take(bodies, remaining);
    return tw_places_of(index.at);
}

TW_INLINE int tw_body_at(const tw_places *places, int lane) {
    return (int)((unsigned)places->at[lane] / TB_PLACE_BYTES);
}

// These places where the mask is true, and elsewhere that of another body.
TW_INLINE tw_places tw_places_or(tw_mask mask, tw_places places, int other) {
    tw_mask offsets;
    memcpy(&offsets, &places, sizeof offsets);
    offsets = (mask & offsets) | (~mask & (other * TB_PLACE_BYTES));
    memcpy(&places, &offsets, sizeof places);
    return places;
}

// As TW_GATHER and TW_SCATTER, for records whose size is a multiple of a place's.
#define TW_IN_PLACES(records, member)                                                                        \
    (char *)(records) + offsetof(__typeof__(*(records)), member),                                            \
        sizeof(char[sizeof *(records) % TB_PLACE_BYTES ? -1 : (int)(sizeof *(records) / TB_PLACE_BYTES)])
#define TW_READ(records, places, member) tw_gather(TW_IN_PLACES(records, member), (places)->at)
#define TW_WRITE(records, places, member, ...)                                                               \
    tw_scatter(TW_IN_PLACES(records, member), (places)->at, __VA_ARGS__)
#define TW_WRITE_PAIR(records, places, member, ...)                                                          \
    tw_scatter_pair(TW_IN_PLACES(records, member), (places)->at, __VA_ARGS__)

TW_INLINE tw_pose tw_read_pose(const tb_pose *records, const tw_places *places) {
    return tw_pose_from(tw_gather_pair(TW_IN_PLACES(records, shift), places->at));
}

TW_INLINE tw_motion tw_read_motion(const tb_motion *records, const tw_places *places) {
    return tw_motion_from(tw_gather_pair(TW_IN_PLACES(records, velocity), places->at));
}

TW_INLINE void tw_write_motion(tb_motion *records, const tw_places *places, tw_motion motion) {
    tw_scatter_vectors((char *)records, 1, places->at, motion.linear, motion.angular);
}

// The product of a vector and the tensor that has these values along a body's axes.
TW_INLINE tw_vec3 tw_through_axes(tw_matrix axes, tw_vec3 values, tw_vec3 a) {
    return tw_apply(axes, tw_multiply(values, tw_unapply(axes, a)));
}

// Each body's tb_turning.
TW_INLINE tw_float tw_turning(const tb_batch *batch, const tw_places *bodies) {
    return TW_READ(batch->constants, bodies, sleep_speed).w;
}

// An inverse inertia, in some frame, with no turning about those of the world's axes that are `locked`.
// `world` is the world's axes in that frame. Each lock is one step of elimination.
TW_INLINE tw_symmetric tw_lock_turning(tw_symmetric inverse, tw_matrix world, tw_vec3 locked) {
    const tw_vec3 axes[3] = {world.x, world.y, world.z};
    const tw_float flags[3] = {locked.x, locked.y, locked.z};
    for (int i = 0; i < 3; i++) {
        tw_vec3 u = tw_apply_symmetric(inverse, axes[i]),
                v = tw_scale(u, tw_keep(flags[i] > 0, tw_inverse(tw_dot(u, axes[i]))));
        inverse = (tw_symmetric){inverse.xx - u.x * v.x, inverse.yy - u.y * v.y, inverse.zz - u.z * v.z,
                                 inverse.xy - u.x * v.y, inverse.xz - u.x * v.z, inverse.yz - u.y * v.z};
    }
    tw_mask turns = locked.x + locked.y + locked.z < 3;
    return (tw_symmetric){tw_keep(turns, inverse.xx), tw_keep(turns, inverse.yy), tw_keep(turns, inverse.zz),
                          tw_keep(turns, inverse.xy), tw_keep(turns, inverse.xz), tw_keep(turns, inverse.yz)};
}

// The rates of the steady turns that tw_tumble composes, for each unit of momentum.
typedef struct {
    tw_float middle;      // about the momentum
    tw_vec3 inner, outer; // each about one principal axis; the outer turn is taken twice
    tw_mask uneven;       // whether there is an outer turn, which rods lack
} tw_splitting;

// Keeps `rate` on the first axis whose inverse inertia is `value`.
TW_INLINE tw_vec3 tw_on_axis(tw_vec3 inverse, tw_float value, tw_float rate) {
    tw_mask x = inverse.x == value, y = ~x & (inverse.y == value);
    return (tw_vec3){tw_keep(x, rate), tw_keep(y, rate), tw_keep(~(x | y), rate)};
}

TW_INLINE tw_splitting tw_split_turning(tw_vec3 inverse) {
    tw_float lesser = tw_min(inverse.x, inverse.y), greater = tw_max(inverse.x, inverse.y);
    tw_float least = tw_min(lesser, inverse.z), most = tw_max(greater, inverse.z),
             middle = tw_clamp(inverse.z, lesser, greater);
    return (tw_splitting){middle, tw_on_axis(inverse, most, most - middle),
                          tw_on_axis(inverse, least, 0.5F * (least - middle)), least != middle};
}

// Free rotation of a body with unequal inertias, for `time` seconds, forwards or back.
//
// With inverse inertias a >= m >= b, the energy is m |L|^2 / 2 + (a - m) La^2 / 2 + (b - m) Lb^2 / 2. Each
// term alone gives a steady turn, about L or about one principal axis, and the first commutes with the
// others. Composing the turns symmetrically (McLachlan, 1993) keeps L exactly and the energy without
// drift, and is exact where two inertias are equal, however thin the body.
tw_quad tw_tumble(const tw_quad *rotation, const tw_vec3 *momentum, const tw_vec3 *inverse_inertia,
                  const tw_float *time) TB_PER_ISA(tw_tumble);

// What a body is expected to do over the next moments.
typedef struct {
    tw_vec3 acceleration;
    tw_float doubt; // m/s^2 by which that may be wrong for any of its points
} tw_forecast;

// Exact in free flight. For a body that contacts bear on, it is last substep's acceleration, but no
// more than gravity's: anything larger was a passing jolt.
TW_INLINE tw_forecast tw_forecast_from(tw_vec3 gravity, tw_vec3 support, tw_float substep) {
    tw_vec3 kick = tw_add(gravity, support);
    tw_float weight = tw_length(gravity), size = tw_length(kick), per_second = 2 / substep;
    tw_float scale = tw_select(size > weight, weight * tw_inverse(size), tw_splat(1));
    return (tw_forecast){tw_scale(kick, scale * per_second),
                         tw_keep(tw_dot(support, support) > 0, 2.5F * weight * per_second)};
}

// When a gap closes under a steady acceleration, and how fast. The time is vast if it never does.
typedef struct {
    tw_float time, speed;
} tw_touch;

TW_INLINE tw_touch tw_time_to_touch(tw_float gap, tw_float approach, tw_float acceleration) {
    tw_float open = tw_positive(gap), square = approach * approach + 2 * acceleration * open;
    tw_float speed = tw_select(gap > 0, tw_sqrt(tw_positive(square)), approach);
    tw_mask closes = (square >= 0) & (approach + speed > 0);
    return (tw_touch){tw_select(closes, 2 * open * tw_inverse(approach + speed), tw_splat(TB_NO_POINT)),
                      tw_keep(closes, speed)};
}

#endif
