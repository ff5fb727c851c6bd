// What `tumble tune` prints.
#ifndef TB_CLI_TUNE_REPORT_H
#define TB_CLI_TUNE_REPORT_H

#include "analysis/tune/search.h"

typedef struct {
    const tb_optimiser *search;
    long held_out; // variants that were scored and not fitted; 0 for none
    tb_score holdout;
    bool interrupted;
    double seconds;
} tb_tuning_report;

void tb_print_tuning_table(const tb_tuning_report *report);
void tb_print_tuning_json(const tb_tuning_report *report);

// How many candidates were invalid, failed or gave NaN.
int tb_count_failed_candidates(const tb_history *history);

#endif
