// The verdict of one check, in words that serve a terminal, JUnit and an annotation alike.
#ifndef TB_ANALYSIS_VERDICT_H
#define TB_ANALYSIS_VERDICT_H

#include "io/text/problems.h"

// A noted check is a pass with something to tell. A broken one could not be made.
typedef enum {
    TB_CHECK_PASSED,
    TB_CHECK_NOTED,
    TB_CHECK_SKIPPED,
    TB_CHECK_FAILED,
    TB_CHECK_BROKEN
} tb_check_result;

typedef struct {
    const char *subject; // the file that was checked
    const char *name;
    tb_check_result result;
    const char *summary;
    TB_ARRAY(const char *) details; // each one line
    const char *file;               // to blame, or NULL for the subject
    int line;                       // or 0
} tb_verdict;

// All zeros is the empty list. Its arena owns all that the verdicts point to.
typedef struct {
    TB_ARRAY(tb_verdict *) list;
    tb_arena arena;
} tb_verdicts;

// Adds a verdict, which is a pass until tb_conclude says otherwise.
tb_verdict *tb_open_verdict(tb_verdicts *verdicts, const char *subject, const char *name);

// These apply to the latest verdict.
void tb_conclude(tb_verdicts *verdicts, tb_check_result result, const char *format, ...) TB_PRINTF(3, 4);
void tb_explain(tb_verdicts *verdicts, const char *format, ...) TB_PRINTF(2, 3);
void tb_blame(tb_verdicts *verdicts, tb_location where); // only the first place counts

// Adds a broken verdict that repeats the errors, so that JUnit and the annotations have them too.
void tb_record_errors(tb_verdicts *verdicts, const char *subject, const char *name,
                      const tb_problems *problems);

// The gravest result among the verdicts from number `first` on.
tb_check_result tb_worst_result(const tb_verdicts *verdicts, int first);

#endif
