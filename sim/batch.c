#include "sim/batch.h"

#include "sim/behavior/hooks.h"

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
    void *arrays[] = {scratch->stale_worlds.items, scratch->buckets.items,  scratch->slots.items,
                      scratch->suspects.items,     scratch->chosen.items,   scratch->together.items,
                      scratch->found.items,        scratch->meetings.items, scratch->parents.items,
                      scratch->blocks.items,       scratch->hits.items,     scratch->constraints.items,
                      scratch->bathers.items};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
    tb_collide_scratch_free(&scratch->collide);
}

void tb_batch_free(tb_batch *batch) {
    if (!batch)
        return;
#define FREE_IN_WORLD(name) free(batch->worlds[w].name.items);
    for (int w = 0; w < batch->world_capacity; w++) {
        tb_release_behaviors(&batch->worlds[w]);
        TB_WORLD_LISTS(FREE_IN_WORLD)
    }
#define RELEASE(type, name) free(batch->name);
    TB_BODY_ARRAYS(RELEASE)
    TB_SHAPE_ARRAYS(RELEASE)
    free(batch->worlds);
#define FREE_LIST(name) free(batch->name.items);
    TB_BATCH_LISTS(FREE_LIST)
    tb_free_joints(batch);
    free_scratch(&batch->scratch);
    free(batch);
}

static uint64_t word_at(const void *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// The state is copied in whole words, which the hash can read back without waiting for the stores. Only the
// last multiplication waits for the body before.
static uint64_t hash_with(uint64_t hash, const tb_batch *batch, int body) {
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
    return ((hash << 23 | hash >> 41) ^ XXH3_64bits(state, sizeof state)) * 0x9e3779b97f4a7c15U;
}

void tb_hash_body(tb_batch *batch, int body) {
    uint64_t *hash = &batch->worlds[batch->links[body].world].hash;
    *hash = hash_with(*hash, batch, body);
}

__attribute__((flatten)) void tb_hash_movers(tb_batch *batch) {
    const int *movers = batch->movers.items;
    for (int i = 0, count = batch->movers.count; i < count;) {
        int index = batch->links[movers[i]].world, next_world = (index + 1) * batch->body_stride;
        tb_world *world = &batch->worlds[index];
        uint64_t hash = world->hash;
        for (; i < count && movers[i] < next_world; i++)
            hash = hash_with(hash, batch, movers[i]);
        if (world->failed_body < 0)
            world->hash = hash;
    }
}

void tb_batch_stop(tb_batch *batch, int world) {
    batch->worlds[world].running = batch->worlds[world].stale = false;
    batch->movers_outdated = batch->has_news = true;
}

void tb_batch_resume(tb_batch *batch, int world) {
    batch->worlds[world].running = true;
    batch->movers_outdated = true;
}

void tb_fail_world(tb_batch *batch, int index, const char *reason) {
    tb_world *world = &batch->worlds[index];
    if (world->failed_body >= 0)
        return;
    TB_RESIZE(world->fault, (int)strlen(reason) + 1);
    memcpy(world->fault.items, reason, (size_t)world->fault.count);
    world->failed_body = 0;
    tb_batch_stop(batch, index);
}

void tb_forget_last_step(tb_world *world) {
    tb_world_log *log = &world->log;
    int kept = 0;
    for (int i = 0; i < log->impacts.count; i++)
        if (log->impacts.items[i].last_step < world->step - 1)
            log->impacts.items[kept++] = log->impacts.items[i];
    log->impacts.count = kept;
    tb_drop_events(log);
}

void tb_list_movers(tb_batch *batch) {
    if (!batch->movers_outdated)
        return;
    batch->movers_outdated = batch->scratch.packed = false;
    batch->movers.count = batch->loose_movers.count = 0;
    for (int w = 0; w < batch->world_count; w++) {
        if (!batch->worlds[w].running || !batch->worlds[w].awake)
            continue;
        for (int body = w * batch->body_stride; body < (w + 1) * batch->body_stride; body++)
            if (batch->links[body].activity == TB_AWAKE || batch->links[body].activity == TB_DRIVEN)
                TB_PUSH(batch->movers, body);
    }
    for (int i = 0; i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        if (!batch->joint_stride || !tb_is_pushed(batch, body) || !tb_model_of(batch, body)->jointed)
            TB_PUSH(batch->loose_movers, body);
    }
}
