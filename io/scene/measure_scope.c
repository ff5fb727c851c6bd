// The names and functions of metrics: parameters, earlier metrics, reducers and statistics.
#include "io/scene/scene.h"

static const char *const REDUCERS[] = {"initial", "final",    "min", "max",  "mean",
                                       "rms",     "integral", "at",  "first"};
static const char *const STATISTICS[] = {"share", "mean", "min", "max", "std", "quantile"};

// min and max of several values are the ordinary functions.
static int index_of_call(const tb_syntax *syntax, const char *const *names, int count) {
    for (int i = 0; syntax->kind == TB_CALL && i < count; i++)
        if (tb_equal(syntax->name, names[i]))
            return syntax->operands.count > 1 && (tb_equal(names[i], "min") || tb_equal(names[i], "max")) ? -1
                                                                                                          : i;
    return -1;
}

static tb_program compile_at(tb_measure_scope *scope, tb_compiler *compiler, tb_level level,
                             const tb_syntax *syntax, tb_dimension *dimension) {
    tb_measure_scope inner = *scope;
    inner.level = level;
    inner.has_status &= level != TB_EACH_STEP;
    return tb_compile_apart(compiler, &inner.names, syntax, dimension);
}

// Evaluates what must be the same in every variant. NaN after an error.
static double fixed_value(const tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax) {
    tb_measure_scope inner = *scope;
    inner.fixed = true;
    tb_program program = compile_at(&inner, compiler, TB_EACH_VARIANT, syntax, &(tb_dimension){0});
    double value = NAN;
    if (program.length && (!tb_is_constant(&program, &value) || isnan(value)))
        tb_compile_error(compiler, syntax, "this must be a number that is known before the run");
    else if (!program.length)
        tb_emit(compiler, NULL);
    return value;
}

long tb_fixed_index(const tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax) {
    double value = fixed_value(scope, compiler, syntax);
    if (value >= 0 && value <= TB_MOST_BODIES && fabs(value - round(value)) < 1e-9)
        return (long)round(value);
    if (!isnan(value))
        tb_compile_error(compiler, syntax, "expected a whole number from 0 to the limit of %d, not %s",
                         TB_MOST_BODIES, tb_exact_number(value).text);
    return -1;
}

// Whether a program reads anything that is only known once the run is over.
static bool needs_the_end(const tb_measures *measures, const tb_program *program) {
    for (int i = 0; i < program->length; i++) {
        int variable = program->code[i].opcode == TB_OP_VARIABLE ? program->code[i].index : 0;
        for (int k = 0; variable && k < measures->reducers.count; k++)
            if (measures->reducers.items[k].variable == variable &&
                measures->reducers.items[k].kind != TB_INITIAL)
                return true;
        for (int k = 0; variable && k < measures->metrics.count; k++)
            if (measures->metrics.items[k].variable == variable && !measures->metrics.items[k].early)
                return true;
    }
    return false;
}

// The variable that a program merely reads, or 0.
static int lone_variable(const tb_program *program) {
    return program->length == 1 && program->code[0].opcode == TB_OP_VARIABLE ? program->code[0].index : 0;
}

// Finds which kind of at() has this time. A metric that just names another value is looked through.
static tb_reducer_kind kind_of_at(const tb_measures *measures, tb_program *time) {
    if (!needs_the_end(measures, time))
        return TB_AT;
    for (int k = measures->metrics.count - 1; k >= 0; k--) {
        const tb_metric *metric = &measures->metrics.items[k];
        if (metric->variable == lone_variable(time) && lone_variable(&metric->program))
            *time = metric->program;
    }
    for (int k = 0; k < measures->reducers.count; k++)
        if (measures->reducers.items[k].variable == lone_variable(time) &&
            measures->reducers.items[k].kind == TB_FIRST)
            return TB_AT_FIRST;
    return TB_AT_LATE;
}

static void refuse_for_sweep(const tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                             const char *name) {
    tb_compile_error(
        compiler, syntax,
        "%s differs between variants%s; put it inside mean, min, max, std, share or quantile", name,
        scope->in_expectation ? ", but a line that uses an overall figure is checked only once" : "");
}

static void compile_reducer(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *call,
                            tb_reducer_kind kind, tb_dimension *dimension) {
    tb_scene *scene = scope->scene;
    int arguments = kind == TB_AT ? 2 : 1;
    if (!tb_takes_arguments(compiler, call, arguments, arguments))
        return;
    if (scope->level == TB_EACH_STEP && kind != TB_INITIAL) {
        tb_compile_error(compiler, call,
                         "%s() is only known when the run is over, so it cannot be used at each step",
                         call->name);
        return;
    }
    tb_reducer reducer = {.kind = kind};
    if (kind == TB_AT) {
        reducer.time = compile_at(scope, compiler, TB_EACH_VARIANT, call->operands.items[0], dimension);
        reducer.kind = kind_of_at(&scene->measures, &reducer.time);
    }
    reducer.signal =
        compile_at(scope, compiler, TB_EACH_STEP, call->operands.items[arguments - 1], dimension);
    reducer.variable = scene->variables++;
    TB_ARENA_PUSH(&scene->arena, scene->measures.reducers, reducer);
    tb_emit_load(compiler, TB_OP_VARIABLE, reducer.variable);
    if (kind == TB_FIRST || kind == TB_INTEGRAL)
        *dimension = kind == TB_FIRST ? tb_dimension_of("s")
                                      : tb_dimension_product(*dimension, tb_dimension_of("s"), 1);
}

static void compile_statistic(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *call,
                              tb_statistic_kind kind, tb_dimension *dimension) {
    tb_scene *scene = scope->scene;
    int arguments = kind == TB_QUANTILE ? 2 : 1;
    if (!tb_takes_arguments(compiler, call, arguments, arguments))
        return;
    tb_statistic statistic = {.kind = kind, .subject = compiler->subject};
    if (kind == TB_QUANTILE &&
        isnan(statistic.fraction = fixed_value(scope, compiler, call->operands.items[1])))
        return;
    if (statistic.fraction < 0 || statistic.fraction > 1) {
        tb_compile_error(compiler, call->operands.items[1], "a quantile is from 0 to 1, such as 0.95");
        return;
    }
    tb_measure_scope judged = *scope;
    judged.has_status = true;
    statistic.value = compile_at(&judged, compiler, TB_EACH_VARIANT, call->operands.items[0], dimension);
    statistic.variable = scene->variables++;
    TB_ARENA_PUSH(&scene->arena, scene->measures.statistics, statistic);
    tb_emit_load(compiler, TB_OP_VARIABLE, statistic.variable);
    if (kind == TB_SHARE)
        *dimension = (tb_dimension){0};
}

static bool compile_call(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *call,
                         tb_dimension *dimension) {
    int reducer = index_of_call(call, REDUCERS, TB_COUNT(REDUCERS)),
        statistic = index_of_call(call, STATISTICS, TB_COUNT(STATISTICS));
    if (scope->level == TB_WHOLE_SWEEP && statistic >= 0)
        compile_statistic(scope, compiler, call, statistic, dimension);
    else if (scope->level != TB_WHOLE_SWEEP && reducer >= 0)
        compile_reducer(scope, compiler, call, reducer, dimension);
    else if (reducer >= 0)
        refuse_for_sweep(scope, compiler, call, tb_format(compiler->arena, "%s()", call->name));
    else if (statistic >= 0)
        tb_compile_error(compiler, call, "%s() is a figure across the variants, and belongs in 'overall'",
                         call->name);
    return reducer >= 0 || statistic >= 0;
}

// A parameter, the seed, the duration, or a swept path. 0 for anything else.
static int value_variable(const tb_scene *scene, const char *name) {
    for (int i = 0; i < scene->reported.count; i++)
        if (scene->reported.items[i].variable && tb_equal(scene->reported.items[i].name, name))
            return scene->reported.items[i].variable;
    return tb_variable_named(scene, name);
}

static void compile_value(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                          int variable, tb_dimension *dimension) {
    const tb_scene *scene = scope->scene;
    bool defined = variable < TB_FIRST_PARAMETER + scene->parameters.list.count;
    for (int i = 0; defined && i < scene->sweep.templates; i++)
        if (scene->templates[i].definitions[variable].state != TB_IS_NUMBER) {
            if (scene->templates[i].definitions[variable].state == TB_IS_OTHER)
                tb_compile_error(compiler, syntax, "'%s' is not a number", syntax->name);
            else
                tb_emit(compiler, NULL);
            return;
        }
    if (defined)
        *dimension = scene->templates[0].definitions[variable].dimension;
    if (scope->met_varying && scene->extent.varies[variable])
        *scope->met_varying = true;
    if (!scene->extent.varies[variable])
        tb_emit_constant(compiler, scene->extent.first_values[variable]);
    else if (!scope->fixed && scope->level != TB_WHOLE_SWEEP)
        tb_emit_load(compiler, TB_OP_VARIABLE, variable);
    else if (scope->fixed)
        tb_compile_error(compiler, syntax, "'%s' differs between variants; this must be the same in all",
                         syntax->name);
    else
        refuse_for_sweep(scope, compiler, syntax, tb_format(compiler->arena, "'%s'", syntax->name));
}

static void compile_metric(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                           const tb_metric *metric, tb_dimension *dimension) {
    *dimension = metric->dimension;
    if (scope->level == TB_WHOLE_SWEEP)
        refuse_for_sweep(scope, compiler, syntax, tb_format(compiler->arena, "'%s'", metric->name));
    else if (scope->level == TB_EACH_STEP && !metric->early)
        tb_compile_error(compiler, syntax,
                         "'%s' is only known when the run is over, so it cannot be used at each step",
                         metric->name);
    else
        tb_emit_load(compiler, TB_OP_VARIABLE, metric->variable);
}

static bool compile_name(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                         tb_dimension *dimension) {
    const tb_measures *measures = &scope->scene->measures;
    const char *name =
        syntax->member ? tb_join_path(compiler->arena, syntax->name, syntax->member) : syntax->name;
    if (syntax->index && !syntax->member) {
        long copy = tb_fixed_index(scope, compiler, syntax->index);
        if (copy < 0)
            return true;
        name = tb_format(compiler->arena, "%s_%ld", name, copy);
    }
    for (int i = 0; i < scope->counter_count; i++)
        if (tb_equal(name, scope->counters[i])) {
            tb_emit_constant(compiler, scope->counts[i]);
            return true;
        }
    bool is_status = scope->has_status && tb_equal(name, "status");
    if ((is_status || tb_equal(name, "variant")) && scope->level != TB_WHOLE_SWEEP) {
        tb_emit_load(compiler, TB_OP_VARIABLE, is_status ? TB_STATUS : TB_VARIANT);
        return true;
    }
    int metric = tb_find_name(&measures->metric_names, name),
        overall = tb_find_name(&measures->overall_names, name);
    int variable = value_variable(scope->scene, name);
    if (overall >= 0 && scope->level == TB_WHOLE_SWEEP) {
        tb_emit_load(compiler, TB_OP_VARIABLE, measures->overall.items[overall].variable);
        *dimension = measures->overall.items[overall].dimension;
    } else if (metric >= 0) {
        compile_metric(scope, compiler, syntax, &measures->metrics.items[metric], dimension);
    } else if (variable) {
        compile_value(scope, compiler, syntax, variable, dimension);
    } else if (overall >= 0) {
        tb_compile_error(compiler, syntax,
                         "'%s' is a figure across the variants, so one variant cannot use it", name);
    }
    return metric >= 0 || overall >= 0 || variable;
}

static bool compile(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                    tb_dimension *dimension) {
    tb_measure_scope *scope = (tb_measure_scope *)names;
    return (syntax->kind == TB_CALL ? compile_call : compile_name)(scope, compiler, syntax, dimension) ||
           tb_compile_signal(scope, compiler, syntax, dimension);
}

static void suggest(tb_scope *names, const tb_syntax *syntax, tb_suggestion *suggestion) {
    const tb_scene *scene = ((const tb_measure_scope *)names)->scene;
    tb_suggest_signals(scene, syntax, suggestion);
    if (*suggestion->advice)
        return;
    if (syntax->kind == TB_NAME) {
        tb_consider_all(suggestion, &scene->parameters);
        tb_consider_all(suggestion, &scene->measures.metric_names);
        tb_consider_all(suggestion, &scene->measures.overall_names);
        return;
    }
    for (int i = 0; i < TB_COUNT(REDUCERS); i++)
        tb_consider(suggestion, REDUCERS[i]);
    for (int i = 0; i < TB_COUNT(STATISTICS); i++)
        tb_consider(suggestion, STATISTICS[i]);
}

tb_measure_scope tb_make_measure_scope(tb_scene *scene, tb_level level) {
    return (tb_measure_scope){.names = {compile, suggest, 0}, .scene = scene, .level = level};
}

tb_metric tb_compile_measure(tb_measure_scope *scope, const tb_node *node, const char *path,
                             tb_problems *problems) {
    tb_compiler compiler = {
        .arena = &scope->scene->arena, .problems = problems, .scope = &scope->names, .subject = path};
    tb_metric metric = {.dimension = tb_emit(&compiler, tb_parse_node(compiler.arena, node, path, problems))};
    metric.program = tb_finish(&compiler);
    metric.unit = tb_format(compiler.arena, "%s", tb_unit_text(metric.dimension).text);
    metric.early = !needs_the_end(&scope->scene->measures, &metric.program);
    return metric;
}

// Whether it reads a metric, or a reducer's result, that is not known at each step.
static bool reads_results(const tb_scene *scene, const tb_syntax *syntax) {
    int metric = syntax->kind == TB_NAME ? tb_find_name(&scene->measures.metric_names, syntax->name) : -1;
    bool reads = (metric >= 0 && !scene->measures.metrics.items[metric].early) ||
                 index_of_call(syntax, REDUCERS, TB_COUNT(REDUCERS)) > TB_INITIAL;
    for (int i = 0; i < syntax->operands.count && !reads; i++)
        reads = reads_results(scene, syntax->operands.items[i]);
    return reads;
}

bool tb_is_overall(const tb_scene *scene, const tb_syntax *syntax) {
    if (syntax->kind == TB_NAME)
        return !syntax->member && tb_find_name(&scene->measures.overall_names, syntax->name) >= 0 &&
               tb_find_name(&scene->measures.metric_names, syntax->name) < 0;
    bool overall = index_of_call(syntax, STATISTICS, TB_COUNT(STATISTICS)) >= 0 &&
                   syntax->operands.count > 0 &&
                   (index_of_call(syntax, REDUCERS, TB_COUNT(REDUCERS)) < 0 ||
                    reads_results(scene, syntax->operands.items[0]));
    for (int i = 0; i < syntax->operands.count && !overall; i++)
        overall = tb_is_overall(scene, syntax->operands.items[i]);
    return overall;
}
