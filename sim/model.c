#include "sim/model.h"

void tb_model_free(tb_model *model) {
    free(model->bodies.items);
    free(model->shapes.items);
    free(model->materials.items);
    free(model->material_pairs.items);
    *model = (tb_model){0};
}

bool tb_can_collide(const tb_model *model, int shape_a, int shape_b) {
    const tb_body *a = &model->bodies.items[model->shapes.items[shape_a].body];
    const tb_body *b = &model->bodies.items[model->shapes.items[shape_b].body];
    return a != b && a->collides && b->collides && (a->type == TB_DYNAMIC || b->type == TB_DYNAMIC);
}

static double combine(tb_combine rule, double a, double b) {
    switch (rule) {
    case TB_MINIMUM:
        return tb_min(a, b);
    case TB_MAXIMUM:
        return tb_max(a, b);
    case TB_AVERAGE:
        return (a + b) / 2;
    case TB_GEOMETRIC_MEAN:
        return sqrt(a * b);
    default:
        return a * b;
    }
}

// NaN for a shape that leaves the bounce to its partner.
static double own_restitution(const tb_model *model, const tb_shape *shape) {
    const tb_material *material = &model->materials.items[shape->material];
    if (model->bodies.items[shape->body].type == TB_DYNAMIC)
        return tb_given_or(material->restitution, 0);
    return tb_given_or(material->static_restitution, material->restitution);
}

static tb_surface overridden(tb_surface surface, tb_surface by) {
    return (tb_surface){tb_given_or(by.friction, surface.friction),
                        tb_given_or(by.restitution, surface.restitution)};
}

tb_surface tb_pair_surface(const tb_model *model, int shape_a, int shape_b) {
    const tb_shape *a = &model->shapes.items[shape_a], *b = &model->shapes.items[shape_b];
    const tb_material *materials = model->materials.items;
    double bounce_a = own_restitution(model, a), bounce_b = own_restitution(model, b);
    tb_surface surface = {
        .friction = combine(model->settings.friction_rule, materials[a->material].friction,
                            materials[b->material].friction),
        .restitution = isnan(bounce_a) || isnan(bounce_b)
                           ? tb_given_or(bounce_a, bounce_b)
                           : combine(model->settings.restitution_rule, bounce_a, bounce_b),
    };
    surface = overridden(surface, model->settings.contact);
    for (int i = 0; i < model->material_pairs.count; i++) {
        const tb_material_pair *pair = &model->material_pairs.items[i];
        if ((pair->a == a->material && pair->b == b->material) ||
            (pair->a == b->material && pair->b == a->material))
            surface = overridden(surface, pair->surface);
    }
    return surface;
}

tb_vec3 tb_up(const tb_settings *settings) {
    return tb_length(settings->gravity) > 0 ? tb_normalize(tb_subtract((tb_vec3){0, 0, 0}, settings->gravity))
                                            : tb_axis(1);
}
