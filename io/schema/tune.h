// The keys of `tune`.
#ifndef TB_IO_SCHEMA_TUNE_H
#define TB_IO_SCHEMA_TUNE_H

#include "io/schema/schema.h"

typedef struct {
    double from, to, integer;
    int scale; // 1 for log
} tb_bounds_spec;

typedef struct {
    const tb_node *vary, *minimize, *maximize, *subject_to;
    double budget, population, near, seed;
} tb_tune_spec;

extern const tb_section TB_BOUNDS_SECTION, TB_TUNE_SECTION;

#endif
