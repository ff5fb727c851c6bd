#include "sim/collide/collide.h"
#include "sim/collide/fixed_bounds.h"
#include "sim/edit.h"
#include "tests/support.h"

static const char CLOUD[] =
    "parameters: {n: 1}\nsweep: {n: [40, 256, 600]}\nbodies:\n"
    "  floor: {type: static, shape: {type: plane}}\n"
    "  post: {type: static, repeat: {i: 8}, shape: {type: box, size: [1, 9, 1]}, position: [0.9 * i, 4, 0]}\n"
    "  bit:\n    repeat: {i: n - 9}\n    shape: {type: box, size: 0.4}\n"
    "    position: [0.7 * (i % 9), 1 + 0.7 * floor(i / 81), 1 + 0.7 * (floor(i / 9) % 9)]\n"
    "    velocity: [9 * sin(i), 9 * sin(2 * i), 9 * sin(3 * i)]\n";

static bool overlap(const tb_bounds *a, const tb_bounds *b) {
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y && b->low.y <= a->high.y &&
           a->low.z <= b->high.z && b->low.z <= a->high.z;
}

// Returns how many pairs there are.
static int compare_with_all_pairs(const tb_batch *batch) {
    const tb_world *world = batch->worlds;
    int next = 0, wrong = 0;
    for (int a = 0; a < world->model->shapes.count; a++)
        for (int b = a + 1; b < world->model->shapes.count; b++) {
            int first = next;
            while (next < world->pairs.count && world->pairs.items[next].key == tb_key_of(a, b))
                next++;
            wrong += (next > first) !=
                     (overlap(&batch->bounds[a], &batch->bounds[b]) && tb_can_collide(world->model, a, b));
        }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(next, world->pairs.count);
    return next;
}

LOOP_TEST(a_large_world_has_the_pairs_whose_bounds_overlap, 3) {
    const tb_engine *engines[TB_MAX_ENGINES];
    for (int e = tb_available_engines(engines) - 1; e >= 0; e--) {
        simulation s = start_variants(CLOUD, _i, 1, engines[e]);
        for (int i = 0; i < 10; i++) {
            step(&s);
            ck_assert(compare_with_all_pairs(s.batch) > 0);
        }
        finish(&s);
    }
}

// Mostly a small step; at times a jump, another size, or no bounds at all.
static tb_bounds wander(uint64_t *seed, tb_bounds bounds) {
    tb_vec3 low = tb_to_vec3(bounds.low), size = tb_subtract(tb_to_vec3(bounds.high), low);
    double chance = draw(seed, 0, 1);
    if (chance < 0.02)
        return TB_NO_BOUNDS;
    if (chance < 0.03)
        return (tb_bounds){.low = {-INFINITY, -INFINITY, -INFINITY}, .high = {INFINITY, 0, INFINITY}};
    if (chance < 0.08 || !isfinite(size.x)) {
        low = draw_vector(seed, 4);
        size = tb_absolute(draw_vector(seed, chance < 0.04 ? 8 : 1));
    }
    low = tb_add(low, draw_vector(seed, 0.05));
    return (tb_bounds){tb_to_float3(low), (float)draw(seed, 0, 0.1), tb_to_float3(tb_add(low, size)), 0};
}

static void fix_or_free(simulation *s, int body) {
    bool fixed = s->batch->links[body].activity == TB_FIXED;
    s->models->bodies.items[body].type = fixed ? TB_DYNAMIC : TB_STATIC;
    s->batch->links[body].activity = fixed ? TB_AWAKE : TB_FIXED;
    tb_refresh_pairs(s->batch, 0);
}

LOOP_TEST(no_change_of_bounds_or_of_type_hides_a_pair, 3) {
    uint64_t seed = 7 + (uint64_t)_i;
    simulation s = start_variants(CLOUD, _i, 1, tb_find_engine("scalar"));
    int count = s.models->shapes.count, pairs = 0;
    step(&s);
    TB_RESIZE(s.batch->scratch.stale_worlds, 1);
    for (int pass = 0; pass < 80; pass++) {
        double share = pass % 3 ? 0.03 : 1;
        for (int shape = 0; shape < count; shape++) {
            if (draw(&seed, 0, 1) < share)
                s.batch->bounds[shape] = wander(&seed, s.batch->bounds[shape]);
            if (shape > 0 && draw(&seed, 0, 1) < 0.01)
                fix_or_free(&s, s.batch->geometry[shape].body);
        }
        tb_find_pairs(s.batch);
        pairs += compare_with_all_pairs(s.batch);
    }
    ck_assert(pairs > 10 * count);
    finish(&s);
}
