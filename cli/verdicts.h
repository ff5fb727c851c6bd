// Verdicts for people and for CI: on the terminal, as annotations under GitHub Actions, and as JUnit XML.
#ifndef TB_CLI_VERDICTS_H
#define TB_CLI_VERDICTS_H

#include "analysis/verdict.h"
#include "cli/command.h"

// Prints those from number `first` on. `quiet` prints only failures, to standard error.
void tb_print_verdicts(const tb_verdicts *verdicts, int first, bool quiet);

// Under GitHub Actions, marks the failures from number `first` on. Elsewhere it does nothing.
void tb_annotate_verdicts(const tb_verdicts *verdicts, int first, FILE *stream);

// These replace the file once the new one is complete. They return false after an error.
bool tb_write_junit(const tb_verdicts *verdicts, const char *command, const char *path,
                    tb_problems *problems);
bool tb_replace_with_text(const char *path, const tb_text *text, tb_problems *problems);

// Refuses a path for JUnit that holds anything but XML, so that a slip cannot replace a scene or results.
// `path` may be NULL.
bool tb_may_write_junit(const char *path, tb_problems *problems);

tb_exit tb_exit_for_verdicts(const tb_verdicts *verdicts);

#endif
