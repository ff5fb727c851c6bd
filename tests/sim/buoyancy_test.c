#include "sim/collide/distance.h"
#include "sim/field/wet_hull.h"
#include "tests/support.h"

#define POOL                                                                                                 \
    "bodies:\n  pool: {type: static, sensor: true, shape: {type: box, size: [200, 20, 200]}, position: [0, " \
    "-10, 0]}\n"
#define WATER "fields: {water: {type: buoyancy, region: pool, density: 1000"
#define SLAB "shape: {type: box, size: [2, 0.5, 2]}"

static double tilt_of(const simulation *s, const char *name) {
    return acos(tb_min(tb_rotate(body(s, name).frame.rotation, tb_axis(1)).y, 1));
}

TEST(a_slab_bobs_about_its_draught_with_its_period) {
    simulation s = start(POOL "  a: {" SLAB ", density: 500, position: [0, 0.1, 0]}\n" WATER
                              ", drag: 0, skin_friction: 0}}");
    run_for(&s, 10);
    ASSERT_NEAR(body(&s, "a").center.y, 0.1 * cos(10 * sqrt(9.81 / 0.25)), 2e-4);
    ASSERT_NEAR(tilt_of(&s, "a"), 0, 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(a_very_light_slab_floats_calmly, 4) {
    double density = _i % 2 ? 0.1 : 10;
    simulation s = start(
        POOL "  a: {" SLAB
             ", density: %g, position: [0, %g, 0], rotation: {axis: [1, 0, 2], angle: 0.05}}\n" WATER "}}",
        density, _i < 2 ? 0.3 : -1.0);
    double highest = 0;
    while (now(&s) < 20) {
        step(&s);
        highest = tb_max(highest, body(&s, "a").center.y);
    }
    ck_assert_double_lt(highest, 1.5);
    ASSERT_NEAR(body(&s, "a").center.y, 0.25 - 0.5 * density / 1000, 1e-3);
    ASSERT_NEAR(tb_length(body(&s, "a").spin), 0, 0.05);
    finish(&s);
}

// A block of half the water's density stands while its width is more than sqrt(3/2) of its height.
LOOP_TEST(a_block_capsizes_when_it_is_too_tall, 2) {
    simulation s = start(POOL "  a: {shape: {type: box, size: [%g, 1, 4]}, density: 500, rotation: {axis: "
                              "[0, 0, 1], angle: 0.01}}\n" WATER "}}",
                         _i ? 1.19 : 1.26);
    double most = 0;
    while (now(&s) < 15) {
        step(&s);
        most = tb_max(most, tilt_of(&s, "a"));
    }
    ck_assert(_i ? most > 0.3 : most < 0.011);
    finish_balanced(&s);
}

// Its centre of mass is raised until the righting arm, sin(a) (GM + BM tan(a)^2 / 2), is zero at 20 degrees.
TEST(a_top_heavy_block_comes_to_its_angle_of_loll) {
    double bm = 4 / (12 * 0.5), angle = 20 * TB_PI / 180;
    simulation s =
        start("world: {sleep: false}\n" POOL
              "  a: {shape: {type: box, size: [2, 1, 6]}, density: 500, center_of_mass: [0, %.9f, 0], "
              "angular_damping: 1, rotation: {axis: [0, 0, 1], angle: 0.05}}\n" WATER "}}",
              -0.25 + bm + bm * tan(angle) * tan(angle) / 2);
    run_for(&s, 30);
    ASSERT_NEAR(tilt_of(&s, "a"), angle, 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(the_wet_volume_is_that_found_by_counting_points, 16) {
    static const char *const SHAPES[] = {
        "box, size: [1, 0.6, 0.8]",           "sphere, radius: 0.5",
        "capsule, radius: 0.25, length: 0.5", "cylinder, radius: 0.3, length: 0.8",
        "cone, radius: 0.4, length: 0.8",     "torus, radius: 0.35, tube: 0.15",
        "ellipsoid, size: [1, 0.5, 0.7]",     "box, size: [1, 0.6, 0.8], rounding: 0.1"};
    enum { SIDE = 60 };
    uint64_t seed = (uint64_t)_i;
    simulation s = start("bodies: {a: {shape: {type: %s, rotation: random}}}\nseed: %d", SHAPES[_i % 8], _i);
    tb_body *a = s.models->bodies.items;
    tb_immersion in = {.up = tb_normalize(draw_vector(&seed, 1)), .depth = draw(&seed, -0.1, 0.2)};
    tb_wetting wet = tb_wet_body(s.models, a, &in);
    double volume = 0, cell = pow(1.5 / SIDE, 3);
    tb_vec3 moment = TB_ZERO;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        tb_vec3 point = tb_add_scaled((tb_vec3){-0.75, -0.75, -0.75},
                                      tb_add((tb_vec3){x, y, z}, draw_vector(&seed, 0.5)), 1.5 / SIDE);
        if (tb_dot(point, in.up) < in.depth &&
            tb_shape_contains(s.models->shapes.items, a->start, tb_to_world(a->principal, point))) {
            volume += cell;
            moment = tb_add_scaled(moment, point, cell);
        }
    }
    ASSERT_NEAR(wet.volume, volume, 0.01 * volume);
    ASSERT_NEAR(tb_length(tb_cross(tb_subtract(wet.moment, moment), in.up)), 0, 0.003 * volume);
    finish(&s);
}

LOOP_TEST(a_cube_sinks_at_the_speed_that_drag_and_skin_friction_allow, 2) {
    double skin = _i ? 0.25 : 0;
    simulation s =
        start(POOL "  a: {shape: {type: box, size: 0.2}, density: 2000, position: [0, -1, 0]}\n" WATER
                   ", skin_friction: %g}}",
              skin);
    run_for(&s, 3);
    ASSERT_NEAR(body(&s, "a").velocity.y, -sqrt(2 * 0.2 * 9.81 / (1 + 4 * skin)), 1e-3);
    finish_balanced(&s);
}

TEST(a_hull_floats_a_body_in_place_of_its_shapes) {
    simulation s =
        start(POOL "  a:\n    damping: 3\n    shapes: [{type: sphere, radius: 0.1, mass: 400}, "
                   "{type: box, size: [2, 0.5, 2], buoyancy_hull: true, collides: false}]\n" WATER "}}");
    run_for(&s, 8);
    ASSERT_NEAR(body(&s, "a").center.y, 0.25 - 0.1, 1e-3);
    finish_balanced(&s);
}

LOOP_TEST(only_a_moving_surface_follows_its_region, 2) {
    simulation s = start("bodies:\n  pool: {type: kinematic, sensor: true, shape: {type: box, size: 20}, "
                         "position: [0, -10, 0], velocity: [0, 0.1, 0]}\n"
                         "  a: {" SLAB ", density: 500}\n" WATER ", surface: %s}}",
                         _i ? "moving" : "static");
    run_for(&s, 10);
    ASSERT_NEAR(body(&s, "a").center.y, _i, 0.015);
    finish_balanced(&s);
}

// A raft as long as the waves spans a crest and a trough, and hardly rises.
LOOP_TEST(a_float_rides_the_plane_that_fits_the_waves, 2) {
    simulation s = start(
        POOL "  a: {shape: {type: box, size: [%g, 0.2, 1]}, density: 500, damping: 4, lock: [x, rz]}\n" WATER
             ", waves: {height: 0.1, length: 20, speed: 2}}}",
        _i ? 20.0 : 1.0);
    run_for(&s, 12.5);
    ASSERT_NEAR(body(&s, "a").center.y, _i ? 0 : -0.05, 1e-3);
    finish_balanced(&s);
}

TEST(a_draught_is_the_same_on_the_moon) {
    simulation s =
        start(POOL "  a: {" SLAB ", density: 500}\n" WATER "}, moon: {type: gravity, scale: moon}}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 0, 1e-4);
    finish_balanced(&s);
}

LOOP_TEST(each_sensor_has_its_own_surface_and_the_highest_counts, 3) {
    static const char *const OTHERS[] = {"size: [1, 9, 4], position: [2.6, 0, 0]",
                                         "size: 4, position: [30, 1, 0], sensor: true",
                                         "size: [4, 1, 4], position: [0, -0.6, 0], sensor: true"};
    simulation s = start("bodies:\n  pool: {type: static, shapes: [{type: box, %s}, {type: box, size: 4, "
                         "position: [0, -2, 0], sensor: true}]}\n"
                         "  a: {" SLAB ", density: 500}\n" WATER "}}",
                         OTHERS[_i]);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 0, 1e-4);
    finish_balanced(&s);
}

// A plain shape is worked on lanes, and the same shape as part of a compound is not.
LOOP_TEST(a_plain_shape_floats_as_a_compound_with_that_hull_does, 2) {
    const char *shape = _i ? "type: sphere, radius: 0.4" : "type: box, size: [1, 0.4, 0.7]";
    simulation s = start(POOL "  a: {shape: {%s}, mass: 100, inertia: [4, 5, 6], velocity: [1, -2, 0], "
                              "angular_velocity: [2, 1, 3]}\n"
                              "  b: {mass: 100, inertia: [4, 5, 6], velocity: [1, -2, 0], angular_velocity: "
                              "[2, 1, 3], position: [0, 0, 9], "
                              "shapes: [{%s, buoyancy_hull: true}, {type: sphere, radius: 0.01}]}\n" WATER
                              ", waves: {height: 0.3}}}",
                         shape, shape);
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").velocity, body(&s, "b").velocity)), 0, 1e-4);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").spin, body(&s, "b").spin)), 0, 1e-4);
    finish_balanced(&s);
}

TEST(a_static_surface_lies_where_its_region_was_spawned) {
    simulation s =
        start("bodies:\n  pool: {type: static, sensor: true, enabled: false, shape: {type: box, size: 10}}\n"
              "  a: {" SLAB ", density: 500}\n" WATER
              "}}\nactions: [{at: 0, do: spawn, body: pool, position: [0, -5, 0]}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 0, 1e-4);
    finish_balanced(&s);
}

TEST(a_light_raft_comes_to_rest_under_a_cargo_of_a_hundred_times_its_mass) {
    simulation s =
        start("world: {sleep: false}\n" POOL "  raft: {shape: {type: box, size: [3, 0.5, 3]}, mass: 9, "
              "position: [0, 0.25, 0], damping: 1}\n  cargo: {shape: {type: box, size: 0.5}, mass: 900, "
              "position: [0, 0.75, 0], damping: 1}\n" WATER "}}");
    run_for(&s, 15);
    for (int i = 0; i < 60; i++) {
        step(&s);
        ASSERT_NEAR(body(&s, "raft").velocity.y, 0, 2e-3);
    }
    ASSERT_NEAR(body(&s, "raft").center.y, 0.25 - 909.0 / 9000, 1e-3);
    finish(&s);
}
