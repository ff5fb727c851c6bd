// The keys of `verify`.
#ifndef TB_IO_SCHEMA_VERIFY_H
#define TB_IO_SCHEMA_VERIFY_H

#include "io/schema/schema.h"

typedef struct {
    double atol, rtol;
} tb_tolerance_spec;

typedef struct {
    const tb_node *tolerance;
} tb_verify_spec;

extern const tb_section TB_TOLERANCE_SECTION, TB_VERIFY_SECTION;

#endif
