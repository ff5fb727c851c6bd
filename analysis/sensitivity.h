// Which swept keys drive a metric, read from a results file one metric at a time.
//
// Blocks of a sweep multiply, so each block is analysed in the way that its own design allows.
#ifndef TB_ANALYSIS_SENSITIVITY_H
#define TB_ANALYSIS_SENSITIVITY_H

#include "io/results/reader.h"
#include "io/scene/sweep.h"

typedef enum {
    TB_BY_SOBOL_INDICES,    // a key of a Saltelli sample
    TB_BY_VARIANCE_SHARES,  // an axis of a grid
    TB_BY_RANK_CORRELATION, // anything else, and everything in part of a sweep
} tb_sensitivity_method;

typedef struct {
    const tb_sweep_column *column;
    tb_sensitivity_method method;
    float *ranks; // by row of the results, for rank correlation; for words, the number of each
    int words;    // how many there are, if its values have no order; else 0
} tb_factor;

typedef enum {
    TB_NO_EFFECT,
    TB_NO_EFFECT_SEEN,
    TB_LITTLE_EFFECT,
    TB_SOME_EFFECT,
    TB_UNKNOWN_EFFECT
} tb_influence;

// A figure that the method does not give is NaN.
typedef struct {
    double first;                      // the share of the variance that the key explains alone
    double total;                      // the share that it has any part in
    double first_margin, total_margin; // half the width of their 95% intervals
    double correlation;                // Spearman's
    tb_influence influence;
} tb_effect;

typedef struct {
    const tb_results *results;
    tb_sweep sweep;
    bool whole; // the file holds every variant
    TB_ARRAY(tb_factor) factors;
    // Of the latest metric:
    double *values; // less their mean; NaN where they are not finite
    float *ranks;   // NULL unless a factor needs them
    long missing;
    double variance;
    tb_effect *effects; // by factor
    tb_arena arena;
} tb_sensitivity;

// Returns false after an error. Either way, tb_sensitivity_free must follow.
bool tb_open_sensitivity(tb_sensitivity *analysis, const tb_results *results, tb_problems *problems);
void tb_sensitivity_free(tb_sensitivity *analysis);

// Finds the effects on one column of the results. Returns false after an error.
bool tb_find_effects(tb_sensitivity *analysis, int column, tb_problems *problems);

#endif
