#include "analysis/tune/search.h"

#include "analysis/tune/firmness.h"
#include "analysis/tune/quadratic.h"
#include "analysis/tune/strategy.h"
#include "sim/base/random.h"

enum { PROBE_ROUNDS = 4, MOST_POPULATION = 4096 };

void tb_starting_values(const tb_tuning *tuning, double *values, tb_problems *problems) {
    for (int k = 0; k < tuning->keys.count; k++) {
        const tb_varied_key *key = &tuning->keys.items[k];
        values[k] = isnan(key->given)
                        ? tb_value_at(key, 0.5)
                        : tb_clamp(key->integer ? round(key->given) : key->given, key->low, key->high);
        if (key->given < key->low || key->given > key->high) {
            values[k] = tb_value_at(key, key->given < key->low ? 0.1 : 0.9); // a bound itself may be invalid
            tb_report(problems, TB_WARNING, key->where,
                      "tune: '%s' is %.6g, which is outside its bounds, so the search starts from %.6g",
                      key->name, key->given, values[k]);
        }
    }
}

static bool try_values(tb_optimiser *search, const double *values, int count) {
    bool going = tb_score_candidates(search->scorer, values, count, search->variants, search->generations++,
                                     &search->history);
    if (going)
        search->progress(search->context, &search->history);
    return going;
}

// The start, and points spread evenly over the bounds: they find the valley where the start is on a plain.
static bool scan(tb_optimiser *search, const double *start) {
    const tb_tuning *tuning = search->history.tuning;
    long keys = tuning->keys.count,
         count = (long)tb_clamp((double)tuning->budget / 8, 8, 12.0 * (double)keys);
    count = count < tuning->budget ? count : tuning->budget;
    double *values = tb_allocate((size_t)(count * keys), sizeof *values);
    for (int k = 0; k < keys; k++) {
        tb_sobol_axis axis = tb_make_sobol_axis(k, tb_mix(~tuning->seed, (uint64_t)k));
        for (long row = 0; row < count; row++)
            values[row * keys + k] =
                row ? tb_value_at(&tuning->keys.items[k], tb_sobol_coordinate(&axis, row - 1)) : start[k];
    }
    bool going = try_values(search, values, (int)count);
    free(values);
    return going;
}

// The first run starts from the best so far, and later ones from anywhere.
static tb_strategy *begin_run(const tb_optimiser *search, int population) {
    const tb_tuning *tuning = search->history.tuning;
    uint64_t seed = tb_mix(tuning->seed, (uint64_t)search->restarts);
    double start[TB_MOST_VARIED_KEYS], least_spread[TB_MOST_VARIED_KEYS];
    for (int k = 0; k < tuning->keys.count; k++) {
        const tb_varied_key *key = &tuning->keys.items[k];
        double best = tb_values_of(&search->history, search->history.best)[k];
        start[k] = search->restarts ? tb_uniform(tb_mix(~seed, (uint64_t)k)) : tb_share_of(key, best);
        least_spread[k] =
            key->integer ? 0.25 * (tb_share_of(key, best + 0.5) - tb_share_of(key, best - 0.5)) : 0;
    }
    return tb_strategy_create(tuning->keys.count, population, start, least_spread, seed);
}

// Whether two scores are the same but for a share of the objective.
static bool are_alike(const tb_score *a, const tb_score *b, double share, double least) {
    return a->lost == b->lost && a->unmet == b->unmet &&
           !(fabs(a->shortfall - b->shortfall) > share * a->shortfall) &&
           !(fabs(a->objective - b->objective) > tb_max(share * fabs(a->objective), least));
}

// A guess from a quadratic goes along with the strategy's candidates, in the room after them. The strategy
// never hears of it, so a wrong one costs only its own evaluation; and each that fails makes the next wait
// longer.
static bool try_generation(tb_optimiser *search, double *values, int population, long limit) {
    const tb_history *history = &search->history;
    long room = limit - history->scores.count;
    int count = room < population ? (int)room : population;
    bool is_last = room <= population + 1;
    int place = room <= population ? count - 1 : count;
    bool guessed = (is_last || search->generations >= search->next_guess) &&
                   tb_guess_best(history, values + (ptrdiff_t)place * history->tuning->keys.count);
    if (!try_values(search, values, guessed ? place + 1 : count))
        return false;
    if (guessed) {
        search->wrong_guesses = history->best == history->scores.count - 1 ? 0 : search->wrong_guesses + 1;
        search->next_guess = search->generations + search->wrong_guesses / 2;
    }
    return true;
}

// One run of the strategy, until it converges or stalls, or the history has `limit` candidates.
static bool evolve(tb_optimiser *search, int population, long limit, tb_score *best) {
    enum { FLAT_GENERATIONS = 3 };
    tb_history *history = &search->history;
    const tb_tuning *tuning = history->tuning;
    int keys = tuning->keys.count, patience = 20 + 120 * keys / population, idle = 0, flat = 0;
    tb_strategy *strategy = begin_run(search, population);
    double *values = tb_allocate(((size_t)population + 1) * (size_t)keys, sizeof *values);
    int *order = tb_allocate((size_t)population, sizeof *order);
    bool going = true;
    for (int generation = 0; history->scores.count < limit; generation++) {
        int first = history->scores.count;
        tb_strategy_ask(strategy, values);
        for (int i = 0; i < population * keys; i++)
            values[i] = tb_value_at(&tuning->keys.items[i % keys], values[i]);
        if (!(going = try_generation(search, values, population, limit)) || history->scores.count >= limit)
            break;
        tb_rank_candidates(history, first, population, order);
        const tb_score *scores = history->scores.items + first, *leader = &scores[order[0]];
        idle = generation == 0 || tb_compare_scores(tuning, leader, best) < 0 ? 0 : idle + 1;
        *best = idle ? *best : *leader;
        flat = are_alike(leader, &scores[order[population * 2 / 3]], 1e-12, 0) ? flat + 1 : 0;
        if (!tb_strategy_tell(strategy, order) || flat == FLAT_GENERATIONS || idle == patience)
            break;
    }
    free(order);
    free(values);
    tb_strategy_free(strategy);
    return going;
}

// Each restart doubles the population (Auger and Hansen, 2005), which sees past more local minima.
static bool evolve_with_restarts(tb_optimiser *search, long limit) {
    const tb_history *history = &search->history;
    const tb_tuning *tuning = history->tuning;
    int population = tuning->population ? tuning->population : tb_usual_population(tuning->keys.count);
    for (int run = 0; history->scores.count < limit && !search->settled; run++) {
        tb_score before = history->scores.items[history->best], found = {.lost = -1};
        search->restarts = run;
        if (!evolve(search, population, limit, &found))
            return false;
        double gap = tb_typical_excess(history);
        search->settled = run > 0 && gap > 0 && !found.lost && !found.unmet &&
                          history->scores.count < limit && are_alike(&before, &found, 1e-7, 1e-12 * gap);
        if (2 * population <= MOST_POPULATION && limit - history->scores.count >= 20L * population)
            population *= 2;
    }
    return true;
}

static bool probe(tb_optimiser *search, int rounds) {
    const tb_tuning *tuning = search->history.tuning;
    double *values = tb_allocate(2 * (size_t)tuning->keys.count * (size_t)tuning->keys.count, sizeof *values);
    bool going = true;
    for (int round = 0; round < rounds && going; round++) {
        int keys[2 * TB_MOST_VARIED_KEYS], count = tb_plan_probes(&search->history, round, values, keys);
        going = !count || try_values(search, values, count);
        for (int i = 0; going && i < count; i++)
            search->history.scores.items[search->history.scores.count - count + i].probed_key = 1 + keys[i];
    }
    search->probed = going && rounds > 0;
    free(values);
    return going;
}

bool tb_run_search(tb_optimiser *search, const double *start) {
    const tb_tuning *tuning = search->history.tuning = search->scorer->job->tuning;
    long each_round = 2L * tuning->keys.count, rounds = tuning->budget / 6 / each_round;
    rounds = rounds < PROBE_ROUNDS ? rounds : PROBE_ROUNDS;
    return scan(search, start) && evolve_with_restarts(search, tuning->budget - rounds * each_round) &&
           probe(search, (int)rounds);
}
