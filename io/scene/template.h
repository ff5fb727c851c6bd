// A template is a scene compiled for one combination of the sweep's choices. Making a variant's model from
// it is copying structs and running a few small programs.
#ifndef TB_IO_SCENE_TEMPLATE_H
#define TB_IO_SCENE_TEMPLATE_H

#include "io/scene/shape.h"

typedef struct tb_scene tb_scene;

enum { TB_MOST_COUNTERS = 8 };

// The variables that programs read. Parameters follow these, then swept numbers, then measures.
enum {
    TB_STREAM = 1,
    TB_SEED,
    TB_DURATION,
    TB_VARIANT, // these two are for measures only
    TB_STATUS,
    TB_FIRST_COUNTER,
    TB_FIRST_PARAMETER = TB_FIRST_COUNTER + TB_MOST_COUNTERS
};

// The seed, the duration or a parameter.
typedef struct {
    const tb_node *node;
    enum { TB_UNCOMPILED, TB_COMPILING, TB_IS_NUMBER, TB_IS_OTHER, TB_IS_BROKEN } state;
    tb_program program; // of a number
    tb_dimension dimension;
    TB_ARRAY(tb_program) components; // of a list of numbers
} tb_definition;

typedef struct {
    int named;          // its number among the named materials, or -1
    const tb_form *own; // an inline material. With neither, it is inherited.
} tb_material_choice;

// A body, or copies of one, by name: `ball`, `link_3`, `link_(i + 1)` or `link`.
typedef struct {
    const tb_node *node; // NULL for none
    const char *path, *name;
    tb_program index; // empty for none
    int group;
} tb_body_name;

typedef TB_ARRAY(tb_body_name) tb_body_names;

typedef struct {
    const tb_node *node;    // NULL where it is inherited
    tb_program all_or_none; // for `true` and `false`; else empty
    bool names_only;
    tb_body_names only, skip;
    uint64_t layers;
    unsigned types;
    tb_program masses[2]; // empty for any
} tb_filter_template;

typedef TB_ARRAY(struct tb_behavior_template *) tb_behavior_templates;

typedef struct tb_shape_template {
    unsigned number; // among all of the scene's
    int layer;       // -1 for the body's
    tb_filter_template collides;
    tb_form form;
    tb_material_choice material;
    const tb_shape_assets *assets;
} tb_shape_template;

typedef struct {
    int copy; // the one copy that this is for, or -1 for all
    tb_form form;
    tb_material_choice material;
    TB_ARRAY(tb_shape_template) shapes;
    tb_body_name parent, above, inside;
    tb_filter_template collides, overlaps;
    int layer;
    int world; // as in tb_body, or -1 for its parent's
    unsigned locks;
    tb_behavior_templates traits;
    bool steered; // a trait moves it, so it is kinematic
} tb_body_template;

typedef struct {
    tb_form form;
    tb_body_name a, b;
    tb_program limits[2];     // empty for none
    const tb_node *goal_node; // the motor's speed or target
    tb_program goal;          // empty where that reads signals
    tb_ints steerings;        // then for each copy, 1 + its place among the scene's, or 0
    const char *counters[TB_MOST_COUNTERS];
} tb_joint_template;

typedef struct {
    tb_form form;
    int group;
    tb_body_name frame, body;
    tb_filter_template hits;
    tb_shape_template shape;
} tb_probe_template;

typedef struct {
    tb_form form; // unused for the root, which is part of the top level
    tb_material_choice material;
    tb_filter_template collides;
    uint64_t blocked[TB_MOST_LAYERS];
} tb_world_template;

typedef struct {
    const tb_node *node;
    tb_program count;
} tb_loop;

typedef struct {
    const tb_node *node;
    int group;
    TB_ARRAY(tb_loop) loops;
    tb_program condition;              // empty for none
    TB_ARRAY(tb_body_template) bodies; // the general one first
    tb_joint_template *joint;          // in place of those, for an entry of `joints`
    bool broken;
} tb_body_entry;

typedef struct {
    int a, b;
    tb_form form;
} tb_pair_template;

// Something that spawns copies of a body.
typedef struct {
    int group;
    const tb_node *node; // its action or script; NULL for debris
    int breaker;         // for debris: the group that leaves it
    int most;            // that a script makes
} tb_spawner;

typedef struct {
    tb_definition *definitions; // by variable
    tb_ints order;              // of the variables that are numbers: each after those that it reads
    tb_form top;
    tb_names material_names;
    TB_ARRAY(tb_form) materials;
    tb_names world_names;
    TB_ARRAY(tb_world_template) worlds; // the root first
    TB_ARRAY(tb_pair_template) pairs;
    TB_ARRAY(tb_body_entry) entries, joints; // a body comes after those that it is placed by
    TB_ARRAY(tb_probe_template) probes;
    tb_behavior_templates behaviors; // the scene's own
    TB_ARRAY(tb_spawner) spawners;
    unsigned deeds; // a bit for each tb_deed_type that anything can do
    bool broken;    // in its parameters, world or materials, so that no body can be made
} tb_template;

// The names that a scene's values can use: parameters, the seed, the duration and repeat counters.
typedef struct {
    tb_form_scope form;
    tb_scene *scene;
    tb_template *owner;
    tb_problems *problems;
    const char *counters[TB_MOST_COUNTERS];
    int counter_count;
    int depth; // of parameters that wait for others
} tb_value_scope;

tb_value_scope tb_make_value_scope(tb_scene *scene, tb_template *owner, tb_problems *problems);

// The variable of a parameter, the seed or the duration; 0 for any other name.
int tb_variable_named(const tb_scene *scene, const char *name);

// Compiles the definitions of the seed, the duration and the parameters in a document.
void tb_compile_definitions(tb_value_scope *scope, const tb_node *document);

// Compiles one of the scene's templates, and adds any new groups of bodies to the scene.
void tb_compile_template(tb_scene *scene, int index, tb_problems *problems);

#endif
