#include "sim/checkpoint.h"

#include "sim/behavior/hooks.h"

#include <string.h>

// Without bytes, it only measures.
struct tb_checkpoint_cursor {
    unsigned char *bytes;
    size_t at;
};
typedef tb_checkpoint_cursor cursor;

void tb_checkpoint_put(cursor *c, const void *from, size_t size) {
    if (c->bytes && size)
        memcpy(c->bytes + c->at, from, size);
    c->at += size;
}

void tb_checkpoint_take(cursor *c, void *to, size_t size) {
    if (size)
        memcpy(to, c->bytes + c->at, size);
    c->at += size;
}

static size_t body_records(const tb_batch *batch) {
    return (size_t)batch->sink + 1;
}

static size_t shape_records(const tb_batch *batch) {
    return (size_t)batch->world_capacity * (size_t)batch->shape_stride;
}

#define PUT_LIST(name)                                                                                       \
    tb_checkpoint_put(c, owner->name.items, (size_t)owner->name.count * sizeof *owner->name.items);
#define PUT_BODIES(type, name) tb_checkpoint_put(c, owner->name, body_records(owner) * sizeof(type));
#define PUT_SHAPES(type, name) tb_checkpoint_put(c, owner->name, shape_records(owner) * sizeof(type));

static void put_model(cursor *c, const tb_model *owner) {
    tb_checkpoint_put(c, owner, sizeof *owner);
    TB_MODEL_ARRAYS(PUT_LIST)
}

static void put_world(cursor *c, const tb_world *owner) {
    tb_checkpoint_put(c, owner, sizeof *owner);
    TB_WORLD_LISTS(PUT_LIST)
    if (owner->own)
        put_model(c, owner->own);
}

// What behaviours keep outside their records comes last, so that they find the batch whole.
static void pass_behaviors(cursor *c, tb_batch *batch, bool saving) {
    for (int w = 0; w < batch->world_count; w++)
        for (int i = 0; i < batch->worlds[w].model->behaviors.count; i++) {
            const tb_behavior *behavior = &batch->worlds[w].model->behaviors.items[i];
            tb_actor self = tb_actor_for(batch, w, behavior);
            if (behavior->kind->save)
                (saving ? behavior->kind->save : behavior->kind->restore)(&self, c);
        }
}

void tb_checkpoint_put_batch(cursor *c, tb_batch *owner) {
    tb_checkpoint_put(c, owner, sizeof *owner);
    TB_BODY_ARRAYS(PUT_BODIES)
    TB_SHAPE_ARRAYS(PUT_SHAPES)
    TB_BATCH_LISTS(PUT_LIST)
    for (int w = 0; w < owner->world_count; w++)
        put_world(c, &owner->worlds[w]);
    pass_behaviors(c, owner, true);
}

// A struct is read whole, so that no member can be forgotten. It then gets back the memory that it `kept`.
#define TAKE_LIST(name)                                                                                      \
    owner->name.items = kept.name.items;                                                                     \
    owner->name.capacity = kept.name.capacity;                                                               \
    TB_RESERVE(owner->name, owner->name.count);                                                              \
    tb_checkpoint_take(c, owner->name.items, (size_t)owner->name.count * sizeof *owner->name.items);
#define TAKE_BODIES(type, name)                                                                              \
    tb_checkpoint_take(c, owner->name = kept.name, body_records(owner) * sizeof(type));
#define TAKE_SHAPES(type, name)                                                                              \
    tb_checkpoint_take(c, owner->name = kept.name, shape_records(owner) * sizeof(type));

static void take_model(cursor *c, tb_model *owner) {
    const tb_model kept = *owner;
    tb_release_records(owner);
    tb_checkpoint_take(c, owner, sizeof *owner);
    TB_MODEL_ARRAYS(TAKE_LIST)
}

static void take_world(cursor *c, tb_world *owner) {
    const tb_world kept = *owner;
    tb_checkpoint_take(c, owner, sizeof *owner);
    TB_WORLD_LISTS(TAKE_LIST)
    owner->model = owner->source = kept.source;
    if (owner->own) {
        owner->model = owner->own = kept.own;
        take_model(c, owner->own);
    }
}

void tb_checkpoint_take_batch(cursor *c, tb_batch *owner) {
    const tb_batch kept = *owner;
    tb_checkpoint_take(c, owner, sizeof *owner);
    uint32_t round = owner->scratch.round; // contacts remember the round in which they were last queued
    owner->scratch = kept.scratch;
    owner->scratch.round = round;
    owner->scratch.packed = false;
    owner->worlds = kept.worlds;
    owner->stopwatch = kept.stopwatch;
    owner->team = kept.team;
    owner->rigging = kept.rigging; // it follows from the models
    TB_BODY_ARRAYS(TAKE_BODIES)
    TB_SHAPE_ARRAYS(TAKE_SHAPES)
    TB_BATCH_LISTS(TAKE_LIST)
    for (int w = 0; w < owner->world_count; w++)
        take_world(c, &owner->worlds[w]);
    pass_behaviors(c, owner, false);
    tb_restore_joints(owner, kept.joints_edited);
}

void tb_save_checkpoint(tb_checkpoint *checkpoint, tb_batch *batch) {
    cursor measure = {0};
    tb_checkpoint_put_batch(&measure, batch);
    free(checkpoint->bytes);
    *checkpoint = (tb_checkpoint){tb_allocate(measure.at, 1), measure.at};
    tb_checkpoint_put_batch(&(cursor){checkpoint->bytes, 0}, batch);
}

void tb_restore_checkpoint(const tb_checkpoint *checkpoint, tb_batch *batch) {
    tb_checkpoint_take_batch(&(cursor){checkpoint->bytes, 0}, batch);
}

void tb_checkpoint_free(tb_checkpoint *checkpoint) {
    free(checkpoint->bytes);
    *checkpoint = (tb_checkpoint){0};
}
