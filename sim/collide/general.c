#include "sim/collide/general.h"

#include "sim/base/wide_math.h"
#include "sim/collide/collider.h"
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
static int add_fourth(const tb_touch_point *first, const tb_touch_point *end, double near, double fade,
                      const tb_touch_point *kept[TB_MAX_POINTS]) {
    tb_vec3 up =
        tb_cross(tb_subtract(kept[1]->b.at, kept[0]->b.at), tb_subtract(kept[2]->b.at, kept[0]->b.at));
    double best = near;
    for (int edge = 1; edge < 3; edge++) {
        tb_vec3 from = kept[edge]->b.at,
                outward = tb_normalize(tb_cross(tb_subtract(kept[(edge + 1) % 3]->b.at, from), up));
        for (const tb_touch_point *p = first; p < end; p++) {
            double score = tb_dot(outward, tb_subtract(p->b.at, from)) * (1 - fade * (p->gap - kept[0]->gap));
            if (p->touch == kept[0]->touch && score > best) {
                best = score;
                kept[3] = p;
            }
        }
    }
    return 3 + (kept[3] != NULL);
}

// Keeps the deepest point, the one farthest from it, and the one farthest to each side of their line.
// Returns how many.
static int reduce(const tb_collide_scratch *scratch, int touch, double tolerance, double size, double margin,
                  const tb_touch_point *kept[TB_MAX_POINTS]) {
    if (touch < 0)
        return 0;
    const tb_touch_point *first = scratch->touch_points.items + scratch->touches.items[touch].first,
                         *end = scratch->touch_points.items + scratch->touches.items[touch].end;
    if (end == first + 1) {
        kept[0] = first;
        return 1;
    }
    tb_vec3 slant = tb_scale((tb_vec3){1, 0.45, 0.7}, 0.1 * tolerance / size);
    kept[0] = kept[1] = kept[2] = kept[3] = NULL;
    for (const tb_touch_point *p = first; p < end; p++)
        if (p->touch == touch &&
            (!kept[0] || p->gap + tb_dot(slant, p->b.at) < kept[0]->gap + tb_dot(slant, kept[0]->b.at)))
            kept[0] = p;
    if (!kept[0])
        return 0;
    double near = 2 * tolerance, fade = 0.75 / tb_max(margin - kept[0]->gap, near);
    tb_vec3 normal = kept[0]->b.outward, across = {0};
    int count = 1;
    for (int pass = 1; pass < TB_MAX_POINTS && (pass == 1 || count > 1); pass++) {
        double best = near;
        for (const tb_touch_point *p = first; p < end; p++) {
            if (p->touch != touch || p == kept[0])
                continue;
            tb_vec3 offset = tb_cross(normal, tb_subtract(p->b.at, kept[0]->b.at));
            double score = pass == 1 ? tb_length(offset) : (pass == 2 ? 1 : -1) * tb_dot(across, offset);
            score *= 1 - fade * (p->gap - kept[0]->gap);
            if (score > best) {
                best = score;
                kept[count] = p;
            }
        }
        if (pass == 1 && kept[1])
            across =
                tb_normalize(tb_cross(normal, tb_cross(normal, tb_subtract(kept[1]->b.at, kept[0]->b.at))));
        count += kept[count] != NULL;
    }
    return count == 3 ? add_fourth(first, end, near, fade, kept) : count;
}

static tw_vec3 widen(tb_float3 a) {
    return (tw_vec3){tw_splat(a.x), tw_splat(a.y), tw_splat(a.z)};
}

static tb_float3 narrow(tw_vec3 a) {
    return (tb_float3){a.x[0], a.y[0], a.z[0]};
}

// Hands each old point's impulse to the nearest new point, and turns friction into the new normal's frame.
static void carry_impulses(tb_contact *contact, const tb_contact_point *points, int count, tb_float3 normal) {
    float carried[TB_MAX_POINTS] = {0};
    bool pressed = false;
    for (int k = 0; k < TB_MAX_POINTS && count > 0; k++) {
        if (!(contact->normal_impulse[k] > 0))
            continue;
        tb_vec3 anchors[TB_MAX_POINTS];
        int nearest = 0;
        for (int i = 0; i < count; i++) {
            anchors[i] = tb_subtract(tb_to_vec3(points[i].anchor_b), tb_to_vec3(contact->points[k].anchor_b));
            nearest =
                tb_dot(anchors[i], anchors[i]) < tb_dot(anchors[nearest], anchors[nearest]) ? i : nearest;
        }
        carried[nearest] += contact->normal_impulse[k];
        pressed = true;
    }
    memcpy(contact->normal_impulse, carried, sizeof carried);
    if (!pressed) {
        contact->friction_impulse = contact->friction_torque = (tb_float3){0, 0, 0};
        return;
    }
    tw_matrix before = tw_frame_around(widen(contact->normal)), after = tw_frame_around(widen(normal));
    tw_vec3 friction = widen(contact->friction_impulse);
    tw_vec3 force = tw_add_scaled(tw_scale(before.x, friction.x), before.y, friction.y);
    contact->friction_impulse = narrow((tw_vec3){tw_dot(after.x, force), tw_dot(after.y, force), friction.z});
    contact->friction_torque = narrow(tw_unapply(after, tw_apply(before, widen(contact->friction_torque))));
}

static tb_float3 anchor_of(tb_surface_point point, float radius) {
    return tb_to_float3(tb_add_scaled(point.at, point.outward, -radius));
}

// A contact has one radius for each side, which must suit all the points that bear load.
static void store_touch(const tb_batch *batch, tb_contact *contact, int touch) {
    const tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_geometry *b = &batch->geometry[contact->shape_b];
    const tb_touch_point *kept[TB_MAX_POINTS];
    int count =
        reduce(scratch, touch, contact->tolerance, (double)b->lever + b->radius,
               (double)batch->bounds[contact->shape_a].reach + batch->bounds[contact->shape_b].reach, kept);
    double radius_a = INFINITY, radius_b = INFINITY;
    for (int i = 0; i < count; i++)
        if (kept[i]->gap <= kept[0]->gap + 10 * contact->tolerance) {
            radius_a = tb_min(radius_a, kept[i]->a.radius);
            radius_b = tb_min(radius_b, kept[i]->b.radius);
        }
    tb_contact_point points[TB_MAX_POINTS];
    for (int i = 0; i < TB_MAX_POINTS; i++)
        points[i] = i >= count
                        ? (tb_contact_point){.absence = TB_NO_POINT}
                        : (tb_contact_point){anchor_of(kept[i]->a, (float)radius_a), 0,
                                             anchor_of(kept[i]->b, (float)radius_b), kept[i]->follows_a};
    tb_float3 normal = tb_to_float3(count ? scratch->touches.items[touch].normal : scratch->parting);
    carry_impulses(contact, points, count, normal);
    memcpy(contact->points, points, sizeof points);
    contact->point_count = count;
    contact->normal = normal;
    if (count == 0)
        return;
    contact->radius_a = (float)radius_a;
    contact->radius_b = (float)radius_b;
    tb_vec3 span = contact->body_a == batch->ground
                       ? TB_ZERO
                       : tb_subtract(batch->position[contact->body_b], batch->position[contact->body_a]);
    contact->span =
        tb_to_float3(tb_subtract(span, tb_subtract(tb_to_vec3(batch->stance[contact->body_b].drift),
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
    int chosen[MOST_CONTACTS] = {-1}, count = choose_touches(scratch, chosen);
    tb_pair_key key = old->key;
    for (int i = 0; i == 0 || i < count; i++) {
        int best = 0;
        double most = -INFINITY;
        for (int k = 0; k < old_count && count > 0; k++) {
            double alike = tb_dot(scratch->touches.items[chosen[i]].normal,
                                  tb_to_vec3(batch->contacts.items[old[k].contact].normal));
            best = alike > most ? k : best;
            most = tb_max(alike, most);
        }
        tb_pair pair =
            old_count ? old[best] : (tb_pair){.key = key, .contact = tb_make_contact(batch, world, key)};
        if (old_count)
            old[best] = old[--old_count];
        store_touch(batch, &batch->contacts.items[pair.contact], chosen[i]);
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
        int head = contact->shape_b % batch->shape_stride, next = links->items[head];
        links->items[head] = links->count;
        TB_PUSH(*links, contact->shape_a);
        TB_PUSH(*links, next);
    }
}

static const tb_ints *list_neighbours(tb_batch *batch, const tb_contact *contact) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const int *links = scratch->links.items;
    scratch->neighbours.count = 0;
    for (int entry = links[contact->shape_b % batch->shape_stride]; entry; entry = links[entry + 1]) {
        int body = batch->geometry[links[entry]].body;
        if (contact->body_a == (batch->links[body].activity == TB_FIXED ? batch->ground : body))
            TB_PUSH(scratch->neighbours, links[entry]);
    }
    return &scratch->neighbours;
}

// While a mesh deforms, whatever is near it stays awake and has its contacts made in every substep.
static void follow_deformation(tb_batch *batch, const tb_world *world, const tb_contact *contact) {
    const tb_shape *shape = tb_model_shape(batch, contact->shape_a);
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
        if (several || (is_a ? point->a : point->b).radius <= geometry->radius)
            tb_whirl_shape(batch, shape);
    }
}

static void make_in_world(tb_batch *batch, int index) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_world *world = &batch->worlds[index];
    tb_pairs old = world->pairs;
    world->reshuffled = true;
    link_neighbours(batch, world);
    scratch->merged.count = 0;
    for (int first = 0, end = 0; first < old.count; first = end) {
        while (end < old.count && old.items[end].key == old.items[first].key)
            end++;
        tb_contact *contact = &batch->contacts.items[old.items[first].contact];
        const tb_ints *neighbours = contact->deferred ? list_neighbours(batch, contact) : NULL;
        contact->deferred = false;
        if (neighbours && (neighbours->count > 1 || !tb_has_kernel(batch, contact))) {
            follow_deformation(batch, world, contact);
            tb_meet_shapes(batch, contact, tb_contact_horizon(batch, contact), neighbours);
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

void tb_make_general_contacts(tb_batch *batch) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    for (int i = 0; scratch->any_deferred && i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i];
        if (scratch->deferring.items[world])
            make_in_world(batch, world);
        scratch->deferring.items[world] = false;
    }
    scratch->any_deferred = false;
}
