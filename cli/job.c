#include "cli/job.h"

#include <string.h>
#include <sys/stat.h>

bool tb_job_begin_output(tb_results_job *job, const char *path, const tb_inputs *inputs, double draft_bytes,
                         tb_problems *problems) {
    enum { BEST_COMPRESSION = 100 };
    const tb_setup *setup = job->setup;
    double bytes = tb_file_bytes(&setup->layout) / (setup->scene->recording.compress ? BEST_COMPRESSION : 1);
    tb_output_rules rules = {.inputs = inputs,
                             .partial = setup->selection.count < setup->scene->sweep.variants,
                             .force = setup->force,
                             .bytes = bytes - draft_bytes};
    if (!tb_output_begin(&job->output, path, &rules, problems))
        return false;
    tb_remove_if_aborted(job->output.temporary);
    return true;
}

void tb_job_start(tb_results_job *job) {
    const tb_setup *setup = job->setup;
    job->outcome = tb_make_outcome(setup->scene);
    job->progress = tb_start_progress((double)setup->selection.count, setup->quiet);
    job->writer = tb_writer_open(job->output.temporary, &setup->layout);
    if (setup->shard.count)
        tb_writer_mark_shard(job->writer, setup->shard.text, setup->shard.among, TB_ENGINE_DIGEST);
}

bool tb_job_take(tb_results_job *job, tb_piece *piece) {
    tb_outcome_add(&job->outcome, piece);
    if (!job->warning.count && piece->warning.count)
        tb_append(&job->warning, piece->warning.items, (size_t)piece->warning.count);
    bool written = tb_write_piece(job->writer, piece);
    if (piece->chunks.count)
        tb_output_hint(&job->output);
    return written;
}

// The file lacks the statistics that these may use, so it keeps the verdict.
static void note_false_overall(tb_results_job *job) {
    tb_text texts = {0};
    for (int i = 0; i < job->outcome.false_overall.count; i++)
        tb_appendf(&texts, "%s%s", i ? "\n" : "", job->outcome.false_overall.items[i]);
    if (texts.count)
        tb_write_note(job->writer, "overall", TB_FALSE_EXPECTATIONS, texts.items);
    free(texts.items);
}

// Overall figures are of the whole sweep, so a shard leaves them to the merge.
int tb_job_close(tb_results_job *job, bool whole, tb_problems *problems) {
    bool overall = whole && !job->setup->shard.count;
    tb_end_progress(&job->progress);
    if (job->warning.count)
        tb_report(problems, TB_WARNING, TB_NOWHERE, "%s", job->warning.items);
    if (overall)
        tb_outcome_finish(&job->outcome, problems);
    note_false_overall(job);
    return tb_writer_close(job->writer, overall ? job->outcome.overall : NULL);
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

static void print_figures(const tb_outcome *outcome, bool several, bool overall) {
    enum { MOST_SHOWN = 30 };
    const tb_measures *measures = &outcome->scene->measures;
    int width = longest_name(measures);
    if (measures->metrics.count && several)
        printf("\n%-*s %12s %12s %12s\n", width, "metric", "min", "mean", "max");
    else if (measures->metrics.count)
        puts("\nmetric");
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
    for (int i = 0; overall && i < measures->overall.count; i++) {
        const tb_metric *figure = &measures->overall.items[i];
        printf("%s%-*s %12.6g%s%s\n", i ? "" : "\noverall\n", width, figure->name, outcome->overall[i],
               *figure->unit ? "  " : "", figure->unit);
    }
}

static void print_summary(const tb_results_job *job, const char *headline) {
    const long *statuses = job->outcome.statuses;
    long variants = job->setup->selection.count;
    struct stat status = {0};
    stat(job->output.path, &status);
    printf("%s: %ld ok", headline, statuses[TB_OK]);
    if (statuses[TB_EXPECTATION_FALSE])
        printf(", %ld with a false expectation", statuses[TB_EXPECTATION_FALSE]);
    if (statuses[TB_FAILED])
        printf(", %ld failed", statuses[TB_FAILED]);
    printf("\nWrote %s (%s)\n", job->output.path, tb_size_text((double)status.st_size).text);
    if (variants)
        print_figures(&job->outcome, variants > 1, !job->setup->shard.count);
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

tb_exit tb_job_conclude(const tb_results_job *job, const char *headline, tb_problems *problems) {
    if (!job->setup->quiet)
        print_summary(job, headline);
    report_failures(&job->outcome, problems);
    return tb_outcome_passed(&job->outcome) ? TB_EXIT_OK : TB_EXIT_CHECK_FAILED;
}

void tb_job_free(tb_results_job *job) {
    tb_remove_if_aborted(NULL);
    tb_output_discard(&job->output);
    if (job->outcome.scene)
        tb_outcome_free(&job->outcome);
    free(job->warning.items);
}
