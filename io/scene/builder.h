// Makes the models of a scene's variants. One thread uses one builder, which allocates nothing once warm.
#ifndef TB_IO_SCENE_BUILDER_H
#define TB_IO_SCENE_BUILDER_H

#include "io/scene/scene.h"
#include "sim/model.h"

typedef struct tb_builder {
    const tb_scene *scene;
    tb_problems *problems; // NULL once the scene has been checked
    bool failed;           // in the latest variant
    long variant;
    tb_machine machine; // its variables are the latest variant's
    bool counting;      // the groups have no ranges yet, so bodies are only counted
    int *copies;        // that the latest variant has of each group
    unsigned *types;    // of those copies, a bit for each tb_body_type
    long iterations;
    int present, shapes; // bodies made; and while counting, their shapes
    tb_doubles masses;
    TB_ARRAY(const char *) material_names;
    TB_ARRAY(const void *) reported; // what a problem has been reported about, in any variant
} tb_builder;

tb_builder tb_make_builder(const tb_scene *scene, tb_problems *problems);
void tb_builder_free(tb_builder *builder);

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

// Makes body number `index`, and appends its shapes.
void tb_build_body(tb_builder *builder, tb_model *model, const tb_body_template *body, int index,
                   int world_material);

#endif
