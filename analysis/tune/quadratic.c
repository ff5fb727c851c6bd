#include "analysis/tune/quadratic.h"

enum {
    MOST_KEYS = 8,
    MOST_TERMS = (MOST_KEYS + 1) * (MOST_KEYS + 2) / 2,
    MOST_POINTS = MOST_TERMS * 3 / 2 + 2
};

// Each row is an equation, whose right side follows its coefficients.
typedef double equations[MOST_TERMS][MOST_TERMS + 1];

// Points are offsets from the best, in units of their spread along each key.
typedef struct {
    int keys, terms, count;
    double centre[MOST_KEYS], spread[MOST_KEYS];
    double offsets[MOST_POINTS][MOST_KEYS], objectives[MOST_POINTS]; // lower is better
} cloud;

// Gaussian elimination, which needs no pivoting for the symmetric and positive definite. Returns false for
// any other.
static bool solve(equations rows, int count, double *unknowns) {
    for (int i = 0; i < count; i++) {
        if (!(rows[i][i] > 0))
            return false;
        for (int below = i + 1; below < count; below++) {
            double factor = rows[below][i] / rows[i][i];
            for (int k = i; k <= count; k++)
                rows[below][k] -= factor * rows[i][k];
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        double rest = rows[i][count];
        for (int k = i + 1; k < count; k++)
            rest -= rows[i][k] * unknowns[k];
        unknowns[i] = rest / rows[i][i];
    }
    return true;
}

// The leaders among the latest candidates, so that the work does not grow with the history.
static bool gather(const tb_history *history, cloud *c) {
    const tb_varied_key *keys = history->tuning->keys.items;
    int wanted = c->terms * 3 / 2 + 2, order[4 * MOST_POINTS];
    int window = history->scores.count < 4 * wanted ? history->scores.count : 4 * wanted;
    int first = history->scores.count - window;
    tb_rank_candidates(history, first, window, order);
    for (int k = 0; k < c->keys; k++)
        c->centre[k] = tb_share_of(&keys[k], tb_values_of(history, first + order[0])[k]);
    for (; c->count < wanted && c->count < window; c->count++) {
        int candidate = first + order[c->count];
        if (isinf(tb_excess(history, candidate)))
            break;
        c->objectives[c->count] =
            history->scores.items[candidate].objective * (history->tuning->maximize ? -1 : 1);
        for (int k = 0; k < c->keys; k++) {
            double offset = c->offsets[c->count][k] =
                tb_share_of(&keys[k], tb_values_of(history, candidate)[k]) - c->centre[k];
            c->spread[k] += offset * offset;
        }
    }
    for (int k = 0; k < c->keys; k++) {
        c->spread[k] = sqrt(c->spread[k] / c->count);
        for (int i = 0; c->spread[k] > 0 && i < c->count; i++)
            c->offsets[i][k] /= c->spread[k];
    }
    return c->count >= c->terms + 2;
}

// 1; each offset; each product of two.
static void set_terms(const cloud *c, int point, double *terms) {
    *terms++ = 1;
    for (int k = 0; k < c->keys; k++)
        *terms++ = c->offsets[point][k];
    for (int k = 0; k < c->keys; k++)
        for (int m = 0; m <= k; m++)
            *terms++ = c->offsets[point][k] * c->offsets[point][m];
}

// From 0 at the best point to 1 at the worst.
static double height(const cloud *c, int point, bool squared) {
    double value = c->objectives[point], least = c->objectives[0], most = c->objectives[c->count - 1];
    return (value - least) / (most - least) * (squared ? (value + least) / (most + least) : 1);
}

// Least squares. Returns the sum of the squared misses, which is infinite if there is no fit.
static double fit(const cloud *c, bool squared, double *coefficients) {
    equations rows = {0};
    double terms[MOST_TERMS] = {0}, misses = 0;
    for (int point = 0; point < c->count; point++) {
        set_terms(c, point, terms);
        for (int i = 0; i < c->terms; i++) {
            for (int k = 0; k < c->terms; k++)
                rows[i][k] += terms[i] * terms[k] + (i == k ? 1e-12 : 0);
            rows[i][c->terms] += terms[i] * height(c, point, squared);
        }
    }
    if (!solve(rows, c->terms, coefficients))
        return INFINITY;
    for (int point = 0; point < c->count; point++) {
        double miss = -height(c, point, squared);
        set_terms(c, point, terms);
        for (int i = 0; i < c->terms; i++)
            miss += coefficients[i] * terms[i];
        misses += miss * miss;
    }
    return isnan(misses) ? INFINITY : misses;
}

// Newton's step, damped as little as will keep it downhill and near the points.
static bool find_step(const cloud *c, const double *coefficients, double *step) {
    enum { ATTEMPTS = 14 };
    double damping = 1e-6;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        equations rows = {0};
        const double *product = coefficients + 1 + c->keys;
        for (int k = 0; k < c->keys; k++) {
            for (int m = 0; m <= k; m++, product++)
                rows[k][m] = rows[m][k] = m < k ? *product : 2 * *product + damping;
            rows[k][c->keys] = -coefficients[1 + k];
        }
        bool near = solve(rows, c->keys, step);
        for (int k = 0; k < c->keys; k++)
            near &= fabs(step[k]) < 3;
        if (near)
            return true;
        damping *= 4;
    }
    return false;
}

// A distance, such as an RMS error, has a point at its bottom, and it is its square that is quadratic.
bool tb_guess_best(const tb_history *history, double *values) {
    int keys = history->tuning->keys.count;
    cloud c = {.keys = keys, .terms = (keys + 1) * (keys + 2) / 2};
    if (keys > MOST_KEYS || !gather(history, &c))
        return false;
    double plain[MOST_TERMS] = {0}, squared[MOST_TERMS] = {0}, step[MOST_KEYS] = {0};
    double plain_misses = fit(&c, false, plain);
    double squared_misses = c.objectives[0] >= 0 ? fit(&c, true, squared) : INFINITY;
    if (isinf(tb_min(plain_misses, squared_misses)) ||
        !find_step(&c, squared_misses < plain_misses ? squared : plain, step))
        return false;
    for (int k = 0; k < keys; k++)
        values[k] =
            tb_value_at(&history->tuning->keys.items[k], tb_clamp(c.centre[k] + step[k] * c.spread[k], 0, 1));
    return true;
}
