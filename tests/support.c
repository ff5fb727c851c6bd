#include "tests/support.h"

#include "sim/base/random.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static SRunner *runner;

void register_test(const char *file, const TTest *test, int runs) {
    static const char *current_file;
    static TCase *current;
    if (!current_file || !tb_equal(file, current_file)) {
        Suite *suite = suite_create(tb_base_name(file));
        current = tcase_create("all");
        current_file = file;
        tcase_set_timeout(current, 120);
        suite_add_tcase(suite, current);
        if (runner)
            srunner_add_suite(runner, suite);
        else
            runner = srunner_create(suite);
    }
    tcase_add_loop_test(current, test, 0, runs);
}

void tb_out_of_memory(size_t bytes) {
    fprintf(stderr, "out of memory for %zu bytes\n", bytes);
    abort();
}

// CK_RUN_SUITE=NAME_test.c runs one file.
int main(void) {
    srunner_run_all(runner, CK_SILENT);
    printf("Unit tests\n");
    srunner_print(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed || !run;
}

void assert_near(double actual, double expected, double tolerance, const char *what, const char *file,
                 int line) {
    if (!(fabs(actual - expected) <= tolerance))
        ck_abort_msg("%s:%d: %s is %.9g, not %.9g within %.3g", file, line, what, actual, expected,
                     tolerance);
}

double draw(uint64_t *state, double low, double high) {
    return low + (high - low) * tb_uniform(*state = tb_mix(*state, 1));
}

tb_vec3 draw_vector(uint64_t *state, double size) {
    double x = draw(state, -size, size), y = draw(state, -size, size);
    return (tb_vec3){x, y, draw(state, -size, size)};
}

tb_quat draw_rotation(uint64_t *state) {
    return tb_random_rotation(*state = tb_mix(*state, 1));
}

tb_scene *load_text(const char *text, tb_problems *problems) {
    char path[] = "/tmp/tumble-test-XXXXXX";
    int descriptor = mkstemp(path);
    ck_assert(descriptor >= 0 && write(descriptor, text, strlen(text)) == (ssize_t)strlen(text));
    close(descriptor);
    tb_scene *scene = tb_load_scene(&(tb_scene_request){.path = path}, problems);
    unlink(path);
    return scene;
}

simulation start_variants(const char *text, long first, int count, const tb_engine *engine) {
    tb_problems problems = {0};
    simulation s = {load_text(text, &problems), tb_allocate((size_t)count, sizeof(tb_model)), NULL, engine,
                    NULL};
    ck_assert_msg(s.scene, "line %d: %s", problems.list.items[0].line, problems.list.items[0].message);
    tb_problems_free(&problems);
    s.batch = tb_batch_create(count, s.scene->extent.bodies, s.scene->extent.most_shapes,
                              (tb_watch){true, true, true});
    s.monitor = tb_monitor_create(s.scene, s.batch);
    s.monitor->machine.width = count;
    tb_builder builder = tb_make_builder(s.scene, NULL);
    for (int i = 0; i < count; i++) {
        tb_build_model(&builder, first + i, &s.models[i]);
        for (int k = 0; k < s.scene->variables; k++)
            tb_monitor_column(s.monitor, k)[i] = builder.machine.variables[k];
    }
    tb_builder_free(&builder);
    tb_batch_load(s.batch, s.models, count);
    engine->survey(s.batch);
    if (s.scene->eventful)
        tb_monitor_start(s.monitor);
    return s;
}

simulation start(const char *format, ...) {
    tb_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&text, format, arguments);
    va_end(arguments);
    simulation s = start_variants(text.items, 0, 1, tb_find_engine("auto"));
    free(text.items);
    return s;
}

void step(simulation *s) {
    s->engine->step(s->batch);
    if (s->scene->eventful)
        tb_monitor_step(s->monitor);
}

void run_for(simulation *s, double seconds) {
    for (long steps = lround(seconds * s->models[0].settings.rate); steps > 0; steps--)
        step(s);
}

void finish(simulation *s) {
    for (int i = 0; i < s->batch->world_count; i++)
        tb_model_free(&s->models[i]);
    free(s->models);
    tb_monitor_free(s->monitor);
    tb_batch_free(s->batch);
    tb_scene_free(s->scene);
}

double now(const simulation *s) {
    return tb_substep_time(s->batch, &s->batch->worlds[0]);
}

tb_body_state body(const simulation *s, const char *name) {
    tb_body_range range = {0};
    if (!tb_find_bodies(s->scene, name, &range))
        ck_abort_msg("no body '%s'", name);
    return tb_read_body(s->batch, 0, range.first);
}

double energy(const simulation *s, tb_energy_term term) {
    return tb_world_totals(s->batch, 0).energy[term];
}

const tb_world_log *world_log(const simulation *s) {
    return &s->batch->worlds[0].log;
}

const tb_event *nth_event(const simulation *s, tb_event_kind kind, int n) {
    for (int i = 0; i < world_log(s)->events.count; i++)
        if (world_log(s)->events.items[i].kind == (int)kind && n-- == 0)
            return &world_log(s)->events.items[i];
    return NULL;
}

int count_events(const simulation *s, tb_event_kind kind) {
    int count = 0;
    while (nth_event(s, kind, count))
        count++;
    return count;
}

void finish_balanced(simulation *s) {
    tb_totals totals = tb_world_totals(s->batch, 0);
    double moved = fabs(totals.energy[TB_ENERGY_total]) + totals.energy[TB_ENERGY_kinetic];
    for (tb_energy_term term = TB_ENERGY_work_drives; term < TB_ENERGY_residual; term++)
        moved += fabs(totals.energy[term]);
    ASSERT_NEAR(totals.energy[TB_ENERGY_residual], 0, 0.002 * moved + 1e-4);
    finish(s);
}

void assert_refused(const char *text, const char *message) {
    tb_problems problems = {0};
    ck_assert_msg(!load_text(text, &problems), "accepted: %s", text);
    bool found = false;
    for (int i = 0; i < problems.list.count; i++)
        found |= strstr(problems.list.items[i].message, message) && problems.list.items[i].line > 0;
    ck_assert_msg(found, "'%s' is not '%s'", problems.list.items[0].message, message);
    tb_problems_free(&problems);
}
