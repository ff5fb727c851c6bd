// Guesses where the best lies, from a quadratic through the leading candidates. Where the objective is smooth
// this gains digits far faster than sampling does, which matters when the budget is small.
#ifndef TB_ANALYSIS_TUNE_QUADRATIC_H
#define TB_ANALYSIS_TUNE_QUADRATIC_H

#include "analysis/tune/history.h"

// Sets a candidate's values. Returns false if there are too many keys, or too few candidates, for a guess.
bool tb_guess_best(const tb_history *history, double *values);

#endif
