#include "sim/edit.h"
#include "tests/support.h"

#define SPACE "world: {gravity: [0, 0, 0]}\n"
#define BALL "shape: {type: sphere, radius: 0.1}, mass: 1"
#define CUBE "shape: {type: box, size: 0.2}, mass: 1"
#define FLOOR "floor: {type: static, shape: {type: plane}}"

LOOP_TEST(triggers_fire_as_often_as_they_say, 9) {
    static const struct {
        const char *trigger;
        int firings;
        double first;
    } CASES[] = {{"at: 0.5", 1, 0.5},
                 {"at: 0.501", 1, 31.0 / 60},
                 {"at: 0.5, every: 0.25, until: 1.5", 5, 0.5},
                 {"every: 1, delay: 0.25", 4, 0.25},
                 {"every: 1, once: true", 1, 0},
                 {"when: clock.x > 0.5", 2, 11.0 / 60},
                 {"when: clock.x > 0.5, once: true, delay: 1", 1, 71.0 / 60},
                 {"upon: {event: overlap_enter, body: gate}", 2, 0.3},
                 {"at: 0, enabled: false", 0, NAN}};
    simulation s = start(
        SPACE "bodies:\n  a: {" BALL ", position: [0, 9, 0]}\n  clock: {" BALL
              ", drive: {type: oscillate, amplitude: 1, speed: 3.1}}\n"
              "  gate: {type: static, sensor: true, shape: {type: box, size: 1}, position: [1.39, 0, 0]}\n"
              "actions: [{%s, do: impulse, body: a, value: [1, 0, 0]}]",
        CASES[_i].trigger);
    double first = NAN;
    while (now(&s) < 4 - 1e-6) {
        step(&s);
        first = isnan(first) && body(&s, "a").velocity.x > 0 ? now(&s) - 1.0 / 60 : first;
    }
    ASSERT_NEAR(body(&s, "a").velocity.x, CASES[_i].firings, 0);
    if (CASES[_i].firings)
        ASSERT_NEAR(first, CASES[_i].first, 1e-9);
    finish_balanced(&s);
}

TEST(an_impulse_off_the_centre_spins_a_body) {
    simulation s = start(SPACE "bodies: {a: {" BALL "}}\nactions: [{at: 0, do: impulse, body: a, value: [2, "
                               "0, 0], point: [0, 0.1, 0], torque: [0.004, 0, 0]}]");
    step(&s);
    ASSERT_NEAR(body(&s, "a").spin.z, -50, 1e-4);
    ASSERT_NEAR(body(&s, "a").spin.x, 1, 1e-6);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_actions), 2 + 5.002, 1e-5);
    finish_balanced(&s);
}

TEST(a_force_lasts_its_duration_to_within_a_substep) {
    simulation s = start(SPACE "bodies: {a: {" BALL "}}\nactions: [{at: 1, do: force, body: a, value: [4, 0, "
                               "0], torque: [0, 0.004, 0], duration: 0.333}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").velocity.x, 4 * 0.333, 1e-5);
    ASSERT_NEAR(body(&s, "a").spin.y, 0.333, 1e-5);
    finish_balanced(&s);
}

TEST(values_can_use_signals) {
    simulation s = start(
        SPACE "bodies: {a: {" BALL
              ", velocity: [3, 0, 0]}}\nactions: [{at: 1, do: impulse, body: a, value: [-a.vx, a.x, t]}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").velocity, (tb_vec3){0, 3, 1})), 0, 1e-5);
    finish_balanced(&s);
}

TEST(a_teleport_keeps_the_velocity_and_takes_children_along) {
    simulation s = start("bodies: {a: {" BALL "}, tag: {parent: a, position: [1, 0, 0]}}\n"
                         "actions: [{at: 1, do: teleport, body: a, position: [0, 50, 0], rotation: {axis: "
                         "[0, 1, 0], angle: 90 deg}}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 50 - 1.5 * 9.81, 1e-4);
    ASSERT_NEAR(body(&s, "tag").center.z, -1, 1e-6);
    finish_balanced(&s);
}

LOOP_TEST(a_sleeping_stack_falls_in_the_step_that_its_support_goes, 6) {
    static const char *const DEEDS[] = {"remove, body: table",
                                        "teleport, body: table, position: [9, 0, 0]",
                                        "set, path: bodies.table.collides, value: false",
                                        "set, path: bodies.table.type, value: dynamic",
                                        "set, path: world.no_collision, value: [[furniture, default]]",
                                        "set, path: bodies.table.sensor, value: true"};
    simulation s =
        start("bodies:\n  table: {type: static, layer: furniture, shape: {type: box, size: 1}, position: [0, "
              "-0.5, 0]}\n"
              "  a: {repeat: {i: 3}, " CUBE ", position: [0, 0.1 + 0.2 * i, 0]}\nactions: [{at: 2, do: %s}]",
              DEEDS[_i]);
    run_for(&s, 2);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 3);
    step(&s);
    ASSERT_NEAR(body(&s, "a_2").velocity.y, -9.81 / 60,
                0.25 * 9.81 / 60); // its contacts spring back a little
    finish_balanced(&s);
}

LOOP_TEST(set_changes_what_it_names, 12) {
    static const struct {
        const char *change;
        double x, y; // the velocity a second later
    } CASES[] = {{"world.gravity, value: [1, 0, 0]", 3, 0},
                 {"world.gravity.y, value: 2", 2, 2},
                 {"world.slow_time, value: 2", 2 - 0.5, 0},
                 {"world.contact.friction, value: 0", 2, 0},
                 {"materials.ice.friction, value: 0.05", 2 - 0.5, 0},
                 {"bodies.a.material.friction, value: 0.15", 2 - 1.5, 0},
                 {"bodies.a.material, value: {friction: 0}", 2, 0},
                 {"bodies.a.velocity, value: [5, 0, 0]", 4, 0},
                 {"bodies.a.velocity.x, value: a.vx + 1", 2, 0},
                 {"bodies.a.gravity_scale, value: -1", 2, 10},
                 {"bodies.a.type, value: kinematic", 0, 0},
                 {"bodies.a.lock, value: x", 0, 0}};
    simulation s = start(
        "world: {gravity: [0, -10, 0]}\nmaterials: {ice: {friction: 0.1}}\nbodies:\n  floor: {type: static, "
        "shape: {type: plane}, material: {friction: 1}}\n"
        "  a: {" CUBE
        ", material: ice, position: [0, 0.1, 0], velocity: [3, 0, 0]}\nactions: [{at: 1, do: set, path: %s}]",
        CASES[_i].change);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").velocity.x, CASES[_i].x, 0.01);
    ASSERT_NEAR(body(&s, "a").velocity.y, CASES[_i].y, 0.01);
    finish_balanced(&s);
}

TEST(set_changes_a_motor) {
    simulation s =
        start(SPACE "bodies: {a: {" CUBE "}}\njoints: {j: {type: hinge, a: a, axis: z, motor: {speed: t}}}\n"
                    "actions: [{at: 1, do: set, path: joints.j.motor.speed, value: -4}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").spin.z, -4, 1e-3);
    finish_balanced(&s);
}

TEST(spawning_makes_a_new_family_each_time_up_to_the_most) {
    simulation s = start(
        SPACE
        "bodies:\n  a: {" BALL ", enabled: false}\n  b: {" BALL ", parent: a, position: [0, 1, 0]}\n"
        "joints: {rod: {type: distance, a: a, b: b}}\n"
        "actions: [{every: 1, do: spawn, body: a, max: 3, position: [0, 0, 5 * t], velocity: [0, 2, 0]}]");
    ck_assert(isnan(body(&s, "a_0").center.x));
    run_for(&s, 5);
    ck_assert_int_eq(s.scene->extent.bodies, 6);
    ASSERT_NEAR(body(&s, "a_2").center.z, 10, 1e-6);
    ASSERT_NEAR(body(&s, "b_2").center.y, 1 + 3, 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(a_reset_goes_back_to_the_start_or_to_what_was_saved, 2) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", velocity: [1, 0, 0], angular_velocity: [0, 1, 0]}}\n"
                    "actions: [{at: 1, do: save, enabled: %d}, {when: a.x > 2, do: reset, body: a}]",
              _i);
    run_for(&s, 3);
    ASSERT_NEAR(body(&s, "a").center.x, _i, 1e-6);
    ASSERT_NEAR(body(&s, "a").frame.rotation.y, sin(_i / 2.0), 1e-6);
    finish_balanced(&s);
}

TEST(a_blast_weakens_with_mass_and_distance_and_spares_the_hidden) {
    simulation s =
        start(SPACE "bodies:\n  third: {" BALL ", position: [2, 0, 0]}\n  heavy: {shape: {type: sphere, "
                    "radius: 0.1}, mass: 4, position: [0, 2, 0]}\n"
                    "  far: {" BALL ", position: [0, -4.1, 0]}\n  hidden: {" BALL ", position: [-2, 0, 0]}\n"
                    "  wall: {type: static, shape: {type: box, size: 0.5}, position: [-1, 0, 0]}\n"
                    "actions: [{at: 0, do: explode, center: [0, 0, 0], strength: 12, range: 4, falloff: "
                    "linear, critical_mass: 3, occlusion: true}]");
    step(&s);
    ASSERT_NEAR(body(&s, "third").velocity.x, 12 * 0.5 * 2 / 3, 1e-6);
    ASSERT_NEAR(tb_world_totals(s.batch, 0).energy[TB_ENERGY_kinetic], 8, 1e-5);
    finish_balanced(&s);
}

TEST(a_directional_blast_pushes_at_the_nearest_point) {
    simulation s = start(SPACE "bodies:\n  zone: {type: static, sensor: true, shape: {type: box, size: 4}, "
                               "rotation: {axis: [0, 1, 0], angle: 90 deg}}\n"
                               "  a: {" BALL ", position: [0, 1, 0]}\n  b: {" BALL ", position: [0, 3, 0]}\n"
                               "actions: [{at: 0, do: explode, region: zone, frame: zone, direction: [0, 0, "
                               "2], strength: 3, angular_scale: 0.5}]");
    step(&s);
    ASSERT_NEAR(body(&s, "a").velocity.x, 3, 1e-6);
    ASSERT_NEAR(body(&s, "a").spin.z, 3 * 0.05 / 0.004, 1e-4);
    ASSERT_NEAR(tb_length(body(&s, "b").velocity), 0, 0);
    finish_balanced(&s);
}

TEST(a_joint_is_detached_and_then_anchored_where_its_body_is) {
    simulation s = start("bodies: {a: {" CUBE "}}\njoints: {j: {type: fixed, a: a}}\n"
                         "actions: [{at: 1, do: detach, joint: j}, {at: 1.5, do: reanchor, joint: j}]");
    run_for(&s, 3);
    ASSERT_NEAR(body(&s, "a").center.y, -9.81 / 8, 2e-3);
    finish_balanced(&s);
}

TEST(an_action_that_waits_for_a_contact_needs_no_other_key) {
    simulation s =
        start("bodies: {" FLOOR ", a: {" BALL ", position: [0, 1.1, 0]}}\n"
              "actions: [{upon: {event: contact_begin, body: a, other: floor}, delay: 0.5, do: stop}]");
    run_for(&s, 3);
    ASSERT_NEAR(now(&s), sqrt(2 / 9.81) + 0.5, 1.0 / 60);
    finish(&s);
}

LOOP_TEST(a_contact_fires_once_whichever_bodies_report_it, 4) {
    simulation s =
        start(SPACE "bodies:\n  a: {" BALL ", velocity: [3, 0, 0], contact_events: %s}\n  b: {" BALL
                    ", position: [1, 0, 0], contact_events: %s}\n"
                    "  c: {" BALL ", position: [0, 9, 0], contact_events: true}\n"
                    "actions: [{upon: {event: contact_begin, body: a, other: b}, do: impulse, body: c, "
                    "value: [1, 0, 0]}]",
              _i & 1 ? "true" : "false", _i & 2 ? "true" : "false");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "c").velocity.x, 1, 0);
    finish_balanced(&s);
}

// The rod lies at 45 degrees to the one axis that it can turn about, so its inertia is the mean of two.
LOOP_TEST(a_torque_turns_a_locked_body_by_its_inertia_about_the_free_axis, 2) {
    simulation s = start(SPACE "bodies: {a: {shape: {type: box, size: [2, 0.2, 0.2]}, mass: 6, lock: [rx, "
                               "ry], rotation: {axis: [0, 1, 0], angle: 45 deg}}}\n"
                               "actions: [{at: 0, body: a, torque: [3, 0, 1], do: %s}]",
                         _i ? "impulse" : "force, duration: 1");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").spin.z, 2 / (2.02 + 0.04), 1e-4);
    finish_balanced(&s);
}

TEST(a_blast_can_come_from_where_a_removed_body_was) {
    simulation s = start(
        SPACE
        "bodies: {bomb: {" BALL ", velocity: [3, 0, 0]}, a: {" BALL ", position: [3, 1, 0]}}\n"
        "actions: [{at: 1, do: remove, body: bomb}, {at: 1.5, do: explode, center: bomb, strength: 2}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").velocity, (tb_vec3){0, 2, 0})), 0, 1e-5);
    finish_balanced(&s);
}

TEST(set_takes_a_map_of_keys) {
    simulation s = start(
        SPACE "bodies: {a: {" BALL "}}\nfields: {f: {type: velocity, target: [0, 0, 0]}}\n"
              "actions: [{at: 1, do: set, path: fields.f, value: {target: [9, 0, 0], max_acceleration: 2}}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").velocity.x, 2, 1e-5);
    finish_balanced(&s);
}

LOOP_TEST(a_reset_takes_a_hinge_back_by_its_whole_turns, 2) {
    simulation s = start(SPACE "bodies: {a: {" BALL ", angular_velocity: [0, 0, 5]}}\n"
                               "joints: {j: {type: hinge, a: a, anchor: [0, 0, 0], axis: [0, 0, 1]}}\n"
                               "actions: [{at: 1.5, do: save, enabled: %d}, {at: 4, do: reset}]",
                         _i);
    run_for(&s, 4.5);
    ASSERT_NEAR(tb_read_joint(s.batch, 0, 0)->position, 7.5 * _i, 1e-3);
    finish_balanced(&s);
}

TEST(a_reset_unwinds_a_spring_without_a_jolt) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", angular_velocity: [0, 0, 10]}}\njoints: {j: {type: hinge, a: a, "
                    "anchor: [0, 0, 0], axis: [0, 0, 1], spring: {stiffness: 0.004}}}\n"
                    "actions: [{at: 1.5, do: reset}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").spin.z, 0, 1e-5);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_actions), -0.2, 1e-3);
    finish_balanced(&s);
}

TEST(removing_a_sleeper_wakes_what_lay_on_it_and_not_itself) {
    simulation s =
        start("bodies:\n  " FLOOR "\n  a: {repeat: {i: 2}, " CUBE ", position: [0, 0.1 + 0.2 * i, 0]}\n"
              "actions: [{at: 1, do: remove, body: a_0}]");
    run_for(&s, 1.1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_WAKE), 1);
    ck_assert_int_eq(nth_event(&s, TB_EVENT_WAKE, 0)->body, 2);
    finish_balanced(&s);
}

// Its inertia about z is the mean of 1 and 3.
TEST(an_impulse_turns_a_locked_body_by_its_inertia_about_the_free_axis) {
    simulation s =
        start(SPACE "bodies: {a: {" BALL ", inertia: [2.5, 1, 3], rotation: {euler: [45 deg, 0, 0]}, "
                    "lock: [rx, ry]}}\nactions: [{at: 1, do: stop}]");
    tb_apply_impulse(s.batch, 0, TB_ZERO, (tb_vec3){1, 1, 1});
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").spin, (tb_vec3){0, 0, 0.5})), 0, 1e-6);
    finish_balanced(&s);
}
