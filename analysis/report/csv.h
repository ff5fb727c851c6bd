// The tables of a results file as CSV, in long form: a row for each sample of each body, or for each event.
#ifndef TB_ANALYSIS_REPORT_CSV_H
#define TB_ANALYSIS_REPORT_CSV_H

#include "io/results/reader.h"

#include <stdio.h>

// The groups that can be written, ending in NULL.
extern const char *const TB_CSV_TABLES[];

// Writes one variant's rows, or every variant's for -1, in bounded memory. Returns false after an error in
// the results; the caller checks the stream.
bool tb_write_csv_table(const tb_results *results, const char *name, long variant, FILE *file,
                        tb_problems *problems);

#endif
