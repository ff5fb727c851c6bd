// Bodies that touch nothing.
#include "tests/support.h"

LOOP_TEST(a_throw_follows_the_exact_parabola, 12) {
    uint64_t seed = (uint64_t)_i;
    tb_vec3 from = draw_vector(&seed, _i % 2 ? 1e6 : 1), velocity = draw_vector(&seed, _i % 3 ? 10 : 300);
    simulation s = start("world: {rate: %d, substeps: %d}\n"
                         "bodies: {b: {shape: {type: box, size: [1, 2, 3]}, position: [%.17g, %.17g, %.17g], "
                         "velocity: [%.17g, %.17g, %.17g], angular_velocity: [1, 2, 3]}}",
                         30 << _i % 4, 1 + _i, from.x, from.y, from.z, velocity.x, velocity.y, velocity.z);
    run_for(&s, 2);
    tb_vec3 travel = tb_add(tb_scale(velocity, 2), (tb_vec3){0, -9.81 * 2, 0});
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "b").center, tb_add(from, travel))), 0,
                1e-6 * (10 + tb_length(travel)));
    finish(&s);
}

// The edges in each order, with the spin about the middle one.
static const char *const TUMBLERS[] = {"size: [0.1, 0.4, 0.9]}, angular_velocity: [0.1, 20, 0.1]",
                                       "size: [0.4, 0.9, 0.1]}, angular_velocity: [20, 0.1, 0.1]",
                                       "size: [0.9, 0.1, 0.4]}, angular_velocity: [0.1, 0.1, 20]"};

LOOP_TEST(a_box_spun_about_its_middle_axis_flips_and_keeps_its_energy, TB_COUNT(TUMBLERS)) {
    simulation s =
        start("world: {gravity: [0, 0, 0]}\nbodies: {b: {mass: 12, shape: {type: box, %s}}", TUMBLERS[_i]);
    tb_vec3 axis = tb_axis((int[]){1, 0, 2}[_i]);
    int flips = 0;
    for (double side = 1; now(&s) < 10; step(&s)) {
        if (side * tb_dot(axis, tb_rotate(body(&s, "b").frame.rotation, axis)) < -0.9) {
            side = -side;
            flips++;
        }
        ASSERT_NEAR(energy(&s, TB_ENERGY_kinetic), 164.006, 0.164);
        ASSERT_NEAR(tb_length(tb_world_totals(s.batch, 0).angular_momentum), 16.400, 0.00164);
    }
    ck_assert_int_ge(flips, 6);
    finish(&s);
}

TEST(a_thin_rod_precesses_about_its_momentum_at_the_torque_free_rate) {
    simulation s = start("world: {gravity: [0, 0, 0]}\nbodies: {rod: {shape: {type: capsule, radius: 5 mm, "
                         "length: 2}, angular_velocity: [9, 400, 0]}}");
    tb_vec3 momentum = tb_world_totals(s.batch, 0).angular_momentum;
    double rate = tb_length(momentum) / s.models[0].bodies.items[0].inertia.x,
           before = energy(&s, TB_ENERGY_kinetic);
    run_for(&s, 5);
    tb_vec3 expected = tb_rotate(tb_axis_angle(tb_normalize(momentum), 5 * rate), tb_axis(1));
    ASSERT_NEAR(tb_length(tb_subtract(tb_rotate(body(&s, "rod").frame.rotation, tb_axis(1)), expected)), 0,
                1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_kinetic) / before, 1, 1e-3);
    finish(&s);
}

LOOP_TEST(damping_is_exponential_at_any_rate, 3) {
    simulation s = start("world: {gravity: [0, 0, 0], rate: %d}\n"
                         "bodies: {b: {shape: {type: box, size: [1, 2, 3]}, velocity: [4, 0, 0], "
                         "angular_velocity: [0, 0, 6], damping: 0.7, angular_damping: 1.5}}",
                         30 << 2 * _i);
    double before = energy(&s, TB_ENERGY_kinetic);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").velocity.x / (4 * exp(-1.4)), 1, 3e-4);
    ASSERT_NEAR(body(&s, "b").spin.z / (6 * exp(-3)), 1, 3e-4);
    ASSERT_NEAR(body(&s, "b").center.x, 4 / 0.7 * (1 - exp(-1.4)), 1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_loss_damping), before - energy(&s, TB_ENERGY_kinetic), 1e-4 * before);
    finish(&s);
}

TEST(gravity_of_its_own_is_the_work_of_a_field) {
    simulation s = start("bodies: {b: {shape: {type: sphere, radius: 1}, mass: 2, gravity_scale: 0.25}}");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "b").center.y, -9.81 / 2, 1e-5);
    ASSERT_NEAR(energy(&s, TB_ENERGY_work_fields), -0.75 * 2 * 9.81 * 9.81 / 2, 1e-3);
    ASSERT_NEAR(energy(&s, TB_ENERGY_residual), 0, 1e-4);
    finish(&s);
}

TEST(an_offset_centre_of_mass_is_what_stays_put) {
    simulation s = start("world: {gravity: [0, 0, 0]}\nbodies: {b: {shape: {type: box, size: 1}, "
                         "center_of_mass: [0.2, 0, 0], angular_velocity: [0, 0, pi]}}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "b").center.x, 0.2, 1e-9);
    ASSERT_NEAR(body(&s, "b").frame.position.x, 0.4, 1e-5);
    finish(&s);
}
