// What the Check suites share. Each file is a suite, and a TEST registers itself.
#ifndef TB_TESTS_SUPPORT_H
#define TB_TESTS_SUPPORT_H

#include "analysis/run/monitor.h"
#include "io/scene/builder.h"
#include "sim/engine.h"
#include "sim/observe/body_state.h"
#include "sim/observe/ledger.h"

#include <check.h>

void register_test(const char *file, const TTest *test, int runs);

// Runs the body `runs` times, with _i counting from 0.
#define LOOP_TEST(name, runs)                                                                                \
    static const TTest *name;                                                                                \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_test(__FILE__, name, runs);                                                                 \
    }                                                                                                        \
    START_TEST(name)

#define TEST(name) LOOP_TEST(name, 1)

#define ASSERT_NEAR(actual, expected, tolerance)                                                             \
    assert_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void assert_near(double actual, double expected, double tolerance, const char *what, const char *file,
                 int line);

// A seeded sequence of draws.
double draw(uint64_t *state, double low, double high);
tb_vec3 draw_vector(uint64_t *state, double size);
tb_quat draw_rotation(uint64_t *state);

// Loads a scene from its text. NULL if it has errors, which are then in `problems`.
tb_scene *load_text(const char *text, tb_problems *problems);

// The scene must have an error, with a line, that contains the message.
void assert_refused(const char *text, const char *message);

// Some consecutive variants of a scene, in one batch that keeps the ledger and the impacts.
typedef struct {
    tb_scene *scene;
    tb_model *models;
    tb_batch *batch;
    const tb_engine *engine;
    tb_monitor *monitor; // runs only where there are behaviours, for their cues
} simulation;

simulation start_variants(const char *text, long first, int count, const tb_engine *engine);

// The first variant, on the fastest engine. The test fails if the scene has errors.
simulation start(const char *format, ...) TB_PRINTF(1, 2);

void step(simulation *s);
void run_for(simulation *s, double seconds);
void finish(simulation *s);

// The same, after checking that the ledger closes.
void finish_balanced(simulation *s);

// These read the first world.
double now(const simulation *s);
tb_body_state body(const simulation *s, const char *name);
double energy(const simulation *s, tb_energy_term term);
const tb_world_log *world_log(const simulation *s);
int count_events(const simulation *s, tb_event_kind kind);
const tb_event *nth_event(const simulation *s, tb_event_kind kind, int n); // NULL past the last

#endif
