// Reads `record`.
#include "io/scene/builder.h"

// A name or a list of them, as a list.
static int item_count(const tb_node *node) {
    return !node ? 0 : node->kind == TB_LIST ? node->children.count : 1;
}
static const tb_node *item_at(const tb_node *node, int index) {
    return node->kind == TB_LIST ? node->children.items[index] : node;
}

static void mark_named(const tb_scene *scene, const tb_node *names, bool *chosen, bool value,
                       tb_problems *problems) {
    for (int i = 0; i < item_count(names); i++) {
        const tb_node *name = item_at(names, i);
        tb_body_range range = {0};
        if (!tb_find_bodies(scene, name->text, &range)) {
            tb_suggestion suggestion = {.typed = name->text};
            tb_consider_bodies(&suggestion, scene);
            tb_error(problems, name->where, "record.bodies: unknown body '%s'%s", name->text,
                     tb_advice(&suggestion));
        }
        for (int body = range.first; body < range.first + range.count; body++)
            chosen[body] = value;
    }
}

static void keep_types(const tb_scene *scene, bool dynamic, bool fixed, bool *chosen) {
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        for (int body = group->range.first; body < group->range.first + group->range.count; body++)
            chosen[body] &= (dynamic && group->can_move) || (fixed && group->can_be_static);
    }
}

static void choose_bodies(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_filter_spec filter = {.only = node};
    if (node && node->kind == TB_MAP)
        filter = *(const tb_filter_spec *)tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL},
                                                          &TB_FILTER_SECTION, node, "record.bodies")
                      .prototype;
    bool *chosen = tb_arena_take(&scene->arena, (size_t)scene->extent.bodies, sizeof *chosen),
         dynamic = !filter.types, fixed = filter.only && !filter.types;
    for (int i = 0; i < scene->extent.bodies; i++)
        chosen[i] = !filter.only;
    mark_named(scene, filter.only, chosen, true, problems);
    mark_named(scene, filter.skip, chosen, false, problems);
    for (int i = 0; i < item_count(filter.types); i++) {
        const tb_node *type = item_at(filter.types, i);
        dynamic |= tb_equal(type->text, "dynamic");
        fixed |= tb_equal(type->text, "static");
        if (!tb_equal(type->text, "dynamic") && !tb_equal(type->text, "static"))
            tb_error(problems, type->where, "record.bodies.types: expected dynamic or static, not '%s'",
                     type->text);
    }
    keep_types(scene, dynamic, fixed, chosen);
    for (int i = 0; i < scene->extent.bodies; i++)
        if (chosen[i])
            TB_ARENA_PUSH(&scene->arena, scene->recording.bodies, i);
}

static void read_signals(tb_scene *scene, const tb_record_spec *spec, tb_problems *problems) {
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_EACH_STEP);
    tb_watch needs = scene->measures.needs;
    TB_EACH_CHILD (entry, spec->signals) {
        tb_metric signal = tb_compile_measure(
            &scope, entry, tb_join_path(&scene->arena, "record.signals", entry->key->text), problems);
        signal.name = entry->key->text;
        if (!tb_is_name(signal.name) || tb_equal(signal.name, "variant") || tb_equal(signal.name, "time"))
            tb_error(problems, entry->key->where, "record.signals: '%s' cannot name a signal: it is %s",
                     signal.name, tb_is_name(signal.name) ? "taken" : "not a name");
        if (spec->enabled != 0)
            TB_ARENA_PUSH(&scene->arena, scene->recording.signals, signal);
    }
    if (spec->enabled == 0)
        scene->measures.needs = needs;
}

// The spec's numbers may use parameters, as long as those are the same in every variant.
static tb_record_spec read_spec(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_value_scope scope = tb_make_value_scope(scene, &scene->templates[0], problems);
    scope.form.names.stream = 0;
    tb_form form = tb_compile_form(&(tb_form_context){&scene->arena, problems, &scope.form},
                                   &TB_RECORD_SECTION, node, "record");
    for (int i = 0; i < form.bindings.count; i++) {
        const tb_binding *binding = &form.bindings.items[i];
        for (int k = 0; k < binding->program.length; k++)
            if (binding->program.code[k].opcode == TB_OP_VARIABLE &&
                scene->extent.varies[binding->program.code[k].index])
                tb_error(problems, binding->node->where,
                         "%s: 'record' cannot be swept, but this differs between variants", binding->path);
    }
    tb_record_spec spec;
    tb_builder builder = tb_make_builder(scene, problems);
    tb_evaluate_variant(&builder, 0);
    tb_fill(&builder, &form, &spec);
    tb_builder_free(&builder);
    return spec;
}

void tb_read_recording(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_record_spec spec = read_spec(scene, node, problems);
    tb_recording *recording = &scene->recording;
    bool on = spec.enabled != 0;
    choose_bodies(scene, spec.bodies, problems);
    read_signals(scene, &spec, problems);
    recording->rate = isnan(spec.rate) ? scene->extent.highest_rate : spec.rate;
    recording->trajectory = on && spec.trajectory != 0 && recording->bodies.count > 0;
    recording->forces = on && spec.forces != 0 && recording->bodies.count > 0;
    recording->energy = on && spec.energy != 0;
    recording->impacts = on && spec.impacts.enabled != 0;
    recording->compress = spec.compress != 0;
    recording->min_speed = spec.impacts.min_speed;
    recording->min_impulse = spec.impacts.min_impulse;
    double samples = floor(scene->extent.latest_end * recording->rate * (1 + 1e-12)) + 1;
    if (!recording->trajectory && !recording->forces && !recording->energy && !recording->signals.count)
        return;
    if (samples > TB_MOST_STEPS + 1)
        tb_error(problems, node ? node->where : scene->document->where,
                 "record.rate: this takes more than the limit of 2^31 samples");
    else if (samples >= 1)
        recording->samples = (long)samples;
}
