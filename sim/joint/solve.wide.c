#include "sim/joint/solve.h"

#include "sim/joint/pack.h"

enum { NEWTON_PASSES = 3 };

#define EACH_PACK(pack)                                                                                      \
    for (void **next = batch->rigging ? batch->rigging->packs.items : NULL; next && *next; next++)           \
        for (tw_pack * (pack) = *next; (pack); (pack) = NULL)

static void load_motions(const tb_batch *batch, tw_pack *pack) {
    for (int i = 0; i < pack->kind->body_count; i++)
        pack->bodies[i].motion = tw_load_motion(batch->motion, pack->bodies[i].reads.at);
}

static void store_motions(tb_batch *batch, const tw_pack *pack) {
    for (int i = 0; i < pack->kind->dynamic_count; i++)
        tw_store_motion(batch->motion, pack->bodies[i].writes.at, pack->bodies[i].motion);
}

// A pull F at arm r makes a body sway like a spring of stiffness F r, which is integrated explicitly. A light
// link under a heavy load would sway by more than a radian in a substep, and blow up. Where h^2 F r,
// which this sums, is over three times a body's inertia, the excess is therefore treated implicitly: as more
// inertia for the joints, and as damping (after Andrews, Teichmann and Kry, 2017).
static void weigh_sway(tw_pack *pack) {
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

// Takes in the present impulses for the lanes in `mask`, and lets the old pull fade to `kept`.
static void note_pulls(tw_pack *pack, const tw_mask *mask, float kept) {
    for (int i = 0; i < pack->kind->link_count; i++) {
        const tb_link *link = &pack->kind->links[i];
        tw_vec3 impulse = tw_zero3();
        for (int k = 0; k < link->rows + (link->axis_row >= 0); k++) {
            const tw_row *row = &pack->rows[k < link->rows ? link->first_row + k : link->axis_row];
            impulse = tw_add_scaled(impulse, row->linear, row->impulse);
        }
        pack->joints[i].pull = tw_select(
            *mask, tw_max(tw_length(impulse), tw_snap(kept * pack->joints[i].pull)), pack->joints[i].pull);
    }
}

TW_INLINE tw_float at_most(tw_float inverse, tw_float sway) {
    return tw_select(inverse * sway > 3, inverse * tw_inverse(inverse * sway - 2), inverse);
}

static void load_poses(const tb_batch *batch, tw_pack *pack) {
    weigh_sway(pack);
    for (int i = 0; i < pack->kind->body_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_quad mass = TW_GATHER(batch->constants, body->reads.at, inverse_inertia);
        body->pose = tw_load_pose(batch, body->reads.at);
        body->inverse_mass = (tw_vec3){mass.w, mass.w, mass.w};
        body->principal = (tw_vec3){at_most(mass.v.x, body->sway.x), at_most(mass.v.y, body->sway.y),
                                    at_most(mass.v.z, body->sway.z)};
        body->inverse_inertia = tw_tensor(tw_axes(body->pose.rotation), body->principal);
        if (!batch->locked)
            continue;
        tw_vec3 locked = TW_GATHER(batch->locks, body->reads.at, angular).v;
        body->inverse_mass = tw_subtract(body->inverse_mass,
                                         tw_scale(TW_GATHER(batch->locks, body->reads.at, linear).v, mass.w));
        body->inverse_inertia = tw_lock_turning(body->inverse_inertia, tw_axes(tw_no_rotation()), locked);
    }
}

// The added inertia starts each substep at rest.
static void damp_sway(const tb_batch *batch, tw_pack *pack) {
    for (int i = 0; i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_vec3 own = TW_GATHER(batch->constants, body->reads.at, inverse_inertia).v;
        tw_vec3 lost = {1 - body->principal.x / own.x, 1 - body->principal.y / own.y,
                        1 - body->principal.z / own.z};
        if (!tw_any(lost.x + lost.y + lost.z > 0))
            continue;
        tw_vec3 change = tw_negate(tw_through_axes(tw_axes(body->pose.rotation), lost, body->motion.angular));
        body->motion.angular = tw_add(body->motion.angular, change);
        body->joint_kick.angular = change;
    }
}

// Adds the rows' values to their impulses, and gives them to the bodies.
static void apply_values(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (const tb_link *link = kind->links; link < kind->links + kind->link_count; link++) {
        tw_vec3 linear = tw_zero3(), spins[2] = {linear, linear};
        for (int k = 0; k < link->rows + (link->axis_row >= 0); k++) {
            tw_row *row = &pack->rows[k < link->rows ? link->first_row + k : link->axis_row];
            row->impulse += row->value;
            linear = tw_add_scaled(linear, row->linear, row->value);
            spins[0] = tw_add_scaled(spins[0], row->turning[0], row->value);
            spins[1] = tw_add_scaled(spins[1], row->turning[1], row->value);
        }
        for (int side = 0; side < 2; side++) {
            tw_jointed_body *body = &pack->bodies[link->bodies[side]];
            tw_vec3 change = tw_multiply(side ? tw_negate(linear) : linear, body->inverse_mass);
            body->motion =
                (tw_motion){tw_add(body->motion.linear, change), tw_add(body->motion.angular, spins[side])};
            body->joint_kick = (tw_motion){tw_add(body->joint_kick.linear, change),
                                           tw_add(body->joint_kick.angular, spins[side])};
        }
    }
}

// Applies the last half's impulses again.
static void warm_start(tw_pack *pack) {
    for (int i = 0; i < pack->kind->row_count; i++) {
        tw_row *row = &pack->rows[i];
        const tw_float *actors = pack->joints[pack->kind->row_links[i]].actors;
        row->value = i < pack->kind->constraint_count
                         ? row->impulse
                         : actors[0] + actors[1] + actors[2] + actors[3] + actors[4];
        row->impulse = tw_zero();
    }
    apply_values(pack);
}

static void newton_pass(const tb_batch *batch, tw_pack *pack, const tw_mask *mask) {
    for (int i = 0; i < pack->kind->body_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        body->end.shift = tw_add_scaled(body->pose.shift, body->motion.linear, pack->substep);
        body->end.rotation =
            tw_turn_freely(batch, body->reads.at, body->pose.rotation, body->motion.angular, pack->substep)
                .rotation;
    }
    tw_foresee_errors(pack);
    tw_solve_rows(pack, true, mask);
    apply_values(pack);
}

TW_INLINE tw_float rate_of(const tw_row *row, const tw_motion *a, const tw_motion *b) {
    return tw_dot(row->linear, tw_subtract(a->linear, b->linear)) +
           (tw_dot(row->angular[0], a->angular) + tw_dot(row->angular[1], b->angular));
}

static void project(tw_pack *pack, const tw_mask *mask) {
    for (int i = 0; i < pack->kind->row_count; i++) {
        const int *bodies = pack->kind->links[pack->kind->row_links[i]].bodies;
        pack->rows[i].value =
            rate_of(&pack->rows[i], &pack->bodies[bodies[0]].motion, &pack->bodies[bodies[1]].motion);
    }
    tw_solve_rows(pack, false, mask);
    apply_values(pack);
}

// The lanes whose bodies have contacts, and so need a pass on either side of those.
static tw_mask touching(const tb_batch *batch, const tw_pack *pack) {
    tw_mask mask = {0};
    for (int lane = 0; batch->scratch.blocks.count && lane < pack->count; lane++)
        for (int i = 0; !mask[lane] && i < pack->kind->dynamic_count; i++)
            mask[lane] = -(batch->links[pack->bodies[i].reads.at[lane]].first_contact >= 0);
    return mask & pack->active;
}

// Sums the half's impulses into the joints' forces, and with `means` its work.
static void tally(const tb_batch *batch, tw_pack *pack, const tb_motion *means) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->link_count; i++) {
        const tb_link *link = &kind->links[i];
        tw_joint *joint = &pack->joints[i];
        tw_motion mean[2] = {0}, still = {0};
        for (int side = 0; batch->watch.ledger && side < 2; side++)
            mean[side] = tw_load_motion(means, pack->bodies[link->bodies[side]].reads.at);
        for (int k = 0; k < link->rows + (link->axis_row >= 0); k++) {
            const tw_row *row = &pack->rows[k < link->rows ? link->first_row + k : link->axis_row];
            joint->force = tw_add_scaled(joint->force, row->linear, row->impulse);
            if (link->type != TB_POINT_JOINT)
                joint->torque = tw_add_scaled(joint->torque, row->angular[0],
                                              tw_keep(tw_dot(row->linear, row->linear) == 0, row->impulse));
            if (!batch->watch.ledger)
                continue;
            tw_float rate = rate_of(row, &mean[0], &mean[1]),
                     motor = k < link->rows ? tw_zero() : joint->actors[TB_MOTOR] * rate;
            tw_float on_drivers = rate_of(row, link->bodies[0] < kind->dynamic_count ? &still : &mean[0],
                                          link->bodies[1] < kind->dynamic_count ? &still : &mean[1]);
            pack->work += row->impulse * rate - motor;
            pack->drive_work += motor - row->impulse * on_drivers;
        }
    }
}

void tb_open_joints(tb_batch *batch) {
    if (!batch->rigging)
        return;
    tb_wake_towed(batch);
    tw_prepare_packs(batch);
    EACH_PACK (pack)
        tw_open_pack(batch, pack);
}

void tb_start_joints(tb_batch *batch, bool disturbed) {
    EACH_PACK (pack) {
        unsigned was_active = tw_bits(pack->active);
        if (!tw_update_activity(batch, pack))
            continue;
        // Otherwise the factorisation from the end of the last substep is this one, bit for bit.
        if (disturbed || tw_bits(pack->active) != was_active) {
            load_poses(batch, pack);
            tw_place_rows(pack);
            tw_factor(pack);
        }
        load_motions(batch, pack);
        for (int i = 0; i < pack->kind->body_count; i++)
            pack->bodies[i].joint_kick = (tw_motion){0};
        damp_sway(batch, pack);
        warm_start(pack);
        tw_mask mask = touching(batch, pack);
        if (tw_any(mask))
            newton_pass(batch, pack, &mask);
        store_motions(batch, pack);
    }
}

// A jerk can pull far harder than the inertias were weighed for. Those lanes start the half again.
static void meet_jerks(const tb_batch *batch, tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->link_count; i++)
        pack->spare_row[i] = pack->joints[i].pull;
    note_pulls(pack, &pack->active, 1);
    weigh_sway(pack);
    tw_mask jerked = {0};
    for (int i = 0; i < kind->dynamic_count; i++) {
        tw_vec3 phase = tw_multiply(pack->bodies[i].sway, pack->bodies[i].principal);
        jerked |= pack->active & (tw_max(phase.x, tw_max(phase.y, phase.z)) > 6);
    }
    for (int i = 0; i < kind->link_count; i++) {
        pack->joints[i].pull = tw_select(jerked, pack->joints[i].pull, pack->spare_row[i]);
        for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
            pack->joints[i].actors[actor] = tw_keep(~jerked, pack->joints[i].actors[actor]);
    }
    if (!tw_any(jerked))
        return;
    for (int i = 0; i < kind->row_count; i++)
        pack->rows[i].value = tw_keep(jerked, -pack->rows[i].impulse);
    apply_values(pack);
    load_poses(batch, pack);
    tw_place_rows(pack);
    tw_factor(pack);
    newton_pass(batch, pack, &jerked);
}

void tb_solve_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        load_motions(batch, pack);
        newton_pass(batch, pack, &pack->active);
        meet_jerks(batch, pack);
        for (int pass = 1; pass < NEWTON_PASSES; pass++)
            newton_pass(batch, pack, &pack->active);
        store_motions(batch, pack);
    }
}

void tb_follow_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        tally(batch, pack, batch->first_mean);
        note_pulls(pack, &pack->active, 0.8F);
        load_poses(batch, pack);
        tw_follow_hinges(pack);
        tw_place_rows(pack);
        tw_factor(pack);
        // The move has repeated the joints' kick along the old constraints; it belongs along the new.
        load_motions(batch, pack);
        for (int i = 0; i < pack->kind->dynamic_count; i++) {
            tw_jointed_body *body = &pack->bodies[i];
            body->motion = (tw_motion){tw_subtract(body->motion.linear, body->joint_kick.linear),
                                       tw_subtract(body->motion.angular, body->joint_kick.angular)};
        }
        for (int i = 0; i < pack->kind->link_count; i++)
            memcpy(pack->joints[i].first_actors, pack->joints[i].actors, sizeof pack->joints[i].actors);
        warm_start(pack);
        project(pack, &pack->active);
        store_motions(batch, pack);
    }
}

void tb_relax_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        tw_mask mask = touching(batch, pack);
        if (!tw_any(mask))
            continue;
        load_motions(batch, pack);
        project(pack, &mask);
        store_motions(batch, pack);
    }
}

void tb_tally_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (tw_any(pack->active))
            tally(batch, pack, batch->second_mean);
    }
}

void tb_close_joints(tb_batch *batch) {
    EACH_PACK (pack) {
        if (!tw_any(pack->active))
            continue;
        load_motions(batch, pack);
        tw_close_pack(batch, pack);
    }
}
