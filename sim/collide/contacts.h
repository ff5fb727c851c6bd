// The life of contacts: made when two shapes' bounds meet, queued for a manifold, dropped when they part.
#ifndef TB_SIM_COLLIDE_CONTACTS_H
#define TB_SIM_COLLIDE_CONTACTS_H

#include "sim/batch.h"

// Makes the world's pairs those of the sorted `keys` that can collide. Pairs that stay keep their contacts.
void tb_set_pairs(tb_batch *batch, int world, const tb_pair_keys *keys);

// Fills scratch.collide.queues, by the types of a and b, with the stale worlds' contacts that are due.
// Those that have no kernel are left for general.h.
void tb_queue_contacts(tb_batch *batch);

// A contact without points for two of a world's shapes. Returns its index.
int tb_make_contact(tb_batch *batch, int world, tb_pair_key key);

// Takes a contact's points, and the impulses that they bore.
static inline void tb_empty_contact(tb_contact *contact) {
    contact->point_count = 0;
    for (int i = 0; i < TB_MAX_POINTS; i++)
        contact->normal_impulse[i] = 0;
    contact->friction_impulse = contact->friction_torque = (tb_float3){0, 0, 0};
}

// The kernel for two boxes knows nothing of rounded corners.
static inline bool tb_has_kernel(const tb_batch *batch, const tb_contact *contact) {
    const tb_geometry *a = &batch->geometry[contact->shape_a], *b = &batch->geometry[contact->shape_b];
    return a->type < TB_CYLINDER && b->type < TB_CYLINDER &&
           (a->type != TB_BOX || b->type != TB_BOX || a->radius + b->radius == 0);
}

// The impulse on b in the contact's latest substep, in world axes.
tb_vec3 tb_substep_impulse(const tb_contact *contact);

static inline bool tb_contact_is_awake(const tb_batch *batch, const tb_contact *contact) {
    return batch->links[contact->body_b].activity == TB_AWAKE ||
           batch->links[contact->body_a].activity == TB_AWAKE;
}

// Has the solver take up a contact that has been made again. It keeps its place if it has as many points.
static inline void tb_note_remade(tb_batch *batch, int index, int old_points, int lanes) {
    const tb_contact *contact = &batch->contacts.items[index];
    batch->contact_links.items[index].touching = contact->point_count > 0;
    if (contact->point_count != old_points)
        batch->worlds[contact->world].reshuffled = true;
    else if (contact->point_count && batch->scratch.packed && !batch->worlds[contact->world].reshuffled &&
             tb_contact_is_awake(batch, contact))
        batch->scratch.blocks.items[batch->contact_links.items[index].slot / lanes].remade = true;
}

#endif
