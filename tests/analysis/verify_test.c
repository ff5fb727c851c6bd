// Verification is given engines with a fault, and must say where it is.
#include "analysis/verify/verify.h"
#include "sim/checkpoint.h"
#include "tests/support.h"

#include <string.h>

static const char SCENE[] = "parameters: {m: 1}\n"
                            "duration: 1\n"
                            "bodies:\n"
                            "  floor: {type: static, shape: {type: plane}}\n"
                            "  low: {shape: {type: box, size: 0.4}, position: [0, 0.2, 0]}\n"
                            "  high: {shape: {type: box, size: 0.3}, mass: m, position: [0.25, 1, 0],\n"
                            "         angular_velocity: [1, 2, 3]}\n"
                            "sweep: {m: [10, 20, 30, 40, 50, 60]}\n";

enum { HIGH = 2, FAULTY_STEP = 23, FAULTY_MASS = 50 };

static const tb_engine *sound(void) {
    return tb_find_engine("scalar");
}

static void flip_bit(tb_batch *batch, int world) {
    *(unsigned char *)&batch->position[world * batch->body_stride + HIGH].x ^= 1;
}

static void step_with_a_flipped_bit(tb_batch *batch) {
    for (int w = 0; w < batch->world_count; w++)
        if (batch->worlds[w].step == FAULTY_STEP - 1 &&
            batch->worlds[w].model->bodies.items[HIGH].mass == FAULTY_MASS)
            flip_bit(batch, w);
    sound()->step(batch);
}

static void step_by_place_in_the_batch(tb_batch *batch) {
    for (int w = 0; w < batch->world_count; w++)
        if (batch->worlds[w].step == FAULTY_STEP - 1 && w % 2)
            flip_bit(batch, w);
    sound()->step(batch);
}

// Returns the words of the failed verdicts. The caller frees them, and the baseline's arena.
static char *verify(const tb_engine *engine, const tb_engine *other, const tb_baseline *old,
                    tb_baseline *fresh) {
    tb_problems problems = {0};
    tb_scene *scene = load_text(SCENE, &problems);
    tb_selection selection;
    tb_select_variants(&selection, NULL, scene->sweep.variants, &problems);
    tb_layout layout = tb_plan_layout(scene, selection.count);
    tb_verdicts verdicts = {0};
    tb_verify(&(tb_verification){.layout = &layout,
                                 .selection = &selection,
                                 .engine = engine,
                                 .engines = {engine, other},
                                 .engine_count = other ? 2 : 1,
                                 .threads = 1,
                                 .repeats = 100,
                                 .baseline = old,
                                 .baseline_path = "none"},
              &verdicts, fresh, &problems);
    tb_text words = {0};
    tb_append(&words, "", 0);
    for (int i = 0; i < verdicts.list.count; i++) {
        const tb_verdict *verdict = verdicts.list.items[i];
        for (int k = -1; verdict->result == TB_CHECK_FAILED && k < verdict->details.count; k++)
            tb_appendf(&words, "%s\n", k < 0 ? verdict->summary : verdict->details.items[k]);
    }
    tb_arena_free(&verdicts.arena);
    tb_layout_free(&layout);
    free(selection.ranges.items);
    tb_scene_free(scene);
    tb_problems_free(&problems);
    return words.items;
}

#define ASSERT_SAYS(words, part) ck_assert_msg(strstr(words, part), "no '%s' in: %s", part, words)

TEST(a_bit_flipped_in_one_engine_is_traced_to_its_variant_step_and_body) {
    tb_engine faulty = {
        .name = "faulty", .lanes = 1, .survey = sound()->survey, .step = step_with_a_flipped_bit};
    tb_baseline fresh;
    char *words = verify(sound(), &faulty, NULL, &fresh);
    ASSERT_SAYS(words, "this machine is not deterministic");
    ASSERT_SAYS(words, "faulty: 1 of 6 variants differ, first variant 4 (m = 50)");
    ASSERT_SAYS(words, "at step 23 ");
    ASSERT_SAYS(words, "body 'high', centre.x");
    ck_assert(!strstr(words, "reshuffled"));
    free(words);
    tb_arena_free(&fresh.arena);
}
END_TEST

TEST(a_bit_flipped_in_every_run_is_a_change_of_simulation_at_its_step) {
    tb_engine faulty = {
        .name = "faulty", .lanes = 1, .survey = sound()->survey, .step = step_with_a_flipped_bit};
    tb_baseline old, fresh;
    free(verify(sound(), NULL, NULL, &old));
    char *words = verify(&faulty, NULL, &old, &fresh);
    ASSERT_SAYS(words, "the simulation changed");
    ASSERT_SAYS(words, "leaves the baseline at step 23 ");
    ASSERT_SAYS(words, "1 of 6 variants: variant 4 (m = 50)");
    ck_assert(!strstr(words, "not deterministic"));
    free(words);
    tb_arena_free(&old.arena);
    tb_arena_free(&fresh.arena);
}
END_TEST

TEST(an_engine_that_depends_on_the_place_in_a_batch_is_caught) {
    tb_engine faulty = {
        .name = "faulty", .lanes = 1, .survey = sound()->survey, .step = step_by_place_in_the_batch};
    tb_baseline fresh;
    char *words = verify(&faulty, NULL, NULL, &fresh);
    ASSERT_SAYS(words, "reshuffled: ");
    ASSERT_SAYS(words, "alone: 3 of 6 variants differ, first variant 1 ");
    free(words);
    tb_arena_free(&fresh.arena);
}
END_TEST

LOOP_TEST(a_checkpoint_takes_a_batch_back_to_the_same_future, 6) {
    simulation s = start_variants(SCENE, 0, 6, tb_find_engine("auto"));
    tb_checkpoint checkpoint = {0};
    run_for(&s, 0.2 * _i);
    tb_save_checkpoint(&checkpoint, s.batch);
    run_for(&s, 2);
    uint64_t hash = s.batch->worlds[5].hash;
    double lost = energy(&s, TB_ENERGY_loss_impact);
    int impacts = world_log(&s)->impacts.count;
    tb_restore_checkpoint(&checkpoint, s.batch);
    ASSERT_NEAR(now(&s), 0.2 * _i, 1e-12);
    run_for(&s, 2);
    ck_assert(s.batch->worlds[5].hash == hash && energy(&s, TB_ENERGY_loss_impact) == lost);
    ck_assert(impacts > 0 && world_log(&s)->impacts.count == impacts);
    tb_checkpoint_free(&checkpoint);
    finish(&s);
}
END_TEST
