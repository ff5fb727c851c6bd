// The keys of a rotation.
#ifndef TB_IO_SCHEMA_ROTATION_H
#define TB_IO_SCHEMA_ROTATION_H

#include "io/schema/schema.h"
#include "sim/base/vector.h"

typedef struct {
    tb_quat quaternion;
    tb_vec3 axis, euler;
    double angle;
} tb_rotation_spec;

extern const tb_section TB_ROTATION_SECTION;

#endif
