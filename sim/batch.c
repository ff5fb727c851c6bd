#include "sim/batch.h"

#include "sim/base/elementary.h"
#include "sim/observe/ledger.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

tb_batch *tb_batch_create(int worlds, int bodies, int shapes, tb_watch watch) {
    tb_batch *batch = tb_allocate(1, sizeof *batch);
    batch->world_capacity = worlds;
    batch->body_stride = bodies;
    batch->shape_stride = shapes;
    batch->ground = worlds * bodies;
    batch->sink = batch->ground + 1;
    batch->watch = watch;
    batch->worlds = tb_allocate((size_t)worlds, sizeof *batch->worlds);
#define FOR_BODIES(type, name) batch->name = tb_allocate((size_t)batch->sink + 1, sizeof(type));
#define FOR_SHAPES(type, name) batch->name = tb_allocate((size_t)worlds * shapes, sizeof(type));
    TB_BODY_ARRAYS(FOR_BODIES)
    TB_SHAPE_ARRAYS(FOR_SHAPES)
    return batch;
}

static void free_scratch(tb_scratch *scratch) {
    void *arrays[] = {scratch->stale_worlds.items, scratch->buckets.items, scratch->slots.items,
                      scratch->suspects.items,     scratch->chosen.items,  scratch->parents.items,
                      scratch->blocks.items,       scratch->hits.items,    scratch->constraints.items};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
    tb_collide_scratch_free(&scratch->collide);
}

void tb_batch_free(tb_batch *batch) {
    if (!batch)
        return;
    for (int w = 0; w < batch->world_capacity; w++) {
        free(batch->worlds[w].pairs.items);
        free(batch->worlds[w].sweep_order.items);
        tb_log_free(&batch->worlds[w].log);
    }
#define RELEASE(type, name) free(batch->name);
    TB_BODY_ARRAYS(RELEASE)
    TB_SHAPE_ARRAYS(RELEASE)
    free(batch->worlds);
    free(batch->contacts.items);
    free(batch->free_contacts.items);
    free(batch->overlaps.items);
    free(batch->movers.items);
    free_scratch(&batch->scratch);
    free(batch);
}

static uint64_t word_at(const void *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// The state is copied in whole words, which the hash can read back without waiting for the stores.
void tb_hash_body(tb_batch *batch, int body) {
    const tb_vec3 *position = &batch->position[body];
    const tb_float4 *rotation = &batch->pose[body].rotation;
    const tb_motion *motion = &batch->motion[body];
    uint32_t last[2];
    memcpy(&last[0], &motion->velocity.z, sizeof last[0]);
    memcpy(&last[1], &motion->spin.z, sizeof last[1]);
    const uint64_t state[] = {word_at(&position->x),
                              word_at(&position->y),
                              word_at(&position->z),
                              word_at(rotation),
                              word_at((const char *)rotation + 8),
                              word_at(&motion->velocity),
                              word_at(&motion->spin),
                              (uint64_t)last[1] << 32 | last[0]};
    uint64_t *hash = &batch->worlds[batch->links[body].world].hash;
    *hash = XXH3_64bits_withSeed(state, sizeof state, *hash);
}

static void load_dynamics(tb_batch *batch, const tb_body *body, int index, double extent) {
    tb_world *world = &batch->worlds[batch->links[index].world];
    const tb_settings *settings = &world->model->settings;
    double half_substep = 0.5 / (settings->rate * settings->substeps);
    tb_quat rotation = tb_to_quat(batch->pose[index].rotation);
    tb_vec3 momentum = tb_rotate(rotation, tb_multiply(body->inertia, tb_unrotate(rotation, body->spin)));
    batch->motion[index] =
        (tb_motion){.velocity = tb_to_float3(body->velocity), .spin = tb_to_float3(body->spin)};
    batch->rotor[index] = (tb_rotor){.momentum = tb_to_float3(momentum), .spin = batch->motion[index].spin};
    batch->constants[index] = (tb_constants){
        .inverse_inertia =
            tb_to_float3((tb_vec3){1 / body->inertia.x, 1 / body->inertia.y, 1 / body->inertia.z}),
        .inverse_mass = (float)(1 / body->mass),
        .half_kick = tb_to_float3(tb_scale(body->gravity, half_substep)),
        .substep = world->substep,
        .inertia = tb_to_float3(body->inertia),
        .extent = (float)extent,
        .sleep_speed = (float)settings->sleep.speed,
        .kept_speed = body->damping > 0 ? (float)tb_exp(-body->damping * half_substep) : 1,
        .kept_spin = body->angular_damping > 0 ? (float)tb_exp(-body->angular_damping * half_substep) : 1,
    };
    world->damped |= body->damping > 0 || body->angular_damping > 0;
    batch->damped |= world->damped;
    world->awake++;
}

static void load_body(tb_batch *batch, int world, int number) {
    const tb_model *model = batch->worlds[world].model;
    const tb_body *body = &model->bodies.items[number];
    int index = world * batch->body_stride + number;
    tb_transform principal = tb_attach(body->start, body->principal);
    batch->links[index] = (tb_body_links){
        .activity = body->type == TB_DYNAMIC ? TB_AWAKE : TB_FIXED,
        .world = world,
        .first_shape = world * batch->shape_stride + body->first_shape,
        .shape_count = body->shape_count,
        .first_contact = -1,
        .earliest_hit = -1,
        .latest_impact = -1,
    };
    batch->position[index] = principal.position;
    batch->pose[index].rotation = tb_to_float4(principal.rotation);
    double extent = tb_load_shapes(batch, model, body, index);
    if (body->type == TB_DYNAMIC)
        load_dynamics(batch, body, index, extent);
    tb_hash_body(batch, index);
}

static void load_world(tb_batch *batch, int index, const tb_model *model) {
    const tb_settings *settings = &model->settings;
    tb_world *world = &batch->worlds[index];
    *world = (tb_world){
        .model = model,
        .running = true,
        .failed_body = -1,
        .substep = (float)(1 / (settings->rate * settings->substeps)),
        .steps_to_rest = (float)tb_clamp(ceil(settings->sleep.time * settings->rate - 1e-9), 1, 0x1p24),
        .pairs = {world->pairs.items, 0, world->pairs.capacity},
        .sweep_order = {world->sweep_order.items, 0, world->sweep_order.capacity},
        .log = world->log,
    };
    tb_log_clear(&world->log);
    batch->sleepy |= settings->sleep.enabled;
    tb_clear_shapes(batch, index);
    double lightest = INFINITY, heaviest = 0;
    for (int i = 0; i < model->bodies.count; i++) {
        const tb_body *body = &model->bodies.items[i];
        if (body->present)
            load_body(batch, index, i);
        if (body->present && body->type == TB_DYNAMIC) {
            lightest = tb_min(lightest, body->mass);
            heaviest = tb_max(heaviest, body->mass);
        }
    }
    world->mass_ratio = heaviest / lightest;
    if (batch->watch.ledger)
        tb_start_ledger(batch, index);
}

void tb_batch_load(tb_batch *batch, const tb_model *models, int count) {
#define CLEAR(type, name) memset(batch->name, 0, ((size_t)batch->sink + 1) * sizeof(type));
    TB_BODY_ARRAYS(CLEAR)
    batch->pose[batch->ground].rotation.w = 1;
    batch->links[batch->ground].activity = TB_FIXED;
    batch->world_count = count;
    batch->substeps = models[0].settings.substeps;
    batch->damped = batch->sleepy = false;
    batch->substep = 0;
    batch->substeps_taken = 0;
    batch->contacts.count = batch->free_contacts.count = batch->overlaps.count = 0;
    batch->movers_outdated = true;
    for (int w = 0; w < count; w++)
        load_world(batch, w, &models[w]);
}

void tb_batch_stop(tb_batch *batch, int world) {
    batch->worlds[world].running = batch->worlds[world].stale = false;
    batch->movers_outdated = true;
}

void tb_batch_resume(tb_batch *batch, int world) {
    batch->worlds[world].running = true;
    batch->movers_outdated = true;
}

void tb_forget_last_step(tb_world *world) {
    tb_world_log *log = &world->log;
    int kept = 0;
    for (int i = 0; i < log->impacts.count; i++)
        if (log->impacts.items[i].last_step < world->step - 1)
            log->impacts.items[kept++] = log->impacts.items[i];
    log->impacts.count = kept;
    log->events.count = 0;
}

void tb_list_movers(tb_batch *batch) {
    if (!batch->movers_outdated)
        return;
    batch->movers_outdated = false;
    batch->movers.count = 0;
    for (int w = 0; w < batch->world_count; w++) {
        if (!batch->worlds[w].running || !batch->worlds[w].awake)
            continue;
        for (int body = w * batch->body_stride; body < (w + 1) * batch->body_stride; body++)
            if (batch->links[body].activity == TB_AWAKE)
                TB_PUSH(batch->movers, body);
    }
}
