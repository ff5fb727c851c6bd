// Verdicts as JUnit XML: a suite for each subject, and a case for each check.
#ifndef TB_CLI_JUNIT_H
#define TB_CLI_JUNIT_H

#include "analysis/verdict.h"

// Refuses a path that holds anything but XML, so that a slip cannot replace a scene or results. `path` may be
// NULL.
bool tb_may_write_junit(const char *path, tb_problems *problems);

// Returns false after an error.
bool tb_write_junit(const tb_verdicts *verdicts, const char *command, const char *path,
                    tb_problems *problems);

#endif
