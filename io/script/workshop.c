#include "io/script/workshop.h"

#include "io/behavior/action.h"
#include "io/schema/script.h"

#include <string.h>

struct tb_workshop {
    const tb_script_source *source;
    tb_problems problems;
    tb_scene scene; // for one job
    tb_template owner;
    tb_compilation compilation;
    tb_builder builder;
    tb_scene reader; // holds the expressions, which are compiled once
    tb_names texts;
    TB_ARRAY(tb_program) programs;
    const tb_actor *self;
};

static void read_signal(void *context, int index, double *column) {
    const tb_workshop *w = context;
    const tb_signal *signal = &w->reader.measures.signals.items[index];
    *column = signal->kind->read(w->self->batch, w->self->world, signal);
}

tb_workshop *tb_workshop_create(const tb_script_source *source) {
    tb_workshop *w = tb_allocate(1, sizeof *w);
    w->source = source;
    w->reader = *source->scene;
    w->reader.arena = (tb_arena){0};
    w->reader.measures = (tb_measures){0};
    w->builder = tb_make_builder(source->scene, &w->problems);
    w->builder.scene = &w->scene;
    w->builder.machine.read_input = read_signal;
    w->builder.machine.context = w;
    for (int i = 0; i < source->scene->groups.count; i++)
        w->builder.copies[i] = source->scene->groups.items[i].range.count;
    return w;
}

void tb_workshop_free(tb_workshop *w) {
    if (!w)
        return;
    tb_builder_free(&w->builder);
    tb_problems_free(&w->problems);
    tb_arena_free(&w->scene.arena);
    tb_arena_free(&w->reader.arena);
    free(w);
}

tb_arena *tb_begin_job(tb_workshop *w) {
    tb_problems_free(&w->problems);
    tb_arena_free(&w->scene.arena);
    w->problems = (tb_problems){0};
    w->scene.arena = (tb_arena){0};
    return &w->scene.arena;
}

static void take_variables(tb_workshop *w, const tb_actor *self) {
    w->self = self;
    memcpy(w->builder.machine.variables,
           self->model->records.items + ((const tb_script *)self->record)->variables,
           sizeof(double) * (size_t)w->source->variables);
}

static const char *first_error(const tb_workshop *w) {
    for (int i = 0; i < w->problems.list.count; i++)
        if (w->problems.list.items[i].severity == TB_ERROR)
            return w->problems.list.items[i].message;
    return NULL;
}

static const char *compile_expression(tb_workshop *w, const char *text) {
    enum { MOST_EXPRESSIONS = 100000 };
    tb_measures *measures = &w->reader.measures;
    if (w->programs.count == MOST_EXPRESSIONS)
        return "it has read more different expressions than the limit of 100000";
    int signals = measures->signals.count;
    tb_measure_scope scope = tb_make_measure_scope(&w->reader, TB_EACH_STEP);
    text = tb_format(&w->reader.arena, "%s", text);
    tb_program program = tb_compile_measure(&scope, tb_new_scalar(&w->reader.arena, text, TB_NOWHERE),
                                            "tumble.get", &w->problems)
                             .program;
    bool reduces = measures->reducers.count > 0;
    measures->reducers.count = 0;
    if (!program.length || reduces)
        return reduces ? "tumble.get: keep a first value in a variable, in place of initial()"
                       : first_error(w);
    for (int i = signals; i < measures->signals.count; i++)
        if (tb_is_count(&measures->signals.items[i]))
            return "tumble.get: a text with impacts() or events() must be written out whole in the script";
    tb_add_name(&w->reader.arena, &w->texts, text);
    TB_ARENA_PUSH(&w->reader.arena, w->programs, program);
    return NULL;
}

const char *tb_read_for_script(tb_workshop *w, const tb_actor *self, const char *expression, double *value) {
    int count = tb_find_name(&w->source->counts, expression), known = tb_find_name(&w->texts, expression);
    if (count >= 0) {
        *value = ((const tb_script *)self->record)->counts[count];
        return NULL;
    }
    const char *fault = known < 0 ? compile_expression(w, expression) : NULL;
    if (fault)
        return fault;
    take_variables(w, self);
    *value = tb_evaluate(&w->builder, &w->programs.items[known < 0 ? w->programs.count - 1 : known]);
    return NULL;
}

static tb_compilation *open_scene(tb_workshop *w, const tb_actor *self) {
    const tb_scene *shared = w->source->scene;
    tb_arena arena = w->scene.arena;
    w->scene = *shared;
    w->scene.arena = arena;
    w->scene.sweep.variants = 1; // the message need not say which
    w->scene.layers.names = (tb_names){0};
    for (int i = 0; i < shared->layers.names.list.count; i++)
        tb_add_name(&w->scene.arena, &w->scene.layers.names, shared->layers.names.list.items[i]);
    w->scene.parameter_units =
        tb_arena_take(&w->scene.arena, (size_t)shared->parameters.list.count, sizeof(const char *));
    w->owner = *w->source->owner;
    w->compilation.scope = tb_make_value_scope(&w->scene, &w->owner, &w->problems);
    w->compilation.context = (tb_form_context){&w->scene.arena, &w->problems, &w->compilation.scope.form};
    w->builder.failed = false;
    w->builder.reported.count = w->builder.named.count = w->builder.material_names.count = 0;
    take_variables(w, self);
    return &w->compilation;
}

static const char *fault_of(tb_workshop *w) {
    const tb_names *layers = &w->scene.layers.names;
    if (layers->list.count > w->source->scene->layers.names.list.count)
        return tb_format(&w->scene.arena, "the scene has no layer '%s'",
                         layers->list.items[layers->list.count - 1]);
    return first_error(w);
}

const char *tb_act_for_script(tb_workshop *w, const tb_actor *self, tb_node *action, int *spawned) {
    static const char *const TRIGGERS[] = {"at",   "every", "until", "when",
                                           "upon", "delay", "once",  "enabled"};
    for (int i = 0; i < TB_COUNT(TRIGGERS); i++)
        if (tb_lookup(action, TRIGGERS[i]))
            return tb_format(&w->scene.arena, "a script acts at once, so it takes no '%s'", TRIGGERS[i]);
    tb_compilation *c = open_scene(w, self);
    tb_model *model = self->model;
    tb_put(c->context.arena, action, "at", tb_new_scalar(c->context.arena, "0", TB_NOWHERE));
    tb_making m = {.builder = &w->builder,
                   .model = model,
                   .body = -1,
                   .from =
                       tb_compile_action(c, action, tb_lookup(action, "path") ? "tumble.set" : "tumble.act")};
    if (m.from->form.cues.count)
        return tb_format(c->context.arena, "%s: expected a number, not '%s'", m.from->form.cues.items[0].path,
                         m.from->form.cues.items[0].node->text);
    int filters = model->filters.count, ranges = model->filter_ranges.count;
    if (!fault_of(w) && tb_fill_behavior(&m))
        tb_finish_behavior(&m);
    const tb_deed *deed = fault_of(w) ? NULL : &((const tb_action *)m.record)->deed;
    *spawned = deed ? tb_do_deed(self, deed, &(double){0}) : -1;
    if (!deed || deed->type != TB_SET) { // which may leave its filter in use
        model->filters.count = filters;
        model->filter_ranges.count = ranges;
    }
    return fault_of(w);
}

const char *tb_probe_for_script(tb_workshop *w, const tb_actor *self, const tb_node *probe,
                                tb_probe_result *result) {
    const tb_node *shape = tb_lookup(probe, "shape");
    if (tb_lookup(shape, "file") || tb_lookup(shape, "fit") || tb_lookup(shape, "frames"))
        return "tumble.probe: a script cannot read a model";
    tb_probe_template from = tb_compile_probe_keys(open_scene(w, self), probe, "tumble.probe");
    if (fault_of(w))
        return fault_of(w);
    tb_model *model = self->model;
    int filters = model->filters.count, ranges = model->filter_ranges.count,
        materials = model->materials.count;
    tb_probe made = tb_make_probe(&w->builder, model, &from);
    TB_PUSH(model->probes, made);
    if (!fault_of(w))
        *result = tb_run_probe(self->batch, self->world, model->probes.count - 1);
    model->probes.count--;
    model->filters.count = filters;
    model->filter_ranges.count = ranges;
    model->materials.count = materials;
    return fault_of(w);
}
