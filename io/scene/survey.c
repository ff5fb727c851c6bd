#include "io/scene/survey.h"

#include "io/scene/builder.h"
#include "io/scene/thread_time.h"

#include <stdatomic.h>

enum { VARIANTS_AFTER_AN_ERROR = 10000 }; // for finding other errors, in bounded time

// What one run of consecutive variants has.
typedef struct {
    tb_builder builder;
    tb_extent extent; // with the scene's first values
    int *copies;      // the most of each group
    long patience;    // what is left of VARIANTS_AFTER_AN_ERROR
    double seconds;   // of CPU time
} stretch;

static stretch begin_stretch(const tb_scene *scene, tb_problems *problems) {
    stretch s = {.builder = tb_make_builder(scene, problems),
                 .extent.varies = tb_allocate((size_t)scene->variables, sizeof(bool)),
                 .extent.first_values = scene->extent.first_values,
                 .copies = tb_allocate((size_t)scene->groups.count, sizeof(int)),
                 .patience = VARIANTS_AFTER_AN_ERROR};
    s.builder.counting = true;
    return s;
}

static void free_stretch(stretch *s) {
    tb_builder_free(&s->builder);
    free(s->extent.varies);
    free(s->copies);
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void widen(tb_extent *extent, const tb_extent *by) {
    extent->most_shapes = larger(by->most_shapes, extent->most_shapes);
    extent->most_present = larger(by->most_present, extent->most_present);
    extent->highest_rate = tb_max(by->highest_rate, extent->highest_rate);
    extent->latest_end = tb_max(by->latest_end, extent->latest_end);
    extent->steps += by->steps;
}

static void take_in_variant(stretch *s, const tb_model *model) {
    const tb_builder *builder = &s->builder;
    for (int i = 0; i < builder->scene->groups.count; i++)
        s->copies[i] = larger(builder->copies[i], s->copies[i]);
    widen(&s->extent, &(tb_extent){.most_shapes = builder->shapes,
                                   .most_present = builder->present,
                                   .highest_rate = model->settings.rate,
                                   .latest_end = tb_max((double)model->steps / model->settings.rate, 0),
                                   .steps = (double)model->steps});
    for (int i = 0; i < builder->scene->variables; i++) {
        double value = builder->machine.variables[i], *first = &s->extent.first_values[i];
        if (builder->variant == 0)
            *first = value;
        s->extent.varies[i] |= value != *first && !(isnan(value) && isnan(*first));
    }
}

// Stretches that share an `alarm` all stop at the first problem that any of them has.
static void walk(stretch *s, long first, long end, atomic_bool *alarm) {
    const tb_problems *problems = s->builder.problems;
    tb_model model = {0};
    for (long variant = first; variant < end && s->patience > 0 && !(alarm && *alarm); variant++) {
        tb_build_model(&s->builder, variant, &model);
        take_in_variant(s, &model);
        s->patience -= problems->errors ? 1 + s->builder.iterations / 100 : 0;
        if (alarm && problems->list.count)
            *alarm = true;
    }
    tb_model_free(&model);
}

static void take_in_stretch(tb_scene *scene, const stretch *s) {
    widen(&scene->extent, &s->extent);
    for (int i = 0; i < scene->variables; i++)
        scene->extent.varies[i] |= s->extent.varies[i];
    for (int i = 0; i < scene->groups.count; i++) {
        tb_body_group *group = &scene->groups.items[i];
        group->range.count = larger(s->copies[i], group->range.count);
        group->can_move |= (s->builder.types[i] & ~(1U << TB_STATIC)) != 0;
        group->broken |= s->builder.present > TB_MOST_BODIES;
    }
}

// Shares out all variants but the first. If any has a problem that the first lacks, it returns false and
// takes nothing in, since problems are to be found in order.
static bool survey_side_by_side(tb_scene *scene, const tb_builder *first, int threads) {
    stretch *stretches = tb_allocate((size_t)threads, sizeof *stretches);
    long rest = scene->sweep.variants - 1;
    atomic_bool alarm = false;
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < threads; i++) {
        double started = tb_thread_seconds();
        tb_problems unheard = {0};
        stretch own = begin_stretch(scene, &unheard);
        for (int k = 0; k < first->reported.count; k++)
            TB_PUSH(own.builder.reported, first->reported.items[k]);
        walk(&own, 1 + rest * i / threads, 1 + rest * (i + 1) / threads, &alarm);
        tb_problems_free(&unheard);
        own.seconds = tb_thread_seconds() - started;
        stretches[i] = own;
    }
    for (int i = 0; i < threads; i++) {
        if (!alarm) {
            take_in_stretch(scene, &stretches[i]);
            scene->shared_seconds += stretches[i].seconds;
        }
        free_stretch(&stretches[i]);
    }
    free(stretches);
    return !alarm;
}

void tb_survey(tb_scene *scene, int threads, tb_problems *problems) {
    enum { VARIANTS_FOR_A_THREAD = 1000 };
    long variants = scene->sweep.variants, useful = variants / VARIANTS_FOR_A_THREAD;
    threads = useful < threads ? (int)useful : threads;
    scene->extent.varies = tb_arena_take(&scene->arena, (size_t)scene->variables, sizeof(bool));
    scene->extent.first_values = tb_arena_take(&scene->arena, (size_t)scene->variables, sizeof(double));
    stretch s = begin_stretch(scene, problems);
    long alone = threads > 1 ? 1 : variants;
    walk(&s, 0, alone, NULL);
    if (alone < variants && (problems->errors || !survey_side_by_side(scene, &s.builder, threads)))
        walk(&s, alone, variants, NULL);
    take_in_stretch(scene, &s);
    for (int i = 0; i < scene->groups.count; i++)
        scene->groups.items[i].broken |= problems->errors && !scene->groups.items[i].range.count;
    free_stretch(&s);
}
