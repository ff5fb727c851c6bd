// Round shapes at edges and creases. Spin about their own axes does not renew their contacts.
#include "sim/collide/distance.h"
#include "tests/support.h"

// The deepest overlap of the first two shapes, after any step of this time.
static double deepest_overlap(simulation *s, double seconds) {
    const tb_shape *shapes = s->models[0].shapes.items;
    double least = 0;
    while (now(s) < seconds) {
        step(s);
        least = tb_min(least,
                       tb_shape_gap(shapes, body(s, "floor").frame, shapes + 1, body(s, "it").frame, least));
    }
    return -least;
}

// A mesh of squares from -3 to 3, whose height is `curve` times the square of x. Free its items.
static tb_text trough(double curve) {
    enum { CELLS = 12 };
    tb_text mesh = {0};
    tb_appendf(&mesh, "{type: mesh, vertices: [");
    for (int x = 0; x <= CELLS; x++)
        for (int z = 0; z <= CELLS; z++)
            tb_appendf(&mesh, "[%g, %.9g, %g], ", x * 0.5 - 3, curve * pow(x * 0.5 - 3, 2), z * 0.5 - 3);
    tb_appendf(&mesh, "], triangles: [");
    for (int at = 0; at < CELLS * (CELLS + 1); at++)
        if (at % (CELLS + 1) < CELLS)
            tb_appendf(&mesh, "[%d, %d, %d], [%d, %d, %d], ", at, at + 1, at + CELLS + 1, at + 1,
                       at + CELLS + 1, at + CELLS + 2);
    tb_appendf(&mesh, "]}");
    return mesh;
}

// It keeps its angular momentum about the edge. Its axis is turned by a trifle, as a run leaves it.
LOOP_TEST(a_log_that_rolls_into_a_kerb_strikes_it_along_its_whole_length, 2 * 3) {
    double place = 1.1 + 0.05 * (_i % 3), cosine = 0.8, sine = 0.6;
    simulation s = start(
        "world: {contact: {friction: 0.6}}\nbodies:\n  floor: {type: static, shape: {type: plane}}\n"
        "  kerb: {type: static, shape: {type: box, size: [1, 1, 3]}, position: [%g, -0.48, 0]}\n"
        "  it: {shape: {type: %s, radius: 0.1, length: 0.5, axis: z}, mass: 1, inertia: [0.02, 0.02, 0.005], "
        "position: [0, 0.1, 0], rotation: {euler: [0, 5e-5, 0]}, velocity: [10, 0, 0], angular_velocity: "
        "[-0.005, 0, -100]}\n",
        place, _i < 3 ? "capsule" : "cylinder");
    run_for(&s, 0.1);
    double after = 10 * (cosine + 0.5) / 1.5;
    ASSERT_NEAR(body(&s, "it").velocity.y, after * sine - 9.81 * (now(&s) - (place - 0.56) / 10), 0.1);
    ASSERT_NEAR(body(&s, "it").velocity.z, 0, 0.05);
    finish(&s);
}

// Without friction it leaves along the tangent of its touch, which is also the way that it is skewed.
LOOP_TEST(a_log_that_is_nearly_parallel_to_an_edge_glances_off_it_without_turning, 2 * 3) {
    double skew = (double[]){1e-4, 1e-3, -3e-3}[_i % 3];
    simulation s =
        start("world: {gravity: [0, 0, 0], contact: {friction: 0}}\nbodies:\n"
              "  kerb: {type: static, shape: {type: box, size: [1, 1, 3]}, position: [1.05, -0.48, 0]}\n"
              "  it: {shape: {type: %s, radius: 0.1, length: 0.6, axis: z}, position: [0, 0.1, 0], "
              "rotation: {euler: [%g, %g, 0]}, velocity: [10, 0, 0]}\n",
              _i < 3 ? "capsule" : "cylinder", -0.75 * skew, skew);
    run_for(&s, 0.1);
    ASSERT_NEAR(body(&s, "it").velocity.y, 10 * 0.8 * 0.6, 0.01);
    ASSERT_NEAR(tb_length(body(&s, "it").spin), 0, 0.05);
    finish(&s);
}

LOOP_TEST(a_cone_that_is_thrown_down_spinning_does_not_sink_in, 2 * 8) {
    tb_text mesh = trough(0);
    simulation s = start("seed: %d\nworld: {contact: {friction: 0.5, restitution: 0.2}}\nbodies:\n  floor: "
                         "{type: static, shape: %s}\n"
                         "  it: {shape: {type: cone, radius: 0.12, length: 0.9, axis: x}, position: "
                         "[uniform(0, 0.5), 0.2, 0], "
                         "rotation: {euler: [0, 0, uniform(-0.1, 0.1)]}, velocity: [0, 0, 1.3], "
                         "angular_velocity: [15, 0, 0]}\n",
                         _i / 2, _i % 2 ? mesh.items : "{type: plane}");
    ck_assert_double_lt(deepest_overlap(&s, 1), 0.005 * 0.12);
    free(mesh.items);
    finish(&s);
}

LOOP_TEST(a_round_shape_rolls_over_the_creases_of_a_trough_without_sinking_in, 2 * 4) {
    tb_text mesh = trough(0.25);
    simulation s =
        start("seed: %d\nworld: {contact: {friction: 0.5}}\nbodies:\n  floor: {type: static, shape: %s}\n"
              "  it: {shape: %s, position: [uniform(2, 2.2), 1.55, uniform(0, 0.5)], rotation: {euler: [0.1, "
              "0.2, 0]}}\n",
              _i / 2, mesh.items,
              _i % 2 ? "{type: sphere, radius: 0.2}" : "{type: cylinder, radius: 0.2, length: 0.3, axis: z}");
    ck_assert_double_lt(deepest_overlap(&s, 3), 0.01 * 0.2);
    free(mesh.items);
    finish(&s);
}
