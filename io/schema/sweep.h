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
    const tb_node *uniform, *log_uniform, *normal, *within, *choice;
} tb_distribution_spec;

typedef enum { TB_SOBOL, TB_LATIN, TB_RANDOM, TB_SALTELLI } tb_sample_method;

typedef struct {
    int method;
    double count, seed;
    const tb_node *of;
} tb_sample_spec;

typedef struct {
    const tb_node *grid, *zip, *cases, *table, *sample;
    double trials;
} tb_sweep_block_spec;

extern const tb_section TB_RANGE_SECTION, TB_TABLE_SECTION, TB_DISTRIBUTION_SECTION, TB_SAMPLE_SECTION,
    TB_SWEEP_BLOCK_SECTION;

#endif
