// From a shape's keys to a model's shapes.
#ifndef TB_IO_SCENE_SHAPE_H
#define TB_IO_SCENE_SHAPE_H

#include "io/scene/form.h"

struct tb_builder;
struct tb_scene;
struct tb_shape_template;

// What a shape needs that is the same in every variant.
typedef struct tb_shape_assets tb_shape_assets;

// Makes the assets of a form that has just been compiled, or marks it broken.
void tb_prepare_shape(const tb_form_context *context, struct tb_scene *scene, tb_form *form,
                      const tb_shape_assets **assets);

// Appends one or more shapes of body `index` to the model, and their masses to the builder's. `scale` is the
// body's, along its own axes. Returns false if they are invalid.
bool tb_build_shape(struct tb_builder *builder, tb_model *model, const struct tb_shape_template *from,
                    const tb_body_spec *body, tb_vec3 scale, int index, int material);

#endif
