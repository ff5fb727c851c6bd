#include "sim/observe/log.h"

#include "sim/batch.h"

#include <string.h>

const char *const TB_EVENT_NAMES[TB_EVENT_KINDS] = {
    "sleep",        "wake",        "contact_begin", "contact_end", "overlap_enter",
    "overlap_exit", "joint_break", "stick",         "bounce",      "sound",
    "damage",       "destroy",     "embed",         "grab",        "release"};

tb_event *tb_log_event(tb_batch *batch, int kind, int body) {
    tb_world *world = &batch->worlds[batch->links[body].world];
    batch->has_news = true;
    TB_PUSH(world->log.events, (tb_event){tb_substep_time(batch, world), kind, body % batch->body_stride, -1,
                                          -1, 0, batch->position[body]});
    return &world->log.events.items[world->log.events.count - 1];
}

void tb_sort_events(tb_world_log *log) {
    for (int i = 1; i < log->events.count; i++)
        for (tb_event *event = &log->events.items[i];
             event > log->events.items && event[0].time < event[-1].time; event--) {
            tb_event later = event[-1];
            event[-1] = event[0];
            event[0] = later;
        }
}

void tb_drop_events(tb_world_log *log) {
    log->events.count = log->events_told = 0;
}

// A contact's bodies in the log's order. `sign` is -1 where that is the reverse of the contact's.
typedef struct {
    int a, b;
    double sign;
} logged_pair;

static logged_pair pair_of(const tb_batch *batch, const tb_contact *contact) {
    int a = batch->geometry[contact->shape_a].body, b = contact->body_b;
    return tb_is_pushed(batch, a) && a > b ? (logged_pair){b, a, -1} : (logged_pair){a, b, 1};
}

// The pair's latest impact, if it is still in the log.
static tb_impact *latest_impact(const tb_batch *batch, const tb_world_log *log, logged_pair pair) {
    for (long number = batch->links[pair.b].latest_impact; number >= log->impacts_taken;) {
        tb_impact *impact = &log->impacts.items[number - log->impacts_taken];
        if (impact->body_a == pair.a % batch->body_stride)
            return impact;
        number = impact->previous;
    }
    return NULL;
}

// Seconds of the scene's clock for each of a contact's physics.
static double slowness(const tb_batch *batch, const tb_contact *contact) {
    return tb_settings_of(batch->worlds[contact->world].model, tb_model_of(batch, contact->body_b))
        ->slow_time;
}

static tb_impact *begin_impact(tb_batch *batch, const tb_contact *contact, logged_pair pair,
                               const tb_blow *blow) {
    tb_world *world = &batch->worlds[contact->world];
    tb_world_log *log = &world->log;
    tb_transform pose = pair.sign > 0 ? blow->b : blow->a;
    tb_vec3 point = tb_add(batch->position[contact->body_b], tb_add(blow->b.position, blow->arm));
    pose.position = tb_add(pose.position, batch->position[pair.b]);
    tb_impact impact = {
        .time = tb_substep_time(batch, world) + blow->time * slowness(batch, contact),
        .body_a = pair.a % batch->body_stride,
        .body_b = pair.b % batch->body_stride,
        .speed = blow->speed,
        .point = point,
        .normal = tb_scale(tb_to_vec3(contact->normal), pair.sign),
        .local_point = tb_to_world(world->model->bodies.items[pair.b % batch->body_stride].principal,
                                   tb_to_local(pose, point)),
        .substep = world->step * batch->substeps + batch->substep,
        .number = log->impacts_taken + log->impacts.count,
        .previous = batch->links[pair.b].latest_impact,
    };
    batch->links[pair.b].latest_impact = impact.number;
    TB_PUSH(log->impacts, impact);
    return &log->impacts.items[log->impacts.count - 1];
}

void tb_log_impact(tb_batch *batch, const tb_contact *contact, const tb_blow *blow) {
    const tb_world *world = &batch->worlds[contact->world];
    logged_pair pair = pair_of(batch, contact);
    double time = tb_substep_time(batch, world) + blow->time * slowness(batch, contact);
    tb_impact *impact = latest_impact(batch, &world->log, pair);
    if (!impact || time > impact->open_until) {
        if (blow->speed <
            tb_settings_of(world->model, tb_model_of(batch, contact->body_b))->impact_threshold * (1 - 1e-5))
            return;
        impact = begin_impact(batch, contact, pair, blow);
    }
    tb_vec3 normal = tb_to_vec3(contact->normal);
    double along = tb_dot(blow->impulse, normal);
    impact->impulse += along;
    impact->friction =
        tb_add(impact->friction, tb_scale(tb_subtract(blow->impulse, tb_scale(normal, along)), pair.sign));
    impact->last_step = world->step;
    // Blows are one collision while there has been no time for a real gap to open between them.
    impact->open_until =
        tb_max(impact->open_until, time + slowness(batch, contact) *
                                              tb_min(4 * contact->tolerance / blow->speed, contact->substep));
}

void tb_extend_impact(tb_batch *batch, const tb_contact *contact, double impulse, tb_vec3 friction) {
    const tb_world *world = &batch->worlds[contact->world];
    logged_pair pair = pair_of(batch, contact);
    double now = tb_substep_time(batch, world);
    tb_impact *impact = latest_impact(batch, &world->log, pair);
    if (!impact || impact->open_until < now)
        return;
    impact->impulse += impulse;
    impact->friction = tb_add(impact->friction, tb_scale(friction, pair.sign));
    impact->open_until = tb_max(impact->open_until, now + 2 * contact->substep * slowness(batch, contact));
}

static int compare_impacts(const void *first, const void *second) {
    const tb_impact *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

int tb_settled_impacts(tb_batch *batch, int world_index) {
    const tb_world *world = &batch->worlds[world_index];
    tb_impact *impacts = world->log.impacts.items;
    int count = world->log.impacts.count;
    if (world->running) {
        // Rounding can time a blow just past the end of its substep, so the latest step's stay as well.
        double now = tb_substep_time(batch, world);
        int settled = 0;
        while (settled < count && impacts[settled].open_until < now &&
               impacts[settled].last_step < world->step - 1)
            settled++;
        while (settled > 0 && settled < count && impacts[settled - 1].substep == impacts[settled].substep)
            settled--;
        count = settled;
    }
    if (count > 1)
        qsort(impacts, (size_t)count, sizeof *impacts, compare_impacts);
    return count;
}

void tb_drop_impacts(tb_world_log *log, int count) {
    if (count == 0)
        return;
    log->impacts.count -= count;
    log->impacts_taken += count;
    memmove(log->impacts.items, log->impacts.items + count, sizeof(tb_impact) * (size_t)log->impacts.count);
}
