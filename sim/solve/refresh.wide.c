// Keeps the constraints' geometry up to date, and finds those that may be about to hit.
//
// A contact between calm bodies (see tb_calm) keeps the geometry of the step's start. That is a matter of
// each lane alone.
#include "sim/solve/placing.h"
#include "sim/solve/pushing.h"
#include "sim/solve/solve.h"

TW_INLINE tw_mask find_calm(const tb_batch *batch, const tw_constraint *c) {
    tw_mask calm = TW_READ(batch->calm, &c->places_b, limit).v.x > 0;
    return c->form.grounded ? calm : calm & (TW_READ(batch->calm, &c->places_a, limit).v.x > 0);
}

// The poses from which the lanes are placed.
TW_INLINE tw_pose read_pose(const tb_batch *batch, const tw_places *places, tw_mask calm) {
    tw_pose pose = tw_read_pose(batch->pose, places);
    if (!tw_any(calm))
        return pose;
    return (tw_pose){tw_select3(calm, tw_zero3(), pose.shift),
                     tw_select4(calm, TW_READ(batch->calm, places, rotation), pose.rotation)};
}

TW_INLINE unsigned find_suspects(const tb_batch *batch, tw_constraint *c, tw_form form) {
    if (batch->hooks) // whose loads change the kicks
        tw_load_pull(batch, c, form.grounded);
    tw_motion relative = tw_gather_relative(c, batch->motion, form);
    tw_hit_test test = tw_make_hit_test(c->most_pull, c->substep, c->tolerance, c->hit_speed);
    tw_mask suspect = {0};
    TB_EACH_POINT (i, form.points)
        suspect |= tw_may_hit(test, c->gap[i], tw_opening(c, &relative, i));
    return tw_bits(suspect);
}

// Returns the suspects, if it is asked for them.
TW_INLINE unsigned refresh(const tb_batch *batch, tw_constraint *c, bool suspecting, tw_form form) {
    bool fetches = suspecting && tw_fetches_ahead(batch);
    if (fetches)
        TW_FETCH(c + 2, start_span, first_half, 0, 2);
    tw_pose b = read_pose(batch, &c->places_b, c->calm),
            a = form.grounded ? b : read_pose(batch, &c->places_a, c->calm);
    tw_refresh(c, &a, &b, form);
    c->placed = true;
    c->friction_mass = tw_keep(c->calm, c->friction_mass);
    if (fetches)
        TW_FETCH(c + 2, start_span, first_half, 1, 2);
    return suspecting ? find_suspects(batch, c, form) & ~tw_bits(c->calm) : 0;
}

static unsigned refresh_block(const tb_batch *batch, int block, bool suspecting) {
    tw_constraint *c = &tw_constraints(batch)[block];
    if (suspecting && tw_fetches_ahead(batch))
        TW_FETCH(c + TB_MOST_ABREAST, places_a, frame, 0, 1);
    c->calm = batch->substep > 0 ? find_calm(batch, c) : (tw_mask){0};
    if (c->placed && !tw_any(~c->calm))
        return 0;
    return TW_SPECIALIZE(c->form, refresh, batch, c, suspecting);
}

static void refresh_blocks(void *context, tb_share share) {
    tb_batch *batch = context;
    for (int i = share.first; i < share.end; i++) {
        tb_block *block = &batch->scratch.blocks.items[i];
        unsigned suspects = refresh_block(batch, i, true) & tw_used_lanes(block->count);
        if (suspects) // other threads read the blocks
            block->suspects = suspects;
    }
}

void tb_refresh_constraints(tb_batch *batch, bool only_recollided) {
    tw_share_blocks(batch, refresh_blocks);
    batch->scratch.suspects.count = 0;
    for (int i = 0; i < batch->scratch.blocks.count; i++)
        for (unsigned *suspects = &batch->scratch.blocks.items[i].suspects; *suspects;) {
            int contact = batch->scratch.slots.items[i * TB_LANES + tw_next_lane(suspects)];
            if (!only_recollided || batch->worlds[batch->contacts.items[contact].world].recollided)
                TB_PUSH(batch->scratch.suspects, contact);
        }
}

static void refresh_outdated(void *context, tb_share share) {
    tb_batch *batch = context;
    for (int i = share.first; i < share.end; i++)
        if (batch->scratch.blocks.items[i].outdated) {
            refresh_block(batch, i, false);
            batch->scratch.blocks.items[i].outdated = false;
        }
}

void tb_refresh_outdated(tb_batch *batch) {
    tw_share_blocks(batch, refresh_outdated);
}
