#include "sim/checkpoint.h"

#include <string.h>

// Without bytes, it only measures.
typedef struct {
    unsigned char *bytes;
    size_t at;
} cursor;

static void put(cursor *c, const void *from, size_t size) {
    if (c->bytes && size)
        memcpy(c->bytes + c->at, from, size);
    c->at += size;
}

static void take(cursor *c, void *to, size_t size) {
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

#define PUT_LIST(name) put(c, owner->name.items, (size_t)owner->name.count * sizeof *owner->name.items);
#define PUT_BODIES(type, name) put(c, owner->name, body_records(owner) * sizeof(type));
#define PUT_SHAPES(type, name) put(c, owner->name, shape_records(owner) * sizeof(type));

static void put_world(cursor *c, const tb_world *owner) {
    put(c, owner, sizeof *owner);
    TB_WORLD_LISTS(PUT_LIST)
}

static void put_batch(cursor *c, const tb_batch *owner) {
    put(c, owner, sizeof *owner);
    TB_BODY_ARRAYS(PUT_BODIES)
    TB_SHAPE_ARRAYS(PUT_SHAPES)
    TB_BATCH_LISTS(PUT_LIST)
    for (int w = 0; w < owner->world_count; w++)
        put_world(c, &owner->worlds[w]);
}

// A struct is read whole, so that no member can be forgotten. It then gets back the memory that it `kept`.
#define TAKE_LIST(name)                                                                                      \
    owner->name.items = kept.name.items;                                                                     \
    owner->name.capacity = kept.name.capacity;                                                               \
    TB_RESERVE(owner->name, owner->name.count);                                                              \
    take(c, owner->name.items, (size_t)owner->name.count * sizeof *owner->name.items);
#define TAKE_BODIES(type, name) take(c, owner->name = kept.name, body_records(owner) * sizeof(type));
#define TAKE_SHAPES(type, name) take(c, owner->name = kept.name, shape_records(owner) * sizeof(type));

static void take_world(cursor *c, tb_world *owner) {
    const tb_world kept = *owner;
    take(c, owner, sizeof *owner);
    TB_WORLD_LISTS(TAKE_LIST)
}

static void take_batch(cursor *c, tb_batch *owner) {
    const tb_batch kept = *owner;
    take(c, owner, sizeof *owner);
    uint32_t round = owner->scratch.round; // contacts remember the round in which they were last queued
    owner->scratch = kept.scratch;
    owner->scratch.round = round;
    owner->worlds = kept.worlds;
    owner->rigging = kept.rigging; // it follows from the models
    TB_BODY_ARRAYS(TAKE_BODIES)
    TB_SHAPE_ARRAYS(TAKE_SHAPES)
    TB_BATCH_LISTS(TAKE_LIST)
    for (int w = 0; w < owner->world_count; w++)
        take_world(c, &owner->worlds[w]);
    tb_restore_joints(owner, kept.joints_edited);
}

void tb_save_checkpoint(tb_checkpoint *checkpoint, const tb_batch *batch) {
    cursor measure = {0};
    put_batch(&measure, batch);
    free(checkpoint->bytes);
    *checkpoint = (tb_checkpoint){tb_allocate(measure.at, 1), measure.at};
    put_batch(&(cursor){checkpoint->bytes, 0}, batch);
}

void tb_restore_checkpoint(const tb_checkpoint *checkpoint, tb_batch *batch) {
    take_batch(&(cursor){checkpoint->bytes, 0}, batch);
}

void tb_checkpoint_free(tb_checkpoint *checkpoint) {
    free(checkpoint->bytes);
    *checkpoint = (tb_checkpoint){0};
}
