#include "analysis/bench/bench.h"

#include "analysis/run/runner.h"

#include <omp.h>
#include <time.h>

static const double SHORTEST_REPEAT = 0.05; // s

typedef struct {
    const tb_trial *trial;
    tb_outcome outcome;
} pass;

static bool take_piece(void *context, tb_piece *piece) {
    tb_outcome_add(&((pass *)context)->outcome, piece);
    return true;
}

static void show_progress(void *context, double done) {
    const tb_trial *trial = ((pass *)context)->trial;
    trial->progress(trial->context, done);
}

tb_outcome tb_run_trial(const tb_trial *trial) {
    tb_layout layout = tb_plan_layout(trial->scene, trial->selection->count);
    pass p = {trial, tb_make_outcome(trial->scene)};
    tb_run_sweep(&(tb_run){.layout = &layout,
                           .selection = trial->selection,
                           .engine = trial->engine,
                           .threads = trial->threads,
                           .spool_folder = ".",
                           .take = take_piece,
                           .progress = show_progress,
                           .context = &p});
    tb_layout_free(&layout);
    return p.outcome;
}

tb_timing tb_time_trial(const tb_trial *trial, int repeats) {
    double *seconds = tb_allocate(2 * (size_t)repeats, sizeof *seconds), *cpu = seconds + repeats;
    for (int i = 0; i < repeats; i++) {
        double started = omp_get_wtime(), runs = 0;
        clock_t cpu_started = clock();
        while (seconds[i] < SHORTEST_REPEAT) {
            tb_outcome outcome = tb_run_trial(trial);
            tb_outcome_free(&outcome);
            runs++;
            seconds[i] = omp_get_wtime() - started;
        }
        seconds[i] /= runs;
        cpu[i] = (double)(clock() - cpu_started) / CLOCKS_PER_SEC / runs;
    }
    tb_timing timing = {.engine = trial->engine,
                        .threads = trial->threads,
                        .median = tb_quantile(seconds, repeats, 0.5),
                        .cpu = tb_quantile(cpu, repeats, 0.5)};
    timing.fastest = seconds[0];
    timing.slowest = seconds[repeats - 1];
    free(seconds);
    return timing;
}
