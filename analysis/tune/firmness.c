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

// Whether a probe moved the key a long way, and other keys made up for nearly all that this costs. A valley
// is hard to follow exactly, so the probe need not be near the best.
static bool can_be_traded(const tb_history *history, int key) {
    double cheapest = INFINITY, dearest = 0;
    for (int i = 0; i < history->scores.count; i++) {
        if (history->scores.items[i].probed_key != key + 1 || isinf(tb_excess(history, i)))
            continue;
        double own = 0, others = 0;
        for (int k = 0; k < history->tuning->keys.count; k++)
            *(k == key ? &own : &others) +=
                fabs(share_in(history, i, k) - share_in(history, history->best, k));
        if (own >= 0.15 && others >= 0.02)
            cheapest = tb_min(cheapest, tb_excess(history, i));
        dearest = tb_max(dearest, tb_excess(history, i));
    }
    return cheapest < 0.005 * tb_min(dearest, tb_typical_excess(history));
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
    if (firmness.fixedness == TB_WELL_FIXED && can_be_traded(history, key))
        firmness.fixedness = TB_JOINTLY_FIXED;
    if (firmness.fixedness != TB_NOT_FIXED)
        firmness.bound = (highest - best < 1e-3) - (best - lowest < 1e-3);
    return firmness;
}

// How the other keys move with one key among the leading candidates. Where only a combination of keys is
// fixed, this is the valley along which a probe stays near the best. It is straight where that is a sum;
// where it is a product or a ratio, as of two materials' frictions, it is straight in the logarithms.
typedef struct {
    bool by_ratios;
    double slopes[TB_MOST_VARIED_KEYS];
    double misfit; // the product of the shares of the other keys' moves that the slopes leave unexplained
} valley;

static double offset(bool by_ratios, double from, double to) {
    return by_ratios ? tb_log(to / from) : to - from;
}

// A candidate is about as far from the floor of the valley as its excess is large, and is weighted by that.
static valley fit_valley(const tb_history *history, double margin, int key, bool by_ratios) {
    const double *best = tb_values_of(history, history->best);
    valley fit = {.by_ratios = by_ratios, .misfit = 1};
    for (int k = 0; k < history->tuning->keys.count; k++) {
        double own = 0, other = 0, both = 0;
        for (int i = 0; k != key && i < history->scores.count; i++) {
            const double *values = tb_values_of(history, i);
            double weight = margin / (margin + 100 * tb_excess(history, i));
            if (!(weight > 1e-5))
                continue;
            double x = weight * offset(by_ratios, best[key], values[key]),
                   y = weight * offset(by_ratios, best[k], values[k]);
            own += x * x;
            other += y * y;
            both += x * y;
        }
        if (own * other > 0 && isfinite(own * other)) {
            fit.slopes[k] = both / own;
            fit.misfit *= 1 - both * both / (own * other);
        }
    }
    return fit;
}

static valley find_valley(const tb_history *history, double margin, int key) {
    valley straight = fit_valley(history, margin, key, false),
           curved = fit_valley(history, margin, key, true);
    return curved.misfit < straight.misfit ? curved : straight;
}

// Sets the point of a valley at which a key has moved by a share of its bounds. Returns false if the other
// keys' bounds take it out of the valley.
static bool follow(const tb_history *history, const valley *way, int key, double move, double *probe) {
    const tb_varied_key *keys = history->tuning->keys.items;
    const double *best = tb_values_of(history, history->best);
    double value = tb_value_at(&keys[key], tb_clamp(share_in(history, history->best, key) + move, 0, 1));
    double along = offset(way->by_ratios, best[key], value);
    bool inside = true;
    for (int k = 0; k < history->tuning->keys.count; k++) {
        double moved = way->slopes[k] == 0 ? best[k]
                       : way->by_ratios    ? best[k] * tb_exp(way->slopes[k] * along)
                                           : best[k] + way->slopes[k] * along;
        moved = keys[k].integer ? round(moved) : moved;
        probe[k] = isnan(moved) ? best[k] : tb_clamp(moved, keys[k].low, keys[k].high);
        inside &= probe[k] == moved;
    }
    probe[key] = value;
    return inside;
}

// How far from the best to look next along one side of a key; 0 if its end is known. The excess is taken to
// grow as a power of the distance, and the most hopeful candidate on that side says where it reaches the
// margin. An earlier probe that went too far bounds it.
static double next_distance(const tb_history *history, int key, int side, double margin) {
    double best = share_in(history, history->best, key), limit = side > 0 ? 1 - best : best;
    double inner = side * (share_in(history, furthest_near(history, key, side, margin), key) - best);
    double outer = limit, reach = 0;
    for (int i = 0; i < history->scores.count; i++) {
        double distance = side * (share_in(history, i, key) - best), excess = tb_excess(history, i);
        double growth = excess > 0 ? tb_pow(0.9 * margin / excess, excess > margin ? 0.6 : 0.5) : INFINITY;
        if (distance > 0 && distance >= inner && distance * growth > reach)
            reach = distance * growth;
        if (distance > inner && distance < outer && history->scores.items[i].probed_key == key + 1)
            outer = distance;
    }
    if (inner >= limit)
        return 0;
    return reach > 1.02 * inner && reach < outer
               ? reach
               : inner + (reach >= outer && outer == limit ? 0.9 : 0.4) * (outer - inner);
}

int tb_plan_probes(const tb_history *history, int round, double *values, int *probed_keys) {
    enum { MOST_RETREATS = 20 };
    int keys = history->tuning->keys.count, count = 0;
    if (isinf(tb_excess(history, history->best)))
        return 0;
    const double *best = tb_values_of(history, history->best);
    double margin = tb_near_margin(history);
    for (int key = 0; key < keys; key++) {
        valley way = round > 0 ? find_valley(history, margin, key) : (valley){0};
        for (int side = -1; side <= 1; side += 2) {
            double move = side * (round > 0 ? next_distance(history, key, side, margin) : 1);
            if (round == 1 && way.misfit < 1e-3) // a valley this narrow may run a long way
                move = side * tb_max(fabs(move), 0.3);
            double *probe = values + (ptrdiff_t)count * keys;
            for (int i = 0;
                 !follow(history, &way, key, move, probe) && way.misfit < 0.01 && i < MOST_RETREATS; i++)
                move *= 0.9;
            probed_keys[count] = key;
            count += move != 0 && probe[key] != best[key];
        }
    }
    return count;
}
