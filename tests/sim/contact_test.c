// Sliding, rolling, resting and sleeping.
#include "tests/support.h"

#define FLOOR "floor: {type: static, shape: {type: plane}}"

LOOP_TEST(a_sliding_box_stops_at_the_right_distance_on_its_line, 16) {
    double heading = 0.41 * _i;
    simulation s = start(
        "parameters: {a: %.17g}\nworld: {contact: {friction: 0.5}}\nbodies:\n  floor: {type: static, shape: "
        "{%s}}\n"
        "  b: {shape: {type: box, size: %s}, position: [0, 0.25, 0], velocity: [5 * cos(a), 0, 5 * sin(a)]}",
        heading, _i & 2 ? "type: box, size: 20, position: [0, -10, 0]" : "type: plane",
        _i & 1 ? "[1.6, 0.5, 0.6]" : "0.5");
    run_for(&s, 2);
    tb_vec3 end = body(&s, "b").center;
    ASSERT_NEAR(end.x * cos(heading) + end.z * sin(heading), 2.548, 0.005 * 2.548);
    ASSERT_NEAR(end.z * cos(heading) - end.x * sin(heading), 0, _i & 1 ? 0.02 : 0.002);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_friction) / (12.5 * s.models[0].bodies.items[1].mass), 1, 0.005);
    ck_assert_int_eq(world_log(&s)->impacts.count, 0);
    finish(&s);
}

static simulation start_on_slope(double degrees, const char *shape, double far) {
    return start(
        "parameters: {a: %g deg, far: %g}\nworld: {sleep: false, contact: {friction: 0.5}}\nbodies:\n"
        "  slope: {type: static, shape: {type: plane}, rotation: {axis: [0, 0, 1], angle: a}}\n"
        "  b: {shape: {%s}, rotation: {axis: [0, 0, 1], angle: a}, position: [far * cos(a) - 0.25 * sin(a), "
        "far * sin(a) + 0.25 * cos(a), 0]}",
        degrees, far, shape);
}

static double travel_in(simulation *s, double seconds) {
    tb_vec3 from = body(s, "b").center;
    run_for(s, seconds);
    double travel = tb_length(tb_subtract(body(s, "b").center, from));
    finish(s);
    return travel;
}

LOOP_TEST(a_cube_holds_on_a_gentle_slope_and_slides_on_a_steep_one, 2) {
    simulation gentle = start_on_slope(20, "type: box, size: 0.5", 1e5 * _i),
               steep = start_on_slope(30, "type: box, size: 0.5", 1e5 * _i);
    ASSERT_NEAR(travel_in(&gentle, 10), 0, 0.001);
    ASSERT_NEAR(travel_in(&steep, 2), 1.314, 0.01314);
}

TEST(a_ball_and_a_capsule_roll_down_a_slope) {
    simulation ball = start_on_slope(20, "type: sphere, radius: 0.25", 0),
               capsule = start_on_slope(20, "type: capsule, radius: 0.25, length: 1, axis: z", 0);
    double sliding = 2 * 9.81 * sin(TB_PI / 9),
           gyration = 0.75 * 0.5 + 0.25 * 0.4; // three quarters of it is tube
    ASSERT_NEAR(travel_in(&ball, 2), sliding / 1.4, 0.005);
    ASSERT_NEAR(travel_in(&capsule, 2), sliding / (1 + gyration), 0.005);
}

TEST(a_spinning_cube_is_stopped_by_friction_at_its_corners) {
    simulation s =
        start("world: {contact: {friction: 0.3}}\nbodies: {" FLOOR
              ", b: {shape: {type: box, size: 1}, position: [0, 0.5, 0], angular_velocity: [0, 10, 0]}}");
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "b").spin.y, 10 - 0.5 * 0.3 * 9.81 * sqrt(0.5) * 6, 0.05);
    finish(&s);
}

LOOP_TEST(a_light_cube_carries_a_heavy_one, 2) {
    double load = _i ? 1000 : 100;
    simulation s = start("world: {substeps: 16}\nbodies:\n  " FLOOR
                         "\n  light: {shape: {type: box, size: 1}, mass: 1, position: [0, 0.5, 0]}\n"
                         "  heavy: {shape: {type: box, size: 1}, mass: %g, position: [0, 1.5, 0]}",
                         load);
    run_for(&s, 5);
    ASSERT_NEAR(body(&s, "heavy").center.y, 1.5, _i ? 0.025 : 0.005);
    ASSERT_NEAR(body(&s, "floor").contact_force.y / (9.81 * (load + 1)), -1, 0.01);
    finish(&s);
}

TEST(a_column_of_ten_cubes_stands) {
    simulation s = start("world: {sleep: false}\nbodies: {" FLOOR
                         ", b: {repeat: {i: 10}, shape: {type: box, size: 1}, position: [0, 0.5 + i, 0], "
                         "rotation: {euler: [0, 0.3 * i, 0]}}}");
    run_for(&s, 10);
    // Each contact is a spring of 30 Hz on half a cube's mass, and together they carry 45 cubes.
    double sag = 45 * 2 * 9.81 / pow(2 * TB_PI * 30, 2);
    ASSERT_NEAR(body(&s, "b_9").center.y, 9.5 - sag, 0.2 * sag);
    ASSERT_NEAR(hypot(body(&s, "b_9").center.x, body(&s, "b_9").center.z), 0, 0.001);
    finish(&s);
}

static const char *const RESTERS[] = {"type: box, size: [0.6, 0.2, 0.4]",
                                      "type: capsule, radius: 0.1, length: 0.5, axis: x",
                                      "type: sphere, radius: 0.1"};

LOOP_TEST(each_shape_rests_on_each_other, 18) {
    simulation s = start("world: {sleep: false}\nbodies:\n  base: {type: %s, gravity_scale: 0, mass: 1e9, "
                         "shape: {%s}}\n  b: {shape: {%s}, position: [0, 0.21, 0]}",
                         _i < 9 ? "static" : "dynamic", RESTERS[_i % 3], RESTERS[_i / 3 % 3]);
    run_for(&s, 0.5); // the round ones are balanced, and would roll off in the end
    ASSERT_NEAR(body(&s, "b").center.y, 0.2, 5e-4);
    ASSERT_NEAR(tb_length(body(&s, "b").velocity), 0, 5e-3);
    finish(&s);
}

TEST(a_table_stands_on_its_four_legs_and_lands_as_one_impact) {
    simulation s =
        start("bodies:\n  " FLOOR
              "\n  b:\n    position: [0, 0.6, 0]\n    shapes:\n      - {type: box, size: [1, 0.1, 1]}\n"
              "      - {type: sphere, radius: 0.1, position: [0.4, -0.4, 0.4]}\n      - {type: sphere, "
              "radius: 0.1, position: [-0.4, -0.4, 0.4]}\n"
              "      - {type: sphere, radius: 0.1, position: [0.4, -0.4, -0.4]}\n      - {type: sphere, "
              "radius: 0.1, position: [-0.4, -0.4, -0.4]}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").frame.position.y, 0.5, 5e-4);
    ck_assert_int_eq(world_log(&s)->impacts.count, 1);
    ASSERT_NEAR(world_log(&s)->impacts.items[0].impulse /
                    (s.models[0].bodies.items[1].mass * sqrt(2 * 9.81 * 0.1)),
                1, 0.06);
    finish(&s);
}

TEST(a_tray_carries_more_bodies_than_there_are_quick_colours) {
    simulation s = start(
        "bodies:\n  " FLOOR "\n  tray: {shape: {type: box, size: [12, 1, 12]}, position: [0, 0.5, 0]}\n"
        "  b: {repeat: {i: 10, j: 10}, shape: {type: box, size: 0.5}, position: [i - 4.5, 1.25, j - 4.5]}");
    run_for(&s, 0.4);
    ASSERT_NEAR(body(&s, "floor").contact_force.y / (9.81 * (144000 + 12500)), -1, 0.002);
    finish(&s);
}

TEST(a_stack_sleeps_as_one_and_wakes_when_it_is_hit) {
    simulation s = start("bodies:\n  " FLOOR
                         "\n  b: {repeat: {i: 3}, shape: {type: box, size: 1}, position: [0, 0.5 + i, 0]}\n"
                         "  ball: {shape: {type: sphere, radius: 0.3}, mass: 1000, position: [-6, 2.5, 0], "
                         "velocity: [3, 0, 0], gravity_scale: 0}");
    run_for(&s, 1);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 3);
    ASSERT_NEAR(body(&s, "floor").contact_force.y, -3000 * 9.81, 30);
    run_for(&s, 1);
    ck_assert_int_eq(world_log(&s)->events.count, 6);
    ck_assert_int_eq(world_log(&s)->events.items[5].kind, TB_EVENT_WAKE);
    ASSERT_NEAR(world_log(&s)->impacts.items[0].time, 5.2 / 3, 1e-3);
    ck_assert(body(&s, "b_2").center.x > 0.1);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 0.1);
    finish(&s);
}

LOOP_TEST(a_thin_panel_stands_on_a_box_or_a_cylinder, 6) {
    const char *size = (const char *[]){"0.005, 0.1, 0.5", "0.018, 0.1, 0.8", "0.1, 0.1, 9"}[_i % 3];
    simulation s =
        start("bodies: {base: {type: static, shape: {%s}}, b: {shape: {type: box, size: [%s]}, position: [0, "
              "0.55, 0]}}",
              _i < 3 ? "type: box, size: [10, 1, 10]" : "type: cylinder, radius: 6, length: 1", size);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").center.y, 0.55, 2e-4);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 1);
    finish(&s);
}

LOOP_TEST(a_box_keeps_its_place_on_a_turntable, 3) {
    double spin = (double[]){0.5, 1, 2.5}[_i];
    simulation s = start("world: {contact: {friction: 1}}\nbodies:\n"
                         "  table: {type: kinematic, shape: {type: box, size: [4, 0.2, 4]},"
                         " angular_velocity: [0, %g, 0]}\n"
                         "  box: {shape: {type: box, size: [0.3, 0.1, 0.3]}, position: [1, 0.15, 0],"
                         " velocity: [0, 0, %g], angular_velocity: [0, %g, 0]}\n",
                         spin, -spin, spin);
    run_for(&s, 10);
    tb_vec3 place = tb_to_local(body(&s, "table").frame, body(&s, "box").frame.position);
    ASSERT_NEAR(place.x, 1, 2e-4);
    ASSERT_NEAR(place.z, 0, 1e-4 + 10 * spin * pow(spin / 240, 2)); // the second order in a substep's turn
    finish(&s);
}

// A contact that is kept from step to step must not keep its normal while a balance is lost.
LOOP_TEST(a_ball_on_a_ball_rolls_off_at_the_rate_of_its_instability, 2) {
    double offset = _i ? 1e-5 : 1e-4;
    simulation s = start("world: {sleep: false, contact: {friction: 1}}\nbodies:\n"
                         "  under: {type: static, shape: {type: sphere, radius: 0.5}}\n"
                         "  over: {shape: {type: sphere, radius: 0.5}, position: [%g, 1, 0]}\n",
                         offset);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "over").frame.position.x / offset / cosh(2 * sqrt(9.81 * 5 / 7)), 1, 0.15);
    finish(&s);
}

TEST(a_tall_pyramid_comes_to_rest_and_sleeps) {
    simulation s = start("bodies:\n  floor: {type: static, shape: {type: plane}}\n"
                         "  cube: {repeat: {k: 14, i: 14 - k, j: 14 - k}, shape: {type: box, size: 1},\n"
                         "    position: [(i - (13 - k) / 2) * 1.05, 0.5 + k, (j - (13 - k) / 2) * 1.05]}\n");
    run_for(&s, 3);
    ck_assert_int_eq(s.batch->worlds[0].awake, 0);
    finish(&s);
}

// The slope takes 85% of the friction, and the slabs slip for as long as that takes to build up.
TEST(a_heavy_slab_on_light_ones_holds_on_a_slope_within_the_angle_of_friction) {
    simulation s =
        start("world: {sleep: false, contact: {friction: 0.5},\n"
              "  gravity: [9.81 * sin(0.4), -9.81 * cos(0.4), 0]}\nbodies:\n"
              "  floor: {type: static, shape: {type: plane, normal: [0, 1, 0]}}\n"
              "  slab: {repeat: {i: 4}, shape: {type: box, size: [1, 0.1, 1]}, mass: 1 + 9 * (i == 3),\n"
              "    position: [0, 0.05 + 0.1 * i, 0]}\n");
    run_for(&s, 3);
    ASSERT_NEAR(body(&s, "slab_3").velocity.x, 0, 1e-3);
    ck_assert_double_lt(body(&s, "slab_3").frame.position.x, 0.02);
    finish(&s);
}

// At these speeds both cubes are calm, so their contact's gap is only measured once a step.
LOOP_TEST(a_creeping_cube_takes_another_along_without_sinking_into_it, 4) {
    double speed = 0.001 * (_i + 1);
    simulation s = start("world: {sleep: false, contact: {friction: 0}}\nbodies:\n  " FLOOR "\n"
                         "  a: {shape: {type: box, size: 1}, position: [0, 0.5, 0], velocity: [%g, 0, 0]}\n"
                         "  b: {shape: {type: box, size: 1}, position: [1.0005, 0.5, 0]}",
                         speed);
    for (int i = 0; i < 120; i++) {
        step(&s);
        ck_assert_double_gt(body(&s, "b").center.x - body(&s, "a").center.x, 1 - speed / 60);
    }
    ASSERT_NEAR(body(&s, "a").velocity.x + body(&s, "b").velocity.x, speed, 0.001 * speed);
    ASSERT_NEAR(body(&s, "b").velocity.x, speed / 2, 0.05 * speed);
    finish(&s);
}
