#include "tests/support.h"

#define FLOOR "floor: {type: static, shape: {type: plane}}"
#define STILL "world: {gravity: [0, 0, 0], sleep: false}\n"
#define BLOCK "bodies: {b: {shape: {type: box, size: 1}, mass: 6" // whose inertia is 1

static const tb_joint_state *joint(const simulation *s, int number) {
    return tb_read_joint(s->batch, 0, number);
}

static void assert_ledger_closes(const simulation *s, double scale) {
    ASSERT_NEAR(energy(s, TB_ENERGY_residual), 0, 0.002 * scale);
}

static const char *const PIVOTS[] = {"type: point", "type: hinge, axis: [0, 0, 1]",
                                     "type: distance, anchor: [1, 0, 0], anchor_b: [0, 0, 0]"};

LOOP_TEST(a_pendulum_keeps_its_energy, 6) {
    simulation s =
        start("bodies: {b: {shape: {%s}, mass: 1, position: [1, 0, 0]}}\njoints: {j: {a: b, %s%s}}",
              _i < 3 ? "type: sphere, radius: 0.05" : "type: box, size: [0.3, 0.1, 0.2]", PIVOTS[_i % 3],
              _i % 3 < 2 ? ", anchor: [0, 0, 0]" : "");
    for (; now(&s) < 10; step(&s)) {
        ASSERT_NEAR(energy(&s, TB_ENERGY_total), 0, 0.001 * 9.81);
        ASSERT_NEAR(joint(&s, 0)->error, 0, 1e-5);
    }
    assert_ledger_closes(&s, 9.81);
    finish(&s);
}

TEST(a_hanging_chain_carries_a_heavy_weight) {
    simulation s =
        start("world: {sleep: false}\nbodies:\n  link: {repeat: {i: 11}, shape: {type: capsule, radius: "
              "0.03, length: 0.2}, mass: 'if(i < 10, 1, 100)', position: [0, -0.15 - 0.3 * i, 0]}\n"
              "joints:\n  top: {type: point, a: link_0, anchor: [0, 0, 0]}\n  pin: {repeat: {i: 10}, type: "
              "point, a: link_(i), b: link_(i + 1), anchor: [0, -0.3 * (i + 1), 0]}");
    run_for(&s, 5);
    ASSERT_NEAR(joint(&s, 0)->force, 1079.1, 1);
    ASSERT_NEAR(body(&s, "link_10").center.y, -3.15, 1e-4);
    finish(&s);
}

LOOP_TEST(a_spring_has_the_period_and_the_decay_of_its_formula, 3) {
    const char *kind = (const char *[]){"slider, axis: [1, 0, 0]", "hinge, axis: [1, 0, 0]",
                                        "distance, anchor_b: [-2, 0, 0]"}[_i];
    double mass = _i == 1 ? 1 : 6, natural = 5, ratio = 0.05, damped = natural * sqrt(1 - ratio * ratio);
    simulation s = start(
        STILL BLOCK
        ", %svelocity: [1, 0, 0]}}\njoints: {j: {a: b, type: %s, spring: {stiffness: %g, damping: %g}}}",
        _i == 1 ? "angular_" : "", kind, 25 * mass, 0.5 * mass);
    for (; now(&s) < 4; step(&s))
        ASSERT_NEAR(joint(&s, 0)->position - (_i == 2 ? 2 : 0),
                    exp(-ratio * natural * now(&s)) * sin(damped * now(&s)) / damped, 1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_joints) + energy(&s, TB_ENERGY_total), mass / 2, 0.005 * mass);
    finish(&s);
}

TEST(a_motor_spins_up_at_its_torque_and_counts_whole_turns) {
    simulation s =
        start(STILL BLOCK
              "}}\njoints: {j: {a: b, type: hinge, axis: [0, 1, 0], motor: {speed: 10, max_force: 5}}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").spin.y, 5, 1e-3);
    ASSERT_NEAR(joint(&s, 0)->torque, 5, 1e-3);
    run_for(&s, 3);
    ASSERT_NEAR(joint(&s, 0)->speed, 10, 1e-3);
    ASSERT_NEAR(joint(&s, 0)->position, 10 + 20, 0.01);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_drives), 50, 0.05);
    finish(&s);
}

LOOP_TEST(a_flywheel_keeps_its_speed, 4) {
    simulation s = start(
        "bodies: {b: {shape: {type: box, size: [1, 0.7, 0.1]}, mass: %d, angular_velocity: [0, 0, 20]}}\n"
        "joints: {j: {a: b, type: hinge, axis: [0, 0, 1]}}",
        1 + 2 * _i);
    run_for(&s, 60);
    ASSERT_NEAR(body(&s, "b").spin.z, 20, 20 * 1e-4);
    finish(&s);
}

TEST(a_servo_sags_by_its_load_over_its_stiffness) {
    simulation s = start(BLOCK "}}\njoints: {j: {a: b, type: slider, axis: [0, 1, 0], motor: {target: 1, "
                               "stiffness: 600, damping: 120}}}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").center.y, 1 - 0.0981, 1e-3);
    finish(&s);
}

TEST(friction_and_limits_stop_a_slider) {
    simulation rough =
        start(STILL BLOCK
              ", velocity: [2, 0, 0]}}\njoints: {j: {a: b, type: slider, axis: [1, 0, 0], friction: 12}}");
    simulation limited =
        start(BLOCK "}}\njoints: {j: {a: b, type: slider, axis: [1, 1, 0], limits: [-0.5, 1]}}");
    run_for(&rough, 2);
    ASSERT_NEAR(body(&rough, "b").center.x, 1, 1e-3);
    for (; now(&limited) < 2; step(&limited))
        ck_assert(joint(&limited, 0)->position > -0.50001);
    ASSERT_NEAR(joint(&limited, 0)->position, -0.5, 1e-5);
    ASSERT_NEAR(energy(&limited, TB_ENERGY_loss_joints), 6 * 9.81 * 0.5 * sqrt(0.5), 0.02);
    finish(&rough);
    finish(&limited);
}

TEST(a_rope_is_slack_until_it_is_taut) {
    simulation s = start(BLOCK ", position: [0, -1, 0]}}\njoints: {j: {a: b, type: distance, anchor_b: [0, "
                               "0, 0], length: 2, slack: true}}");
    run_for(&s, 0.4);
    ASSERT_NEAR(body(&s, "b").center.y, -1 - 9.81 * 0.08, 1e-5);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").center.y, -2, 1e-5);
    ASSERT_NEAR(joint(&s, 0)->force, 6 * 9.81, 0.01);
    finish(&s);
}

#define CORD                                                                                                 \
    "joints: {j: {a: b, type: distance, anchor_b: [0, 0, 0], length: 2, slack: true, spring: {stiffness: "   \
    "%g, damping: %g}}}"

// At the lowest point, m g (1 + x) = k x^2 / 2.
TEST(a_jumper_falls_freely_until_the_cord_stretches_and_comes_back_up) {
    double weight = 6 * 9.81, stiffness = 200, lowest = 0, highest = -9;
    simulation s = start(BLOCK ", position: [0, -1, 0]}}\n" CORD, stiffness, 0.0);
    for (; now(&s) < 2; step(&s)) {
        double y = body(&s, "b").center.y, stretch = fmax(-y - 2, 0);
        if (now(&s) < 0.44)
            ASSERT_NEAR(y, -1 - 9.81 * now(&s) * now(&s) / 2, 1e-5);
        ASSERT_NEAR(energy(&s, TB_ENERGY_elastic), stiffness * stretch * stretch / 2, 1e-3);
        ASSERT_NEAR(energy(&s, TB_ENERGY_total), -weight, 0.001 * weight);
        lowest = fmin(lowest, y);
        highest = now(&s) > 1 ? fmax(highest, y) : highest;
    }
    ASSERT_NEAR(lowest, -2 - (weight + sqrt(weight * weight + 2 * stiffness * weight)) / stiffness, 2e-3);
    ASSERT_NEAR(highest, -1, 2e-3);
    assert_ledger_closes(&s, weight);
    finish(&s);
}

// It lets go when its pull falls to zero, at the phase pi - 2 asin(ratio).
TEST(a_damped_cord_never_pushes) {
    double ratio = 0.5, rebound = exp(-ratio * 2 * acos(ratio) / sqrt(1 - ratio * ratio));
    simulation s = start(STILL BLOCK ", position: [1.9, 0, 0], velocity: [1, 0, 0]}}\n" CORD, 6 * 25.0,
                         2 * ratio * 6 * 5);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").velocity.x, -rebound, 0.005);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_joints), 3 * (1 - rebound * rebound), 0.01);
    assert_ledger_closes(&s, 3);
    finish(&s);
}

LOOP_TEST(a_cord_too_stiff_for_the_substep_gains_no_energy, 3) {
    simulation s = start(BLOCK ", position: [0, -1, 0]}}\n" CORD, 1e6 * pow(30, _i), 0.0);
    for (; now(&s) < 3; step(&s))
        ck_assert(energy(&s, TB_ENERGY_total) < -0.999 * 6 * 9.81);
    finish(&s);
}

LOOP_TEST(a_bracket_holds_its_moment_or_breaks, 2) {
    simulation s = start(
        BLOCK
        ", position: [2, 0, 0]}}\njoints: {j: {a: b, type: fixed, anchor: [0, 0, 0], break_torque: %d}}",
        _i ? 115 : 120);
    run_for(&s, 0.4);
    ck_assert_int_eq(joint(&s, 0)->broken, _i);
    ASSERT_NEAR(joint(&s, 0)->torque, _i ? 0 : 12 * 9.81, 0.05);
    ASSERT_NEAR(body(&s, "b").velocity.y, _i ? -9.81 * (0.4 - 1.0 / 60) : 0, 1e-3);
    ck_assert(!_i || (world_log(&s)->events.count == 1 &&
                      world_log(&s)->events.items[0].kind == TB_EVENT_JOINT_BREAK));
    finish(&s);
}

TEST(a_parallelogram_of_hinges_swings_as_one_pendulum) {
    simulation s =
        start("world: {collides: false}\nbodies:\n  arm: {repeat: {i: 2}, shape: {type: box, size: [0.05, 1, "
              "0.05]}, mass: 1, position: [i, -0.5, 0], velocity: [1, 0, 0], angular_velocity: [0, 0, 2]}\n"
              "  bar: {shape: {type: box, size: [1, 0.05, 0.05]}, mass: 1, position: [0.5, -1, 0], velocity: "
              "[2, 0, 0]}\njoints:\n"
              "  top: {repeat: {i: 2}, type: hinge, a: arm_(i), anchor: [i, 0, 0], axis: [0, 0, 1]}\n  low: "
              "{repeat: {i: 2}, type: hinge, a: arm_(i), b: bar, anchor: [i, -1, 0], axis: [0, 0, 1]}");
    double first = energy(&s, TB_ENERGY_total);
    run_for(&s, 5);
    ASSERT_NEAR(energy(&s, TB_ENERGY_total), first, 0.01);
    ASSERT_NEAR(body(&s, "bar").frame.rotation.z, 0, 1e-4);
    finish(&s);
}

// The hinge's rows out of the plane repeat the locks.
TEST(a_planar_triple_pendulum_keeps_its_energy) {
    simulation s =
        start("world: {planar: true}\nbodies:\n  link: {repeat: {i: 3}, shape: {type: box, size: [0.3, 0.1, "
              "0.2]}, mass: 6, position: [0.2 + 0.4 * i, 0, 0]}\n"
              "joints:\n  top: {type: hinge, a: link_0, anchor: [0, 0, 0], axis: [0, 0, 1]}\n  pin: {repeat: "
              "{i: 2}, type: point, a: link_(i), b: link_(i + 1), anchor: [0.4 + 0.4 * i, 0, 0]}");
    for (; now(&s) < 2; step(&s))
        ASSERT_NEAR(energy(&s, TB_ENERGY_total), 0, 0.002 * 6 * 9.81 * 1.8);
    finish(&s);
}

#define CHAIN                                                                                                \
    "bodies:\n  " FLOOR                                                                                      \
    "\n  link: {repeat: {i: n}, shape: {type: capsule, radius: 0.05, length: 0.2, axis: x}, position: [0.3 " \
    "* i, 0.5, 0], velocity: [0, uniform(-1, 1), uniform(-1, 1)], angular_damping: 3}\n"                     \
    "joints:\n  pin: {repeat: {i: n - 1}, type: hinge, axis: [0, i % 2, 1 - i % 2], limits: [-1, 1], a: "    \
    "link_(i), b: link_(i + 1), anchor: [0.3 * i + 0.15, 0.5, 0], break_force: strength}\n"

TEST(a_dropped_chain_comes_to_rest_on_the_floor) {
    simulation s = start("%s", "parameters: {n: 12, strength: 1e9}\n" CHAIN);
    double first = energy(&s, TB_ENERGY_total);
    for (; now(&s) < 5; step(&s))
        ASSERT_NEAR(joint(&s, 5)->error, 0, 1e-4);
    ASSERT_NEAR(body(&s, "link_6").center.y, 0.05, 0.002);
    ASSERT_NEAR(energy(&s, TB_ENERGY_solver_gain), 0, 0.02 * first);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 12);
    assert_ledger_closes(&s, first);
    finish(&s);
}

TEST(a_cart_on_wheels_rolls_down_a_slope) {
    simulation s =
        start("world: {gravity: [1, -9.81, 0], contact: {friction: 1}}\nbodies:\n  floor: {type: static, "
              "shape: {type: plane, normal: [0, 1, 0]}}\n  cart: {shape: {type: box, size: [2, 0.2, 1]}, "
              "mass: 40, position: [0, 0.25, 0]}\n"
              "  wheel: {repeat: {i: 2, k: 2}, shape: {type: sphere, radius: 0.25}, mass: 5, position: [2 * "
              "i - 1, 0.25, 2 * k - 1]}\n"
              "joints: {axle: {repeat: {i: 4}, type: hinge, a: wheel_(i), b: cart, axis: [0, 0, 1]}}");
    run_for(&s, 3);
    ASSERT_NEAR(body(&s, "cart").center.x, 4.5 * 60 / (60 + 0.4 * 20), 0.01);
    ASSERT_NEAR(body(&s, "cart").center.y, 0.25, 0.001);
    finish(&s);
}

TEST(mechanisms_have_the_same_bits_at_every_width_and_alone) {
    enum { VARIANTS = 11 };
    const char *text = "parameters: {n: floor(uniform(3, 5)), strength: uniform(50, 500)}\nworld: {sleep: "
                       "{speed: 0.3, time: 0.1}}\nsweep: [{trials: 11}]\n" CHAIN;
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation together = start_variants(text, 0, VARIANTS, engines[e]);
        run_for(&together, 1.5);
        for (int variant = e % 2; variant < VARIANTS; variant += 2) {
            simulation alone = start_variants(text, variant, 1, tb_find_engine("scalar"));
            run_for(&alone, 1.5);
            ck_assert(alone.batch->worlds[0].hash == together.batch->worlds[variant].hash);
            ck_assert(alone.batch->worlds[0].ledger.loss_joints ==
                      together.batch->worlds[variant].ledger.loss_joints);
            finish(&alone);
        }
        finish(&together);
    }
}

LOOP_TEST(a_heavy_weight_swings_on_short_light_links_without_gaining_energy, 2) {
    simulation s = start("world: {collides: false}\nbodies:\n  link: {repeat: {i: 11}, shape: {type: "
                         "capsule, radius: 0.01, length: 0.02}, mass: 'if(i < 10, 1, %d)', position: [0, "
                         "-0.025 - 0.05 * i, 0], velocity: [2 * (i == 10), 0, 0]}\n"
                         "joints:\n  top: {type: point, a: link_0, anchor: [0, 0, 0]}\n  pin: {repeat: {i: "
                         "10}, type: point, a: link_(i), b: link_(i + 1), anchor: [0, -0.05 * (i + 1), 0]}",
                         _i ? 1000 : 100);
    double first = energy(&s, TB_ENERGY_total);
    for (step(&s); now(&s) < 3; step(&s)) {
        ck_assert(energy(&s, TB_ENERGY_total) <= first);
        ASSERT_NEAR(joint(&s, 5)->error, 0, 1e-3);
    }
    finish(&s);
}

// The chain snaps straight as it passes the vertical, and its last light link then turns by radians a step.
LOOP_TEST(a_whipping_chain_keeps_its_energy_and_its_joints, 4) {
    double weight = 1 + (3 + 2 * _i) * 19.0 / 31, drop = 9.81 * (64 + 7.75 * (weight - 1));
    simulation s = start("world: {collides: false}\nbodies:\n  link: {repeat: {i: 16}, shape: {type: "
                         "capsule, radius: 0.05, length: 0.4, axis: x}, mass: 'if(i < 15, 1, %.17g)', "
                         "position: [0.25 + 0.5 * i, 0, 0]}\n"
                         "joints:\n  top: {type: point, a: link_0, anchor: [0, 0, 0]}\n  pin: {repeat: {i: "
                         "15}, type: point, a: link_(i), b: link_(i + 1), anchor: [0.5 * (i + 1), 0, 0]}",
                         weight);
    for (step(&s); now(&s) < 5; step(&s))
        for (int j = 0; j < 16; j++)
            ASSERT_NEAR(joint(&s, j)->error, 0, 1e-4);
    ASSERT_NEAR(energy(&s, TB_ENERGY_total), 0, 0.01 * drop);
    finish(&s);
}

// Rods and ropes have no inertia of their own to resist a whip.
LOOP_TEST(a_weight_swings_on_a_string_of_light_beads_without_gaining_energy, 4) {
    double weight = _i % 2 ? 5 : 2, drop = 9.81 * 1.2 * weight;
    simulation s = start(
        "world: {collides: false}\nbodies:\n  bead: {repeat: {i: 13}, shape: {type: sphere, radius: 0.02}, "
        "mass: 'if(i < 12, 0.1, %g)', position: [0.1 * i, 0, 0]}\n"
        "joints:\n  top: {type: point, a: bead_0}\n  cord: {repeat: {i: 12}, type: distance, a: bead_(i), b: "
        "bead_(i + 1)%s}",
        weight, _i < 2 ? "" : ", slack: true, length: 0.12");
    for (step(&s); now(&s) < 3; step(&s)) {
        ck_assert(energy(&s, TB_ENERGY_total) < 0.001 * drop);
        ASSERT_NEAR(joint(&s, 6)->error, 0, 1e-3);
    }
    ck_assert(_i >= 2 || energy(&s, TB_ENERGY_total) > -0.01 * drop);
    finish(&s);
}

// The pivot takes the motion along the rod, and angular momentum about it is kept.
LOOP_TEST(a_pendulum_that_is_jolted_along_its_rod_keeps_its_angular_momentum, 3) {
    simulation s =
        start(STILL "bodies: {b: {shape: {type: sphere, radius: 0.1}, mass: 1, position: [1, 0, 0], "
                    "velocity: [%g, 1, 0]}}\njoints: {j: {type: point, a: b, anchor: [0, 0, 0]}}",
              (double[]){3, -3, 20}[_i]);
    run_for(&s, 1);
    ASSERT_NEAR(tb_length(body(&s, "b").velocity), 1 / 1.004, 1e-4);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-4);
    finish(&s);
}

TEST(welded_clusters_that_collide_book_what_they_lose) {
    simulation s =
        start("bodies: {" FLOOR ", a: {shape: {type: sphere, radius: 0.1}, repeat: {i: 20}, sticky: true, "
              "position: [uniform(-0.15, 0.15), 0.5 + 0.4 * i, uniform(-0.15, 0.15)]}}");
    double before = energy(&s, TB_ENERGY_total);
    run_for(&s, 2);
    assert_ledger_closes(&s, before - energy(&s, TB_ENERGY_total));
    finish(&s);
}

TEST(a_tonne_swinging_on_light_links_keeps_its_energy) {
    simulation s =
        start("bodies: {l: {repeat: {i: 8}, shape: {type: sphere, radius: 0.1}, mass: 'if(i < 7, 1, 1000)', "
              "position: [0.3 * (i + 1), 0, 0]}}\njoints: {top: {type: point, a: l_0, anchor: [0, 0, 0]}, "
              "pin: {repeat: {i: 7}, type: point, a: l_(i), b: l_(i + 1), anchor: [0.3 * (i + 1.5), 0, 0]}}");
    for (; now(&s) < 3; step(&s))
        ASSERT_NEAR(energy(&s, TB_ENERGY_total), 0, 0.005 * 1000 * 9.81 * 2.4);
    finish(&s);
}

// Each of the two rods bears half the weight: T sag / length = m g / 2.
LOOP_TEST(a_weight_on_a_straight_line_sags_until_the_tension_bears_it, 2) {
    simulation s =
        start("world: {sleep: false}\nbodies: {b: {shape: {type: sphere, radius: 0.02}, mass: 1, damping: "
              "10}}\n"
              "joints: {j: {repeat: {i: 2}, type: distance, a: b, anchor_b: [2 * i - 1, 0, 0], slack: %s}}",
              _i ? "true" : "false");
    run_for(&s, 3);
    double sag = -body(&s, "b").center.y;
    ck_assert(sag > 0 && sag < 0.01);
    ASSERT_NEAR(joint(&s, 0)->force * sag, 9.81 / 2, 0.1);
    finish(&s);
}

LOOP_TEST(a_flat_net_of_rods_hangs_from_two_corners_without_gaining_energy, 2) {
    double mesh = _i ? 1 : 0.05;
    simulation s = start(
        "world: {collides: false}\nbodies: {k: {repeat: {i: 4, j: 4}, shape: {type: sphere, radius: 0.01}, "
        "mass: 0.1, position: [%g * i, 0, %g * j]}}\njoints:\n  pin: {repeat: {i: 2}, type: point, a: k_(12 "
        "* i)}\n"
        "  warp: {repeat: {i: 12}, type: distance, a: k_(i), b: k_(i + 4)}\n"
        "  weft: {repeat: {i: 4, j: 3}, type: distance, a: k_(4 * i + j), b: k_(4 * i + j + 1)}",
        mesh, mesh);
    double lowest = 0;
    for (; now(&s) < 2; step(&s)) {
        ck_assert(energy(&s, TB_ENERGY_total) < 0.001 * 1.6 * 9.81 * 1.5 * mesh);
        lowest = fmin(lowest, body(&s, "k_3").center.y);
    }
    ASSERT_NEAR(lowest, -3 * mesh, 0.1 * mesh);
    finish(&s);
}

#define WHIP                                                                                                 \
    "parameters: {k: 0}\nsweep: {k: {from: 0, to: 10, count: 11}}\nbodies:\n  " FLOOR                        \
    "\n  hand: {type: kinematic, position: [0, 1 + 0.2 * k, 0], velocity: [1, 0, 0]}\n"                      \
    "  link: {repeat: {i: 6}, shape: {type: capsule, radius: 0.03, length: 0.2, axis: x}, mass: 'if(i == "   \
    "4, 1 + k, 0.3)', "                                                                                      \
    "position: [0.15 + 0.3 * i, 1 + 0.2 * k, 0], velocity: [0, -i, 0.1 * k]}\n"                              \
    "joints:\n  grip: {if: k == 9, type: point, a: link_0, b: hand, anchor: [0, 1 + 0.2 * k, 0]}\n"          \
    "  hook: {if: k != 9, type: point, a: link_0, anchor: [0, 1 + 0.2 * k, 0]}\n"                            \
    "  pin: {repeat: {i: 5}, type: point, a: link_(i), b: link_(i + 1), anchor: [0.3 + 0.3 * i, 1 + 0.2 * "  \
    "k, 0]}\n"

// Some lanes divide their substeps, some hit the floor, and one is towed. Alone, most take whole steps at
// once.
LOOP_TEST(whips_have_the_same_bits_at_every_width_and_alone, 2) {
    enum { VARIANTS = 11 };
    const char *texts[] = {
        WHIP, WHIP "actions: [{at: 0.1, duration: 1, do: force, body: link_5, torque: [0, 0.02, 0.03]}]"};
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation together = start_variants(texts[_i], 0, VARIANTS, engines[e]);
        run_for(&together, 1);
        for (int variant = e % 2; variant < VARIANTS; variant += 2) {
            simulation alone = start_variants(texts[_i], variant, 1, tb_find_engine("scalar"));
            run_for(&alone, 1);
            ck_assert(alone.batch->worlds[0].hash == together.batch->worlds[variant].hash);
            ck_assert(alone.batch->worlds[0].ledger.work_actions ==
                      together.batch->worlds[variant].ledger.work_actions);
            finish(&alone);
        }
        finish(&together);
    }
}

LOOP_TEST(a_joint_that_starts_beyond_a_limit_goes_to_it_and_stays, 2) {
    simulation s = start(STILL BLOCK "}}\njoints: {j: {a: b, type: %s, axis: [1, 0, 0], limits: [0.3, 3]}}",
                         _i ? "hinge" : "slider");
    run_for(&s, 1);
    ASSERT_NEAR(joint(&s, 0)->position, 0.3, 1e-3);
    finish(&s);
}
