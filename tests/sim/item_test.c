#include "sim/trait/traits.h"
#include "tests/support.h"

#define SPACE "world: {gravity: [0, 0, 0]}\n"
#define BALL "shape: {type: sphere, radius: 0.1}, mass: 1"
#define CUBE "shape: {type: box, size: 0.2}, mass: 1"
#define FLOOR "floor: {type: static, shape: {type: plane}}"
#define WALL "shape: {type: box, size: [1, 20, 20]}, position: [2.5, 0, 0]"
#define SPEAR "shape: {type: capsule, axis: x, radius: 0.02, length: 1}, mass: 1"
#define SLIDING(x) "drive: {type: keyframes, keys: [{time: 0}, {time: 10, position: [10 * " #x ", 0, 0]}]}"

static double health_of(const simulation *s, int number) {
    return ((const tb_destructible *)tb_trait_of(s->batch->worlds[0].model, number, &TB_DESTRUCTIBLE_KIND))
        ->health;
}

LOOP_TEST(a_crate_ignores_a_light_hit_and_breaks_at_the_second_hard_one, 3) {
    simulation s =
        start("world: {gravity: [0, 0, 0], rate: %d}\nbodies:\n"
              "  crate: {type: static, shape: {type: box, size: 1}, position: [0, 5, 0], destructible: "
              "{health: 30, debris: plank}}\n"
              "  ball: {repeat: {i: 3}, " BALL ", position: [-0.6 - if(i, 15.5, 4.8) * (i + 0.5), 4.7 + 0.3 "
              "* i, 0], velocity: [if(i, 15.5, 4.8), 0, 0]}\n"
              "  plank: {repeat: {i: 2}, " CUBE ", position: [0, 0, i / 2], enabled: false}",
              (int[]){30, 60, 500}[_i]);
    run_for(&s, 1);
    ASSERT_NEAR(health_of(&s, 0), 30, 0);
    run_for(&s, 1);
    ASSERT_NEAR(health_of(&s, 0), 14.5, 1e-3);
    run_for(&s, 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_DAMAGE), 2);
    ASSERT_NEAR(nth_event(&s, TB_EVENT_DAMAGE, 1)->value, 15.5, 1e-3);
    ASSERT_NEAR(nth_event(&s, TB_EVENT_DESTROY, 0)->time, 2.5, 1e-4);
    ck_assert(isnan(body(&s, "crate").center.x));
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "plank_1").center, (tb_vec3){0, 5, 0.25})), 0, 1e-6);
    finish_balanced(&s);
}

TEST(a_resting_or_sliding_item_is_silent) {
    simulation s =
        start("bodies:\n  " FLOOR "\n  a: {repeat: {i: 2}, shape: {type: box, size: 1}, item: {sound: "
              "{min_impulse: 0}}, position: [0, 0.5, 2 * i], velocity: [5 * i, 0, 0]}");
    run_for(&s, 3);
    ck_assert_int_eq(count_events(&s, TB_EVENT_SOUND), 0);
    finish(&s);
}

// It hits a wall every 0.1 s, with 4 N s.
LOOP_TEST(sounds_keep_their_cooldown_and_their_threshold, 3) {
    static const char *const SOUNDS[] = {"{cooldown: 0}", "true", "{min_impulse: 4.1}"};
    simulation s = start("world: {gravity: [0, 0, 0], contact: {restitution: 1}}\nbodies:\n"
                         "  wall: {repeat: {i: 2}, type: static, shape: {type: box, size: 1}, position: [1.4 "
                         "* i - 0.7, 0, 0]}\n"
                         "  a: {" BALL ", velocity: [2, 0, 0], item: {sound: %s}}",
                         SOUNDS[_i]);
    run_for(&s, 2);
    ck_assert_int_eq(count_events(&s, TB_EVENT_SOUND), ((int[]){20, 10, 0})[_i]);
    finish(&s);
}

LOOP_TEST(damage_is_credited_to_the_last_holder_and_a_held_item_does_none, 2) {
    simulation s = start(SPACE "bodies:\n  wall: {type: static, " WALL
                               ", destructible: {per_impulse: 0}}\n  hand: {" SLIDING(
                                   4) "}\n"
                                      "  a: {" BALL ", item: {damage: {per_impulse: 2}}}\n"
                                      "actions: [{at: 0, do: grab, body: a, by: hand, mode: physics}, {at: "
                                      "0.3, do: release, body: a, enabled: %d}]",
                         !_i);
    run_for(&s, 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_SOUND), !_i);
    ck_assert_int_eq(count_events(&s, TB_EVENT_DAMAGE), !_i);
    ASSERT_NEAR(health_of(&s, 0), _i ? 50 : 42, 1e-3);
    if (!_i)
        ck_assert_int_eq(nth_event(&s, TB_EVENT_DAMAGE, 0)->by, 1);
    finish_balanced(&s);
}

TEST(a_damage_action_has_no_threshold) {
    simulation s =
        start("bodies: {crate: {" CUBE
              ", destructible: {health: 5}}}\nactions: [{every: 0.5, do: damage, body: crate, amount: 2}]");
    run_for(&s, 3);
    ck_assert_int_eq(count_events(&s, TB_EVENT_DAMAGE), 3);
    ASSERT_NEAR(nth_event(&s, TB_EVENT_DESTROY, 0)->time, 1, 0);
    finish_balanced(&s);
}

LOOP_TEST(a_spear_sticks_only_tip_first_within_its_angle_and_above_its_speed, 7) {
    static const struct {
        double angle, speed, turn;
        bool sticks;
    } THROWS[] = {{0, 10, 0, true},   {59, 10, 0, true},  {61, 10, 0, false}, {0, 2.1, 0, true},
                  {0, 1.9, 0, false}, {0, 10, 90, false}, {0, 10, 180, false}};
    double angle = THROWS[_i].angle * TB_PI / 180;
    simulation s = start(
        SPACE "bodies:\n  wall: {type: static, " WALL "}\n  a: {" SPEAR ", spear: {align: false}, "
              "rotation: {axis: [0, 0, 1], angle: %g deg}, velocity: [%.9g, %.9g, 0]}",
        THROWS[_i].angle + THROWS[_i].turn, THROWS[_i].speed * cos(angle), THROWS[_i].speed * sin(angle));
    run_for(&s, 1.5);
    ck_assert_int_eq(count_events(&s, TB_EVENT_EMBED), THROWS[_i].sticks);
    if (THROWS[_i].sticks)
        ASSERT_NEAR(body(&s, "a").center.x, 2 - 0.02 - (0.5 - 0.1) * cos(angle), 1e-3);
    finish_balanced(&s);
}

TEST(a_spear_turns_along_its_flight_without_spin) {
    simulation s = start("bodies: {a: {" SPEAR
                         ", spear: true, angular_velocity: [3, 4, 5], item: {start_with_physics: false}}}\n"
                         "actions: [{at: 1, do: launch, body: a, velocity: [20, 9.81, 0]}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_rotate(body(&s, "a").frame.rotation, tb_axis(0)).y, 9.81 / 20 / 20, 0.005); // its lag
    ASSERT_NEAR(tb_length(body(&s, "a").spin), 0, 0);
    finish_balanced(&s);
}

TEST(a_spear_rides_a_moving_target_and_can_be_pulled_out_and_thrown_again) {
    simulation s = start(SPACE "bodies:\n  wall: {" WALL
                               ", drive: {type: oscillate, axis: z, amplitude: 1}}\n  hand: {" SLIDING(
                                   -1) "}\n"
                                       "  a: {" SPEAR ", spear: true, velocity: [14.8, 0, 0]}\n"
                                       "actions: [{at: 2, do: grab, body: a, by: hand}, {at: 3, do: launch, "
                                       "body: a, velocity: [10, 0, 0]}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.z, sin(2) - sin(0.1), 2e-3);
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.x, 1.58 - 1, 2e-3);
    run_for(&s, 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_EMBED), 2);
    ASSERT_NEAR(body(&s, "a").center.x, 1.58, 2e-3);
    finish_balanced(&s);
}

// The hands take it at 1 s and 1.5 s, and let go at 2 s and 2.5 s. With one hand, only the second does.
static simulation handle(bool two_hands, const char *item, const char *mode, const char *release,
                         const char *more) {
    return start(
        "bodies:\n  " FLOOR
        "\n  left: {position: [0, 1, -0.3], " SLIDING(1) "}\n  right: {position: [0, 1, 0.3], " SLIDING(
            1) "}\n"
               "  a: {" CUBE ", position: [0, 1, 0], item: {%s}}\n%s\nactions:\n"
               "  - {at: 1, do: grab, body: a, by: right, mode: %s}\n  - {at: 1.5, do: grab, body: a, by: "
               "left, enabled: %d}\n"
               "  - {at: 2, do: release, body: a, by: left}\n  - {at: 2.5, do: release, body: a, by: right, "
               "%s}",
        item, more, mode, two_hands, release);
}

LOOP_TEST(an_item_waits_on_its_rack_is_carried_and_is_thrown, 4) {
    simulation s =
        handle(_i % 2, "start_with_physics: false", _i / 2 ? "physics" : "direct", "throw: true", "");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.y, 1, 0);
    run_for(&s, 1.75);
    ASSERT_NEAR(body(&s, "a").center.x, 1.75, 1e-3);
    ASSERT_NEAR(body(&s, "a").center.y, 1 - 9.81 / 32, 1e-3);
    ck_assert_int_eq(count_events(&s, TB_EVENT_GRAB), 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_RELEASE), 1);
    ASSERT_NEAR(nth_event(&s, TB_EVENT_RELEASE, 0)->time, 2.5, 0);
    finish_balanced(&s);
}

LOOP_TEST(a_hit_wakes_an_item_that_sleeps_but_not_one_that_is_frozen, 4) {
    simulation s = handle(
        _i % 2, _i / 2 ? "after_release: freeze, freeze_delay: 1" : "after_release: sleep", "direct",
        "throw: false", "  b: {" CUBE ", gravity_scale: 0, position: [1.5, 0.11, -15], velocity: [0, 0, 3]}");
    run_for(&s, 1);
    ASSERT_NEAR(body(&s, "a").center.y, 0.1, 1e-3); // it fell at once
    run_for(&s, 5);
    ck_assert(_i / 2 ? fabs(body(&s, "a").center.z) < 1e-3 : body(&s, "a").center.z > 0.1);
    finish_balanced(&s);
}

LOOP_TEST(only_an_item_that_is_pulled_stays_out_of_a_wall, 4) {
    simulation s =
        handle(_i % 2, "start_with_physics: false", _i / 2 ? "physics" : "direct", "throw: false",
               "  wall: {type: static, shape: {type: box, size: [0.1, 9, 9]}, position: [0.55, 0, 0]}");
    run_for(&s, 2.4);
    ASSERT_NEAR(body(&s, "a").center.x, _i / 2 ? 0.4 : 1.4, 5e-3);
    finish(&s);
}

LOOP_TEST(an_item_that_is_not_simulated_stays_in_the_air, 2) {
    simulation s = handle(_i, "start_with_physics: false", "direct", "throw: false, simulate: false", "");
    run_for(&s, 5);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "a").center, (tb_vec3){1.5, 1, 0})), 0, 1e-5);
    finish_balanced(&s);
}

LOOP_TEST(two_hands_turn_an_item_with_the_line_between_them, 2) {
    simulation s = start(
        SPACE
        "bodies:\n  left: {position: [-1, 0, 0], type: kinematic}\n"
        "  right: {position: [1, 0, 0], drive: {type: keyframes, keys: [{time: 0}, {time: 1, position: [0, "
        "2, 0]}]}}\n  a: {" SPEAR "}\n"
        "actions: [{at: 0, do: grab, body: a, by: left, mode: %s}, {at: 0, do: grab, body: a, by: right}]",
        _i ? "physics" : "direct");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.y, 1, 1e-4);
    ASSERT_NEAR(body(&s, "a").frame.rotation.z, sin(TB_PI / 8), 1e-4);
    finish(&s);
}

LOOP_TEST(a_spear_that_points_at_a_wall_sticks_only_if_its_path_is_within_its_angle_too, 2) {
    simulation s = start(SPACE "bodies:\n  wall: {type: static, " WALL "}\n  a: {" SPEAR
                               ", spear: {align: false}, velocity: [10 * cos(%d deg), 10 * sin(%d deg), 0]}",
                         59 + 2 * _i, 59 + 2 * _i);
    run_for(&s, 1);
    ck_assert_int_eq(count_events(&s, TB_EVENT_EMBED), !_i);
    finish_balanced(&s);
}

TEST(a_spear_that_would_freeze_still_rides_its_target) {
    simulation s = start(SPACE "bodies:\n  wall: {" WALL
                               ", drive: {type: oscillate, axis: z, amplitude: 1}}\n  a: {" SPEAR
                               ", spear: true, item: {after_release: freeze, freeze_delay: 0.5}}\nactions: "
                               "[{at: 0, do: launch, body: a, velocity: [14.8, 0, 0]}]");
    run_for(&s, 2);
    ASSERT_NEAR(body(&s, "a").center.z, sin(2) - sin(0.1), 2e-3);
    finish_balanced(&s);
}

// The hand stops at 1 s, and the ball comes back to it from a wall.
TEST(a_thrown_item_passes_through_its_hand_until_they_have_parted) {
    simulation s =
        start("world: {gravity: [0, 0, 0], contact: {restitution: 1}}\nbodies:\n  wall: {type: static, " WALL
              "}\n  hand: {" CUBE
              ", drive: {type: keyframes, keys: [{time: 0}, {time: 1, position: [1, 0, 0]}]}}\n  a: {" BALL
              ", position: [-0.05, 0, 0]}\nactions: [{at: 0, do: grab, body: a, by: hand}, {at: 1, do: "
              "release, body: a}]");
    run_for(&s, 1.5);
    ASSERT_NEAR(body(&s, "a").center.x, 1.45, 1e-4);
    run_for(&s, 1.5);
    ASSERT_NEAR(body(&s, "a").center.x, 1.2 + 0.35, 1e-3);
    finish_balanced(&s);
}

TEST(debris_that_is_laid_out_within_a_body_goes_where_that_has_gone) {
    simulation s = start(
        SPACE
        "bodies:\n  crate: {shape: {type: box, size: 1}, position: [3, 0, 0], velocity: [0, 0, 1], "
        "destructible: {debris: lid}}\n  lid: {" CUBE
        ", position: [3, 0.4, 0], enabled: false}\nactions: [{at: 1, do: damage, body: crate, amount: 50}]");
    run_for(&s, 2);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "lid").center, (tb_vec3){3, 0.4, 2})), 0, 1e-5);
    finish_balanced(&s);
}

LOOP_TEST(a_hand_that_pulls_slides_a_spear_out_but_cannot_push_it_through, 2) {
    simulation s = start(SPACE "bodies:\n  wall: {type: static, " WALL "}\n  hand: {" SLIDING(
                             % g) "}\n  a: {" SPEAR ", spear: true, velocity: [10, 0, 0]}\n"
                                  "actions: [{at: 1, do: grab, body: a, by: hand, mode: physics}]",
                         _i ? 0.2 : -0.2);
    run_for(&s, 1.25);
    if (!_i)
        ASSERT_NEAR(body(&s, "a").center.x, 1.58 - 0.05, 2e-3);
    run_for(&s, 1.75);
    ASSERT_NEAR(body(&s, "a").center.x, _i ? 1.48 : 1.58 - 0.4, 2e-3);
    if (!_i)
        ASSERT_NEAR(energy(&s, TB_ENERGY_solver_gain), 0, 1e-4);
    ck_assert_int_eq(s.batch->worlds[0].model->passages.count, 0);
    finish_balanced(&s);
}

LOOP_TEST(each_crate_leaves_its_own_copy_of_shared_debris, 3) {
#define CRATE "shape: {type: box, size: 1}, destructible: {debris: [lid, plank]}"
    static const char *const CRATES[][2] = {
        {"crate: {repeat: {i: 2}, position: [5 * i, 0, 0], " CRATE "}", ""},
        {"crate_0: {" CRATE "}\n  crate_1: {position: [5, 0, 0], " CRATE "}", ""},
        {"crate: {" CRATE "}", ", {at: 0, do: spawn, body: crate, position: [5, 0, 0]}"}};
    simulation s =
        start(SPACE "bodies:\n  lid: {" CUBE ", position: [0, 9, 0], enabled: false}\n"
                    "  plank: {repeat: {k: 2}, " CUBE ", position: [0, 9, k - 0.5], enabled: false}\n  %s\n"
                    "actions: [{at: 0.5, do: damage, body: crate_1, amount: 50}, "
                    "{at: 1, do: damage, body: crate_0, amount: 50}%s]",
              CRATES[_i][0], CRATES[_i][1]);
    ck_assert_int_eq(s.models[0].bodies.count, 2 + 2 * 3);
    run_for(&s, 0.75);
    ck_assert(isnan(body(&s, "lid_1").center.x) && isnan(body(&s, "plank_2").center.x));
    run_for(&s, 0.5);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "lid_0").center, (tb_vec3){5, 0, 0})), 0, 1e-6);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "plank_1").center, (tb_vec3){5, 0, 0.5})), 0, 1e-6);
    ASSERT_NEAR(tb_length(body(&s, "lid_1").center), 0, 1e-6);
    ASSERT_NEAR(tb_length(tb_subtract(body(&s, "plank_2").center, (tb_vec3){0, 0, -0.5})), 0, 1e-6);
    finish_balanced(&s);
}
