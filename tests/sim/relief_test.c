// Patches on a bumpy mesh, against the distance to each of its triangles.
#include "io/model/hull.h"
#include "sim/collide/relief.h"
#include "tests/support.h"

tb_facet_finder tb_find_facets_scalar;

enum { SIDE = 9, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };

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

static tb_shape draw_solid(uint64_t *seed, tb_arena *arena, tb_shape_type type) {
    tb_vec3 size = tb_add(tb_absolute(draw_vector(seed, 0.3)), (tb_vec3){0.15, 0.15, 0.15}), points[14];
    tb_shape shape = {.type = type, .half = size, .scale = tb_scale(size, 2)};
    for (int i = 0; i < TB_COUNT(points); i++)
        points[i] = tb_scale(tb_normalize(draw_vector(seed, 1)), 0.5);
    if (type == TB_SPHERE || type == TB_CAPSULE) {
        shape.half = (tb_vec3){0, type == TB_CAPSULE ? size.y : 0, 0};
        shape.radius = size.x;
    }
    if (type == TB_CYLINDER || type == TB_CONE)
        shape.half.z = size.x;
    if (type == TB_HULL) {
        shape.mesh = tb_convex_hull(arena, points, TB_COUNT(points), 0);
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
LOOP_TEST(the_nearest_point_on_a_bumpy_mesh_has_its_true_gap_and_normal, 8) {
    static const tb_shape_type TYPES[] = {TB_BOX,  TB_CAPSULE,   TB_SPHERE, TB_CYLINDER,
                                          TB_CONE, TB_ELLIPSOID, TB_HULL,   TB_BOX};
    enum { TRIALS = 150, PLANK = 7 };
    uint64_t seed = (uint64_t)_i;
    int declined = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        tb_arena arena = {0};
        tb_shape mesh = draw_ground(&seed, &arena), shape = draw_solid(&seed, &arena, TYPES[_i]);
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
