// Makes the models of a scene's variants. One thread uses one builder, which allocates nothing once warm.
#ifndef TB_IO_SCENE_BUILDER_H
#define TB_IO_SCENE_BUILDER_H

#include "io/scene/memo.h"
#include "io/scene/scene.h"
#include "sim/model.h"

// What a world gives the bodies that say nothing.
typedef struct {
    tb_world_spec spec;
    int material, collides;
} tb_world_defaults;

// A body that must turn out to have been made.
typedef struct {
    const tb_body_name *name;
    int body;
} tb_named_body;

typedef struct tb_builder {
    const tb_scene *scene;
    tb_problems *problems; // NULL once the scene has been checked
    tb_scene *loading;     // the scene, until then
    bool failed;           // in the latest variant
    long variant;
    tb_machine machine; // its variables are the latest variant's
    bool counting;      // the groups have no ranges yet, so bodies are only counted
    int *copies;        // that the latest variant has of each group
    unsigned *types;    // of those copies, a bit for each tb_body_type
    long iterations;
    int present, shapes; // bodies made; and while counting, their shapes
    int pool;            // of the entry at hand; see tb_body_group
    int spare;           // which of that pool's copies is being made, for an entry with loops; else 0
    tb_doubles masses, spec;
    tb_memo memo;
    TB_ARRAY(const struct tb_behavior_template *) behaviors; // that the model's were made from
    TB_ARRAY(tb_named_body) named;                           // by those
    TB_ARRAY(tb_vec3) scales;                                // of each body
    TB_ARRAY(tb_world_defaults) worlds;
    TB_ARRAY(const char *) material_names;
    TB_ARRAY(const void *) reported; // what a problem has been reported about, in any variant
} tb_builder;

tb_builder tb_make_builder(const tb_scene *scene, tb_problems *problems);
void tb_builder_free(tb_builder *builder);

// How many bodies an entry makes in the latest variant, apart from those of a pool.
int tb_count_copies(tb_builder *builder, const tb_body_entry *entry);

// Sets the variables alone.
void tb_evaluate_variant(tb_builder *builder, long variant);

// Sets the variables and the model, whose arrays are reused. Returns false if the variant is invalid.
bool tb_build_model(tb_builder *builder, long variant, tb_model *model);

// ---- For the parts of the builder ----

// Sets a spec from its form. Returns false if a value is invalid.
bool tb_fill(tb_builder *builder, const tb_form *form, void *spec);

// Reports a problem with a form's key, or with the form where it lacks that key, once for all variants.
// Returns false.
bool tb_refuse(tb_builder *builder, const tb_form *form, const char *key, const char *message);
void tb_caution(tb_builder *builder, const tb_form *form, const char *key, const char *message);

// Refuses the form's `rotation` if the spec is not one.
bool tb_build_rotation(tb_builder *builder, const tb_form *form, const tb_rotation_spec *spec,
                       tb_quat *rotation);

// The model's index of a material, which is added if it is inline.
int tb_build_material(tb_builder *builder, tb_model *model, tb_material_choice choice, int inherited);

// The same about any node.
bool tb_refuse_at(tb_builder *builder, const tb_node *node, const char *format, ...) TB_PRINTF(3, 4);

double tb_evaluate(tb_builder *builder, const tb_program *program);

// While the scene is loading: compiles a value that uses signals, with the present values of these counters.
tb_program tb_compile_with_signals(tb_builder *builder, const char *const counters[TB_MOST_COUNTERS],
                                   const tb_node *node, const char *path);

// The copies that a name stands for, whether or not this variant has them.
tb_body_range tb_build_range(tb_builder *builder, const tb_body_name *reference);

// The same where one is wanted. Of copies that are spawned, it is the first, or the one in the same family.
tb_body_range tb_build_single(tb_builder *builder, const tb_body_name *reference);

// One body that has been made. -1 for none, after an error, and while counting.
int tb_build_reference(tb_builder *builder, const tb_body_name *reference);

// The model's index of a filter.
int tb_build_filter(tb_builder *builder, tb_model *model, const tb_filter_template *from, int inherited);

// Makes body number `index`, and appends its shapes.
void tb_build_body(tb_builder *builder, tb_model *model, const tb_body_template *from, int index);

// Moves a body whose shapes are made to where its `place` says.
void tb_place_body(tb_builder *builder, tb_model *model, const tb_body_template *from, int index, double gap);

void tb_build_joint(tb_builder *builder, tb_model *model, const tb_body_entry *entry, int copy);
tb_probe tb_make_probe(tb_builder *builder, tb_model *model, const tb_probe_template *from);
void tb_build_probe(tb_builder *builder, tb_model *model, const tb_probe_template *from);

#endif
