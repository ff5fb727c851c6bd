// A baseline: what a scene's run came to, as a small text file to commit. docs/ci.md shows one.
#ifndef TB_IO_BASELINE_BASELINE_H
#define TB_IO_BASELINE_BASELINE_H

#include "io/scene/facts.h"

// One metric over the variants of a row. For a single variant, the first three are its value.
typedef struct {
    double least, mean, greatest; // NaN if every value is
    long missing;                 // how many are NaN
} tb_folded_metric;

typedef struct {
    long first, last; // variants
    uint64_t hash;    // of a single variant, as results give it; else of those hashes
    tb_folded_metric *metrics;
} tb_baseline_row;

// All zeros is the empty baseline. Its arena owns it.
typedef struct {
    const char *version; // of the program that made it
    uint64_t digest;     // of the inputs
    int levels;          // to which `facts` spells them out
    tb_facts facts;
    long variants, fold; // in the sweep, and in a row
    tb_names metrics, overall;
    tb_doubles overall_values;
    TB_ARRAY(tb_baseline_row) rows;
    long stride;              // steps from one mark of the trail to the next
    TB_ARRAY(uint16_t) trail; // each a hash of all the variants that reach that step, from step 0
    tb_arena arena;
} tb_baseline;

// NAME.baseline, beside NAME.yaml.
const char *tb_baseline_path(tb_arena *arena, const char *scene_path);

// Returns false after an error. Either way, the arena must be freed.
bool tb_read_baseline(tb_baseline *baseline, const char *path, tb_problems *problems);

void tb_write_baseline(const tb_baseline *baseline, tb_text *text);

#endif
