// How firmly the objective fixes each key: the range of its values among the candidates that are near the
// best.
//
// Every end of a range is a candidate that was run, so the true range is at least as wide.
#ifndef TB_ANALYSIS_TUNE_FIRMNESS_H
#define TB_ANALYSIS_TUNE_FIRMNESS_H

#include "analysis/tune/history.h"

typedef enum { TB_WELL_FIXED, TB_WEAKLY_FIXED, TB_NOT_FIXED, TB_JOINTLY_FIXED } tb_fixedness;

typedef struct {
    double low, high;
    tb_fixedness fixedness;
    int bound; // -1 or 1 if the best lies on the lower or the upper one
} tb_firmness;

// The median excess in the first generation, which is spread over the bounds.
double tb_typical_excess(const tb_history *history);

// The excess up to which a candidate is near the best.
double tb_near_margin(const tb_history *history);

tb_firmness tb_firmness_of(const tb_history *history, int key, double margin);

// Sets up to two candidates for each key, which look for the ends of its range. Returns how many.
// Round 0 takes each key alone to its bounds.
int tb_plan_probes(const tb_history *history, int round, double *values, int *probed_keys);

#endif
