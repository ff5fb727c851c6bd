#include "tests/support.h"

#define SPACE "world: {gravity: [0, 0, 0]}\n"
#define BALL "shape: {type: sphere, radius: 0.1}"
#define CUBE "shape: {type: box, size: 0.2}"
#define WALL "type: static, shape: {type: box, size: [1, 20, 20]}, position: [1.5, 0, 0]"
#define PLANE "type: static, shape: {type: plane}"

LOOP_TEST(a_sticky_body_stays_where_it_strikes, 2) {
    simulation s = start("bodies: {wall: {" WALL "%s}, dart: {" BALL ", velocity: [7, 0, 0]%s}}",
                         _i ? ", sticky: true" : "", _i ? "" : ", sticky: {to: wall}");
    run_for(&s, 2);
    ck_assert_int_eq(count_events(&s, TB_EVENT_STICK), 1);
    ASSERT_NEAR(nth_event(&s, TB_EVENT_STICK, 0)->time, 0.9 / 7, 1e-4);
    ASSERT_NEAR(body(&s, "dart").center.x, 0.9, 1e-3);
    ASSERT_NEAR(body(&s, "dart").center.y, -9.81 / 2 * (0.9 / 7) * (0.9 / 7), 1e-3);
    finish_balanced(&s);
}

TEST(sticking_keeps_momentum_and_angular_momentum) {
    simulation s =
        start(SPACE "bodies:\n  dart: {" BALL ", mass: 1, velocity: [6, 0, 0], sticky: true}\n"
                    "  plank: {shape: {type: box, size: [0.2, 2, 0.2]}, mass: 2, position: [1, 0.7, 0]}");
    run_for(&s, 0.5);
    tb_vec3 place = tb_to_local(body(&s, "plank").frame, body(&s, "dart").center);
    tb_totals totals = tb_world_totals(s.batch, 0);
    ASSERT_NEAR(tb_length(tb_subtract(place, (tb_vec3){-0.2, -0.7, 0})), 0, 1e-3);
    ASSERT_NEAR(totals.linear_momentum.x, 6, 1e-3);
    ASSERT_NEAR(totals.angular_momentum.z, 0, 0.02);
    finish_balanced(&s);
}

LOOP_TEST(glue_needs_unbroken_contact_with_the_right_body, 3) {
    simulation s = start("bodies: {floor: {" PLANE "}, other: {}, a: {" CUBE
                         ", position: [0, 0.1, 0], sticky: {after: 1, to: %s}}}\n"
                         "actions: [{at: 0.5, do: impulse, body: a, value: [0, %d, 0]}]",
                         _i == 2 ? "other" : "floor", _i == 1 ? 8 : 0);
    run_for(&s, 3);
    ck_assert_int_eq(count_events(&s, TB_EVENT_STICK), _i < 2);
    if (_i < 2)
        ASSERT_NEAR(nth_event(&s, TB_EVENT_STICK, 0)->time, _i ? 1.5 + 2 / 9.81 : 1, 0.02);
    finish_balanced(&s);
}

TEST(a_stuck_body_lets_through_what_it_names) {
    simulation s = start(SPACE "bodies:\n  wall: {" WALL "}\n  dart: {" BALL
                               ", velocity: [5, 0, 0], sticky: {to: wall, no_collision: ball}}\n"
                               "  ball: {" BALL ", position: [0.85, 2, 0], velocity: [0, -2, 0]}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "ball").center.y, -2, 1e-5);
    finish(&s);
}

LOOP_TEST(a_magnet_falls_off_as_it_says_and_pulls_both_ways, 4) {
    static const char *const FALLOFFS[] = {"constant", "linear", "inverse", "inverse_square"};
    simulation s =
        start(SPACE "bodies:\n  a: {" CUBE ", mass: 1, magnet: {strength: 0.6, range: 2, falloff: %s}}\n"
                    "  b: {" BALL ", mass: 3, position: [0.7, 0, 0], magnet: {pole: magnetic}}",
              FALLOFFS[_i]);
    step(&s);
    double impulse = 0.6 * 0.75 * (double[]){1, 0.75, 1 / 3.5, 1 / 12.25}[_i] / 60;
    ASSERT_NEAR(body(&s, "a").velocity.x, impulse, 1e-3 * impulse);
    ASSERT_NEAR(body(&s, "b").velocity.x, -impulse / 3, 1e-3 * impulse);
    finish_balanced(&s);
}

LOOP_TEST(poles_and_range_decide_who_is_drawn, 5) {
    static const char *const POLES[][2] = {{"north", "north"},
                                           {"north", "south"},
                                           {"magnetic", "south"},
                                           {"magnetic", "magnetic"},
                                           {"north", "south"}};
    simulation s =
        start(SPACE "bodies: {wall: {" WALL ", magnet: {strength: 2, range: %g, pole: %s}}, a: {" BALL
                    ", magnet: {pole: %s}}}",
              _i == 4 ? 0.89 : 5, POLES[_i][0], POLES[_i][1]);
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "a").velocity.x, ((double[]){-1, 1, 1, 0, 0})[_i], 1e-5);
    finish_balanced(&s);
}

LOOP_TEST(a_magnet_holds_on_a_slippery_wall_at_twice_gravity, 3) {
    simulation s = start("world: {contact: {friction: 0.1}}\nbodies: {wall: {" WALL
                         ", magnet: {pole: magnetic}}, a: {" CUBE
                         ", position: [0.9, 0, 0], magnet: {strength: %g, hold: %s}}}",
                         _i == 1 ? 19.0 : 20.0, _i == 2 ? "false" : "true");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.y, ((double[]){0, 1.9 - 9.81, 2 - 9.81})[_i] / 2, 0.01);
    finish_balanced(&s);
}

LOOP_TEST(each_bounce_mode_sends_a_body_as_it_says, 6) {
    static const struct {
        const char *keys;
        double x, y;
    } MODES[] = {{"mode: perfect", 3, 4},
                 {"mode: perfect, min: 10, max: 10", 6, 8},
                 {"mode: speed, friction: 1, max: 2", 0, 2},
                 {"mode: normal_speed, friction: 0.5, min: 7", 1.5, 7},
                 {"mode: normal_speed, friction: 2", -3, 4},
                 {"mode: toward, target: goal, min: 13", -5, 12}};
    simulation s =
        start(SPACE "bodies:\n  pad: {" PLANE ", bounce: {%s}}\n  goal: {position: [-5, 12.1, 0]}\n"
                    "  a: {%s, position: [-0.72, 1.06, 0], velocity: [3, -4, 0]}",
              MODES[_i].keys, _i % 2 ? BALL : CUBE);
    run_for(&s, 0.5);
    ck_assert_int_eq(count_events(&s, TB_EVENT_BOUNCE), 1);
    ASSERT_NEAR(body(&s, "a").velocity.x, MODES[_i].x, 2e-3);
    ASSERT_NEAR(body(&s, "a").velocity.y, MODES[_i].y, 2e-3);
    ASSERT_NEAR(body(&s, "a").center.y, 0.1 + 0.26 * MODES[_i].y, 2e-3);
    finish_balanced(&s);
}

TEST(a_trampoline_throws_off_a_body_that_lies_on_it) {
    simulation s = start("bodies: {pad: {" PLANE ", bounce: {min: 4.905, max: 4.905}}, a: {" CUBE
                         ", position: [0, 0.1, 0]}}");
    run_for(&s, 3.5);
    ck_assert_int_eq(count_events(&s, TB_EVENT_BOUNCE), 4);
    ASSERT_NEAR(body(&s, "a").center.y, 0.1 + 9.81 / 8, 5e-3);
    finish_balanced(&s);
}

TEST(stabilize_multiplies_the_inertia_of_a_family) {
    simulation s =
        start(SPACE "bodies: {root: {stabilize: {factor: 4}}, a: {" BALL ", mass: 10, parent: root}}\n"
                    "actions: [{at: 0, do: impulse, body: a, torque: [0.16, 0, 0]}]");
    step(&s);
    ASSERT_NEAR(body(&s, "a").spin.x, 1, 1e-6);
    finish_balanced(&s);
}

TEST(projection_shuts_a_joint_at_once) {
    simulation s = start(SPACE "bodies: {a: {" BALL
                               ", stabilize: {projection: 1 mm}}}\njoints: {j: {type: point, a: a}}\n"
                               "actions: [{at: 0, do: teleport, body: a, position: [2, 0, 0]}]");
    step(&s);
    ASSERT_NEAR(body(&s, "a").center.x, 0, 1.001e-3);
    finish(&s);
}

LOOP_TEST(an_oscillating_drive_is_on_its_sine, 2) {
    simulation s =
        start("bodies: {p: {" CUBE
              ", position: [1, 2, 3], center_of_mass: [0.1, 0, 0], drive: {type: oscillate, axis: [0, 0, 2], "
              "amplitude: 2, speed: 3, spin_axis: y, spin_speed: 0.2, teleport: %s}}}",
              _i ? "true" : "false");
    run_for(&s, 10);
    tb_body_state p = body(&s, "p");
    ASSERT_NEAR(tb_length(tb_subtract(p.frame.position, (tb_vec3){1, 2, 3 + 2 * sin(30)})), 0, 1e-6);
    ASSERT_NEAR(p.frame.rotation.y, sin(1), 1e-6);
    ASSERT_NEAR(p.spin.y, _i ? 0 : 0.2, 1e-4);
    finish(&s);
}

LOOP_TEST(keyframes_wrap_as_they_say, 3) {
    static const char *const WRAPS[] = {"once", "loop", "ping_pong"};
    simulation s = start("bodies: {p: {position: [5, 0, 0], drive: {type: keyframes, wrap: %s, speed: 2, "
                         "keys: [{time: 0, position: [1, 0, 0]}, "
                         "{time: 2, position: [3, 0, 0], rotation: {axis: [0, 1, 0], angle: 2}}]}}}",
                         WRAPS[_i]);
    ASSERT_NEAR(body(&s, "p").center.x, 6, 0);
    while (now(&s) < 1.25 - 1e-6) {
        step(&s);
        ck_assert_double_le(tb_length(body(&s, "p").velocity), 2.001);
    }
    double along = (double[]){2, 0.5, 1.5}[_i];
    ASSERT_NEAR(body(&s, "p").center.x, 6 + along, 1e-6);
    ASSERT_NEAR(body(&s, "p").frame.rotation.y, sin(along / 2), 1e-6);
    finish(&s);
}

LOOP_TEST(a_box_slips_on_a_platform_that_starts_and_then_rides_it, 4) {
    double speed = _i < 2 ? 1 : 0.001;
    simulation s =
        start("world: {contact: {friction: 0.5}, sleep: %s}\nbodies:\n  p: {shape: {type: box, size: [9, 1, "
              "9]}, position: [0, -0.5, 0], "
              "drive: {type: keyframes, keys: [{time: 2}, {time: 12, position: [%g, 0, 0]}]}}\n  a: {" CUBE
              ", position: [0, 0.1, 0]}",
              _i % 2 ? "true" : "false", 10 * speed);
    run_for(&s, 5);
    ASSERT_NEAR(body(&s, "p").center.x - body(&s, "a").center.x, speed * speed / 9.81, 0.003 * speed);
    ASSERT_NEAR(body(&s, "a").velocity.x, speed, 1e-3 * speed);
    finish_balanced(&s);
}

TEST(smoothing_answers_a_jump_as_a_critically_damped_spring) {
    simulation s = start("bodies: {hand: {smoothing: {position_tension: 25, rotation_tension: 100}}}\n"
                         "actions: [{at: 0, do: teleport, body: hand, position: [1, 0, 0], rotation: {axis: "
                         "[1, 0, 0], angle: 1}}]");
    run_for(&s, 0.4);
    double t = 0.4 - 0.5 / 60; // the goal takes a step to get there
    ASSERT_NEAR(body(&s, "hand").center.x, 1 - (1 + 5 * t) * exp(-5 * t), 1e-4);
    ASSERT_NEAR(2 * asin(body(&s, "hand").frame.rotation.x), 1 - (1 + 10 * t) * exp(-10 * t), 1e-4);
    finish(&s);
}

TEST(smoothing_filters_a_drive_as_its_gain_says) {
    simulation s = start("bodies: {hand: {drive: {type: oscillate, amplitude: 1, speed: 20}, smoothing: "
                         "{position_tension: 100}}}");
    double most = 0;
    for (run_for(&s, 2); now(&s) < 4; step(&s))
        most = tb_max(most, body(&s, "hand").center.x);
    ASSERT_NEAR(most, 100.0 / (100 + 20 * 20), 0.003);
    finish(&s);
}

LOOP_TEST(a_sleeping_magnet_wakes_when_the_pull_on_it_changes, 4) {
    static const char *const CASES[][2] = {
        {"type: static, position: [9, 1, 0]", "teleport, position: [0, 1, 0]"},
        {"type: static, position: [0, 1, 0], enabled: false", "spawn"},
        {"type: kinematic, position: [0, 1.31, 0], velocity: [0, -0.005, 0]", "save"},
        {"type: static, position: [0, 1, 0]", "remove"}};
    simulation s =
        start("bodies:\n  floor: {" PLANE "}\n  a: {" CUBE ", position: [0, 0.1, 0], magnet: {pole: south}}\n"
              "  pole: {" CUBE ", magnet: {strength: 20}, %s}\nactions: [{at: 2, body: pole, do: %s}]",
              CASES[_i][0], CASES[_i][1]);
    run_for(&s, 1.9);
    ck_assert_int_eq(count_events(&s, TB_EVENT_SLEEP), 1);
    run_for(&s, 2.1);
    ASSERT_NEAR(body(&s, "a").center.y, _i == 3 ? 0.1 : body(&s, "pole").center.y - 0.2, 1e-3);
    finish_balanced(&s);
}

TEST(every_bounce_within_a_step_is_an_event) {
    simulation s = start(SPACE "bodies:\n  wall: {type: static, bounce: true, shape: {type: box, size: 1}, "
                               "repeat: {i: 2}, position: [4 * i - 2, 0, 0]}\n"
                               "  a: {" BALL ", velocity: [500, 0, 0]}");
    run_for(&s, 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_BOUNCE), 1 + (int)((500 - 1.4) / 2.8));
    finish_balanced(&s);
}

TEST(the_ledger_of_two_strikes_at_once_is_the_same_at_every_width) {
    const tb_engine *engines[TB_MAX_ENGINES];
    double first = 0;
    for (int i = 0, count = tb_available_engines(engines); i < count; i++) {
        simulation s = start_variants("bodies: {wall: {" WALL ", sticky: true}, a: {" BALL
                                      ", velocity: [10, i, 0], repeat: {i: 8}, position: [0, 0, i]}}",
                                      0, 1, engines[i]);
        run_for(&s, 0.5);
        first = i ? first : energy(&s, TB_ENERGY_loss_impact);
        ASSERT_NEAR(energy(&s, TB_ENERGY_loss_impact), first, 0);
        finish_balanced(&s);
    }
}

LOOP_TEST(sticky_balls_that_fall_in_a_heap_stick_once_each_and_come_to_rest, 10) {
    simulation s = start("seed: %d\nbodies:\n  floor: {type: static, shape: {type: plane}}\n"
                         "  ball: {repeat: {i: 20}, shape: {type: sphere, radius: 0.1}, sticky: true,\n"
                         "    position: [uniform(-0.15, 0.15), 0.5 + 0.4 * i, uniform(-0.15, 0.15)]}\n",
                         _i);
    run_for(&s, 2);
    ck_assert_int_eq(count_events(&s, TB_EVENT_STICK), 20);
    ASSERT_NEAR(energy(&s, TB_ENERGY_kinetic), 0, 1e-3);
    finish(&s);
}
