// A report: one HTML file that holds the results as data, and the page in page/ that draws them.
//
// plan.c decides what goes in; report.c, table.c, replay.c and fittings.c write it.
// page/src/data.ts describes the data.
#ifndef TB_ANALYSIS_REPORT_REPORT_H
#define TB_ANALYSIS_REPORT_REPORT_H

#include "analysis/query.h"
#include "analysis/report/footage.h"

#include <stdint.h>
#include <stdio.h>

// Near the start of every report.
#define TB_REPORT_MARK "<meta name=\"generator\" content=\"tumble"

// The numbers that all replays share, and the fewest samples that are worth showing.
enum { TB_REPLAY_NUMBERS = 1200000, TB_FEWEST_REPLAY_SAMPLES = 100 };

// The columns that every table of variants starts with.
enum { TB_VARIANT_COLUMN, TB_STATUS_COLUMN };

typedef struct {
    tb_texts paths;       // one, or two to compare
    const char *variants; // a list of those to replay whatever else is, or NULL
    long replays;         // how many others at most
} tb_report_request;

typedef struct {
    tb_showing showing;
    tb_variant_table table;
    uint64_t *hashes; // only in a comparison
    tb_ints replayed; // the numbers of the variants
} tb_report_side;

typedef struct {
    int row;
    const char *reason;
} tb_report_pick;

typedef struct {
    tb_report_side sides[2];
    int side_count;
    int *counterparts; // in a comparison: for each row of the first side its row in the second, or -1
    int objective;     // the column that a tuning optimised, or -1
    bool maximized;
    TB_ARRAY(tb_report_pick) picks; // the rows to replay, the most telling first
    tb_arena arena;
} tb_report_plan;

// Returns false after an error. Either way, tb_report_plan_free must follow.
bool tb_plan_report(tb_report_plan *plan, const tb_report_request *request, tb_problems *problems);
void tb_report_plan_free(tb_report_plan *plan);

// Whether the sweep sets this column, as against its following from others or being constant.
bool tb_is_swept_column(const tb_report_side *side, int column);

// Whether a row of the first side has a counterpart with another hash.
bool tb_row_differs(const tb_report_plan *plan, int row);

// Each side's `replayed` variants must have trajectories by now. `page` is its styles and script. Returns
// false after an error; the caller checks the stream.
bool tb_write_report(const tb_report_plan *plan, const char *page, FILE *file, tb_problems *problems);

#endif
