// A file that is made from results, such as a report. It appears only when complete, and replaces nothing but
// an earlier one of its kind.
#ifndef TB_CLI_DERIVED_FILE_H
#define TB_CLI_DERIVED_FILE_H

#include "analysis/report/footage.h"
#include "cli/command.h"
#include "io/results/output.h"

typedef struct {
    const char *path;
    const char *kind;              // for messages: "a report"
    const char *mark;              // text that such a file has near its start
    const tb_arguments *arguments; // its operands are the inputs, and it may have --force; NULL for no checks
    tb_output output;
    FILE *stream;
} tb_derived_file;

// Opens the stream. Returns false after an error; otherwise tb_end_derived_file must follow.
bool tb_begin_derived_file(tb_derived_file *file, tb_problems *problems);

// Gives the file its name if it is `complete`, and else removes it. Returns whether it is now there.
bool tb_end_derived_file(tb_derived_file *file, bool complete, tb_problems *problems);

// Replaces any regular file with a text, once all of that is written. Returns false after an error.
bool tb_replace_with_text(const char *path, const tb_text *text, tb_problems *problems);

// Simulates variants again if the results have no trajectory, in scratch space beside the file. It comes
// before tb_begin_derived_file.
bool tb_ensure_trajectory(tb_derived_file *file, tb_showing *showing, const tb_ints *variants,
                          tb_problems *problems);

#endif
