#include "analysis/diff/account.h"

#include <math.h>

enum { MOST_LISTED = 40 };

static const char *describe_place(tb_arena *arena, const tb_spot *spot) {
    if (spot->variants[0] < 0)
        return "the whole sweep";
    const char *text = tb_format(arena, "variant %ld", spot->variants[0]);
    if (spot->variants[1] != spot->variants[0])
        text = tb_format(arena, "%s (%ld in B)", text, spot->variants[1]);
    if (!isnan(spot->time))
        text = tb_format(arena, "%s, t = %.6g s", text, spot->time);
    return spot->label ? tb_format(arena, "%s, %s '%s'", text, spot->axis, spot->label) : text;
}

const char *tb_describe_spot(tb_arena *arena, const tb_changed_quantity *quantity, const tb_spot *spot) {
    return tb_format(arena, "%s, %s%s%s: %s -> %s", describe_place(arena, spot), quantity->path,
                     spot->component ? "." : "", spot->component ? spot->component : "", spot->texts[0],
                     spot->texts[1]);
}

static void account_for_scene(const tb_diff *diff, tb_verdicts *verdicts) {
    int count = diff->scene.count;
    for (int i = 0; i < count && i < MOST_LISTED; i++)
        tb_explain(verdicts, "%s", tb_describe_change(&verdicts->arena, &diff->scene.items[i]));
    if (!tb_equal(diff->versions[0], diff->versions[1]))
        tb_explain(verdicts, "written by tumble %s and %s", diff->versions[0], diff->versions[1]);
    if (count)
        tb_conclude(verdicts, TB_CHECK_NOTED, "%d input%s", count, count > 1 ? "s differ" : " differs");
    else
        tb_conclude(verdicts, TB_CHECK_PASSED, "the same inputs");
}

static void account_for_variants(const tb_diff *diff, tb_verdicts *verdicts) {
    for (int side = 0; side < 2; side++)
        if (diff->unmatched[side])
            tb_explain(verdicts, "%ld only in %c, from variant %ld", diff->unmatched[side], "AB"[side],
                       diff -> first_unmatched[side]);
    tb_conclude(
        verdicts, diff->unmatched[0] || diff->unmatched[1] ? TB_CHECK_FAILED : TB_CHECK_PASSED,
        "%ld matched%s", diff->matched,
        diff->by_number ? tb_format(&verdicts->arena, ", %ld of them by number alone", diff->by_number) : "");
}

static void account_for_structure(const tb_diff *diff, tb_verdicts *verdicts) {
    int count = diff->structure.count;
    for (int i = 0; i < count && i < MOST_LISTED; i++)
        tb_explain(verdicts, "%s", diff->structure.items[i]);
    tb_conclude(verdicts, count ? TB_CHECK_FAILED : TB_CHECK_PASSED, "%s",
                count ? "the files do not hold the same things" : "both hold the same things");
}

static void explain_quantity(const tb_changed_quantity *q, tb_verdicts *verdicts) {
    const char *place = describe_place(&verdicts->arena, &q->worst), *s = q->count > 1 ? "s" : "";
    bool has_unit = *q->unit && !tb_equal(q->unit, "1");
    if (isfinite(q->largest))
        tb_explain(verdicts, "%-28s %ld value%s, by up to %.3g%s%s (%s -> %s) in %s", q->path, q->count, s,
                   q->largest, has_unit ? " " : "", has_unit ? q->unit : "", q->worst.texts[0],
                   q->worst.texts[1], place);
    else
        tb_explain(verdicts, "%-28s %ld value%s, such as %s -> %s in %s", q->path, q->count, s,
                   q->worst.texts[0], q->worst.texts[1], place);
}

static void account_for_quantities(const tb_diff *diff, bool metrics, const char *same,
                                   tb_verdicts *verdicts) {
    int count = 0;
    for (int i = 0; i < diff->quantities.count; i++) {
        const tb_changed_quantity *quantity = &diff->quantities.items[i];
        if ((quantity->kind == TB_SUMMARY) == metrics && count++ < MOST_LISTED)
            explain_quantity(quantity, verdicts);
    }
    if (count > MOST_LISTED)
        tb_explain(verdicts, "and %d more, which --format json lists", count - MOST_LISTED);
    const tb_changed_quantity *first = tb_first_divergence(diff);
    if (!count)
        tb_conclude(verdicts, TB_CHECK_PASSED, "%s", same);
    else if ((first->kind == TB_SUMMARY) == metrics)
        tb_conclude(verdicts, TB_CHECK_FAILED, "first difference: %s",
                    tb_describe_spot(&verdicts->arena, first, &first->first));
    else
        tb_conclude(verdicts, TB_CHECK_FAILED, "%d differ%s", count, count > 1 ? "" : "s");
}

static void account_for_rows(const tb_diff *diff, tb_verdicts *verdicts) {
    long totals[2] = {0, 0};
    for (int i = 0; i < 2 * diff->tables.count; i++) {
        const tb_changed_rows *rows = &diff->tables.items[i / 2];
        int side = i % 2;
        totals[side] += rows->counts[side];
        if (rows->counts[side])
            tb_explain(verdicts, "%s: %ld %s, first in %s%s%s", rows->table, rows->counts[side],
                       side ? "gained" : "lost", describe_place(&verdicts->arena, &rows->first[side]),
                       *rows->first[side].texts[side] ? ": " : "", rows->first[side].texts[side]);
    }
    if (diff->tables.count)
        tb_conclude(verdicts, TB_CHECK_FAILED, "%ld gained, %ld lost", totals[1], totals[0]);
    else
        tb_conclude(verdicts, TB_CHECK_PASSED, "none gained or lost");
}

void tb_account_for_diff(const tb_diff_request *request, const tb_diff *diff, tb_verdicts *verdicts) {
    const char *subject = tb_format(&verdicts->arena, "A = %s, B = %s", request->paths[0], request->paths[1]),
               *same = request->atol > 0 || request->rtol > 0 ? "within the tolerance" : "identical";
    int first = verdicts->list.count;
    tb_open_verdict(verdicts, subject, "scene");
    account_for_scene(diff, verdicts);
    tb_open_verdict(verdicts, subject, "variants");
    account_for_variants(diff, verdicts);
    tb_open_verdict(verdicts, subject, "datasets");
    account_for_structure(diff, verdicts);
    tb_open_verdict(verdicts, subject, "state");
    account_for_quantities(diff, false, same, verdicts);
    tb_open_verdict(verdicts, subject, "metrics");
    account_for_quantities(diff, true, same, verdicts);
    tb_open_verdict(verdicts, subject, "rows");
    account_for_rows(diff, verdicts);
    for (int i = first; i < verdicts->list.count; i++)
        verdicts->list.items[i]->file = tb_format(&verdicts->arena, "%s", request->paths[1]);
}
