#include "sim/checkpoint.h"
#include "sim/joint/edit.h"
#include "tests/support.h"

#define STILL "world: {gravity: [0, 0, 0], sleep: false}\n"
#define BRICK "shape: {type: box, size: [0.4, 0.2, 0.1]}"

static tb_transform pose_in(const simulation *s, const char *child, const char *parent) {
    return tb_relative(body(s, parent).frame, body(s, child).frame);
}

static void assert_same_pose(tb_transform a, tb_transform b) {
    ASSERT_NEAR(tb_length(tb_subtract(a.position, b.position)), 0, 1e-4);
    ASSERT_NEAR(tb_angle_between(tb_quat_normalize(a.rotation), tb_quat_normalize(b.rotation)), 0, 1e-3);
}

LOOP_TEST(a_joint_made_in_flight_keeps_the_pose_of_that_moment, 3) {
    simulation s =
        start(STILL "bodies:\n  a: {" BRICK ", mass: 1, velocity: [0, 1, 0], angular_velocity: [1, 2, 3]}\n"
                    "  b: {" BRICK ", position: [1, 0, 0], %s}",
              (const char *[]){"mass: 3, angular_velocity: [0, 2, 0]", "type: static, rotation: random",
                               "type: kinematic, velocity: [1, 0, 0], angular_velocity: [0, 2, 0]"}[_i]);
    run_for(&s, 0.5);
    tb_transform before = pose_in(&s, "a", "b");
    tb_add_joint(s.batch, 0, s.models, tb_plain_joint(TB_FIXED_JOINT, 0, 1, (tb_vec3){0.5, 0.2, 0}));
    run_for(&s, 1);
    assert_same_pose(pose_in(&s, "a", "b"), before);
    if (_i == 0)
        ASSERT_NEAR(body(&s, "a").velocity.y + 3 * body(&s, "b").velocity.y, 1, 1e-4);
    finish(&s);
}

TEST(a_removed_joint_wakes_its_body_and_gives_up_its_number) {
    simulation s = start("bodies: {a: {" BRICK ", mass: 2}}");
    tb_joint pin = tb_plain_joint(TB_POINT_JOINT, 0, -1, (tb_vec3){0, 1, 0});
    int number = tb_add_joint(s.batch, 0, s.models, pin);
    run_for(&s, 2);
    ASSERT_NEAR(tb_read_joint(s.batch, 0, number)->force, 2 * 9.81, 0.01);
    ck_assert_int_eq(s.batch->worlds[0].sleepers, 1);
    tb_remove_joint(s.batch, 0, s.models, number);
    ck_assert(!s.models->bodies.items[0].jointed);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.y, -9.81 / 2, 1e-4);
    ck_assert_int_eq(tb_add_joint(s.batch, 0, s.models, pin), number);
    finish(&s);
}

#define HUNG                                                                                                 \
    "bodies:\n  a: {" BRICK ", mass: 1, position: [0, 0.7, 0]}\n  b: {" BRICK ", type: static}\n"            \
    "joints: {j: {type: %s, a: a, b: b}}"

TEST(detached_bodies_collide) {
    simulation s = start(HUNG, "fixed");
    run_for(&s, 1);
    tb_remove_joint(s.batch, 0, s.models, 0);
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 0.2, 1e-3);
    finish(&s);
}

LOOP_TEST(reanchoring_mends_a_joint_where_its_bodies_are, 2) {
    simulation s = start(HUNG, _i ? "fixed" : "distance");
    tb_remove_joint(s.batch, 0, s.models, 0);
    run_for(&s, 0.2);
    tb_reanchor_joint(s.batch, 0, s.models, 0);
    run_for(&s, 1);
    ck_assert(!tb_read_joint(s.batch, 0, 0)->broken);
    ASSERT_NEAR(body(&s, "a").center.y, 0.7 - 9.81 * 0.02, 1e-4);
    finish(&s);
}

TEST(a_motor_can_be_given_to_a_joint_that_had_none) {
    simulation s = start(STILL "bodies: {a: {" BRICK "}}\njoints: {j: {type: hinge, a: a, axis: [0, 1, 0]}}");
    run_for(&s, 0.1);
    s.models->joints.items[0].motor = TB_SPEED_MOTOR;
    tb_refresh_joints(s.batch, 0, s.models);
    tb_steer_joint(s.batch, 0, 0, 3);
    run_for(&s, 0.1);
    ASSERT_NEAR(body(&s, "a").spin.y, 3, 1e-4);
    finish(&s);
}

#define CHAINS                                                                                               \
    "sweep: [{trials: 11}]\nworld: {collides: false}\n"                                                      \
    "bodies: {link: {repeat: {i: 4}, " BRICK ", mass: i + 1, position: [i, 0, 0], velocity: [0, 0, "         \
    "uniform(-1, 1)]}}\njoints:\n  top: {type: point, a: link_0, anchor: [-0.5, 0, 0]}\n"                    \
    "  pin: {repeat: {i: 3}, type: point, a: link_(i), b: link_(i + 1), anchor: [i + 0.5, 0, 0]}"

TEST(an_edit_leaves_other_worlds_alone_and_a_checkpoint_undoes_it) {
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation plain = start_variants(CHAINS, 0, 11, engines[e]),
                   s = start_variants(CHAINS, 0, 11, engines[e]);
        tb_checkpoint checkpoint = {0};
        run_for(&plain, 0.4);
        run_for(&s, 0.2);
        tb_save_checkpoint(&checkpoint, s.batch);
        int added =
            tb_add_joint(s.batch, 2, &s.models[2], tb_plain_joint(TB_HINGE, 3, -1, (tb_vec3){3, 0, 0}));
        run_for(&s, 0.2);
        for (int w = 0; w < 11; w++)
            ck_assert((s.batch->worlds[w].hash == plain.batch->worlds[w].hash) == (w != 2));
        s.models[2].joints.count = added;
        tb_restore_checkpoint(&checkpoint, s.batch);
        run_for(&s, 0.2);
        for (int w = 0; w < 11; w++)
            ck_assert(s.batch->worlds[w].hash == plain.batch->worlds[w].hash);
        tb_checkpoint_free(&checkpoint);
        finish(&plain);
        finish(&s);
    }
}

TEST(projection_shuts_a_joint_by_moving_its_free_side) {
    simulation s = start("%s", CHAINS);
    for (int i = 2; i < 4; i++)
        s.batch->position[i].y += 0.1;
    tb_project_joints(s.batch, 0, 2, 0.2);
    ASSERT_NEAR(body(&s, "link_2").center.y, 0.1, 1e-9);
    tb_project_joints(s.batch, 0, 2, 0.01);
    for (int i = 0; i < 4; i++)
        ASSERT_NEAR(s.batch->position[i].y, 0, 1e-6);
    finish(&s);
}
