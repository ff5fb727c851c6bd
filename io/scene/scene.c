// Loading a scene, from its text to its checked and compiled form.
#include "io/scene/scene.h"

#include "io/scene/builder.h"
#include "io/scene/path.h"
#include "io/scene/survey.h"
#include "io/scene/tuning.h"
#include "io/scene/verification.h"
#include "io/scene/warnings.h"

#include <string.h>

bool tb_check_name(const tb_scene *scene, const char *kind, const char *name, tb_location where,
                   tb_problems *problems) {
    static const char *const TAKEN[] = {"t",        "energy", "network", "at_rest", "penetration",
                                        "duration", "seed",   "variant", "time",    "status"};
    if (!tb_is_name(name))
        return tb_error(
            problems, where,
            "'%s' cannot name a %s: a name is letters, digits and _, and does not start with a digit%s", name,
            kind, strchr(name, ':') ? "; put a space after the colon" : "");
    bool reserved = tb_is_builtin_name(name);
    for (int i = 0; i < TB_COUNT(TAKEN); i++)
        reserved |= tb_equal(name, TAKEN[i]);
    tb_body_range range;
    const char *owner =
        reserved                                                 ? "reserved"
        : tb_find_name(&scene->parameters, name) >= 0            ? "already the name of a parameter"
        : tb_find_name(&scene->measures.metric_names, name) >= 0 ? "already the name of a metric"
        : tb_find_group(scene, name, &range) ? "already the name of a body, a joint or a probe"
                                             : NULL;
    return !owner || tb_error(problems, where, "'%s' cannot name a %s: it is %s", name, kind, owner);
}

// The copy that a name such as cube_7 stands for, if its group has one of that number.
static const tb_body_group *find_copy(const tb_scene *scene, const char *name, tb_body_range *range) {
    size_t stem_length = 0;
    int copy = tb_copy_number(name, &stem_length);
    tb_text stem = {0};
    tb_append(&stem, name, stem_length);
    int index = copy < 0 ? -1 : tb_find_name(&scene->group_names, stem.items);
    free(stem.items);
    const tb_body_group *group = index < 0 ? NULL : &scene->groups.items[index];
    if (!group || !group->repeated || (copy >= group->range.count && !(group->broken && scene->body_names)))
        return NULL;
    *range = (tb_body_range){group->range.first + copy, copy < group->range.count};
    return group;
}

const tb_body_group *tb_find_group(const tb_scene *scene, const char *name, tb_body_range *range) {
    int index = tb_find_name(&scene->group_names, name);
    if (index < 0)
        return find_copy(scene, name, range);
    *range = scene->groups.items[index].range;
    return &scene->groups.items[index];
}

const tb_body_group *tb_find_bodies(const tb_scene *scene, const char *name, tb_body_range *range) {
    tb_body_range found;
    const tb_body_group *group = tb_find_group(scene, name, &found);
    if (!group || group->kind != TB_BODIES)
        return NULL;
    *range = found;
    return group;
}

void tb_consider_bodies(tb_suggestion *suggestion, const tb_scene *scene) {
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        if (group->kind == TB_BODIES)
            tb_consider(suggestion, scene->group_names.list.items[i]);
        if (group->kind == TB_BODIES && group->range.count > 0 && scene->body_names)
            tb_consider(suggestion, scene->body_names[group->range.first + group->range.count - 1]);
    }
}

static void name_parameters(tb_scene *scene, tb_problems *problems) {
    const tb_node *parameters = tb_lookup(scene->document, "parameters");
    TB_EACH_CHILD (parameter, parameters) {
        const char *name = parameter->key ? parameter->key->text : NULL;
        if (name && (tb_check_name(scene, "parameter", name, parameter->key->where, problems) ||
                     (tb_is_name(name) && !tb_variable_named(scene, name))))
            tb_add_name(&scene->arena, &scene->parameters, name);
    }
    scene->parameter_units =
        tb_arena_take(&scene->arena, (size_t)scene->parameters.list.count, sizeof(const char *));
    scene->variables = TB_FIRST_PARAMETER + scene->parameters.list.count;
}

// Returns the names of all of one kind, and sets their count.
static const char **number_groups(tb_scene *scene, tb_group_kind kind, int *count, tb_problems *problems) {
    for (int i = 0; i < scene->groups.count; i++) {
        tb_body_group *group = &scene->groups.items[i];
        if (group->kind != kind)
            continue;
        if (group->range.count > TB_MOST_BODIES - *count)
            group->broken = !tb_error(problems, group->where,
                                      "bodies: the variants together have more than the limit of %d bodies",
                                      TB_MOST_BODIES);
        group->range = (tb_body_range){*count, group->broken ? 0 : group->range.count};
        *count += group->range.count;
    }
    const char **names = tb_arena_take(&scene->arena, (size_t)*count, sizeof *names);
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        const char *name = scene->group_names.list.items[i];
        for (int copy = 0; group->kind == kind && copy < group->range.count; copy++)
            names[group->range.first + copy] =
                group->repeated ? tb_format(&scene->arena, "%s_%d", name, copy) : name;
    }
    return names;
}

static void number_bodies(tb_scene *scene, tb_problems *problems) {
    const char **names = number_groups(scene, TB_BODIES, &scene->extent.bodies, problems);
    scene->joint_names = number_groups(scene, TB_JOINTS, &scene->extent.joints, problems);
    scene->probe_names = number_groups(scene, TB_PROBES, &scene->extent.probes, problems);
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        const char *name = scene->group_names.list.items[i];
        if (find_copy(scene, name, &(tb_body_range){0}))
            tb_error(problems, group->where,
                     "'%s' cannot name a body: it is already the name of a copy of another", name);
    }
    for (int i = 0; i < scene->parameters.list.count; i++)
        if (find_copy(scene, scene->parameters.list.items[i], &(tb_body_range){0}))
            tb_error(problems, tb_lookup(scene->document, "parameters")->where,
                     "'%s' cannot name a parameter: it is already the name of a body",
                     scene->parameters.list.items[i]);
    scene->body_names = names;
    if (!scene->extent.bodies && !problems->errors)
        tb_report(problems, TB_WARNING, scene->document->where, "the scene has no bodies");
}

// Bodies can be named once they are numbered, so variants that name any are built a second time.
static void check_references(tb_scene *scene, tb_problems *problems) {
    tb_builder builder = tb_make_builder(scene, problems);
    tb_model model = {0};
    builder.loading = scene;
    bool wanted = scene->has_references && (scene->extent.bodies || !problems->errors);
    for (long variant = 0; wanted && variant < scene->sweep.variants && !(variant && problems->errors);
         variant++)
        tb_build_model(&builder, variant, &model);
    for (int i = 0; i < scene->groups.count; i++)
        scene->groups.items[i].can_move |= builder.types[i] & ~(1U << TB_STATIC);
    tb_model_free(&model);
    tb_builder_free(&builder);
}

// A path may alter a copy that turns out not to exist.
static void check_altered_copies(const tb_scene *scene, tb_problems *problems) {
    const tb_template *first = &scene->templates[0];
    for (int i = 0; i < first->entries.count; i++) {
        const tb_body_entry *entry = &first->entries.items[i];
        const tb_body_group *group = &scene->groups.items[entry->group];
        for (int k = 1; k < entry->bodies.count && !group->broken; k++)
            if (entry->bodies.items[k].copy >= group->range.count)
                tb_error(problems, entry->bodies.items[k].form.node->where, "there is no body '%s_%d'",
                         scene->group_names.list.items[entry->group], entry->bodies.items[k].copy);
    }
}

tb_scene *tb_load_scene(const tb_scene_request *request, tb_problems *problems) {
    tb_scene *scene = tb_allocate(1, sizeof *scene);
    scene->path = tb_format(&scene->arena, "%s", request->path);
    scene->document = tb_read_document(&scene->arena, &scene->inputs, request, problems);
    if (scene->document) {
        for (int i = 0; i < TB_EVENT_KINDS; i++)
            tb_add_name(&scene->arena, &scene->event_kinds, TB_EVENT_NAMES[i]);
        name_parameters(scene, problems);
        scene->sweep =
            tb_read_sweep(&scene->arena, &scene->inputs, scene->document, &scene->variables, problems);
        scene->templates =
            tb_arena_take(&scene->arena, (size_t)scene->sweep.templates, sizeof *scene->templates);
        for (int i = 0; i < scene->sweep.templates; i++)
            tb_compile_template(scene, i, problems);
        tb_survey(scene, request->threads, problems);
        number_bodies(scene, problems);
        check_altered_copies(scene, problems);
        tb_list_reported_values(scene);
        check_references(scene, problems);
        const tb_scene_spec *spec = scene->templates[0].top.prototype;
        if (spec->measured)
            tb_read_comparison(scene, spec->measured, problems);
        tb_read_measures(scene, spec, problems);
        tb_read_recording(scene, spec->record, problems);
        tb_check_tuning(scene, spec->tune, problems);
        tb_check_verification(scene, spec->verify, problems);
    }
    if (!problems->errors) {
        tb_warn_of_mistakes(scene, problems);
        return scene;
    }
    tb_scene_free(scene);
    return NULL;
}

void tb_scene_free(tb_scene *scene) {
    if (scene)
        tb_arena_free(&scene->arena);
    free(scene);
}
