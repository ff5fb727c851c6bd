// Whether a scene's answers are physics or step size: it is run at several rates and numbers of substeps, and
// each answer is compared with that of the finest.
//
// The finest is also run with its rate nudged by one part in a million. An answer that this moves about as
// much as a coarser step does is chaotic, and no step makes it converge.
#ifndef TB_ANALYSIS_CONVERGENCE_H
#define TB_ANALYSIS_CONVERGENCE_H

#include "analysis/run/selection.h"
#include "analysis/statistics.h"
#include "io/scene/scene.h"
#include "sim/engine.h"

typedef struct {
    double rate; // Hz
    int substeps;
    double cpu_seconds;
    double energy_error; // the ledger's residual and solver gain over the peak kinetic energy, across the
                         // variants
    double penetration;  // m, the deepest
    long failed;         // variants
    double *distances;   // for each answer: its RMS difference from the finest, over the RMS of the finest
    tb_moments *values;  // for each answer, over the variants
    bool within;         // every answer that is not chaotic is within the tolerance
} tb_resolution;

typedef enum { TB_CONVERGED, TB_UNCONVERGED, TB_CHAOTIC, TB_UNDEFINED } tb_convergence_verdict;

// A metric or an overall figure; or the final positions, in a scene that has neither.
typedef struct {
    const char *name;
    int dataset, figure; // one of them is -1
    tb_doubles finest;
    double distance; // the larger of those at the next lower rate, and with the next fewer substeps
    tb_convergence_verdict verdict;
    bool mean_agrees; // of a chaotic one: its mean over the variants is the same there as at the finest
} tb_answer;

// Set the fields down to `context`, and leave the rest zero.
typedef struct {
    const tb_scene *original;
    tb_scene_request request;
    const tb_selection *selection;
    const tb_engine *engine;
    int threads;
    bool fail_fast;                               // a simulation that fails is an error
    double tolerance;                             // of a distance
    double least_difference;                      // a smaller one, in the answer's own unit, counts as none
    void (*progress)(void *context, double done); // in variants, as if every run took as long
    void *context;

    TB_ARRAY(tb_resolution) resolutions; // cheapest first, by substeps a second
    tb_resolution nudged;
    TB_ARRAY(tb_answer) answers;
    int cheapest; // that is within the tolerance; -1 if only the finest is
    bool failed_fast;
    tb_arena arena;
} tb_convergence;

// The rate and the substeps of the scene's first selected variant.
tb_resolution tb_own_resolution(const tb_convergence *study);

// Does nothing if the study has it already.
void tb_add_resolution(tb_convergence *study, double rate, int substeps);

// Needs two resolutions or more. Returns false after an error.
bool tb_study_convergence(tb_convergence *study, tb_problems *problems);

void tb_convergence_free(tb_convergence *study);

#endif
