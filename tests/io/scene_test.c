#include "tests/support.h"

#include <string.h>

#define BALL "shape: {type: sphere, radius: 1}"
#define ONE "bodies: {b: {" BALL "}}\n"

static const struct {
    const char *text;
    int line;
    const char *message;
} FAULTS[] = {
    {ONE "duratoin: 3", 2, "did you mean 'duration'?"},
    {ONE "duration: 3\nduration: 4", 3, "repeated key 'duration'"},
    {ONE "duration: 3 kg", 2, "wrong kind of unit"},
    {ONE "duration: 1 ms", 2, "no steps"},
    {ONE "duration: 1e9", 2, "limit"},
    {ONE "gravity: [0, 0, 0]", 2, "belongs under 'world'"},
    {ONE "world:\n\trate: 3", 3, "tab"},
    {ONE "world: {rate:30}", 2, "space after the colon"},
    {ONE "world: {rate: 1,5}", 2, "not a comma"},
    {ONE "world: {gravity: [1 2, 3]}", 2, "comma missing"},
    {ONE "---\nduration: 1", 3, "second YAML document"},
    {ONE "parameters: {a: c, c: a}", 2, "cycle"},
    {ONE "parameters: {time: 1}", 2, "reserved"},
    {ONE "metrics: {b: 1}", 2, "already the name of a body"},
    {ONE "metrics: {m: b.y}", 2, "reducer"},
    {ONE "metrics: {m: final(b.sped)}", 2, "did you mean 'speed'?"},
    {ONE "metrics: {m: max(final(b.y))}", 2, "only known when the run is over"},
    {ONE "metrics: {m: final(b.y)}\noverall: {o: m}", 3, "differs between variants"},
    {ONE "overall: {o: mean(final(b.y))}\nexpect: [final(b.y) < o]", 3, "checked only once"},
    {ONE "sweep: {bodies.b.mass: [1, 2, -3]}", 2, "above 0, not -3, in variant 2"},
    {ONE "sweep: {bodies.b.mas: [1]}", 2, "did you mean 'mass'?"},
    {ONE "sweep: {record.rate: [1]}", 2, "cannot be swept"},
    {ONE "sweep: {seed: []}", 2, "no variants"},
    {ONE "sweep: [{zip: {seed: [1, 2], duration: [1]}}]", 2, "in a zip"},
    {ONE "sweep: [{trials: 1e5}, {grid: {duration: {from: 1, to: 2, count: 1e5}}}]", 2, "limit"},
    {"bodies: {b: {shape: {type: plane}}}", 1, "cannot be dynamic"},
    {"bodies: {b: {shape: {type: sphere}}}", 1, "'radius' is missing"},
    {"bodies: {b: {shape: {type: sphere, radius: 1, size: 1}}}", 1, "a sphere has no 'size'"},
    {"bodies: {b: {" BALL ", material: ruber}}\nmaterials: {rubber: {}}", 1, "did you mean 'rubber'?"},
    {"bodies: {b: {" BALL ", mass: 1, density: 1}}", 1, "not both"},
    {"bodies: {b: {" BALL ", rotation: [0, 0, 0, 0]}}", 1, "cannot be zero"},
    {"bodies: {b: {" BALL ", inertia: [1, 1, 1, 2, 0, 0]}}", 1, "principal moment"},
    {"bodies: {b: {" BALL ", repeat: {i: 1e12}}}", 1, "limit"},
    {"bodies: {b: {" BALL ", repeat: {i: 2}}}\nmetrics: {m: final(b.y)}", 2, "is repeated"},
    {"bodies: {b: {" BALL ", repeat: {i: 2}}, b_1: {}}", 1, "copy of another"},
};

LOOP_TEST(a_fault_is_one_error_at_its_line, TB_COUNT(FAULTS)) {
    tb_problems problems = {0};
    ck_assert_ptr_null(load_text(FAULTS[_i].text, &problems));
    const tb_problem *first = &problems.list.items[0];
    ck_assert_msg(strstr(first->message, FAULTS[_i].message) && first->line == FAULTS[_i].line, "line %d: %s",
                  first->line, first->message);
    ck_assert_msg(problems.list.count == 1, "also: %s", problems.list.items[problems.list.count - 1].message);
    tb_problems_free(&problems);
}

TEST(aliases_and_nesting_have_limits) {
    tb_text bomb = {0}, deep = {0};
    tb_appendf(&bomb, "x-0: &a0 [1, 1]\n");
    for (int i = 1; i < 40; i++)
        tb_appendf(&bomb, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    for (int i = 0; i < 100000; i++)
        tb_appendf(&deep, "[");
    for (int i = 0; i < 2; i++) {
        tb_problems problems = {0};
        ck_assert(!load_text(i ? bomb.items : deep.items, &problems) &&
                  strstr(problems.list.items[0].message, "limit"));
        tb_problems_free(&problems);
    }
    free(bomb.items);
    free(deep.items);
}

static const struct {
    const char *top, *floor, *ball;
    double friction, restitution;
} SURFACES[] = {
    {"", "{}", "{}", 0.25, 0},
    {"", "{}", "{restitution: 0.8}", 0.25, 0.8},
    {"", "{restitution: 0.5}", "{restitution: 0.8}", 0.25, 0.4},
    {"", "{restitution: 0.5, static_restitution: 0.25}", "{restitution: 0.8, static_restitution: 0}", 0.25,
     0.2},
    {"world: {combine: {friction: geometric_mean, restitution: max}}", "{friction: 0.8, restitution: 0.3}",
     "{friction: 0.2}", 0.4, 0.3},
    {"world: {combine: {friction: average, restitution: min}}", "{friction: 0.8}", "{restitution: 0.6}", 0.65,
     0.6},
    {"world: {contact: {friction: 0.7}}", "{}", "{restitution: 0.8}", 0.7, 0.8},
    {"world: {contact: {friction: 0.7, restitution: 0.1}}\nmaterial_pairs: [{between: [two, one], friction: "
     "0.9}]",
     "{}", "{}", 0.9, 0.1},
};

LOOP_TEST(materials_combine_by_the_rules, TB_COUNT(SURFACES)) {
    simulation s = start("%s\nmaterials: {one: %s, two: %s}\nbodies: {floor: {type: static, shape: {type: "
                         "plane}, material: one}, b: {" BALL ", material: two}}",
                         SURFACES[_i].top, SURFACES[_i].floor, SURFACES[_i].ball);
    tb_surface surface = tb_pair_surface(&s.models[0], 0, 1);
    ASSERT_NEAR(surface.friction, SURFACES[_i].friction, 1e-15);
    ASSERT_NEAR(surface.restitution, SURFACES[_i].restitution, 1e-15);
    finish(&s);
}

TEST(copies_are_named_in_the_order_made) {
    simulation s =
        start("bodies: {b: {" BALL ", repeat: {row: 3, i: 3 - row}, if: i != 1, position: [i, row, 0]}}");
    ck_assert_int_eq(s.scene->extent.bodies, 4);
    ck_assert(body(&s, "b_1").center.x == 2 && body(&s, "b_2").center.y == 1 &&
              body(&s, "b_3").center.y == 2);
    finish(&s);
}

TEST(a_draw_depends_on_the_seed_the_path_and_the_counters_alone) {
#define DRAWN "b: {" BALL ", repeat: {i: 2}, position: [uniform(1, 2), uniform(1, 2), p]}"
    simulation plain = start("parameters: {p: normal(0, 1)}\nbodies: {" DRAWN "}"),
               reseeded = start("seed: 1\nparameters: {p: normal(0, 1)}\nbodies: {" DRAWN "}");
    simulation busier = start("parameters: {q: normal(0, 1), p: normal(0, 1)}\nbodies: {a: {position: "
                              "[uniform(1, 2), 0, 0]}, " DRAWN "}");
    tb_vec3 first = body(&plain, "b_0").center, second = body(&plain, "b_1").center;
    ck_assert(first.x > 1 && first.x < 2 && first.x != first.y && first.x != second.x && first.z == second.z);
    ck_assert(tb_length(tb_subtract(body(&busier, "b_1").center, second)) == 0);
    ck_assert(body(&reseeded, "b_0").center.x != first.x && body(&reseeded, "b_0").center.z != first.z);
    finish(&plain);
    finish(&reseeded);
    finish(&busier);
}

TEST(euler_angles_turn_about_the_fixed_x_then_y_then_z) {
    simulation s = start("bodies: {b: {" BALL ", rotation: {euler: [90 deg, 90 deg, 0]}}}");
    ASSERT_NEAR(tb_rotate(body(&s, "b").frame.rotation, tb_axis(1)).x, 1, 1e-6);
    finish(&s);
}
