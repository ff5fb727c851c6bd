// A rod is a body with two equal inertias whose joints are all points on its third axis, as a chain's links
// are. The joints then neither feel nor change its turning about that axis, so they follow the axis alone.
//
// A rod's own axes start with that one, and it keeps no other. The y of its inertias, levers and sways stands
// for every direction across it.
#ifndef TB_SIM_JOINT_ROD_H
#define TB_SIM_JOINT_ROD_H

#include "sim/joint/pack.h"

// Calls an inline function with a rod's principal axis as its first argument, which is a constant.
#define TW_BY_AXIS(body, function, ...)                                                                      \
    ((body)->rod_axis == 0   ? function(0, __VA_ARGS__)                                                      \
     : (body)->rod_axis == 1 ? function(1, __VA_ARGS__)                                                      \
                             : function(2, __VA_ARGS__))

TW_INLINE bool tw_is_rod(const tw_jointed_body *body) {
    return body->rod_axis != TB_NO_ROD;
}

// The components in their cyclic order from one axis on.
TW_INLINE tw_vec3 tw_from_axis(int axis, tw_vec3 a) {
    return axis == 0 ? a : axis == 1 ? (tw_vec3){a.y, a.z, a.x} : (tw_vec3){a.z, a.x, a.y};
}

TW_INLINE tw_vec3 tw_rod_direction(int axis, tw_quad rotation) {
    tw_matrix axes = tw_axes(rotation);
    return axis == 0 ? axes.x : axis == 1 ? axes.y : axes.z;
}

// ---- Its free turning: steadily about its momentum, and a roll about its axis (see tw_tumble) ----

// The short series below hold up to this square of an angle.
#define TW_SMALL_SQUARE 0.0625F

// The same as the two below, for any angle, in the lanes that are `far`.
void tw_aim_rod_far(tw_jointed_body *rod, const tw_float *substep, const tw_mask *far)
    TB_PER_ISA(tw_aim_rod_far);
void tw_find_far_turns(tw_jointed_body *rod, const tw_float *substep, const tw_mask *far)
    TB_PER_ISA(tw_find_far_turns);

// Sets its end axis alone, by Rodrigues' formula to the fourth power of the angle.
TW_INLINE void tw_aim_rod(tw_jointed_body *rod, tw_vec3 spin, tw_float substep) {
    tw_vec3 axis = rod->axes.x, turn = tw_scale(spin, substep), across = tw_cross(turn, axis);
    tw_float along = tw_dot(turn, axis), unrolled = along - along * rod->slenderness,
             swing = tw_dot(across, across), square = swing + unrolled * unrolled,
             sine = 1 - square * (1.0F / 6), versine = 0.5F - square * (1.0F / 24);
    tw_vec3 inward = tw_subtract(tw_scale(turn, unrolled), tw_scale(axis, swing + unrolled * along));
    rod->end_axis = tw_add(axis, tw_add_scaled(tw_scale(across, sine), inward, versine));
    if (__builtin_expect(tw_any(square > TW_SMALL_SQUARE), 0))
        tw_aim_rod_far(rod, (tw_float[]){substep}, (tw_mask[]){square > TW_SMALL_SQUARE});
}

// Of half an angle, from its square; the sine is over the angle.
TW_INLINE tw_float tw_half_sine(tw_float square) {
    return 0.5F + square * (-1.0F / 48 + square * (1.0F / 3840));
}
TW_INLINE tw_float tw_half_cosine(tw_float square) {
    return 1 + square * (-1.0F / 8 + square * (1.0F / 384));
}

// Sets its wobble and its roll.
TW_INLINE void tw_find_turns_of_rod(tw_jointed_body *rod, tw_vec3 spin, tw_float substep) {
    tw_float roll = rod->slenderness * tw_dot(spin, rod->axes.x), angle = roll * substep;
    tw_vec3 turn = tw_subtract(tw_scale(spin, substep), tw_scale(rod->axes.x, angle));
    tw_float square = tw_dot(turn, turn);
    rod->roll = roll;
    rod->roll_sine = angle * tw_half_sine(angle * angle);
    rod->roll_cosine = tw_half_cosine(angle * angle);
    rod->wobble = (tw_quad){tw_scale(turn, tw_half_sine(square)), tw_half_cosine(square)};
    tw_mask far = tw_max(square, angle * angle) > TW_SMALL_SQUARE;
    if (__builtin_expect(tw_any(far), 0))
        tw_find_far_turns(rod, (tw_float[]){substep}, (tw_mask[]){far});
}

// Sets its end rotation and axis from those. The last turn's rounding is taken out meanwhile, as in
// tw_renormalize, so that nothing waits for that.
TW_INLINE void tw_turn_rod(int axis, tw_jointed_body *rod) {
    const tw_quad q = rod->pose.rotation;
    const tw_float scale = 1.5F - 0.5F * (tw_dot(q.v, q.v) + q.w * q.w), sine = rod->roll_sine,
                   cosine = rod->roll_cosine;
    tw_vec3 v = tw_from_axis(axis, q.v),
            rolled = {cosine * v.x + sine * q.w, cosine * v.y + sine * v.z, cosine * v.z - sine * v.y};
    rod->end.rotation =
        tw_compose((tw_quad){tw_scale(rod->wobble.v, scale), rod->wobble.w * scale},
                   (tw_quad){tw_from_axis((3 - axis) % 3, rolled), cosine * q.w - sine * v.x});
    rod->end_axis = tw_rod_direction(axis, rod->end.rotation);
}

// The tensor that is `value` across a direction, and zero along it.
TW_INLINE tw_symmetric tw_across(tw_vec3 direction, tw_float value) {
    tw_vec3 scaled = tw_scale(direction, -value), squares = tw_multiply(scaled, direction);
    return (tw_symmetric){value + squares.x,      value + squares.y,      value + squares.z,
                          scaled.x * direction.y, scaled.x * direction.z, scaled.y * direction.z};
}

// ---- For any body ----

// The product of a vector and the tensor that has these values along the body's own axes.
TW_INLINE tw_vec3 tw_through_body(const tw_jointed_body *body, tw_vec3 values, tw_vec3 a) {
    if (!tw_is_rod(body))
        return tw_through_axes(body->axes, values, a);
    return tw_add_scaled(tw_scale(a, values.y), body->axes.x,
                         (values.x - values.y) * tw_dot(body->axes.x, a));
}

// The squares of its spins about those axes.
TW_INLINE tw_vec3 tw_spin_squares(const tw_jointed_body *body) {
    tw_vec3 spin = body->motion.angular;
    if (!tw_is_rod(body))
        return tw_multiply(tw_unapply(body->axes, spin), tw_unapply(body->axes, spin));
    tw_float along = tw_dot(body->axes.x, spin);
    return (tw_vec3){along * along, tw_dot(spin, spin) - along * along, tw_zero()};
}

// The square of the radians by which its fastest sway goes on in a substep.
TW_INLINE tw_float tw_sway_phase(const tw_jointed_body *body, const tw_vec3 *inverse_inertia) {
    if (tw_is_rod(body))
        return body->sway.y * inverse_inertia->y;
    tw_vec3 phase = tw_multiply(body->sway, *inverse_inertia);
    return tw_max(phase.x, tw_max(phase.y, phase.z));
}

#endif
