// What sway.wide.c does for one body or joint, which a chain's passes share.
#ifndef TB_SIM_JOINT_SWAY_H
#define TB_SIM_JOINT_SWAY_H

#include "sim/joint/rows.h"

// Four fifths of a pull are remembered in the next substep.
TW_INLINE tw_float tw_settled_pull(const tw_joint *joint, tw_float present) {
    return tw_max(present, tw_snap(0.8F * joint->pull));
}

// The inverse inertia that the joints see.
TW_INLINE tw_float tw_weigh_down(tw_float inverse, tw_float sway) {
    return tw_select(inverse * sway > TW_MOST_SWAY, inverse * tw_inverse(inverse * sway - 2), inverse);
}

TW_INLINE void tw_weigh_rod(tw_pack *pack, tw_jointed_body *rod) {
    tw_float inverse = rod->own_inverse.y;
    tw_mask damped = inverse * rod->sway.y > TW_MOST_SWAY;
    if (__builtin_expect(tw_any(damped), 0)) {
        pack->damped |= damped;
        inverse = tw_weigh_down(inverse, rod->sway.y);
    }
    rod->principal.y = inverse;
}

TW_INLINE void tw_add_rod_to_trial(tw_trial *trial, const tw_jointed_body *rod) {
    tw_vec3 spin = rod->motion.angular, velocity = rod->motion.linear;
    tw_float along = tw_dot(rod->axes.x, spin), across = tw_dot(spin, spin) - along * along;
    trial->phase = tw_max(trial->phase, rod->sway.y * rod->principal.y);
    trial->error += rod->sway.y * across;
    trial->load += 2 * rod->sway.y;
    trial->kinetic +=
        rod->inertia.x * (along * along) + rod->inertia.y * across + tw_dot(velocity, velocity) * rod->mass;
}

#endif
