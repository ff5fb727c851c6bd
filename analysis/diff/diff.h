// Compares two results files, A and B, of any size. It goes by the datasets that it finds in them.
#ifndef TB_ANALYSIS_DIFF_DIFF_H
#define TB_ANALYSIS_DIFF_DIFF_H

#include "io/scene/facts.h"

// One value that differs.
typedef struct {
    long variants[2];      // in A and in B; -1 for a figure of the whole sweep
    double time;           // s; NaN if it has none
    const char *axis;      // what the label names, such as "body" or "joint"
    const char *label;     // or NULL
    const char *component; // or NULL
    double values[2];      // NaN for a hash or a text
    const char *texts[2];
} tb_spot;

// In the order in which they best tell where a variant first differs.
typedef enum {
    TB_SAMPLED,
    TB_TABULATED,
    TB_FINAL_STATE,
    TB_SUMMARY,
    TB_STATE_HASH,
    TB_PARAMETER
} tb_quantity_kind;

// A dataset that differs.
typedef struct {
    const char *path, *name, *unit;
    tb_quantity_kind kind;
    long count;     // of values past the tolerance
    double largest; // infinite against NaN; NaN for hashes and texts
    tb_spot first, worst;
} tb_changed_quantity;

// Rows of a table, such as impacts, that only one file has.
typedef struct {
    const char *table;
    long counts[2];   // only in A: lost; only in B: gained
    tb_spot first[2]; // their texts describe the row
} tb_changed_rows;

typedef struct {
    const char *versions[2];
    tb_changed_facts scene;
    long matched, by_number; // the second are those whose swept values found no match
    long unmatched[2], first_unmatched[2];
    TB_ARRAY(const char *) structure; // datasets, bodies and samples that only one has
    TB_ARRAY(tb_changed_quantity) quantities;
    TB_ARRAY(tb_changed_rows) tables;
    tb_arena arena;
} tb_diff;

// Two numbers are the same if they are within atol + rtol * |A|. With either above 0, the hashes, the
// parameters and the texts are not compared.
typedef struct {
    const char *paths[2];
    double atol, rtol;
} tb_diff_request;

// Returns false after an error. Either way, the arena must be freed.
bool tb_diff_results(const tb_diff_request *request, tb_diff *diff, tb_problems *problems);

// Differences in the scene alone do not count.
bool tb_results_differ(const tb_diff *diff);

// The quantity that differs first, in the lowest-numbered variant that differs. NULL if none does.
const tb_changed_quantity *tb_first_divergence(const tb_diff *diff);

#endif
