// Reads metrics, overall figures, expectations and stop_when.
#include "io/scene/scene.h"

enum { MOST_METRICS = 10000 };

int tb_add_metric(tb_scene *scene, tb_metric metric, tb_location where, tb_problems *problems) {
    metric.variable = scene->variables++;
    tb_check_name(scene, "metric", metric.name, where, problems);
    if (tb_add_name(&scene->arena, &scene->measures.metric_names, metric.name) ==
        scene->measures.metrics.count)
        TB_ARENA_PUSH(&scene->arena, scene->measures.metrics, metric);
    return metric.variable;
}

typedef struct {
    tb_measure_scope scope;
    tb_problems *problems;
    const tb_node *entry;
    const char *path;
    tb_metric_spec spec;
    int copies, iterations;
} repeater;

// -1 after an error.
static long whole_number(repeater *r, const tb_node *node) {
    tb_compiler compiler = {.arena = &r->scope.scene->arena, .problems = r->problems, .subject = r->path};
    const tb_syntax *syntax = tb_parse_node(compiler.arena, node, r->path, r->problems);
    long number = syntax ? tb_fixed_index(&r->scope, &compiler, syntax) : -1;
    tb_finish(&compiler);
    return number;
}

// Runs the loops that are not yet counted. Returns false after an error.
static bool repeat_metric(repeater *r) {
    tb_scene *scene = r->scope.scene;
    int depth = r->scope.counter_count;
    if (++r->iterations > 100 * MOST_METRICS || scene->measures.metrics.count == MOST_METRICS ||
        depth == TB_MOST_COUNTERS)
        return tb_error(r->problems, r->entry->key->where, "%s: past the limit of %d metrics, in %d loops",
                        r->path, MOST_METRICS, TB_MOST_COUNTERS - 1);
    if (r->spec.repeat && depth < r->spec.repeat->children.count) {
        const tb_node *loop = r->spec.repeat->children.items[depth];
        long count = whole_number(r, loop);
        r->scope.counters[r->scope.counter_count++] = loop->key->text;
        for (long i = 0; i < count; i++) {
            r->scope.counts[depth] = (double)i;
            count = repeat_metric(r) ? count : -1;
        }
        r->scope.counter_count--;
        return count >= 0;
    }
    long wanted = r->spec.condition ? whole_number(r, r->spec.condition) : 1;
    if (wanted <= 0)
        return wanted == 0;
    tb_metric metric = tb_compile_measure(&r->scope, r->spec.value, r->path, r->problems);
    metric.name = r->spec.repeat ? tb_format(&scene->arena, "%s_%d", r->entry->key->text, r->copies++)
                                 : r->entry->key->text;
    tb_add_metric(scene, metric, r->entry->key->where, r->problems);
    return metric.program.length > 0;
}

static void read_metric(tb_scene *scene, const tb_node *entry, tb_problems *problems) {
    repeater r = {tb_make_measure_scope(scene, TB_EACH_VARIANT),
                  problems,
                  entry,
                  tb_join_path(&scene->arena, "metrics", entry->key->text),
                  {.value = entry},
                  0,
                  0};
    if (entry->kind == TB_MAP) {
        tb_form form = tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_METRIC_SECTION,
                                       entry, r.path);
        if (form.broken)
            return;
        r.spec = *(const tb_metric_spec *)form.prototype;
    }
    repeat_metric(&r);
}

// An overall figure may share a metric's name: inside a statistic the name is the metric's.
static void read_overall(tb_scene *scene, const tb_node *entry, tb_problems *problems) {
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_WHOLE_SWEEP);
    tb_metric figure =
        tb_compile_measure(&scope, entry, tb_join_path(&scene->arena, "overall", entry->key->text), problems);
    figure.name = entry->key->text;
    figure.variable = scene->variables++;
    if (tb_find_name(&scene->measures.metric_names, figure.name) < 0)
        tb_check_name(scene, "figure", figure.name, entry->key->where, problems);
    tb_add_name(&scene->arena, &scene->measures.overall_names, figure.name);
    TB_ARENA_PUSH(&scene->arena, scene->measures.overall, figure);
}

int tb_add_hidden_figure(tb_scene *scene, const char *expression, tb_problems *problems) {
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_WHOLE_SWEEP);
    tb_metric figure = tb_compile_measure(&scope, tb_new_scalar(&scene->arena, expression, TB_NOWHERE),
                                          expression, problems);
    figure.variable = scene->variables++;
    TB_ARENA_PUSH(&scene->arena, scene->measures.overall, figure);
    return scene->measures.overall.count - 1;
}

static void read_expectation(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    const tb_syntax *syntax = tb_parse_node(&scene->arena, node, "expect", problems);
    if (!syntax)
        return;
    tb_expectation expectation = {.text = node->text, .overall = tb_is_overall(scene, syntax)};
    tb_measure_scope scope =
        tb_make_measure_scope(scene, expectation.overall ? TB_WHOLE_SWEEP : TB_EACH_VARIANT);
    scope.in_expectation = true;
    expectation.condition = tb_compile_measure(&scope, node, "expect", problems).program;
    TB_ARENA_PUSH(&scene->arena, scene->measures.expectations, expectation);
}

void tb_read_measures(tb_scene *scene, const tb_scene_spec *spec, tb_problems *problems) {
    TB_EACH_CHILD (entry, spec->metrics)
        read_metric(scene, entry, problems);
    TB_EACH_CHILD (entry, spec->overall)
        read_overall(scene, entry, problems);
    if (spec->expect && spec->expect->kind == TB_MAP)
        tb_error(problems, spec->expect->where, "expect: expected a list of conditions");
    else if (spec->expect && spec->expect->kind == TB_SCALAR)
        read_expectation(scene, spec->expect, problems);
    else
        TB_EACH_CHILD (item, spec->expect)
            read_expectation(scene, item, problems);
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_EACH_STEP);
    if (spec->stop_when)
        scene->measures.stop_when =
            tb_compile_measure(&scope, spec->stop_when, "stop_when", problems).program;
}
