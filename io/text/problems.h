// Errors and warnings as values, each with the place in the input that it is about.
#ifndef TB_IO_TEXT_PROBLEMS_H
#define TB_IO_TEXT_PROBLEMS_H

#include "io/text/names.h"
#include "io/text/text.h"

// A file, or the text of an option.
typedef struct {
    const char *path; // as messages show it
    const char *text; // UTF-8
    size_t length;
    bool is_option;
} tb_source;

typedef struct {
    const tb_source *source; // NULL for nowhere in particular
    int line, column;        // from 1; 0 for the whole source
} tb_location;

#define TB_NOWHERE ((tb_location){0})

typedef enum { TB_NOTE, TB_WARNING, TB_ERROR } tb_severity;

typedef struct {
    tb_severity severity;
    const char *path; // NULL for nowhere
    int line, column;
    const char *excerpt; // the line, or part of a long one; NULL for none
    int caret;           // characters into the excerpt
    const char *message;
} tb_problem;

// All zeros is the empty list. Problems keep copies of what they quote, and outlive their sources.
typedef struct {
    TB_ARRAY(tb_problem) list;
    int errors;         // counts every report, so a caller can tell whether its own work added any
    int omitted;        // distinct problems beyond the most that are kept
    bool system_failed; // the fault is the system's, not the input's
    tb_names seen;
    tb_arena arena;
} tb_problems;

// A problem that is already in the list is not added again.
void tb_vreport(tb_problems *problems, tb_severity severity, tb_location where, const char *format,
                va_list arguments) TB_PRINTF(4, 0);
void tb_report(tb_problems *problems, tb_severity severity, tb_location where, const char *format, ...)
    TB_PRINTF(4, 5);

// These return false, for the caller to pass on.
bool tb_error(tb_problems *problems, tb_location where, const char *format, ...) TB_PRINTF(3, 4);
bool tb_system_error(tb_problems *problems, const char *format, ...) TB_PRINTF(2, 3);

void tb_problems_free(tb_problems *problems);

#endif
