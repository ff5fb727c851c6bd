// One body of a model, from its template.
#include "io/scene/builder.h"
#include "sim/shape/mass.h"

static tb_tensor given_inertia(const double *values) {
    double xy = tb_given_or(values[3], 0), xz = tb_given_or(values[4], 0), yz = tb_given_or(values[5], 0);
    return (tb_tensor){{{values[0], xy, xz}, {xy, values[1], yz}, {xz, yz, values[2]}}};
}

static void set_mass(tb_builder *builder, const tb_model *model, const tb_form *form,
                     const tb_body_spec *spec, tb_body *body) {
    // A body without shapes turns like a ball of this size, unless it gives its inertia.
    static const tb_shape STAND_IN = {.type = TB_SPHERE, .radius = 0.1, .place.rotation.w = 1};
    bool dynamic = body->type == TB_DYNAMIC;
    double sum = 0;
    for (int i = 0; i < body->shape_count; i++)
        sum += builder->masses.items[i];
    if (dynamic && !body->shape_count && isnan(spec->mass)) {
        tb_refuse(builder, form, "type", "a dynamic body needs a shape, or a mass");
        return;
    }
    tb_mass total = sum > 0 ? tb_combine_masses(model->shapes.items + body->first_shape,
                                                builder->masses.items, body->shape_count)
                            : tb_combine_masses(&STAND_IN, &(double){1}, 1);
    body->principal.position = tb_add(isnan(spec->center_of_mass.x) ? total.center : spec->center_of_mass,
                                      spec->center_of_mass_offset);
    if (!dynamic)
        return;
    body->mass = tb_given_or(spec->mass, sum);
    if (isnan(spec->inertia[0]))
        body->inertia =
            tb_scale(tb_principal_moments(total.inertia, &body->principal.rotation), body->mass / total.mass);
    else
        body->inertia = tb_principal_moments(given_inertia(spec->inertia), &body->principal.rotation);
    if (!(body->mass > 0 && body->inertia.x > 0 && body->inertia.y > 0 && body->inertia.z > 0))
        tb_refuse(builder, form, "inertia", "the mass and every principal moment of inertia must be above 0");
}

void tb_build_body(tb_builder *builder, tb_model *model, const tb_body_template *from, int index,
                   int world_material) {
    tb_body_spec spec;
    bool valid = tb_fill(builder, &from->form, &spec);
    tb_body *body = &model->bodies.items[index];
    *body = (tb_body){
        .present = true,
        .continuous = true,
        .collides = spec.collides != 0,
        .type = spec.type >= 0       ? (tb_body_type)spec.type
                : from->shapes.count ? TB_DYNAMIC
                                     : TB_STATIC,
        .start.position = spec.position,
        .principal.rotation = TB_NO_ROTATION,
        .velocity = spec.velocity,
        .spin = spec.angular_velocity,
        .gravity =
            tb_scale(isnan(spec.gravity.x) ? model->settings.gravity : spec.gravity, spec.gravity_scale),
        .damping = spec.damping,
        .angular_damping = spec.angular_damping,
        .first_shape = model->shapes.count,
    };
    valid = valid && tb_build_rotation(builder, &from->form, &spec.rotation, &body->start.rotation);
    int material = tb_build_material(builder, model, from->material, world_material);
    builder->masses.count = 0;
    for (int i = 0; i < from->shapes.count; i++)
        valid &= tb_build_shape(builder, model, &from->shapes.items[i], &spec, (tb_vec3){1, 1, 1}, index,
                                material);
    body->shape_count = model->shapes.count - body->first_shape;
    if (!valid || builder->failed)
        return;
    set_mass(builder, model, &from->form, &spec, body);
    if (body->type == TB_STATIC && tb_length(spec.velocity) + tb_length(spec.angular_velocity) > 0)
        tb_caution(builder, &from->form, tb_length(spec.velocity) > 0 ? "velocity" : "angular_velocity",
                   "this has no effect on a static body");
}
