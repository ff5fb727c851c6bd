#include "analysis/run/outcome.h"

enum { FAILURES_KEPT = 5 };

tb_outcome tb_make_outcome(const tb_scene *scene) {
    const tb_measures *measures = &scene->measures;
    tb_outcome outcome = {.scene = scene};
    outcome.metrics = tb_arena_take(&outcome.arena, (size_t)measures->metrics.count, sizeof *outcome.metrics);
    outcome.statistics =
        tb_arena_take(&outcome.arena, (size_t)measures->statistics.count, sizeof *outcome.statistics);
    outcome.overall = tb_arena_take(&outcome.arena, (size_t)measures->overall.count, sizeof *outcome.overall);
    return outcome;
}

void tb_outcome_free(tb_outcome *outcome) {
    for (int i = 0; i < outcome->scene->measures.statistics.count; i++)
        free(outcome->statistics[i].values.items);
    tb_arena_free(&outcome->arena);
}

static void note_failure(tb_outcome *outcome, long variant, const char *message) {
    tb_text text = {0};
    tb_describe_variant(&outcome->scene->sweep, variant, &text);
    const char *line = tb_format(&outcome->arena, "%s: %s", text.items, message);
    TB_ARENA_PUSH(&outcome->arena, outcome->first_failures, line);
    free(text.items);
}

void tb_outcome_add_member(tb_outcome *outcome, const tb_piece *piece, int member) {
    const tb_measures *measures = &outcome->scene->measures;
    outcome->statuses[piece->statuses[member]]++;
    if (piece->statuses[member] != TB_OK && outcome->first_failures.count < FAILURES_KEPT)
        note_failure(outcome, piece->variants[member], piece->messages[member].items);
    for (int i = 0; i < measures->metrics.count; i++)
        tb_moments_add(&outcome->metrics[i],
                       *tb_piece_values(piece, piece->layout->first_metric + i, member));
    for (int i = 0; i < measures->statistics.count; i++) {
        tb_statistic_state *state = &outcome->statistics[i];
        double value = piece->figures[(ptrdiff_t)member * measures->statistics.count + i];
        tb_moments_add(&state->moments, value);
        state->true_count += tb_is_true(value);
        if (measures->statistics.items[i].kind == TB_QUANTILE && !isnan(value))
            TB_PUSH(state->values, value);
    }
}

void tb_outcome_add(tb_outcome *outcome, const tb_piece *piece) {
    outcome->dropped_rows += piece->dropped_rows;
    for (int member = 0; member < piece->count; member++)
        tb_outcome_add_member(outcome, piece, member);
}

static double statistic_value(const tb_statistic *statistic, tb_statistic_state *state) {
    const tb_moments *moments = &state->moments;
    switch (statistic->kind) {
    case TB_SHARE:
        return (double)state->true_count / (double)(moments->count + moments->missing);
    case TB_AVERAGE_OF:
        return tb_mean(moments);
    case TB_LOWEST_OF:
        return moments->count ? moments->least : NAN;
    case TB_HIGHEST_OF:
        return moments->count ? moments->greatest : NAN;
    case TB_DEVIATION:
        return tb_deviation(moments);
    default:
        return tb_quantile(state->values.items, state->values.count, statistic->fraction);
    }
}

void tb_outcome_finish(tb_outcome *outcome, tb_problems *problems) {
    const tb_measures *measures = &outcome->scene->measures;
    tb_machine machine = {
        .width = 1,
        .variables = tb_arena_take(&outcome->arena, (size_t)outcome->scene->variables, sizeof(double))};
    for (int i = 0; i < measures->statistics.count; i++) {
        const tb_statistic *statistic = &measures->statistics.items[i];
        long missing = outcome->statistics[i].moments.missing;
        machine.variables[statistic->variable] = statistic_value(statistic, &outcome->statistics[i]);
        if (missing && statistic->kind != TB_SHARE)
            tb_report(problems, TB_WARNING, TB_NOWHERE, "%s leaves out %ld variant%s whose value is NaN",
                      statistic->subject, missing, missing == 1 ? "" : "s");
    }
    for (int i = 0; i < measures->overall.count; i++) {
        double value = *tb_machine_run(&machine, &measures->overall.items[i].program);
        outcome->overall[i] = machine.variables[measures->overall.items[i].variable] =
            isnan(value) ? NAN : value;
    }
    for (int i = 0; i < measures->expectations.count; i++) {
        const tb_expectation *expectation = &measures->expectations.items[i];
        if (expectation->overall && !tb_is_true(*tb_machine_run(&machine, &expectation->condition)))
            TB_ARENA_PUSH(&outcome->arena, outcome->false_overall, expectation->text);
    }
    if (outcome->dropped_rows)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "measured: %ld row%s after the end of the run, and dropped from the comparison",
                  outcome->dropped_rows, outcome->dropped_rows == 1 ? " is" : "s are");
    tb_machine_free(&machine);
}

bool tb_outcome_passed(const tb_outcome *outcome) {
    return !outcome->statuses[TB_EXPECTATION_FALSE] && !outcome->statuses[TB_FAILED] &&
           !outcome->false_overall.count;
}
