#include "io/scene/warnings.h"

#include "io/scene/builder.h"
#include "sim/collide/distance.h"

#include <string.h>

typedef enum {
    UNSUPPORTED,
    OVERLAP,
    CANNOT_COLLIDE,
    NO_BOUNCE,
    NO_GRIP,
    SQUARED,
    MASS_RATIO,
    CENTIMETRES,
    MISTAKES
} mistake;

typedef struct {
    const tb_scene *scene;
    tb_problems *problems;
    const tb_model *model, *first; // the variant at hand, and variant 0
    bool given[MISTAKES];
} adviser;

static const tb_body *owner_of(const adviser *a, int shape) {
    return &a->model->bodies.items[a->model->shapes.items[shape].body];
}
static const char *name_of(const adviser *a, int shape) {
    return a->scene->body_names[a->model->shapes.items[shape].body];
}

// Points at the entry of the shape's body.
TB_PRINTF(4, 5) static void warn(adviser *a, mistake kind, int shape, const char *format, ...) {
    if (a->given[kind])
        return;
    a->given[kind] = true;
    va_list arguments;
    va_start(arguments, format);
    tb_vreport(a->problems, TB_WARNING,
               tb_find_bodies(a->scene, name_of(a, shape), &(tb_body_range){0})->where, format, arguments);
    va_end(arguments);
}

static double extent_along(const adviser *a, int shape, tb_vec3 direction) {
    const tb_shape *s = &a->model->shapes.items[shape];
    return tb_shape_reach(s, owner_of(a, shape)->start, direction) +
           tb_shape_reach(s, owner_of(a, shape)->start, tb_scale(direction, -1));
}

static bool falls_freely(const tb_body *body) {
    return body->type == TB_DYNAMIC && !body->jointed && !(body->locks & 7 & ~4U) &&
           tb_length(body->gravity) > 0;
}

static void check_support(adviser *a) {
    const tb_model *model = a->model;
    tb_ints fixed = {0};
    int faller = -1;
    for (int i = 0; i < model->shapes.count; i++)
        if (owner_of(a, i)->type != TB_DYNAMIC && !model->shapes.items[i].sensor)
            TB_PUSH(fixed, i);
    for (int i = 0; i < model->shapes.count; i++) {
        const tb_shape *shape = &model->shapes.items[i];
        if (!falls_freely(owner_of(a, i)) || shape->sensor)
            continue;
        bool lands = false, named = strstr(name_of(a, i), "floor") || strstr(name_of(a, i), "ground");
        for (int k = 0; k < fixed.count && !lands; k++)
            lands = tb_can_collide(model, i, fixed.items[k]);
        faller = faller < 0 ? i : faller;
        if (!fixed.count &&
            (named || (model->bodies.count > 1 &&
                       extent_along(a, i, tb_axis(0)) > 8 * extent_along(a, i, tb_up(&model->settings)))))
            warn(a, UNSUPPORTED, i,
                 "'%s' looks like a floor, but it is dynamic and will fall; give it 'type: static'",
                 name_of(a, i));
        if (fixed.count && !lands && shape->filter != TB_NOTHING && owner_of(a, i)->shape_count == 1)
            warn(a, CANNOT_COLLIDE, i,
                 "'%s' cannot collide with '%s' or any other static body, and will fall through; check "
                 "layers, filters and worlds",
                 name_of(a, i), name_of(a, fixed.items[0]));
    }
    if (!fixed.count && faller >= 0)
        warn(a, UNSUPPORTED, faller,
             "'%s' has nothing to land on; add a static body, such as {type: static, shape: {type: plane}}",
             name_of(a, faller));
    free(fixed.items);
}

static void check_size(adviser *a, int shape) {
    const tb_body *body = owner_of(a, shape);
    double width = 2 * tb_shape_thickness(&a->model->shapes.items[shape]),
           volume = tb_shape_volume(&a->model->shapes.items[shape]);
    if (body->type == TB_DYNAMIC && (width >= 20 || (width > 2 && body->mass < 0.5 * volume)))
        warn(a, CENTIMETRES, shape,
             "'%s' is %.4g m across and weighs %.3g kg; sizes are in metres, so for centimetres write '%.4g "
             "cm'",
             name_of(a, shape), width, body->mass, width);
}

static void check_materials(adviser *a, int i, int k) {
    const tb_model *model = a->model;
    const tb_settings *settings = tb_settings_of(model, owner_of(a, i));
    int own = model->shapes.items[i].material, other = model->shapes.items[k].material;
    const tb_material *material = &model->materials.items[own],
                      *at_first =
                          own < a->first->materials.count ? &a->first->materials.items[own] : material;
    tb_surface surface = tb_pair_surface(model, i, k);
    bool overridden = model->material_pairs.count > 0,
         rules_bounce = isnan(settings->contact.restitution) && !overridden,
         rules_grip = isnan(settings->contact.friction) && !overridden;
    if (rules_bounce && material->restitution > 0 && surface.restitution == 0)
        warn(a, NO_BOUNCE, i,
             "'%s' has restitution %g, but will not bounce off '%s', whose 0 cancels it; give that one some, "
             "or set world.combine",
             name_of(a, i), material->restitution, name_of(a, k));
    if (rules_grip && material->friction > 0 && material->friction != 0.5 && surface.friction == 0)
        warn(a, NO_GRIP, i, "'%s' has friction %g, but will slide freely on '%s', whose 0 cancels it",
             name_of(a, i), material->friction, name_of(a, k));
    bool grip = rules_grip && settings->friction_rule == TB_PRODUCT &&
                material->friction != at_first->friction &&
                model->materials.items[other].friction == material->friction;
    bool bounce = rules_bounce && settings->restitution_rule == TB_PRODUCT &&
                  fabs(material->restitution - at_first->restitution) > 0 &&
                  surface.restitution == material->restitution * material->restitution &&
                  material->restitution < 1;
    if (grip || bounce)
        warn(a, SQUARED, i,
             "the swept %s is on both '%s' and '%s', so the pair gets its square; sweep world.contact.%s "
             "instead",
             grip ? "friction" : "restitution", name_of(a, i), name_of(a, k),
             grip ? "friction" : "restitution");
}

// Materials and masses are compared among the first few shapes of each body entry, which stand for the rest.
static void check_kinds(adviser *a) {
    enum { MOST = 40 };
    int samples[MOST], count = 0;
    for (int i = 0; i < a->scene->groups.count; i++) {
        const tb_body_group *group = &a->scene->groups.items[i];
        for (int copy = 0; group->kind == TB_BODIES && copy < group->range.count && copy < 2 && count < MOST;
             copy++)
            if (a->model->bodies.items[group->range.first + copy].shape_count)
                samples[count++] = a->model->bodies.items[group->range.first + copy].first_shape;
    }
    int substeps = a->model->settings.substeps;
    for (int i = 0; i < count; i++) {
        check_size(a, samples[i]);
        for (int k = 0; k < count; k++) {
            if (!tb_can_collide(a->model, samples[i], samples[k]))
                continue;
            check_materials(a, samples[i], samples[k]);
            const tb_body *heavy = owner_of(a, samples[i]), *light = owner_of(a, samples[k]);
            if (heavy->type == TB_DYNAMIC && light->type == TB_DYNAMIC && !light->jointed &&
                tb_length(heavy->gravity) > 0 && heavy->mass > 4.0 * substeps * substeps * light->mass)
                warn(a, MASS_RATIO, samples[i],
                     "the mass ratio of '%s' to '%s' is %.0f, so it would sink into it at %d substeps; set "
                     "world.substeps to %.0f or more",
                     name_of(a, samples[i]), name_of(a, samples[k]), heavy->mass / light->mass, substeps,
                     ceil(sqrt(heavy->mass / light->mass) / 2));
        }
    }
}

typedef struct {
    int shape;
    tb_vec3 low, high;
} box;

static int compare_boxes(const void *first, const void *second) {
    const box *a = first, *b = second;
    return a->low.x != b->low.x ? (a->low.x < b->low.x ? -1 : 1) : a->shape - b->shape;
}

static void check_overlaps(adviser *a) {
    enum { MOST_TESTS = 2000000 };
    const tb_model *model = a->model;
    box *boxes = tb_allocate((size_t)model->shapes.count, sizeof *boxes);
    for (int i = 0; i < model->shapes.count; i++) {
        double reach[6];
        for (int k = 0; k < 6; k++)
            reach[k] = tb_shape_reach(&model->shapes.items[i], owner_of(a, i)->start,
                                      tb_scale(tb_axis(k % 3), k < 3 ? -1 : 1));
        boxes[i] = (box){i, {-reach[0], -reach[1], -reach[2]}, {reach[3], reach[4], reach[5]}};
    }
    qsort(boxes, (size_t)model->shapes.count, sizeof *boxes, compare_boxes);
    long tests = 0;
    for (const box *p = boxes, *end = boxes + model->shapes.count; p < end && !a->given[OVERLAP]; p++)
        for (const box *q = p + 1; q < end && q->low.x < p->high.x && tests++ < MOST_TESTS; q++) {
            if (q->low.y >= p->high.y || p->low.y >= q->high.y || q->low.z >= p->high.z ||
                p->low.z >= q->high.z || !tb_can_collide(model, p->shape, q->shape) ||
                (owner_of(a, p->shape)->jointed && owner_of(a, q->shape)->jointed))
                continue;
            const tb_shape *one = &model->shapes.items[p->shape], *other = &model->shapes.items[q->shape];
            double depth =
                -tb_shape_gap(one, owner_of(a, p->shape)->start, other, owner_of(a, q->shape)->start, 0);
            if (depth > 0.05 * tb_shape_thickness(owner_of(a, q->shape)->type == TB_DYNAMIC ? other : one))
                warn(a, OVERLAP, q->shape,
                     "'%s' and '%s' start overlapping by %.3g m, and will be pushed apart",
                     name_of(a, q->shape), name_of(a, p->shape), depth);
        }
    free(boxes);
}

static void check_watched_pairs(adviser *a) {
    for (int i = 0; i < a->scene->measures.signals.count; i++) {
        const tb_signal *signal = &a->scene->measures.signals.items[i];
        if (signal->kind->form != TB_OF_IMPACTS || signal->a.count != 1 || signal->b.count != 1)
            continue;
        const tb_body *one = &a->model->bodies.items[signal->a.first],
                      *other = &a->model->bodies.items[signal->b.first];
        if (one->shape_count == 1 && other->shape_count == 1 &&
            !tb_can_collide(a->model, one->first_shape, other->first_shape))
            warn(a, CANNOT_COLLIDE, one->first_shape,
                 "'%s' cannot collide with '%s', so their impacts will always be 0",
                 name_of(a, one->first_shape), name_of(a, other->first_shape));
    }
}

static void check_peak_forces(const tb_scene *scene, tb_problems *problems) {
    const tb_measures *measures = &scene->measures;
    const tb_node *metrics = tb_lookup(scene->document, "metrics");
    for (int i = 0; i < measures->reducers.count; i++) {
        const tb_program *signal = &measures->reducers.items[i].signal;
        for (int k = 0; measures->reducers.items[i].kind == TB_GREATEST && k < signal->length; k++)
            if (signal->code[k].opcode == TB_OP_INPUT &&
                tb_equal(measures->signals.items[signal->code[k].index].kind->name, "contact_force"))
                tb_report(problems, TB_WARNING, metrics ? tb_key_location(metrics) : TB_NOWHERE,
                          "the peak contact_force of a rigid impact grows with world.rate without end; "
                          "max(BODY.impact) gives its impulse, which does not");
    }
}

static void check_layers(const tb_layers *layers, tb_problems *problems) {
    for (int i = 1; i < layers->names.list.count; i++) {
        tb_suggestion suggestion = {.typed = layers->names.list.items[i]};
        for (int k = 0; k < layers->names.list.count; k++)
            if ((layers->occupied | 1) >> k & 1)
                tb_consider(&suggestion, layers->names.list.items[k]);
        if (!(layers->occupied >> i & 1))
            tb_report(problems, TB_WARNING, layers->named[i], "no body is on the layer '%s'%s",
                      suggestion.typed, tb_advice(&suggestion));
    }
}

void tb_warn_of_mistakes(const tb_scene *scene, tb_problems *problems) {
    enum { SAMPLES = 5 };
    tb_builder builder = tb_make_builder(scene, NULL);
    tb_model first = {0}, later = {0};
    adviser a = {scene, problems, &first, &first, {0}};
    long samples = scene->sweep.variants < SAMPLES ? scene->sweep.variants : SAMPLES;
    for (long i = 0; i < samples; i++) {
        a.model = i ? &later : &first;
        tb_build_model(&builder, i ? i * (scene->sweep.variants - 1) / (samples - 1) : 0,
                       i ? &later : &first);
        if (!a.model->behaviors.count) { // which can hold bodies up, and change what collides
            check_watched_pairs(&a);
            check_support(&a);
        }
        check_kinds(&a);
        check_overlaps(&a);
    }
    check_peak_forces(scene, problems);
    check_layers(&scene->layers, problems);
    tb_model_free(&first);
    tb_model_free(&later);
    tb_builder_free(&builder);
}
