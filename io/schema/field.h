// The keys of fields.
#ifndef TB_IO_SCHEMA_FIELD_H
#define TB_IO_SCHEMA_FIELD_H

#include "io/schema/body.h"
#include "sim/field/field.h"

extern const tb_section TB_FIELD_SECTION;

#endif
