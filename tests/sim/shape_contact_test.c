// Every shape resting, rolling and sliding, and floors that are made of many parts.
#include "sim/collide/collider.h"
#include "sim/collide/distance.h"
#include "tests/support.h"

#define CUBE_POINTS(h)                                                                                       \
    "[[-" h ", -" h ", -" h "], [" h ", -" h ", -" h "], [-" h ", " h ", -" h "], [" h ", " h ", -" h        \
    "], [-" h ", -" h ", " h "], [" h ", -" h ", " h "], [-" h ", " h ", " h "], [" h ", " h ", " h "]]"

// Each reaches 0.1 below its origin.
static const char *const SOLIDS[] = {
    "{type: box, size: [0.4, 0.2, 0.3]}",
    "{type: box, size: [0.4, 0.2, 0.3], rounding: 0.05}",
    "{type: sphere, radius: 0.1}",
    "{type: capsule, radius: 0.1, length: 0.3, axis: x}",
    "{type: cylinder, radius: 0.15, length: 0.2}",
    "{type: cylinder, radius: 0.1, length: 0.3, axis: z}",
    "{type: cone, radius: 0.15, length: 0.2}",
    "{type: torus, radius: 0.25, tube: 0.1}",
    "{type: ellipsoid, size: [0.5, 0.2, 0.4]}",
    "{type: hull, points: " CUBE_POINTS("0.1") "}",
};

// Each has its top at y = 0.
static const char *const FLOORS[] = {
    "{type: plane}",
    "{type: box, size: [4, 1, 4], position: [0, -0.5, 0]}",
    "{type: box, size: [4, 1, 4], rounding: 0.2, position: [0, -0.5, 0]}",
    "{type: cylinder, radius: 2, length: 1, position: [0, -0.5, 0]}",
    "{type: cone, radius: 2, length: 1, position: [0, -0.5, 0], rotation: {euler: [pi, 0, 0]}}",
    "{type: hull, points: " CUBE_POINTS("2") ", position: [0, -2, 0]}",
    ("{type: mesh, vertices: [[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2], [0, 0, 0]],"
     " triangles: [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]}"),
};

static double speed_of(const simulation *s, const char *name) {
    return tb_length(body(s, name).velocity);
}

LOOP_TEST(every_solid_lands_and_rests_on_every_floor, TB_COUNT(SOLIDS) * TB_COUNT(FLOORS)) {
    simulation s = start("world: {sleep: false}\nbodies:\n  floor: {type: static, shape: %s}\n"
                         "  it: {shape: %s, position: [0.02, 0.3, 0.01], rotation: {euler: [0, 0.4, 0]}}\n",
                         FLOORS[_i / TB_COUNT(SOLIDS)], SOLIDS[_i % TB_COUNT(SOLIDS)]);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 0.1, 3e-4);
    ASSERT_NEAR(body(&s, "it").frame.position.x, 0.02, 1e-3);
    ASSERT_NEAR(speed_of(&s, "it"), 0, 1e-3);
    ck_assert_int_eq(world_log(&s)->impacts.count, 1);
    finish(&s);
}

// The middle of the wedge's box is on its slope, and that of the tetrahedron's is outside it.
LOOP_TEST(a_lopsided_hull_lands_on_every_floor_without_sinking, 2 * TB_COUNT(FLOORS)) {
    static const char *const POINTS[] = {"[0.25, 0, 0.25], [0, 0.15, 0.25], [0, 0, 0.25]", "[0, 0, 0.3]"};
    for (int seed = 0; seed < 6; seed++) {
        simulation s =
            start("seed: %d\nbodies:\n  floor: {type: static, shape: %s}\n"
                  "  it: {shape: {type: hull, points: [[0, 0, 0], [0.25, 0, 0], [0, 0.15, 0], %s]},"
                  " position: [0, 0.6, 0], rotation: random}\n",
                  seed, FLOORS[_i / 2], POINTS[_i % 2]);
        const tb_shape *hull = &s.batch->worlds[0].model->shapes.items[1];
        for (int i = 0; i < 90; i++) {
            step(&s);
            tb_collider it = tb_collider_of(hull, tb_attach(body(&s, "it").frame, hull->place));
            ck_assert_double_lt(tb_collider_reach(&it, (tb_vec3){0, -1, 0}), 1e-3);
        }
        ASSERT_NEAR(speed_of(&s, "it"), 0, 1e-3);
        finish(&s);
    }
}

LOOP_TEST(every_solid_rests_on_a_dynamic_one, TB_COUNT(SOLIDS) * 3) {
    static const char *const BASES[] = {"{type: cylinder, radius: 0.5, length: 0.2}",
                                        "{type: box, size: [1, 0.2, 1], rounding: 0.03}",
                                        "{type: hull, points: " CUBE_POINTS("0.1") ", scale: [5, 1, 5]}"};
    simulation s =
        start("world: {sleep: false}\nbodies:\n  floor: {type: static, shape: {type: plane}}\n"
              "  base: {shape: %s, position: [0, 0.1, 0]}\n  it: {shape: %s, position: [0, 0.31, 0]}\n",
              BASES[_i / TB_COUNT(SOLIDS)], SOLIDS[_i % TB_COUNT(SOLIDS)]);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 0.3, 1e-3);
    ASSERT_NEAR(speed_of(&s, "it"), 0, 2e-3);
    finish(&s);
}

// Whatever two shapes meet, they keep their momentum, gain no energy, and do not pass into each other.
LOOP_TEST(every_pairing_collides, TB_COUNT(SOLIDS)) {
    for (int other = 0; other < TB_COUNT(SOLIDS); other++) {
        simulation s = start("seed: %d\nworld: {gravity: [0, 0, 0], contact: {restitution: 0.5}}\nbodies:\n"
                             "  a: {shape: %s, mass: 1, rotation: random, velocity: [3, 0, 0]}\n"
                             "  b: {shape: %s, mass: 2, rotation: random, position: [1, 0.05, 0.16]}\n",
                             other, SOLIDS[_i], SOLIDS[other]);
        const tb_shape *shapes = s.models[0].shapes.items;
        for (int i = 0; i < 40; i++) {
            step(&s);
            ck_assert_double_gt(tb_shape_gap(shapes, body(&s, "a").frame, shapes + 1, body(&s, "b").frame, 0),
                                -2e-3);
        }
        ck_assert_double_gt(speed_of(&s, "b"), 0.01);
        ASSERT_NEAR(body(&s, "a").velocity.x + 2 * body(&s, "b").velocity.x, 3, 1e-4);
        ck_assert_double_lt(energy(&s, TB_ENERGY_kinetic), 4.5);
        finish(&s);
    }
}

LOOP_TEST(a_round_shape_rolls_down_a_slope_as_its_inertia_says, 6) {
    static const struct {
        const char *shape;
        double inertia; // over m r^2
    } WHEELS[] = {{"{type: cylinder, radius: 0.1, length: 0.3, axis: z}", 0.5},
                  {"{type: circle, radius: 0.1}", 0.5},
                  {"{type: torus, radius: 0.07, tube: 0.03, axis: z}", 0.49 + 0.75 * 0.09}};
    double slope = 20 * TB_PI / 180;
    simulation s = start(
        "world: {gravity: [9.81 * sin(20 deg), -9.81 * cos(20 deg), 0], contact: {friction: 1}}\n"
        "bodies:\n  floor: {type: static, shape: %s}\n  it: {shape: %s, position: [0, 0.1, 0]}\n",
        _i < 3 ? "{type: plane, normal: [0, 1, 0]}" : "{type: box, size: [20, 1, 4], position: [0, -0.5, 0]}",
        WHEELS[_i % 3].shape);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "it").frame.position.x / (2 * 9.81 * sin(slope) / (1 + WHEELS[_i % 3].inertia)), 1,
                0.002);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 0.1, 2e-4);
    ck_assert_int_eq(world_log(&s)->impacts.count, 0);
    finish(&s);
}

LOOP_TEST(a_torus_lets_a_small_ball_through_and_holds_a_large_one, 2) {
    double radius = _i ? 0.25 : 0.15;
    simulation s = start("bodies:\n  ring: {type: static, shape: {type: torus, radius: 0.3, tube: 0.1}}\n"
                         "  ball: {shape: {type: sphere, radius: %g}, position: [0.01, 0.5, 0]}\n",
                         radius);
    run_for(&s, 3);
    if (_i)
        ASSERT_NEAR(body(&s, "ball").frame.position.y, sqrt(0.35 * 0.35 - 0.3 * 0.3), 1e-3);
    else
        ck_assert_double_lt(body(&s, "ball").frame.position.y, -10);
    finish(&s);
}

TEST(a_torus_hangs_in_another) {
    simulation s =
        start("bodies:\n  upper: {type: static, shape: {type: torus, radius: 0.3, tube: 0.05, axis: x}}\n"
              "  lower: {shape: {type: torus, radius: 0.3, tube: 0.05, axis: z}, position: [0, -0.4, 0]}\n");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "lower").frame.position.y, -0.5, 1e-3);
    finish(&s);
}

// A level sheet of 2 * columns * rows triangles, from x = -cell and centred on z = 0.
static void write_sheet(tb_text *text, int columns, int rows, double cell) {
    tb_appendf(text, "shape: {type: mesh, vertices: [");
    for (int x = 0; x <= columns; x++)
        for (int z = 0; z <= rows; z++)
            tb_appendf(text, "[%.9g, 0, %.9g], ", (x - 1) * cell, (z - rows / 2.0) * cell);
    tb_appendf(text, "], triangles: [");
    for (int x = 0; x < columns; x++)
        for (int at = x * (rows + 1); at < x * (rows + 1) + rows; at++)
            tb_appendf(text, "[%d, %d, %d], [%d, %d, %d], ", at, at + 1, at + rows + 1, at + 1, at + rows + 1,
                       at + rows + 2);
    tb_appendf(text, "]}");
}

LOOP_TEST(a_sphere_rolls_down_a_ramp_of_triangles_without_a_hop, 6) {
    double radius = (double[]){0.5, 0.1, 0.02}[_i % 3], heading = _i < 3 ? 0 : 0.15;
    tb_text sheet = {0};
    write_sheet(&sheet, 50, 20, 0.11);
    simulation s = start(
        "world: {contact: {friction: 1}}\nbodies:\n"
        "  ramp: {type: static, rotation: {euler: [0, %g, -20 deg]}, %s}\n"
        "  ball: {shape: {type: sphere, radius: %g}, position: [%g * sin(20 deg), %g * cos(20 deg), 0]}\n",
        heading, sheet.items, radius, radius, radius);
    tb_vec3 from = body(&s, "ball").frame.position, normal = tb_normalize(from);
    for (int i = 0; i < 120; i++) {
        step(&s);
        ASSERT_NEAR(tb_dot(body(&s, "ball").frame.position, normal), radius, 2e-4);
    }
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "ball").frame.position, from)), 4.793, 0.005);
    ck_assert_int_eq(world_log(&s)->impacts.count, 0);
    free(sheet.items);
    finish(&s);
}

// Floors of 2000 boxes, of one mesh of 2000 triangles, and of 2000 triangles that are bodies of their own.
LOOP_TEST(a_body_slides_over_abutting_tiles_without_a_bump, 3 * 4 * 4) {
    static const char *const SLIDERS[] = {
        "{type: box, size: [0.4, 0.2, 0.3]}", "{type: cylinder, radius: 0.2, length: 0.2}",
        "{type: sphere, radius: 0.1}", "{type: cylinder, radius: 0.1, length: 0.3, axis: z}"};
    static const struct {
        double size, heading, yaw;
    } RUNS[] = {{1, 0, 0}, {1, 0.1, 0.6}, {0.2, -0.05, 0}, {10, 0.12, 0.12}};
    double size = RUNS[_i % 4].size, heading = RUNS[_i % 4].heading, cell = 0.25 * size;
    tb_text floor = {0};
    if (_i / 16 == 0)
        tb_appendf(&floor, "repeat: {i: 100, k: 20}, shape: {type: box, size: [c, c / 2, c]},"
                           " position: [(i - 2) * c, -c / 4, (k - 9.5) * c]");
    else if (_i / 16 == 1)
        write_sheet(&floor, 100, 10, cell);
    else
        tb_appendf(
            &floor,
            "repeat: {i: 100, k: 10, h: 2}, position: [(i - 2) * c, 0, (k - 5) * c], shape: {type: mesh,"
            " vertices: [[c, 0, 0], [0, 0, c], [h * c, 0, h * c]], triangles: [[0, 1, 2]]}");
    simulation s =
        start("parameters: {c: %g}\nworld: {contact: {friction: 0}}\nbodies:\n  floor: {type: static, %s}\n"
              "  it: {shape: {<<: %s, scale: %g}, position: [0, %g, 0], rotation: {euler: [0, %g, 0]},"
              " velocity: [%.9g, 0, %.9g]}\n",
              cell, floor.items, SLIDERS[_i / 4 % 4], size, 0.1 * size, RUNS[_i % 4].yaw, 5 * cos(heading),
              5 * sin(heading));
    for (int i = 0; i < (size < 1 ? 40 : 90); i++) {
        step(&s);
        ASSERT_NEAR(body(&s, "it").frame.position.y, 0.1 * size, 3e-4);
    }
    ASSERT_NEAR(body(&s, "it").velocity.x, 5 * cos(heading), 0.002);
    ASSERT_NEAR(body(&s, "it").velocity.z, 5 * sin(heading), 0.002);
    ck_assert_int_eq(world_log(&s)->impacts.count, 0);
    free(floor.items);
    finish(&s);
}

// It moves by twice its width in a step, so the least lean of a normal would set it rocking.
LOOP_TEST(a_fast_cylinder_does_not_rock_on_loose_triangles, 12) {
    double heading = 0.008 * _i - 0.05;
    simulation s = start(
        "world: {contact: {friction: 0}}\nbodies:\n  floor: {type: static, repeat: {i: 60, k: 10, h: 2},"
        " position: [(i - 2) / 20, 0, (k - 5) / 20], shape: {type: mesh, triangles: [[0, 1, 2]],"
        " vertices: [[0.05, 0, 0], [0, 0, 0.05], [h / 20, 0, h / 20]]}}\n"
        "  it: {shape: {type: cylinder, radius: 0.04, length: 0.04}, position: [0, 0.02, 0],"
        " velocity: [%.9g, 0, %.9g]}\n",
        5 * cos(heading), 5 * sin(heading));
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "it").velocity.x, 5 * cos(heading), 1e-4);
    ASSERT_NEAR(body(&s, "it").velocity.z, 5 * sin(heading), 1e-4);
    finish(&s);
}

LOOP_TEST(a_kerb_among_tiles_still_stops_a_box, 2) {
    simulation s = start(
        "world: {contact: {friction: 0}}\nbodies:\n"
        "  tile: {type: static, repeat: {i: 4}, shape: {type: box, size: 1}, position: [i, -0.5 + (i == 2) * "
        "%g, 0]}\n"
        "  it: {shape: {type: box, size: [0.6, 0.1, 0.4]}, position: [0, 0.05, 0], velocity: [1, 0, 0]}\n",
        _i ? 0.06 : 0.3);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "it").frame.position.x, 1.2, 0.01);
    finish(&s);
}

// On meeting the slope it loses the part of its speed that is across it, and no more.
LOOP_TEST(a_body_slides_from_a_floor_up_a_slope, 2) {
    simulation s =
        start("world: {contact: {friction: 0}}\nbodies:\n"
              "  ground: {type: static, shape: {type: mesh, vertices: [[-1, 0, -1], [-1, 0, 1], [1, 0, -1], "
              "[1, 0, 1],"
              " [11, 1, -1], [11, 1, 1]], triangles: [[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]]}}\n"
              "  it: {shape: %s, position: [0, 0.1, 0], velocity: [3, 0, 0]}\n",
              SOLIDS[_i ? 0 : 2]);
    double before = energy(&s, TB_ENERGY_total), kinetic = energy(&s, TB_ENERGY_kinetic);
    run_for(&s, 1.5);
    ck_assert_double_gt(body(&s, "it").frame.position.x, 3);
    ASSERT_NEAR((before - energy(&s, TB_ENERGY_total)) / kinetic, 0.01, 0.01);
    finish(&s);
}

LOOP_TEST(a_fast_body_never_passes_a_thin_wall_or_one_triangle, 2 * 4) {
    static const char *const BULLETS[] = {"{type: sphere, radius: 0.025}", "{type: box, size: 0.05}",
                                          "{type: cylinder, radius: 0.02, length: 0.06}",
                                          "{type: cone, radius: 0.02, length: 0.06}"};
    for (int shot = 0; shot < 12; shot++) {
        double side = shot % 2 ? 1 : -1;
        simulation s = start(
            "seed: %d\nworld: {contact: {restitution: %g}}\nbodies:\n  wall: {type: static, shape: %s}\n"
            "  it: {shape: %s, rotation: random, position: [%g * uniform(3, 5), 0, 0],"
            " velocity: [%g, uniform(-9, 9), uniform(-9, 9)]}\n",
            shot, shot % 3 * 0.4,
            _i / 4
                ? "{type: box, size: [0.01, 40, 40]}"
                : "{type: mesh, vertices: [[0, -30, -30], [0, -30, 30], [0, 30, 0]], triangles: [[0, 1, 2]]}",
            BULLETS[_i % 4], side, -100 * side);
        for (int i = 0; i < 12; i++) {
            step(&s);
            ck_assert_double_gt(side * body(&s, "it").frame.position.x, 0.005);
        }
        ck_assert_int_gt(world_log(&s)->impacts.count, 0);
        finish(&s);
    }
}

LOOP_TEST(a_mesh_that_deforms_lifts_what_lies_on_it, 2) {
    simulation s =
        start("bodies:\n  sheet: {type: static, shape: {type: mesh, triangles: [[0, 1, 2]], frame_rate: 1, "
              "frames: ["
              "[[-2, 0, -2], [2, 0, -2], [0, 0, 2]], [[-2, 0, -2], [2, 0, -2], [0, 0, 2]],"
              "[[-2, 1, -2], [2, 1, -2], [0, 1, 2]]]}}\n  it: {shape: %s, position: [0, 0.1, 0]}\n",
              SOLIDS[_i ? 0 : 2]);
    run_for(&s, 1.5);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 0.6, 0.005);
    run_for(&s, 1.5);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 1.1, 0.001);
    finish(&s);
}

TEST(a_heap_of_all_shapes_has_the_same_bits_at_every_width_and_gains_no_energy) {
    enum { VARIANTS = 3 };
    tb_text text = {0};
    tb_appendf(
        &text,
        "sweep: [{trials: %d}]\nbodies:\n  bowl: {type: static, shape: {type: mesh, vertices: [[-3, 2, -3],"
        " [3, 2, -3], [3, 2, 3], [-3, 2, 3], [0, 0, 0]], triangles: [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, "
        "4]]}}\n",
        VARIANTS);
    for (int i = 0; i < TB_COUNT(SOLIDS); i++)
        tb_appendf(&text, "  b%d: {shape: %s, rotation: random, position: [%g, %g, %g]}\n", i, SOLIDS[i],
                   i % 2 * 0.8 - 0.4, 1 + floor(i / 4.0) * 0.8, (i & 2) * 0.4 - 0.4);
    simulation wide = start_variants(text.items, 0, VARIANTS, tb_find_engine("auto"));
    simulation one = start_variants(text.items, 0, 1, tb_find_engine("scalar"));
    double least = energy(&one, TB_ENERGY_total), drop = least;
    for (int i = 0; i < 150; i++) {
        step(&wide);
        step(&one);
        ck_assert_double_lt(energy(&one, TB_ENERGY_total), least + 1e-3 * drop);
        least = tb_min(least, energy(&one, TB_ENERGY_total));
    }
    ck_assert_uint_eq(one.batch->worlds[0].hash, wide.batch->worlds[0].hash);
    ck_assert_double_gt(least, 0.2 * drop);
    free(text.items);
    finish(&wide);
    finish(&one);
}

// The bowl is y = 0.3 r^2. Each crease of angle a takes a share a^2 of the kinetic energy. Short substeps
// keep the solver's own loss, which is as much again at 4, from hiding that of contacts made once a step.
TEST(a_ball_in_a_bowl_of_triangles_loses_only_what_the_creases_take) {
    enum { CELLS = 40 };
    tb_text mesh = {0};
    for (int x = 0; x <= CELLS; x++)
        for (int z = 0; z <= CELLS; z++)
            tb_appendf(&mesh, "[%g, %.9g, %g], ", x * 0.05 - 1,
                       0.3 * (pow(x * 0.05 - 1, 2) + pow(z * 0.05 - 1, 2)), z * 0.05 - 1);
    tb_appendf(&mesh, "], triangles: [");
    for (int at = 0; at < CELLS * (CELLS + 1); at++)
        if (at % (CELLS + 1) < CELLS)
            tb_appendf(&mesh, "[%d, %d, %d], [%d, %d, %d], ", at, at + 1, at + CELLS + 1, at + 1,
                       at + CELLS + 1, at + CELLS + 2);
    simulation s =
        start("world: {substeps: 16, contact: {friction: 0}}\nbodies:\n  bowl: {type: static, shape: {type: "
              "mesh, vertices: [%s]}}\n"
              "  it: {shape: {type: sphere, radius: 0.1}, position: [0.8, 0.31, 0.02]}\n",
              mesh.items);
    run_for(&s, 0.1);
    double before = energy(&s, TB_ENERGY_total), expected = 0;
    for (int i = 0; i < 180; i++) {
        step(&s);
        expected += energy(&s, TB_ENERGY_kinetic) * pow(0.6 * 0.05, 2) * speed_of(&s, "it") / 60 / 0.05;
    }
    ASSERT_NEAR((before - energy(&s, TB_ENERGY_total)) / expected, 1, 0.5);
    free(mesh.items);
    finish(&s);
}

LOOP_TEST(a_kinematic_mesh_carries_what_lies_on_it, TB_COUNT(SOLIDS)) {
    simulation s = start("bodies:\n  lift: {type: kinematic, velocity: [0, 0.5, 0], shape: %s}\n"
                         "  it: {shape: %s, position: [0, 0.1, 0]}\n",
                         FLOORS[TB_COUNT(FLOORS) - 1], SOLIDS[_i]);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "it").frame.position.y, 0.6, 1e-3);
    ASSERT_NEAR(body(&s, "it").velocity.y, 0.5, 1e-3);
    finish(&s);
}

LOOP_TEST(a_solid_rests_on_a_mesh_at_any_size_and_far_from_the_origin, 2 * TB_COUNT(SOLIDS)) {
    double size = _i % 2 ? 250 : 0.025;
    simulation s =
        start("world: {rate: %d}\nbodies:\n  floor: {type: static, position: [2e4, 0, 0], shape: {<<: %s, "
              "scale: %g}}\n"
              "  it: {shape: {<<: %s, scale: %g}, position: [2e4, %g, 0]}\n",
              size < 1 ? 480 : 60, FLOORS[TB_COUNT(FLOORS) - 1], size, SOLIDS[_i / 2], size, 0.11 * size);
    run_for(&s, 1.5);
    ASSERT_NEAR(body(&s, "it").frame.position.y / size, 0.1, 3e-4);
    ASSERT_NEAR(speed_of(&s, "it") / size, 0, 1e-3);
    finish(&s);
}
