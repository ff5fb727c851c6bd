// The keys of shapes.
#ifndef TB_IO_SCHEMA_SHAPE_H
#define TB_IO_SCHEMA_SHAPE_H

#include "io/schema/material.h"
#include "io/schema/rotation.h"
#include "sim/shape/shape.h"

// These are built as a box and a cylinder.
enum { TB_RECTANGLE = TB_SHAPE_TYPES, TB_CIRCLE };

typedef struct {
    double buoyancy_hull;
    int type; // tb_shape_type, or one of those
    int axis;
    double radius, length, tube, thickness, rounding, mass, density;
    double max_points, parts, convex, frame_rate;
    tb_vec3 size, normal, position, scale;
    const tb_node *points, *vertices, *triangles, *frames, *file, *fit, *node;
    tb_rotation_spec rotation;
    const tb_node *material, *layer, *collides;
    double sensor;
} tb_shape_spec;

extern const tb_section TB_SHAPE_SECTION;

#endif
