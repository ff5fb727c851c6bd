// Verifies one scene: that this machine is deterministic, that the expectations hold, and that the run is
// the one in the baseline.
#ifndef TB_ANALYSIS_VERIFY_VERIFY_H
#define TB_ANALYSIS_VERIFY_VERIFY_H

#include "analysis/run/selection.h"
#include "analysis/verdict.h"
#include "io/baseline/baseline.h"
#include "io/results/layout.h"
#include "sim/engine.h"

typedef struct {
    const tb_layout *layout;
    const tb_selection *selection;
    const tb_engine *engine;                  // of the run that is compared with the baseline
    const tb_engine *engines[TB_MAX_ENGINES]; // that it is repeated on
    int engine_count, threads;
    long repeats;                // how many variants, at most, are run again in other ways
    const tb_baseline *baseline; // NULL if there is none
    const char *baseline_path;
    bool updating; // the baseline is to be replaced, so its changes are told but do not fail
    void (*progress)(void *context, double share_done); // may be NULL; no two calls overlap
    void *context;
} tb_verification;

// Adds the verdicts, of which the baseline's is the last, and makes the baseline of this run. The caller
// frees its arena.
void tb_verify(const tb_verification *request, tb_verdicts *verdicts, tb_baseline *fresh,
               tb_problems *problems);

#endif
