// Moves contacts into lanes and back, and keeps their geometry up to date.
#include "sim/solve/rolling.h"
#include "sim/solve/solve.h"

TW_INLINE void load_pull(const tb_batch *batch, tw_constraint *c, bool grounded) {
    tw_float kicks = tw_length(TW_GATHER(batch->constants, c->bodies_b, half_kick).v);
    if (!grounded)
        kicks += tw_length(TW_GATHER(batch->constants, c->bodies_a, half_kick).v);
    c->most_pull = TB_MOST_PULL * kicks / c->substep;
}

TW_INLINE void load_bodies(const tb_batch *batch, tw_constraint *c, bool grounded) {
    tw_quad mass_b = TW_GATHER(batch->constants, c->bodies_b, inverse_inertia);
    c->principal_b = mass_b.v;
    c->inverse_mass_b = mass_b.w;
    if (!grounded) {
        tw_quad mass_a = TW_GATHER(batch->constants, c->bodies_a, inverse_inertia);
        c->principal_a = mass_a.v;
        c->inverse_mass_a = mass_a.w;
    }
    load_pull(batch, c, grounded);
}

static void load_locks(const tb_batch *batch, tw_constraint *c, bool grounded) {
    c->stuck_a =
        grounded ? tw_zero3() : tw_scale(TW_GATHER(batch->locks, c->bodies_a, linear).v, c->inverse_mass_a);
    c->stuck_b = tw_scale(TW_GATHER(batch->locks, c->bodies_b, linear).v, c->inverse_mass_b);
    c->stuck = tw_tensor(tw_world_axes(c), tw_add(c->stuck_a, c->stuck_b));
    c->unturning_a = TW_GATHER(batch->locks, c->bodies_a, angular).v;
    c->unturning_b = TW_GATHER(batch->locks, c->bodies_b, angular).v;
}

TW_INLINE tw_vec3 span_at_start(const tb_batch *batch, const tw_constraint *c, tw_vec3 span, bool grounded) {
    tw_vec3 drift = TW_GATHER(batch->stance, c->bodies_b, drift).v;
    return tw_add(span,
                  grounded ? drift : tw_subtract(drift, TW_GATHER(batch->stance, c->bodies_a, drift).v));
}

void tw_load_constraint(const tb_batch *batch, tw_constraint *c, const int *indices, bool grounded) {
    const tb_contact *contacts = batch->contacts.items;
    int points = 1;
    for (int lane = 0; lane < TB_LANES; lane++) {
        const tb_contact *contact = &contacts[indices[lane]];
        c->contacts[lane] = indices[lane];
        c->bodies_a[lane] = contact->body_a;
        c->bodies_b[lane] = contact->body_b;
        c->writes_a[lane] = grounded || !tb_is_pushed(batch, contact->body_a) ? batch->sink : contact->body_a;
        points = contact->point_count > points ? contact->point_count : points;
    }
    c->points = points > 2 ? TB_MAX_POINTS : points;
    tw_quad normal = TW_GATHER(contacts, indices, normal), span = TW_GATHER(contacts, indices, span);
    tw_quad surface = TW_GATHER(contacts, indices, radius_a);
    c->frame = tw_frame_around(normal.v);
    c->substep = normal.w;
    c->start_span = span_at_start(batch, c, span.v, grounded);
    c->tolerance = span.w;
    c->radius_a = surface.v.x;
    c->radius_b = surface.v.y;
    c->friction = surface.v.z;
    c->hit_speed = surface.w;
    for (int i = 0; i < c->points; i++) {
        tw_quad a = TW_GATHER(contacts, indices, points[i].anchor_a),
                b = TW_GATHER(contacts, indices, points[i].anchor_b);
        c->anchor_a[i] = grounded ? tw_unapply(c->frame, a.v) : a.v;
        c->anchor_b[i] = b.v;
        c->gap_offset[i] = a.w - (surface.v.x + surface.v.y);
        c->follows_a[i] = b.w > 0;
    }
    load_bodies(batch, c, grounded);
    c->rolls = false;
    c->locked = batch->locked;
    if (c->locked)
        load_locks(batch, c, grounded);
}

static void load_impulses(const tb_batch *batch, tw_constraint *c) {
    const tb_contact *contacts = batch->contacts.items;
    tw_quad normal = TW_GATHER(contacts, c->contacts, normal_impulse);
    c->impulses = (tw_impulses){{normal.v.x, normal.v.y, normal.v.z, normal.w},
                                TW_GATHER(contacts, c->contacts, friction_impulse).v,
                                TW_GATHER(contacts, c->contacts, friction_torque).v};
    if (batch->watch.ledger) {
        tw_quad work = TW_GATHER(contacts, c->contacts, normal_work);
        c->tally_impulse = TW_GATHER(contacts, c->contacts, impulse).v;
        c->normal_work = work.v.x;
        c->friction_work = work.v.y;
        c->drive_work = work.v.z;
    }
    if (batch->rolling)
        tw_load_rolling(batch, c);
}

typedef struct {
    tb_batch *batch;
    tb_task *task;
} block_pass;

// Each thread has the same part of each colour as it has in the solve, so that the blocks stay in its cache.
static void share_colours(void *context, tb_share share) {
    const block_pass *pass = context;
    const tb_block *blocks = pass->batch->scratch.blocks.items;
    int team = pass->batch->team->size;
    for (int i = 0, count = 0; i < pass->batch->scratch.blocks.count; i += count) {
        count = blocks[i].rest_of_colour + 1;
        int shares = tb_count_shares(team, count, TB_LEAST_BLOCKS);
        if (share.number < shares) {
            tb_share own = tb_nth_share(count, shares, share.number);
            pass->task(pass->batch, (tb_share){i + own.first, i + own.end, share.number});
        }
    }
}

void tw_share_blocks(tb_batch *batch, tb_task *task) {
    if (batch->team && batch->scratch.blocks.count >= 2 * TB_LEAST_BLOCKS)
        tb_share_out(batch->team, share_colours, &(block_pass){batch, task}, batch->team->size, 1);
    else
        task(batch, (tb_share){0, batch->scratch.blocks.count, 0});
}

// A block whose manifolds are as they were has only moved.
static void pack(void *context, tb_share share) {
    tb_batch *batch = context;
    const tb_scratch *scratch = &batch->scratch;
    for (int i = share.first; i < share.end; i++) {
        tb_block *block = &scratch->blocks.items[i];
        tw_constraint *c = &tw_constraints(batch)[i];
        const int *slots = scratch->slots.items + (ptrdiff_t)i * TB_LANES;
        for (int lane = 0; tw_fetches_ahead(batch) && i + 1 < share.end && lane < block[1].count; lane++)
            tb_fetch_contact(batch, slots[TB_LANES + lane],
                             block[1].remade ? sizeof(tb_contact) : offsetof(tb_contact, impulse));
        if (block->remade) {
            tw_index contacts = tw_take(slots, block->count);
            tw_load_constraint(batch, c, contacts.at, block->grounded);
            block->remade = false;
        } else {
            c->start_span = span_at_start(batch, c, TW_GATHER(batch->contacts.items, c->contacts, span).v,
                                          block->grounded);
        }
        load_impulses(batch, c);
    }
}

// There is room to spare for the passes to fetch ahead into.
void tb_pack_constraints(tb_batch *batch) {
    tb_scratch *scratch = &batch->scratch;
    TB_RESERVE(scratch->constraints, (scratch->blocks.count + TB_MOST_ABREAST) * (long)sizeof(tw_constraint));
    tw_share_blocks(batch, pack);
    scratch->packed = true;
}

static void unpack(void *context, tb_share share) {
    tb_batch *batch = context;
    tb_contact *contacts = batch->contacts.items;
    for (int i = share.first; i < share.end; i++) {
        const tw_constraint *c = &tw_constraints(batch)[i];
        const tw_float *normal = c->impulses.normal;
        if (c->rolls)
            tw_store_rolling(batch, c);
        TW_SCATTER(contacts, c->contacts, normal_impulse,
                   (tw_quad){{normal[0], normal[1], normal[2]}, normal[3]});
        TW_SCATTER(contacts, c->contacts, friction_impulse, (tw_quad){c->impulses.friction, tw_zero()});
        TW_SCATTER(contacts, c->contacts, friction_torque, (tw_quad){c->impulses.friction_torque, tw_zero()});
        if (batch->watch.ledger) {
            TW_SCATTER(contacts, c->contacts, impulse, (tw_quad){c->tally_impulse, tw_zero()});
            TW_SCATTER(contacts, c->contacts, normal_work,
                       (tw_quad){{c->normal_work, c->friction_work, c->drive_work}, tw_zero()});
        }
    }
}

void tb_unpack_constraints(tb_batch *batch) {
    tw_share_blocks(batch, unpack);
}

TW_INLINE void refresh(const tb_batch *batch, tw_constraint *c, bool grounded, int points) {
    tw_pose b = tw_load_pose(batch, c->bodies_b), a = grounded ? b : tw_load_pose(batch, c->bodies_a);
    tw_refresh(c, &a, &b, grounded, points);
}

TW_INLINE unsigned find_suspects(const tb_batch *batch, const tw_constraint *c, bool grounded, int points) {
    tw_motion relative = tw_gather_relative(c, batch->motion, grounded);
    tw_mask suspect = {0};
    TB_EACH_POINT (i, points)
        suspect |= tw_may_hit(c->gap[i], -tw_opening(c, &relative, i), c->most_pull, c->substep, c->tolerance,
                              c->hit_speed);
    return tw_bits(suspect);
}

TW_INLINE unsigned refresh_and_test(const tb_batch *batch, tw_constraint *c, bool grounded, int points) {
    bool fetches = tw_fetches_ahead(batch);
    if (fetches)
        TW_FETCH(c + 2, contacts, first_half, 0, 2);
    refresh(batch, c, grounded, points);
    if (fetches)
        TW_FETCH(c + 2, contacts, first_half, 1, 2);
    if (batch->hooks) // whose loads change the kicks
        load_pull(batch, c, grounded);
    return find_suspects(batch, c, grounded, points);
}

static void refresh_blocks(void *context, tb_share share) {
    tb_batch *batch = context;
    for (int i = share.first; i < share.end; i++) {
        tb_block *block = &batch->scratch.blocks.items[i];
        tw_constraint *c = &tw_constraints(batch)[i];
        unsigned suspects = TW_SPECIALIZE(block->grounded, c->points, refresh_and_test, batch, c) &
                            tw_used_lanes(block->count);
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
    for (int i = share.first; i < share.end; i++) {
        tb_block *block = &batch->scratch.blocks.items[i];
        if (!block->outdated)
            continue;
        tw_constraint *c = &tw_constraints(batch)[i];
        TW_SPECIALIZE(block->grounded, c->points, refresh, batch, c);
        block->outdated = false;
    }
}

void tb_refresh_outdated(tb_batch *batch) {
    tw_share_blocks(batch, refresh_outdated);
}
