#include "analysis/tune/strategy.h"

#include "sim/base/memory.h"
#include "sim/base/random.h"

#include <string.h>

// Matrices are stored row by row.
struct tb_strategy {
    long n;
    int population, parents, generation;
    uint64_t seed;
    double effective; // how many parents the weights are worth
    double path_rate, step_rate, step_damping, rank_one_rate, rank_many_rate;
    double *weights; // by rank
    double step, *mean, *least_spread, *stretch;
    double *covariance, *axes, *lengths; // the axes are columns
    double *path, *step_path;
    double *draws, *moves; // of each candidate: standard normal, and shaped by the covariance
    double *scratch;
    tb_arena arena;
};

// The search is unbounded, and each coordinate is folded into the cube. The folds are rounded over this
// margin, so that a best value on a bound is a smooth minimum like any other.
static const double MARGIN = 0.05;

static double fold(double x) {
    double width = 1 + 2 * MARGIN, along = fmod(fabs(x + MARGIN), 2 * width);
    along = along > width ? 2 * width - along : along;
    double edge = tb_min(along, width - along), inside = edge * edge / (4 * MARGIN);
    return edge >= 2 * MARGIN ? along - MARGIN : along < width / 2 ? inside : 1 - inside;
}

static double unfold(double share) {
    double edge = tb_min(share, 1 - share), inside = sqrt(4 * MARGIN * edge) - MARGIN;
    return edge >= MARGIN ? share : share < 0.5 ? inside : 1 - inside;
}

int tb_usual_population(int dimensions) {
    return dimensions < 2 ? 6 : 4 + (int)(3 * tb_log(dimensions));
}

static void set_rates(tb_strategy *s) {
    double n = (double)s->n, sums[2] = {0}, squares[2] = {0}; // of the parents, and of the rest
    for (int i = 0; i < s->population; i++) {
        double weight = s->weights[i] = tb_log((s->population + 1) / 2.0) - tb_log(i + 1);
        sums[i >= s->parents] += fabs(weight);
        squares[i >= s->parents] += weight * weight;
    }
    double mass = s->effective = sums[0] * sums[0] / squares[0], rest = sums[1] * sums[1] / squares[1];
    s->path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n);
    s->step_rate = (mass + 2) / (n + mass + 5);
    s->step_damping = 1 + 2 * tb_max(0, sqrt((mass - 1) / (n + 1)) - 1) + s->step_rate;
    double one = s->rank_one_rate = 2 / ((n + 1.3) * (n + 1.3) + mass);
    double many = s->rank_many_rate =
        tb_min(1 - one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) * (n + 2) + mass));
    double negative =
        tb_min(tb_min(1 + one / many, 1 + 2 * rest / (mass + 2)), (1 - one - many) / (n * many));
    for (int i = 0; i < s->population; i++)
        s->weights[i] *= i < s->parents ? 1 / sums[0] : negative / sums[1];
}

tb_strategy *tb_strategy_create(int dimensions, int population, const double *start,
                                const double *least_spread, uint64_t seed) {
    tb_strategy *s = tb_allocate(1, sizeof *s);
    *s = (tb_strategy){
        .n = dimensions, .population = population, .parents = population / 2, .seed = seed, .step = 0.2};
    size_t n = (size_t)dimensions;
    double **vectors[] = {&s->mean, &s->stretch, &s->lengths, &s->path, &s->step_path},
           **matrices[] = {&s->covariance, &s->axes, &s->scratch};
    for (int i = 0; i < TB_COUNT(vectors); i++)
        *vectors[i] = tb_arena_take(&s->arena, n, sizeof(double));
    for (int i = 0; i < TB_COUNT(matrices); i++)
        *matrices[i] = tb_arena_take(&s->arena, n * n, sizeof(double));
    s->least_spread = tb_arena_copy(&s->arena, least_spread, n, sizeof(double));
    s->weights = tb_arena_take(&s->arena, (size_t)population, sizeof(double));
    s->draws = tb_arena_take(&s->arena, (size_t)population * n, sizeof(double));
    s->moves = tb_arena_take(&s->arena, (size_t)population * n, sizeof(double));
    for (size_t i = 0; i < n; i++) {
        s->mean[i] = unfold(start[i]);
        s->covariance[i * n + i] = s->axes[i * n + i] = s->lengths[i] = 1;
    }
    set_rates(s);
    return s;
}

void tb_strategy_free(tb_strategy *strategy) {
    tb_arena_free(&strategy->arena);
    free(strategy);
}

static double spread(const tb_strategy *s, long i) {
    return s->step * sqrt(s->covariance[i * s->n + i]);
}

void tb_strategy_ask(tb_strategy *strategy, double *points) {
    tb_strategy *s = strategy;
    long n = s->n;
    uint64_t key = tb_mix(s->seed, (uint64_t)s->generation);
    for (long i = 0; i < n; i++)
        s->stretch[i] = tb_max(1, s->least_spread[i] / spread(s, i));
    for (long at = 0; at < s->population * n; at += n) {
        for (long i = 0; i < n; i++)
            s->draws[at + i] = tb_normal(tb_mix(key, (uint64_t)(at + i)));
        for (long i = 0; i < n; i++) {
            double move = 0;
            for (long k = 0; k < n; k++)
                move += s->axes[i * n + k] * s->lengths[k] * s->draws[at + k];
            s->moves[at + i] = move;
            points[at + i] = fold(s->mean[i] + s->stretch[i] * s->step * move);
        }
    }
}

// Turns two rows or columns, whose entries are `stride` apart, through an angle.
static void turn(double *a, double *b, long count, long stride, double cosine, double sine) {
    for (long i = 0; i < count * stride; i += stride) {
        double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

// Jacobi's method, which needs only square roots and so gives the same bits everywhere.
static void find_axes(tb_strategy *s) {
    enum { MOST_SWEEPS = 50 };
    long n = s->n;
    double *m = memcpy(s->scratch, s->covariance, sizeof(double) * (size_t)(n * n));
    for (long i = 0; i < n * n; i++)
        s->axes[i] = i / n == i % n;
    bool turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && turned; sweep++) {
        turned = false;
        for (long p = 0; p < n; p++)
            for (long q = p + 1; q < n; q++) {
                if (!(m[p * n + q] * m[p * n + q] > 1e-24 * fabs(m[p * n + p] * m[q * n + q])))
                    continue;
                double cotangent = (m[q * n + q] - m[p * n + p]) / (2 * m[p * n + q]);
                double tangent =
                    (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
                double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
                turn(m + p, m + q, n, n, cosine, sine);
                turn(m + p * n, m + q * n, n, 1, cosine, sine);
                turn(s->axes + p, s->axes + q, n, n, cosine, sine);
                turned = true;
            }
    }
    for (long i = 0; i < n; i++)
        s->lengths[i] = sqrt(tb_max(m[i * n + i], 0));
}

static double parents_mean(const tb_strategy *s, const double *vectors, const int *order, long i) {
    double sum = 0;
    for (int rank = 0; rank < s->parents; rank++)
        sum += s->weights[rank] * vectors[order[rank] * s->n + i];
    return sum;
}

static double squared_length(const double *vector, long n) {
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += vector[i] * vector[i];
    return sum;
}

// Returns the path's length, as a multiple of what it would be if ranks were random.
static double extend_step_path(tb_strategy *s, const int *order) {
    double n = (double)s->n, gain = sqrt(s->step_rate * (2 - s->step_rate) * s->effective);
    for (long k = 0; k < s->n; k++)
        s->scratch[k] = parents_mean(s, s->draws, order, k);
    for (long i = 0; i < s->n; i++) {
        s->step_path[i] *= 1 - s->step_rate;
        for (long k = 0; k < s->n; k++)
            s->step_path[i] += gain * s->axes[i * s->n + k] * s->scratch[k];
    }
    return sqrt(squared_length(s->step_path, s->n)) / (sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)));
}

static void add_outer_product(tb_strategy *s, double weight, const double *vector) {
    for (long i = 0; i < s->n; i++)
        for (long k = 0; k < s->n; k++)
            s->covariance[i * s->n + k] += weight * (vector[i] * vector[k]);
}

static void learn_covariance(tb_strategy *s, const int *order, bool stalled) {
    double kept = 1 - s->rank_one_rate * (stalled ? 1 - s->path_rate * (2 - s->path_rate) : 1);
    for (int rank = 0; rank < s->population; rank++)
        kept -= s->rank_many_rate * s->weights[rank];
    for (long i = 0; i < s->n * s->n; i++)
        s->covariance[i] *= kept;
    add_outer_product(s, s->rank_one_rate, s->path);
    for (int rank = 0; rank < s->population; rank++) {
        long at = order[rank] * s->n;
        double scale = rank < s->parents ? 1 : (double)s->n / squared_length(s->draws + at, s->n);
        add_outer_product(s, s->rank_many_rate * s->weights[rank] * scale, s->moves + at);
    }
}

static bool is_alive(const tb_strategy *s) {
    double shortest = INFINITY, longest = 0;
    for (long i = 0; i < s->n; i++) {
        shortest = tb_min(shortest, s->lengths[i]);
        longest = tb_max(longest, s->lengths[i]);
    }
    return s->step * longest > 1e-9 && s->step * longest < 1e4 && shortest > 1e-7 * longest;
}

bool tb_strategy_tell(tb_strategy *strategy, const int *order) {
    tb_strategy *s = strategy;
    double length = extend_step_path(s, order), gain = sqrt(s->path_rate * (2 - s->path_rate) * s->effective);
    s->generation++;
    // While the step is still growing fast, the path would stretch the covariance too far.
    bool stalled =
        length / sqrt(1 - tb_pow(1 - s->step_rate, 2.0 * s->generation)) >= 1.4 + 2 / ((double)s->n + 1);
    for (long i = 0; i < s->n; i++) {
        double move = parents_mean(s, s->moves, order, i);
        s->mean[i] += s->stretch[i] * s->step * move;
        s->path[i] = (1 - s->path_rate) * s->path[i] + (stalled ? 0 : gain * move);
    }
    learn_covariance(s, order, stalled);
    s->step *= tb_exp(tb_min(1, s->step_rate / s->step_damping * (length - 1)));
    if (s->generation % (1 + s->n / 16) ==
        0) // with many keys this is costly, and the covariance moves slowly
        find_axes(s);
    return is_alive(s);
}
