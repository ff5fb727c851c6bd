// The keys of shapes.
#ifndef TB_IO_SCHEMA_SHAPE_H
#define TB_IO_SCHEMA_SHAPE_H

#include "io/schema/material.h"
#include "io/schema/rotation.h"

typedef struct {
    int type; // tb_shape_type
    int axis;
    double radius, length, mass, density;
    tb_vec3 size, normal, position;
    tb_rotation_spec rotation;
    const tb_node *material, *layer, *collides;
    double sensor;
} tb_shape_spec;

extern const tb_section TB_SHAPE_SECTION;

#endif
