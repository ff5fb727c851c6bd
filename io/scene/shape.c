// The shapes of a model, from their templates.
#include "io/scene/shape.h"

#include "io/scene/builder.h"

void tb_prepare_shape(const tb_form_context *context, tb_scene *scene, tb_form *form,
                      const tb_shape_assets **assets) {
    (void)context;
    (void)scene;
    (void)form;
    *assets = NULL;
}

// Sets a shape's size, and returns the direction in which its own y axis points.
static tb_vec3 set_geometry(tb_shape *shape, const tb_shape_spec *spec, const tb_settings *settings) {
    shape->radius = tb_given_or(spec->radius, 0);
    switch (shape->type) {
    case TB_PLANE:
        return isnan(spec->normal.x) ? tb_up(settings) : spec->normal;
    case TB_BOX:
        shape->half = tb_scale(spec->size, 0.5);
        break;
    case TB_CAPSULE:
        shape->half.y = spec->length / 2;
        return tb_axis(spec->axis);
    default:
        break;
    }
    return tb_axis(1);
}

bool tb_build_shape(tb_builder *builder, tb_model *model, const struct tb_shape_template *from,
                    const tb_body_spec *body, tb_vec3 scale, int index, int material) {
    (void)scale;
    tb_shape_spec spec;
    tb_quat rotation;
    if (!tb_fill(builder, &from->form, &spec) ||
        !tb_build_rotation(builder, &from->form, &spec.rotation, &rotation))
        return false;
    tb_shape shape = {.type = spec.type,
                      .body = index,
                      .material = tb_build_material(builder, model, from->material, material)};
    tb_vec3 y_axis = set_geometry(&shape, &spec, &model->settings);
    if (!isnormal(tb_dot(y_axis, y_axis)))
        return tb_refuse(builder, &from->form, "normal", "a normal cannot be zero");
    if (shape.type == TB_PLANE && model->bodies.items[index].type == TB_DYNAMIC)
        return tb_refuse(builder, &from->form, "type",
                         "a plane cannot be dynamic; give its body 'type: static'");
    shape.place = (tb_transform){spec.position,
                                 tb_compose(rotation, tb_rotation_between(tb_axis(1), tb_normalize(y_axis)))};
    double density =
        tb_given_or(spec.density, tb_given_or(body->density, model->materials.items[shape.material].density));
    TB_PUSH(builder->masses, tb_given_or(spec.mass, density * tb_shape_volume(&shape)));
    TB_PUSH(model->shapes, shape);
    return true;
}
