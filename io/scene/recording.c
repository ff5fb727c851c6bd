// Reads `record`.
#include "io/scene/builder.h"
#include "io/scene/compilation.h"

// A body is recorded if the filter accepts it in any variant. Unless the filter names bodies or types, it
// chooses among those that can move.
static void choose_bodies(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_compilation c = {.scope = tb_make_value_scope(scene, &scene->templates[0], problems)};
    c.context = (tb_form_context){&scene->arena, problems, &c.scope.form};
    tb_filter_template from = tb_compile_filter(&c, node, "record", "bodies");
    bool *chosen = tb_arena_take(&scene->arena, (size_t)scene->extent.bodies, sizeof *chosen),
         named = from.names_only || tb_lookup(node, "types");
    tb_builder builder = tb_make_builder(scene, NULL);
    tb_model model = {0};
    for (long variant = 0; node && !problems->errors && variant < scene->sweep.variants; variant++) {
        tb_build_model(&builder, variant, &model);
        int filter = tb_build_filter(&builder, &model, &from, TB_EVERYTHING);
        for (int body = 0; body < model.bodies.count; body++)
            chosen[body] |= model.bodies.items[body].made && tb_accepts_body(&model, filter, body);
    }
    tb_model_free(&model);
    tb_builder_free(&builder);
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        for (int body = group->range.first;
             group->kind == TB_BODIES && body < group->range.first + group->range.count; body++)
            if ((!node || chosen[body]) && (named || group->can_move))
                TB_ARENA_PUSH(&scene->arena, scene->recording.bodies, body);
    }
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
    recording->joints = on && spec.joints != 0 && scene->extent.joints > 0;
    recording->probes = on && scene->extent.probes > 0;
    recording->network = on && scene->networked;
    recording->compress = spec.compress != 0;
    recording->min_speed = spec.impacts.min_speed;
    recording->min_impulse = spec.impacts.min_impulse;
    double samples = floor(scene->extent.latest_end * recording->rate * (1 + 1e-12)) + 1;
    if (!recording->trajectory && !recording->forces && !recording->energy && !recording->signals.count &&
        !recording->joints && !recording->probes && !recording->network)
        return;
    if (samples > TB_MOST_STEPS + 1)
        tb_error(problems, node ? node->where : scene->document->where,
                 "record.rate: this takes more than the limit of 2^31 samples");
    else if (samples >= 1)
        recording->samples = (long)samples;
}
