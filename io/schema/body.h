// The keys of bodies, and of the filters that choose among them.
#ifndef TB_IO_SCHEMA_BODY_H
#define TB_IO_SCHEMA_BODY_H

#include "io/schema/shape.h"

typedef struct {
    const tb_node *above, *inside;
    double gap;
} tb_place_spec;

typedef struct {
    int type; // tb_body_type
    tb_vec3 position, velocity, angular_velocity, center_of_mass, center_of_mass_offset, gravity;
    tb_rotation_spec rotation;
    double mass, density, inertia[6], damping, angular_damping, gravity_scale;
    double speed_limit, relative_speed_limit, max_spin, sensor, contact_events, ccd, asleep, enabled, local;
    tb_vec3 scale;
    tb_place_spec place;
    const tb_node *lock, *parent, *world, *layer, *collides, *overlaps;
    const tb_node *shape, *shapes, *material, *repeat, *condition, *color;
} tb_body_spec;

typedef struct {
    const tb_node *only, *skip, *layers, *skip_layers, *types, *mass;
} tb_filter_spec;

extern const tb_section TB_BODY_SECTION, TB_FILTER_SECTION;

#endif
