#include "tests/support.h"

#define FLOOR "floor: {type: static, shape: {type: plane}}"

// Lengths scale by k, and so times and speeds by its square root.
static const double SCALES[] = {1, 0.01, 100};

// Steps through the next rise, and returns the height of the top of its parabola.
static double next_apex(simulation *s) {
    while (body(s, "b").velocity.y <= 0)
        step(s);
    tb_body_state rising = body(s, "b");
    while (body(s, "b").velocity.y > 0)
        step(s);
    return rising.center.y + rising.velocity.y * rising.velocity.y / (2 * 9.81);
}

static const char *const BOUNCERS[] = {"type: sphere, radius: k / 2", "type: box, size: k",
                                       "type: capsule, radius: k / 2, length: k, axis: x"};

LOOP_TEST(an_elastic_body_returns_to_its_height_twenty_times, 6) {
    double k = SCALES[_i % 3];
    simulation s = start("parameters: {k: %g}\nworld: {rate: 60 / sqrt(k), contact: {restitution: 1}}\n"
                         "bodies: {floor: {type: static, shape: {%s}}, b: {shape: {type: sphere, radius: k / "
                         "2}, position: [%g, 2.5 * k, 0]}}",
                         k, _i < 3 ? "type: plane" : "type: box, size: 20 * k, position: [0, -10 * k, 0]",
                         _i < 3 ? 1e5 : 0);
    for (int bounce = 0; bounce < 20; bounce++)
        ASSERT_NEAR(next_apex(&s) / k - 0.5, 2, 0.002);
    finish(&s);
}

LOOP_TEST(each_rebound_is_restitution_squared_of_the_last, 9) {
    double k = SCALES[_i % 3];
    simulation s = start("parameters: {k: %g}\nworld: {rate: 60 / sqrt(k), contact: {restitution: 0.5}, "
                         "restitution_threshold: 0.2 * sqrt(k)}\n"
                         "bodies: {" FLOOR ", b: {shape: {%s}, position: [0, 1.5 * k, 0]}}",
                         k, BOUNCERS[_i / 3]);
    for (int bounce = 1; bounce <= 3; bounce++)
        ASSERT_NEAR((next_apex(&s) / k - 0.5) / pow(0.25, bounce), 1, 0.01);
    finish(&s);
}

LOOP_TEST(an_impact_is_one_row_of_the_true_impulse_at_any_rate, 16) {
    simulation s =
        start("world: {rate: %d, substeps: %d, contact: {restitution: 0.5}}\n"
              "bodies: {" FLOOR ", b: {shape: {type: sphere, radius: 0.1}, mass: 2, position: [3, 1.35, 0]}}",
              30 << _i % 4, 1 << _i / 4);
    run_for(&s, 0.8);
    double speed = sqrt(2 * 9.81 * 1.25);
    ck_assert_int_eq(world_log(&s)->impacts.count, 1);
    const tb_impact *impact = &world_log(&s)->impacts.items[0];
    ASSERT_NEAR(impact->impulse, 2 * 1.5 * speed, 0.002);
    ASSERT_NEAR(impact->time, speed / 9.81, 1e-5);
    ASSERT_NEAR(impact->speed, speed, 1e-3);
    ASSERT_NEAR(tb_length(tb_subtract(impact->point, (tb_vec3){3, 0, 0})), 0, 1e-4);
    ASSERT_NEAR(impact->local_point.y, -0.1, 1e-4);
    ASSERT_NEAR(impact->normal.y, 1, 1e-6);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_impact), 0.75 * 2 * 9.81 * 1.25, 0.002);
    finish(&s);
}

static const struct {
    int balls;
    double radius, gap, speed;
} CRADLES[] = {{5, 0.5, 0, 1}, {5, 0.01, 0, 1}, {40, 0.1, 0, 3}, {5, 0.01, 0.001, 1}, {8, 0.05, 0.02, 20}};

LOOP_TEST(a_cradle_hands_its_speed_to_the_last_ball, TB_COUNT(CRADLES)) {
    int balls = CRADLES[_i].balls;
    double speed = CRADLES[_i].speed;
    simulation s = start(
        "parameters: {r: %g}\nworld: {gravity: [0, 0, 0], contact: {friction: 0, restitution: 1}}\nbodies:\n"
        "  row: {repeat: {i: %d}, shape: {type: sphere, radius: r}, position: [(2 * r + %g) * i, 0, 0]}\n"
        "  first: {shape: {type: sphere, radius: r}, position: [-2 * r - 0.25, 0, 0], velocity: [%g, 0, 0]}",
        CRADLES[_i].radius, balls, CRADLES[_i].gap, speed);
    run_for(&s, 1);
    for (int i = 0; i <= balls; i++)
        ASSERT_NEAR(tb_read_body(s.batch, 0, i).velocity.x / speed, i == balls - 1, 1e-3);
    ck_assert_int_eq(world_log(&s)->impacts.count, balls);
    finish(&s);
}

TEST(fast_spheres_swap_velocities_in_one_impact) {
    simulation s = start("world: {gravity: [0, 0, 0], contact: {restitution: 1}}\n"
                         "bodies: {b: {repeat: {i: 2}, shape: {type: sphere, radius: 0.05}, mass: 1, "
                         "position: [7 * i, 0, 0], velocity: [100 - 200 * i, 0, 0]}}");
    run_for(&s, 0.2);
    ASSERT_NEAR(body(&s, "b_0").velocity.x, -100, 1e-3);
    ASSERT_NEAR(body(&s, "b_1").center.x, 3.55 + 100 * (0.2 - 0.0345), 1e-3);
    ck_assert_int_eq(world_log(&s)->impacts.count, 1);
    ASSERT_NEAR(world_log(&s)->impacts.items[0].impulse, 200, 1e-2);
    finish(&s);
}

// The cue ball goes several diameters in a step.
LOOP_TEST(a_cut_shot_leaves_along_the_line_of_centres_and_a_near_miss_passes, 6) {
    double sine = (double[]){0.1, 0.5, 0.8, 0.95, 1.02, 1.3}[_i], cosine = sqrt(tb_max(1 - sine * sine, 0));
    simulation s =
        start("world: {gravity: [0, 0, 0], contact: {friction: 0, restitution: 1}}\nbodies:\n"
              "  cue: {shape: {type: sphere, radius: 0.03}, position: [-0.77, 0, 0], velocity: [9, 0, 0]}\n"
              "  b: {shape: {type: sphere, radius: 0.03}, position: [0, 0, %.9g]}",
              0.06 * sine);
    run_for(&s, 0.3);
    ASSERT_NEAR(body(&s, "b").velocity.x, 9 * cosine * cosine, 0.01);
    ASSERT_NEAR(body(&s, "b").velocity.z, 9 * cosine * sine, 0.01);
    ASSERT_NEAR(energy(&s, TB_ENERGY_kinetic) / s.batch->worlds[0].ledger.start_total, 1, 1e-4);
    finish(&s);
}

TEST(a_fast_ball_stays_between_two_thin_walls) {
    simulation s = start("world: {gravity: [0, 0, 0], contact: {restitution: 1}}\nbodies:\n"
                         "  wall: {type: static, repeat: {i: 2}, shape: {type: box, size: [0.01, 9, 9]}, "
                         "position: [i - 0.5, 0, 0]}\n"
                         "  b: {shape: {type: sphere, radius: 0.025}, velocity: [100, 0, 0]}");
    for (; now(&s) < 1; step(&s))
        ck_assert(fabs(body(&s, "b").center.x) < 0.471);
    ASSERT_NEAR(fabs(body(&s, "b").velocity.x), 100, 1e-2);
    finish(&s);
}

TEST(a_rough_bounce_leaves_a_ball_rolling_at_five_sevenths) {
    simulation s = start(
        "world: {contact: {friction: 1, restitution: 0.5}}\nbodies: {" FLOOR
        ", b: {shape: {type: sphere, radius: 0.1}, mass: 1, position: [0, 1, 0], velocity: [2, 0, 0]}}");
    run_for(&s, 0.5);
    ASSERT_NEAR(body(&s, "b").velocity.x, 2 * 5.0 / 7, 1e-4);
    ASSERT_NEAR(tb_length(world_log(&s)->impacts.items[0].friction), 2 * 2.0 / 7, 1e-4);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_friction), 2 * 2.0 / 7, 1e-4);
    finish(&s);
}

LOOP_TEST(a_blow_that_a_resting_box_passes_to_the_floor_is_one_row, 4) {
    double mass = (double[]){1, 5, 20, 100}[_i];
    simulation s = start("world: {substeps: %d}\nbodies:\n  " FLOOR
                         "\n  box: {shape: {type: box, size: 1}, mass: 1, position: [0, 0.5, 0]}\n"
                         "  b: {shape: {type: sphere, radius: 0.25}, mass: %g, position: [0, 2.25, 0]}",
                         mass > 20 ? 16 : 4, mass);
    run_for(&s, 1);
    int rows = 0;
    for (int i = 0; i < world_log(&s)->impacts.count; i++)
        if (world_log(&s)->impacts.items[i].body_a == 1 && rows++ == 0)
            ASSERT_NEAR(world_log(&s)->impacts.items[i].impulse / (mass * sqrt(2 * 9.81)), 1, 0.06);
    ck_assert_int_eq(rows, 1);
    finish(&s);
}

TEST(a_plank_that_lands_on_two_supports_at_once_bounces_level) {
    simulation s = start("world: {contact: {restitution: 0.5}}\nbodies:\n  post: {type: static, repeat: {i: "
                         "2}, shape: {type: box, size: 0.4}, position: [1.8 * i - 0.9, -0.2, 0]}\n"
                         "  b: {shape: {type: box, size: [2, 0.1, 0.3]}, position: [0, 1.3, 0]}");
    ASSERT_NEAR(next_apex(&s) - 0.05, 0.3125, 0.002);
    ASSERT_NEAR(tb_length(body(&s, "b").spin), 0, 0.01);
    finish(&s);
}

TEST(a_ball_that_splits_two_others_sends_them_off_alike) {
    simulation s =
        start("world: {gravity: [0, 0, 0], contact: {friction: 0, restitution: 1}}\nbodies:\n  cue: {"
              "shape: {type: sphere, radius: 0.5}, position: [-2, 0, 0], velocity: [1, 0, 0]}\n"
              "  b: {repeat: {i: 2}, shape: {type: sphere, radius: 0.5}, position: [0, 0, i - 0.5]}");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(body(&s, "b_0").velocity), 0.4 * sqrt(3), 1e-3);
    ASSERT_NEAR(tb_length(body(&s, "b_1").velocity), 0.4 * sqrt(3), 1e-3);
    finish(&s);
}

LOOP_TEST(a_tossed_stick_gains_no_energy, 16) {
    simulation s = start("seed: %d\nworld: {contact: {friction: %g, restitution: 0.4}}\nbodies: {" FLOOR
                         ", b: {shape: {type: box, size: [0.01, 0.01, 1]}, position: [0, 1, 0], rotation: "
                         "random, angular_velocity: [3, 1, 2]}}",
                         _i, 0.5 * (_i % 2));
    double first = energy(&s, TB_ENERGY_total);
    for (; now(&s) < 3; step(&s))
        ck_assert(energy(&s, TB_ENERGY_total) < 1.001 * first);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 0.005 * first);
    finish(&s);
}
