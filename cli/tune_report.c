#include "cli/tune_report.h"

#include "analysis/tune/firmness.h"
#include "cli/formats.h"

#include <stdio.h>

static const char *const FIXEDNESS[] = {"well fixed", "weakly fixed", "not fixed", "fixed only jointly"};

int tb_count_failed_candidates(const tb_history *history) {
    int count = 0;
    for (int i = 0; i < history->scores.count; i++)
        count += history->scores.items[i].lost > 0;
    return count;
}

static const char *shown_unit(const char *unit) {
    return tb_equal(unit, "1") ? "" : unit;
}

static void print_keys(const tb_optimiser *search, double margin) {
    const tb_history *history = &search->history;
    tb_grid grid = {.columns = search->probed ? 6 : 4, .left = 1U | 1U << 2 | 1U << 5};
    const char *headers[] = {"key", "best", "unit", "bounds", "near the best", ""};
    for (int i = 0; i < grid.columns; i++)
        tb_add_cell(&grid, "%s", headers[i]);
    for (int k = 0; k < history->tuning->keys.count; k++) {
        const tb_varied_key *key = &history->tuning->keys.items[k];
        tb_firmness firmness = tb_firmness_of(history, k, margin);
        tb_add_cell(&grid, "%s", key->name);
        tb_add_cell(&grid, "%.6g", tb_values_of(history, history->best)[k]);
        tb_add_cell(&grid, "%s", shown_unit(key->unit));
        tb_add_cell(&grid, "%.6g to %.6g", key->low, key->high);
        if (!search->probed)
            continue;
        tb_add_cell(&grid, "%.4g to %.4g", firmness.low, firmness.high);
        tb_add_cell(&grid, "%s", firmness.bound ? "on a bound" : FIXEDNESS[firmness.fixedness]);
    }
    tb_print_grid(&grid);
}

static void print_verdicts(const tb_optimiser *search, double margin) {
    const tb_history *history = &search->history;
    if (search->probed)
        printf("\nNear the best, the objective is within %.3g of it.\n", margin);
    for (int k = 0; k < history->tuning->keys.count; k++) {
        const char *name = history->tuning->keys.items[k].name;
        tb_firmness firmness = tb_firmness_of(history, k, margin);
        if (firmness.bound)
            printf("The best %s lies on its %s bound; a better one may lie beyond.\n", name,
                   firmness.bound < 0 ? "lower" : "upper");
        if (search->probed && firmness.fixedness == TB_NOT_FIXED)
            printf("The objective does not fix %s: almost any value within its bounds does as well.\n", name);
        else if (search->probed && firmness.fixedness == TB_JOINTLY_FIXED)
            printf("The objective fixes %s only jointly: other keys can make up for a large change in it.\n",
                   name);
        else if (search->probed && firmness.fixedness == TB_WEAKLY_FIXED)
            printf("The objective fixes %s only weakly: anything from %.4g to %.4g does about as well.\n",
                   name, firmness.low, firmness.high);
    }
}

void tb_print_tuning_table(const tb_tuning_report *report) {
    const tb_optimiser *search = report->search;
    const tb_history *history = &search->history;
    const tb_scorer *scorer = search->scorer;
    const tb_metric *figures = scorer->scene->measures.overall.items;
    int count = history->scores.count, failed = tb_count_failed_candidates(history);
    printf("%s %d candidate%s on %ld variant%s in %.2f s: %d generation%s, %d restart%s, %d failed%s\n\n",
           report->interrupted ? "Interrupted. The best so far of" : "Tried", count, tb_plural(count),
           search->variants->count, tb_plural(search->variants->count), report->seconds, search->generations,
           tb_plural(search->generations), search->restarts, tb_plural(search->restarts), failed,
           search->settled ? "; two runs agree on the best" : "");
    double margin = tb_near_margin(history);
    print_keys(search, margin);
    const char *unit = shown_unit(figures[scorer->goal.objective].unit);
    printf("\nobjective = %.6g%s%s, from %.6g at the start\n", history->scores.items[history->best].objective,
           *unit ? " " : "", unit, history->scores.items[0].objective);
    if (report->held_out)
        printf("holdout = %.6g%s%s, on %ld variant%s not fitted\n", report->holdout.objective,
               *unit ? " " : "", unit, report->held_out, tb_plural(report->held_out));
    for (int i = 0; i < scorer->goal.objective; i++) {
        unit = shown_unit(figures[i].unit);
        printf("overall %s = %.6g%s%s\n", figures[i].name, scorer->overall.items[i], *unit ? " " : "", unit);
    }
    print_verdicts(search, margin);
}

static void print_json_firmness(const tb_optimiser *search) {
    const tb_history *history = &search->history;
    double margin = tb_near_margin(history);
    tb_print_json_field(",\n  ", "near", search->probed ? margin : NAN);
    fputs(",\n  \"keys\": {", stdout);
    for (int k = 0; k < history->tuning->keys.count; k++) {
        tb_firmness firmness = tb_firmness_of(history, k, margin);
        tb_print_json_key(k ? ",\n    " : "\n    ", history->tuning->keys.items[k].name);
        tb_print_json_field("{", "low", search->probed ? firmness.low : NAN);
        tb_print_json_field(", ", "high", search->probed ? firmness.high : NAN);
        printf(", \"verdict\": \"%s\", \"bound\": %s}",
               search->probed ? FIXEDNESS[firmness.fixedness] : "unknown",
               firmness.bound < 0 ? "\"lower\""
               : firmness.bound   ? "\"upper\""
                                  : "null");
    }
    fputs("\n  }", stdout);
}

void tb_print_tuning_json(const tb_tuning_report *report) {
    const tb_optimiser *search = report->search;
    const tb_history *history = &search->history;
    const tb_score *best = &history->scores.items[history->best];
    fputs("{\n  \"best\": {", stdout);
    for (int k = 0; k < history->tuning->keys.count; k++)
        tb_print_json_field(k ? ", " : "", history->tuning->keys.items[k].name,
                            tb_values_of(history, history->best)[k]);
    tb_print_json_field("},\n  ", "objective", best->objective);
    tb_print_json_field(",\n  ", "start_objective", history->scores.items[0].objective);
    printf(",\n  \"evaluations\": %d,\n  \"failed\": %d,\n  \"generations\": %d,\n  \"restarts\": %d,\n"
           "  \"feasible\": %s,\n  \"interrupted\": %s",
           history->scores.count, tb_count_failed_candidates(history), search->generations, search->restarts,
           best->unmet || !isfinite(best->objective) ? "false" : "true",
           report->interrupted ? "true" : "false");
    if (report->held_out) {
        tb_print_json_field(",\n  \"holdout\": {", "objective", report->holdout.objective);
        printf(", \"variants\": %ld}", report->held_out);
    }
    print_json_firmness(search);
    fputs(",\n  \"overall\": {", stdout);
    for (int i = 0; i < search->scorer->goal.objective; i++)
        tb_print_json_field(i ? ", " : "", search->scorer->scene->measures.overall.items[i].name,
                            search->scorer->overall.items[i]);
    puts("}\n}");
}
