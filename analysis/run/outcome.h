// What a run comes to, summed over its pieces in order: statuses, the metrics' ranges and `overall`.
#ifndef TB_ANALYSIS_RUN_OUTCOME_H
#define TB_ANALYSIS_RUN_OUTCOME_H

#include "analysis/statistics.h"
#include "io/results/piece.h"

typedef struct {
    tb_moments moments;
    long true_count;
    tb_doubles values; // kept for a quantile only
} tb_statistic_state;

typedef struct {
    const tb_scene *scene;
    long statuses[TB_FAILED + 1];
    long dropped_rows;
    TB_ARRAY(const char *) first_failures; // a few, each naming its variant
    tb_moments *metrics;
    tb_statistic_state *statistics;
    double *overall;
    TB_ARRAY(const char *) false_overall; // expectations
    tb_arena arena;
} tb_outcome;

tb_outcome tb_make_outcome(const tb_scene *scene);
void tb_outcome_free(tb_outcome *outcome);

void tb_outcome_add(tb_outcome *outcome, const tb_piece *piece);
void tb_outcome_add_member(tb_outcome *outcome, const tb_piece *piece, int member);

// Sets the overall figures, checks the expectations on them, and warns of what they left out.
void tb_outcome_finish(tb_outcome *outcome, tb_problems *problems);

// Whether every variant ran and every expectation holds.
bool tb_outcome_passed(const tb_outcome *outcome);

#endif
