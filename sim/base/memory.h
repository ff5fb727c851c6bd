// Allocation that never returns NULL, growable arrays, and arenas.
#ifndef TB_SIM_BASE_MEMORY_H
#define TB_SIM_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define TB_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// Called when the system has no more memory. The program that links the library defines it.
_Noreturn void tb_out_of_memory(size_t bytes);

// Zeroed memory, aligned for the widest lanes. Release it with free().
void *tb_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

// Moves `items` to a block with room for at least `needed`, keeping the contents and zeroing the rest.
void *tb_grow(void *items, int *capacity, long needed, size_t size) __attribute__((returns_nonnull));

// A growable array. All zeros is the empty array; free(array.items) releases it.
#define TB_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        int count, capacity;                                                                                 \
    }

#define TB_RESERVE(array, needed)                                                                            \
    ((array).items && (needed) <= (array).capacity                                                           \
         ? (void)0                                                                                           \
         : (void)((array).items =                                                                            \
                      tb_grow((array).items, &(array).capacity, (needed), sizeof *(array).items)))

#define TB_RESIZE(array, size) (TB_RESERVE(array, size), (void)((array).count = (size)))

#define TB_PUSH(array, ...)                                                                                  \
    (TB_RESERVE(array, (array).count + 1L), (array).items[(array).count] = (__VA_ARGS__),                    \
     (void)(array).count++)

typedef TB_ARRAY(int) tb_ints;
typedef TB_ARRAY(double) tb_doubles;

// Many small allocations that are released together. All zeros is the empty arena.
typedef struct {
    struct tb_arena_block *block;
    size_t used; // bytes taken from the newest block
} tb_arena;

void *tb_arena_take(tb_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *tb_arena_copy(tb_arena *arena, const void *source, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *tb_arena_text(tb_arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
void tb_arena_free(tb_arena *arena);

void *tb_arena_grow(tb_arena *arena, const void *items, int *capacity, size_t size)
    __attribute__((returns_nonnull));

// TB_PUSH for an array that lives in an arena.
#define TB_ARENA_PUSH(arena, array, ...)                                                                     \
    ((array).count < (array).capacity                                                                        \
         ? (void)0                                                                                           \
         : (void)((array).items =                                                                            \
                      tb_arena_grow((arena), (array).items, &(array).capacity, sizeof *(array).items)),      \
     (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)

#endif
