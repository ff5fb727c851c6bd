#include "tests/support.h"

#define FLOOR "bodies:\n  floor: {type: static, shape: {type: plane}}\n"
#define DECK "bodies:\n  deck: {shape: {type: box, size: [20, 1, 20]}, position: [0, -0.5, 0], "
#define CAPSULE "shape: {type: capsule, radius: 0.3, length: 1.2}, mass: 80"
#define PLAYER(keys) "  me: {" CAPSULE ", position: [0, 0.9, 0], character: {" keys "}}\n"

static tb_vec3 place_of(const simulation *s) {
    return body(s, "me").center;
}

LOOP_TEST(it_does_not_drift_on_a_platform_that_swings_and_turns, 2) {
    simulation s = start(DECK "drive: {type: oscillate, axis: [1, 0.5, 0], amplitude: 3, speed: 2, "
                              "spin_speed: 1.5, teleport: %s}}\n"
                              "  me: {" CAPSULE ", position: [4, 0.9, 0], character: true}",
                         _i ? "true" : "false");
    while (now(&s) < 60) {
        step(&s);
        tb_transform place = tb_relative(body(&s, "deck").frame, body(&s, "me").frame);
        ASSERT_NEAR(tb_length(tb_subtract(place.position, (tb_vec3){4, 1.4, 0})), 0, 2e-3);
        ASSERT_NEAR(place.rotation.y, 0, 1e-3);
    }
    finish(&s);
}

TEST(it_rides_a_lift_that_drops_faster_than_it_would_fall) {
    simulation s = start(
        DECK "drive: {type: keyframes, keys: [{time: 1}, {time: 2, position: [0, -30, 0]}]}}\n" PLAYER(""));
    for (; now(&s) < 3; step(&s))
        ASSERT_NEAR(place_of(&s).y - body(&s, "deck").center.y, 1.4, 1e-3);
    finish(&s);
}

TEST(it_goes_along_when_its_ground_is_teleported) {
    simulation s = start(DECK "type: static}\n" PLAYER(
        "") "actions: [{at: 1, do: teleport, body: deck, position: [50, 9.5, 0]}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(place_of(&s), (tb_vec3){50, 10.9, 0})), 0, 1e-3);
    finish(&s);
}

TEST(a_moving_wall_pushes_it) {
    simulation s = start(FLOOR PLAYER("") "  wall: {type: kinematic, shape: {type: box, size: [1, 4, 9]}, "
                                          "position: [-1, 2, 0], velocity: [2, 0, 0]}");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(place_of(&s), (tb_vec3){3.8, 0.9, 0})), 0, 2e-3);
    finish(&s);
}

TEST(it_slides_along_a_wall) {
    simulation s = start(FLOOR PLAYER("move: [2, 0, 1]") "  wall: {type: static, shape: {type: box, size: "
                                                         "[1, 4, 20]}, position: [1.5, 2, 0]}");
    run_for(&s, 3);
    ASSERT_NEAR(tb_length(tb_subtract(place_of(&s), (tb_vec3){0.7, 0.9, 3})), 0, 2e-3);
    finish(&s);
}

LOOP_TEST(it_pushes_a_crate_until_that_meets_a_wall, 2) {
    simulation s = start(
        FLOOR PLAYER(
            "move: [1, 0, 0]") "  crate: {shape: {type: box, size: 0.8}, mass: 20, position: [1, 0.4, 0]}\n"
                               "  wall: {type: static, shape: {type: box, size: [1, 4, 9]}, position: [%d, "
                               "2, 0]}",
        _i ? 3 : 30);
    run_for(&s, 4);
    ASSERT_NEAR(body(&s, "crate").center.x, _i ? 2.1 : 4.7, _i ? 0.01 : 0.2);
    ASSERT_NEAR(body(&s, "crate").center.x - place_of(&s).x, 0.7, 0.02);
    ASSERT_NEAR(place_of(&s).y, 0.9, 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(it_climbs_a_step_up_to_its_height, 12) {
    double height = _i % 2 ? (_i < 6 ? 0.4 : 0.31) : 0.29, radius = (double[]){0.2, 0.3, 0.5}[_i / 2 % 3],
           speed = _i < 6 ? 2 : 0.5;
    simulation s =
        start(FLOOR "  me: {shape: {type: capsule, radius: %g, length: 1}, position: [0, %g, 0], character: "
                    "{move: [%g, 0, 0]}}\n"
                    "  step: {type: static, shape: {type: box, size: [20, %g, 9]}, position: [11, %g, 0]}",
              radius, radius + 0.5, speed, height, height / 2);
    run_for(&s, 4 / speed);
    ASSERT_NEAR(place_of(&s).y - radius - 0.5, _i % 2 ? 0 : height, 2e-3);
    ck_assert(_i % 2 ? place_of(&s).x < 1 : fabs(place_of(&s).x - 4) < 0.01);
    finish(&s);
}

LOOP_TEST(it_climbs_a_slope_up_to_its_angle, 6) {
    static const char *const RAMPS[] = {
        "type: plane, normal: [0, 1, 0]", "type: box, size: [40, 1, 9], position: [0, -0.5, 0]",
        ("type: mesh, vertices: [[-9, 0, -9], [-9, 0, 9], [30, 0, 9], [30, 0, "
         "-9]], triangles: [[0, 1, 2], [0, 2, 3]]")};
    double angle = (_i % 2 ? 46 : 44) * TB_PI / 180;
    simulation s = start(FLOOR PLAYER("move: [2, 0, 0]") "  ramp: {type: static, shape: {%s}, position: [1, "
                                                         "0, 0], rotation: {axis: [0, 0, 1], angle: %.9f}}",
                         RAMPS[_i / 2], angle);
    run_for(&s, 3);
    ASSERT_NEAR(place_of(&s).y, _i % 2 ? 0.9 : 5 * tan(angle) + 0.6 + 0.3 / cos(angle), 5e-3);
    finish(&s);
}

TEST(it_lands_where_its_jump_from_a_moving_platform_takes_it) {
    simulation s =
        start(FLOOR "  deck: {shape: {type: box, size: 1}, position: [0, 0.5, 0], drive: {type: keyframes, "
                    "keys: [{time: 0}, {time: 1.1, position: [3.3, 0, 0]}]}}\n"
                    "  me: {" CAPSULE ", position: [0, 1.9, 0], character: {jump_speed: 4}}\nactions: [{at: "
                    "1, do: jump, body: me}, {at: 1.2, do: jump, body: me}]");
    run_for(&s, 1.5);
    ASSERT_NEAR(place_of(&s).y, 1.9 + 2 - 9.81 / 8, 1e-3);
    run_for(&s, 2);
    ASSERT_NEAR(place_of(&s).x, 3 + 3 * (4 + sqrt(16 + 2 * 9.81)) / 9.81, 5e-3);
    ASSERT_NEAR(place_of(&s).y, 0.9, 1e-3);
    finish(&s);
}

TEST(it_walks_off_an_edge_and_follows_signals) {
    simulation s = start(FLOOR "  block: {type: static, shape: {type: box, size: 2}, position: [0, 1, 0]}\n"
                               "  me: {" CAPSULE
                               ", position: [0, 2.9, 0], character: {move: ['if(t < 2, 2, 0)', 0, 0]}}");
    run_for(&s, 3);
    ASSERT_NEAR(tb_length(tb_subtract(place_of(&s), (tb_vec3){4, 0.9, 0})), 0, 0.05);
    finish(&s);
}

LOOP_TEST(a_jump_on_a_moving_deck_ends_where_it_began, 4) {
    simulation s = start("world: {rate: 20}\n" DECK
                         "drive: {type: keyframes, keys: [{time: 0}, {time: 10, position: [%d, 0, 0]}], "
                         "teleport: %s}}\n" PLAYER("jump_speed: 4") "actions: [{at: 1, do: jump, body: me}]",
                         _i < 2 ? 30 : 400, _i % 2 ? "true" : "false");
    run_for(&s, 3);
    ASSERT_NEAR(place_of(&s).x, body(&s, "deck").center.x, 1e-3);
    finish(&s);
}

TEST(a_lone_teleport_of_its_ground_gives_it_no_speed) {
    simulation s =
        start(DECK "type: static}\n" PLAYER("") "actions: [{at: 1, do: teleport, body: deck, position: [0.3, "
                                                "-0.5, 0]}, {at: 1, do: jump, body: me}]");
    run_for(&s, 3);
    ASSERT_NEAR(place_of(&s).x, 0.3, 1e-3);
    finish(&s);
}

TEST(a_wall_that_moves_further_than_its_width_in_a_step_still_pushes_it) {
    simulation s = start(FLOOR PLAYER("") "  wall: {type: kinematic, shape: {type: box, size: [0.1, 4, 9]}, "
                                          "position: [-1, 2, 0], velocity: [60, 0, 0]}");
    run_for(&s, 1);
    ASSERT_NEAR(place_of(&s).x, 59 + 0.05 + 0.3, 2e-3);
    finish(&s);
}

TEST(two_that_walk_into_each_other_stop_halfway) {
    simulation s = start(FLOOR PLAYER(
        "move: [2, 0, 0]") "  you: {" CAPSULE ", position: [3, 0.9, 0], character: {move: [-2, 0, 0]}}");
    run_for(&s, 2);
    ASSERT_NEAR(place_of(&s).x, 1.2, 2e-3);
    ASSERT_NEAR(body(&s, "you").center.x, 1.8, 2e-3);
    finish(&s);
}

LOOP_TEST(it_pushes_a_low_box_that_is_light_and_climbs_one_that_is_heavy, 2) {
    simulation s = start(
        "world: {rate: 30}\n" FLOOR PLAYER("move: [2, 0, 0]") "  box: {shape: {type: box, size: [1, 0.25, "
                                                              "1]}, mass: %d, position: [1.5, 0.125, 0]}",
        _i ? 1000 : 10);
    for (; now(&s) < 3; step(&s))
        ck_assert(tb_length(body(&s, "box").velocity) < 2.01);
    ASSERT_NEAR(place_of(&s).x, 6, 0.3);
    ASSERT_NEAR(body(&s, "box").center.x, _i ? 1.5 : place_of(&s).x + 0.8, 0.02);
    finish(&s);
}

TEST(it_does_not_crush_a_plank_that_it_falls_with) {
    simulation s =
        start(FLOOR "  me: {" CAPSULE ", position: [0, 5.95, 0], character: true}\n  plank: {shape: {type: "
                    "box, size: [4, 0.1, 4]}, mass: 20, position: [0, 5, 0]}");
    for (; now(&s) < 2; step(&s))
        ASSERT_NEAR(place_of(&s).y - body(&s, "plank").center.y, 0.95, 1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_solver_gain), 0, 0.01);
    finish_balanced(&s);
}

LOOP_TEST(dynamic_ground_feels_its_weight_and_nothing_else, 2) {
    simulation s = start(DECK "mass: 100, gravity_scale: 0, velocity: [0, 3, 0]}\n  me: {" CAPSULE
                              ", position: [0, %g, 0], character: {weight: %d}}",
                         _i ? 0.9 : 2, 200 * _i);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "deck").velocity.y, 3 - 2 * _i, 1e-4);
    ASSERT_NEAR(place_of(&s).y - body(&s, "deck").center.y, 1.4, 1e-3);
    finish_balanced(&s);
}

TEST(a_launch_throws_it_under_the_gravity_of_its_field) {
    simulation s = start(FLOOR PLAYER("") "fields: {moon: {type: gravity, scale: 0.165}}\nactions: [{at: 0, "
                                          "do: launch, body: me, velocity: [1, 2, 0]}]");
    run_for(&s, 4);
    ASSERT_NEAR(place_of(&s).x, 2 * 2 / (0.165 * 9.81), 2e-3);
    ASSERT_NEAR(place_of(&s).y, 0.9, 1e-3);
    finish(&s);
}
