#include "analysis/verify/drift.h"

#include "io/scene/verification.h"

enum { MOST_LISTED = 8 };

typedef struct {
    const tb_scene *scene;
    const tb_baseline *old, *fresh;
    tb_verdicts *verdicts;
    bool tolerant, whole;
    int metrics_compared, metrics_moved;
} drift;

// A change in one figure of one row.
typedef struct {
    double before, after, size;
    const char *figure;
    const tb_baseline_row *row;
} move;

static const tb_baseline_row *old_row(const drift *d, const tb_baseline_row *row) {
    return &d->old->rows.items[row->first / d->old->fold];
}

static const char *describe_row(const drift *d, const tb_baseline_row *row) {
    if (row->last > row->first)
        return tb_format(&d->verdicts->arena, "variants %ld-%ld", row->first, row->last);
    tb_text text = {0};
    tb_describe_variant(&d->scene->sweep, row->first, &text);
    const char *kept = tb_format(&d->verdicts->arena, "%s", text.items);
    free(text.items);
    return kept;
}

static void explain_inputs(const drift *d) {
    tb_arena arena = {0};
    tb_facts facts =
        tb_list_facts(&arena, d->scene->document, &d->scene->inputs, (tb_fact_filter){d->old->levels, true});
    tb_changed_facts changes = tb_compare_facts(&arena, &d->old->facts, &facts);
    for (int i = 0; i < changes.count && i < MOST_LISTED; i++) {
        tb_explain(d->verdicts, "input %s", tb_describe_change(&arena, &changes.items[i]));
        tb_blame(d->verdicts, changes.items[i].where);
    }
    if (changes.count > MOST_LISTED)
        tb_explain(d->verdicts, "and %d more inputs", changes.count - MOST_LISTED);
    tb_arena_free(&arena);
}

// Returns whether the trails differ.
static bool explain_departure(const drift *d) {
    int mark = 0, before = d->old->trail.count, now = d->fresh->trail.count;
    while (mark < before && mark < now && d->old->trail.items[mark] == d->fresh->trail.items[mark])
        mark++;
    if (mark == before && mark == now)
        return false;
    long last = mark * d->old->stride, first = mark ? last - d->old->stride + 1 : 0;
    double rate = d->scene->extent.highest_rate;
    const char *at_rate =
        d->scene->sweep.variants > 1 ? tb_format(&d->verdicts->arena, " at %g Hz", rate) : "";
    if (first == last)
        tb_explain(d->verdicts, "the run first leaves the baseline at step %ld (t = %.6g s%s)", last,
                   (double)last / rate, at_rate);
    else
        tb_explain(d->verdicts,
                   "the run first leaves the baseline within steps %ld to %ld (t = %.6g to %.6g s%s)", first,
                   last, (double)first / rate, (double)last / rate, at_rate);
    return true;
}

// Returns whether any differs.
static bool explain_hashes(const drift *d) {
    const tb_baseline_row *first = NULL;
    tb_text others = {0};
    int count = 0;
    tb_append(&others, "", 0);
    for (int i = 0; i < d->fresh->rows.count; i++) {
        const tb_baseline_row *row = &d->fresh->rows.items[i];
        if (row->hash == old_row(d, row)->hash)
            continue;
        if (count && count < MOST_LISTED)
            tb_appendf(&others, row->last > row->first ? ", %ld-%ld" : ", %ld", row->first, row->last);
        first = count++ ? first : row;
    }
    if (first)
        tb_explain(d->verdicts, "the hash differs in %d of %d %s: %s%s%s", count, d->fresh->rows.count,
                   d->old->fold > 1 ? "ranges" : "variants", describe_row(d, first), others.items,
                   count > MOST_LISTED ? ", ..." : "");
    free(others.items);
    return first;
}

// Keeps the largest move that is past what is allowed. Returns whether this one is.
static bool weigh(move *largest, move candidate, double allowed) {
    if (candidate.before == candidate.after || (isnan(candidate.before) && isnan(candidate.after)))
        return false;
    candidate.size = fabs(candidate.after - candidate.before);
    if (isfinite(candidate.size) && candidate.size <= allowed)
        return false;
    candidate.size = isnan(candidate.size) ? INFINITY : candidate.size;
    *largest = candidate.size > largest->size ? candidate : *largest;
    return true;
}

// If every variant is within the tolerance, then so are these figures of their range.
static bool weigh_row(move *largest, const tb_baseline_row *row, tb_folded_metric before,
                      tb_folded_metric after, tb_tolerance_spec tolerance) {
    double allowed = tolerance.atol + tolerance.rtol * tb_max(fabs(before.least), fabs(before.greatest));
    allowed = isfinite(allowed) ? allowed : tolerance.atol;
    if (row->first == row->last)
        return weigh(largest, (move){before.mean, after.mean, 0, "", row}, allowed);
    int moved = weigh(largest, (move){before.least, after.least, 0, "the least of ", row}, allowed);
    moved += weigh(largest, (move){before.greatest, after.greatest, 0, "the greatest of ", row}, allowed);
    moved += weigh(largest, (move){before.mean, after.mean, 0, "the mean of ", row}, allowed);
    return moved + weigh(largest, (move){before.missing, after.missing, 0, "the count of NaN in ", row}, 0);
}

// Finds a metric or an overall figure in the baseline. Returns -1 if it is not to be compared, or cannot be.
static int look_up(drift *d, const tb_names *names, const char *name, tb_tolerance_spec *tolerance) {
    *tolerance = (tb_tolerance_spec){0};
    if (d->tolerant && !tb_find_tolerance(d->scene, name, tolerance))
        return -1;
    int index = tb_find_name(names, name);
    d->metrics_compared++;
    if (index < 0 && d->metrics_moved++ < MOST_LISTED)
        tb_explain(d->verdicts, "'%s' is not in the baseline", name);
    return index;
}

static void compare_metric(drift *d, int metric) {
    const char *name = d->fresh->metrics.list.items[metric];
    tb_tolerance_spec tolerance;
    int old = look_up(d, &d->old->metrics, name, &tolerance), count = 0;
    move largest = {0};
    for (int i = 0; old >= 0 && i < d->fresh->rows.count; i++) {
        const tb_baseline_row *row = &d->fresh->rows.items[i];
        count += weigh_row(&largest, row, old_row(d, row)->metrics[old], row->metrics[metric], tolerance);
    }
    if (!largest.row || d->metrics_moved++ >= MOST_LISTED)
        return;
    tb_explain(d->verdicts, "metric %s moved in %d of %d %s, most in %s%s: %s -> %s (%+.3g)", name, count,
               d->fresh->rows.count, d->old->fold > 1 ? "ranges" : "variants", largest.figure,
               describe_row(d, largest.row), tb_exact_number(largest.before).text,
               tb_exact_number(largest.after).text, largest.after - largest.before);
    tb_blame(d->verdicts, tb_key_location(tb_lookup(tb_lookup(d->scene->document, "metrics"), name)
                                              ? tb_lookup(tb_lookup(d->scene->document, "metrics"), name)
                                              : d->scene->document));
}

static void compare_overall(drift *d, int figure) {
    const char *name = d->fresh->overall.list.items[figure];
    tb_tolerance_spec tolerance;
    int old = look_up(d, &d->old->overall, name, &tolerance);
    if (old < 0)
        return;
    double before = d->old->overall_values.items[old], after = d->fresh->overall_values.items[figure];
    if (weigh(&(move){0}, (move){.before = before, .after = after},
              tolerance.atol + tolerance.rtol * fabs(before)) &&
        d->metrics_moved++ < MOST_LISTED)
        tb_explain(d->verdicts, "overall %s moved: %s -> %s (%+.3g)", name, tb_exact_number(before).text,
                   tb_exact_number(after).text, after - before);
}

static void compare_metrics(drift *d) {
    for (int i = 0; i < d->fresh->metrics.list.count; i++)
        compare_metric(d, i);
    for (int i = 0; d->whole && i < d->fresh->overall.list.count; i++)
        compare_overall(d, i);
    if (d->metrics_moved > MOST_LISTED)
        tb_explain(d->verdicts, "and %d more metrics", d->metrics_moved - MOST_LISTED);
}

static void conclude_tolerant(drift *d, bool same_inputs) {
    int all = d->fresh->metrics.list.count + (d->whole ? d->fresh->overall.list.count : 0);
    compare_metrics(d);
    if (d->metrics_moved)
        tb_conclude(d->verdicts, TB_CHECK_FAILED, "%s, and %d of %d metrics moved past their tolerance",
                    same_inputs ? "the simulation changed" : "the inputs changed", d->metrics_moved,
                    d->metrics_compared);
    else
        tb_conclude(d->verdicts, d->metrics_compared ? TB_CHECK_PASSED : TB_CHECK_SKIPPED,
                    "%d of %d metrics have a tolerance, and are within it%s", d->metrics_compared, all,
                    same_inputs ? "" : ", though the inputs changed");
}

static void conclude_exact(drift *d, bool same_inputs) {
    bool moved = d->whole && explain_departure(d);
    moved |= explain_hashes(d);
    if (moved && !d->whole)
        tb_explain(d->verdicts, "verify the whole sweep to learn the step");
    compare_metrics(d);
    moved |= d->metrics_moved > 0;
    if (moved && same_inputs && !tb_equal(d->old->version, d->fresh->version))
        tb_explain(d->verdicts, "the baseline is from tumble %s, and this is %s", d->old->version,
                   d->fresh->version);
    if (!same_inputs)
        tb_conclude(d->verdicts, TB_CHECK_FAILED, "the inputs changed, %s",
                    moved ? "and the results with them" : "though the results are the same");
    else if (moved)
        tb_conclude(d->verdicts, TB_CHECK_FAILED,
                    "the simulation changed: the same inputs give other results");
    else
        tb_conclude(d->verdicts, TB_CHECK_PASSED, "the same inputs, hashes and metrics");
}

void tb_check_drift(const tb_scene *scene, const tb_baseline *old, const tb_baseline *fresh,
                    tb_verdicts *verdicts) {
    drift d = {scene, old, fresh, verdicts, tb_has_tolerances(scene), fresh->rows.count == old->rows.count,
               0,     0};
    bool same_inputs = old->digest == fresh->digest;
    if (!same_inputs)
        explain_inputs(&d);
    if (old->variants != fresh->variants)
        tb_conclude(verdicts, TB_CHECK_FAILED,
                    "the inputs changed: the sweep has %ld variants, and the baseline %ld", fresh->variants,
                    old->variants);
    else if (d.tolerant)
        conclude_tolerant(&d, same_inputs);
    else
        conclude_exact(&d, same_inputs);
}
