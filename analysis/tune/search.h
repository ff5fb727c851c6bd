// The search for the best values: an even scan, CMA-ES with restarts, and last some probes of how firmly each
// key is fixed. All three share the budget.
#ifndef TB_ANALYSIS_TUNE_SEARCH_H
#define TB_ANALYSIS_TUNE_SEARCH_H

#include "analysis/tune/candidates.h"

// Set the first four fields, and leave the rest zero.
typedef struct {
    tb_scorer *scorer;
    const tb_selection *variants;
    void (*progress)(void *context, const tb_history *history); // after each generation
    void *context;
    tb_history history;
    int generations, restarts;
    int wrong_guesses, next_guess; // in a row; and the generation in which to guess again
    bool settled;                  // two runs came to the same best, so the rest of the budget was not needed
    bool probed;
} tb_optimiser;

// Sets the scene's own values, moved within their bounds with a warning.
void tb_starting_values(const tb_tuning *tuning, double *values, tb_problems *problems);

// Returns false after an error or an interruption. Either way, the history holds what was tried.
bool tb_run_search(tb_optimiser *search, const double *start);

#endif
