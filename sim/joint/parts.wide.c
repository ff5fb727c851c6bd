// Dividing a substep into parts, for a mechanism that whips.
//
// A body that turns at w under a pull F at arm r has its energy misjudged by about h^2 F r w^2 / 8. That
// comes back as the motion goes on, unless the pull changes within a substep, as when a chain snaps straight.
// Where it is large, a mechanism that touches nothing and hangs from nothing that moves takes the substep in
// parts. Its bodies go through the usual passes with a shorter substep: alone at first, and with all the
// other bodies from the last part's move on.
#include "sim/behavior/loads.h"
#include "sim/joint/pack.h"
#include "sim/solve/solve.h"

enum { MOST_PARTS = 16 };

// The error that is borne, as a share of the kinetic energy.
#define BORNE 1e-3F
// The share of F r that counts along with that, so that a trembling load is left alone.
#define LOAD_SHARE 0.02F

void tw_count_parts(const tb_batch *batch, tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_mask free = pack->active & ~pack->touching;
    pack->parts = tw_splat(1);
    for (int i = kind->dynamic_count; i < kind->body_count; i++)
        for (int lane = 0; batch->driven && lane < TB_LANES; lane++)
            free[lane] &= -(pack->bodies[i].reads.at[lane] == batch->ground);
    if (!tw_any(free))
        return;
    tw_float error = tw_zero(), kinetic = tw_zero(), load = tw_zero();
    for (const tw_jointed_body *body = pack->bodies; body < pack->bodies + kind->dynamic_count; body++) {
        tw_vec3 spin = tw_unrotate(body->pose.rotation, body->motion.angular);
        tw_vec3 squares = tw_multiply(spin, spin), inverse = body->inverse_mass;
        error += tw_dot(body->sway, squares);
        load += body->sway.x + body->sway.y + body->sway.z;
        kinetic += tw_dot(TW_GATHER(batch->constants, body->reads.at, inertia).v, squares) +
                   tw_dot(body->motion.linear, body->motion.linear) *
                       tw_inverse(tw_max(inverse.x, tw_max(inverse.y, inverse.z)));
    }
    tw_float borne = 8 * BORNE * (0.5F * kinetic + (LOAD_SHARE / 2) * load / (pack->substep * pack->substep));
    for (int parts = 1; parts < MOST_PARTS; parts *= 2)
        pack->parts = tw_select(free & (error > (float)(parts * parts) * borne), tw_splat(2 * (float)parts),
                                pack->parts);
}

static tb_float3 scaled(tb_float3 a, float factor) {
    return (tb_float3){a.x * factor, a.y * factor, a.z * factor};
}

// Scales all that is measured in substeps. The factors are powers of two, so undoing it is exact.
static void scale_substep(tb_batch *batch, tw_pack *pack, const tw_float *factors) {
    const tb_mechanism_kind *kind = pack->kind;
    pack->substep *= *factors;
    for (int i = 0; i < kind->row_count; i++)
        pack->rows[i].impulse *= *factors;
    for (tw_joint *joint = pack->joints; joint < pack->joints + kind->link_count; joint++) {
        joint->pull *= *factors;
        for (int actor = 0; actor < TB_AXIS_ACTORS; actor++)
            joint->actors[actor] *= *factors;
    }
    for (unsigned lanes = tw_bits(*factors != 1); lanes;) {
        int lane = tw_next_lane(&lanes);
        for (int i = 0; i < kind->dynamic_count; i++) {
            int body = pack->bodies[i].reads.at[lane];
            batch->constants[body].substep *= (*factors)[lane];
            batch->constants[body].half_kick = scaled(batch->constants[body].half_kick, (*factors)[lane]);
            batch->carry[body].support = scaled(batch->carry[body].support, (*factors)[lane]);
        }
    }
}

// Makes these lanes the only active ones, and their bodies the only movers, as they were before the kick.
static void single_out(tb_batch *batch, tw_pack *pack, const tw_mask *lanes) {
    pack->active = *lanes;
    batch->movers.count = 0;
    for (tw_jointed_body *body = pack->bodies; body < pack->bodies + pack->kind->dynamic_count; body++) {
        body->earlier_turn = tw_zero3();
        for (int lane = 0; lane < TB_LANES; lane++) {
            int index = body->reads.at[lane];
            body->writes.at[lane] = (*lanes)[lane] ? index : batch->sink;
            if ((*lanes)[lane]) {
                batch->motion[index] = batch->unkicked[index];
                TB_PUSH(batch->movers, index);
            }
        }
    }
}

static void first_half(tb_batch *batch, tw_pack *pack) {
    tb_kick(batch);
    tb_kick_spins(batch);
    tw_start_half(batch, pack);
    tw_try_half(batch, pack);
    tw_finish_half(batch, pack, &pack->active);
}

static void second_half(tb_batch *batch, tw_pack *pack) {
    tb_move(batch);
    tw_second_half(batch, pack);
    if (batch->watch.ledger)
        tb_finish_means(batch);
    tw_tally_half(batch, pack, batch->second_mean);
    for (int i = 0; batch->watch.ledger && i < pack->kind->dynamic_count; i++) {
        tw_jointed_body *body = &pack->bodies[i];
        body->earlier_turn =
            tw_add(body->earlier_turn, tw_add(TW_GATHER(batch->first_mean, body->reads.at, spin).v,
                                              TW_GATHER(batch->second_mean, body->reads.at, spin).v));
    }
    tb_swing(batch);
}

// The other lanes compute along, and are then put back as they were.
static void take_parts(tb_batch *batch, tw_pack *pack, int parts) {
    tb_rigging *rigging = batch->rigging;
    tw_mask lanes = pack->parts == (float)parts;
    tw_pack before = *pack;
    tw_float *words = (tw_float *)pack->bodies,
             shrink = tw_select(lanes, tw_splat(1 / (float)parts), tw_splat(1));
    TB_RESERVE(rigging->spare, (long)(pack->words * sizeof *words));
    memcpy(rigging->spare.items, words, pack->words * sizeof *words);

    tb_ints movers = batch->movers;
    batch->movers = rigging->movers;
    single_out(batch, pack, &lanes);
    scale_substep(batch, pack, &shrink);
    tw_pose_pack(batch, pack);
    for (int part = 1; part < parts; part++) {
        first_half(batch, pack);
        second_half(batch, pack);
    }
    first_half(batch, pack);
    rigging->movers = batch->movers;
    batch->movers = movers;

    for (size_t i = 0; i < pack->words; i++)
        words[i] = tw_select(lanes, words[i], ((const tw_float *)rigging->spare.items)[i]);
    pack->active = before.active;
    pack->work = tw_select(lanes, pack->work, before.work);
    pack->drive_work = tw_select(lanes, pack->drive_work, before.drive_work);
}

void tw_divide_substep(tb_batch *batch, tw_pack *pack) {
    for (int parts = 2; parts <= MOST_PARTS; parts *= 2)
        if (tw_any(pack->parts == (float)parts))
            take_parts(batch, pack, parts);
}

void tw_add_earlier_turns(tb_batch *batch, const tw_pack *pack) {
    tw_mask divided = pack->parts > 1;
    for (int i = 0; batch->watch.ledger && tw_any(divided) && i < pack->kind->dynamic_count; i++) {
        const tw_jointed_body *body = &pack->bodies[i];
        tw_vec3 spin = TW_GATHER(batch->first_mean, body->reads.at, spin).v;
        TW_SCATTER(batch->first_mean, body->writes.at, spin,
                   (tw_quad){tw_select3(divided, tw_add(spin, body->earlier_turn), spin), tw_zero()});
    }
}

void tw_rejoin_substep(tb_batch *batch, tw_pack *pack) {
    if (tw_any(pack->parts > 1))
        scale_substep(batch, pack, &pack->parts);
}
