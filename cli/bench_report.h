// What `tumble bench` found for a scene, and its two forms on standard output.
#ifndef TB_CLI_BENCH_REPORT_H
#define TB_CLI_BENCH_REPORT_H

#include "analysis/bench/bench.h"

typedef struct {
    const char *path;
    long variants;
    int bodies, repeats;
    tb_timing timing;
    TB_ARRAY(tb_timing) scaling; // the chosen engine on one thread comes first
    tb_profile profile;
    tb_solver_error error;
    double earlier; // variant-steps a second in the file of --against, or NaN
} tb_bench_report;

// Variant-steps a second, if the sweep takes this long.
static inline double tb_bench_rate(const tb_bench_report *report, double seconds) {
    return report->profile.variant_steps / seconds;
}

void tb_print_bench_table(const tb_bench_report *report);
void tb_print_bench_json(const tb_bench_report *reports, int count);

#endif
