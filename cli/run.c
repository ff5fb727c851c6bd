// tumble run
#include "analysis/run/outcome.h"
#include "analysis/run/runner.h"
#include "cli/console.h"
#include "cli/setup.h"
#include "io/results/output.h"
#include "io/results/writer.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const tb_setup *setup;
    tb_output output;
    tb_writer *writer;
    tb_outcome outcome;
    tb_progress progress;
    tb_text warning; // the first that a piece carries
} job;

static bool take_piece(void *context, tb_piece *piece) {
    job *j = context;
    tb_outcome_add(&j->outcome, piece);
    if (!j->warning.count && piece->warning.count)
        tb_append(&j->warning, piece->warning.items, (size_t)piece->warning.count);
    bool written = tb_write_piece(j->writer, piece);
    if (piece->chunks.count)
        tb_output_hint(&j->output);
    return written;
}

static void show_progress(void *context, double done) {
    tb_show_progress(&((job *)context)->progress, done);
}

static bool memory_suffices(const tb_setup *setup, tb_problems *problems) {
    int threads = tb_useful_threads(&setup->layout, setup->threads);
    double needed = threads * tb_worker_bytes(&setup->layout),
           installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return installed <= 0 || needed <= installed ||
           tb_system_error(
               problems, "%d thread%s would need about %s of memory, past this machine's limit of %s",
               threads, tb_plural(threads), tb_size_text(needed).text, tb_size_text(installed).text);
}

static int longest_name(const tb_measures *measures) {
    size_t longest = strlen("overall");
    for (int i = 0; i < measures->metrics.count + measures->overall.count; i++) {
        size_t length =
            strlen(i < measures->metrics.count ? measures->metrics.items[i].name
                                               : measures->overall.items[i - measures->metrics.count].name);
        longest = length > longest ? length : longest;
    }
    return (int)longest;
}

static void print_figures(const tb_outcome *outcome, bool several) {
    enum { MOST_SHOWN = 30 };
    const tb_measures *measures = &outcome->scene->measures;
    int width = longest_name(measures);
    if (measures->metrics.count)
        printf(several ? "\n%-*s %12s %12s %12s\n" : "\n%-*s %12.0s%.0s%.0s\n", width, "metric", "min",
               "mean", "max");
    for (int i = 0; i < measures->metrics.count && i < MOST_SHOWN; i++) {
        const tb_metric *metric = &measures->metrics.items[i];
        const tb_moments *values = &outcome->metrics[i];
        printf("%-*s %12.6g", width, metric->name, values->count ? values->least : NAN);
        if (several)
            printf(" %12.6g %12.6g", tb_mean(values), values->count ? values->greatest : NAN);
        printf("%s%s", *metric->unit ? "  " : "", metric->unit);
        if (several && values->missing)
            printf("  (leaving out %ld NaN)", values->missing);
        putchar('\n');
    }
    if (measures->metrics.count > MOST_SHOWN)
        printf("and %d more\n", measures->metrics.count - MOST_SHOWN);
    for (int i = 0; i < measures->overall.count; i++) {
        const tb_metric *figure = &measures->overall.items[i];
        printf("%s%-*s %12.6g%s%s\n", i ? "" : "\noverall\n", width, figure->name, outcome->overall[i],
               *figure->unit ? "  " : "", figure->unit);
    }
}

static void print_summary(const job *j) {
    const tb_setup *setup = j->setup;
    const long *statuses = j->outcome.statuses;
    long variants = setup->selection.count;
    int threads = tb_useful_threads(&setup->layout, setup->threads);
    struct stat status = {0};
    stat(j->output.path, &status);
    printf("Ran %ld variant%s in %.2f s (%s, %d thread%s): %ld ok", variants, tb_plural(variants),
           tb_now() - j->progress.started, setup->engine->name, threads, tb_plural(threads), statuses[TB_OK]);
    if (statuses[TB_EXPECTATION_FALSE])
        printf(", %ld with a false expectation", statuses[TB_EXPECTATION_FALSE]);
    if (statuses[TB_FAILED])
        printf(", %ld failed", statuses[TB_FAILED]);
    printf("\nWrote %s (%s)\n", j->output.path, tb_size_text((double)status.st_size).text);
    print_figures(&j->outcome, variants > 1);
}

static void report_failures(const tb_outcome *outcome, tb_problems *problems) {
    long more = outcome->statuses[TB_EXPECTATION_FALSE] + outcome->statuses[TB_FAILED] -
                outcome->first_failures.count;
    for (int i = 0; i < outcome->first_failures.count; i++)
        tb_error(problems, TB_NOWHERE, "%s", outcome->first_failures.items[i]);
    if (more)
        tb_error(problems, TB_NOWHERE,
                 "and %ld more variant%s; 'tumble summary' with --where 'status > 0' lists them all", more,
                 tb_plural(more));
    for (int i = 0; i < outcome->false_overall.count; i++)
        tb_error(problems, TB_NOWHERE, "overall expectation is false: %s", outcome->false_overall.items[i]);
}

static tb_exit simulate(job *j, tb_problems *problems) {
    const tb_setup *setup = j->setup;
    j->progress = tb_start_progress((double)setup->selection.count, setup->quiet);
    j->writer = tb_writer_open(j->output.temporary, &setup->layout);
    bool whole = tb_run_sweep(&(tb_run){&setup->layout, &setup->selection, setup->engine, setup->threads,
                                        j->output.folder, take_piece, show_progress, j});
    tb_end_progress(&j->progress);
    if (j->warning.count)
        tb_report(problems, TB_WARNING, TB_NOWHERE, "%s", j->warning.items);
    if (whole)
        tb_outcome_finish(&j->outcome, problems);
    int error = tb_writer_close(j->writer, whole ? j->outcome.overall : NULL);
    if (error || (error = tb_output_commit(&j->output))) {
        tb_system_error(problems, "cannot write '%s': %s", j->output.path, strerror(error));
        return TB_EXIT_SYSTEM;
    }
    if (!setup->quiet)
        print_summary(j);
    report_failures(&j->outcome, problems);
    return tb_outcome_passed(&j->outcome) ? TB_EXIT_OK : TB_EXIT_CHECK_FAILED;
}

static const char *default_output(tb_arena *arena, const char *scene_path) {
    const char *name = tb_base_name(scene_path), *dot = strrchr(name, '.');
    return tb_format(arena, "%.*s.h5", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

static tb_exit run_to_file(const tb_setup *setup, tb_arguments *arguments, tb_problems *problems) {
    const char *path = tb_option_value(arguments, "output");
    tb_output_rules rules = {
        .inputs = &setup->scene->inputs,
        .partial = setup->selection.count < setup->scene->sweep.variants,
        .force = tb_option_value(arguments, "force"),
        .bytes = tb_file_bytes(&setup->layout) /
                 (setup->scene->recording.compress ? 100 : 1), // the best to hope for
    };
    job j = {.setup = setup, .outcome = tb_make_outcome(setup->scene)};
    tb_exit status = TB_EXIT_BAD_INPUT;
    if (tb_output_begin(&j.output, path ? path : default_output(&arguments->arena, setup->scene->path),
                        &rules, problems)) {
        tb_remove_if_aborted(j.output.temporary);
        tb_print_problems(problems, setup->quiet);
        status = simulate(&j, problems);
        tb_remove_if_aborted(NULL);
    }
    tb_output_discard(&j.output);
    tb_outcome_free(&j.outcome);
    free(j.warning.items);
    return status;
}

static tb_exit run(tb_arguments *arguments, tb_problems *problems) {
    tb_setup setup;
    bool ready = tb_set_up(&setup, arguments->operands.items[0], arguments, problems) &&
                 memory_suffices(&setup, problems);
    tb_exit status = ready ? run_to_file(&setup, arguments, problems) : TB_EXIT_BAD_INPUT;
    tb_setup_free(&setup);
    return status;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "Default: the scene's name with .h5, in this folder"},
    {"force", 0, NULL, "Replace any regular file that is not an input"},
    {0},
};

const tb_command TB_RUN_COMMAND = {
    .name = "run",
    .operands = "SCENE",
    .summary = "Simulate every variant of a scene, and write the results to HDF5.",
    .details = "Earlier results are replaced only once the new ones are complete. Without\n"
               "--force it will not replace a file that is not results, nor a whole sweep\n"
               "with part of one.\n\n"
               "  tumble run drop.yaml --sweep height=0.5:2:16 --set world.rate=240",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = run,
};
