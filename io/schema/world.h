// The keys of `world`.
#ifndef TB_IO_SCHEMA_WORLD_H
#define TB_IO_SCHEMA_WORLD_H

#include "io/schema/material.h"

typedef struct {
    int friction, restitution; // tb_combine
} tb_combine_spec;

typedef struct {
    double enabled, speed, time;
} tb_sleep_spec;

typedef struct {
    tb_vec3 gravity;
    double rate, substeps, restitution_threshold, impact_threshold;
    double speed_limit, relative_speed_limit, max_spin, slow_time, slow_step, planar, order;
    const tb_node *material, *no_collision, *collides;
    tb_combine_spec combine;
    tb_surface contact;
    tb_sleep_spec sleep;
} tb_world_spec;

extern const tb_section TB_WORLD_SECTION;

#endif
