// A diff in words.
#ifndef TB_ANALYSIS_DIFF_ACCOUNT_H
#define TB_ANALYSIS_DIFF_ACCOUNT_H

#include "analysis/diff/diff.h"
#include "analysis/verdict.h"

// Adds a verdict each for the scene, the variants, the datasets, the state, the metrics and the rows.
void tb_account_for_diff(const tb_diff_request *request, const tb_diff *diff, tb_verdicts *verdicts);

// "variant 3, t = 0.5 s, body 'ball', /trajectory/position.y: 1 -> 1.5"
const char *tb_describe_spot(tb_arena *arena, const tb_changed_quantity *quantity, const tb_spot *spot);

#endif
