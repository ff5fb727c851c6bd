// Sets of names, numbered in the order added, and the search for the one that a typo meant.
#ifndef TB_IO_TEXT_NAMES_H
#define TB_IO_TEXT_NAMES_H

#include "sim/base/memory.h"

// All zeros is the empty set. It lives in an arena, and keeps pointers to the names that it is given.
typedef struct {
    TB_ARRAY(const char *) list;
    int *table; // open addressing: 1 + the number of a name, or 0
    int table_size;
} tb_names;

// The name's number, or -1.
int tb_find_name(const tb_names *names, const char *name);

// The name's number, which is the old count if it is new.
int tb_add_name(tb_arena *arena, tb_names *names, const char *name);

// Start with {.typed = ...}, offer it every valid name, and then ask for its advice.
typedef struct {
    const char *typed, *best;
    int distance;
    char advice[160];
} tb_suggestion;

void tb_consider(tb_suggestion *suggestion, const char *name);
void tb_consider_all(tb_suggestion *suggestion, const tb_names *names);

// "; did you mean 'x'?", or nothing if no name was near.
const char *tb_advice(tb_suggestion *suggestion);

#endif
