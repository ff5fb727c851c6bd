#include "analysis/verify/verify.h"

#include "analysis/verify/drift.h"
#include "analysis/verify/matrix.h"
#include "io/scene/verification.h"

// These keep a baseline small enough to review. Tolerances are checked less closely in a folded row, so
// those baselines fold later.
enum { MOST_FACTS = 200, MOST_MARKS = 2048, MOST_ROWS = 256, MOST_TOLERANT_ROWS = 4096, FOLDED_ROWS = 64 };

static void describe_inputs(const tb_scene *scene, tb_baseline *baseline) {
    enum { DEEPEST_FOLDED = 3 };
    for (baseline->levels = TB_ALL_LEVELS;;) {
        baseline->facts = tb_list_facts(&baseline->arena, scene->document, &scene->inputs,
                                        (tb_fact_filter){baseline->levels, true});
        if (baseline->levels == TB_ALL_LEVELS)
            baseline->digest = tb_digest_facts(&baseline->facts);
        if (baseline->facts.values.count <= MOST_FACTS || baseline->levels == 1)
            return;
        baseline->levels = baseline->levels > DEEPEST_FOLDED ? DEEPEST_FOLDED : baseline->levels - 1;
    }
}

static void copy_names(tb_arena *arena, tb_names *to, const tb_names *from) {
    for (int i = 0; i < from->list.count; i++)
        tb_add_name(arena, to, tb_format(arena, "%s", from->list.items[i]));
}

static tb_baseline plan_baseline(const tb_scene *scene) {
    long variants = scene->sweep.variants;
    bool folded = variants > (tb_has_tolerances(scene) ? MOST_TOLERANT_ROWS : MOST_ROWS);
    tb_baseline baseline = {
        .version = TB_VERSION,
        .variants = variants,
        .fold = folded ? (variants - 1) / FOLDED_ROWS + 1 : 1,
        .stride =
            (long)tb_min(scene->extent.latest_end * scene->extent.highest_rate, TB_MOST_STEPS) / MOST_MARKS +
            1,
    };
    describe_inputs(scene, &baseline);
    copy_names(&baseline.arena, &baseline.metrics, &scene->measures.metric_names);
    copy_names(&baseline.arena, &baseline.overall, &scene->measures.overall_names);
    return baseline;
}

// A folded row can only be compared whole, so the selection grows to the rows that it touches.
static tb_selection whole_rows(const tb_selection *selection, const tb_baseline *baseline) {
    tb_selection rows = {0};
    long next = 0, fold = baseline->fold;
    for (int i = 0; i < selection->ranges.count; i++) {
        tb_variant_range range = selection->ranges.items[i];
        long first = range.first / fold * fold, end = (range.last / fold + 1) * fold;
        first = first > next ? first : next;
        next = end < baseline->variants ? end : baseline->variants;
        if (first < next)
            TB_PUSH(rows.ranges, (tb_variant_range){first, next - 1, rows.count});
        rows.count += next - first;
    }
    return rows;
}

static void check_expectations(const tb_outcome *outcome, bool whole, tb_verdicts *verdicts) {
    const tb_scene *scene = outcome->scene;
    long failed = outcome->statuses[TB_FAILED], untrue = outcome->statuses[TB_EXPECTATION_FALSE],
         all = failed + untrue + outcome->statuses[TB_OK];
    int overall = whole ? outcome->false_overall.count : 0, count = scene->measures.expectations.count;
    const tb_node *expect = tb_lookup(scene->document, "expect");
    tb_open_verdict(verdicts, scene->path, "expectations");
    for (int i = 0; i < outcome->first_failures.count; i++)
        tb_explain(verdicts, "%s", outcome->first_failures.items[i]);
    for (int i = 0; i < overall; i++)
        tb_explain(verdicts, "overall expectation is false: %s", outcome->false_overall.items[i]);
    if (expect && !failed)
        tb_blame(verdicts, tb_key_location(expect));
    if (failed)
        tb_conclude(verdicts, TB_CHECK_FAILED, "the simulation failed in %ld of %ld variants", failed, all);
    else if (untrue)
        tb_conclude(verdicts, TB_CHECK_FAILED, "an expectation is false in %ld of %ld variants", untrue, all);
    else if (overall)
        tb_conclude(verdicts, TB_CHECK_FAILED, "an expectation on the whole sweep is false");
    else if (!count)
        tb_conclude(verdicts, TB_CHECK_PASSED, "the scene has none, and no variant failed");
    else
        tb_conclude(verdicts, TB_CHECK_PASSED, "%s in %ld variant%s%s", count > 1 ? "all hold" : "it holds",
                    all, all > 1 ? "s" : "",
                    !whole && scene->measures.overall.count ? "; overall figures need the whole sweep" : "");
}

static void check_baseline(const tb_verification *request, const tb_baseline *fresh, tb_verdicts *verdicts) {
    const tb_scene *scene = request->layout->scene;
    const tb_baseline *old = request->baseline;
    tb_verdict *verdict = tb_open_verdict(verdicts, scene->path, "baseline");
    if (!old)
        tb_conclude(verdicts, TB_CHECK_FAILED, "the baseline '%s' is missing", request->baseline_path);
    else if (old->variants == fresh->variants && (old->fold != fresh->fold || old->stride != fresh->stride))
        tb_conclude(verdicts, TB_CHECK_FAILED, "the baseline has another layout");
    else
        tb_check_drift(scene, old, fresh, verdicts);
    if (verdict->result == TB_CHECK_FAILED && !request->updating)
        tb_explain(verdicts, "%s, run 'tumble verify --update' and commit '%s'",
                   old ? "if this is intended" : "to make it", request->baseline_path);
}

void tb_verify(const tb_verification *request, tb_verdicts *verdicts, tb_baseline *fresh,
               tb_problems *problems) {
    const tb_scene *scene = request->layout->scene;
    *fresh = plan_baseline(scene);
    if (request->baseline && request->baseline->variants == fresh->variants && !request->updating) {
        fresh->fold = request->baseline->fold;
        fresh->stride = request->baseline->stride;
    }
    tb_selection selection = whole_rows(request->selection, fresh);
    tb_verification widened = *request;
    widened.selection = &selection;
    bool whole = selection.count == fresh->variants;
    tb_reference reference = {.request = &widened,
                              .outcome = tb_make_outcome(scene),
                              .work = (double)selection.count + tb_matrix_work(&widened)};
    tb_run_reference(&reference, fresh);
    tb_outcome_finish(&reference.outcome, problems);
    for (int i = 0; i < fresh->overall.list.count; i++)
        TB_ARENA_PUSH(&fresh->arena, fresh->overall_values, reference.outcome.overall[i]);
    tb_check_matrix(&reference, verdicts, problems);
    check_expectations(&reference.outcome, whole, verdicts);
    check_baseline(request, fresh, verdicts);
    tb_outcome_free(&reference.outcome);
    free(reference.witnesses.items);
    free(selection.ranges.items);
}
