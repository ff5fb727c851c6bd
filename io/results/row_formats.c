#include "io/results/row_formats.h"

#define COLUMN(row, name, type, unit)                                                                        \
    { #name, unit, TB_##type##_COLUMN, offsetof(row, name) }
#define FORMAT(group, axis, row, columns)                                                                    \
    { group, axis, sizeof(row), columns, TB_COUNT(columns) }

static const tb_row_column IMPACT_COLUMNS[] = {
    COLUMN(tb_impact_row, variant, INT64, "1"),    COLUMN(tb_impact_row, time, NUMBER, "s"),
    COLUMN(tb_impact_row, body_a, INT32, "1"),     COLUMN(tb_impact_row, body_b, INT32, "1"),
    COLUMN(tb_impact_row, impulse, NUMBER, "N*s"), COLUMN(tb_impact_row, friction_impulse, NUMBER, "N*s"),
    COLUMN(tb_impact_row, speed, NUMBER, "m/s"),   COLUMN(tb_impact_row, point, VECTOR, "m"),
    COLUMN(tb_impact_row, normal, VECTOR, "1"),    COLUMN(tb_impact_row, local_point, VECTOR, "m"),
};
static const tb_row_column EVENT_COLUMNS[] = {
    COLUMN(tb_event_row, variant, INT64, "1"), COLUMN(tb_event_row, time, NUMBER, "s"),
    COLUMN(tb_event_row, kind, INT32, "1"),    COLUMN(tb_event_row, body, INT32, "1"),
    COLUMN(tb_event_row, other, INT32, "1"),   COLUMN(tb_event_row, by, INT32, "1"),
    COLUMN(tb_event_row, value, NUMBER, ""),   COLUMN(tb_event_row, point, VECTOR, "m"),
};
static const tb_row_column PRINT_COLUMNS[] = {COLUMN(tb_print_row, variant, INT64, "1"),
                                              COLUMN(tb_print_row, time, NUMBER, "s"),
                                              COLUMN(tb_print_row, text, LINE, "")};
static const tb_row_column FAILURE_COLUMNS[] = {COLUMN(tb_failure_row, variant, INT64, "1"),
                                                COLUMN(tb_failure_row, message, TEXT, "")};

const tb_row_format TB_IMPACT_FORMAT = FORMAT("impacts", "impact", tb_impact_row, IMPACT_COLUMNS);
const tb_row_format TB_EVENT_FORMAT = FORMAT("events", "event", tb_event_row, EVENT_COLUMNS);
const tb_row_format TB_PRINT_FORMAT = FORMAT("prints", "print", tb_print_row, PRINT_COLUMNS);
const tb_row_format TB_FAILURE_FORMAT = FORMAT("failures", "failure", tb_failure_row, FAILURE_COLUMNS);
