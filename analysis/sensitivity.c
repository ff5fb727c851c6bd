#include "analysis/sensitivity.h"

#include "analysis/statistics.h"
#include "io/scene/document.h"
#include "sim/base/vector.h"

// ---- The factors ----

// Sets a key's value in each row; for words, their numbers. Returns whether it has more than one value.
static bool read_factor(tb_sensitivity *analysis, tb_factor *factor, const double *variants, double *values) {
    const tb_sweep_column *column = factor->column;
    tb_arena arena = {0};
    tb_names words = {0};
    bool varies = false;
    for (long row = 0; row < analysis->results->variants; row++) {
        long variant = (long)variants[row];
        const tb_node *node =
            column->kind == TB_CHOICES ? column->nodes[tb_row_of(&analysis->sweep, column, variant)] : NULL;
        values[row] = column->kind == TB_CHOICES
                          ? tb_add_name(&arena, &words, node ? tb_node_text(&arena, node) : "")
                          : tb_swept_number(&analysis->sweep, column, variant);
        varies |= values[row] != values[0];
    }
    factor->words = words.list.count;
    tb_arena_free(&arena);
    return varies;
}

// A label only names its row. Other columns that vary share the credit for their block.
static void find_factors(tb_sensitivity *analysis, const double *variants) {
    const tb_sweep *sweep = &analysis->sweep;
    long rows = analysis->results->variants;
    int *in_block = tb_arena_take(&analysis->arena, (size_t)sweep->blocks.count, sizeof *in_block);
    for (int i = 0; i < sweep->columns.count; i++) {
        tb_factor factor = {.column = &sweep->columns.items[i]};
        if (factor.column->kind == TB_LABELS || !read_factor(analysis, &factor, variants, analysis->values))
            continue;
        in_block[factor.column->block]++;
        TB_ARENA_PUSH(&analysis->arena, analysis->factors, factor);
    }
    for (int i = 0; i < analysis->factors.count; i++) {
        tb_factor *factor = &analysis->factors.items[i];
        const tb_sampled_key *sampled = factor->column->sampled;
        factor->method = !analysis->whole                                   ? TB_BY_RANK_CORRELATION
                         : sampled && sampled->method == TB_SALTELLI        ? TB_BY_SOBOL_INDICES
                         : !sampled && in_block[factor->column->block] == 1 ? TB_BY_VARIANCE_SHARES
                                                                            : TB_BY_RANK_CORRELATION;
        if (factor->method != TB_BY_RANK_CORRELATION)
            continue;
        factor->ranks = tb_arena_take(&analysis->arena, (size_t)rows, sizeof(float));
        read_factor(analysis, factor, variants, analysis->values);
        if (!factor->words)
            tb_rank_values(analysis->values, rows, factor->ranks);
        for (long row = 0; factor->words && row < rows; row++)
            factor->ranks[row] = (float)analysis->values[row];
        if (!analysis->ranks)
            analysis->ranks = tb_arena_take(&analysis->arena, (size_t)rows, sizeof(float));
    }
}

static bool read_sweep(tb_sensitivity *analysis, tb_problems *problems) {
    tb_inputs inputs = {0};
    tb_problems found = {0}; // its notes were given when the scene was run
    tb_node *document = tb_read_document(&analysis->arena, &inputs,
                                         &(tb_scene_request){.path = analysis->results->path}, &found);
    if (document)
        analysis->sweep = tb_read_sweep(&analysis->arena, &inputs, document, &(int){1}, &found);
    bool read = !found.errors;
    tb_problems_free(&found);
    return read || tb_error(problems, TB_NOWHERE, "'%s' is damaged: its sweep cannot be read",
                            analysis->results->path);
}

bool tb_open_sensitivity(tb_sensitivity *analysis, const tb_results *results, tb_problems *problems) {
    *analysis = (tb_sensitivity){.results = results};
    size_t rows = (size_t)results->variants;
    double *variants = tb_allocate(rows, sizeof *variants);
    bool read = read_sweep(analysis, problems) &&
                tb_read_numbers(results, 0, 0, results->variants, variants, problems);
    analysis->whole = results->variants == analysis->sweep.variants;
    for (size_t row = 0; read && row < rows; row++) {
        analysis->whole &= variants[row] == (double)row;
        if (!(variants[row] >= 0 && variants[row] < (double)analysis->sweep.variants))
            read = tb_error(problems, TB_NOWHERE, "'%s' is damaged: its sweep has no variant %.0f",
                            results->path, variants[row]);
    }
    analysis->values = tb_arena_take(&analysis->arena, rows, sizeof(double));
    if (read)
        find_factors(analysis, variants);
    free(variants);
    analysis->effects = tb_arena_take(&analysis->arena, (size_t)analysis->factors.count, sizeof(tb_effect));
    return read &&
           (analysis->factors.count ||
            tb_error(problems, TB_NOWHERE,
                     "nothing varies in '%s'; run the scene with a sweep, as with --sweep", results->path));
}

void tb_sensitivity_free(tb_sensitivity *analysis) {
    tb_arena_free(&analysis->arena);
}

// ---- The effects ----

// The sweep as one block sees it: the other blocks make `lines`, along each of which only this one changes.
typedef struct {
    const double *values;
    long rows, stride, lines;
} block_view;

static double value_at(const block_view *view, long line, long row) {
    return view->values[(line / view->stride * view->rows + row) * view->stride + line % view->stride];
}

// The sum of squares between groups, about a grand mean of 0. Sets *used to how many are not empty.
static double squares_between(const tb_moments *groups, long count, double *used) {
    double squares = 0;
    *used = 0;
    for (long i = 0; i < count; i++) {
        squares += groups[i].count ? groups[i].sum * groups[i].sum / (double)groups[i].count : 0;
        *used += groups[i].count > 0;
    }
    return squares;
}

static void find_variance_shares(const tb_sensitivity *analysis, const block_view *view, tb_effect *effect) {
    double squares = analysis->variance * (double)(analysis->results->variants - analysis->missing);
    double between = 0, within = 0;
    bool compared = false;
    for (long row = 0; row < view->rows; row++) {
        tb_moments level = {0};
        for (long line = 0; line < view->lines; line++)
            tb_moments_add(&level, value_at(view, line, row));
        between += squares_between(&level, 1, &(double){0});
    }
    for (long line = 0; line < view->lines; line++) {
        tb_moments along = {0};
        for (long row = 0; row < view->rows; row++)
            tb_moments_add(&along, value_at(view, line, row));
        within += along.squares;
        compared |= along.count > 1;
    }
    effect->first = within > 0 || !compared ? between / squares : 0;
    effect->total = compared ? within / squares : NAN;
}

typedef struct {
    double first, total, variance;
} sobol_terms;

// One point's terms in the estimators of Saltelli et al. (2010) and Jansen (1999). They are NaN if one of its
// variants is. The first-order term takes means over the other blocks, to leave out interactions with them.
static sobol_terms terms_at(const block_view *view, const tb_sampled_key *key, long point) {
    long row = point * (key->keys + 2);
    double lines = (double)view->lines, second = 0, change = 0;
    sobol_terms terms = {0};
    for (long line = 0; line < view->lines; line++) {
        double a = value_at(view, line, row), mixed = value_at(view, line, row + 1 + key->place),
               b = value_at(view, line, row + 1 + key->keys);
        second += b / lines;
        change += (mixed - a) / lines;
        terms.total += (mixed - a) * (mixed - a) / (2 * lines);
        terms.variance += (a * a + b * b) / (2 * lines);
    }
    terms.first = second * change;
    return terms;
}

// The intervals are those of a ratio of two means over independent points. Sobol points do better than that.
static void find_sobol_indices(const block_view *view, const tb_sampled_key *key, tb_effect *effect) {
    sobol_terms sums = {0};
    double points = 0, first_squares = 0, total_squares = 0;
    for (long point = 0; point < key->count; point++) {
        sobol_terms terms = terms_at(view, key, point);
        if (isnan(terms.first))
            continue;
        sums =
            (sobol_terms){sums.first + terms.first, sums.total + terms.total, sums.variance + terms.variance};
        points++;
    }
    effect->first = sums.first / sums.variance + 0.0;
    effect->total = sums.total / sums.variance;
    for (long point = 0; point < key->count; point++) {
        sobol_terms terms = terms_at(view, key, point);
        double first = terms.first - effect->first * terms.variance,
               total = terms.total - effect->total * terms.variance;
        first_squares += isnan(terms.first) ? 0 : first * first;
        total_squares += isnan(terms.first) ? 0 : total * total;
    }
    effect->first_margin = TB_NORMAL_95 * sqrt(first_squares * points / (points - 1)) / sums.variance;
    effect->total_margin = TB_NORMAL_95 * sqrt(total_squares * points / (points - 1)) / sums.variance;
}

static double correlation(const float *a, const float *b, long rows) {
    tb_moments first = {0}, second = {0}, difference = {0};
    for (long row = 0; row < rows; row++) {
        if (isnan(b[row]))
            continue;
        tb_moments_add(&first, a[row]);
        tb_moments_add(&second, b[row]);
        tb_moments_add(&difference, (double)a[row] - b[row]);
    }
    return (first.squares + second.squares - difference.squares) / (2 * sqrt(first.squares * second.squares));
}

// Cuts a key's values into bins, and gives the share of the variance that lies between them: of the metric,
// or of its distance from its mean. Sets *used to how many bins are not empty.
static double share_between_bins(const tb_sensitivity *analysis, const tb_factor *factor, bool of_spread,
                                 double *used) {
    long rows = analysis->results->variants;
    long bins =
        factor->words ? factor->words : (long)tb_clamp(sqrt((double)(rows - analysis->missing)), 2, 100);
    tb_moments *groups = tb_allocate((size_t)bins, sizeof *groups), all = {0};
    for (long row = 0; row < rows; row++) {
        double bin = factor->words ? factor->ranks[row] : factor->ranks[row] * (double)bins / (double)rows;
        double value = of_spread ? fabs(analysis->values[row]) : analysis->values[row];
        tb_moments_add(&groups[(long)tb_min(bin, (double)bins - 1)], value);
        tb_moments_add(&all, value);
    }
    double between = squares_between(groups, bins, used) - all.sum * tb_mean(&all);
    free(groups);
    return all.squares > 1e-12 * analysis->variance * (double)all.count ? between / all.squares : 0;
}

// A correlation misses an effect that rises and then falls, which bins of the metric show; and one that only
// acts through other keys, which bins of its spread show. Chance alone puts some variance between bins.
static void find_rank_effect(const tb_sensitivity *analysis, const tb_factor *factor, tb_effect *effect) {
    long rows = analysis->results->variants;
    double count = (double)(rows - analysis->missing), used = 0;
    double share = share_between_bins(analysis, factor, false, &used),
           spread = share_between_bins(analysis, factor, true, &used);
    double chance = (used - 1) / (count - 1), noise = sqrt(2 * (used - 1)) / (count - 1);
    effect->first = chance < 1 ? tb_max((share - chance) / (1 - chance), 0) : NAN;
    effect->correlation =
        factor->words || !analysis->ranks ? NAN : correlation(factor->ranks, analysis->ranks, rows);
    bool seen = tb_max(share, spread) > chance + 4 * noise || fabs(effect->correlation) * sqrt(count - 1) > 3;
    effect->influence = seen ? TB_SOME_EFFECT : count < 20 ? TB_UNKNOWN_EFFECT : TB_NO_EFFECT_SEEN;
}

static tb_effect find_effect(const tb_sensitivity *analysis, const tb_factor *factor) {
    tb_effect effect = {NAN, NAN, NAN, NAN, NAN, TB_UNKNOWN_EFFECT};
    if (analysis->results->variants - analysis->missing < 2)
        return effect;
    if (analysis->variance == 0)
        return (tb_effect){0, 0, NAN, NAN, NAN, TB_NO_EFFECT};
    if (factor->method == TB_BY_RANK_CORRELATION) {
        find_rank_effect(analysis, factor, &effect);
        return effect;
    }
    const tb_sweep_block *block = &analysis->sweep.blocks.items[factor->column->block];
    block_view view = {analysis->values, block->rows, block->stride, analysis->sweep.variants / block->rows};
    if (factor->method == TB_BY_SOBOL_INDICES)
        find_sobol_indices(&view, factor->column->sampled, &effect);
    else
        find_variance_shares(analysis, &view, &effect);
    if (!isnan(effect.total)) // the lower threshold is about what rounding in the engine comes to
        effect.influence = effect.total < 1e-8   ? TB_NO_EFFECT
                           : effect.total < 0.01 ? TB_LITTLE_EFFECT
                                                 : TB_SOME_EFFECT;
    return effect;
}

bool tb_find_effects(tb_sensitivity *analysis, int column, tb_problems *problems) {
    long rows = analysis->results->variants;
    double *values = analysis->values;
    if (!tb_read_numbers(analysis->results, column, 0, rows, values, problems))
        return false;
    tb_moments moments = {0};
    for (long row = 0; row < rows; row++)
        tb_moments_add(&moments, values[row] = isfinite(values[row]) ? values[row] : NAN);
    if (analysis->ranks)
        tb_rank_values(values, rows, analysis->ranks);
    for (long row = 0; row < rows; row++)
        values[row] -= moments.running_mean;
    analysis->missing = moments.missing;
    analysis->variance = moments.squares / (double)moments.count;
    for (int i = 0; i < analysis->factors.count; i++)
        analysis->effects[i] = find_effect(analysis, &analysis->factors.items[i]);
    return true;
}
