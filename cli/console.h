// Standard error: problems and the progress bar. Also the ways in which the program ends early.
#ifndef TB_CLI_CONSOLE_H
#define TB_CLI_CONSOLE_H

#include "io/text/problems.h"

// Prints the problems in the order of their lines, and empties the list. `quiet` leaves out all but errors.
void tb_print_problems(tb_problems *problems, bool quiet);

// Seconds from some fixed moment.
double tb_now(void);

typedef struct {
    double total, started, drawn;
    bool enabled, visible;
} tb_progress;

// It shows only on a terminal, and only once a run has taken a moment.
tb_progress tb_start_progress(double total_variants, bool quiet);
void tb_show_progress(tb_progress *progress, double done);
void tb_end_progress(tb_progress *progress);

// Ends the program with 128 + the signal's number on SIGINT, SIGTERM and SIGHUP.
void tb_handle_signals(void);

// A file to remove if a signal or a lack of memory ends the program. NULL for none.
void tb_remove_if_aborted(const char *path);

// What to tell the user then, such as how to go on. NULL for nothing.
void tb_say_if_aborted(const char *advice);

#endif
