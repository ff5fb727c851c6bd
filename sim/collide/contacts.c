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
    bool has_kernel = tb_has_kernel(batch, &batch->contacts.items[index]);
    batch->contact_links.items[index] = (tb_contact_links){
        .body_b = b->body,
        .kernel = (uint8_t)(has_kernel ? tb_kernel_number(a->type, b->type) : TB_NO_KERNEL)};
    tb_set_surface(batch, &batch->contacts.items[index]);
    return index;
}

void tb_set_pairs(tb_batch *batch, int world_index, const tb_pair_keys *keys) {
    tb_world *world = &batch->worlds[world_index];
    TB_RESERVE(world->pairs, 0);
    tb_pairs old = world->pairs, merged = batch->scratch.collide.merged;
    TB_RESERVE(merged, (long)keys->count + old.count);
    const tb_pair *next = old.items, *last = old.items + old.count;
    tb_pair *out = merged.items;
    bool changed = false;
    for (const tb_pair_key *key = keys->items, *end = key + keys->count; key < end; key++) {
        for (; next < last && next->key < *key; next++, changed = true)
            TB_PUSH(batch->free_contacts, next->contact);
        if (next < last && next->key == *key) {
            do
                *out++ = *next++;
            while (next < last && next->key == *key);
        } else if (tb_can_collide(world->model, (int)(*key >> 32), (int)(uint32_t)*key)) {
            *out++ = (tb_pair){.key = *key, .contact = tb_make_contact(batch, world_index, *key)};
            changed = true;
        }
    }
    for (; next < last; next++, changed = true)
        TB_PUSH(batch->free_contacts, next->contact);
    merged.count = (int)(out - merged.items);
    world->pairs = merged;
    world->outdated = false;
    world->reshuffled |= changed;
    batch->scratch.collide.merged = old;
}

// Whether a joint keeps the contact's bodies from colliding. It then loses its points.
static bool spare(tb_batch *batch, tb_contact *contact) {
    if (tb_read_joint(batch, contact->world, contact->joint - 1)->broken)
        return false;
    batch->worlds[contact->world].reshuffled |= contact->point_count > 0;
    tb_empty_contact(contact);
    return true;
}

// Lists the contacts of the shapes whose bounds were made in this pass.
static void list_due(const tb_batch *batch, int world, tb_ints *due) {
    const tb_pairs *pairs = &batch->worlds[world].pairs;
    TB_RESERVE(*due, (long)due->count + pairs->count);
    int *next = due->items + due->count;
    for (int i = 0, count = pairs->count; i < count; i++) {
        tb_pair pair = pairs->items[i];
        *next = pair.contact;
        next += tb_pair_is_due(batch, world, pair.key);
    }
    due->count = (int)(next - due->items);
}

// This seldom waits for the contact itself, which a large world has too many of to keep in the cache.
static inline void queue(tb_batch *batch, int index) {
    tb_contact *contact = &batch->contacts.items[index];
    tb_contact_links links = batch->contact_links.items[index];
    if (links.touching) // no other has been solved since it was last queued
        contact->friction_mass = 0;
    if (batch->joint_stride && contact->joint && spare(batch, contact))
        return;
    if (links.kernel == TB_NO_KERNEL)
        tb_defer_contact(batch, contact);
    else
        TB_PUSH(batch->scratch.collide.queues[links.kernel][links.touching], index);
}

void tb_queue_contacts(tb_batch *batch) {
    tb_ints *due = &batch->scratch.collide.due;
    due->count = 0;
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++)
        list_due(batch, batch->scratch.stale_worlds.items[i], due);
    for (int i = 0; i < due->count; i++) {
        if (i + TB_FETCH_AHEAD < due->count)
            __builtin_prefetch(&batch->contact_links.items[due->items[i + TB_FETCH_AHEAD]].kernel);
        queue(batch, due->items[i]);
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
