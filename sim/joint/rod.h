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

// A rotation, after a turn about one of its own axes.
TW_INLINE tw_quad tw_roll(int axis, tw_quad rotation, tw_float angle) {
    tw_quad turn = tw_turn((tw_vec3){angle, tw_zero(), tw_zero()});
    tw_float sine = turn.v.x, cosine = turn.w;
    tw_vec3 v = tw_from_axis(axis, rotation.v),
            rolled = {cosine * v.x + sine * rotation.w, cosine * v.y + sine * v.z, cosine * v.z - sine * v.y};
    return (tw_quad){tw_from_axis((3 - axis) % 3, rolled), cosine * rotation.w - sine * v.x};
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
