// The keys of `tune`.
#ifndef TB_IO_SCHEMA_TUNE_H
#define TB_IO_SCHEMA_TUNE_H

#include "io/schema/schema.h"

typedef struct {
    const tb_node *vary, *minimize, *maximize, *subject_to;
    double budget;
} tb_tune_spec;

extern const tb_section TB_TUNE_SECTION;

#endif
