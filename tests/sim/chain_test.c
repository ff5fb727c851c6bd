// Chains have passes of their own, which must do what the general ones do.
#include "sim/joint/mechanism.h"
#include "tests/support.h"

#include <stdio.h>

// A zigzag, in which every other joint has its bodies the other way round. With any `skew` the links are not
// rods.
#define LINKS                                                                                                \
    "bodies:\n  link: {repeat: {i: n}, shape: {type: capsule, radius: 0.05, length: 0.2, axis: x}, "         \
    "mass: 1 + i % 3, position: [0.3 * i + 0.15, height, 0], velocity: [0, 0, kick * sin(i + 1)], "          \
    "rotation: {axis: [0, 0, 1], angle: atan(1 / 3) * (1 - 2 * (i % 2))}, "                                  \
    "angular_velocity: [roll, roll / 3 * (1 - 2 * (i % 2)), 0]}\n"                                           \
    "  floor: {type: static, shape: {type: plane}}\n"                                                        \
    "joints:\n  pin: {repeat: {i: n - 1}, type: point, a: link_(i + i % 2), b: link_(i + 1 - i % 2), "       \
    "anchor: [0.3 * (i + 1), height + 0.05 - 0.1 * (i % 2), skew]}\n"                                        \
    "  hook: {repeat: {i: hooks}, type: point, a: link_(i * (n - 1)), "                                      \
    "anchor: [0.3 * n * i, height - 0.05 + 0.1 * (n * i % 2), skew]}\n"

static simulation start_chain(int links, int hooks, double roll, double skew) {
    return start("parameters: {n: %d, hooks: %d, roll: %g, skew: %g, kick: 0.5, height: 5}\n%s", links, hooks,
                 roll, skew, LINKS);
}

LOOP_TEST(a_chain_moves_as_one_whose_joints_are_a_hair_off_its_axes, 8) {
    static const struct {
        int links, hooks;
        double roll;
    } CASES[] = {{1, 1, 3}, {2, 0, 3}, {2, 1, 100}, {3, 1, 0}, {6, 0, 3}, {6, 1, 3}, {7, 1, 100}, {5, 2, 3}};
    simulation chain = start_chain(CASES[_i].links, CASES[_i].hooks, CASES[_i].roll, 0),
               general = start_chain(CASES[_i].links, CASES[_i].hooks, CASES[_i].roll, 1e-7);
    run_for(&chain, 0.4);
    run_for(&general, 0.4);
    ck_assert(chain.batch->rigging->kinds.items[0]->is_chain);
    ck_assert(!general.batch->rigging->kinds.items[0]->is_chain);
    for (int i = 0; i < CASES[_i].links; i++) {
        char name[20];
        snprintf(name, sizeof name, "link_%d", i);
        tb_body_state a = body(&chain, name), b = body(&general, name);
        ASSERT_NEAR(tb_length(tb_subtract(a.center, b.center)), 0, 1e-4);
        ASSERT_NEAR(tb_length(tb_subtract(a.spin, b.spin)), 0, 0.01 * (1 + CASES[_i].roll));
    }
    double force = tb_read_joint(general.batch, 0, 0)->force;
    ASSERT_NEAR(tb_read_joint(chain.batch, 0, 0)->force, force, 0.01 * (1 + force));
    finish(&chain);
    finish(&general);
}

// Some whip, some strike the floor, and some touch nothing. Without a ledger a chain takes shorter ways.
TEST(chains_have_the_same_bits_at_every_width_and_alone) {
    enum { VARIANTS = 11 };
    const char *text =
        "parameters: {n: 7, hooks: 1, skew: 0, roll: 'uniform(0, 80)', kick: 'uniform(0, 12)', "
        "height: 'uniform(0.5, 4)'}\nsweep: [{trials: 11}]\n" LINKS;
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation together = start_variants(text, 0, VARIANTS, engines[e]);
        run_for(&together, 2);
        for (int variant = 0; variant < VARIANTS; variant++) {
            simulation alone = start_variants(text, variant, 1, tb_find_engine("scalar"));
            alone.batch->watch.ledger = false;
            run_for(&alone, 2);
            ck_assert(alone.batch->worlds[0].hash == together.batch->worlds[variant].hash);
            finish(&alone);
        }
        finish(&together);
    }
}
