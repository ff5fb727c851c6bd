// How fast a sweep runs, where its time goes, and how far the solver errs. Each of the three is a run of its
// own, so that neither the clock readings nor the ledger slow the run that is timed. None writes results.
#ifndef TB_ANALYSIS_BENCH_BENCH_H
#define TB_ANALYSIS_BENCH_BENCH_H

#include "analysis/run/outcome.h"
#include "analysis/run/selection.h"
#include "io/scene/scene.h"
#include "sim/engine.h"

typedef struct {
    tb_scene *scene;
    const tb_selection *selection;
    const tb_engine *engine;
    int threads;
    void (*progress)(void *context, double variants_done); // in the run under way
    void *context;
} tb_trial;

// Runs the sweep once. The caller frees the outcome.
tb_outcome tb_run_trial(const tb_trial *trial);

// Of one run of the sweep, over the repeats.
typedef struct {
    const tb_engine *engine;
    int threads;
    double median, fastest, slowest; // s by the clock
    double cpu;                      // s, the median
} tb_timing;

// A sweep that is over in a moment is run several times in each repeat.
tb_timing tb_time_trial(const tb_trial *trial, int repeats);

// The engine's phases, and then all that is outside its step: building variants, and metrics.
enum { TB_PROFILE_PARTS = TB_PHASE_COUNT + 1 };
extern const char *const TB_PROFILE_NAMES[TB_PROFILE_PARTS];

typedef struct {
    long failed;                     // variants
    double variant_steps;            // that were taken
    double shares[TB_PROFILE_PARTS]; // of the time
    double contacts, most_contacts;  // in the solver, for each variant: the mean, and the peak of a batch
    double contact_lanes;            // the share of the contact solver's lanes that hold one; NaN for none
    double busy_variants;            // the share of a batch's variants that are running and awake
} tb_profile;

// On one thread, whatever the trial says.
tb_profile tb_profile_trial(const tb_trial *trial);

// The worst of any variant at any step.
typedef struct {
    double penetration, joint_gap; // m; the gap is NaN without joints
    double residual, solver_gain;  // J
    double kinetic;                // J at its peak, to judge those by
} tb_solver_error;

// This adds figures to the scene, which slow any later run of it.
tb_solver_error tb_find_solver_error(const tb_trial *trial, tb_problems *problems);

#endif
