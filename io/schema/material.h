// The keys of materials.
#ifndef TB_IO_SCHEMA_MATERIAL_H
#define TB_IO_SCHEMA_MATERIAL_H

#include "io/schema/schema.h"
#include "sim/model.h"

typedef struct {
    const tb_node *between;
    tb_surface surface;
} tb_material_pair_spec;

extern const tb_section TB_MATERIAL_SECTION, TB_MATERIAL_PAIR_SECTION;

#endif
