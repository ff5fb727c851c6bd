// The quick ways of the general path, against the distances that a simplex finds.
#include "io/model/hull.h"
#include "sim/collide/edges.h"
#include "sim/collide/relief.h"
#include "tests/support.h"

tb_facet_finder tb_find_facets_scalar;

enum { MOST_CORNERS = 80, SIDE = 9, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };

static const tb_nearness NEAR = {.margin = 0.03, .tolerance = 2e-4};

// As a file gives it: each triangle has its own vertices, and half of them wind the other way.
static tb_shape draw_ground(uint64_t *seed, tb_arena *arena) {
    tb_vec3 grid[SIDE * SIDE], vertices[3 * TRIANGLES];
    tb_triangle triangles[TRIANGLES];
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            grid[row * SIDE + column] = (tb_vec3){0.5 * column, draw(seed, -0.05, 0.05), 0.5 * row};
    for (int i = 0; i < TRIANGLES; i++) {
        int cell = i / 2, first = cell + cell / (SIDE - 1);
        const int at[3] = {first + 1, first + SIDE, i % 2 ? first + SIDE + 1 : first};
        for (int k = 0; k < 3; k++)
            vertices[triangles[i].at[k] = 3 * i + k] = grid[at[k]];
    }
    tb_shape ground = {.type = TB_MESH, .scale = {draw(seed, -1, 1) < 0 ? -1.1 : 1, 1.2, 0.9}};
    ground.mesh = tb_make_mesh(arena, vertices, 3 * TRIANGLES, 1, triangles, TRIANGLES);
    ground.half = tb_multiply(ground.mesh->half, tb_absolute(ground.scale));
    return ground;
}

static tb_shape draw_solid(uint64_t *seed, tb_arena *arena, tb_shape_type type, int corners) {
    tb_vec3 size = tb_add(tb_absolute(draw_vector(seed, 0.3)), (tb_vec3){0.15, 0.15, 0.15}),
            points[MOST_CORNERS];
    tb_shape shape = {.type = type, .half = size, .scale = tb_scale(size, 2)};
    for (int i = 0; i < corners; i++)
        points[i] = tb_scale(tb_normalize(draw_vector(seed, 1)), 0.5);
    if (type == TB_SPHERE || type == TB_CAPSULE) {
        shape.half = (tb_vec3){0, type == TB_CAPSULE ? size.y : 0, 0};
        shape.radius = size.x;
    }
    if (type == TB_CYLINDER || type == TB_CONE)
        shape.half.z = size.x;
    if (type == TB_HULL) {
        shape.mesh = tb_convex_hull(arena, points, corners, 0);
        shape.half = tb_multiply(shape.mesh->half, shape.scale);
    }
    return shape;
}

static tb_parting nearest_triangle(tb_collider *ground, const tb_collider *solid) {
    tb_parting best = {.gap = INFINITY};
    for (int i = 0; i < TRIANGLES; i++) {
        tb_choose_triangle(ground, i);
        tb_parting parting = tb_part_convex(ground, solid, best.gap);
        best = parting.gap < best.gap ? parting : best;
    }
    return best;
}

static tb_posture posture_of(const tb_collider *collider) {
    return (tb_posture){
        .collider = *collider, .axes = tb_basis_of(collider->axes), .center = tb_four_of(collider->center)};
}

// Returns false if the triangle needs the general way.
static bool keep_nearest_patch(tb_view *view, int triangle, tb_patch *best) {
    tb_facet facets[1 + TB_SPARE_FACETS];
    if (!tb_find_facets_scalar(view, &triangle, 1, true, facets, &(int){0}))
        return true;
    if (!tb_open_facet(view, facets))
        return false;
    for (unsigned features = facets->features; features;) {
        tb_patch patch;
        tb_patch_point lead;
        if (!tb_find_relief_patch(facets, tw_next_lane(&features), &patch, &lead))
            return false;
        if (patch.gap < best->gap)
            *best = patch;
    }
    return true;
}

// The last is a plank that lies on one edge across several hills.
LOOP_TEST(the_nearest_point_on_a_bumpy_mesh_has_its_true_gap_and_normal, 9) {
    static const tb_shape_type TYPES[] = {TB_BOX,       TB_CAPSULE, TB_SPHERE, TB_CYLINDER, TB_CONE,
                                          TB_ELLIPSOID, TB_HULL,    TB_HULL,   TB_BOX};
    enum { TRIALS = 150, ROUND_HULL = 7, PLANK };
    uint64_t seed = (uint64_t)_i;
    int declined = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        tb_arena arena = {0};
        tb_shape mesh = draw_ground(&seed, &arena),
                 shape = draw_solid(&seed, &arena, TYPES[_i], _i == ROUND_HULL ? MOST_CORNERS : 14);
        tb_collider ground = tb_collider_of(&mesh, (tb_transform){.rotation = TB_NO_ROTATION});
        double side = trial % 2 ? 1 : -1, height = draw(&seed, 0, 2e-4);
        tb_vec3 place = {draw(&seed, -0.5, 0.5), side, draw(&seed, -0.5, 0.5)};
        tb_quat rotation = draw_rotation(&seed);
        if (_i == PLANK) {
            shape.half = (tb_vec3){1, 0.02, 0.1};
            rotation =
                tb_compose(tb_axis_angle(tb_axis(1), draw(&seed, 0, TB_PI)), tb_axis_angle(tb_axis(0), 0.4));
        }
        tb_collider solid = tb_collider_of(&shape, (tb_transform){place, rotation});
        tb_parting exact = nearest_triangle(&ground, &solid);
        for (; exact.gap > height + 1e-6; exact = nearest_triangle(&ground, &solid))
            solid.center.y -= side * (exact.gap - height);

        tb_view view;
        tb_posture postures[] = {posture_of(&ground), posture_of(&solid)};
        tb_core core = tb_core_of(&shape);
        tb_view_relief(&view, &postures[0], &postures[1], &core, NEAR);
        tb_patch best = {.gap = INFINITY};
        bool whole = true;
        for (int i = 0; i < TRIANGLES; i++) {
            if (keep_nearest_patch(&view, i, &best))
                continue;
            whole = false;
            tb_choose_triangle(&ground, i);
            tb_parting parting = tb_part_convex(&ground, &solid, NEAR.margin);
            if (parting.gap < best.gap)
                best = (tb_patch){.normal = parting.normal, .gap = parting.gap};
        }
        declined += !whole;
        ASSERT_NEAR(best.gap, exact.gap, 0.25 * NEAR.tolerance);
        ASSERT_NEAR(tb_length(tb_cross(best.normal, exact.normal)), 0, 0.02);
        tb_arena_free(&arena);
    }
    if (_i != PLANK)
        ck_assert_int_lt(declined, TRIALS / 10);
}

// A roof whose ridge runs along z at y = 0. Its other edges are far off.
static tb_shape make_roof(tb_arena *arena) {
    static const tb_vec3 VERTICES[] = {{0, 0, -5}, {0, 0, 5}, {-5, -1, 0}, {5, -1, 0}};
    static const tb_triangle SLOPES[] = {{{0, 1, 2}}, {{1, 0, 3}}};
    tb_shape roof = {
        .type = TB_MESH, .scale = {1, 1, 1}, .mesh = tb_make_mesh(arena, VERTICES, 4, 1, SLOPES, 2)};
    roof.half = roof.mesh->half;
    return roof;
}

LOOP_TEST(a_box_across_a_ridge_meets_it_once_at_the_two_edges_that_cross_it, 2) {
    tb_arena arena = {0};
    tb_shape roof = make_roof(&arena), box = {.type = TB_BOX, .half = {0.5, 0.1, 0.3}};
    tb_collider ground = tb_collider_of(&roof, (tb_transform){roof.mesh->middle, TB_NO_ROTATION}),
                solid = tb_collider_of(&box, (tb_transform){{_i ? 0.2 : -0.2, 0.101, 0}, TB_NO_ROTATION});
    tb_posture postures[] = {posture_of(&ground), posture_of(&solid)};
    tb_core core = tb_core_of(&box);
    tb_view view;
    tb_view_relief(&view, &postures[0], &postures[1], &core, NEAR);
    tb_facet facets[2 + TB_SPARE_FACETS];
    int listed[2], count = tb_find_facets_scalar(&view, (int[]){0, 1}, 2, true, facets, listed), points = 0;
    for (int i = 0; i < count; i++) {
        tb_facet *facet = &facets[listed[i]];
        ck_assert(tb_open_facet(&view, facet));
        for (unsigned features = facet->features; features;) {
            tb_patch patch;
            tb_patch_point lead;
            ck_assert(tb_find_relief_patch(facet, tw_next_lane(&features), &patch, &lead));
            for (int k = 0; k < patch.count; k++, points++) {
                ASSERT_NEAR(patch.normal.y, 1, 1e-6);
                ASSERT_NEAR(patch.spots[k].gap, 0.001, 1e-5);
                ASSERT_NEAR(patch.spots[k].on_b[0], 0, 1e-4);
                ASSERT_NEAR(fabsf(patch.spots[k].on_b[2]), 0.3, 1e-5);
            }
        }
    }
    ck_assert_int_eq(points, 2);
    tb_arena_free(&arena);
}

static bool meets_box(const tb_mesh *mesh, int triangle, tb_vec3 low, tb_vec3 high) {
    tb_box box = TB_EMPTY_BOX;
    for (int k = 0; k < 3; k++)
        tb_enclose(&box, mesh->vertices[mesh->triangles[triangle].at[k]]);
    return box.low.x <= high.x && box.low.y <= high.y && box.low.z <= high.z && box.high.x >= low.x &&
           box.high.y >= low.y && box.high.z >= low.z;
}

// The larger box has more leaves than a memo holds.
LOOP_TEST(a_wandering_box_lists_the_same_triangles_with_a_memo_as_without, 2) {
    uint64_t seed = 1;
    tb_arena arena = {0};
    const tb_mesh *mesh = draw_ground(&seed, &arena).mesh;
    tb_ints found = {0}, fresh = {0}, nodes = {0};
    tb_tree_memo memo = {0};
    tb_vec3 center = TB_ZERO, half = tb_scale((tb_vec3){1, 1, 1}, _i ? 1.5 : 0.3);
    for (int step = 0; step < 300; step++) {
        center = tb_add(tb_scale(center, 0.99), draw_vector(&seed, 0.05));
        tb_vec3 low = tb_subtract(center, half), high = tb_add(center, half);
        tb_list_triangles(mesh, tb_four_of(low), tb_four_of(high), &memo, &found, &nodes);
        tb_list_triangles(mesh, tb_four_of(high), tb_four_of(low), &(tb_tree_memo){0}, &fresh, &nodes);
        int expected = 0;
        for (int i = 0; i < TRIANGLES; i++)
            expected += meets_box(mesh, i, low, high);
        ck_assert_int_eq(found.count, expected);
        ck_assert_int_eq(fresh.count, expected);
        for (int i = 0; i < expected; i++)
            ck_assert(found.items[i] == fresh.items[i] && meets_box(mesh, found.items[i], low, high));
    }
    free(found.items);
    free(fresh.items);
    free(nodes.items);
    tb_arena_free(&arena);
}

// Each pair is set a little apart or a little within each other, and the hint is somewhat off.
LOOP_TEST(edges_part_two_solids_as_a_simplex_does, 16) {
    static const tb_shape_type TYPES[] = {TB_BOX, TB_CAPSULE, TB_CYLINDER, TB_HULL};
    enum { TRIALS = 200 };
    uint64_t seed = (uint64_t)_i;
    int parted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        tb_arena arena = {0};
        tb_shape first = draw_solid(&seed, &arena, TYPES[_i / 4], 14),
                 second = draw_solid(&seed, &arena, TYPES[_i % 4], 14);
        tb_collider a = tb_collider_of(&first, (tb_transform){TB_ZERO, draw_rotation(&seed)}),
                    b = tb_collider_of(&second, (tb_transform){TB_ZERO, draw_rotation(&seed)});
        b.center = tb_scale(tb_normalize(draw_vector(&seed, 1)), 2);
        tb_parting exact = tb_part_convex(&a, &b, INFINITY), quick;
        b.center = tb_add_scaled(b.center, exact.normal, draw(&seed, -5e-4, 5e-3) - exact.gap);
        exact = tb_part_convex(&a, &b, INFINITY);
        tb_vec3 hint = tb_normalize(tb_add(exact.normal, draw_vector(&seed, 0.02)));
        if (tb_part_edges(&a, &b, hint, 4e-3, INFINITY, &quick)) {
            parted++;
            // An overlap is left by the way that is near the hint, which need not be the very shortest.
            ASSERT_NEAR(quick.gap, exact.gap, exact.gap > 0 ? 1e-7 : 1e-4);
            ASSERT_NEAR(tb_gap_along(&a, &b, quick.normal), quick.gap, 1e-12);
            if (exact.gap > 0)
                ASSERT_NEAR(tb_length(tb_subtract(quick.on_b, exact.on_b)), 0, 1e-3);
        }
        tb_arena_free(&arena);
    }
    ck_assert_int_gt(parted, TRIALS / 2);
}
