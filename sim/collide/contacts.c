#include "sim/collide/contacts.h"

#include "sim/base/wide_math.h"
#include "sim/collide/expiry.h"
#include "sim/collide/general.h"
#include "sim/solve/surface.h"

int tb_make_contact(tb_batch *batch, int world_index, tb_pair_key key) {
    int first = (int)(key >> 32), second = (int)(uint32_t)key;
    const tb_world *world = &batch->worlds[world_index];
    int shape_a = world_index * batch->shape_stride + first,
        shape_b = world_index * batch->shape_stride + second;
    bool fixed_a = batch->links[batch->geometry[shape_a].body].activity <= TB_DRIVEN;
    bool fixed_b = batch->links[batch->geometry[shape_b].body].activity <= TB_DRIVEN;
    if (fixed_b || (!fixed_a && batch->geometry[shape_a].type > batch->geometry[shape_b].type)) {
        int swapped = shape_a;
        shape_a = shape_b;
        shape_b = swapped;
    }
    const tb_geometry *a = &batch->geometry[shape_a], *b = &batch->geometry[shape_b];

    int index = batch->contacts.count;
    if (batch->free_contacts.count)
        index = batch->free_contacts.items[--batch->free_contacts.count];
    else
        TB_RESIZE(batch->contacts, index + 1);
    TB_RESIZE(batch->contact_links, batch->contacts.count);
    batch->contact_links.items[index] = (tb_contact_links){.body_b = b->body};
    batch->contacts.items[index] = (tb_contact){
        .shape_a = shape_a,
        .shape_b = shape_b,
        .body_a = batch->links[a->body].activity == TB_FIXED ? batch->ground : a->body,
        .body_b = b->body,
        .world = world_index,
        .normal = {0, 1, 0},
        .substep = world->substep,
        .tolerance = TB_TOLERANCE * (float)tb_min(a->thickness, b->thickness),
        .radius_a = a->radius,
        .radius_b = b->radius,
    };
    tb_set_surface(batch, &batch->contacts.items[index]);
    return index;
}

void tb_set_pairs(tb_batch *batch, int world_index, const tb_pair_keys *keys) {
    tb_world *world = &batch->worlds[world_index];
    tb_pairs old = world->pairs, merged = batch->scratch.collide.merged;
    TB_RESERVE(merged, (long)keys->count + old.count);
    merged.count = 0;
    int next = 0, kept = 0;
    for (int i = 0; i < keys->count; i++) {
        tb_pair_key key = keys->items[i];
        for (; next < old.count && old.items[next].key < key; next++)
            TB_PUSH(batch->free_contacts, old.items[next].contact);
        int before = merged.count;
        while (next < old.count && old.items[next].key == key)
            merged.items[merged.count++] = old.items[next++];
        kept += merged.count - before;
        if (merged.count == before && tb_can_collide(world->model, (int)(key >> 32), (int)(uint32_t)key))
            merged.items[merged.count++] =
                (tb_pair){.key = key, .contact = tb_make_contact(batch, world_index, key)};
    }
    for (; next < old.count; next++)
        TB_PUSH(batch->free_contacts, old.items[next].contact);
    world->pairs = merged;
    world->outdated = false;
    world->reshuffled |= merged.count != old.count || kept != old.count;
    batch->scratch.collide.merged = old;
}

static void queue(tb_batch *batch, int index) {
    tb_contact *contact = &batch->contacts.items[index];
    contact->friction_mass = 0;
    if (contact->joint && !tb_read_joint(batch, contact->world, contact->joint - 1)->broken) {
        batch->worlds[contact->world].reshuffled |= contact->point_count > 0;
        contact->point_count = 0;
        return;
    }
    if (!tb_has_kernel(batch, contact)) {
        tb_defer_contact(batch, contact);
        return;
    }
    const tb_geometry *a = &batch->geometry[contact->shape_a], *b = &batch->geometry[contact->shape_b];
    tb_vec3 span = tb_subtract(batch->position[b->body], batch->position[a->body]);
    if (a->type == TB_PLANE &&
        contact->body_a == batch->ground) { // only the height matters, and the rest could swamp it in a float
        tb_vec3 normal = batch->plane_normal[contact->shape_a];
        span = tb_scale(normal, tb_dot(normal, span));
    }
    TB_PUSH(batch->scratch.collide.queues[a->type][b->type],
            (tb_job){.span = tb_to_float3(span),
                     .contact = index,
                     .old_points = contact->point_count,
                     .horizon = a->discrete || b->discrete ? -1 : tb_contact_horizon(batch, contact)});
}

void tb_queue_contacts(tb_batch *batch) {
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i];
        const tb_pairs *pairs = &batch->worlds[world].pairs;
        for (int k = 0; k < pairs->count; k++) {
            if (k + TB_FETCH_AHEAD < pairs->count &&
                tb_pair_is_due(batch, world, pairs->items[k + TB_FETCH_AHEAD].key))
                tb_fetch_contact(batch, pairs->items[k + TB_FETCH_AHEAD].contact, 1);
            if (tb_pair_is_due(batch, world, pairs->items[k].key))
                queue(batch, pairs->items[k].contact);
        }
    }
}

tb_vec3 tb_substep_impulse(const tb_contact *contact) {
    const float *loads = contact->normal_impulse;
    tw_vec3 normal = {tw_splat(contact->normal.x), tw_splat(contact->normal.y), tw_splat(contact->normal.z)};
    tw_vec3 own = {tw_splat(contact->friction_impulse.x), tw_splat(contact->friction_impulse.y),
                   tw_splat(loads[0] + loads[1] + loads[2] + loads[3])};
    tw_vec3 impulse = tw_apply(tw_frame_around(normal), own);
    return (tb_vec3){impulse.x[0], impulse.y[0], impulse.z[0]};
}
