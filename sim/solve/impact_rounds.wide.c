// The order of impacts within a substep.
//
// In each round, every hit that is the earliest for both its bodies is solved; those share no body, so they
// fill the lanes across the whole batch. The contacts of the bodies that they moved are then timed again.
// An impulse thus runs down a row of any length within one substep.
#include "sim/solve/impact.h"
#include "sim/solve/order.h"
#include "sim/solve/solve.h"

// A body squeezed between two others can be hit without end. Past a limit on one contact's hits in one
// substep, the ordinary solve takes over. The limit grows with the world's spread of masses, since a light
// body passes on a heavy one's momentum a little at a time; and the ordinary solve is inelastic, so bouncy
// contacts get more.
enum { HITS_PER_MASS_RATIO = 5, BOUNCY_HITS = 32, MOST_HITS = 1024, COST_OF_A_MISS = 8 };

static bool may_hit(tb_batch *batch, const tb_contact *contact) {
    tb_world *world = &batch->worlds[contact->world];
    double limit = HITS_PER_MASS_RATIO * world->mass_ratio + (contact->restitution > 0 ? BOUNCY_HITS : 0);
    if (contact->hits_substep != batch->substeps_taken || contact->hits < tb_min(limit, MOST_HITS))
        return true;
    world->cut_short = batch->substeps_taken;
    return false;
}

static void time_suspects(tb_batch *batch) {
    tb_scratch *scratch = &batch->scratch;
    int kept = scratch->hits.count;
    for (int i = 0; i < scratch->suspects.count; i += TB_LANES)
        tb_time_hits(batch, scratch->suspects.items + i, scratch->suspects.count - i);
    for (int i = kept; i < scratch->hits.count; i++)
        if (may_hit(batch, &batch->contacts.items[scratch->hits.items[i].contact]))
            scratch->hits.items[kept++] = scratch->hits.items[i];
    scratch->hits.count = kept;
    scratch->suspects.count = 0;
}

// Of equally early hits, the first in the list wins. A world's hits are in an order of its own making.
static void choose_earliest(tb_batch *batch) {
    tb_scratch *scratch = &batch->scratch;
    const tb_hit *hits = scratch->hits.items;
    for (int i = 0; i < scratch->hits.count; i++) {
        const tb_contact *contact = &batch->contacts.items[hits[i].contact];
        int *earliest[2] = {&batch->links[contact->body_a].earliest_hit,
                            &batch->links[contact->body_b].earliest_hit};
        for (int side = contact->body_a == batch->ground; side < 2; side++)
            if (*earliest[side] < 0 || hits[i].time < hits[*earliest[side]].time)
                *earliest[side] = i;
    }
    scratch->chosen.count = 0;
    for (int i = 0; i < scratch->hits.count; i++) {
        const tb_contact *contact = &batch->contacts.items[hits[i].contact];
        if (batch->links[contact->body_b].earliest_hit == i &&
            (contact->body_a == batch->ground || batch->links[contact->body_a].earliest_hit == i))
            TB_PUSH(scratch->chosen, i);
    }
    for (int i = 0; i < scratch->hits.count; i++) {
        const tb_contact *contact = &batch->contacts.items[hits[i].contact];
        batch->links[contact->body_a].earliest_hit = batch->links[contact->body_b].earliest_hit = -1;
    }
}

static void suspect_contacts_of(tb_batch *batch, int body) {
    for (int index = batch->links[body].first_contact; index >= 0;) {
        tb_contact *contact = &batch->contacts.items[index];
        if (contact->queued_round != batch->scratch.round) {
            contact->queued_round = batch->scratch.round;
            batch->scratch.blocks.items[contact->slot / TB_LANES].outdated = true;
            TB_PUSH(batch->scratch.suspects, index);
        }
        index = tb_next_contact(contact, body);
    }
}

static void follow_up(tb_batch *batch, int index, bool pushed) {
    tb_contact *contact = &batch->contacts.items[index];
    if (contact->hits_substep != batch->substeps_taken) {
        contact->hits_substep = batch->substeps_taken;
        contact->hits = 0;
    }
    contact->hits += pushed ? 1 : COST_OF_A_MISS;
    if (contact->body_a != batch->ground)
        suspect_contacts_of(batch, contact->body_a);
    suspect_contacts_of(batch, contact->body_b);
}

static void strike_chosen(tb_batch *batch) {
    tb_scratch *scratch = &batch->scratch;
    scratch->round += scratch->round == UINT32_MAX ? 2 : 1; // new contacts have 0
    for (int i = 0; i < scratch->chosen.count; i += TB_LANES) {
        unsigned pushed = tb_strike(batch, scratch->chosen.items + i, scratch->chosen.count - i);
        for (int lane = 0; lane < TB_LANES && i + lane < scratch->chosen.count; lane++)
            follow_up(batch, scratch->hits.items[scratch->chosen.items[i + lane]].contact,
                      pushed >> lane & 1);
    }
    int kept = 0;
    for (int i = 0; i < scratch->hits.count; i++)
        if (batch->contacts.items[scratch->hits.items[i].contact].queued_round != scratch->round)
            scratch->hits.items[kept++] = scratch->hits.items[i];
    scratch->hits.count = kept;
}

bool tb_resolve_impacts(tb_batch *batch) {
    bool any = false;
    for (time_suspects(batch); batch->scratch.hits.count > 0; time_suspects(batch)) {
        choose_earliest(batch);
        strike_chosen(batch);
        any = true;
    }
    return any;
}
