// tumble analyze convergence
#include "analysis/convergence.h"
#include "cli/analyze.h"
#include "cli/console.h"
#include "cli/formats.h"
#include "cli/setup.h"

#include <string.h>

static const char *const VERDICTS[] = {"converged", "unconverged", "chaotic", "undefined"};

// Returns false after an error.
static bool read_list(tb_arguments *arguments, const char *name, bool whole, tb_doubles *numbers,
                      tb_problems *problems) {
    const char *text = tb_option_value(arguments, name);
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        double value = 0;
        if (!tb_constant_of(tb_arena_text(&arguments->arena, at, strcspn(at, ",")), &value,
                            &(tb_dimension){0}) ||
            !(value > 0 && value < 1e9) || (whole && value != floor(value)))
            return tb_error(problems, TB_NOWHERE, "--%s takes %snumbers above 0, such as %s, not '%s'", name,
                            whole ? "whole " : "", whole ? "2,4,8" : "60,120,240", text);
        TB_ARENA_PUSH(&arguments->arena, *numbers, value);
    }
    return true;
}

static bool plan(tb_convergence *study, tb_arguments *arguments, tb_problems *problems) {
    tb_doubles rates = {0}, substeps = {0};
    if (!read_list(arguments, "rates", false, &rates, problems) ||
        !read_list(arguments, "substeps", true, &substeps, problems) ||
        !tb_limit_option(arguments, "tolerance", &study->tolerance, problems) ||
        !tb_limit_option(arguments, "atol", &study->least_difference, problems))
        return false;
    if (tb_option_value(arguments, "shard"))
        return tb_error(problems, TB_NOWHERE,
                        "this analysis cannot be sharded; choose variants with --variants");
    tb_resolution own = tb_own_resolution(study);
    bool free_hand = !rates.count && !substeps.count;
    for (int i = 0, count = rates.count ? 0 : free_hand ? 4 : 1; i < count; i++)
        TB_ARENA_PUSH(&arguments->arena, rates, own.rate * (1 << i));
    double usual[] = {own.substeps, ceil(own.substeps / 2.0), 2.0 * own.substeps};
    for (int i = 0, count = substeps.count ? 0 : free_hand ? TB_COUNT(usual) : 1; i < count; i++)
        TB_ARENA_PUSH(&arguments->arena, substeps, usual[i]);
    for (int i = 0; i < rates.count * substeps.count; i++)
        tb_add_resolution(study, rates.items[i / substeps.count], (int)substeps.items[i % substeps.count]);
    return study->resolutions.count > 1 ||
           tb_error(problems, TB_NOWHERE,
                    "there is nothing to compare; give two --rates or two --substeps, or more");
}

static void print_costs(const tb_convergence *study) {
    static const char *const HEADERS[] = {"rate", "substeps", "CPU s", "energy error", "penetration m"};
    tb_grid grid = {.columns = TB_COUNT(HEADERS) + study->answers.count + 1};
    for (int i = 0; i < grid.columns; i++)
        tb_add_cell(&grid, "%s",
                    i < TB_COUNT(HEADERS)  ? HEADERS[i]
                    : i < grid.columns - 1 ? study->answers.items[i - TB_COUNT(HEADERS)].name
                                           : "");
    for (int i = 0; i < study->resolutions.count; i++) {
        const tb_resolution *run = &study->resolutions.items[i];
        bool finest = i == study->resolutions.count - 1;
        tb_add_cell(&grid, "%.6g", run->rate);
        tb_add_cell(&grid, "%d", run->substeps);
        tb_add_cell(&grid, "%.3f", run->cpu_seconds);
        tb_add_cell(&grid, "%.2g", run->energy_error);
        tb_add_cell(&grid, "%.2g", run->penetration);
        for (int k = 0; k < study->answers.count; k++)
            tb_add_cell(&grid,
                        finest || isnan(run->distances[k]) ? "-"
                        : run->distances[k] < 0.1          ? "%.2g%%"
                                                           : "%.0f%%",
                        100 * run->distances[k]);
        if (run->failed)
            tb_add_cell(&grid, "%ld failed", run->failed);
        else
            tb_add_cell(&grid, "%s", finest ? "finest" : run->within ? "within" : "");
    }
    puts("Each metric's distance from the finest run: the RMS difference over the RMS value.\n");
    tb_print_grid(&grid);
}

static void print_verdict(const tb_convergence *study, int index) {
    const tb_answer *answer = &study->answers.items[index];
    double distance = 100 * answer->distance;
    printf("%s is %s: ", answer->name, VERDICTS[answer->verdict]);
    if (answer->verdict == TB_CONVERGED)
        printf("the last refinement moves it by %.3g%%.\n", distance);
    else if (answer->verdict == TB_UNCONVERGED)
        printf("the last refinement moves it by %.3g%%, so it depends on the step.\n", distance);
    else if (answer->verdict == TB_UNDEFINED)
        puts("it is NaN in every variant.");
    else
        printf(
            "a nudge of one part in a million moves it by %.3g%%. %s\n", 100 * study->nudged.distances[index],
            answer->mean_agrees ? "Its mean over the variants holds." : "Use statistics of many variants.");
}

static void print_table(const tb_convergence *study) {
    print_costs(study);
    putchar('\n');
    for (int i = 0; i < study->answers.count; i++)
        print_verdict(study, i);
    tb_resolution own = tb_own_resolution(study);
    putchar('\n');
    for (int i = 0; i < study->resolutions.count - 1; i++) {
        const tb_resolution *run = &study->resolutions.items[i];
        if (run->rate == own.rate && run->substeps == own.substeps)
            printf("The scene's own rate %.6g with %d substep%s is %swithin %.3g%%.\n", own.rate,
                   own.substeps, tb_plural(own.substeps), run->within ? "" : "not ", 100 * study->tolerance);
    }
    if (study->cheapest < 0) {
        printf("No cheaper run than the finest is within %.3g%%.\n", 100 * study->tolerance);
        return;
    }
    const tb_resolution *cheapest = &study->resolutions.items[study->cheapest];
    printf("The cheapest within %.3g%%: --set world.rate=%s --set world.substeps=%d\n",
           100 * study->tolerance, tb_exact_number(cheapest->rate).text, cheapest->substeps);
}

static void print_json_run(const tb_convergence *study, const tb_resolution *run) {
    tb_print_json_field("{", "rate", run->rate);
    printf(", \"substeps\": %d, \"failed\": %ld, \"within\": %s", run->substeps, run->failed,
           run->within ? "true" : "false");
    tb_print_json_field(", ", "cpu_seconds", run->cpu_seconds);
    tb_print_json_field(", ", "energy_error", run->energy_error);
    tb_print_json_field(", ", "penetration", run->penetration);
    for (int k = 0; k < study->answers.count; k++)
        tb_print_json_field(k ? ", " : ", \"distance\": {", study->answers.items[k].name, run->distances[k]);
    for (int k = 0; k < study->answers.count; k++)
        tb_print_json_field(k ? ", " : "}, \"mean\": {", study->answers.items[k].name,
                            tb_mean(&run->values[k]));
    fputs("}}", stdout);
}

static void print_json(const tb_convergence *study) {
    tb_print_json_field("{\n  ", "tolerance", study->tolerance);
    for (int i = 0; i < study->resolutions.count; i++) {
        fputs(i ? ",\n    " : ",\n  \"runs\": [\n    ", stdout);
        print_json_run(study, &study->resolutions.items[i]);
    }
    for (int k = 0; k < study->answers.count; k++) {
        tb_print_json_key(k ? ",\n    " : "\n  ],\n  \"metrics\": {\n    ", study->answers.items[k].name);
        printf("{\"verdict\": \"%s\"", VERDICTS[study->answers.items[k].verdict]);
        tb_print_json_field(", ", "nudge", study->nudged.distances[k]);
        putchar('}');
    }
    fputs("\n  },\n  \"cheapest\": ", stdout);
    if (study->cheapest < 0)
        fputs("null", stdout);
    else
        print_json_run(study, &study->resolutions.items[study->cheapest]);
    puts("\n}");
}

static void show_progress(void *context, double done) {
    tb_show_progress(context, done);
}

tb_exit tb_analyze_convergence(tb_arguments *arguments, bool json, tb_problems *problems) {
    tb_setup setup;
    bool done = tb_set_up(&setup, arguments->operands.items[1], arguments, problems);
    tb_progress progress = tb_start_progress((double)setup.selection.count, setup.quiet);
    tb_convergence study = {
        .original = setup.scene,
        .request = setup.request,
        .selection = &setup.selection,
        .engine = setup.engine,
        .threads = setup.threads,
        .fail_fast = setup.fail_fast,
        .tolerance = 0.01,
        .least_difference = 1e-6,
        .progress = show_progress,
        .context = &progress,
    };
    done = done && plan(&study, arguments, problems) && tb_study_convergence(&study, problems);
    tb_end_progress(&progress);
    if (done && (json || !setup.quiet))
        (json ? print_json : print_table)(&study);
    long failed = 0;
    for (int i = 0; done && i < study.resolutions.count; i++)
        failed += study.resolutions.items[i].failed;
    if (failed)
        tb_error(problems, TB_NOWHERE, "%ld run%s of a variant failed, and the figures leave them out",
                 failed, tb_plural(failed));
    tb_exit status = failed || study.failed_fast ? TB_EXIT_CHECK_FAILED
                     : done                      ? TB_EXIT_OK
                                                 : TB_EXIT_BAD_INPUT;
    tb_convergence_free(&study);
    tb_setup_free(&setup);
    return status;
}
