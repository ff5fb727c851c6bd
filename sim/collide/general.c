#include "sim/collide/general.h"

#include "sim/collide/contacts.h"
#include "sim/collide/expiry.h"
#include "sim/collide/touch.h"

enum { MOST_CONTACTS = 24 }; // of one pair

void tb_defer_contact(tb_batch *batch, tb_contact *contact) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    contact->deferred = true;
    TB_RESERVE(scratch->deferring, batch->world_count);
    scratch->deferring.items[contact->world] = scratch->any_deferred = true;
}

static void store_nothing(const tb_batch *batch, tb_contact *contact) {
    tb_empty_contact(contact);
    for (int i = 0; i < TB_MAX_POINTS; i++)
        contact->points[i] = (tb_contact_point){.absence = TB_NO_POINT};
    contact->normal = batch->scratch.collide.parting;
}

static tb_float3 span_of(const tb_batch *batch, const tb_contact *contact) {
    tb_vec3 span = contact->body_a == batch->ground
                       ? TB_ZERO
                       : tb_subtract(batch->position[contact->body_b], batch->position[contact->body_a]);
    return tb_to_float3(tb_subtract(span, tb_subtract(tb_to_vec3(batch->stance[contact->body_b].drift),
                                                      tb_to_vec3(batch->stance[contact->body_a].drift))));
}

// The nearest touches, nearest first. Returns how many.
static int choose_touches(const tb_collide_scratch *scratch, int chosen[MOST_CONTACTS]) {
    const tb_touch *touches = scratch->touches.items;
    int count = 0;
    for (int touch = 0; touch < scratch->touches.count; touch++) {
        int place = count < MOST_CONTACTS ? count++ : count;
        for (; place > 0 && touches[chosen[place - 1]].gap > touches[touch].gap; place--)
            if (place < MOST_CONTACTS)
                chosen[place] = chosen[place - 1];
        if (place < MOST_CONTACTS)
            chosen[place] = touch;
    }
    return count;
}

// Takes from a set of the pair's old contacts the one with the nearest normal.
TW_INLINE int take_nearest(const tb_batch *batch, const tb_pair *old, unsigned *unused, tb_four normal) {
    int best = __builtin_ctz(*unused);
    float most = -INFINITY;
    for (unsigned left = *unused; left;) {
        int k = tw_next_lane(&left);
        float alike = tb_four_dot(normal, tb_load_three(&batch->contacts.items[old[k].contact].normal));
        best = alike > most ? k : best;
        most = alike > most ? alike : most;
    }
    *unused &= ~(1U << best);
    return best;
}

// Gives a contact a touch, or none.
static void remake(tb_batch *batch, int index, const tb_touch *touch, tb_float3 span) {
    tb_contact *contact = &batch->contacts.items[index];
    int old_points = contact->point_count;
    if (touch)
        tb_store_touch(batch, contact, touch, span);
    else
        store_nothing(batch, contact);
    tb_note_remade(batch, index, old_points, batch->scratch.collide.lanes);
}

// Each touch takes one of the pair's old contacts, and so its impulses and its place in the order. A pair
// that does not touch keeps one contact, without points.
static void share_contacts(tb_batch *batch, int world, const tb_pair *old, int old_count) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_touch *touches = scratch->touches.items;
    int chosen[MOST_CONTACTS], count = choose_touches(scratch, chosen), i = 0;
    tb_float3 span = count ? span_of(batch, &batch->contacts.items[old->contact]) : (tb_float3){0};
    unsigned unused = (1U << old_count) - 1;
    if (count == 0) {
        remake(batch, old->contact, NULL, span);
        unused--;
    }
    for (; i < count && unused; i++) {
        const tb_touch *touch = &touches[chosen[i]];
        remake(batch, old[take_nearest(batch, old, &unused, touch->normal)].contact, touch, span);
    }
    for (int k = 0; k < old_count; k++)
        if (unused >> k & 1)
            TB_PUSH(batch->free_contacts, old[k].contact);
        else
            TB_PUSH(scratch->merged, old[k]);
    batch->worlds[world].reshuffled |= unused != 0;
    for (; i < count; i++) {
        tb_pair pair = {.key = old->key, .contact = tb_make_contact(batch, world, old->key)};
        remake(batch, pair.contact, &touches[chosen[i]], span);
        TB_PUSH(scratch->merged, pair);
    }
}

static bool has_several_immovable(const tb_batch *batch, int world) {
    const tb_geometry *shapes = batch->geometry + (ptrdiff_t)world * batch->shape_stride;
    int count = 0;
    for (int i = 0; count < 2 && i < batch->worlds[world].model->shapes.count; i++)
        count += batch->links[shapes[i].body].activity <= TB_DRIVEN;
    return count > 1;
}

// Threads, for each of the world's shapes, the fixed and driven ones that it is paired with. An entry of
// scratch.collide.links is a shape and the next entry.
static void link_neighbours(tb_batch *batch, const tb_world *world) {
    tb_ints *links = &batch->scratch.collide.links;
    TB_RESIZE(*links, batch->shape_stride);
    memset(links->items, 0, sizeof(int) * (size_t)links->count);
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (batch->links[contact->body_a].activity > TB_DRIVEN ||
            (i > 0 && world->pairs.items[i - 1].key == world->pairs.items[i].key))
            continue;
        int head = contact->shape_b - contact->world * batch->shape_stride, next = links->items[head];
        links->items[head] = links->count;
        TB_PUSH(*links, contact->shape_a);
        TB_PUSH(*links, next);
    }
}

static const tb_ints *list_neighbours(tb_batch *batch, const tb_contact *contact) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const int *links = scratch->links.items;
    scratch->neighbours.count = 0;
    if (!scratch->links.count) {
        if (batch->links[contact->body_a].activity <= TB_DRIVEN)
            TB_PUSH(scratch->neighbours, contact->shape_a);
        return &scratch->neighbours;
    }
    for (int entry = links[contact->shape_b - contact->world * batch->shape_stride]; entry;
         entry = links[entry + 1]) {
        int body = batch->geometry[links[entry]].body;
        if (contact->body_a == (batch->links[body].activity == TB_FIXED ? batch->ground : body))
            TB_PUSH(scratch->neighbours, links[entry]);
    }
    return &scratch->neighbours;
}

// While a mesh deforms, whatever is near it stays awake and has its contacts made in every substep.
static void follow_deformation(tb_batch *batch, const tb_world *world, const tb_contact *contact) {
    if (batch->geometry[contact->shape_a].type != TB_MESH)
        return;
    const tb_shape *shape = tb_model_shape(batch, contact->world, contact->shape_a);
    if (shape->frame_rate > 0 &&
        tb_substep_time(batch, world) * shape->frame_rate <= shape->mesh->frame_count - 1) {
        tb_whirl_shape(batch, contact->shape_b);
        batch->carry[contact->body_b].still_steps = 0;
    }
}

// The points that are not anchored on a shape's axis leave their places as it spins about that.
TW_INLINE void follow_spin(tb_batch *batch, int shape, bool is_a) {
    const tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_geometry *geometry = &batch->geometry[shape];
    if (!geometry->revolves || geometry->type == TB_CAPSULE ||
        tb_four_length(tb_load_three(&batch->motion[geometry->body].spin)) *
                batch->constants[geometry->body].substep * (float)batch->substeps <=
            geometry->lasting_turn)
        return;
    for (int i = 0; i < scratch->touch_points.count; i++) {
        const tb_touch_point *point = &scratch->touch_points.items[i];
        // A contact has one radius, and a cone has another at each place along its side.
        bool several = geometry->type == TB_CONE && i > 0 && point[-1].touch == point->touch;
        if (several || (is_a ? point->radius_a : point->radius_b) <= geometry->radius) {
            tb_whirl_shape(batch, shape);
            return;
        }
    }
}

// Returns whether it has added the pair's contacts to scratch.collide.merged.
static bool make_pair(tb_batch *batch, tb_pair *old, int old_count, tb_facet_finder *finder) {
    tb_contact *contact = &batch->contacts.items[old->contact];
    const tb_ints *neighbours = list_neighbours(batch, contact);
    contact->deferred = false;
    if (neighbours->count <= 1 && tb_has_kernel(batch, contact))
        return false;
    follow_deformation(batch, &batch->worlds[contact->world], contact);
    tb_meet_shapes(batch, contact, tb_contact_horizon(batch, contact), neighbours, finder);
    follow_spin(batch, contact->shape_a, true);
    follow_spin(batch, contact->shape_b, false);
    share_contacts(batch, contact->world, old, old_count);
    return true;
}

static void make_in_world(tb_batch *batch, int index, tb_facet_finder *finder) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_world *world = &batch->worlds[index];
    tb_pairs old = world->pairs;
    scratch->links.count = scratch->merged.count = 0;
    if (has_several_immovable(batch, index))
        link_neighbours(batch, world);
    tb_forget_sides(batch);
    for (tb_pair *pair = old.items, *last = old.items + old.count; pair < last;) {
        tb_pair *end = pair + 1;
        bool deferred = (pair == old.items || pair[-1].key != pair->key) &&
                        tb_pair_is_due(batch, index, pair->key) &&
                        batch->contacts.items[pair->contact].deferred;
        while (deferred && end < last && end->key == pair->key)
            end++;
        if (deferred && make_pair(batch, pair, (int)(end - pair), finder))
            pair = end;
        for (; pair < end; pair++)
            TB_PUSH(scratch->merged, *pair);
    }
    world->pairs = scratch->merged;
    scratch->merged = old;
}

void tb_make_general_contacts(tb_batch *batch, tb_facet_finder *finder, int lanes) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    scratch->lanes = lanes;
    for (int i = 0; scratch->any_deferred && i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i];
        if (scratch->deferring.items[world])
            make_in_world(batch, world, finder);
        scratch->deferring.items[world] = false;
    }
    scratch->any_deferred = false;
}
