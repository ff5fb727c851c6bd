// Moves contacts into lanes and back.
#include "sim/solve/placing.h"
#include "sim/solve/rolling.h"
#include "sim/solve/solve.h"

// Returns whether all of them are even.
TW_INLINE bool load_masses(const tb_batch *batch, const tw_places *bodies, tw_vec3 *principal,
                           tw_float *inverse_mass) {
    tw_quad mass = TW_READ(batch->constants, bodies, inverse_inertia);
    *principal = mass.v;
    *inverse_mass = mass.w;
    return !tw_any((mass.v.x != mass.v.y) | (mass.v.x != mass.v.z));
}

// Returns whether there are any.
static bool load_locks(const tb_batch *batch, tw_constraint *c, bool grounded) {
    c->stuck_a =
        grounded ? tw_zero3() : tw_scale(TW_READ(batch->locks, &c->places_a, linear).v, c->inverse_mass_a);
    c->stuck_b = tw_scale(TW_READ(batch->locks, &c->places_b, linear).v, c->inverse_mass_b);
    c->stuck = tw_tensor(tw_world_axes(c), tw_add(c->stuck_a, c->stuck_b));
    c->unturning_a = TW_READ(batch->locks, &c->places_a, angular).v;
    c->unturning_b = TW_READ(batch->locks, &c->places_b, angular).v;
    tw_vec3 all = tw_add(tw_add(c->stuck_a, c->stuck_b), tw_add(c->unturning_a, c->unturning_b));
    return tw_any(all.x + all.y + all.z > 0);
}

TW_INLINE void set_start_span(const tb_batch *batch, tw_constraint *c, bool grounded) {
    tw_vec3 drift = TW_READ(batch->stance, &c->places_b, drift).v;
    c->start_span = tw_add(
        c->stance_span, grounded ? drift : tw_subtract(drift, TW_READ(batch->stance, &c->places_a, drift).v));
}

void tw_load_constraint(const tb_batch *batch, tw_constraint *c, const int *numbers, bool grounded) {
    const tb_contact *contacts = batch->contacts.items;
    tw_index index = tw_take(numbers, TB_LANES); // which no store can then change
    const int *indices = index.at;
    tw_contact_head head = tw_read_heads(contacts, indices);
    tw_form form = {.points = tw_any(head.points > 2) ? TB_MAX_POINTS : 1 + tw_any(head.points > 1),
                    .grounded = grounded};
    memcpy(c->contacts, indices, sizeof c->contacts);
    c->places_a = tw_places_in(head.body_a);
    c->places_b = tw_places_in(head.body_b);
    tw_quad normal = TW_GATHER(contacts, indices, normal), span = TW_GATHER(contacts, indices, span);
    tw_quad surface = TW_GATHER(contacts, indices, radius_a);
    c->frame = tw_frame_around(normal.v);
    c->substep = normal.w;
    c->rate = 1 / normal.w;
    c->stance_span = span.v;
    c->tolerance = span.w;
    c->radius_a = surface.v.x;
    c->radius_b = surface.v.y;
    c->friction = surface.v.z;
    c->hit_speed = surface.w;
    c->rolls = c->placed = false;
    set_start_span(batch, c, grounded);
    form.even = load_masses(batch, &c->places_b, &c->principal_b, &c->inverse_mass_b);
    if (!grounded)
        form.even &= load_masses(batch, &c->places_a, &c->principal_a, &c->inverse_mass_a);
    form.locked = batch->locked && load_locks(batch, c, grounded);
    c->form = tw_covering_form(form);
    c->writes_a = tw_places_or(grounded ? (tw_mask){0} : c->inverse_mass_a > 0, c->places_a, batch->sink);
    for (int i = 0, points = c->form.points; i < points; i++) {
        tw_quad a = TW_GATHER(contacts, indices, points[i].anchor_a),
                b = TW_GATHER(contacts, indices, points[i].anchor_b);
        c->anchor_a[i] = grounded ? tw_unapply(c->frame, a.v) : a.v;
        c->anchor_b[i] = b.v;
        c->gap_offset[i] = a.w - (surface.v.x + surface.v.y);
        c->follows_a[i] = b.w > 0;
    }
}

// A contact keeps the impulses of a whole substep.
static void load_impulses(const tb_batch *batch, tw_constraint *c) {
    const tb_contact *contacts = batch->contacts.items;
    tw_quad normal = TW_GATHER(contacts, c->contacts, normal_impulse);
    tw_float half = tw_splat(0.5F);
    tw_quad torque = TW_GATHER(contacts, c->contacts, friction_torque),
            foot = batch->substep > 0 ? TW_GATHER(contacts, c->contacts, foot_center) : (tw_quad){0};
    c->impulses = (tw_impulses){{half * normal.v.x, half * normal.v.y, half * normal.v.z, half * normal.w},
                                tw_scale(TW_GATHER(contacts, c->contacts, friction_impulse).v, half),
                                tw_scale(torque.v, half)};
    c->foot = (tw_footprint){foot.v, foot.w};
    c->friction_mass = torque.w;
    if (batch->rolling)
        tw_load_rolling(batch, c);
}

static void load_tallies(const tb_batch *batch, tw_constraint *c) {
    tw_quad work = TW_GATHER(batch->contacts.items, c->contacts, normal_work);
    c->tally_impulse = TW_GATHER(batch->contacts.items, c->contacts, impulse).v;
    c->normal_work = work.v.x;
    c->friction_work = work.v.y;
    c->drive_work = work.v.z;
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
            pass->task(pass->batch, (tb_share){share.number, i + own.first, i + own.end});
        }
    }
}

void tw_share_blocks(tb_batch *batch, tb_task *task) {
    if (batch->team && batch->scratch.blocks.count >= 2 * TB_LEAST_BLOCKS)
        tb_share_out(batch->team, share_colours, &(block_pass){batch, task}, batch->team->size, 1);
    else
        task(batch, (tb_share){.end = batch->scratch.blocks.count});
}

// A block whose manifolds are as they were has only moved.
static void pack(void *context, tb_share share) {
    tb_batch *batch = context;
    const tb_scratch *scratch = &batch->scratch;
    for (int i = share.first; i < share.end; i++) {
        tb_block *block = &scratch->blocks.items[i];
        tw_constraint *c = &tw_constraints(batch)[i];
        const int *slots = scratch->slots.items + (ptrdiff_t)i * TB_LANES;
        bool fetches = tw_fetches_ahead(batch) && i + 1 < share.end && block[1].remade;
        for (int lane = 0; fetches && lane < block[1].count; lane++)
            tb_fetch_contact(batch, slots[TB_LANES + lane], sizeof(tb_contact));
        if (block->remade) {
            tw_index contacts = tw_take(slots, block->count);
            tw_load_constraint(batch, c, contacts.at, block->grounded);
            tw_load_pull(batch, c, block->grounded);
            load_impulses(batch, c);
            block->remade = false;
        } else {
            set_start_span(batch, c, block->grounded);
        }
        if (batch->watch.ledger)
            load_tallies(batch, c);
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
        const tw_float *normal = c->impulses.normal, two = tw_splat(2);
        if (c->rolls)
            tw_store_rolling(batch, c);
        TW_SCATTER_PAIR(contacts, c->contacts, normal_impulse,
                        (tw_quad){{two * normal[0], two * normal[1], two * normal[2]}, two * normal[3]},
                        (tw_quad){tw_scale(c->impulses.friction, two), tw_zero()});
        TW_SCATTER(contacts, c->contacts, friction_torque,
                   (tw_quad){tw_scale(c->impulses.friction_torque, two), c->friction_mass});
        if (batch->substep < batch->substeps)
            TW_SCATTER(contacts, c->contacts, foot_center, (tw_quad){c->foot.center, c->foot.radius});
        if (batch->watch.ledger)
            TW_SCATTER_PAIR(contacts, c->contacts, impulse, (tw_quad){c->tally_impulse, tw_zero()},
                            (tw_quad){{c->normal_work, c->friction_work, c->drive_work}, tw_zero()});
    }
}

void tb_unpack_constraints(tb_batch *batch) {
    tw_share_blocks(batch, unpack);
}
