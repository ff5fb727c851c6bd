// Kinematic bodies, locks, limits, filters, sensors, probes and time.
#include "sim/collide/distance.h"
#include "sim/observe/meetings.h"
#include "sim/observe/probe.h"
#include "tests/support.h"

#define FLOOR "floor: {type: static, shape: {type: plane}}"
#define BALL "shape: {type: sphere, radius: 0.5}"

LOOP_TEST(rolling_friction_stops_a_ball_of_any_size, 3) {
    double radius = (double[]){0.5, 0.02, 3}[_i];
    simulation s = start("parameters: {r: %g}\nworld: {sleep: false}\nbodies: {" FLOOR
                         ", b: {shape: {type: sphere, radius: r}, material: {rolling_friction: 0.05}, "
                         "position: [0, r, 0], velocity: [2, 0, 0], angular_velocity: [0, 0, -2 / r]}}",
                         radius);
    double first = energy(&s, TB_ENERGY_kinetic);
    while (body(&s, "b").velocity.x > 1e-3 && now(&s) < 10)
        step(&s);
    ASSERT_NEAR(now(&s), 5.71, 0.03);
    ASSERT_NEAR(body(&s, "b").center.x, 5.71, 0.03);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_friction) / first, 1, 0.01);
    finish(&s);
}

TEST(spinning_friction_slows_a_ball_steadily) {
    simulation s =
        start("bodies: {" FLOOR ", b: {" BALL
              ", material: {spinning_friction: 0.1}, position: [0, 0.5, 0], angular_velocity: [0, 10, 0]}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").spin.y, 10 - 0.1 * 9.81 / (0.4 * 0.5), 0.02);
    finish(&s);
}

LOOP_TEST(a_platform_carries_a_box_asleep_or_not, 3) {
    double speed = _i == 2 ? 0.001 : 1;
    simulation s = start("world: {contact: {friction: 0.5}}\nbodies:\n  deck: {type: kinematic, shape: "
                         "{type: box, size: [9, 1, 9]}, position: [0, -0.5, 0], velocity: [%g, 0, 0]}\n"
                         "  b: {shape: {type: box, size: 0.5}, mass: 2, position: [0, 0.25, 0], asleep: %d}",
                         speed, _i > 0);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "deck").center.x - body(&s, "b").center.x, speed * speed / 9.81,
                _i == 2 ? 1e-4 : 0.003);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_drives), 2 * speed * speed, 0.01);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-3);
    finish(&s);
}

TEST(a_kinematic_bat_sends_a_ball_off_at_twice_its_speed) {
    simulation s = start("world: {gravity: [0, 0, 0]}\nbodies:\n  bat: {type: kinematic, shape: {type: box, "
                         "size: 1}, position: [-3, 0, 0], velocity: [7, 0, 0]}\n  b: {" BALL
                         ", mass: 1, material: {restitution: 1}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").velocity.x, 14, 1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_drives), 98, 0.01);
    finish(&s);
}

TEST(locks_hold_against_gravity_contacts_and_impacts) {
    simulation s = start("world: {contact: {friction: 0, restitution: 0.5}}\nbodies:\n  ramp: {type: static, "
                         "shape: {type: plane, normal: [1, 3, 1]}}\n"
                         "  b: {shape: {type: box, size: [1, 2, 3]}, lock: x z rx ry rz, position: [0, 3, "
                         "0], velocity: [1, 0, 0], angular_velocity: [1, 1, 1]}");
    run_for(&s, 4);
    tb_body_state state = body(&s, "b");
    ck_assert(state.center.x == 0 && state.center.z == 0 && state.frame.rotation.w == 1);
    ASSERT_NEAR(state.center.y, 1 + 2.0 / 3, 0.002);
    ASSERT_NEAR(world_log(&s)->impacts.items[1].speed / world_log(&s)->impacts.items[0].speed, 0.5, 0.01);
    finish(&s);
}

TEST(a_planar_world_stays_in_its_plane) {
    simulation s = start("world: {planar: true}\nbodies: {" FLOOR
                         ", b: {repeat: {i: 5}, shape: {type: box, size: [0.5, 0.3, 0.4]}, position: [0.1 * "
                         "i, 1 + i, 0.1 * i], rotation: {euler: [0, 0, i]}}}");
    double first = energy(&s, TB_ENERGY_total);
    run_for(&s, 5);
    ck_assert(body(&s, "b_3").center.z == 0.1 * 3 && body(&s, "b_3").frame.rotation.x == 0);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 5);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-3 * first);
    finish(&s);
}

TEST(limits_cap_speed_and_spin_and_are_booked) {
    simulation s = start("world: {speed_limit: 3}\nbodies: {b: {" BALL
                         ", mass: 1, max_spin: 2, angular_velocity: [9, 0, 0]}, c: {" BALL
                         ", position: [5, 0, 0], mass: 1, relative_speed_limit: 0.02}}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").velocity.y, -3, 1e-5);
    ASSERT_NEAR(body(&s, "b").spin.x, 2, 1e-5);
    ASSERT_NEAR(body(&s, "c").velocity.y, -1.2, 1e-5);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-3);
    finish(&s);
}

static const struct {
    const char *top, *ball;
    bool lands;
} FILTERS[] = {
    {"", "collides: false", false},
    {"", "collides: floor", true},
    {"", "collides: {skip: [stage]}", false},
    {"", "collides: {layers: ground}", true},
    {"", "collides: {skip_layers: ground}", false},
    {"", "collides: {types: dynamic}", false},
    {"", "collides: {mass: [0, 9]}", false},
    {"", "sensor: true", false},
    {"world: {no_collision: [[ground, debris]]}", "layer: debris", false},
    {"world: {no_collision: [[ground, debris]]}", "layer: player", true},
    {"world: {collides: false}", "collides: true", false},
    {"worlds: {other: {}}", "world: other", false},
};

LOOP_TEST(filters_decide_what_collides, TB_COUNT(FILTERS)) {
    simulation s = start("%s\nbodies: {floor: {type: static, shape: {type: plane}, parent: stage, layer: "
                         "ground}, stage: {}, b: {" BALL ", position: [0, 1, 0], %s}}",
                         FILTERS[_i].top, FILTERS[_i].ball);
    run_for(&s, 1);
    ck_assert((body(&s, "b").center.y > 0) == FILTERS[_i].lands);
    finish(&s);
}

TEST(children_are_placed_by_their_parents_and_fixed_ones_follow) {
    simulation s = start(
        "world: {gravity: [0, 0, 0]}\nbodies:\n  tip: {parent: arm, position: [1, 0, 0]}\n  loose: {" BALL
        ", parent: arm, position: [0, 0, 3]}\n"
        "  arm: {type: kinematic, position: [0, 5, 0], scale: 2, angular_velocity: [0, 0, pi / 2]}");
    run_for(&s, 1);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "tip").center, (tb_vec3){0, 7, 0})), 0, 1e-4);
    ASSERT_NEAR(body(&s, "tip").velocity.x, -TB_PI, 1e-4);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "loose").center, (tb_vec3){0, 5, 6})), 0, 1e-9);
    finish(&s);
}

TEST(place_sets_a_gap_or_scatters_without_overlap) {
    simulation s =
        start("bodies:\n  b: {shape: {type: box, size: 1}, rotation: {euler: [0, 0, 45 deg]}, place: {above: "
              "table, gap: 0.25}}\n  table: {type: static, shape: {type: box, size: 2}}\n"
              "  bin: {type: static, sensor: true, shape: {type: box, size: 4}, position: [9, 0, 0]}\n  c: "
              "{repeat: {i: 12}, " BALL ", place: {inside: bin, gap: 0.1}}");
    ASSERT_NEAR(body(&s, "b").center.y, 1.25 + sqrt(0.5), 1e-5);
    for (int i = 3; i < 15; i++) {
        tb_vec3 at = tb_read_body(s.batch, 0, i).center;
        ck_assert(fabs(at.x - 9) <= 1.4 && fabs(at.y) <= 1.4 && fabs(at.z) <= 1.4);
        for (int k = 3; k < i; k++)
            ck_assert(tb_length(tb_subtract(at, tb_read_body(s.batch, 0, k).center)) >= 1.1);
    }
    finish(&s);
}

TEST(a_bullet_enters_and_leaves_a_thin_sensor_and_stops_at_a_thin_wall) {
    simulation s =
        start("world: {gravity: [0, 0, 0]}\nbodies:\n  gate: {type: static, sensor: true, shape: {type: box, "
              "size: [0.01, 2, 2]}, position: [2.5, 0, 0]}\n"
              "  wall: {type: static, shape: {type: box, size: [0.01, 2, 2]}, position: [6, 0, 0]}\n  b: "
              "{shape: {type: sphere, radius: 0.025}, velocity: [100, 0, 0], contact_events: true}");
    run_for(&s, 0.2);
    const tb_event *events = world_log(&s)->events.items;
    ck_assert(world_log(&s)->events.count >= 3 && events[0].body == 0 && events[0].other == 2);
    ck_assert(events[0].kind == TB_EVENT_OVERLAP_ENTER && events[1].kind == TB_EVENT_OVERLAP_EXIT &&
              events[2].kind == TB_EVENT_CONTACT_BEGIN);
    ASSERT_NEAR(events[0].time, 0.0247, 1e-5);
    ASSERT_NEAR(events[1].time, 0.0253, 1e-5);
    ASSERT_NEAR(events[2].time, 0.0597, 1e-5);
    ASSERT_NEAR(body(&s, "b").center.x, 5.97, 1e-3);
    finish(&s);
}

TEST(probes_find_the_first_body_on_their_way) {
    simulation s =
        start("bodies: {" FLOOR ", b: {" BALL ", position: [0, 2, 0], velocity: [3, 0, 0]}}\nprobes:\n  "
              "down: {type: ray, from: [0, 5, 0], to: [0, -1, 0]}\n"
              "  own: {type: cast, frame: b, to: [0, -9, 0], shape: {type: box, size: 1}}\n  near: {type: "
              "overlap, position: [0, 3, 0], shape: {type: sphere, radius: 0.6}}\n"
              "  flight: {type: arc, body: b, time_step: 0.01}\n  past: {type: ray, from: [0, 5, 0], to: [0, "
              "1, 0], hits: floor}");
    tb_probe_result down = tb_run_probe(s.batch, 0, 0);
    ck_assert(down.count == 2 && down.body == 1 && tb_run_probe(s.batch, 0, 2).count == 1 &&
              tb_run_probe(s.batch, 0, 4).count == 0);
    ASSERT_NEAR(down.distance, 2.5, 1e-6);
    ASSERT_NEAR(tb_run_probe(s.batch, 0, 1).distance, 1.5, 1e-6);
    ASSERT_NEAR(tb_run_probe(s.batch, 0, 3).point.x, 3 * sqrt(4 / 9.81), 1e-3);
    finish(&s);
}

TEST(slow_time_and_slow_step_slow_the_physics_and_not_the_clock) {
    simulation timed = start("worlds: {moon: {gravity: [0, -2, 0], slow_time: 4}}\nbodies: {b: {" BALL
                             "}, c: {" BALL ", world: moon}}");
    simulation stepped = start("world: {slow_step: 3}\nbodies: {b: {" BALL "}}");
    run_for(&timed, 2);
    run_for(&stepped, 3);
    ASSERT_NEAR(body(&timed, "b").center.y, -19.62, 1e-4);
    ASSERT_NEAR(body(&timed, "c").center.y, -0.25, 1e-5);
    ASSERT_NEAR(body(&stepped, "b").center.y, -4.905, 1e-4);
    ASSERT_NEAR(now(&stepped), 3, 1e-12);
    finish(&timed);
    finish(&stepped);
}

TEST(rolling_friction_acts_at_a_thin_wheels_radius) {
    simulation s = start(
        "bodies: {" FLOOR
        ", b: {shape: {type: cylinder, radius: 0.5, length: 0.2, axis: z}, material: {rolling_friction: "
        "0.05}, position: [0, 0.5, 0], velocity: [2, 0, 0], angular_velocity: [0, 0, -4]}}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").velocity.x, 2 - 2 * 0.05 * 9.81 / 1.5, 0.01);
    finish(&s);
}

// An orbit swings the body in and out, past the sensor's faces, edges and corners.
LOOP_TEST(a_sensor_holds_a_body_just_while_their_gap_is_closed, 12) {
    static const char *const SHAPES[] = {
        "shape: {type: box, size: [1, 0.2, 0.5]}",
        "shape: {type: box, size: [1, 0.4, 0.5], rounding: 0.1, rotation: random}",
        "shape: {type: capsule, radius: 0.1, length: 1, rotation: random, position: [0.3, 0, 0]}",
        BALL,
        "shape: {type: box, size: 0.5}, center_of_mass: [0.2, 0, 0]",
        "shapes: [{type: box, size: 0.3}, {type: sphere, radius: 0.1, position: [1, 0, 0]}]"};
    simulation s =
        start("world: {gravity: [0, 0, 0]}\nbodies:\n  zone: {type: static, sensor: true, position: "
              "[0.1, 0, 0], rotation: %s, shape: {type: box, size: [3, 1, 2], position: [0, 0.2, 0]}}\n"
              "  a: {%s, position: [2.5, 0, 0], velocity: [0, 2, 1], angular_velocity: [3, 9, 5]}\n"
              "fields: {pull: {type: orbit, center: [0, 0, 0], gravity: 30}}",
              _i % 2 ? "random" : "[0, 0, 0, 1]", SHAPES[_i / 2]);
    const tb_model *model = s.batch->worlds[0].model;
    while (now(&s) < 30) {
        step(&s);
        double gap = INFINITY;
        for (int i = 1; i < model->shapes.count; i++)
            gap = tb_min(gap, tb_shape_gap(&model->shapes.items[0], body(&s, "zone").frame,
                                           &model->shapes.items[i], body(&s, "a").frame, INFINITY));
        ck_assert(tb_sensor_holds(&s.batch->worlds[0], 0, 1) == (gap <= 0));
    }
    ck_assert_int_gt(count_events(&s, TB_EVENT_OVERLAP_EXIT), 3);
    finish(&s);
}
