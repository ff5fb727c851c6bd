// A contact's friction is held in the frame around its normal, and has to follow when that turns.
#ifndef TB_SIM_COLLIDE_FRICTION_FRAME_H
#define TB_SIM_COLLIDE_FRICTION_FRAME_H

#include "sim/base/wide_math.h"

// As tb_contact's friction_impulse and friction_torque.
typedef struct {
    tw_vec3 impulse, torque;
} tw_held_friction;

TW_INLINE tw_held_friction tw_turn_friction(tw_held_friction old, tw_vec3 old_normal, tw_vec3 normal) {
    tw_matrix before = tw_frame_around(old_normal), after = tw_frame_around(normal);
    tw_vec3 force = tw_add_scaled(tw_scale(before.x, old.impulse.x), before.y, old.impulse.y);
    return (tw_held_friction){{tw_dot(after.x, force), tw_dot(after.y, force), old.impulse.z},
                              tw_unapply(after, tw_apply(before, old.torque))};
}

#endif
