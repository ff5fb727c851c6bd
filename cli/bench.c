// tumble bench
#include "cli/bench_report.h"
#include "cli/console.h"
#include "cli/setup.h"

#include <limits.h>

typedef struct {
    tb_arguments *arguments;
    tb_problems *problems;
    long repeats;
    double tolerance;
    const char *against;
    const tb_node *earlier; // the scenes of that file
} session;

// JSON is read as the YAML that it also is.
static bool read_earlier(session *s) {
    tb_arena *arena = &s->arguments->arena;
    const tb_input *input =
        tb_read_input(arena, &(tb_inputs){0}, s->against, TB_NOWHERE, TB_SCENE_INPUT, s->problems);
    if (!input)
        return false;
    tb_problems unheard = {0};
    s->earlier = tb_lookup(tb_read_yaml(arena, &input->source, &unheard), "scenes");
    tb_problems_free(&unheard);
    return (s->earlier && s->earlier->kind == TB_LIST) ||
           tb_error(s->problems, TB_NOWHERE,
                    "--against: '%s' is not the output of 'tumble bench --format json'", s->against);
}

static const char *text_at(const tb_node *map, const char *key) {
    const tb_node *value = tb_lookup(map, key);
    return value ? value->text : "";
}

// The scene with this path, or else with this file name. NULL after an error.
static const tb_node *find_earlier(const session *s, const char *path) {
    const tb_node *found = NULL;
    TB_EACH_CHILD (scene, s->earlier) {
        const char *other = text_at(scene, "scene");
        if (tb_equal(other, path) || (!found && tb_equal(tb_base_name(other), tb_base_name(path))))
            found = scene;
    }
    if (strtod(text_at(found, "steps_per_second"), NULL) > 0)
        return found;
    tb_error(s->problems, TB_NOWHERE, "--against: '%s' has no speed for '%s'", s->against, path);
    return NULL;
}

static void compare(const session *s, tb_bench_report *report, const tb_node *earlier) {
    const tb_timing *timing = &report->timing;
    report->earlier = strtod(text_at(earlier, "steps_per_second"), NULL);
    if (!tb_equal(text_at(earlier, "simd"), timing->engine->name) ||
        strtol(text_at(earlier, "threads"), NULL, 10) != timing->threads ||
        strtod(text_at(earlier, "variant_steps"), NULL) != report->profile.variant_steps)
        tb_report(s->problems, TB_WARNING, TB_NOWHERE,
                  "%s: the earlier run differs: it had --simd %s, --threads %s and %s variant-steps",
                  report->path, text_at(earlier, "simd"), text_at(earlier, "threads"),
                  text_at(earlier, "variant_steps"));
    double loss = 1 - tb_bench_rate(report, timing->fastest) / report->earlier;
    if (loss > s->tolerance)
        tb_error(s->problems, TB_NOWHERE, "%s is %.1f%% slower than in '%s'; the tolerance is %.3g%%",
                 report->path, 100 * loss, s->against, 100 * s->tolerance);
}

static void add_scaling(session *s, tb_bench_report *report, tb_trial trial, const tb_engine *engine,
                        int threads) {
    bool timed = engine == trial.engine && threads == trial.threads;
    trial.engine = engine;
    trial.threads = threads;
    TB_ARENA_PUSH(&s->arguments->arena, report->scaling,
                  timed ? report->timing : tb_time_trial(&trial, report->repeats));
}

static void measure_scaling(session *s, tb_bench_report *report, tb_trial trial) {
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int threads = 1; threads < trial.threads; threads *= 2)
        add_scaling(s, report, trial, trial.engine, threads);
    add_scaling(s, report, trial, trial.engine, trial.threads);
    for (int i = tb_available_engines(engines) - 1; i >= 0; i--)
        if (engines[i] != trial.engine)
            add_scaling(s, report, trial, engines[i], 1);
}

// Each run of the sweep has a bar of its own.
typedef struct {
    tb_progress bar;
    double done;
} progress;

static void show_progress(void *context, double done) {
    progress *p = context;
    p->bar.started = done < p->done ? tb_now() : p->bar.started;
    p->done = done;
    tb_show_progress(&p->bar, done);
}

static tb_bench_report measure(session *s, const char *path, const tb_setup *setup) {
    progress p = {.bar = tb_start_progress((double)setup->selection.count, setup->quiet)};
    tb_trial trial = {setup->scene, &setup->selection, setup->engine, setup->threads, show_progress, &p};
    tb_bench_report report = {.path = path,
                              .variants = setup->selection.count,
                              .bodies = setup->scene->extent.bodies,
                              .repeats = (int)s->repeats,
                              .profile = tb_profile_trial(&trial), // which also warms the caches
                              .earlier = NAN};
    report.timing = tb_time_trial(&trial, report.repeats);
    if (tb_option_value(s->arguments, "scaling"))
        measure_scaling(s, &report, trial);
    report.error = tb_find_solver_error(&trial, s->problems);
    tb_end_progress(&p.bar);
    if (report.profile.failed)
        tb_error(s->problems, TB_NOWHERE, "%s: %ld variant%s failed; 'tumble run' says why", path,
                 report.profile.failed, tb_plural(report.profile.failed));
    if (s->against)
        compare(s, &report, find_earlier(s, path));
    return report;
}

static tb_exit bench(tb_arguments *arguments, tb_problems *problems) {
    session s = {arguments, problems, 3, 0.1, tb_option_value(arguments, "against"), NULL};
    int json = tb_json_option(arguments, problems);
    if (json < 0 || !tb_whole_option(arguments, "repeats", 1, 10000, &s.repeats, problems) ||
        !tb_limit_option(arguments, "tolerance", &s.tolerance, problems) || (s.against && !read_earlier(&s)))
        return TB_EXIT_BAD_INPUT;
    static const tb_option SET = {.name = "set"};
    TB_ARENA_PUSH(&arguments->arena, arguments->options, (tb_given_option){&SET, "record=false"});
    const tb_texts *paths = &arguments->operands;
    tb_setup *setups = tb_arena_take(&arguments->arena, (size_t)paths->count, sizeof *setups);
    tb_bench_report *reports = tb_arena_take(&arguments->arena, (size_t)paths->count, sizeof *reports);
    bool ready = true;
    for (int i = 0; ready && i < paths->count; i++)
        ready = tb_set_up(&setups[i], paths->items[i], arguments, problems) &&
                (!s.against || find_earlier(&s, paths->items[i]));
    int measured = 0;
    for (int i = 0; ready && i < paths->count && !(setups[i].fail_fast && problems->errors); i++) {
        reports[measured++] = measure(&s, paths->items[i], &setups[i]);
        if (json || setups[i].quiet)
            continue;
        fputs(i ? "\n" : "", stdout);
        tb_print_bench_table(&reports[i]);
        fflush(stdout);
    }
    if (ready && json)
        tb_print_bench_json(reports, measured);
    for (int i = 0; i < paths->count; i++)
        tb_setup_free(&setups[i]);
    return !ready ? TB_EXIT_BAD_INPUT : problems->errors ? TB_EXIT_CHECK_FAILED : TB_EXIT_OK;
}

static const tb_option OPTIONS[] = {
    {"format", 0, "FORMAT", "table (default) or json"},
    {"repeats", 0, "N", "How many times to time each scene. Default: 3"},
    {"scaling", 0, NULL, "Also time fewer threads, and every instruction set"},
    {"against", 0, "FILE", "Fail if slower than in this earlier JSON"},
    {"tolerance", 0, "SHARE", "The slowdown that --against allows. Default: 10%"},
    {0},
};

const tb_command TB_BENCH_COMMAND = {
    .name = "bench",
    .operands = "SCENE...",
    .summary = "Measure speed, where the time goes, and the solver's error.",
    .details = "Runs each scene without recording, and writes no results. Prints variant-steps\n"
               "a second, each phase's share of the time, contacts, how full the lanes are, the\n"
               "deepest overlap, the widest joint gap and the ledger's residual.\n\n"
               "  tumble bench toss.yaml --scaling\n"
               "  tumble bench toss.yaml --format json > before.json\n"
               "  tumble bench toss.yaml --against before.json",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = bench,
};
