// Distances, patches, sweeps, masses and surfaces of every shape, against brute force.
#include "io/model/hull.h"
#include "sim/collide/distance.h"
#include "sim/collide/patch.h"
#include "sim/shape/mass.h"
#include "sim/shape/surface.h"
#include "tests/sim/gap_search.h"
#include "tests/support.h"

// A box is rounded half of the time, and a mesh is one triangle.
enum { SOLIDS = TB_SHAPE_TYPES - 1, HULL_POINTS = 14 };

static const tb_transform ORIGIN = {.rotation.w = 1};

static tb_shape draw_shape(uint64_t *seed, tb_arena *arena, tb_shape_type type, double spread) {
    tb_vec3 size = tb_add(tb_absolute(draw_vector(seed, 0.6)), (tb_vec3){0.15, 0.15, 0.15}),
            points[HULL_POINTS];
    tb_shape shape = {
        .type = type, .half = size, .scale = tb_scale(size, 2), .place.position = draw_vector(seed, spread)};
    shape.place.rotation = draw_rotation(seed);
    for (int i = 0; i < HULL_POINTS; i++)
        points[i] = draw_vector(seed, 0.5);
    if (type == TB_BOX)
        shape.radius = tb_max(draw(seed, -0.2, 0.2), 0);
    if (type == TB_PLANE || type == TB_SPHERE || type == TB_CAPSULE) {
        shape.half = (tb_vec3){0, type == TB_CAPSULE ? size.y : 0, 0};
        shape.radius = type == TB_PLANE ? 0 : size.x;
    }
    if (type == TB_CYLINDER || type == TB_CONE || type == TB_TORUS)
        shape.half = (tb_vec3){size.x, type == TB_TORUS ? 0 : size.y, size.x};
    if (type == TB_TORUS)
        shape.radius = size.x * size.y;
    if (type >= TB_HULL) {
        shape.mesh = type == TB_HULL ? tb_convex_hull(arena, points, HULL_POINTS, 0)
                                     : tb_make_mesh(arena, points, 3, 1, &(tb_triangle){{0, 1, 2}}, 1);
        shape.half = tb_multiply(shape.mesh->half, shape.scale);
    }
    return shape;
}

static tb_shape ball_at(tb_vec3 center, double radius) {
    return (tb_shape){.type = TB_SPHERE, .radius = radius, .place = {center, TB_NO_ROTATION}};
}

static tb_shape ball_of(const tb_shape *torus, double angle) {
    return ball_at(tb_to_world(torus->place, tb_scale((tb_vec3){cos(angle), 0, sin(angle)}, torus->half.x)),
                   torus->radius);
}

static double gap_of(const tb_shape *a, const tb_shape *b) {
    return tb_shape_gap(a, ORIGIN, b, ORIGIN, INFINITY);
}

// A torus is the balls around its ring.
static double nearest_ball(const tb_shape *torus, const tb_shape *other) {
    double least = INFINITY;
    for (int i = 0; i < 720; i++) {
        tb_shape ball = ball_of(torus, i * TB_PI / 360);
        least = fmin(least, gap_of(other, &ball));
    }
    return least;
}

LOOP_TEST(the_gap_of_every_pairing_matches_a_search, SOLIDS) {
    uint64_t seed = (uint64_t)_i;
    tb_arena arena = {0};
    for (int trial = 0; trial < 5 * (_i + 2); trial++) {
        tb_shape a = draw_shape(&seed, &arena, trial / 5, 0.7), b = draw_shape(&seed, &arena, _i + 1, 0.7);
        double gap = gap_of(&a, &b);
        if (a.type == TB_TORUS || b.type == TB_TORUS) {
            ASSERT_NEAR(gap, b.type == TB_TORUS ? nearest_ball(&b, &a) : nearest_ball(&a, &b),
                        gap > 0 ? 1e-4 : 4e-3);
            continue;
        }
        double searched = widest_gap(&seed, &a, &b);
        ck_assert_double_ge(gap, searched - (gap > 0 ? 1e-7 : 1e-3));
        ASSERT_NEAR(gap, searched, 5e-3); // the search creeps slowly along ridges
    }
    tb_arena_free(&arena);
}

static void check_patch(const tb_shape *a, const tb_shape *b, double gap) {
    tb_collider first = tb_collider_of(a, a->place), second = tb_collider_of(b, b->place);
    if (a->type == TB_MESH)
        tb_choose_triangle(&first, 0);
    bool torus = a->type == TB_TORUS || b->type == TB_TORUS;
    double deepest = INFINITY;
    for (int arc = 0; arc < (torus ? TB_ARCS : 1); arc++) {
        tb_patch patch;
        tb_find_patch(&first, &second, (tb_arc){arc, true}, (tb_vec3){0, 0, 0}, (tb_nearness){0.05, 1e-4},
                      &patch);
        deepest = fmin(deepest, patch.gap);
        if (!torus)
            ASSERT_NEAR(gap_along(a, b, patch.normal), gap, 2e-5);
        for (int i = 0; i < patch.count; i++) {
            tb_patch_point spot = patch.spots[i];
            tb_shape in_b = ball_at(tb_add_scaled(tb_vec3_of(spot.on_b), patch.normal, b->radius), 0),
                     in_a = ball_at(tb_add_scaled(tb_vec3_of(spot.on_b), patch.normal, -spot.gap - a->radius),
                                    0);
            ASSERT_NEAR(gap_of(a, &in_a), -a->radius, 2e-3); // on the cores
            ASSERT_NEAR(gap_of(b, &in_b), -b->radius, 2e-3);
        }
    }
    ASSERT_NEAR(deepest, gap, 2e-5);
}

// Each pair is swept together, and then set a little apart or a little within each other.
LOOP_TEST(a_sweep_ends_in_touch_and_the_patch_there_has_the_true_normal_and_points, TB_SHAPE_TYPES) {
    uint64_t seed = (uint64_t)_i;
    tb_arena arena = {0};
    int hits = 0;
    for (int trial = 0; trial < 25 * (SOLIDS - 1); trial++) {
        tb_shape a = draw_shape(&seed, &arena, _i, 0), b = draw_shape(&seed, &arena, 1 + trial / 25, 0.1);
        tb_vec3 way = a.type == TB_PLANE ? tb_rotate(a.place.rotation, tb_axis(1))
                                         : tb_normalize(draw_vector(&seed, 1));
        tb_vec3 from = b.place.position = tb_add_scaled(b.place.position, way, 4), travel = tb_scale(way, -8);
        double share = tb_shape_sweep(&b, ORIGIN, travel, &a, ORIGIN);
        for (int i = 0; i < 10; i++) {
            b.place.position = tb_add_scaled(from, travel, fmin(share, 1) * i / 10);
            ck_assert_double_gt(gap_of(&a, &b), 0);
        }
        if (isinf(share))
            continue;
        hits++;
        b.place.position = tb_add_scaled(from, travel, share);
        ASSERT_NEAR(gap_of(&a, &b), 0, 1e-6);
        b.place.position = tb_add_scaled(b.place.position, way, draw(&seed, -0.005, 0.005));
        check_patch(&a, &b, gap_of(&a, &b));
    }
    ck_assert_int_gt(hits, 150);
    tb_arena_free(&arena);
}

LOOP_TEST(mass_reach_and_surface_agree_with_a_sum_over_points, SOLIDS - 1) {
    enum { CELLS = 64 };
    uint64_t seed = (uint64_t)_i;
    tb_arena arena = {0};
    tb_shape shape = draw_shape(&seed, &arena, _i + 1, 0.2);
    shape.radius = shape.type == TB_BOX ? 0.2 : shape.radius;
    tb_mass exact = tb_combine_masses(&shape, (double[]){tb_shape_volume(&shape)}, 1), sum = {0};
    tb_vec3 half = tb_add(shape.half, (tb_vec3){shape.radius, shape.radius, shape.radius});
    double cell = 8 * half.x * half.y * half.z / pow(CELLS, 3);
    for (int i = 0; i < CELLS * CELLS * CELLS; i++) {
        int x = i % CELLS, y = i / CELLS % CELLS, z = i / CELLS / CELLS;
        tb_vec3 unit =
            tb_add(tb_add((tb_vec3){x, y, z}, draw_vector(&seed, 0.5)), (tb_vec3){-31.5, -31.5, -31.5});
        tb_vec3 point = tb_to_world(shape.place, tb_multiply(half, tb_scale(unit, 2.0 / CELLS)));
        tb_vec3 r = tb_subtract(point, exact.center);
        if (!tb_shape_contains(&shape, ORIGIN, point))
            continue;
        sum.mass += cell;
        sum.center = tb_add_scaled(sum.center, r, cell);
        tb_add_outer(&sum.inertia, r, r, -cell);
        for (int axis = 0; axis < 3; axis++)
            sum.inertia.at[axis][axis] += cell * tb_dot(r, r);
    }
    ASSERT_NEAR(sum.mass / exact.mass, 1, 0.003);
    ASSERT_NEAR(tb_length(sum.center) / sum.mass, 0, 0.001);
    for (int i = 0; i < 9; i++)
        ASSERT_NEAR(sum.inertia.at[i / 3][i % 3], exact.inertia.at[i / 3][i % 3],
                    0.005 * exact.inertia.at[0][0]);
    tb_vec3 direction = tb_normalize(draw_vector(&seed, 1));
    ASSERT_NEAR(tb_shape_reach(&shape, ORIGIN, direction), reach(&shape, direction), 1e-12);

    tb_shape_skin skin = tb_shape_surface(&shape, 128);
    double enclosed = 0;
    for (const int *at = skin.indices.items; at < skin.indices.items + skin.indices.count; at += 3)
        enclosed += tb_dot(skin.vertices.items[at[0]],
                           tb_cross(skin.vertices.items[at[1]], skin.vertices.items[at[2]])) /
                    6;
    ASSERT_NEAR(enclosed / exact.mass, 1, 0.002);
    tb_shape_skin_free(&skin);
    tb_arena_free(&arena);
}

TEST(a_mesh_answers_as_its_triangles_do_one_by_one) {
    uint64_t seed = 1;
    tb_arena arena = {0};
    tb_shape torus = draw_shape(&seed, &arena, TB_TORUS, 0), mesh = torus;
    tb_shape_skin skin = tb_shape_surface(&torus, 16);
    mesh.type = TB_MESH;
    mesh.radius = 0;
    mesh.scale = (tb_vec3){1, 1, 1};
    mesh.mesh = tb_make_mesh(&arena, skin.vertices.items, skin.vertices.count, 1,
                             (const tb_triangle *)skin.indices.items, skin.indices.count / 3);
    mesh.half = mesh.mesh->half;
    for (int trial = 0; trial < 40; trial++) {
        tb_shape probe = ball_at(draw_vector(&seed, 1), trial % 2 * 0.05), one = mesh;
        tb_vec3 travel = tb_subtract(draw_vector(&seed, 0.5), tb_scale(probe.place.position, 2));
        double gap = INFINITY, share = INFINITY;
        for (int i = 0; i < mesh.mesh->triangle_count; i++) {
            tb_mesh single = *mesh.mesh;
            single.tree = &(tb_tree_node){{{-9}, {-9}, {-9}}, {{9}, {9}, {9}}, i, 1, true};
            one.mesh = &single;
            gap = fmin(gap, gap_of(&one, &probe));
            share = fmin(share, tb_shape_sweep(&probe, ORIGIN, travel, &one, ORIGIN));
        }
        ASSERT_NEAR(gap_of(&mesh, &probe), gap, 1e-12);
        ck_assert(tb_shape_sweep(&probe, ORIGIN, travel, &mesh, ORIGIN) == share);
        tb_shape inner = ball_of(&torus, trial);
        ck_assert(tb_shape_contains(&mesh, ORIGIN, inner.place.position));
        ck_assert(!tb_shape_contains(&mesh, ORIGIN, tb_scale(inner.place.position, 0.1)));
    }
    tb_shape_skin_free(&skin);
    tb_arena_free(&arena);
}
