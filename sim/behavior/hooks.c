#include "sim/behavior/hooks.h"

#include "sim/observe/ledger.h"

void tb_release_records(tb_model *model) {
    for (int i = 0; i < model->behaviors.count; i++)
        if (model->behaviors.items[i].kind->release)
            model->behaviors.items[i].kind->release(model->records.items + model->behaviors.items[i].record);
}

static void free_model(tb_model *model) {
    if (model)
        tb_model_free(model);
    free(model);
}

void tb_release_behaviors(tb_world *world) {
    if (world->own)
        tb_release_records(world->own);
    free_model(world->own);
    world->own = NULL;
}

void tb_load_behaviors(tb_batch *batch, tb_world *world, tb_model *spare) {
    const tb_model *source = world->source;
    if (spare)
        tb_release_records(spare);
    if (!source->behaviors.count) {
        free_model(spare);
        return;
    }
    world->model = world->own = spare ? spare : tb_allocate(1, sizeof *spare);
    tb_copy_model(world->own, source);
    for (int i = 0; i < source->behaviors.count; i++) {
        const tb_behavior_kind *kind = source->behaviors.items[i].kind;
#define NOTE(name) batch->hooks |= kind->name ? 1U << TB_HOOK_##name : 0;
        TB_HOOKS(NOTE)
        batch->hooks |= kind->fluid ? 1U << TB_HOOK_push : 0;
        batch->watch.ledger |= kind->needs.ledger;
        batch->watch.impacts |= kind->needs.impacts;
    }
}

typedef void plain_hook(const tb_actor *self);

static plain_hook *hook_of(const tb_behavior_kind *kind, tb_hook hook) {
    switch (hook) {
    case TB_HOOK_start:
        return kind->start;
    case TB_HOOK_enter:
        return kind->enter;
    case TB_HOOK_act:
        return kind->act;
    case TB_HOOK_prepare:
        return kind->prepare;
    case TB_HOOK_follow:
        return kind->follow;
    case TB_HOOK_correct:
        return kind->correct;
    default:
        return kind->react;
    }
}

static void run_range(tb_batch *batch, int index, tb_hook hook, int first, int count) {
    const tb_world *world = &batch->worlds[index];
    for (int i = first; i < first + count; i++) {
        const tb_behavior *behavior = &world->own->behaviors.items[i];
        plain_hook *call = hook_of(behavior->kind, hook);
        if (call &&
            (hook == TB_HOOK_start || (hook == TB_HOOK_enter ? tb_is_there : tb_is_live)(world, behavior))) {
            tb_actor self = tb_actor_for(batch, index, behavior);
            call(&self);
        }
    }
}

void tb_run_hook(tb_batch *batch, tb_hook hook) {
    for (int w = 0; tb_has_hook(batch, hook) && w < batch->world_count; w++)
        if (batch->worlds[w].running)
            run_range(batch, w, hook, 0, batch->worlds[w].model->behaviors.count);
}

void tb_tell_of_entry(tb_batch *batch, int body) {
    const tb_body *owner = tb_model_of(batch, body);
    run_range(batch, batch->links[body].world, TB_HOOK_enter, owner->first_trait, owner->trait_count);
}

void tb_start_behaviors(tb_batch *batch) {
    tb_run_hook(batch, TB_HOOK_start);
    tb_run_hook(batch, TB_HOOK_enter);
    tb_tell_behaviors(batch);
}

// ---- Impacts as they happen ----

static double energy_of(const tb_body *body, const tb_struck_body *state) {
    tb_vec3 spin = tb_unrotate(state->pose.rotation, state->spin);
    return (body->mass * tb_dot(state->velocity, state->velocity) +
            tb_dot(spin, tb_multiply(body->inertia, spin))) /
           2;
}

// What hooks did beyond the collision itself: a gain is an action's work, and a loss is the impact's. How
// these calls interleave with the collisions' own depends on the lanes, so no sum may round differently for
// that: the loss waits for the step's end, and the impulse is a float like theirs.
static void book_strike(tb_batch *batch, tb_contact *contact, tb_blow blow, const tb_struck_body plain[2],
                        const tb_struck_body bodies[2]) {
    tb_world *world = &batch->worlds[contact->world];
    double gain = 0;
    blow.impulse = (tb_vec3){0, 0, 0};
    for (int side = 0; side < 2; side++) {
        const tb_body *body = &world->model->bodies.items[bodies[side].body];
        tb_vec3 change = tb_subtract(bodies[side].velocity, plain[side].velocity);
        if (body->type != TB_DYNAMIC)
            continue;
        gain += energy_of(body, &bodies[side]) - energy_of(body, &plain[side]);
        if (tb_length(change) > 0)
            blow.impulse = tb_to_vec3(tb_to_float3(tb_scale(change, side ? body->mass : -body->mass)));
    }
    world->ledger.work_actions += tb_max(gain, 0);
    if (batch->watch.ledger) {
        world->ledger.normal_work += tb_min(gain, 0);
        tb_book_impact(batch, contact, blow.impulse, 0, 0);
    }
    if (batch->watch.impacts)
        tb_log_impact(batch, contact, &blow);
}

static bool is_same_motion(const tb_struck_body *a, const tb_struck_body *b) {
    return tb_length(tb_subtract(a->velocity, b->velocity)) + tb_length(tb_subtract(a->spin, b->spin)) == 0;
}

bool tb_tell_of_strike(tb_batch *batch, tb_contact *contact, const tb_blow *blow, tb_struck_body bodies[2]) {
    const tb_world *world = &batch->worlds[contact->world];
    const tb_struck_body plain[2] = {bodies[0], bodies[1]};
    const int shapes[2] = {contact->shape_a % batch->shape_stride, contact->shape_b % batch->shape_stride};
    for (int side = 0; side < 2; side++) {
        const tb_body *body = &world->model->bodies.items[bodies[side].body];
        for (int i = body->first_trait; i < body->first_trait + body->trait_count; i++) {
            const tb_behavior *trait = &world->model->behaviors.items[i];
            if (!trait->kind->strike || !tb_is_live(world, trait))
                continue;
            tb_actor self = tb_actor_for(batch, contact->world, trait);
            trait->kind->strike(
                &self, &(tb_strike_view){&bodies[side], &bodies[!side], shapes[side], shapes[!side],
                                         tb_add(bodies[1].pose.position, blow->arm),
                                         tb_scale(tb_to_vec3(contact->normal), side ? -1 : 1),
                                         tb_time_of(&self) +
                                             blow->time * tb_settings_of(world->model, body)->slow_time});
        }
    }
    if (is_same_motion(&plain[0], &bodies[0]) && is_same_motion(&plain[1], &bodies[1]))
        return false;
    book_strike(batch, contact, *blow, plain, bodies);
    return true;
}

// ---- The log, at the end of a step ----

// Tells the traits of two bodies, and then the scene's own behaviours, of an impact or else of an event.
static void tell(tb_batch *batch, int index, int a, int b, const tb_impact *impact, const tb_event *event) {
    const tb_world *world = &batch->worlds[index];
    const tb_model *model = world->own;
    tb_body_range hearers[3] = {[2] = {model->trait_count, model->behaviors.count - model->trait_count}};
    for (int side = 0, body = a; side < 2; side++, body = b == a ? -1 : b)
        if (body >= 0)
            hearers[side] =
                (tb_body_range){model->bodies.items[body].first_trait, model->bodies.items[body].trait_count};
    for (const tb_body_range *range = hearers; range < hearers + TB_COUNT(hearers); range++)
        for (int i = range->first; i < range->first + range->count; i++) {
            const tb_behavior *behavior = &model->behaviors.items[i];
            tb_actor self = tb_actor_for(batch, index, behavior);
            if (impact && behavior->kind->on_impact && tb_is_live(world, behavior))
                behavior->kind->on_impact(&self, impact);
            if (event && behavior->kind->on_event && tb_is_live(world, behavior))
                behavior->kind->on_event(&self, event);
        }
}

static void tell_of_impacts(tb_batch *batch, int index) {
    tb_world *world = &batch->worlds[index];
    for (int i = 0; i < world->log.impacts.count; i++) {
        tb_impact *impact = &world->log.impacts.items[i];
        if (impact->told ||
            (impact->open_until >= tb_substep_time(batch, world) && world->step < world->model->steps))
            continue;
        impact->told = true;
        tell(batch, index, impact->body_a, impact->body_b, impact, NULL);
    }
}

// A hook may log more events. Those past a limit go unheard, so that two that answer each other cannot hang a
// step.
static void tell_of_events(tb_batch *batch, int index) {
    enum { MOST_ANSWERS = 100000 };
    tb_world_log *log = &batch->worlds[index].log;
    for (int end = log->events.count + MOST_ANSWERS;
         log->events_told < log->events.count && log->events_told < end;) {
        const tb_event event = log->events.items[log->events_told++];
        tell(batch, index, event.body, event.other, NULL, &event);
    }
}

void tb_tell_behaviors(tb_batch *batch) {
    for (int w = 0; batch->hooks && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        if (!world->running || !world->own)
            continue;
        if (tb_has_hook(batch, TB_HOOK_on_impact))
            tell_of_impacts(batch, w);
        tell_of_events(batch, w);
        if (tb_has_hook(batch, TB_HOOK_react))
            run_range(batch, w, TB_HOOK_react, 0, world->own->behaviors.count);
        tell_of_events(batch, w);
        tb_sort_events(&world->log);
    }
}
