// Runs a sweep on many threads, and hands its pieces over in order.
#ifndef TB_ANALYSIS_RUN_RUNNER_H
#define TB_ANALYSIS_RUN_RUNNER_H

#include "analysis/run/selection.h"
#include "io/results/piece.h"
#include "sim/engine.h"

// No two calls of `take` overlap, and no two of `progress`.
typedef struct {
    const tb_layout *layout;
    const tb_selection *selection;
    const tb_engine *engine;
    int threads;
    const char *spool_folder;
    bool (*take)(void *context, tb_piece *piece);          // returns false to stop the run
    void (*progress)(void *context, double variants_done); // may be NULL
    void *context;
    // These may be NULL. `recall` fills a piece that need not be simulated, and says whether it did; its
    // calls overlap. `set_aside` is shown a finished piece that has waited a second for its turn, never
    // during `take`.
    bool (*recall)(void *context, tb_piece *piece);
    void (*set_aside)(void *context, tb_piece *piece);
    // If not NULL, it is set to the CPU seconds of the work that threads can do side by side, which leaves
    // out `take`, `set_aside` and all that is done under the run's lock.
    double *shared_seconds;
} tb_run;

// Returns whether every piece was taken.
bool tb_run_sweep(const tb_run *run);

// The threads that a run can keep busy.
typedef struct {
    int workers; // each simulates pieces
    int gang;    // threads for each worker, itself among them
} tb_staffing;

tb_staffing tb_plan_staffing(const tb_layout *layout, int threads);

#endif
