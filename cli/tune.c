// tumble tune
#include "cli/console.h"
#include "cli/setup.h"
#include "cli/tune_files.h"
#include "cli/tune_report.h"

#include <signal.h>
#include <string.h>

static atomic_int interruption; // the signal's number
static struct sigaction usual_action;

static void restore_signals(void) {
    sigaction(SIGINT, &usual_action, NULL);
    sigaction(SIGTERM, &usual_action, NULL);
}

// The first signal ends the search, and a second ends the program.
static void on_signal(int number) {
    interruption = number;
    restore_signals();
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, NULL, &usual_action);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

typedef struct {
    const tb_arguments *arguments;
    tb_tuning tuning;
    tb_tuning_job job;
    tb_scorer scorer;
    tb_selection fitted, held_out;
    tb_optimiser search;
    tb_progress progress;
    bool json, quiet;
} tuner;

static void show_progress(void *context, const tb_history *history) {
    tb_progress *progress = &((tuner *)context)->progress;
    double now = tb_now(), done = history->scores.count;
    if (!progress->enabled || now - progress->drawn < 0.1)
        return;
    long left = (long)((progress->total - done) * (now - progress->started) / done + 0.999);
    fprintf(stderr, "\r%.0f of %.0f candidates  best %-12.6g %ld:%02ld left   ", done, progress->total,
            history->scores.items[history->best].objective, left / 60, left % 60);
    fflush(stderr);
    progress->drawn = now;
    progress->visible = true;
}

static bool holds(const tb_selection *selection, long variant) {
    for (int i = 0; i < selection->ranges.count; i++)
        if (variant >= selection->ranges.items[i].first && variant <= selection->ranges.items[i].last)
            return true;
    return false;
}

// --holdout is a share, such as 0.25 or 25%, which is picked at random; or else a list of variants.
static bool split_variants(tuner *s, tb_problems *problems) {
    const char *text = tb_option_value(s->arguments, "holdout");
    tb_selection all = {0}, listed = {0};
    bool valid =
        tb_select_variants(&all, tb_option_value(s->arguments, "variants"), s->scorer.variants, problems);
    long count = 0;
    if (text && strpbrk(text, ".%")) {
        char *end = NULL;
        double share = strtod(text, &end);
        share /= *end == '%' ? 100 : 1;
        if (end[*end == '%'] || !(share > 0 && share < 1))
            valid = tb_error(problems, TB_NOWHERE, "--holdout takes a share between 0 and 1, not '%s'", text);
        else
            count = (long)tb_max(round(share * (double)all.count), 1);
    } else if (text) {
        tb_problems unheard = {0};
        if (!tb_select_variants(&listed, text, s->scorer.variants, &unheard))
            valid = tb_error(
                problems, TB_NOWHERE,
                "--holdout takes a share, such as 0.25, or a list of variants from 0 to %ld, not '%s'",
                s->scorer.variants - 1, text);
        tb_problems_free(&unheard);
    }
    for (long place = 0; valid && place < all.count; place++) {
        long variant = tb_selected_variant(&all, place);
        bool held = count ? tb_shuffled(s->tuning.seed, place, all.count) < count : holds(&listed, variant);
        tb_select_range(held ? &s->held_out : &s->fitted, variant, variant);
    }
    if (valid && text && (!s->fitted.count || !s->held_out.count))
        valid = tb_error(problems, TB_NOWHERE, "--holdout %s leaves none of the %ld variant%s to %s", text,
                         all.count, tb_plural(all.count), s->fitted.count ? "score" : "fit");
    free(all.ranges.items);
    free(listed.ranges.items);
    return valid;
}

static bool save(const tuner *s, const char *option, bool rehearsal, tb_problems *problems) {
    tb_tuning_files files = {s->arguments, &s->scorer, &s->search.history, s->quiet || s->json};
    return tb_save_tuning_file(&files, option, rehearsal, problems);
}

static void score_holdout(tuner *s, tb_tuning_report *report) {
    const tb_history *history = &s->search.history;
    tb_history apart = {.tuning = &s->tuning};
    tb_doubles fitted_figures = s->scorer.overall;
    s->scorer.overall = (tb_doubles){0};
    if (tb_score_candidates(&s->scorer, tb_values_of(history, history->best), 1, &s->held_out, 0, &apart)) {
        report->holdout = apart.scores.items[0];
        report->held_out = s->held_out.count;
    }
    if (report->holdout.lost || report->holdout.unmet)
        tb_report(s->job.problems, TB_WARNING, TB_NOWHERE,
                  "holdout: %ld of its variants failed or gave NaN, and %d of the conditions are false",
                  report->holdout.lost, report->holdout.unmet);
    free(s->scorer.overall.items);
    s->scorer.overall = fitted_figures;
    tb_history_free(&apart);
}

// Returns whether the best candidate is an answer.
static bool report_doubts(const tuner *s, tb_problems *problems) {
    const tb_history *history = &s->search.history;
    const tb_score *best = &history->scores.items[history->best];
    int failed = tb_count_failed_candidates(history);
    if (failed)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "%d of %d candidates failed or gave NaN, and rank last%s%s", failed, history->scores.count,
                  s->scorer.failure ? "; one failure: " : "", s->scorer.failure ? s->scorer.failure : "");
    if (s->scorer.dropped_rows)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "measured: some rows are after the end of the run, and dropped from the comparison");
    if (!isfinite(best->objective))
        return tb_error(problems, TB_NOWHERE, "no candidate has an objective that is a finite number");
    if (best->lost)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "the best objective leaves out %ld variant%s that failed or gave NaN", best->lost,
                  tb_plural(best->lost));
    return !best->unmet ||
           tb_error(problems, TB_NOWHERE, "no candidate meets every condition; the nearest fails '%s'",
                    s->tuning.subject_to->children.items[best->first_unmet]->text);
}

static tb_exit search_and_report(tuner *s, const double *start, tb_problems *problems) {
    tb_print_problems(problems, s->quiet);
    s->progress = tb_start_progress((double)s->tuning.budget, s->quiet);
    s->search =
        (tb_optimiser){.scorer = &s->scorer, .variants = &s->fitted, .progress = show_progress, .context = s};
    tb_tuning_report report = {.search = &s->search};
    catch_signals();
    if (tb_run_search(&s->search, start) && s->held_out.count)
        score_holdout(s, &report);
    restore_signals();
    tb_end_progress(&s->progress);
    if (problems->errors || !s->search.history.scores.count)
        return interruption            ? (tb_exit)(128 + interruption)
               : s->scorer.failed_fast ? TB_EXIT_CHECK_FAILED
                                       : TB_EXIT_BAD_INPUT;
    report.interrupted = interruption;
    report.seconds = tb_now() - s->progress.started;
    bool answered = report_doubts(s, problems);
    s->search.probed &= answered;
    if (s->json || !s->quiet)
        (s->json ? tb_print_tuning_json : tb_print_tuning_table)(&report);
    fflush(stdout);
    bool saved = !answered || save(s, "write", false, problems);
    saved &= save(s, "output", false, problems);
    return interruption ? (tb_exit)(128 + interruption)
           : !saved     ? TB_EXIT_BAD_INPUT
           : answered   ? TB_EXIT_OK
                        : TB_EXIT_CHECK_FAILED;
}

static bool prepare(tuner *s, const tb_setup *setup, double *start, tb_problems *problems) {
    const tb_node *node = tb_lookup(setup->scene->document, "tune");
    const char *results = tb_option_value(s->arguments, "output"),
               *scene = tb_option_value(s->arguments, "write");
    if (!node || tb_is_null(node))
        return tb_error(
            problems, TB_NOWHERE,
            "'%s' has no 'tune' block; add one such as tune: {vary: {mu: [0, 1]}, minimize: miss}",
            setup->scene->path);
    if (results && scene && tb_equal(results, scene))
        return tb_error(problems, TB_NOWHERE, "-o and --write name the same file");
    if (tb_option_value(s->arguments, "shard"))
        return tb_error(problems, TB_NOWHERE, "tune cannot be sharded: each generation waits for the last");
    if (!tb_read_tuning(setup->scene, node, &s->tuning, problems) ||
        !tb_whole_option(s->arguments, "budget", 1, 1000000, &s->tuning.budget, problems))
        return false;
    tb_starting_values(&s->tuning, start, problems);
    return save(s, "write", true, problems) && save(s, "output", true, problems) &&
           tb_scorer_start(&s->scorer, start) && split_variants(s, problems);
}

static tb_exit tune(tb_arguments *arguments, tb_problems *problems) {
    int format = tb_json_option(arguments, problems);
    tb_setup setup;
    if (!tb_set_up(&setup, arguments->operands.items[0], arguments, problems) || format < 0) {
        tb_setup_free(&setup);
        return TB_EXIT_BAD_INPUT;
    }
    tuner s = {.arguments = arguments, .json = format == 1, .quiet = setup.quiet};
    s.job = (tb_tuning_job){.original = setup.scene,
                            .request = setup.request,
                            .tuning = &s.tuning,
                            .engine = setup.engine,
                            .threads = setup.threads,
                            .fail_fast = setup.fail_fast,
                            .interrupted = &interruption,
                            .problems = problems};
    s.scorer.job = &s.job;
    double start[TB_MOST_VARIED_KEYS];
    tb_exit status =
        prepare(&s, &setup, start, problems) ? search_and_report(&s, start, problems) : TB_EXIT_BAD_INPUT;
    tb_history_free(&s.search.history);
    tb_scorer_free(&s.scorer);
    free(s.fitted.ranges.items);
    free(s.held_out.ranges.items);
    tb_setup_free(&setup);
    return status;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "Save every candidate, as results"},
    {"write", 0, "FILE", "Save the best values, as a scene that extends this one"},
    {"holdout", 0, "PART", "Fit without a share or a list of variants, then score on it"},
    {"budget", 0, "N", "The most candidates to try, in place of the scene's"},
    {"format", 0, "FORMAT", "table (default) or json"},
    {0},
};

const tb_command TB_TUNE_COMMAND = {
    .name = "tune",
    .operands = "SCENE",
    .summary = "Find the values that best meet a scene's 'tune' block.",
    .details = "It prints the best values, and the range of each over which the objective stays\n"
               "near its best. --set on a varied key gives its starting point. Ctrl-C ends the\n"
               "search with the best so far.\n\n"
               "  tumble tune fit.yaml --holdout 0.25 --write fitted.yaml -o search.h5",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = tune,
};
