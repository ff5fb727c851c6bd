#include "sim/collide/general.h"

#include "sim/collide/contacts.h"
#include "sim/collide/expiry.h"
#include "sim/collide/meeting.h"

enum { MOST_CONTACTS = 24 }; // of one pair

void tb_defer_contact(tb_batch *batch, tb_contact *contact) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    contact->deferred = true;
    TB_RESERVE(scratch->deferring, batch->world_count);
    scratch->deferring.items[contact->world] = scratch->any_deferred = true;
}

// On a long thin face the first two points can be neighbours, which leaves none on one side of their line.
// The fourth is then the one farthest outside the triangle. Returns how many there are.
static int add_fourth(const tb_touch_point *first, const tb_touch_point *end, float near, float fade,
                      const tb_touch_point *kept[TB_MAX_POINTS]) {
    tb_four up = tb_four_cross(kept[1]->b.at - kept[0]->b.at, kept[2]->b.at - kept[0]->b.at);
    float best = near;
    for (int edge = 1; edge < 3 && end - first > 3; edge++) {
        tb_four from = kept[edge]->b.at, outward = tb_four_cross(kept[(edge + 1) % 3]->b.at - from, up);
        outward /= tb_four_length(outward);
        for (const tb_touch_point *p = first; p < end; p++) {
            float score = tb_four_dot(outward, p->b.at - from) * (1 - fade * (p->gap - kept[0]->gap));
            if (p->touch == kept[0]->touch && score > best) {
                best = score;
                kept[3] = p;
            }
        }
    }
    return 3 + (kept[3] != NULL);
}

// A slight slant decides between points that are level.
static const tb_touch_point *deepest_of(const tb_touch_point *first, const tb_touch_point *end, float slope) {
    const tb_four slant = (tb_four){1, 0.45F, 0.7F, 0} * slope;
    const tb_touch_point *deepest = first;
    float least = INFINITY;
    for (const tb_touch_point *p = first; p < end; p++) {
        float level = p->touch == first->touch ? p->gap + tb_four_dot(slant, p->b.at) : INFINITY;
        deepest = level < least ? p : deepest;
        least = level < least ? level : least;
    }
    return deepest;
}

// Keeps the deepest point, the one farthest from it, and the one farthest to each side of their line.
// Returns how many.
static int reduce(const tb_batch *batch, const tb_contact *contact, const tb_touch *touch,
                  const tb_touch_point *kept[TB_MAX_POINTS]) {
    const tb_touch_point *points = batch->scratch.collide.touch_points.items, *first = points + touch->first,
                         *end = points + touch->end;
    kept[0] = first;
    if (end == first + 1)
        return 1;
    const tb_geometry *b = &batch->geometry[contact->shape_b];
    kept[0] = deepest_of(first, end, 0.1F * contact->tolerance / (b->lever + b->radius));
    kept[1] = kept[2] = kept[3] = NULL;
    float margin = batch->bounds[contact->shape_a].reach + batch->bounds[contact->shape_b].reach,
          near = 2 * contact->tolerance, fade = 0.75F / (float)tb_max(margin - kept[0]->gap, near);
    tb_four normal = kept[0]->b.outward, across = {0};
    int count = 1;
    for (int pass = 1; pass < TB_MAX_POINTS; pass++) {
        float best = near;
        for (const tb_touch_point *p = first; p < end; p++) {
            tb_four offset = p->b.at - kept[0]->b.at;
            float score =
                pass == 1 ? tb_four_length(tb_four_cross(normal, offset)) : tb_four_dot(across, offset);
            score *= p->touch == first->touch ? 1 - fade * (p->gap - kept[0]->gap) : 0;
            kept[count] = score > best ? p : kept[count];
            best = score > best ? score : best;
        }
        count += kept[count] != NULL;
        if (count == 1 || end - first == count)
            return count;
        if (pass == 1) {
            across = tb_four_cross(normal, kept[1]->b.at - kept[0]->b.at);
            across /= tb_four_length(across);
        } else {
            across = -across;
        }
    }
    return count == 3 ? add_fourth(first, end, near, fade, kept) : count;
}

static tb_float3 narrow(tw_vec3 a) {
    return (tb_float3){a.x[0], a.y[0], a.z[0]};
}

static void turn_friction(tb_contact *contact, tb_four normal) {
    tw_matrix before = tw_frame_around(tb_spread_vector(tb_load_three(&contact->normal))),
              after = tw_frame_around(tb_spread_vector(normal));
    tw_vec3 friction = tb_spread_vector(tb_load_three(&contact->friction_impulse)),
            torque = tb_spread_vector(tb_load_three(&contact->friction_torque));
    tw_vec3 force = tw_add_scaled(tw_scale(before.x, friction.x), before.y, friction.y);
    contact->friction_impulse = narrow((tw_vec3){tw_dot(after.x, force), tw_dot(after.y, force), friction.z});
    contact->friction_torque = narrow(tw_unapply(after, tw_apply(before, torque)));
}

// Hands each old point's impulse to the nearest new point, and turns friction into the new normal's frame.
static void carry_impulses(tb_contact *contact, const tb_four anchors[TB_MAX_POINTS], tb_four normal) {
    unsigned pressed = tw_bits(tb_load_four(contact->normal_impulse) > 0);
    tb_four carried = tw_zero();
    if (!pressed)
        contact->friction_impulse = contact->friction_torque = (tb_float3){0, 0, 0};
    else if (tb_three_bits(normal != tb_load_three(&contact->normal)))
        turn_friction(contact, normal);
    tw_vec3 places = tw_transpose(anchors[0], anchors[1], anchors[2], anchors[3]).v;
    while (pressed) {
        int old = tw_next_lane(&pressed);
        tw_vec3 moved = tw_subtract(places, tb_spread_vector(tb_load_four(&contact->points[old].anchor_b)));
        tb_four nearness = -tw_dot(moved, moved);
        int nearest = __builtin_ctz(tw_bits(~(nearness < tb_greatest(nearness))));
        carried += tw_keep((tw_mask){0, 1, 2, 3} == nearest, tw_splat(contact->normal_impulse[old]));
    }
    memcpy(contact->normal_impulse, &carried, sizeof carried);
}

static void store_nothing(const tb_batch *batch, tb_contact *contact) {
    for (int i = 0; i < TB_MAX_POINTS; i++) {
        contact->points[i] = (tb_contact_point){.absence = TB_NO_POINT};
        contact->normal_impulse[i] = 0;
    }
    contact->friction_impulse = contact->friction_torque = (tb_float3){0, 0, 0};
    contact->point_count = 0;
    contact->normal = batch->scratch.collide.parting;
}

// A contact has one radius for each side, which must suit all the points that bear load.
static void store_touch(const tb_batch *batch, tb_contact *contact, const tb_touch *touch, tb_float3 span) {
    const tb_touch_point *kept[TB_MAX_POINTS];
    int count = reduce(batch, contact, touch, kept);
    float radius_a = kept[0]->radius_a, radius_b = kept[0]->radius_b;
    for (int i = 1; i < count; i++) {
        bool bears = kept[i]->gap <= kept[0]->gap + 10 * contact->tolerance;
        radius_a = bears && kept[i]->radius_a < radius_a ? kept[i]->radius_a : radius_a;
        radius_b = bears && kept[i]->radius_b < radius_b ? kept[i]->radius_b : radius_b;
    }
    tb_four anchors[TB_MAX_POINTS];
    for (int i = 0; i < TB_MAX_POINTS; i++) {
        const tb_touch_point *point = kept[i < count ? i : 0];
        anchors[i] = point->b.at - point->b.outward * radius_b;
    }
    carry_impulses(contact, anchors, touch->normal);
    for (int i = 0; i < TB_MAX_POINTS; i++)
        contact->points[i] = (tb_contact_point){.absence = TB_NO_POINT};
    for (int i = 0; i < count; i++) {
        tb_four on_a = kept[i]->a.at - kept[i]->a.outward * radius_a;
        contact->points[i] =
            (tb_contact_point){tb_float3_of(on_a), 0, tb_float3_of(anchors[i]), kept[i]->follows_a};
    }
    contact->point_count = count;
    contact->normal = tb_float3_of(touch->normal);
    contact->radius_a = radius_a;
    contact->radius_b = radius_b;
    contact->span = span;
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

// Each touch takes the pair's old contact with the nearest normal, and so its impulses. A pair that does not
// touch keeps one contact, without points.
static void share_contacts(tb_batch *batch, int world, tb_pair *old, int old_count) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    int chosen[MOST_CONTACTS], count = choose_touches(scratch, chosen);
    tb_pair_key key = old->key;
    tb_float3 span = span_of(batch, &batch->contacts.items[old->contact]);
    if (count == 0) {
        store_nothing(batch, &batch->contacts.items[old->contact]);
        TB_PUSH(scratch->merged, *old++);
        old_count--;
    }
    for (int i = 0; i < count; i++) {
        const tb_touch *touch = &scratch->touches.items[chosen[i]];
        int best = 0;
        float most = -INFINITY;
        for (int k = 0; k < old_count; k++) {
            float alike =
                tb_four_dot(touch->normal, tb_load_three(&batch->contacts.items[old[k].contact].normal));
            best = alike > most ? k : best;
            most = alike > most ? alike : most;
        }
        tb_pair pair =
            old_count ? old[best] : (tb_pair){.key = key, .contact = tb_make_contact(batch, world, key)};
        if (old_count)
            old[best] = old[--old_count];
        store_touch(batch, &batch->contacts.items[pair.contact], touch, span);
        TB_PUSH(scratch->merged, pair);
    }
    for (int k = 0; k < old_count; k++)
        TB_PUSH(batch->free_contacts, old[k].contact);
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
    const tb_shape *shape = tb_model_shape(batch, contact->world, contact->shape_a);
    if (shape->frame_rate > 0 &&
        tb_substep_time(batch, world) * shape->frame_rate <= shape->mesh->frame_count - 1) {
        tb_whirl_shape(batch, contact->shape_b);
        batch->carry[contact->body_b].still_steps = 0;
    }
}

// The points that are not anchored on a shape's axis leave their places as it spins about that.
static void follow_spin(tb_batch *batch, int shape, bool is_a) {
    const tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_geometry *geometry = &batch->geometry[shape];
    if (!geometry->revolves || geometry->type == TB_CAPSULE ||
        tb_length(tb_to_vec3(batch->motion[geometry->body].spin)) * batch->constants[geometry->body].substep *
                batch->substeps <=
            geometry->lasting_turn)
        return;
    for (int i = 0; i < scratch->touch_points.count; i++) {
        const tb_touch_point *point = &scratch->touch_points.items[i];
        // A contact has one radius, and a cone has another at each place along its side.
        bool several = geometry->type == TB_CONE && i > 0 && point[-1].touch == point->touch;
        if (several || (is_a ? point->radius_a : point->radius_b) <= geometry->radius)
            tb_whirl_shape(batch, shape);
    }
}

static void make_in_world(tb_batch *batch, int index, tb_facet_finder *finder) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_world *world = &batch->worlds[index];
    tb_pairs old = world->pairs;
    world->reshuffled = true;
    link_neighbours(batch, world);
    tb_forget_sides(batch);
    scratch->merged.count = 0;
    for (int first = 0, end = 0; first < old.count; first = end) {
        while (end < old.count && old.items[end].key == old.items[first].key)
            end++;
        tb_contact *contact = &batch->contacts.items[old.items[first].contact];
        const tb_ints *neighbours = contact->deferred ? list_neighbours(batch, contact) : NULL;
        contact->deferred = false;
        if (neighbours && (neighbours->count > 1 || !tb_has_kernel(batch, contact))) {
            follow_deformation(batch, world, contact);
            tb_meet_shapes(batch, contact, tb_contact_horizon(batch, contact), neighbours, finder);
            follow_spin(batch, contact->shape_a, true);
            follow_spin(batch, contact->shape_b, false);
            share_contacts(batch, index, old.items + first, end - first);
        } else {
            for (int i = first; i < end; i++)
                TB_PUSH(scratch->merged, old.items[i]);
        }
    }
    world->pairs = scratch->merged;
    scratch->merged = old;
}

void tb_make_general_contacts(tb_batch *batch, tb_facet_finder *finder) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    for (int i = 0; scratch->any_deferred && i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i];
        if (scratch->deferring.items[world])
            make_in_world(batch, world, finder);
        scratch->deferring.items[world] = false;
    }
    scratch->any_deferred = false;
}
