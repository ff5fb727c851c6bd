// An output file that appears under its name only when it is complete. Until then it has a hidden name in
// the same folder, and whatever had its name is untouched.
#ifndef TB_IO_RESULTS_OUTPUT_H
#define TB_IO_RESULTS_OUTPUT_H

#include "io/text/inputs.h"

typedef struct {
    const char *path, *folder;
    const char *temporary; // write to this
    int descriptor;
    tb_arena arena;
} tb_output;

typedef struct {
    const tb_inputs *inputs; // which are never replaced
    bool partial;            // only part of a sweep is run
    bool force;
    double bytes; // that it is expected to take
} tb_output_rules;

// Checks that results may be written there, and makes the temporary file. Returns false after an error.
// Either way, tb_output_discard must follow.
bool tb_output_begin(tb_output *output, const char *path, const tb_output_rules *rules,
                     tb_problems *problems);

// Starts what has been written so far on its way to the disk, so that the commit has little to wait for.
void tb_output_hint(const tb_output *output);

// Gives the temporary file another name, which must outlast the output. Returns an errno, or 0.
int tb_output_move(tb_output *output, const char *temporary);

// Makes a folder's names durable, on the file systems that can.
void tb_sync_folder(const char *path);

// Makes the file durable and gives it its name. Returns an errno, or 0.
int tb_output_commit(tb_output *output);

// Removes the temporary file if it is still there, and releases the rest.
void tb_output_discard(tb_output *output);

#endif
