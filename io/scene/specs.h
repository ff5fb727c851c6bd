// The structs that the schema's sections are read into. A number that the scene does not give, and that has
// no default, is NaN.
#ifndef TB_IO_SCENE_SPECS_H
#define TB_IO_SCENE_SPECS_H

#include "io/yaml/node.h"
#include "sim/model.h"

typedef struct {
    tb_quat quaternion;
    tb_vec3 axis, euler;
    double angle;
} tb_rotation_spec;

typedef struct {
    int friction, restitution; // tb_combine
} tb_combine_spec;

typedef struct {
    double enabled, speed, time;
} tb_sleep_spec;

typedef struct {
    tb_vec3 gravity;
    double rate, substeps, restitution_threshold, impact_threshold;
    const tb_node *material;
    tb_combine_spec combine;
    tb_surface contact;
    tb_sleep_spec sleep;
} tb_world_spec;

typedef struct {
    double duration, seed;
    tb_world_spec world;
    const tb_node *description, *extends, *parameters, *stop_when, *materials, *material_pairs, *bodies;
    const tb_node *sweep, *record, *measured, *metrics, *overall, *expect, *tune;
} tb_scene_spec;

typedef struct {
    const tb_node *between;
    tb_surface surface;
} tb_material_pair_spec;

typedef struct {
    int type; // tb_shape_type
    int axis;
    double radius, length, mass, density;
    tb_vec3 size, normal, position;
    tb_rotation_spec rotation;
    const tb_node *material;
} tb_shape_spec;

typedef struct {
    int type; // tb_body_type
    tb_vec3 position, velocity, angular_velocity, center_of_mass, center_of_mass_offset, gravity;
    tb_rotation_spec rotation;
    double mass, density, inertia[6], damping, angular_damping, gravity_scale, collides;
    const tb_node *shape, *shapes, *material, *repeat, *condition;
} tb_body_spec;

typedef struct {
    double enabled, min_speed, min_impulse;
} tb_impacts_spec;

typedef struct {
    double enabled, rate, trajectory, energy, joints, forces, compress;
    tb_impacts_spec impacts;
    const tb_node *bodies, *signals;
} tb_record_spec;

typedef struct {
    const tb_node *only, *skip, *types;
} tb_filter_spec;

typedef struct {
    const tb_node *file, *match, *body, *columns;
} tb_measured_spec;

typedef struct {
    const tb_node *value, *repeat, *condition;
} tb_metric_spec;

typedef struct {
    double from, to, count, step;
    int scale; // 1 for log
} tb_range_spec;

typedef struct {
    const tb_node *grid, *zip, *cases, *table;
    double trials;
} tb_sweep_block_spec;

typedef struct {
    const tb_node *file, *skip;
} tb_table_spec;

typedef struct {
    const tb_node *vary, *minimize, *maximize, *subject_to;
    double budget;
} tb_tune_spec;

#endif
