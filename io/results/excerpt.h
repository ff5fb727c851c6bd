// Reads parts of any dataset in a results file, by its path, for those who pass results on without knowing
// each dataset: a new one reaches a report or a CSV file with no change there.
#ifndef TB_IO_RESULTS_EXCERPT_H
#define TB_IO_RESULTS_EXCERPT_H

#include "io/results/reader.h"

typedef struct {
    const char *path, *name, *unit; // "energy/total", "total", "J"
    int rank;
    long lengths[4]; // in the file; 1 past the rank
    bool is_text, is_single;
    long count; // of the values that were read
    double *numbers;
    const char **texts;
} tb_excerpt;

typedef TB_ARRAY(tb_excerpt) tb_excerpts;

// A range of the first axis, and every `stride`-th place in a range of the second. With no `samples` it
// takes all of the second.
typedef struct {
    long first, count;
    long first_sample, samples, stride;
} tb_window;

// Describes a dataset, without its values. Returns false if there is none.
bool tb_find_excerpt(const tb_results *results, const char *path, tb_arena *arena, tb_excerpt *excerpt);

// Appends the datasets in a group and the groups within it, in the order made, leaving out the axes.
void tb_list_excerpts(const tb_results *results, const char *group, tb_arena *arena, tb_excerpts *list);

// Reads values into the arena. These return false after an error.
bool tb_read_excerpt(const tb_results *results, tb_excerpt *excerpt, tb_window window, tb_arena *arena,
                     tb_problems *problems);

// Reads a whole dataset of one axis. One that is absent, or is not of that kind, has no values.
bool tb_read_axis(const tb_results *results, const char *path, bool is_text, tb_arena *arena,
                  tb_excerpt *axis, tb_problems *problems);

bool tb_read_state_hashes(const tb_results *results, long first, long count, uint64_t *hashes,
                          tb_problems *problems);

// The rows that a variant has in a rising column of variants, such as "variant" or "impacts/variant".
bool tb_find_variant_rows(const tb_results *results, const char *path, long variant, tb_window *rows,
                          tb_problems *problems);

// A variant's row among those of the file. -1 after an error, as when the file lacks it.
long tb_find_variant(const tb_results *results, long variant, tb_problems *problems);

// How many numbers a dataset with axes of variants and time has in one sample.
static inline long tb_sample_width(const tb_excerpt *series) {
    return series->lengths[2] * series->lengths[3];
}

#endif
