// The work and the impulses of lasting contacts. This pass reads the solver's state and changes none of it.
#include "sim/observe/log.h"
#include "sim/solve/pushing.h"
#include "sim/solve/solve.h"

// Each half's impulse works at that half's mean velocity. With the first half's impulse P1, the mean P of
// both and the two mean velocities u1 and u2, that is P1 . u1 + (2 P - P1) . u2.
TW_INLINE void tally(const tb_batch *batch, tw_constraint *c, int points, bool grounded) {
    tw_form form = {.grounded = grounded};
    tw_wrench first_normal = tw_normal_wrench(c, c->first_half.normal, points),
              normal = tw_normal_wrench(c, c->impulses.normal, points);
    if (!c->rolls && !tw_any(first_normal.force.z + normal.force.z > 0))
        return;
    tw_wrench first_friction = tw_friction_wrench(&c->first_half),
              friction = tw_friction_wrench(&c->impulses);
    if (c->rolls) {
        first_friction.torque = tw_add(first_friction.torque, c->first_rolling);
        friction.torque = tw_add(friction.torque, c->rolling);
    }
    tw_motion first = tw_gather_relative(c, batch->first_mean, form),
              second = tw_gather_relative(c, batch->second_mean, form);
    tw_motion difference = {tw_subtract(first.linear, second.linear),
                            tw_subtract(first.angular, second.angular)};
    c->normal_work += tw_work(first_normal, difference) + 2 * tw_work(normal, second);
    c->friction_work += tw_work(first_friction, difference) + 2 * tw_work(friction, second);
    c->tally_impulse =
        tw_add_scaled(c->tally_impulse, tw_apply(c->frame, tw_join(normal, friction).force), tw_splat(2));
    if (!grounded && batch->driven) { // whose motion is the same in both halves
        tw_motion driver = tw_read_motion(batch->motion, &c->places_a);
        c->drive_work += 2 * tw_drive_work(c, tw_join(normal, friction), &driver);
    }
}

static void tally_blocks(void *context, tb_share share) {
    const tb_batch *batch = context;
    for (int i = share.first; i < share.end; i++) {
        tw_constraint *c = &tw_constraints(batch)[i];
        if (c->form.grounded)
            tally(batch, c, c->form.points, true);
        else
            tally(batch, c, c->form.points, false);
    }
}

void tb_finish_means(tb_batch *batch) {
    typedef float record __attribute__((vector_size(sizeof(tb_motion))));
    const int *movers = batch->movers.items;
    const tb_motion *ends = batch->motion;
    tb_motion *means = batch->second_mean;
    for (int i = 0, count = batch->movers.count; i < count; i++) {
        record mean, end;
        memcpy(&mean, &means[movers[i]], sizeof mean);
        memcpy(&end, &ends[movers[i]], sizeof end);
        mean = 0.5F * (mean + end);
        memcpy(&means[movers[i]], &mean, sizeof mean);
    }
}

// Where a world ran out of impacts, the solve has finished them, and its impulses belong to their rows.
static void complete_impacts(tb_batch *batch, const tb_world *world) {
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (!contact->point_count || contact->hits_substep != batch->substeps_taken)
            continue;
        int slot = batch->contact_links.items[world->pairs.items[i].contact].slot, lane = slot % TB_LANES;
        const tw_constraint *c = &tw_constraints(batch)[slot / TB_LANES];
        double impulse = 0;
        for (int k = 0; k < TB_MAX_POINTS; k++)
            impulse += 2 * c->impulses.normal[k][lane];
        tw_vec3 friction = tw_scale(tw_apply(c->frame, tw_friction_wrench(&c->impulses).force), tw_splat(2));
        tb_extend_impact(batch, contact, impulse,
                         (tb_vec3){friction.x[lane], friction.y[lane], friction.z[lane]});
    }
}

void tb_tally_contacts(tb_batch *batch) {
    for (int w = 0; batch->watch.impacts && w < batch->world_count; w++)
        if (batch->worlds[w].cut_short == batch->substeps_taken)
            complete_impacts(batch, &batch->worlds[w]);
    if (!batch->watch.ledger)
        return;
    tb_finish_means(batch);
    tw_share_blocks(batch, tally_blocks);
}
