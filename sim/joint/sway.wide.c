// The inertias that the joints see.
//
// A pull F at arm r makes a body sway like a spring of stiffness F r, which is integrated explicitly. A light
// link under a heavy load would sway by more than a radian in a substep, and blow up. A body's `sway` is the
// sum of h^2 F r. Where that is over three times its inertia, the excess is treated implicitly: as more
// inertia for the joints, and as damping (after Andrews, Teichmann and Kry, 2017).
#include "sim/joint/sway.h"

static void clear_sways(tw_pack *pack) {
    TW_EACH_BODY (body, pack->kind->body_count)
        body->sway = tw_zero3();
}

TW_INLINE void add_sways(const tw_joint *joint, tw_float stiffness) {
    TW_EACH_ROW (side, 2) {
        tw_jointed_body *body = joint->bodies[side];
        if (tw_is_rod(body))
            body->sway.y += joint->levers[side].y * stiffness;
        else
            body->sway = tw_add_scaled(body->sway, joint->levers[side], stiffness);
    }
}

void tw_weigh_sway(tw_pack *pack) {
    clear_sways(pack);
    TW_EACH_LINK (link, joint)
        add_sways(joint, 2 * pack->substep * joint->pull);
}

TW_INLINE tw_float present_pull(const tb_joint_link *link, const tw_joint *joint, const tw_float *impulses) {
    return tw_length(TW_BY_TYPE(link->type, tw_sum_rows, link, joint, impulses).force);
}

TW_INLINE void add_to_trial(tw_trial *trial, const tw_jointed_body *body) {
    tw_vec3 squares = tw_spin_squares(body);
    trial->phase = tw_max(trial->phase, tw_sway_phase(body, &body->principal));
    trial->error += tw_dot(body->sway, squares);
    trial->load += body->sway.x + body->sway.y + body->sway.z;
    trial->kinetic +=
        tw_dot(body->inertia, squares) + tw_dot(body->motion.linear, body->motion.linear) * body->mass;
}

void tw_try_pulls(tw_pack *pack) {
    const tw_float *impulses = pack->impulses, twice = 2 * pack->substep;
    clear_sways(pack);
    TW_EACH_LINK (link, joint) {
        joint->next_pull = tw_max(present_pull(link, joint, impulses), joint->pull);
        add_sways(joint, twice * joint->next_pull);
    }
    const bool touching = !tw_any(pack->active & ~pack->touching);
    tw_trial trial = {0};
    TW_EACH_BODY (body, pack->kind->dynamic_count)
        if (touching)
            trial.phase = tw_max(trial.phase, tw_sway_phase(body, &body->principal));
        else if (tw_is_rod(body))
            tw_add_rod_to_trial(&trial, body);
        else
            add_to_trial(&trial, body);
    pack->trial = trial;
}

void tw_settle_pulls(tw_pack *pack) {
    const tw_float *impulses = pack->impulses, twice = 2 * pack->substep;
    clear_sways(pack);
    TW_EACH_LINK (link, joint) {
        joint->pull = tw_settled_pull(joint, present_pull(link, joint, impulses));
        add_sways(joint, twice * joint->pull);
    }
}

// The elimination leaves its rounding about the locked axes, through which a joint could push without limit.
static void lock_turning(tw_jointed_body *body) {
    tw_symmetric m = tw_lock_turning(body->inverse_inertia, tw_axes(tw_no_rotation()), body->turn_locks);
    tw_mask x = body->turn_locks.x == 0, y = body->turn_locks.y == 0, z = body->turn_locks.z == 0;
    body->inverse_inertia = (tw_symmetric){tw_keep(x, m.xx),     tw_keep(y, m.yy),     tw_keep(z, m.zz),
                                           tw_keep(x & y, m.xy), tw_keep(x & z, m.xz), tw_keep(y & z, m.yz)};
}

void tw_find_inertias(tw_pack *pack) {
    pack->damped = (tw_mask){0};
    TW_EACH_BODY (body, pack->kind->dynamic_count) {
        if (tw_is_rod(body)) {
            tw_weigh_rod(pack, body);
            body->inverse_inertia = tw_across(body->axes.x, body->principal.y);
            continue;
        }
        body->principal = body->own_inverse;
        tw_mask damped = tw_sway_phase(body, &body->own_inverse) > TW_MOST_SWAY;
        if (tw_any(damped)) {
            pack->damped |= damped;
            body->principal = (tw_vec3){tw_weigh_down(body->own_inverse.x, body->sway.x),
                                        tw_weigh_down(body->own_inverse.y, body->sway.y),
                                        tw_weigh_down(body->own_inverse.z, body->sway.z)};
        }
        body->inverse_inertia = tw_tensor(body->axes, body->principal);
        if (pack->locked)
            lock_turning(body);
    }
}

// The added inertia starts each substep at rest.
void tw_damp_sway(tw_pack *pack) {
    if (!tw_any(pack->damped))
        return;
    for (int i = 0; i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_vec3 own = body->own_inverse, lost = {1 - body->principal.x / own.x, 1 - body->principal.y / own.y,
                                                 1 - body->principal.z / own.z};
        if (tw_any(lost.x + lost.y + lost.z > 0))
            body->motion.angular =
                tw_subtract(body->motion.angular, tw_through_body(body, lost, body->motion.angular));
    }
}
