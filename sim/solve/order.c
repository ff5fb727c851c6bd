#include "sim/solve/order.h"

#include "sim/collide/contacts.h"

// What body a is, in the order of the solve.
typedef enum { DYNAMIC, DRIVEN, FIXED, PARTNERS } partner;

// A contact's bucket counts its colour, then its partner, then the points that it lacks.
enum { UNCOLOURED = -1, MASK_COLOURS = 64, COLOUR_BUCKETS = PARTNERS * TB_MAX_POINTS };

static int take_colour(tb_body_links *a, tb_body_links *b) {
    uint64_t unused = ~(a->colours | b->colours);
    if (unused) {
        uint64_t lowest = unused & (0 - unused);
        a->colours |= lowest;
        b->colours |= lowest;
        return __builtin_ctzll(lowest);
    }
    int extra = a->extra_colours > b->extra_colours ? a->extra_colours : b->extra_colours;
    a->extra_colours = b->extra_colours = extra + 1;
    return MASK_COLOURS + extra;
}

static void colour_world(tb_batch *batch, int world_index) {
    tb_world *world = &batch->worlds[world_index];
    tb_body_links *links = batch->links + (ptrdiff_t)world_index * batch->body_stride;
    for (int i = 0; i < batch->body_stride; i++) {
        links[i].colours = 0;
        links[i].extra_colours = links[i].fixed_colours = 0;
        links[i].first_contact = -1;
    }
    for (int i = 0; i < world->pairs.count; i++) {
        tb_pair *pair = &world->pairs.items[i];
        tb_contact *contact = &batch->contacts.items[pair->contact];
        if (i + TB_FETCH_AHEAD < world->pairs.count)
            tb_fetch_contact(batch, pair[TB_FETCH_AHEAD].contact, 1);
        pair->bucket = UNCOLOURED;
        if (!contact->point_count || (world->sleepers && !tb_contact_is_awake(batch, contact)))
            continue;
        tb_body_links *a = &batch->links[contact->body_a], *b = &batch->links[contact->body_b];
        bool pushed = a->activity >= TB_ASLEEP;
        int colour = pushed ? take_colour(a, b) : b->fixed_colours++;
        partner kind = pushed ? DYNAMIC : contact->body_a == batch->ground ? FIXED : DRIVEN;
        // Within a colour, contacts with the most points go first, so that blocks are alike.
        pair->bucket =
            colour * COLOUR_BUCKETS + (int)kind * TB_MAX_POINTS + TB_MAX_POINTS - contact->point_count;
        batch->contact_links.items[pair->contact].next[1] = b->first_contact;
        b->first_contact = pair->contact;
        if (pushed) {
            batch->contact_links.items[pair->contact].next[0] = a->first_contact;
            a->first_contact = pair->contact;
        }
    }
}

static bool takes_part(const tb_world *world) {
    return world->running && world->awake;
}

static void count_buckets(tb_batch *batch) {
    tb_ints *buckets = &batch->scratch.buckets;
    buckets->count = 0;
    for (int w = 0; w < batch->world_count; w++) {
        const tb_world *world = &batch->worlds[w];
        for (int i = 0; takes_part(world) && i < world->pairs.count; i++) {
            int bucket = world->pairs.items[i].bucket;
            if (bucket == UNCOLOURED)
                continue;
            while (buckets->count <= bucket)
                for (int k = 0; k < COLOUR_BUCKETS; k++)
                    TB_PUSH(*buckets, 0);
            buckets->items[bucket]++;
        }
    }
}

// Turns one colour's counts into first slots, and adds its blocks.
static void lay_out_colour(tb_scratch *scratch, int *buckets, partner kind, int lanes) {
    int first = scratch->blocks.count * lanes, total = 0;
    for (int k = 0; k < TB_MAX_POINTS; k++) {
        int count = buckets[k];
        buckets[k] = first + total;
        total += count;
    }
    for (; total > 0; total -= lanes)
        TB_PUSH(scratch->blocks, (tb_block){.count = total < lanes ? total : lanes,
                                            .rest_of_colour = (total - 1) / lanes,
                                            .grounded = kind == FIXED,
                                            .driven = kind == DRIVEN,
                                            .remade = true});
}

void tb_order_contacts(tb_batch *batch, int lanes) {
    tb_scratch *scratch = &batch->scratch;
    for (int w = 0; w < batch->world_count; w++)
        if (batch->worlds[w].recollided && batch->worlds[w].reshuffled) {
            colour_world(batch, w);
            batch->worlds[w].reshuffled = scratch->packed = false;
        }
    if (scratch->packed)
        return;
    count_buckets(batch);
    scratch->blocks.count = 0;
    for (partner kind = DYNAMIC; kind < PARTNERS; kind++)
        for (int i = (int)kind * TB_MAX_POINTS; i < scratch->buckets.count; i += COLOUR_BUCKETS)
            lay_out_colour(scratch, scratch->buckets.items + i, kind, lanes);
    int slots = scratch->blocks.count * lanes;
    TB_RESIZE(scratch->slots, slots);
    for (int w = 0; w < batch->world_count; w++) {
        const tb_world *world = &batch->worlds[w];
        for (int i = 0; takes_part(world) && i < world->pairs.count; i++) {
            const tb_pair *pair = &world->pairs.items[i];
            if (pair->bucket == UNCOLOURED)
                continue;
            int slot = scratch->buckets.items[pair->bucket]++;
            scratch->slots.items[slot] = pair->contact;
            batch->contact_links.items[pair->contact].slot = slot;
        }
    }
}
