#include "tests/support.h"

#define SPACE "world: {gravity: [0, 0, 0]}\n"
#define BALL "shape: {type: sphere, radius: 0.1}"
#define FLOOR "floor: {type: static, shape: {type: plane}}"
#define ZONE "type: static, sensor: true, shape: {type: box, size: 4}"

LOOP_TEST(a_velocity_field_approaches_as_it_says, 6) {
    static const char *const APPROACHES[] = {"instant", "constant, max_acceleration: 4",
                                             "smooth, time_constant: 0.5"};
    bool angular = _i >= 3;
    simulation s =
        start(SPACE "bodies: {a: {" BALL
                    "}}\nfields: {f: {type: velocity, quantity: %s, target: [3, 0, 0], approach: %s}}",
              angular ? "angular" : "linear", APPROACHES[_i % 3]);
    run_for(&s, 0.5);
    ASSERT_NEAR(angular ? body(&s, "a").spin.x : body(&s, "a").velocity.x,
                ((double[]){3, 2, 3 * (1 - exp(-1))})[_i % 3], 1e-4);
    finish_balanced(&s);
}

LOOP_TEST(only_a_constant_field_overrides_a_slope, 2) {
    simulation s = start("world: {gravity: [-2, -9, 0], contact: {friction: 0}}\n"
                         "bodies: {floor: {type: static, shape: {type: plane, normal: [0, 1, 0]}}, a: "
                         "{shape: {type: box, size: 1}, position: [0, 0.5, 0]}}\n"
                         "fields: {f: {type: velocity, target: [3, 0, 0], approach: %s}}",
                         _i ? "smooth, time_constant: 0.5" : "constant");
    run_for(&s, 6);
    ASSERT_NEAR(body(&s, "a").velocity.x, _i ? 3 - 2 * 0.5 : 3, 1e-3);
    ASSERT_NEAR(body(&s, "a").center.y, 0.5, 1e-3);
    finish_balanced(&s);
}

TEST(a_speed_field_keeps_the_direction_and_starts_a_still_body) {
    simulation s =
        start(SPACE "bodies:\n  slow: {" BALL ", velocity: [0.3, 0.4, 0]}\n  fast: {" BALL
                    ", position: [0, 0, 9], velocity: [9, 0, 0]}\n"
                    "  fine: {" BALL ", position: [0, 0, 19], velocity: [2.5, 0, 0]}\n  still: {" BALL
                    ", position: [0, 0, 29]}\n"
                    "fields: {f: {type: speed, min: 2, max: 3}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "slow").velocity.x, 1.2, 1e-5);
    ASSERT_NEAR(body(&s, "slow").velocity.y, 1.6, 1e-5);
    ASSERT_NEAR(body(&s, "fast").velocity.x, 3, 1e-5);
    ASSERT_NEAR(body(&s, "fine").velocity.x, 2.5, 0);
    ASSERT_NEAR(tb_length(body(&s, "still").velocity), 2, 1e-5);
    finish_balanced(&s);
}

LOOP_TEST(a_direction_field_turns_on_a_circle_and_keeps_the_speed, 2) {
    simulation s = start(SPACE "bodies: {a: {" BALL ", velocity: [4, 0, 0]}, far: {position: [0, 1e6, 0]}}\n"
                               "fields: {f: {type: direction, %s, max_acceleration: 8}}",
                         _i ? "toward: far" : "target: [0, 5, 0]");
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "a").velocity.y, 4 * sin(1), 1e-4);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.x, 4 * 4 / 8.0, 1e-3);
    ASSERT_NEAR(body(&s, "a").velocity.y, 4, 1e-4);
    finish_balanced(&s);
}

TEST(a_field_keeps_to_its_region_its_filter_and_its_frame) {
    simulation s = start(
        SPACE "bodies:\n  zone: {type: static, rotation: {axis: [0, 0, 1], angle: 90 deg}}\n  part: {" ZONE
              ", parent: zone}\n"
              "  within: {" BALL "}\n  edge: {" BALL ", position: [0, 0, 2.05]}\n"
              "  beyond: {" BALL ", position: [0, 0, -2.15]}\n  spared: {" BALL ", position: [1, 0, 0]}\n"
              "fields: {f: {type: velocity, target: [1, 0, 0], region: zone, frame: zone, affects: {skip: "
              "spared}}}");
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "within").velocity.y, 1, 1e-5);
    ASSERT_NEAR(body(&s, "edge").velocity.y, 1, 1e-5);
    ASSERT_NEAR(tb_length(body(&s, "beyond").velocity) + tb_length(body(&s, "spared").velocity), 0, 0);
    finish_balanced(&s);
}

TEST(the_last_gravity_field_counts) {
    simulation s = start("bodies: {a: {" BALL "}, b: {" BALL ", position: [1, 0, 0]}, c: {" BALL
                         ", position: [2, 0, 0], gravity_scale: 0}}\n"
                         "fields: {one: {type: gravity, scale: moon}, two: {type: gravity, scale: "
                         "upside_down, affects: [b, c]}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.y, -0.165 * 9.81 / 2, 1e-5);
    ASSERT_NEAR(body(&s, "b").center.y, 9.81 / 2, 1e-5);
    ASSERT_NEAR(body(&s, "c").center.y, 0, 0);
    finish_balanced(&s);
}

TEST(a_circular_orbit_has_its_period_and_does_not_spiral) {
    simulation s =
        start("bodies: {moon: {" BALL ", position: [1, 0, 0], velocity: [0, 0, pi]}}\n"
              "fields: {f: {type: orbit, center: [0, 0, 0], gravity: pi^2, world_gravity: false}}");
    run_for(&s, 100); // 50 laps of 2 s
    ASSERT_NEAR(tb_length(body(&s, "moon").center), 1, 1e-4);
    ASSERT_NEAR(body(&s, "moon").center.z, 0, 50 * 2 * TB_PI * 1e-4);
    finish_balanced(&s);
}

LOOP_TEST(a_forced_orbit_becomes_a_circle, 3) {
    static const char *const FORCED[] = {"{radius: 2}", "{radius: 2, where_placed: true}", "true"};
    simulation s =
        start(SPACE "bodies: {planet: {position: [5, 0, 0]}, moon: {" BALL ", position: [8, 0, 0]}}\n"
                    "fields: {f: {type: orbit, center: planet, gravity: 12, forced: %s}}",
              FORCED[_i]);
    ASSERT_NEAR(tb_length(body(&s, "moon").velocity), 2, 1e-6);
    run_for(&s, 20);
    double radius = _i ? 3 : 2;
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "moon").center, (tb_vec3){5, 0, 0})), radius, 2e-3);
    ASSERT_NEAR(tb_length(body(&s, "moon").velocity), sqrt(12 / radius), 2e-3);
    finish_balanced(&s);
}

LOOP_TEST(air_drag_follows_the_law_of_a_falling_body, 3) {
    double mass = (double[]){0.05, 0.05, 1e-7}[_i], area = _i == 1 ? 0.06 / 4 : TB_PI * 0.01,
           terminal = sqrt(2 * mass * 9.81 / (1.2 * 0.5 * area));
    simulation s = start("bodies: {a: {%s, mass: %g}}\nfields: {air: {type: drag}}",
                         _i == 1 ? "shape: {type: box, size: 0.1}" : BALL, mass);
    run_for(&s, 1);
    ASSERT_NEAR(-body(&s, "a").velocity.y, terminal * tanh(9.81 / terminal), 1e-4 * terminal);
    finish_balanced(&s);
}

TEST(wind_carries_a_body_along) {
    simulation s = start(
        SPACE "bodies: {a: {" BALL
              ", mass: 0.01}}\nfields: {air: {type: drag, wind: [5, 0, 0], density: 2, coefficient: 1}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").velocity.x, 5 - 5 / (1 + 5 * TB_PI), 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(an_align_field_overshoots_only_below_critical_damping, 3) {
    double damping = (double[]){0.2, 0.5, 1}[_i], least = 0;
    simulation s = start(
        SPACE "bodies: {a: {shape: {type: box, size: [1, 2, 3]}, rotation: {axis: [0, 0, 1], angle: 1}}}\n"
              "fields: {f: {type: align, axis: y, toward: [0, 1, 0], strength: 16, damping: %g}}",
        damping);
    while (now(&s) < 3) {
        step(&s);
        least = tb_min(least, 2 * asin(body(&s, "a").frame.rotation.z));
    }
    ASSERT_NEAR(-least, damping < 1 ? exp(-TB_PI * damping / sqrt(1 - damping * damping)) : 0, 2e-3);
    finish(&s);
}

LOOP_TEST(an_align_field_follows_a_velocity_or_a_body, 2) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", velocity: [0, 0, -1]}, far: {position: [0, 0, -100]}}\n"
                    "fields: {f: {type: align, axis: x, toward: %s, strength: 1000, damping: 5}}",
              _i ? "far" : "velocity");
    run_for(&s, 3);
    ASSERT_NEAR(tb_rotate(body(&s, "a").frame.rotation, tb_axis(0)).z, -1, 1e-4);
    finish_balanced(&s);
}

LOOP_TEST(containment_holds_only_what_starts_inside, 2) {
    simulation s = start(
        "bodies:\n  zone: {type: static, sensor: true, shape: %s}\n  a: {" BALL ", velocity: [30, 10, 3]}\n"
        "  b: {" BALL
        ", position: [0, 5, 1]}\nfields: {f: {type: containment, region: zone, max_deviation: 0.1}}",
        _i ? "{type: sphere, radius: 2}" : "{type: box, size: 4}");
    while (now(&s) < 3) {
        step(&s);
        tb_vec3 at = tb_absolute(body(&s, "a").center);
        ck_assert_double_le(_i ? tb_length(at) : tb_max(at.x, tb_max(at.y, at.z)), 2.1 + 1e-9);
    }
    ck_assert_double_lt(body(&s, "b").center.y, -10);
    finish_balanced(&s);
}

TEST(a_weak_field_does_not_let_a_free_body_sleep) {
    simulation s = start(SPACE "bodies: {a: {" BALL
                               ", position: [100, 0, 0]}}\nfields: {f: {type: orbit, gravity: 10}}");
    run_for(&s, 5);
    ASSERT_NEAR(body(&s, "a").velocity.x, -5e-3, 1e-5);
    finish(&s);
}

TEST(a_field_that_is_switched_on_wakes_its_bodies) {
    simulation s =
        start("bodies: {" FLOOR ", a: {" BALL
              ", position: [0, 0.1, 0]}}\nfields: {lift: {type: gravity, scale: -1, enabled: false}}\n"
              "actions: [{at: 2, do: set, path: fields.lift.enabled, value: true}]");
    run_for(&s, 3);
    ck_assert_int_eq(count_events(&s, TB_EVENT_SLEEP), 1);
    ASSERT_NEAR(body(&s, "a").center.y, 0.1 + 9.81 / 2, 2e-3);
    finish_balanced(&s);
}

LOOP_TEST(a_velocity_field_overrides_damping_and_tumbling, 2) {
    simulation s =
        start(SPACE "bodies: {a: {shape: {type: box, size: [0.1, 0.4, 0.9]}, damping: 2}}\n"
                    "fields: {f: {type: velocity, quantity: %s, target: [3, 3, 0], max_acceleration: 30}}",
              _i ? "angular" : "linear");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(_i ? body(&s, "a").spin : body(&s, "a").velocity, (tb_vec3){3, 3, 0})),
                0, 2e-3);
    finish_balanced(&s);
}

TEST(a_velocity_field_spends_nothing_against_a_lock) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", lock: [z]}}\nfields: {f: {type: velocity, target: [30, 0, 40]}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").velocity.x, 10, 1e-4);
    finish_balanced(&s);
}

TEST(a_speed_field_starts_a_body_that_lies_on_the_floor) {
    simulation s = start("bodies: {" FLOOR ", a: {shape: {type: box, size: 1}, position: [0, 0.5, 0]}}\n"
                         "fields: {f: {type: speed, min: 2}}");
    run_for(&s, 1);
    ASSERT_NEAR(tb_length(body(&s, "a").velocity), 2, 1e-2);
    ASSERT_NEAR(body(&s, "a").center.y, 0.5, 1e-3);
    finish_balanced(&s);
}

// As a bead on a wire, it feels only the part of gravity that lies along its way.
LOOP_TEST(a_direction_field_does_no_work_against_gravity, 2) {
    simulation s = start("bodies: {a: {" BALL
                         ", velocity: [4, %d, 0]}}\nfields: {f: {type: direction, target: [4, %d, 0]}}",
                         -3 * _i, -3 * _i);
    run_for(&s, 3);
    ASSERT_NEAR(tb_length(body(&s, "a").velocity), _i ? 5 + 0.6 * 9.81 * 3 : 4, 1e-3);
    finish_balanced(&s);
}

TEST(a_body_that_a_field_moves_slowly_stays_awake) {
    simulation s = start(SPACE "bodies: {a: {" BALL "}, b: {" BALL
                               ", position: [9, 0, 0], rotation: {axis: [0, 0, 1], angle: 0.5}}}\n"
                               "fields: {f: {type: velocity, target: [0.002, 0, 0], affects: a}, g: {type: "
                               "align, strength: 1, affects: b}}");
    run_for(&s, 5);
    ASSERT_NEAR(body(&s, "a").center.x, 0.01, 1e-5);
    ASSERT_NEAR(2 * asin(body(&s, "b").frame.rotation.z), 0.5 * 6 * exp(-5), 1e-4);
    finish_balanced(&s);
}

TEST(a_forced_orbit_takes_in_a_body_that_is_spawned_at_rest) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", position: [2, 0, 0], enabled: false}}\n"
                    "fields: {f: {type: orbit, gravity: 8, forced: {radius: 3, where_placed: true}}}\n"
                    "actions: [{at: 1, do: spawn, body: a}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(body(&s, "a").center), 2, 1e-3);
    ASSERT_NEAR(body(&s, "a").center.x, 2 * cos(1), 1e-3);
    finish_balanced(&s);
}

TEST(a_contained_body_bears_another_and_sleeps_until_its_region_moves) {
    simulation s = start("bodies: {zone: {" ZONE "}, a: {" BALL "}, b: {" BALL ", position: [0, 0.2, 0]}}\n"
                         "fields: {f: {type: containment, region: zone}}\n"
                         "actions: [{at: 2, do: teleport, body: zone, position: [0, -1, 0]}]");
    for (int i = 1; i <= 2; i++) {
        run_for(&s, 2);
        ck_assert_int_eq(count_events(&s, TB_EVENT_SLEEP), 2 * (long)i);
        ASSERT_NEAR(body(&s, "a").center.y, -1 - i, 1e-4);
        ASSERT_NEAR(body(&s, "b").center.y, -0.8 - i, 1e-3);
    }
    finish_balanced(&s);
}

TEST(a_body_that_starts_inside_cannot_be_teleported_out) {
    simulation s = start(SPACE "bodies: {zone: {" ZONE "}, a: {" BALL
                               "}}\nfields: {f: {type: containment, region: zone}}\n"
                               "actions: [{at: 0, do: teleport, body: a, position: [9, 0, 0]}]");
    step(&s);
    ASSERT_NEAR(body(&s, "a").center.x, 2, 1e-6);
    finish_balanced(&s);
}
