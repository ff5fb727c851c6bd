// The two halves of one pack's substep.
#include "sim/joint/pack.h"

// Newton's method takes a third pass where the second has changed the impulses by more than this share.
#define SETTLED 2e-3F

void tw_load_motions(const tb_batch *batch, tw_pack *pack) {
    for (int i = 0; i < pack->kind->body_count; i++)
        pack->bodies[i].motion = tw_load_motion(batch->motion, pack->bodies[i].reads.at);
}

static void store_motions(tb_batch *batch, const tw_pack *pack) {
    for (int i = 0; i < pack->kind->dynamic_count; i++)
        tw_store_motion(batch->motion, pack->bodies[i].writes.at, pack->bodies[i].motion);
}

// The same in the first half, where what has changed since the motions were loaded is the joints' kick.
static void store_kicked(tb_batch *batch, tw_pack *pack, bool first) {
    for (int i = 0; i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        tw_motion before = tw_load_motion(batch->motion, body->reads.at),
                  kick = {tw_subtract(body->motion.linear, before.linear),
                          tw_subtract(body->motion.angular, before.angular)};
        body->joint_kick = first ? kick
                                 : (tw_motion){tw_add(body->joint_kick.linear, kick.linear),
                                               tw_add(body->joint_kick.angular, kick.angular)};
    }
    store_motions(batch, pack);
}

TW_INLINE void add_value(tw_row *row, tw_vec3 spins[2]) {
    row->impulse += row->value;
    spins[0] = tw_add_scaled(spins[0], row->turning[0], row->value);
    spins[1] = tw_add_scaled(spins[1], row->turning[1], row->value);
}

// Adds the rows' values to their impulses, and gives them to the bodies.
static void apply_values(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (const tb_link *link = kind->links; link < kind->links + kind->link_count; link++) {
        tw_jointed_body *a = &pack->bodies[link->bodies[0]], *b = &pack->bodies[link->bodies[1]];
        tw_vec3 linear = tw_zero3(), spins[2] = {linear, linear};
        bool pinned = link->type <= TB_HINGE;
        if (pinned) {
            tw_row *pin = pack->rows + link->first_row;
            linear = (tw_vec3){pin[0].value, pin[1].value, pin[2].value};
            add_value(&pin[0], spins);
            add_value(&pin[1], spins);
            add_value(&pin[2], spins);
        }
        for (int k = pinned ? 3 : 0; k < tb_rows_of(link); k++) {
            tw_row *row = &pack->rows[tb_row_of(link, k)];
            linear = pinned ? linear : tw_add_scaled(linear, row->linear, row->value);
            add_value(row, spins);
        }
        a->motion.linear = tw_add(a->motion.linear, tw_multiply(linear, a->inverse_mass));
        a->motion.angular = tw_add(a->motion.angular, spins[0]);
        b->motion.linear = tw_subtract(b->motion.linear, tw_multiply(linear, b->inverse_mass));
        b->motion.angular = tw_add(b->motion.angular, spins[1]);
    }
}

// Applies the last half's impulses again.
static void warm_start(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->row_count; i++) {
        pack->rows[i].value = pack->rows[i].impulse;
        pack->rows[i].impulse = tw_zero();
    }
    for (int i = 0; i < kind->link_count; i++) {
        const tw_float *actors = pack->joints[i].actors;
        if (kind->links[i].axis_row >= 0)
            pack->rows[kind->links[i].axis_row].value =
                actors[0] + actors[1] + actors[2] + actors[3] + actors[4];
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

// Impulses are compared by the energy that each alone would give.
static tw_mask is_unsettled(const tw_pack *pack) {
    tw_float change = tw_zero(), whole = tw_zero();
    for (const tw_row *row = pack->rows; row < pack->rows + pack->kind->row_count; row++) {
        change += row->value * row->value * row->mobility;
        whole += row->impulse * row->impulse * row->mobility;
    }
    return change > (SETTLED * SETTLED) * whole;
}

static void project(tw_pack *pack, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    for (const tb_link *link = kind->links; link < kind->links + kind->link_count; link++)
        for (int k = 0; k < tb_rows_of(link); k++) {
            tw_row *row = &pack->rows[tb_row_of(link, k)];
            row->value =
                tw_rate_of(row, &pack->bodies[link->bodies[0]].motion, &pack->bodies[link->bodies[1]].motion);
        }
    tw_solve_rows(pack, false, mask);
    apply_values(pack);
}

void tw_pose_pack(const tb_batch *batch, tw_pack *pack) {
    tw_load_poses(batch, pack);
    tw_place_rows(pack);
    tw_factor(pack);
}

void tw_start_half(tb_batch *batch, tw_pack *pack) {
    tw_load_motions(batch, pack);
    tw_damp_sway(batch, pack);
    warm_start(pack);
    if (tw_any(pack->touching & pack->active)) {
        tw_mask mask = pack->touching & pack->active;
        newton_pass(batch, pack, &mask);
    }
    store_kicked(batch, pack, true);
}

// A jerk can pull far harder than the inertias were weighed for. Those lanes start the half again.
static void meet_jerks(const tb_batch *batch, tw_pack *pack, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_mask jerked = {0};
    for (int i = 0; i < kind->dynamic_count; i++)
        jerked |= *mask & (tw_sway_phase(&pack->bodies[i]) > 6);
    for (tw_joint *joint = pack->joints; joint < pack->joints + kind->link_count; joint++)
        joint->pull = tw_select(jerked, joint->pull, joint->earlier_pull);
    if (!tw_any(jerked))
        return;
    for (int i = 0; i < kind->link_count; i++)
        for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
            pack->joints[i].actors[actor] = tw_keep(~jerked, pack->joints[i].actors[actor]);
    for (int i = 0; i < kind->row_count; i++)
        pack->rows[i].value = tw_keep(jerked, -pack->rows[i].impulse);
    apply_values(pack);
    tw_pose_pack(batch, pack);
    newton_pass(batch, pack, &jerked);
}

void tw_try_half(const tb_batch *batch, tw_pack *pack) {
    tw_load_motions(batch, pack);
    newton_pass(batch, pack, &pack->active);
    for (int i = 0; i < pack->kind->link_count; i++)
        pack->joints[i].earlier_pull = pack->joints[i].pull;
    tw_note_pulls(pack, 1);
    tw_weigh_sway(pack);
}

void tw_finish_half(tb_batch *batch, tw_pack *pack, const tw_mask *mask) {
    meet_jerks(batch, pack, mask);
    newton_pass(batch, pack, mask);
    tw_mask unsettled = *mask & is_unsettled(pack);
    if (tw_any(unsettled))
        newton_pass(batch, pack, &unsettled);
    store_kicked(batch, pack, false);
}

void tw_second_half(tb_batch *batch, tw_pack *pack) {
    tw_tally_half(batch, pack, batch->first_mean);
    tw_note_pulls(pack, 0.8F);
    tw_load_poses(batch, pack);
    tw_follow_hinges(pack);
    tw_place_rows(pack);
    tw_factor(pack);
    // The move has repeated the joints' kick along the old constraints; it belongs along the new.
    tw_load_motions(batch, pack);
    for (int i = 0; i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        body->motion = (tw_motion){tw_subtract(body->motion.linear, body->joint_kick.linear),
                                   tw_subtract(body->motion.angular, body->joint_kick.angular)};
    }
    for (int i = 0; i < pack->kind->link_count; i++)
        if (pack->kind->links[i].axis_row >= 0)
            memcpy(pack->joints[i].first_actors, pack->joints[i].actors, sizeof pack->joints[i].actors);
    warm_start(pack);
    project(pack, &pack->active);
    store_motions(batch, pack);
}

void tw_relax_half(tb_batch *batch, tw_pack *pack) {
    tw_load_motions(batch, pack);
    project(pack, &pack->touching);
    store_motions(batch, pack);
}
