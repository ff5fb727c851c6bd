#include "cli/setup.h"

#include <omp.h>

enum { MOST_THREADS = 4096 };

const tb_option TB_SCENE_OPTIONS[] = {
    {"set", 0, "KEY=VALUE", "Override a parameter or a path, such as world.rate=240"},
    {"sweep", 0, "KEY=VALUES", "Add or replace a grid axis: A,B,C or FROM:TO:COUNT"},
    {"variants", 0, "LIST", "Only these variants, such as 7 or 0-99,512"},
    {"threads", 0, "N", "Default: OMP_NUM_THREADS, else every CPU allowed"},
    {"simd", 0, "SET", "auto (default), scalar, sse2, avx2, avx512 or neon"},
    {"quiet", 'q', NULL, "Print errors only"},
    {0},
};

static const tb_engine *choose_engine(const tb_arguments *arguments, tb_problems *problems) {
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

bool tb_set_up(tb_setup *setup, const char *path, tb_arguments *arguments, tb_problems *problems) {
    long threads = default_threads();
    *setup = (tb_setup){.quiet = tb_option_value(arguments, "quiet"),
                        .engine = choose_engine(arguments, problems)};
    if (!tb_whole_option(arguments, "threads", 1, MOST_THREADS, &threads, problems) || !setup->engine)
        return false;
    setup->threads = (int)threads;
    setup->scene = tb_load_scene(&(tb_scene_request){.path = path,
                                                     .sets = tb_option_values(arguments, "set"),
                                                     .sweeps = tb_option_values(arguments, "sweep")},
                                 problems);
    if (!setup->scene || !tb_select_variants(&setup->selection, tb_option_value(arguments, "variants"),
                                             setup->scene->sweep.variants, problems))
        return false;
    setup->layout = tb_plan_layout(setup->scene, setup->selection.count);
    return true;
}

void tb_setup_free(tb_setup *setup) {
    tb_layout_free(&setup->layout);
    free(setup->selection.ranges.items);
    tb_scene_free(setup->scene);
}
