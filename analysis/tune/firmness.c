#include "analysis/tune/firmness.h"

#include "analysis/statistics.h"
#include "sim/base/elementary.h"

double tb_typical_excess(const tb_history *history) {
    tb_doubles excesses = {0};
    for (int i = 0; i < history->scores.count && history->scores.items[i].generation == 0; i++) {
        double excess =
            fabs(history->scores.items[i].objective - history->scores.items[history->best].objective);
        if (isfinite(excess))
            TB_PUSH(excesses, excess);
    }
    double median = excesses.count ? tb_quantile(excesses.items, excesses.count, 0.5) : 0;
    free(excesses.items);
    return median;
}

// 5% of the best suits an error that cannot be fitted away. It is too much where the objective has a large
// constant part, and too little where a perfect fit brings it to 0.
double tb_near_margin(const tb_history *history) {
    double typical = tb_typical_excess(history), best = history->scores.items[history->best].objective;
    return isnan(history->tuning->near) ? tb_clamp(0.05 * fabs(best), 1e-4 * typical, 0.05 * typical)
                                        : history->tuning->near;
}

static double share_in(const tb_history *history, int candidate, int key) {
    return tb_share_of(&history->tuning->keys.items[key], tb_values_of(history, candidate)[key]);
}

// The near candidate that goes furthest along a key, upwards if `side` is 1 and downwards if it is -1.
static int furthest_near(const tb_history *history, int key, int side, double margin) {
    int furthest = history->best;
    for (int i = 0; i < history->scores.count; i++)
        if (tb_excess(history, i) <= margin &&
            side * tb_values_of(history, i)[key] > side * tb_values_of(history, furthest)[key])
            furthest = i;
    return furthest;
}

tb_firmness tb_firmness_of(const tb_history *history, int key, double margin) {
    const tb_varied_key *varied = &history->tuning->keys.items[key];
    tb_firmness firmness = {.low = tb_values_of(history, furthest_near(history, key, -1, margin))[key],
                            .high = tb_values_of(history, furthest_near(history, key, 1, margin))[key]};
    double lowest = tb_share_of(varied, varied->low), highest = tb_share_of(varied, varied->high);
    double width =
        (tb_share_of(varied, firmness.high) - tb_share_of(varied, firmness.low)) / (highest - lowest);
    double best = share_in(history, history->best, key);
    firmness.fixedness = width >= 0.9 ? TB_NOT_FIXED : width >= 0.2 ? TB_WEAKLY_FIXED : TB_WELL_FIXED;
    if (firmness.fixedness != TB_NOT_FIXED)
        firmness.bound = (highest - best < 1e-3) - (best - lowest < 1e-3);
    return firmness;
}

// How the other keys move with this one among the leading candidates. Where only a combination of keys is
// fixed, this is the direction of the valley, along which a probe stays near the best.
static void find_valley(const tb_history *history, const int *order, int key, double *slopes) {
    int keys = history->tuning->keys.count, leaders = history->scores.count / 3;
    for (int k = 0; k < keys; k++) {
        slopes[k] = 0;
        for (int i = 0; i < leaders; i++)
            slopes[k] += (share_in(history, order[i], key) - share_in(history, history->best, key)) *
                         (share_in(history, order[i], k) - share_in(history, history->best, k));
    }
    double own = slopes[key];
    for (int k = 0; k < keys; k++)
        slopes[k] = own > 0 ? slopes[k] / own : k == key;
}

// How far from the best to look next along one side of a key; 0 if its end is known. The end lies between the
// furthest near candidate and the least bad one beyond that, and the excess is taken to grow as a power.
static double next_distance(const tb_history *history, int key, int side, double margin) {
    double best = share_in(history, history->best, key), limit = side > 0 ? 1 - best : best;
    double inner = side * (share_in(history, furthest_near(history, key, side, margin), key) - best);
    double outer = limit, reach = 0;
    for (int i = 0; i < history->scores.count; i++) {
        double distance = side * (share_in(history, i, key) - best), excess = tb_excess(history, i);
        double guess = distance * tb_pow(0.9 * margin / excess, 0.6);
        if (distance > inner && guess > reach) {
            reach = guess;
            outer = distance;
        }
    }
    if (inner >= limit)
        return 0;
    return reach > 1.02 * inner ? reach : inner + 0.4 * (tb_min(outer, inner > 0 ? 4 * inner : 0.1) - inner);
}

int tb_plan_probes(const tb_history *history, int round, double *values) {
    const tb_tuning *tuning = history->tuning;
    int keys = tuning->keys.count, count = 0;
    if (isinf(tb_excess(history, history->best)))
        return 0;
    const double *best = tb_values_of(history, history->best);
    double margin = tb_near_margin(history), slopes[TB_MOST_VARIED_KEYS] = {0};
    int *order = tb_allocate((size_t)history->scores.count, sizeof *order);
    tb_rank_candidates(history, 0, history->scores.count, order);
    for (int key = 0; key < keys; key++) {
        if (round > 0) // the first round takes each key alone to its bounds
            find_valley(history, order, key, slopes);
        for (int side = -1; side <= 1; side += 2) {
            double distance = round > 0 ? next_distance(history, key, side, margin) : 1;
            double *probe = values + (ptrdiff_t)count * keys;
            for (int k = 0; k < keys; k++) {
                double move = side * distance * (k == key ? 1 : slopes[k]);
                probe[k] = move == 0
                               ? best[k]
                               : tb_value_at(&tuning->keys.items[k],
                                             tb_clamp(share_in(history, history->best, k) + move, 0, 1));
            }
            count += probe[key] != best[key];
        }
    }
    free(order);
    return count;
}
