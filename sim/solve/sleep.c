#include "sim/solve/sleep.h"

#include "sim/base/sets.h"
#include "sim/observe/ledger.h"

bool tb_is_resting(const tb_batch *batch, int body) {
    const tb_body_links *links = &batch->links[body];
    return (links->activity != TB_AWAKE && links->activity != TB_DRIVEN) ||
           batch->carry[body].still_steps >= links->steps_to_rest;
}

// However slowly: what rides on it must not be left behind.
static bool is_driving(const tb_batch *batch, int body) {
    return batch->links[body].activity == TB_DRIVEN &&
           tb_length(tb_to_vec3(batch->motion[body].velocity)) +
                   tb_length(tb_to_vec3(batch->motion[body].spin)) >
               0;
}

static void set_activity(tb_batch *batch, int body, tb_activity activity) {
    tb_world *world = &batch->worlds[batch->links[body].world];
    int change = activity == TB_AWAKE ? 1 : -1;
    world->awake += change;
    world->sleepers -= change;
    batch->links[body].activity = activity;
    batch->movers_outdated = true;
    tb_disturb(batch, batch->links[body].world);
    if (activity == TB_AWAKE)
        world->stale = batch->some_stale = true;
    for (int i = 0; i < batch->links[body].shape_count; i++)
        batch->marks[batch->links[body].first_shape + i] = activity == TB_AWAKE ? TB_EXPIRED : 0;
    tb_log_event(batch, activity == TB_AWAKE ? TB_EVENT_WAKE : TB_EVENT_SLEEP, body);
}

static void fall_asleep(tb_batch *batch, int body, int island) {
    batch->worlds[batch->links[body].world].ledger.loss_limits += tb_kinetic_energy(batch, body);
    batch->motion[body] = (tb_motion){0};
    batch->rotor[body] = (tb_rotor){0};
    batch->carry[body] = (tb_carry){.support = batch->carry[body].support};
    batch->links[body].island = island;
    set_activity(batch, body, TB_ASLEEP);
}

// Joins two bodies' islands; or, if `other` is kinematic and moving, keeps the body's awake.
static void tie(const tb_batch *batch, int *parents, int first, int body, int other) {
    if (tb_is_pushed(batch, body) && (tb_is_pushed(batch, other) || is_driving(batch, other)))
        tb_join_sets(parents, body - first, tb_is_pushed(batch, other) ? other - first : batch->body_stride);
}

// Union-find over the world's bodies and one more element, which every restless body joins. A root is
// the highest of its set, so the restless islands are those whose root is that element.
static void sleep_islands(tb_batch *batch, int world_index, bool at_start) {
    const tb_world *world = &batch->worlds[world_index];
    int first = world_index * batch->body_stride, restless = batch->body_stride;
    TB_RESERVE(batch->scratch.parents, restless + 1);
    int *parents = batch->scratch.parents.items;
    parents[restless] = restless;
    for (int i = 0; i < restless; i++)
        parents[i] = (at_start ? world->model->bodies.items[i].asleep
                               : batch->links[first + i].may_sleep && tb_is_resting(batch, first + i))
                         ? i
                         : restless;
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (contact->point_count)
            tie(batch, parents, first, contact->body_b, contact->body_a);
    }
    for (int i = 0; i < world->model->joints.count; i++) {
        const tb_joint *joint = &world->model->joints.items[i];
        if (!joint->present)
            continue;
        int a = first + joint->a, b = joint->b < 0 ? batch->ground : first + joint->b;
        tie(batch, parents, first, a, b); // even once broken, since they are still solved as one mechanism
        tie(batch, parents, first, b, a);
        if (joint->motor && (joint->steering >= 0 || (joint->motor == TB_SPEED_MOTOR && joint->goal != 0)))
            tb_join_sets(parents, (tb_is_pushed(batch, a) ? a : b) - first, restless);
    }
    for (int i = 0; i < restless; i++)
        if (batch->links[first + i].activity == TB_AWAKE && tb_find_root(parents, i) != restless)
            fall_asleep(batch, first + i, tb_find_root(parents, i));
}

void tb_put_to_sleep(tb_batch *batch) {
    int done = -1;
    for (int i = 0; batch->sleepy && i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        const tb_body_links *links = &batch->links[body];
        if (links->world != done && links->activity == TB_AWAKE && links->may_sleep &&
            batch->worlds[links->world].running && tb_is_resting(batch, body))
            sleep_islands(batch, done = links->world, false);
    }
}

void tb_start_asleep(tb_batch *batch) {
    for (int w = 0; batch->sleepy && w < batch->world_count; w++) {
        sleep_islands(batch, w, true);
        tb_drop_events(&batch->worlds[w].log);
    }
}

static void wake_island(tb_batch *batch, int world, int island) {
    for (int body = world * batch->body_stride; body < (world + 1) * batch->body_stride; body++)
        if (batch->links[body].activity == TB_ASLEEP && batch->links[body].island == island)
            set_activity(batch, body, TB_AWAKE);
}

void tb_wake_body(tb_batch *batch, int body) {
    if (batch->links[body].activity == TB_ASLEEP)
        wake_island(batch, batch->links[body].world, batch->links[body].island);
    batch->carry[body].still_steps = 0;
}

static bool wake_in_world(tb_batch *batch, int world_index) {
    const tb_world *world = &batch->worlds[world_index];
    int sleepers = world->sleepers;
    for (int i = 0; world->sleepers && i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        const tb_body_links *a = &batch->links[contact->body_a], *b = &batch->links[contact->body_b];
        bool disturbed = a->activity == TB_DRIVEN
                             ? b->activity == TB_ASLEEP && is_driving(batch, contact->body_a)
                             : a->activity != TB_FIXED && a->activity != b->activity;
        if (contact->point_count && disturbed)
            wake_island(batch, world_index, a->activity == TB_ASLEEP ? a->island : b->island);
    }
    return world->sleepers < sleepers;
}

bool tb_wake_touched(tb_batch *batch) {
    tb_ints *stale = &batch->scratch.stale_worlds;
    int kept = 0;
    for (int i = 0; batch->sleepy && i < stale->count; i++)
        if (wake_in_world(batch, stale->items[i]))
            stale->items[kept++] = stale->items[i];
    stale->count = kept;
    return kept > 0;
}
