// The inertias that the joints see.
//
// A pull F at arm r makes a body sway like a spring of stiffness F r, which is integrated explicitly. A light
// link under a heavy load would sway by more than a radian in a substep, and blow up. A body's `sway` is the
// sum of h^2 F r. Where that is over three times its inertia, the excess is treated implicitly: as more
// inertia for the joints, and as damping (after Andrews, Teichmann and Kry, 2017).
#include "sim/joint/pack.h"

void tw_weigh_sway(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->body_count; i++)
        pack->bodies[i].sway = tw_zero3();
    for (int i = 0; i < kind->link_count; i++)
        for (int side = 0; side < 2; side++) {
            tw_vec3 *sway = &pack->bodies[kind->links[i].bodies[side]].sway;
            *sway =
                tw_add_scaled(*sway, pack->joints[i].levers[side], 2 * pack->substep * pack->joints[i].pull);
        }
}

void tw_note_pulls(tw_pack *pack, float kept) {
    for (int i = 0; i < pack->kind->link_count; i++) {
        tw_joint *joint = &pack->joints[i];
        joint->pull =
            tw_max(tw_length(tw_linear_impulse(pack, &pack->kind->links[i])), tw_snap(kept * joint->pull));
    }
}

TW_INLINE tw_float at_most(tw_float inverse, tw_float sway) {
    return tw_select(inverse * sway > 3, inverse * tw_inverse(inverse * sway - 2), inverse);
}

void tw_load_poses(const tb_batch *batch, tw_pack *pack) {
    tw_weigh_sway(pack);
    pack->locked = batch->locked;
    pack->sways = false;
    for (int i = 0; i < pack->kind->body_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_quad mass = TW_GATHER(batch->constants, body->reads.at, inverse_inertia);
        body->pose = tw_load_pose(batch, body->reads.at);
        body->inverse_mass = (tw_vec3){mass.w, mass.w, mass.w};
        body->principal = mass.v;
        if (tw_any(tw_sway_phase(body) > 3)) {
            pack->sways = true;
            body->principal = (tw_vec3){at_most(mass.v.x, body->sway.x), at_most(mass.v.y, body->sway.y),
                                        at_most(mass.v.z, body->sway.z)};
        }
        body->inverse_inertia = tw_tensor(tw_axes(body->pose.rotation), body->principal);
        if (!batch->locked)
            continue;
        tw_vec3 linear = TW_GATHER(batch->locks, body->reads.at, linear).v,
                angular = TW_GATHER(batch->locks, body->reads.at, angular).v;
        body->locked = tw_dot(linear, linear) + tw_dot(angular, angular) > 0;
        body->inverse_mass = tw_subtract(body->inverse_mass, tw_scale(linear, mass.w));
        body->inverse_inertia = tw_lock_turning(body->inverse_inertia, tw_axes(tw_no_rotation()), angular);
    }
}

// The added inertia starts each substep at rest.
void tw_damp_sway(const tb_batch *batch, tw_pack *pack) {
    for (int i = 0; pack->sways && i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_vec3 own = TW_GATHER(batch->constants, body->reads.at, inverse_inertia).v;
        tw_vec3 lost = {1 - body->principal.x / own.x, 1 - body->principal.y / own.y,
                        1 - body->principal.z / own.z};
        if (tw_any(lost.x + lost.y + lost.z > 0))
            body->motion.angular =
                tw_subtract(body->motion.angular,
                            tw_through_axes(tw_axes(body->pose.rotation), lost, body->motion.angular));
    }
}
