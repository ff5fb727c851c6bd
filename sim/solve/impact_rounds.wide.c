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
enum { HITS_PER_MASS_RATIO = 5, BOUNCY_HITS = 32, MOST_HITS = 1024, COST_OF_A_MISS = 8, MOST_TOGETHER = 32 };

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
        tb_contact *contact = &batch->contacts.items[hits[i].contact];
        contact->hit = i;
        int *earliest[2] = {&batch->links[contact->body_a].earliest_hit,
                            &batch->links[contact->body_b].earliest_hit};
        for (int side = !tb_is_pushed(batch, contact->body_a); side < 2; side++)
            if (*earliest[side] < 0 || hits[i].time < hits[*earliest[side]].time)
                *earliest[side] = i;
    }
    scratch->chosen.count = 0;
    for (int i = 0; i < scratch->hits.count; i++) {
        const tb_contact *contact = &batch->contacts.items[hits[i].contact];
        if (batch->links[contact->body_b].earliest_hit == i &&
            (!tb_is_pushed(batch, contact->body_a) || batch->links[contact->body_a].earliest_hit == i))
            TB_PUSH(scratch->chosen, i);
    }
}

static void suspect_contacts_of(tb_batch *batch, int body) {
    for (int index = batch->links[body].first_contact; index >= 0;
         index = tb_next_contact(batch, index, body)) {
        tb_contact_links *links = &batch->contact_links.items[index];
        if (links->queued_round == batch->scratch.round)
            continue;
        links->queued_round = batch->scratch.round;
        batch->scratch.blocks.items[links->slot / TB_LANES].outdated = true;
        TB_PUSH(batch->scratch.suspects, index);
        tb_fetch_contact(batch, index, offsetof(tb_contact, restitution));
        __builtin_prefetch(batch->contacts.items[index].points);
    }
}

static void follow_up(tb_batch *batch, int index, bool pushed) {
    tb_contact *contact = &batch->contacts.items[index];
    if (contact->hits_substep != batch->substeps_taken) {
        contact->hits_substep = batch->substeps_taken;
        contact->hits = 0;
    }
    contact->hits += pushed ? 1 : COST_OF_A_MISS;
    if (tb_is_pushed(batch, contact->body_a))
        suspect_contacts_of(batch, contact->body_a);
    suspect_contacts_of(batch, contact->body_b);
}

static bool is_followed_up(const tb_batch *batch, int hit) {
    return batch->contact_links.items[batch->scratch.hits.items[hit].contact].queued_round ==
           batch->scratch.round;
}

// Adds to scratch.together a body's bouncy hits at the moment of the first there, unless their other body
// has an earlier one.
static void gather_at_body(tb_batch *batch, int body) {
    tb_scratch *scratch = &batch->scratch;
    const tb_hit *hits = scratch->hits.items, *first = &hits[scratch->together.items[0]];
    for (int index = batch->links[body].first_contact; index >= 0;
         index = tb_next_contact(batch, index, body)) {
        const tb_contact *contact = &batch->contacts.items[index];
        int hit = contact->hit,
            earliest = batch->links[contact->body_a == body ? contact->body_b : contact->body_a].earliest_hit;
        bool joins = hit < scratch->hits.count && hits[hit].contact == index && !is_followed_up(batch, hit) &&
                     scratch->together.count < MOST_TOGETHER &&
                     hits[hit].time <= first->time + first->window &&
                     (earliest < 0 || hits[earliest].time >= first->time - first->window);
        for (int i = 0; joins && i < scratch->together.count; i++)
            joins = scratch->together.items[i] != hit;
        if (joins)
            TB_PUSH(scratch->together, hit);
    }
}

// Without a bounce the order hardly matters, since hits then repeat until nothing approaches.
static void strike_together(tb_batch *batch, int hit) {
    tb_scratch *scratch = &batch->scratch;
    if (!(batch->contacts.items[scratch->hits.items[hit].contact].restitution > 0) ||
        is_followed_up(batch, hit))
        return;
    scratch->together.count = 0;
    TB_PUSH(scratch->together, hit);
    for (int i = 0; i < scratch->together.count; i++) {
        const tb_contact *contact =
            &batch->contacts.items[scratch->hits.items[scratch->together.items[i]].contact];
        if (tb_is_pushed(batch, contact->body_a))
            gather_at_body(batch, contact->body_a);
        gather_at_body(batch, contact->body_b);
    }
    if (scratch->together.count == 1)
        return;
    tb_strike_together(batch, scratch->together.items, scratch->together.count);
    for (int i = 0; i < scratch->together.count; i++)
        follow_up(batch, scratch->hits.items[scratch->together.items[i]].contact, true);
}

static void strike_chosen(tb_batch *batch) {
    tb_scratch *scratch = &batch->scratch;
    scratch->round += scratch->round == UINT32_MAX ? 2 : 1; // new contacts have 0
    for (int i = 0; i < scratch->chosen.count; i++)
        strike_together(batch, scratch->chosen.items[i]);
    int alone = 0, kept = 0;
    for (int i = 0; i < scratch->chosen.count; i++)
        if (!is_followed_up(batch, scratch->chosen.items[i]))
            scratch->chosen.items[alone++] = scratch->chosen.items[i];
    for (int i = 0; i < alone; i += TB_LANES) {
        unsigned pushed = tb_strike(batch, scratch->chosen.items + i, alone - i);
        for (int lane = 0; lane < TB_LANES && i + lane < alone; lane++)
            follow_up(batch, scratch->hits.items[scratch->chosen.items[i + lane]].contact,
                      pushed >> lane & 1);
    }
    for (int i = 0; i < scratch->hits.count; i++) {
        const tb_contact *contact = &batch->contacts.items[scratch->hits.items[i].contact];
        batch->links[contact->body_a].earliest_hit = batch->links[contact->body_b].earliest_hit = -1;
        if (!is_followed_up(batch, i))
            scratch->hits.items[kept++] = scratch->hits.items[i];
    }
    scratch->hits.count = kept;
}

bool tb_resolve_impacts(tb_batch *batch) {
    bool any = false;
    for (time_suspects(batch); batch->scratch.hits.count > 0; time_suspects(batch)) {
        choose_earliest(batch);
        strike_chosen(batch);
        tb_sift_suspects(batch);
        any = true;
    }
    return any;
}
