// The files that `tune` writes: the best values as a scene, and every candidate as results.
#ifndef TB_CLI_TUNE_FILES_H
#define TB_CLI_TUNE_FILES_H

#include "analysis/tune/candidates.h"
#include "cli/command.h"

typedef struct {
    const tb_arguments *arguments;
    const tb_scorer *scorer;
    const tb_history *history;
    bool silent;
} tb_tuning_files;

// Writes the file that the option "write" or "output" names, if it was given. A rehearsal only checks that it
// could. Returns false after an error.
bool tb_save_tuning_file(const tb_tuning_files *files, const char *option, bool rehearsal,
                         tb_problems *problems);

#endif
