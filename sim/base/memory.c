#include "sim/base/memory.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

enum { ALIGNMENT = 64, ARENA_ALIGNMENT = 16, ARENA_BLOCK = 32768 };

struct tb_arena_block {
    struct tb_arena_block *previous;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) unsigned char bytes[];
};

// The size of `count` items, rounded up to a positive multiple of `alignment`.
static size_t padded_size(size_t count, size_t size, size_t alignment) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        tb_out_of_memory(SIZE_MAX);
    return bytes ? (bytes + alignment - 1) / alignment * alignment : alignment;
}

void *tb_allocate(size_t count, size_t size) {
    size_t bytes = padded_size(count, size, ALIGNMENT);
    void *memory = aligned_alloc(ALIGNMENT, bytes);
    if (!memory)
        tb_out_of_memory(bytes);
    return memset(memory, 0, bytes);
}

static int larger_capacity(int capacity, long needed) {
    if (needed > INT_MAX)
        tb_out_of_memory(SIZE_MAX);
    long larger = capacity + capacity / 2L + 4;
    return (int)(larger < needed || larger > INT_MAX ? needed : larger);
}

void *tb_grow(void *items, int *capacity, long needed, size_t size) {
    int larger = larger_capacity(*capacity, needed);
    void *grown = tb_allocate((size_t)larger, size);
    if (items)
        memcpy(grown, items, (size_t)*capacity * size);
    free(items);
    *capacity = larger;
    return grown;
}

void *tb_arena_take(tb_arena *arena, size_t count, size_t size) {
    size_t bytes = padded_size(count, size, ARENA_ALIGNMENT);
    if (!arena->block || arena->used + bytes > arena->block->size) {
        size_t room = bytes > ARENA_BLOCK ? bytes : ARENA_BLOCK;
        struct tb_arena_block *block = tb_allocate(1, sizeof *block + room);
        block->previous = arena->block;
        block->size = room;
        *arena = (tb_arena){block, 0};
    }
    arena->used += bytes;
    return arena->block->bytes + arena->used - bytes;
}

void *tb_arena_copy(tb_arena *arena, const void *source, size_t count, size_t size) {
    void *copy = tb_arena_take(arena, count, size);
    return count ? memcpy(copy, source, count * size) : copy;
}

char *tb_arena_text(tb_arena *arena, const char *text, size_t length) {
    char *copy = tb_arena_take(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

void *tb_arena_grow(tb_arena *arena, const void *items, int *capacity, size_t size) {
    int larger = larger_capacity(*capacity, *capacity + 1L);
    void *grown = tb_arena_take(arena, (size_t)larger, size);
    if (items)
        memcpy(grown, items, (size_t)*capacity * size);
    *capacity = larger;
    return grown;
}

void tb_arena_free(tb_arena *arena) {
    while (arena->block) {
        struct tb_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    arena->used = 0;
}
