// The tables of a results file that have a row for each thing that happened.
#ifndef TB_IO_RESULTS_ROW_FORMATS_H
#define TB_IO_RESULTS_ROW_FORMATS_H

#include "io/results/piece.h"
#include "io/results/row_table.h"

typedef struct {
    int64_t variant;
    const char *message;
} tb_failure_row;

extern const tb_row_format TB_IMPACT_FORMAT, TB_EVENT_FORMAT, TB_PRINT_FORMAT, TB_FAILURE_FORMAT;

static inline bool tb_may_print(const tb_scene *scene) {
    return tb_find_name(&scene->event_kinds, "print") >= 0;
}

#endif
