// The parts of `run --resume` that speak to the user. io/results/journal.h has the mechanism.
#ifndef TB_CLI_RESUME_H
#define TB_CLI_RESUME_H

#include "cli/setup.h"
#include "io/results/provenance.h"

// A sentence that ends in this run's command with --resume, quoted for a shell.
const char *tb_how_to_resume(tb_arguments *arguments);

// Reports the failures in finished results, and returns the status with which their run ended.
tb_exit tb_report_finished(const char *path, tb_problems *problems);

// Checks that finished results are those of this run. Returns the status with which that run ended.
tb_exit tb_confirm_finished(const tb_setup *setup, const char *path, const tb_provenance *provenance,
                            tb_problems *problems);

#endif
