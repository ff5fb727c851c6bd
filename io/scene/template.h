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

typedef struct tb_shape_template {
    tb_form form;
    tb_material_choice material;
    const tb_shape_assets *assets;
} tb_shape_template;

typedef struct {
    int copy; // the one copy that this is for, or -1 for all
    tb_form form;
    tb_material_choice material;
    TB_ARRAY(tb_shape_template) shapes;
} tb_body_template;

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
    bool broken;
} tb_body_entry;

typedef struct {
    int a, b;
    tb_form form;
} tb_pair_template;

typedef struct {
    tb_definition *definitions; // by variable
    tb_ints order;              // of the variables that are numbers: each after those that it reads
    tb_form top;
    tb_names material_names;
    TB_ARRAY(tb_form) materials;
    tb_material_choice world_material;
    TB_ARRAY(tb_pair_template) pairs;
    TB_ARRAY(tb_body_entry) entries;
    bool broken; // in its parameters, world or materials, so that no body can be made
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
