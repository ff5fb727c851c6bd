// Turns pieces into a finished results file, and says what came of them. `run` and `merge` differ only in
// where their pieces come from.
#ifndef TB_CLI_JOB_H
#define TB_CLI_JOB_H

#include "analysis/run/outcome.h"
#include "cli/console.h"
#include "cli/setup.h"
#include "io/results/output.h"
#include "io/results/writer.h"

// A digest of the source that this program was built from.
extern const char TB_ENGINE_DIGEST[];

// Start with {.setup = ...}.
typedef struct {
    const tb_setup *setup;
    tb_output output;
    tb_writer *writer;
    tb_outcome outcome;
    tb_progress progress;
    tb_text warning; // the first that a piece carries
} tb_results_job;

// Checks that the results may be written there, where a draft of them already takes `draft_bytes`. Returns
// false after an error.
bool tb_job_begin_output(tb_results_job *job, const char *path, const tb_inputs *inputs, double draft_bytes,
                         tb_problems *problems);

void tb_job_start(tb_results_job *job);

// Returns false once writing has failed.
bool tb_job_take(tb_results_job *job, tb_piece *piece);

// Closes the file, which is `whole` if every piece was taken. Returns an errno, or 0.
int tb_job_close(tb_results_job *job, bool whole, tb_problems *problems);

// Prints the summary of a committed output after `headline`, and reports the failures.
tb_exit tb_job_conclude(const tb_results_job *job, const char *headline, tb_problems *problems);

void tb_job_free(tb_results_job *job);

#endif
