// Which variants of a sweep to run.
#ifndef TB_ANALYSIS_RUN_SELECTION_H
#define TB_ANALYSIS_RUN_SELECTION_H

#include "io/text/problems.h"

typedef struct {
    long first, last;
    long before; // how many selected variants come before `first`
} tb_variant_range;

typedef struct {
    TB_ARRAY(tb_variant_range) ranges; // rising, and apart
    long count;
} tb_selection;

// Reads a list such as "0-99,512"; NULL selects all `variants`. Returns false after an error. Either way,
// release the ranges with free().
bool tb_select_variants(tb_selection *selection, const char *list, long variants, tb_problems *problems);

// Narrows it to one of `count` consecutive parts, whose sizes differ by one at most. A part may be empty.
void tb_select_shard(tb_selection *selection, long index, long count);

// As tb_select_variants reads it, in its shortest form.
const char *tb_selection_text(tb_arena *arena, const tb_selection *selection);

// The number of the variant at a place in the selection.
long tb_selected_variant(const tb_selection *selection, long place);

#endif
