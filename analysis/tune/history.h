// The candidates that a search has tried, in order, and how they rank.
//
// A candidate is its keys' values. The search sees each as a share of the way between the key's bounds.
#ifndef TB_ANALYSIS_TUNE_HISTORY_H
#define TB_ANALYSIS_TUNE_HISTORY_H

#include "io/scene/tuning.h"

typedef struct {
    double objective; // as the scene states it, whichever way is better
    long lost;        // variants that failed or gave NaN; all of them if there is no objective
    bool invalid;     // it makes no valid model, so it did not run
    int unmet;        // conditions
    int first_unmet;  // its number, if there are any
    double shortfall; // how far they are from being met
    int generation;
    int probed_key; // 1 + the key whose range it probes, or 0
} tb_score;

typedef struct {
    const tb_tuning *tuning;
    TB_ARRAY(tb_score) scores;
    tb_doubles values;  // candidate by candidate
    tb_doubles metrics; // likewise: each metric's mean over the variants
    int best;           // the earliest of the best
} tb_history;

void tb_history_free(tb_history *history);

static inline const double *tb_values_of(const tb_history *history, int candidate) {
    return history->values.items + (ptrdiff_t)candidate * history->tuning->keys.count;
}

// Negative if the first is better. Fewer lost variants come first, then meeting the conditions, then the
// objective.
int tb_compare_scores(const tb_tuning *tuning, const tb_score *a, const tb_score *b);

// Sets `order` to the numbers 0 to count - 1, by the rank of the candidates from `first` on.
void tb_rank_candidates(const tb_history *history, int first, int count, int *order);

// How much worse than the best a candidate's objective is; infinite if it falls short in another way.
double tb_excess(const tb_history *history, int candidate);

double tb_value_at(const tb_varied_key *key, double share);
double tb_share_of(const tb_varied_key *key, double value);

#endif
