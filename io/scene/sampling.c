#include "io/scene/sampling.h"

#include "sim/base/random.h"

// The first direction numbers of dimensions 1 to 36, which Joe and Kuo (2008) chose to make every pair of
// dimensions even. Any odd numbers give a Sobol sequence, so later dimensions draw theirs.
// clang-format off
static const uint8_t FIRST_DIRECTIONS[][7] = {
    {1}, {1, 3}, {1, 3, 1}, {1, 1, 1}, {1, 1, 3, 3}, {1, 3, 5, 13},
    {1, 1, 5, 5, 17}, {1, 1, 5, 5, 5}, {1, 1, 7, 11, 19}, {1, 1, 5, 1, 1}, {1, 1, 1, 3, 11}, {1, 3, 5, 5, 31},
    {1, 3, 3, 9, 7, 49}, {1, 1, 1, 15, 21, 21}, {1, 3, 1, 13, 27, 49},
    {1, 1, 1, 15, 7, 5}, {1, 3, 1, 15, 13, 25}, {1, 1, 5, 5, 19, 61},
    {1, 3, 7, 11, 23, 15, 103}, {1, 3, 7, 13, 13, 15, 69}, {1, 1, 3, 13, 7, 35, 63},
    {1, 3, 5, 9, 1, 25, 53}, {1, 3, 1, 13, 9, 35, 107}, {1, 3, 1, 5, 27, 61, 31},
    {1, 1, 5, 11, 19, 41, 61}, {1, 3, 5, 3, 3, 13, 69}, {1, 1, 7, 13, 1, 19, 1},
    {1, 3, 7, 5, 13, 19, 59}, {1, 1, 3, 9, 25, 29, 41}, {1, 3, 5, 13, 23, 1, 55},
    {1, 3, 7, 3, 13, 59, 17}, {1, 3, 1, 3, 5, 53, 69}, {1, 1, 5, 5, 23, 33, 13},
    {1, 1, 7, 7, 1, 61, 123}, {1, 1, 7, 9, 13, 61, 49}, {1, 3, 3, 5, 3, 55, 33},
};
// clang-format on

// Polynomials over GF(2) are held as their coefficients' bits.
static int degree_of(uint32_t polynomial) {
    return 31 - __builtin_clz(polynomial);
}

// Whether the powers of x run through every remainder but 0 before they come back to 1.
static bool is_primitive(uint32_t polynomial) {
    uint32_t top = 1U << degree_of(polynomial), power = 1, order = 0;
    do {
        power <<= 1;
        power ^= power & top ? polynomial : 0;
        order++;
    } while (power != 1);
    return order == top - 1;
}

tb_sobol_axis tb_make_sobol_axis(int dimension, uint64_t scramble) {
    tb_sobol_axis axis = {.scramble = scramble};
    uint32_t polynomial = 1;
    for (int found = 0; found < dimension; found += is_primitive(polynomial))
        polynomial += 2;
    int degree = degree_of(polynomial);
    for (int bit = 0; bit < TB_SOBOL_BITS; bit++) {
        uint32_t *direction = &axis.directions[bit];
        if (degree == 0 || bit < degree) {
            uint32_t odd = degree == 0 ? 1
                           : dimension <= TB_COUNT(FIRST_DIRECTIONS)
                               ? FIRST_DIRECTIONS[dimension - 1][bit]
                               : (uint32_t)tb_mix(polynomial, (uint64_t)bit) | 1;
            *direction = odd << (TB_SOBOL_BITS - 1 - bit);
            continue;
        }
        *direction = direction[-degree] >> degree;
        for (int back = 1; back <= degree; back++)
            *direction ^= polynomial >> (degree - back) & 1 ? direction[-back] : 0;
    }
    return axis;
}

// Owen's (1995) scrambling flips each digit by a draw that depends on the digits before it. Four digits have
// 15 such draws between them, which one hash supplies.
double tb_sobol_coordinate(const tb_sobol_axis *axis, long index) {
    uint64_t plain = 1ULL << TB_SOBOL_BITS, flips = 0; // the leading 1 tells prefixes of each length apart
    for (int bit = 0; index >> bit; bit++)
        plain ^= index >> bit & 1 ? axis->directions[bit] : 0;
    for (int left = TB_SOBOL_BITS; left > 0;) {
        uint64_t draws = tb_mix(axis->scramble, plain >> left);
        for (uint64_t node = 1; node < 16; node = 2 * node + (plain >> --left & 1))
            flips = 2 * flips + (draws >> node & 1);
    }
    return ((double)(uint32_t)(plain ^ flips) + 0.5) * 0x1p-32;
}

// A Feistel network permutes a power of four; repeating it until the result is in range permutes the range.
long tb_shuffled(uint64_t key, long index, long count) {
    enum { ROUNDS = 6 };
    int half = 2;
    while (1L << 2 * half < count)
        half++;
    uint64_t mask = (1ULL << half) - 1, value = (uint64_t)index;
    do {
        for (uint64_t round = 0; round < ROUNDS; round++)
            value =
                (value & mask) << half | ((value >> half ^ tb_mix(tb_mix(key, round), value & mask)) & mask);
    } while (value >= (uint64_t)count);
    return (long)value;
}

static double polynomial_at(const double *coefficients, int count, double x) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

// Acklam's rational approximations, for the middle and for the tails.
double tb_normal_quantile(double probability) {
    static const double MIDDLE_OVER[] = {-3.969683028665376e+01, 2.209460984245205e+02,
                                         -2.759285104469687e+02, 1.383577518672690e+02,
                                         -3.066479806614716e+01, 2.506628277459239e+00};
    static const double MIDDLE_UNDER[] = {-5.447609879822406e+01, 1.615858368580409e+02,
                                          -1.556989798598866e+02, 6.680131188771972e+01,
                                          -1.328068155288572e+01, 1};
    static const double TAIL_OVER[] = {-7.784894002430293e-03, -3.223964580411365e-01, -2.400758277161838e+00,
                                       -2.549732539343734e+00, 4.374664141464968e+00,  2.938163982698783e+00};
    static const double TAIL_UNDER[] = {7.784695709041462e-03, 3.224671290700398e-01, 2.445134137142996e+00,
                                        3.754408661907416e+00, 1};
    double tail = tb_max(tb_min(probability, 1 - probability), 0x1p-53), centred = probability - 0.5;
    if (tail >= 0.02425)
        return centred * polynomial_at(MIDDLE_OVER, TB_COUNT(MIDDLE_OVER), centred * centred) /
               polynomial_at(MIDDLE_UNDER, TB_COUNT(MIDDLE_UNDER), centred * centred);
    double root = sqrt(-2 * tb_log(tail));
    double low = polynomial_at(TAIL_OVER, TB_COUNT(TAIL_OVER), root) /
                 polynomial_at(TAIL_UNDER, TB_COUNT(TAIL_UNDER), root);
    return centred < 0 ? low : -low;
}

double tb_normal_probability(double value) {
    double probability = 0;
    for (int digit = 1; digit <= 53; digit++) {
        double trial = probability + 1 / (double)(1ULL << digit);
        probability = tb_normal_quantile(trial) <= value ? trial : probability;
    }
    return probability;
}

static double unit_coordinate(const tb_sampled_key *key, long row) {
    double jitter = tb_uniform(tb_mix(key->seed, (uint64_t)row));
    if (key->method == TB_RANDOM)
        return jitter;
    if (key->method == TB_LATIN)
        return ((double)tb_shuffled(~key->seed, row, key->count) + jitter) / (double)key->count;
    if (key->method == TB_SOBOL)
        return tb_sobol_coordinate(&key->axes[0], row);
    long place = row % (key->keys + 2);
    return tb_sobol_coordinate(&key->axes[place == key->place + 1 || place == key->keys + 1],
                               row / (key->keys + 2));
}

double tb_sampled_value(const tb_sampled_key *key, long row) {
    double share = unit_coordinate(key, row);
    switch (key->distribution) {
    case TB_UNIFORM:
        return key->first + (key->second - key->first) * share;
    case TB_LOG_UNIFORM:
        return key->first * tb_exp(share * tb_log(key->second / key->first));
    case TB_NORMAL:
        return tb_clamp(key->first +
                            key->second * tb_normal_quantile(key->from + (key->to - key->from) * share),
                        key->least, key->most);
    default: {
        int choice = (int)tb_min(share * key->second, key->second - 1);
        return key->choices ? key->choices[choice] : choice;
    }
    }
}
