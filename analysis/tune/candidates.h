// Scores candidates by simulating them, many at once, as one sweep.
//
// The scene is loaded with one more block in its sweep, which has a row for each candidate and whose numbers
// are overwritten between generations. It is loaded again only when a candidate outgrows it, as by making
// more bodies than any before.
#ifndef TB_ANALYSIS_TUNE_CANDIDATES_H
#define TB_ANALYSIS_TUNE_CANDIDATES_H

#include "analysis/run/selection.h"
#include "analysis/tune/history.h"
#include "sim/engine.h"

#include <stdatomic.h>

typedef struct {
    const tb_scene *original; // as the request gives it
    tb_scene_request request;
    const tb_tuning *tuning;
    const tb_engine *engine;
    int threads;
    bool fail_fast;                // a simulation that fails is an error
    const atomic_int *interrupted; // anything but 0 ends the work early
    tb_problems *problems;
} tb_tuning_job;

// Set `job`, and leave the rest zero.
typedef struct {
    const tb_tuning_job *job;
    tb_scene *scene;
    tb_goal goal;
    int rows;            // of the block
    long variants;       // that each candidate has
    tb_doubles anchors;  // valid candidates that the scene is loaded with, which set its extent
    tb_doubles overall;  // the overall figures of the best candidate
    long dropped_rows;   // of the recording
    const char *failure; // why the first candidate that was lost was lost; NULL if none was
    bool failed_fast;
    tb_arena arena;
} tb_scorer;

// Loads the scene with a valid candidate. Returns false after an error. Either way, tb_scorer_free must
// follow.
bool tb_scorer_start(tb_scorer *scorer, const double *values);
void tb_scorer_free(tb_scorer *scorer);

// Runs `count` candidates on the chosen variants, and adds them to the history. Returns false after an error
// or an interruption, which may leave some of them out.
bool tb_score_candidates(tb_scorer *scorer, const double *values, int count, const tb_selection *variants,
                         int generation, tb_history *history);

// Takes the varied keys out of a document's sweep, and gives them a block of `count` candidates, which is the
// slowest or else the fastest. Nothing is recorded or expected of that sweep.
void tb_sweep_candidates(tb_arena *arena, tb_node *document, const tb_tuning *tuning, const double *values,
                         int count, bool slowest);

// Adds a range to the end of a selection.
void tb_select_range(tb_selection *selection, long first, long last);

#endif
