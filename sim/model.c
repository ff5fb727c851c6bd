#include "sim/model.h"

#include <string.h>

void tb_model_free(tb_model *model) {
#define RELEASE(name) free(model->name.items);
    TB_MODEL_ARRAYS(RELEASE)
    *model = (tb_model){0};
}

void tb_copy_model(tb_model *to, const tb_model *from) {
    const tb_model kept = *to;
    *to = *from;
#define COPY(name)                                                                                           \
    to->name = kept.name;                                                                                    \
    TB_RESIZE(to->name, from->name.count);                                                                   \
    if (from->name.count)                                                                                    \
        memcpy(to->name.items, from->name.items, sizeof *to->name.items *(size_t)to->name.count);
    TB_MODEL_ARRAYS(COPY)
}

int tb_add_record(tb_model *model, const void *record, size_t size) {
    int first = model->records.count, end = first + (int)((size + sizeof(double) - 1) / sizeof(double));
    TB_RESIZE(model->records, end);
    memset(model->records.items + first, 0, sizeof(double) * (size_t)(end - first));
    if (record)
        memcpy(model->records.items + first, record, size);
    return first;
}

bool tb_descends_from(const tb_model *model, int body, tb_body_range ancestors) {
    while (body >= 0 && (body < ancestors.first || body >= ancestors.first + ancestors.count))
        body = model->bodies.items[body].made ? model->bodies.items[body].parent : -1;
    return body >= 0;
}

static bool is_named(const tb_model *model, int body, int first, int count) {
    for (int i = first; i < first + count; i++)
        if (tb_descends_from(model, body, model->filter_ranges.items[i]))
            return true;
    return false;
}

static bool accepts(const tb_model *model, int filter_index, const tb_shape *shape) {
    if (filter_index < 0)
        return filter_index == TB_EVERYTHING;
    const tb_filter *filter = &model->filters.items[filter_index];
    const tb_body *body = &model->bodies.items[shape->body];
    double mass = body->type == TB_DYNAMIC ? body->mass : INFINITY;
    unsigned type = shape->sensor ? TB_SENSOR_TYPE : body->type;
    return (filter->layers >> shape->layer & 1) && (filter->types >> type & 1) &&
           mass >= filter->least_mass && mass <= filter->most_mass &&
           (filter->only_count < 0 || is_named(model, shape->body, filter->first_only, filter->only_count)) &&
           !is_named(model, shape->body, filter->first_skipped, filter->skipped_count);
}

bool tb_accepts(const tb_model *model, int filter, int shape) {
    return accepts(model, filter, &model->shapes.items[shape]);
}

bool tb_accepts_body(const tb_model *model, int filter, int number) {
    const tb_body *body = &model->bodies.items[number];
    for (int i = 0; i < body->shape_count; i++)
        if (tb_accepts(model, filter, body->first_shape + i))
            return true;
    return !body->shape_count && accepts(model, filter, &(tb_shape){.body = number});
}

// The body that one rides on: itself, unless it follows a parent.
static int carrier_of(const tb_model *model, int body) {
    while (model->bodies.items[body].follows)
        body = model->bodies.items[body].parent;
    return body;
}

static bool are_joined(const tb_model *model, int a, int b) {
    uint64_t wanted = tb_pair_of_bodies(a, b);
    int low = 0, high = model->joined.count;
    while (low < high)
        if (model->joined.items[(low + high) / 2] < wanted)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low < model->joined.count && model->joined.items[low] == wanted;
}

void tb_end_passage(tb_model *model, int body, int other, tb_passage_reason reason) {
    int kept = 0;
    for (int i = 0; i < model->passages.count; i++) {
        const tb_passage *passage = &model->passages.items[i];
        if (passage->body != body || passage->other != other || passage->reason != reason)
            model->passages.items[kept++] = *passage;
    }
    model->passages.count = kept;
}

static bool passes_through(const tb_model *model, int body, int other_shape) {
    int other = model->shapes.items[other_shape].body;
    for (int i = 0; i < model->holds.count; i++) {
        const tb_hold *hold = &model->holds.items[i];
        if (hold->body == carrier_of(model, body) &&
            (hold->direct || tb_descends_from(model, other, (tb_body_range){hold->hand, 1})))
            return true;
    }
    for (int i = 0; i < model->passages.count; i++) {
        const tb_passage *passage = &model->passages.items[i];
        if (passage->body == carrier_of(model, body) &&
            tb_descends_from(model, other, (tb_body_range){passage->other, 1}))
            return true;
    }
    return model->bodies.items[body].shuns &&
           tb_accepts(model, model->bodies.items[body].shunned, other_shape);
}

bool tb_can_collide(const tb_model *model, int shape_a, int shape_b) {
    return (model->bodies.items[model->shapes.items[shape_a].body].type == TB_DYNAMIC ||
            model->bodies.items[model->shapes.items[shape_b].body].type == TB_DYNAMIC) &&
           tb_are_solid(model, shape_a, shape_b);
}

bool tb_are_solid(const tb_model *model, int shape_a, int shape_b) {
    const tb_shape *first = &model->shapes.items[shape_a], *second = &model->shapes.items[shape_b];
    const tb_body *a = &model->bodies.items[first->body], *b = &model->bodies.items[second->body];
    return a->present && b->present && a->world == b->world && !first->sensor && !second->sensor &&
           tb_accepts(model, first->filter, shape_b) && tb_accepts(model, second->filter, shape_a) &&
           !(tb_settings_of(model, a)->blocked[first->layer] >> second->layer & 1) &&
           carrier_of(model, first->body) != carrier_of(model, second->body) &&
           !are_joined(model, first->body, second->body) && !passes_through(model, first->body, shape_b) &&
           !passes_through(model, second->body, shape_a);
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
    const tb_settings *settings = tb_settings_of(model, &model->bodies.items[a->body]);
    double bounce_a = own_restitution(model, a), bounce_b = own_restitution(model, b);
    tb_surface surface = {
        .friction = combine(settings->friction_rule, materials[a->material].friction,
                            materials[b->material].friction),
        .restitution = isnan(bounce_a) || isnan(bounce_b)
                           ? tb_given_or(bounce_a, bounce_b)
                           : combine(settings->restitution_rule, bounce_a, bounce_b),
    };
    surface = overridden(surface, settings->contact);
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
