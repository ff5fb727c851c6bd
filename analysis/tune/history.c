#include "analysis/tune/history.h"

#include "sim/base/elementary.h"

void tb_history_free(tb_history *history) {
    free(history->scores.items);
    free(history->values.items);
    free(history->metrics.items);
}

static int compare_numbers(double a, double b) {
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

int tb_compare_scores(const tb_tuning *tuning, const tb_score *a, const tb_score *b) {
    double sign = tuning->maximize ? -1 : 1;
    double pairs[][2] = {{(double)a->lost, (double)b->lost},
                         {a->shortfall, b->shortfall},
                         {a->unmet, b->unmet},
                         {sign * a->objective, sign * b->objective}};
    int order = 0;
    for (int i = 0; i < TB_COUNT(pairs) && !order; i++)
        order = compare_numbers(pairs[i][0], pairs[i][1]);
    return order;
}

typedef struct {
    const tb_tuning *tuning;
    const tb_score *score;
    int number;
} entrant;

static int compare_entrants(const void *first, const void *second) {
    const entrant *a = first, *b = second;
    int order = tb_compare_scores(a->tuning, a->score, b->score);
    return order ? order : a->number - b->number;
}

void tb_rank_candidates(const tb_history *history, int first, int count, int *order) {
    entrant *entrants = tb_allocate((size_t)count, sizeof *entrants);
    for (int i = 0; i < count; i++)
        entrants[i] = (entrant){history->tuning, &history->scores.items[first + i], i};
    qsort(entrants, (size_t)count, sizeof *entrants, compare_entrants);
    for (int i = 0; i < count; i++)
        order[i] = entrants[i].number;
    free(entrants);
}

double tb_excess(const tb_history *history, int candidate) {
    const tb_score *score = &history->scores.items[candidate], *best = &history->scores.items[history->best];
    double excess = fabs(score->objective - best->objective);
    return score->unmet || score->lost > best->lost || isnan(excess) ? INFINITY : excess;
}

// Each whole number has the half on either side of it, so that the ends are as likely as the rest.
static void find_ends(const tb_varied_key *key, double *low, double *high) {
    *low = key->low - 0.5 * key->integer;
    *high = key->high + 0.5 * key->integer;
}

double tb_value_at(const tb_varied_key *key, double share) {
    double low = 0, high = 0;
    find_ends(key, &low, &high);
    double value = share >= 1         ? high
                   : key->logarithmic ? low * tb_exp(share * tb_log(high / low))
                                      : low + share * (high - low);
    return tb_clamp(key->integer ? round(value) : value, key->low, key->high) + 0.0;
}

double tb_share_of(const tb_varied_key *key, double value) {
    double low = 0, high = 0;
    find_ends(key, &low, &high);
    return tb_clamp(
        key->logarithmic ? tb_log(value / low) / tb_log(high / low) : (value - low) / (high - low), 0, 1);
}
