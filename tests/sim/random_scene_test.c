// Properties of seeded random scenes.
#include "tests/support.h"

// Three kinds of body, thrown at each other from a lattice. `n` of each are made.
#define CROWD                                                                                                \
    "x-body: &body\n"                                                                                        \
    "  repeat: {i: n}\n"                                                                                     \
    "  rotation: random\n"                                                                                   \
    "  velocity: [-2 * (i % 3 - 1) + uniform(-1, 1), uniform(-3, 3), uniform(-3, 3)]\n"                      \
    "  angular_velocity: [normal(0, 4), normal(0, 4), normal(0, 4)]\n"                                       \
    "bodies:\n"                                                                                              \
    "  brick: {<<: *body, shape: {type: box, size: [uniform(0.1, 0.6), 0.3, uniform(0.1, 0.6)]}, position: " \
    "[i % 3 - 1, 1 + floor(i / 3), 0]}\n"                                                                    \
    "  rod: {<<: *body, shape: {type: capsule, radius: uniform(0.05, 0.2), length: 0.5}, position: [i % 3 "  \
    "- 1, 1 + floor(i / 3), 1]}\n"                                                                           \
    "  ball: {<<: *body, shape: {type: sphere, radius: uniform(0.1, 0.4)}, position: [i % 3 - 1, 1 + "       \
    "floor(i / 3), -1]}\n"
#define PIT                                                                                                  \
    "  floor: {type: static, shape: {type: plane}}\n"                                                        \
    "  wall: {type: static, repeat: {k: 4}, shape: {type: box, size: [1, 40, 6], position: [2.2, 0, 0]}, "   \
    "rotation: {euler: [0, k * pi / 2, 0]}}\n"
#define TRIALS "sweep: [{trials: 100}]\n"

LOOP_TEST(collisions_keep_momentum, 8) {
    simulation s = start_variants("parameters: {n: 9}\nworld: {gravity: [0, 0, 0], contact: {friction: "
                                  "uniform(0, 1), restitution: uniform(0, 1)}}\n" TRIALS CROWD,
                                  _i, 1, tb_find_engine("auto"));
    tb_totals before = tb_world_totals(s.batch, 0);
    run_for(&s, 1.5);
    tb_totals after = tb_world_totals(s.batch, 0);
    double exchanged = 0;
    for (int i = 0; i < world_log(&s)->impacts.count; i++)
        exchanged += world_log(&s)->impacts.items[i].impulse;
    ck_assert(exchanged > 100);
    ASSERT_NEAR(tb_length(tb_subtract(after.linear_momentum, before.linear_momentum)), 0, 1e-5 * exchanged);
    ASSERT_NEAR(tb_length(tb_subtract(after.angular_momentum, before.angular_momentum)), 0,
                1e-3 * exchanged); // times an arm of a metre
    finish(&s);
}

LOOP_TEST(energy_never_grows_and_the_ledger_closes, 8) {
    simulation s = start_variants("parameters: {n: 6}\nworld: {contact: {friction: uniform(0, 1), "
                                  "restitution: uniform(0, 0.9)}}\n" TRIALS CROWD PIT,
                                  _i, 1, tb_find_engine("auto"));
    double first = energy(&s, TB_ENERGY_total), least = first;
    for (tb_ledger before = {0}; now(&s) < 4; before = s.batch->worlds[0].ledger) {
        step(&s);
        least = tb_min(least, energy(&s, TB_ENERGY_total));
        ASSERT_NEAR(energy(&s, TB_ENERGY_total), least, 2e-3 * first);
        ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-3 * first);
        ck_assert(energy(&s, TB_ENERGY_loss_friction) >= before.loss_friction &&
                  energy(&s, TB_ENERGY_loss_impact) >= before.loss_impact);
    }
    ASSERT_NEAR(energy(&s, TB_ENERGY_solver_gain), 0, 0.01 * first);
    finish(&s);
}

static const char *const MIXED[] = {
    "parameters: {n: floor(uniform(1, 7))}\nworld: {rate: uniform(40, 90), contact: {friction: uniform(0, "
    "1), restitution: max(0, uniform(-1, 1))}}\n" TRIALS CROWD PIT,
    "parameters: {n: floor(uniform(6, 16))}\nworld: {contact: {friction: 0.6}, sleep: {speed: 0.5, time: "
    "0.1}}\n" TRIALS CROWD PIT,
};

// The first scene is small enough to test all pairs; the second keeps candidates, and sleeps.
LOOP_TEST(a_variant_has_the_same_bits_at_every_width_and_alone, 2) {
    enum { VARIANTS = 19, STEPS = 100 };
    const tb_engine *engines[TB_MAX_ENGINES];
    uint64_t alone[VARIANTS];
    double losses[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        simulation s = start_variants(MIXED[_i], variant, 1, tb_find_engine("scalar"));
        s.batch->watch = (tb_watch){.ledger = variant % 2, .impacts = variant % 3};
        for (int i = 0; i < STEPS; i++)
            step(&s);
        alone[variant] = s.batch->worlds[0].hash;
        losses[variant] = s.batch->worlds[0].ledger.loss_friction;
        ck_assert(variant == 0 || alone[variant] != alone[variant - 1]);
        finish(&s);
    }
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation s = start_variants(MIXED[_i], 0, VARIANTS, engines[e]);
        for (int i = 0; i < STEPS; i++)
            step(&s);
        for (int variant = 0; variant < VARIANTS; variant++) {
            ck_assert_msg(s.batch->worlds[variant].hash == alone[variant], "variant %d differs with %s",
                          variant, engines[e]->name);
            ck_assert(variant % 2 == 0 || s.batch->worlds[variant].ledger.loss_friction == losses[variant]);
        }
        finish(&s);
    }
}

TEST(both_ways_of_finding_pairs_give_the_same_run) {
    const char *text = "parameters: {n: 6}\n" TRIALS CROWD PIT;
    simulation many = start_variants(text, 0, 8, tb_find_engine("auto")), alone = start("%s", text);
    run_for(&many, 2);
    run_for(&alone, 2);
    ck_assert(alone.batch->overlaps.count == 0 && many.batch->overlaps.count > 0);
    ck_assert(many.batch->worlds[0].hash == alone.batch->worlds[0].hash);
    finish(&many);
    finish(&alone);
}
