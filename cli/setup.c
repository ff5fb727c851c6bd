#include "cli/setup.h"

#include "io/results/reader.h"

#include <omp.h>

enum { MOST_THREADS = 4096 };

const tb_option TB_SCENE_OPTIONS[] = {
    {"set", 0, "KEY=VALUE", "Override a parameter or a path, such as world.rate=240"},
    {"sweep", 0, "KEY=VALUES", "Add or replace a grid axis: A,B,C or FROM:TO:COUNT"},
    {"variants", 0, "LIST", "Only these variants, such as 7 or 0-99,512"},
    {"shard", 0, "I/N", "Only part I of N, from 0; auto asks Slurm or MPI"},
    {"threads", 0, "N", "Default: OMP_NUM_THREADS, else every CPU allowed"},
    {"simd", 0, "SET", "auto (default), scalar, sse2, avx2, avx512 or neon"},
    {"resume", 0, NULL, "Go on from an interrupted 'run'; other commands start afresh"},
    {"fail-fast", 0, NULL, "Stop at the first failure"},
    {"force", 0, NULL, "Replace any regular file that is not an input"},
    {"quiet", 'q', NULL, "Print errors only"},
    {0},
};

const tb_engine *tb_choose_engine(const tb_arguments *arguments, tb_problems *problems) {
    const char *name = tb_option_value(arguments, "simd");
    const tb_engine *engine = tb_find_engine(name ? name : "auto"), *available[TB_MAX_ENGINES];
    if (engine)
        return engine;
    tb_text names = {0};
    for (int i = 0, count = tb_available_engines(available); i < count; i++)
        tb_appendf(&names, ", %s", available[i]->name);
    tb_error(problems, TB_NOWHERE, "--simd: '%s' is not available on this CPU; choose from auto%s", name,
             names.items);
    free(names.items);
    return NULL;
}

// Tasks under Slurm see every CPU of their node, though only some are theirs.
static long default_threads(void) {
    const char *allotted = getenv("SLURM_CPUS_PER_TASK");
    long threads = omp_get_max_threads(),
         share = allotted && !getenv("OMP_NUM_THREADS") ? strtol(allotted, NULL, 10) : 0;
    return share > 0 && share < threads ? share : threads;
}

// Those that were asked for; or, for results that are run again as they are, those that the file holds.
static const char *wanted_variants(const tb_scene *scene, tb_arguments *arguments, tb_problems *problems) {
    const char *list = tb_option_value(arguments, "variants");
    if (list || !scene->inputs.closed || tb_option_value(arguments, "set") ||
        tb_option_value(arguments, "sweep"))
        return list;
    tb_results *results = tb_open_results(scene->path, problems);
    long count = results && results->variants < scene->sweep.variants ? results->variants : 0;
    double *numbers = tb_allocate((size_t)count, sizeof *numbers);
    tb_text text = {0};
    if (count && tb_read_numbers(results, 0, 0, count, numbers, problems))
        for (long i = 0; i < count; i++)
            tb_appendf(&text, "%s%.0f", i ? "," : "", numbers[i]);
    list = text.count ? tb_arena_text(&arguments->arena, text.items, (size_t)text.count) : NULL;
    free(text.items);
    free(numbers);
    tb_close_results(results);
    return list;
}

bool tb_set_up_shard(tb_setup *setup, const char *path, tb_arguments *arguments, tb_problems *problems) {
    long threads = default_threads();
    *setup = (tb_setup){.quiet = tb_option_value(arguments, "quiet"),
                        .force = tb_option_value(arguments, "force"),
                        .fail_fast = tb_option_value(arguments, "fail-fast"),
                        .engine = tb_choose_engine(arguments, problems)};
    if (!tb_whole_option(arguments, "threads", 1, MOST_THREADS, &threads, problems) || !setup->engine ||
        !tb_choose_shard(&setup->shard, tb_option_value(arguments, "shard"), problems))
        return false;
    setup->threads = (int)threads;
    setup->request = (tb_scene_request){.path = path,
                                        .sets = tb_option_values(arguments, "set"),
                                        .sweeps = tb_option_values(arguments, "sweep"),
                                        .threads = setup->threads};
    setup->scene = tb_load_scene(&setup->request, problems);
    if (!setup->scene ||
        !tb_select_variants(&setup->selection, wanted_variants(setup->scene, arguments, problems),
                            setup->scene->sweep.variants, problems))
        return false;
    if (setup->shard.count == 1 && setup->selection.count == setup->scene->sweep.variants)
        setup->shard.count = 0; // the one shard of a sweep is that sweep
    if (setup->shard.count) {
        setup->shard.among = tb_selection_text(&arguments->arena, &setup->selection);
        tb_select_shard(&setup->selection, setup->shard.index, setup->shard.count);
    }
    setup->layout = tb_plan_layout(setup->scene, setup->selection.count ? setup->selection.count : 1);
    setup->layout.variants = setup->selection.count;
    return true;
}

bool tb_set_up(tb_setup *setup, const char *path, tb_arguments *arguments, tb_problems *problems) {
    return tb_set_up_shard(setup, path, arguments, problems) &&
           (setup->selection.count ||
            tb_error(problems, TB_NOWHERE, "shard %s has no variants", setup->shard.text));
}

void tb_setup_free(tb_setup *setup) {
    tb_layout_free(&setup->layout);
    free(setup->selection.ranges.items);
    tb_scene_free(setup->scene);
}
