// Verdicts for people and for CI: on the terminal, and as annotations under GitHub Actions.
#ifndef TB_CLI_VERDICTS_H
#define TB_CLI_VERDICTS_H

#include "analysis/verdict.h"
#include "cli/command.h"

// Prints those from number `first` on. `quiet` prints only failures, to standard error.
void tb_print_verdicts(const tb_verdicts *verdicts, int first, bool quiet);

// Under GitHub Actions, marks the failures from number `first` on. Elsewhere it does nothing.
void tb_annotate_verdicts(const tb_verdicts *verdicts, int first, FILE *stream);

tb_exit tb_exit_for_verdicts(const tb_verdicts *verdicts);

#endif
