// Trees are solved by articulated inertias, which must do what the sparse factorisation does.
#include "sim/joint/edit.h"
#include "sim/joint/mechanism.h"
#include "tests/support.h"

enum { MOST_BODIES = 9 };

// A joint that can break keeps its mechanism from being solved as a tree.
#define UNBREAKABLE ", break_force: 1e30"

typedef enum { ADRIFT, MOORED, TOWED, ROOTINGS } rooting;

static int pick(uint64_t *seed, int count) {
    return (int)draw(seed, 0, count);
}

static void write_vector(tb_text *text, const char *key, tb_vec3 vector) {
    tb_appendf(text, ", %s: [%.4f, %.4f, %.4f]", key, vector.x, vector.y, vector.z);
}

static void write_body(tb_text *text, uint64_t *seed, int number, tb_vec3 position) {
    tb_appendf(text, "  b%d: {mass: %.2f, shape: {type: box", number, draw(seed, 1, 4));
    write_vector(text, "size", tb_add((tb_vec3){0.4, 0.4, 0.4}, draw_vector(seed, 0.15)));
    tb_appendf(text, "}, rotation: {angle: %.2f", draw(seed, 0, 3));
    write_vector(text, "axis", draw_vector(seed, 1));
    tb_appendf(text, "}");
    write_vector(text, "position", position);
    write_vector(text, "angular_velocity", draw_vector(seed, 3));
    tb_appendf(text, ", velocity: [%.2f * kick, 0, kick], collides: floor}\n", draw(seed, -1, 1));
}

// All but its bodies.
static void write_joint(tb_text *text, uint64_t *seed, tb_vec3 anchor, const char *extra) {
    static const char *const TYPES[] = {"fixed",
                                        "point",
                                        "point",
                                        "hinge",
                                        "hinge, limits: [-0.05, 0.1]",
                                        "hinge, motor: {speed: 2, max_force: 3}",
                                        "hinge, motor: {target: 0.3, stiffness: 40, damping: 1}",
                                        "hinge, spring: {stiffness: 20, damping: 0.5}, limits: [-0.2, 0.1]",
                                        "hinge, friction: 0.3"};
    const int type = pick(seed, TB_COUNT(TYPES));
    tb_appendf(text, ", type: %s", TYPES[type]);
    if (TYPES[type][0] == 'h')
        write_vector(text, "axis", draw_vector(seed, 1));
    write_vector(text, "anchor", tb_add(anchor, draw_vector(seed, 0.1)));
    tb_appendf(text, "%s}\n", extra);
}

// The scene has the parameter `kick`, and its bodies touch only the floor. The caller frees it.
static char *write_tree(const char *head, uint64_t seed, rooting root, const char *extra) {
    tb_text text = {0}, joints = {0};
    tb_vec3 positions[MOST_BODIES] = {{0, 3, 0}};
    const int count = 2 + pick(&seed, MOST_BODIES - 1);
    tb_appendf(&text, "%s\nbodies:\n", head);
    write_body(&text, &seed, 0, positions[0]);
    for (int i = 1; i < count; i++) {
        const int parent = pick(&seed, i), swapped = pick(&seed, 2);
        positions[i] = tb_add(positions[parent], draw_vector(&seed, 0.4));
        write_body(&text, &seed, i, positions[i]);
        tb_appendf(&joints, "  j%d: {a: b%d, b: b%d", i, swapped ? parent : i, swapped ? i : parent);
        write_joint(&joints, &seed, tb_scale(tb_add(positions[parent], positions[i]), 0.5), extra);
    }
    if (root != ADRIFT) {
        const int held = pick(&seed, count);
        tb_appendf(&joints, root == MOORED ? "  hook: {a: b%d" : "  hook: {a: crane, b: b%d", held);
        write_joint(&joints, &seed, positions[held], extra);
    }
    tb_appendf(&text,
               "  crane: {type: kinematic, shape: {type: sphere, radius: 0.1}, position: [0, 4, 0], "
               "velocity: [0.5, 0, 0], angular_velocity: [0, 1, 0]}\n"
               "  floor: {type: static, shape: {type: plane}}\njoints:\n%s",
               joints.items);
    free(joints.items);
    return text.items;
}

static simulation start_tree(int number, const char *extra) {
    char *text = write_tree("parameters: {kick: 1}", (uint64_t)number, number % ROOTINGS, extra);
    simulation s = start("%s", text);
    free(text);
    return s;
}

static bool is_tree(const simulation *s) {
    return s->batch->rigging->kinds.items[0]->is_tree;
}

// Velocities and forces may differ by ten times the tolerance.
static void assert_alike(const simulation *s, const simulation *expected, double tolerance) {
    for (int i = 0; i < s->models[0].bodies.count; i++) {
        const tb_body_state a = tb_read_body(s->batch, 0, i), b = tb_read_body(expected->batch, 0, i);
        ASSERT_NEAR(tb_length(tb_subtract(a.center, b.center)), 0, tolerance);
        ASSERT_NEAR(tb_length(tb_subtract(a.spin, b.spin)), 0, 10 * tolerance * (1 + tb_length(b.spin)));
    }
    for (int i = 0; i < s->models[0].joints.count; i++) {
        const tb_joint_state *a = tb_read_joint(s->batch, 0, i), *b = tb_read_joint(expected->batch, 0, i);
        ASSERT_NEAR(a->position, b->position, tolerance);
        ASSERT_NEAR(a->force, b->force, 10 * tolerance * (10 + b->force));
        ASSERT_NEAR(a->torque, b->torque, 10 * tolerance * (10 + b->torque));
    }
}

LOOP_TEST(a_random_tree_moves_as_one_that_could_break, 60) {
    simulation tree = start_tree(_i, ""), general = start_tree(_i, UNBREAKABLE);
    run_for(&tree, 0.3);
    run_for(&general, 0.3);
    ck_assert(is_tree(&tree) && !is_tree(&general));
    assert_alike(&tree, &general, 3e-4);
    finish(&tree);
    finish(&general);
}

TEST(rods_in_a_tree_move_as_they_do_outside_one) {
    const char *scene =
        "bodies:\n  rod: {repeat: {i: 2}, shape: {type: capsule, radius: 0.05, length: 0.3, axis: x}, mass: "
        "1, "
        "position: [0.8 * i - 0.4, 0, 0], angular_velocity: [9, 1, i]}\n"
        "  box: {shape: {type: box, size: [0.4, 0.2, 0.3]}, mass: 2, velocity: [0, 0, 1]}\njoints:\n"
        "  pin: {repeat: {i: 2}, type: point, a: rod_(i), b: box, anchor: [0.4 * i - 0.2, 0, 0]}\n"
        "  hook: {type: point, a: rod_0, anchor: [-0.6, 0, 0]%s}";
    simulation tree = start(scene, ""), general = start(scene, UNBREAKABLE);
    run_for(&tree, 0.5);
    run_for(&general, 0.5);
    ck_assert(is_tree(&tree) && tree.batch->rigging->kinds.items[0]->links[0].rod_axes[0] != TB_NO_ROD);
    assert_alike(&tree, &general, 1e-4);
    finish(&tree);
    finish(&general);
}

LOOP_TEST(a_tree_adrift_keeps_its_momenta, 10) {
    char *text = write_tree("parameters: {kick: 1}\nworld: {gravity: [0, 0, 0]}", (uint64_t)_i, ADRIFT, "");
    simulation s = start("%s", text);
    const tb_totals before = tb_world_totals(s.batch, 0);
    run_for(&s, 1);
    const tb_totals after = tb_world_totals(s.batch, 0);
    ck_assert(is_tree(&s));
    ASSERT_NEAR(tb_length(tb_subtract(after.linear_momentum, before.linear_momentum)), 0,
                1e-4 * tb_length(before.linear_momentum));
    ASSERT_NEAR(tb_length(tb_subtract(after.angular_momentum, before.angular_momentum)), 0,
                1e-4 * tb_length(before.angular_momentum));
    finish(&s);
    free(text);
}

// The loads lie on either side of the most that a tree may bear.
LOOP_TEST(a_light_link_swings_a_heavy_load_either_way, 6) {
    const double load = (double[]){20, 70, 75}[_i % 3];
    const char *scene =
        "bodies:\n  link: {shape: {type: box, size: [0.5, 0.1, 0.11]}, mass: 1, position: [0.1, 0, 0]}\n"
        "  load: {shape: {type: box, size: 0.3}, mass: %g, position: [0.5, 0, 0.05]}\n"
        "joints:\n  hook: {type: hinge, a: link, anchor: [-0.15, 0, 0], axis: [0, 0.2, 1]}\n"
        "  pin: {type: point, a: load, b: link, anchor: [0.35, 0, 0]%s}\nworld: {substeps: %d}";
    simulation s = start(scene, load, "", _i < 3 ? 4 : 16),
               general = start(scene, load, UNBREAKABLE, _i < 3 ? 4 : 16);
    run_for(&s, 0.3);
    run_for(&general, 0.3);
    ck_assert(is_tree(&s) == (load < 75));
    assert_alike(&s, &general, 1e-3);
    finish(&s);
    finish(&general);
}

// The wheel's inertia must not hide the frame's, about the axle that they share.
LOOP_TEST(a_motor_turns_a_light_frame_against_a_vast_wheel, 8) {
    simulation s =
        start("world: {gravity: [0, 0, 0], sleep: false}\nbodies:\n"
              "  frame: {shape: {type: box, size: 1}, mass: 6}\n"
              "  wheel: {shape: {type: box, size: 1}, mass: 6e%d}\njoints:\n"
              "  pivot: {type: hinge, a: frame, axis: [1, 2, 3], motor: {speed: 9, max_force: 2}}\n"
              "  axle: {type: hinge, a: wheel, b: frame, axis: [1, 2, 3]}",
              _i);
    run_for(&s, 0.5);
    ASSERT_NEAR(tb_length(body(&s, "frame").spin), 2 * 0.5, 2e-3);
    finish(&s);
}

LOOP_TEST(a_tree_lets_go_of_a_limb_whose_joint_is_removed_or_breaks, 2) {
    simulation s = start("world: {sleep: false}\nbodies:\n"
                         "  b: {repeat: {i: 3}, shape: {type: box, size: [0.2, 0.3, 0.4]}, mass: 1, "
                         "position: [0, -i, 0]}\njoints:\n  hook: {type: fixed, a: b_0}\n"
                         "  knee: {type: hinge, a: b_0, b: b_1, axis: [0, 0, 1]}\n"
                         "  ankle: {type: point, a: b_1, b: b_2%s}",
                         _i ? ", break_force: 9" : "");
    step(&s);
    ASSERT_NEAR(tb_read_joint(s.batch, 0, 0)->force, 3 * 9.81, 1e-3);
    if (!_i)
        tb_remove_joint(s.batch, 0, s.models, 2);
    run_for(&s, 0.5);
    ASSERT_NEAR(tb_read_joint(s.batch, 0, 0)->force, 2 * 9.81, 1e-3);
    ASSERT_NEAR(body(&s, "b_2").center.y, -2 - 9.81 / 8, 1e-4);
    finish(&s);
}

// Some whip, some strike the floor, and some touch nothing.
LOOP_TEST(trees_have_the_same_bits_at_every_width_and_alone, 6) {
    enum { VARIANTS = 11 };
    char *text = write_tree("parameters: {kick: 'uniform(0, 12)'}\nsweep: [{trials: 11}]", (uint64_t)_i,
                            _i % ROOTINGS, "");
    uint64_t hashes[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        simulation alone = start_variants(text, variant, 1, tb_find_engine("scalar"));
        run_for(&alone, 1.5);
        hashes[variant] = alone.batch->worlds[0].hash;
        finish(&alone);
    }
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation together = start_variants(text, 0, VARIANTS, engines[e]);
        run_for(&together, 1.5);
        for (int variant = 0; variant < VARIANTS; variant++)
            ck_assert(together.batch->worlds[variant].hash == hashes[variant]);
        finish(&together);
    }
    free(text);
}
