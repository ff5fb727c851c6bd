#include "analysis/tune/candidates.h"

#include "analysis/run/outcome.h"
#include "analysis/run/runner.h"
#include "io/scene/builder.h"

#include <string.h>

void tb_select_range(tb_selection *selection, long first, long last) {
    int count = selection->ranges.count;
    if (count && selection->ranges.items[count - 1].last + 1 == first)
        selection->ranges.items[count - 1].last = last;
    else
        TB_PUSH(selection->ranges, (tb_variant_range){first, last, selection->count});
    selection->count += last - first + 1;
}

void tb_sweep_candidates(tb_arena *arena, tb_node *document, const tb_tuning *tuning, const double *values,
                         int count, bool slowest) {
    tb_node *block = tb_new_node(arena, TB_MAP, document->where);
    tb_node *zip = tb_put(arena, block, "zip", tb_new_node(arena, TB_MAP, document->where));
    for (int k = 0; k < tuning->keys.count; k++) {
        const tb_varied_key *key = &tuning->keys.items[k];
        tb_leave_sweep(arena, document, key->path);
        tb_node *list = tb_put(arena, zip, key->path, tb_new_node(arena, TB_LIST, key->where));
        for (long row = 0; row < count; row++) {
            const char *text =
                tb_format(arena, "%s", tb_exact_number(values[row * tuning->keys.count + k]).text);
            TB_ARENA_PUSH(arena, list->children, tb_new_scalar(arena, text, key->where));
        }
    }
    tb_node *blocks = tb_lookup(document, "sweep");
    TB_ARENA_PUSH(arena, blocks->children, block);
    for (int i = blocks->children.count - 1; slowest && i >= 0; i--)
        blocks->children.items[i] = i ? blocks->children.items[i - 1] : block;
    tb_put(arena, document, "record", tb_new_scalar(arena, "false", document->where));
    tb_remove(document, "expect");
    tb_remove(document, "verify");
}

static void amend(void *context, tb_arena *arena, tb_node *document) {
    const tb_scorer *scorer = context;
    int keys = scorer->job->tuning->keys.count;
    double *values = tb_arena_take(arena, (size_t)scorer->rows * (size_t)keys, sizeof *values);
    for (int i = 0; i < scorer->rows * keys; i++)
        values[i] = scorer->anchors.items[i % scorer->anchors.count];
    tb_sweep_candidates(arena, document, scorer->job->tuning, values, scorer->rows, true);
    tb_remove(document, "overall");
    tb_remove(document, "tune");
}

static void pass_on_errors(const tb_problems *from, tb_problems *to) {
    for (int i = 0; i < from->list.count; i++)
        if (from->list.items[i].severity == TB_ERROR)
            tb_error(to, TB_NOWHERE, "tune: %s", from->list.items[i].message);
    to->system_failed |= from->system_failed;
}

// Loading the original has already given the warnings.
static bool load(tb_scorer *scorer, int rows) {
    const tb_tuning_job *job = scorer->job;
    int anchors = scorer->anchors.count / job->tuning->keys.count;
    tb_scene_request request = job->request;
    request.amend = amend;
    request.context = scorer;
    scorer->rows = rows > anchors ? rows : anchors;
    tb_problems found = {0};
    tb_scene_free(scorer->scene);
    if ((scorer->scene = tb_load_scene(&request, &found))) {
        scorer->goal =
            tb_add_goal(scorer->scene, job->tuning, tb_lookup(job->original->document, "overall"), &found);
        scorer->variants = scorer->scene->sweep.variants / scorer->rows;
    }
    bool loaded = !found.errors;
    pass_on_errors(&found, job->problems);
    tb_problems_free(&found);
    return loaded;
}

static void add_anchor(tb_scorer *scorer, const double *values) {
    for (int k = 0; k < scorer->job->tuning->keys.count; k++)
        TB_PUSH(scorer->anchors, values[k]);
}

bool tb_scorer_start(tb_scorer *scorer, const double *values) {
    add_anchor(scorer, values);
    return load(scorer, 1);
}

void tb_scorer_free(tb_scorer *scorer) {
    tb_scene_free(scorer->scene);
    free(scorer->anchors.items);
    free(scorer->overall.items);
    tb_arena_free(&scorer->arena);
}

// The block's columns come first, in the order of the keys.
static void set_candidates(tb_scorer *scorer, const double *values, int count) {
    int keys = scorer->job->tuning->keys.count;
    for (int k = 0; k < keys; k++)
        for (long row = 0; row < count; row++)
            ((double *)scorer->scene->sweep.columns.items[k].numbers)[row] = values[row * keys + k];
}

// Whether the scene has room for the variant that was just built, and took nothing for a constant that this
// variant changes.
static bool is_covered(const tb_scene *scene, const tb_builder *builder) {
    bool covered =
        builder->shapes <= scene->extent.most_shapes && builder->present <= scene->extent.most_present;
    for (int i = 0; i < scene->groups.count; i++)
        covered &= builder->copies[i] <= scene->groups.items[i].range.count;
    for (int i = 0; i < scene->reported.count + 2; i++) {
        int variable = i < 2 ? TB_SEED + i : scene->reported.items[i - 2].variable;
        double now = builder->machine.variables[variable], first = scene->extent.first_values[variable];
        covered &=
            !variable || scene->extent.varies[variable] || now == first || (isnan(now) && isnan(first));
    }
    return covered;
}

static void note_failure(tb_scorer *scorer, const char *message) {
    if (!scorer->failure)
        scorer->failure = tb_format(&scorer->arena, "%s", message);
}

// Builds every candidate's variants, to find those that are valid. Returns the first of them that the scene
// does not cover, or -1.
static int vet(tb_scorer *scorer, int count, bool *valid) {
    tb_problems found = {0};
    tb_builder builder = tb_make_builder(scorer->scene, scorer->failure ? NULL : &found);
    tb_model model = {0};
    int outgrown = -1;
    for (int row = 0; row < count && outgrown < 0; row++) {
        bool covered = valid[row] = builder.counting = true;
        for (long variant = 0; variant < scorer->variants && valid[row]; variant++) {
            valid[row] = tb_build_model(&builder, row * scorer->variants + variant, &model);
            covered &= is_covered(scorer->scene, &builder);
        }
        builder.counting = false; // what names a body, as a joint does, is only built once there is room
        for (long variant = 0;
             scorer->scene->has_references && covered && valid[row] && variant < scorer->variants; variant++)
            valid[row] = tb_build_model(&builder, row * scorer->variants + variant, &model);
        outgrown = valid[row] && !covered ? row : -1;
    }
    for (int i = 0; i < found.list.count; i++)
        if (found.list.items[i].severity == TB_ERROR)
            note_failure(scorer, found.list.items[i].message);
    tb_model_free(&model);
    tb_builder_free(&builder);
    tb_problems_free(&found);
    return outgrown;
}

typedef struct {
    tb_scorer *scorer;
    tb_history *history;
    const double *values;
    long each; // variants that a candidate runs
    int generation, recorded;
    long taken; // of the candidate that is due
    tb_outcome outcome;
} batch;

static tb_score score_of(const batch *b) {
    const tb_goal *goal = &b->scorer->goal;
    const tb_outcome *outcome = &b->outcome;
    tb_score score = {.objective = outcome->overall[goal->objective], .lost = outcome->statuses[TB_FAILED]};
    if (goal->averaged >= 0 && outcome->statistics[goal->averaged].moments.missing > score.lost)
        score.lost = outcome->statistics[goal->averaged].moments.missing;
    if (!isfinite(score.objective))
        score.lost = b->each;
    for (int i = goal->first_condition; i < outcome->scene->measures.overall.count; i += 2) {
        double met = outcome->overall[i], distance = outcome->overall[i + 1];
        if (met >= 1)
            continue;
        score.first_unmet = score.unmet++ ? score.first_unmet : (i - goal->first_condition) / 2;
        score.shortfall += isnan(distance) ? INFINITY : distance > 0 ? distance : 1 - (met > 0 ? met : 0);
    }
    return score;
}

// Adds the candidate that is due to the history, with the outcome as it stands.
static void record(batch *b, tb_score score) {
    tb_history *history = b->history;
    const tb_measures *measures = &b->scorer->scene->measures;
    int keys = history->tuning->keys.count;
    score.generation = b->generation;
    TB_PUSH(history->scores, score);
    for (int k = 0; k < keys; k++)
        TB_PUSH(history->values, b->values[b->recorded * keys + k]);
    for (int i = 0; i < measures->metrics.count; i++)
        TB_PUSH(history->metrics, score.invalid ? NAN : tb_mean(&b->outcome.metrics[i]));
    b->recorded++;
    if (history->scores.count > 1 &&
        tb_compare_scores(history->tuning, &score, &history->scores.items[history->best]) >= 0)
        return;
    history->best = history->scores.count - 1;
    b->scorer->overall.count = 0;
    for (int i = 0; i < measures->overall.count; i++)
        TB_PUSH(b->scorer->overall, score.invalid ? NAN : b->outcome.overall[i]);
}

static void record_invalid_before(batch *b, long row) {
    while (b->recorded < row)
        record(b, (tb_score){.objective = NAN, .lost = b->each + 1, .invalid = true});
}

static bool take_piece(void *context, tb_piece *piece) {
    batch *b = context;
    b->scorer->dropped_rows += piece->dropped_rows;
    for (int member = 0; member < piece->count; member++) {
        record_invalid_before(b, piece->variants[member] / b->scorer->variants);
        tb_outcome_add_member(&b->outcome, piece, member);
        if ((b->scorer->failed_fast = b->scorer->job->fail_fast && b->outcome.first_failures.count))
            return tb_error(b->scorer->job->problems, TB_NOWHERE, "%s", b->outcome.first_failures.items[0]);
        if (++b->taken < b->each)
            continue;
        tb_problems unheard = {0};
        tb_outcome_finish(&b->outcome, &unheard);
        tb_problems_free(&unheard);
        if (b->outcome.first_failures.count)
            note_failure(b->scorer, b->outcome.first_failures.items[0]);
        record(b, score_of(b));
        tb_outcome_free(&b->outcome);
        b->outcome = tb_make_outcome(b->scorer->scene);
        b->taken = 0;
    }
    return !*b->scorer->job->interrupted;
}

static bool make_ready(tb_scorer *scorer, const double *values, int count, bool *valid) {
    if (count > scorer->rows && !load(scorer, count))
        return false;
    for (;;) {
        set_candidates(scorer, values, count);
        long outgrown = vet(scorer, count, valid);
        if (outgrown < 0)
            return true;
        add_anchor(scorer, values + outgrown * scorer->job->tuning->keys.count);
        if (!load(scorer, scorer->rows))
            return false;
    }
}

static bool simulate(batch *b, const tb_selection *selection) {
    const tb_tuning_job *job = b->scorer->job;
    tb_layout layout = tb_plan_layout(b->scorer->scene, selection->count);
    b->outcome = tb_make_outcome(b->scorer->scene);
    bool whole = tb_run_sweep(&(tb_run){.layout = &layout,
                                        .selection = selection,
                                        .engine = job->engine,
                                        .threads = job->threads,
                                        .spool_folder = ".",
                                        .take = take_piece,
                                        .context = b});
    tb_outcome_free(&b->outcome);
    tb_layout_free(&layout);
    return whole;
}

bool tb_score_candidates(tb_scorer *scorer, const double *values, int count, const tb_selection *variants,
                         int generation, tb_history *history) {
    bool *valid = tb_allocate((size_t)count, sizeof *valid);
    bool going = !*scorer->job->interrupted && make_ready(scorer, values, count, valid);
    tb_selection selection = {0};
    for (long row = 0; going && row < count; row++)
        for (int i = 0; valid[row] && i < variants->ranges.count; i++)
            tb_select_range(&selection, row * scorer->variants + variants->ranges.items[i].first,
                            row * scorer->variants + variants->ranges.items[i].last);
    batch b = {.scorer = scorer,
               .history = history,
               .values = values,
               .each = variants->count,
               .generation = generation};
    if ((going = going && (!selection.count || simulate(&b, &selection))))
        record_invalid_before(&b, count);
    free(selection.ranges.items);
    free(valid);
    return going;
}
