// tumble verify
#include "analysis/verify/verify.h"
#include "cli/console.h"
#include "cli/derived_file.h"
#include "cli/junit.h"
#include "cli/setup.h"
#include "cli/verdicts.h"

#include <limits.h>
#include <sys/stat.h>

enum { DEFAULT_REPEATS = 1024 };

typedef struct {
    tb_arguments *arguments;
    tb_verdicts verdicts;
    long repeats;
    bool update, quiet;
    tb_progress progress;
} job;

static void show_progress(void *context, double share) {
    tb_progress *progress = &((job *)context)->progress;
    tb_show_progress(progress, tb_min(share, 1) * progress->total);
}

// The baseline's verdict, which is the latest, keeps its account of what changed.
static void update(job *j, int first, const char *path, const tb_baseline *fresh, tb_problems *problems) {
    tb_verdicts *verdicts = &j->verdicts;
    tb_conclude(verdicts, TB_CHECK_SKIPPED, "'%s' is not written, because a check failed", path);
    if (tb_worst_result(verdicts, first) >= TB_CHECK_FAILED)
        return;
    tb_text text = {0};
    tb_write_baseline(fresh, &text);
    if (tb_replace_with_text(path, &text, problems))
        tb_conclude(verdicts, TB_CHECK_PASSED, "wrote '%s'", path);
    else
        tb_conclude(verdicts, TB_CHECK_BROKEN, "cannot write '%s'", path);
    free(text.items);
}

static void verify_against(job *j, const tb_setup *setup, const char *path, const tb_baseline *old,
                           tb_problems *problems) {
    tb_verification request = {.layout = &setup->layout,
                               .selection = &setup->selection,
                               .engine = setup->engine,
                               .threads = setup->threads,
                               .repeats = j->repeats,
                               .baseline = old,
                               .baseline_path = path,
                               .updating = j->update,
                               .progress = show_progress,
                               .context = j};
    request.engine_count = tb_available_engines(request.engines);
    int first = j->verdicts.list.count;
    tb_baseline fresh;
    tb_print_problems(problems, j->quiet);
    j->progress = tb_start_progress((double)setup->selection.count, j->quiet);
    tb_verify(&request, &j->verdicts, &fresh, problems);
    tb_end_progress(&j->progress);
    if (j->update)
        update(j, first, path, &fresh, problems);
    tb_arena_free(&fresh.arena);
}

static bool may_update(const tb_setup *setup, const char *path, bool foreign, tb_problems *problems) {
    if (setup->selection.count < setup->scene->sweep.variants)
        return tb_error(problems, TB_NOWHERE, "--update needs the whole sweep, not a part of it");
    if (tb_is_input(&setup->scene->inputs, path))
        return tb_error(problems, TB_NOWHERE, "'%s' is an input of the scene, so it cannot be its baseline",
                        path);
    return !foreign || setup->force ||
           tb_error(problems, TB_NOWHERE,
                    "'%s' exists and is not a baseline; choose another name, or replace it with --force",
                    path);
}

// --update replaces a damaged baseline, as after a merge, but only under a baseline's name.
static void verify_scene(job *j, const tb_setup *setup, tb_problems *problems) {
    tb_arena *arena = &j->arguments->arena;
    const char *given = tb_option_value(j->arguments, "baseline"),
               *path = given ? given : tb_baseline_path(arena, setup->scene->path);
    struct stat status;
    tb_problems unheard = {0};
    tb_baseline old = {0};
    bool exists = stat(path, &status) == 0,
         read = exists && tb_read_baseline(&old, path, j->update ? &unheard : problems),
         foreign = exists && !read && !tb_equal(path, tb_baseline_path(arena, path));
    if (j->update ? may_update(setup, path, foreign, problems) : read || !exists)
        verify_against(j, setup, path, read ? &old : NULL, problems);
    else
        tb_record_errors(&j->verdicts, setup->scene->path, "baseline", problems);
    tb_problems_free(&unheard);
    tb_arena_free(&old.arena);
}

// Returns whether the scene passed. Each has its own problems, since any error stops a scene from loading.
static bool verify_path(job *j, const char *path, tb_problems *all) {
    int first = j->verdicts.list.count;
    tb_problems problems = {0};
    tb_setup setup;
    if (tb_set_up(&setup, path, j->arguments, &problems))
        verify_scene(j, &setup, &problems);
    else
        tb_record_errors(&j->verdicts, path, "scene", &problems);
    tb_setup_free(&setup);
    tb_print_problems(&problems, j->quiet);
    tb_print_verdicts(&j->verdicts, first, j->quiet);
    tb_annotate_verdicts(&j->verdicts, first, stdout);
    all->system_failed |= problems.system_failed;
    tb_problems_free(&problems);
    return tb_worst_result(&j->verdicts, first) < TB_CHECK_FAILED;
}

static tb_exit verify(tb_arguments *arguments, tb_problems *problems) {
    job j = {.arguments = arguments,
             .repeats = DEFAULT_REPEATS,
             .update = tb_option_value(arguments, "update"),
             .quiet = tb_option_value(arguments, "quiet")};
    const char *junit = tb_option_value(arguments, "junit");
    int scenes = arguments->operands.count, passed = 0;
    if (scenes > 1 && tb_option_value(arguments, "baseline"))
        tb_error(problems, TB_NOWHERE, "--baseline is for one scene, not %d", scenes);
    if (!tb_whole_option(arguments, "repeat", 0, TB_MOST_VARIANTS, &j.repeats, problems) ||
        !tb_may_write_junit(junit, problems) || problems->errors)
        return TB_EXIT_BAD_INPUT;
    bool fail_fast = tb_option_value(arguments, "fail-fast");
    for (int i = 0; i < scenes && !(fail_fast && passed < i); i++)
        passed += verify_path(&j, arguments->operands.items[i], problems);
    if (scenes > 1 && !j.quiet)
        printf("\n%d of %d scenes passed\n", passed, scenes);
    tb_exit status = junit && !tb_write_junit(&j.verdicts, "verify", junit, problems)
                         ? TB_EXIT_BAD_INPUT
                         : tb_exit_for_verdicts(&j.verdicts);
    tb_arena_free(&j.verdicts.arena);
    return status;
}

static const tb_option OPTIONS[] = {
    {"update", 0, NULL, "Write the baseline, if the other checks pass"},
    {"baseline", 0, "FILE", "Default: NAME.baseline, beside the scene"},
    {"repeat", 0, "N", "Variants to run again in other ways (default 1024)"},
    {"junit", 0, "FILE", "Also write the verdicts as JUnit XML"},
    {0},
};

const tb_command TB_VERIFY_COMMAND = {
    .name = "verify",
    .operands = "SCENE...",
    .summary = "Check scenes for determinism, expectations and their baselines.",
    .details = "Every variant is run, and compared with the baseline. Some are run again: on\n"
               "other numbers of threads, at each SIMD width, among other neighbours, alone,\n"
               "and through checkpoints. A missing baseline fails.\n\n"
               "  tumble verify scenes/*.yaml --update\n"
               "  tumble verify scenes/*.yaml --junit verify.xml",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = verify,
};
