// Kernels, distances and masses against brute force.
#include "sim/collide/distance.h"
#include "sim/collide/kernels.h"
#include "sim/shape/mass.h"
#include "tests/sim/gap_search.h"
#include "tests/support.h"

static tb_shape draw_shape(uint64_t *seed, tb_shape_type type, double spread) {
    tb_vec3 half = tb_add(tb_absolute(draw_vector(seed, 0.8)), (tb_vec3){0.1, 0.1, 0.1}),
            position = draw_vector(seed, spread);
    bool round = type == TB_SPHERE || type == TB_CAPSULE;
    return (tb_shape){.type = type,
                      .half = type == TB_BOX ? half : (tb_vec3){0, type == TB_CAPSULE ? half.y : 0, 0},
                      .radius = round ? half.x : 0,
                      .place = {position, draw_rotation(seed)}};
}

static tw_vec3 widen(tb_vec3 a) {
    return (tw_vec3){tw_splat((float)a.x), tw_splat((float)a.y), tw_splat((float)a.z)};
}
static tb_vec3 narrow(tw_vec3 a) {
    return (tb_vec3){a.x[0], a.y[0], a.z[0]};
}

static tw_shape widen_shape(const tb_shape *shape) {
    tb_quat q = shape->place.rotation;
    return (tw_shape){tw_axes((tw_quad){widen((tb_vec3){q.x, q.y, q.z}), tw_splat((float)q.w)}),
                      widen(shape->half), tw_splat((float)shape->radius)};
}

static const tb_transform ORIGIN = {.rotation.w = 1};

static const tb_shape_type PAIRINGS[][2] = {
    {TB_PLANE, TB_BOX},       {TB_PLANE, TB_CAPSULE},  {TB_PLANE, TB_SPHERE},
    {TB_BOX, TB_BOX},         {TB_BOX, TB_CAPSULE},    {TB_BOX, TB_SPHERE},
    {TB_CAPSULE, TB_CAPSULE}, {TB_CAPSULE, TB_SPHERE}, {TB_SPHERE, TB_SPHERE}};

LOOP_TEST(the_exact_gap_is_the_widest_along_any_direction, TB_COUNT(PAIRINGS)) {
    uint64_t seed = (uint64_t)_i;
    for (int trial = 0; trial < 25; trial++) {
        tb_shape a = draw_shape(&seed, PAIRINGS[_i][0], 1), b = draw_shape(&seed, PAIRINGS[_i][1], 1);
        double gap = tb_shape_gap(&b, ORIGIN, &a, ORIGIN, INFINITY), searched = widest_gap(&seed, &a, &b);
        ck_assert(gap >= searched - 1e-9);
        ASSERT_NEAR(gap, searched, 5e-3); // the search creeps slowly along ridges
    }
}

// Each pair is first moved to a slight overlap, as the solver meets it.
LOOP_TEST(a_manifold_has_the_true_depth_and_normal_and_points_on_both_shapes, TB_COUNT(PAIRINGS)) {
    uint64_t seed = (uint64_t)_i;
    for (int trial = 0; trial < 400; trial++) {
        tb_shape a = draw_shape(&seed, PAIRINGS[_i][0], 0), b = draw_shape(&seed, PAIRINGS[_i][1], 0);
        tb_vec3 way = tb_normalize(draw_vector(&seed, 1));
        way = a.type == TB_PLANE ? tb_rotate(a.place.rotation, tb_axis(1)) : way;
        double depth = draw(&seed, 0.001, 0.02), near = 0, far = 5;
        for (int i = 0; i < 40; i++) {
            b.place.position = tb_scale(way, (near + far) / 2);
            *(tb_shape_gap(&a, ORIGIN, &b, ORIGIN, 0) < -depth ? &near : &far) = (near + far) / 2;
        }
        tw_manifold manifold;
        tb_kernel_for(a.type, b.type)(
            &(tw_pair){widen_shape(&a), widen_shape(&b), widen(b.place.position), tw_splat(0.01F)},
            &manifold);
        tb_vec3 normal = narrow(manifold.normal);
        double deepest = INFINITY;
        for (int i = 0; i < manifold.count; i++) {
            double gap = manifold.points[i].gap[0];
            tb_vec3 on_core = tb_add(b.place.position, narrow(manifold.points[i].on_b));
            tb_shape dot_b = {.type = TB_SPHERE, .place = {on_core, TB_NO_ROTATION}}, dot_a = dot_b;
            dot_a.place.position = tb_add(on_core, tb_scale(normal, -(gap + b.radius)));
            deepest = tb_min(deepest, gap);
            if (gap > 0.01)
                continue;
            // Capsules side by side share one normal, which may be 0.1 rad off at their ends.
            double slant =
                a.type == TB_CAPSULE && i > 0 ? pow(0.1 * (a.radius + b.radius), 2) / (2 * a.radius) : 0;
            ASSERT_NEAR(tb_shape_gap(&b, ORIGIN, &dot_b, ORIGIN, INFINITY), -b.radius, 1e-4);
            ASSERT_NEAR(tb_shape_gap(&a, ORIGIN, &dot_a, ORIGIN, INFINITY), 0, 0.002 + slant);
        }
        ASSERT_NEAR(gap_along(&a, &b, normal), -depth, 1e-3);
        ASSERT_NEAR(deepest, -depth, 1e-3);
    }
}

LOOP_TEST(mass_and_inertia_match_a_sum_over_points, 3) {
    enum { CELLS = 90 };
    uint64_t seed = (uint64_t)_i;
    tb_shape shapes[2] = {draw_shape(&seed, TB_BOX + _i, 0.3), draw_shape(&seed, TB_BOX + (_i + 1) % 3, 0.3)};
    tb_mass total =
        tb_combine_masses(shapes, (double[]){tb_shape_volume(&shapes[0]), tb_shape_volume(&shapes[1])}, 2);
    tb_quat axes;
    tb_vec3 moments = tb_principal_moments(total.inertia, &axes), first = {0}, second = {0}, products = {0};
    double mass = 0, cell = 4.0 / CELLS;
    for (int i = 0; i < CELLS * CELLS * CELLS; i++) {
        int x = i % CELLS, y = i / CELLS % CELLS, z = i / CELLS / CELLS;
        tb_vec3 point = {x * cell - 2, y * cell - 2, z * cell - 2},
                r = tb_to_local((tb_transform){total.center, axes}, point);
        double weight =
            (tb_shape_contains(&shapes[0], ORIGIN, point) + tb_shape_contains(&shapes[1], ORIGIN, point)) *
            cell * cell * cell;
        mass += weight;
        first = tb_add(first, tb_scale(r, weight));
        second = tb_add(
            second,
            tb_scale((tb_vec3){r.y * r.y + r.z * r.z, r.x * r.x + r.z * r.z, r.x * r.x + r.y * r.y}, weight));
        products = tb_add(products, tb_scale((tb_vec3){r.x * r.y, r.x * r.z, r.y * r.z}, weight));
    }
    ASSERT_NEAR(total.mass / mass, 1, 0.01);
    ASSERT_NEAR(tb_length(first) / mass, 0, 0.003);
    ASSERT_NEAR(tb_length(tb_subtract(moments, second)) / tb_length(second), 0, 0.01);
    ASSERT_NEAR(tb_length(products) / tb_length(second), 0, 0.003);
}
