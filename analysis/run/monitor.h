// Watches a batch: runs the scene's programs on all its worlds at once, keeps the reducers, and steers
// the motors and behaviours that follow signals.
#ifndef TB_ANALYSIS_RUN_MONITOR_H
#define TB_ANALYSIS_RUN_MONITOR_H

#include "io/scene/scene.h"

typedef struct {
    double previous; // the signal at the step before
    double sum;
    double time;        // of an at()
    tb_doubles history; // the signal at each step, for one whose time comes late
} tb_reducer_state;

typedef struct {
    const tb_scene *scene;
    tb_batch *batch;
    tb_machine machine; // a column has an entry for each world
    bool *watched;      // signals are read in these worlds only
    tb_ints counted;    // the signals that are counts
    double *counts;     // so far, for each of those in each world
    int *count_of;      // for each signal, its place among the counted
    tb_reducer_state *states;
    int state_count;
    double *cued; // a column for each cue
} tb_monitor;

tb_monitor *tb_monitor_create(const tb_scene *scene, tb_batch *batch);
void tb_monitor_free(tb_monitor *monitor);

// One variable's value in each world.
static inline double *tb_monitor_column(const tb_monitor *monitor, int variable) {
    return monitor->machine.variables + (size_t)variable * (size_t)monitor->machine.width;
}

// Takes in a batch that has just been loaded. The caller has set the machine's width and the parameters.
void tb_monitor_start(tb_monitor *monitor);

// Takes in the step that the watched worlds have just made.
void tb_monitor_step(tb_monitor *monitor);

// Once every world has ended: sets the reducers' and the metrics' variables.
void tb_monitor_finish(tb_monitor *monitor);

#endif
