// The keys of bodies, and of the filters that choose among them.
#ifndef TB_IO_SCHEMA_BODY_H
#define TB_IO_SCHEMA_BODY_H

#include "io/schema/shape.h"

typedef struct {
    int type; // tb_body_type
    tb_vec3 position, velocity, angular_velocity, center_of_mass, center_of_mass_offset, gravity;
    tb_rotation_spec rotation;
    double mass, density, inertia[6], damping, angular_damping, gravity_scale, collides;
    const tb_node *shape, *shapes, *material, *repeat, *condition, *color;
} tb_body_spec;

typedef struct {
    const tb_node *only, *skip, *types;
} tb_filter_spec;

extern const tb_section TB_BODY_SECTION, TB_FILTER_SECTION;

#endif
