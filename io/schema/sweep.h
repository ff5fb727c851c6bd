// The keys of `sweep`.
#ifndef TB_IO_SCHEMA_SWEEP_H
#define TB_IO_SCHEMA_SWEEP_H

#include "io/schema/schema.h"

typedef struct {
    double from, to, count, step;
    int scale; // 1 for log
} tb_range_spec;

typedef struct {
    const tb_node *file, *skip;
} tb_table_spec;

typedef struct {
    const tb_node *grid, *zip, *cases, *table;
    double trials;
} tb_sweep_block_spec;

extern const tb_section TB_RANGE_SECTION, TB_TABLE_SECTION, TB_SWEEP_BLOCK_SECTION;

#endif
