// The keys of `verify`.
#ifndef TB_IO_SCHEMA_VERIFY_H
#define TB_IO_SCHEMA_VERIFY_H

#include "io/schema/schema.h"

typedef struct {
    const tb_node *tolerance;
} tb_verify_spec;

extern const tb_section TB_VERIFY_SECTION;

#endif
