// Samples of the unit cube, and the distributions that they are carried to.
//
// Any point can be had by its number, without those before it, so a sample takes no memory. Every step is
// integer arithmetic or one of our own elementary functions, so it is the same on every platform.
#ifndef TB_IO_SCENE_SAMPLING_H
#define TB_IO_SCENE_SAMPLING_H

#include "io/schema/sweep.h"

#include <stdint.h>

enum { TB_SOBOL_BITS = 32, TB_MOST_SAMPLED_KEYS = 500 };

// One coordinate of a scrambled Sobol sequence.
typedef struct {
    uint32_t directions[TB_SOBOL_BITS];
    uint64_t scramble;
} tb_sobol_axis;

tb_sobol_axis tb_make_sobol_axis(int dimension, uint64_t scramble);

// Between 0 and 1, and never either.
double tb_sobol_coordinate(const tb_sobol_axis *axis, long index);

// Where `index` goes in the shuffle of 0 to count - 1 that `key` picks.
long tb_shuffled(uint64_t key, long index, long count);

// The value that a standard normal variable is below with this probability, to nine digits.
double tb_normal_quantile(double probability);

// The inverse of that, to 16 decimal places at best.
double tb_normal_probability(double value);

typedef enum { TB_UNIFORM, TB_LOG_UNIFORM, TB_NORMAL, TB_CHOICE } tb_distribution;

// One key of a `sample` block.
typedef struct {
    tb_sample_method method;
    long count;
    int place, keys; // among the block's keys
    uint64_t seed;
    tb_sobol_axis axes[2]; // the second is for Saltelli's second matrix
    tb_distribution distribution;
    double first, second;  // the ends, or the mean and the deviation; for a choice, 0 and their number
    double from, to;       // the probabilities between which a normal distribution is cut
    double least, most;    // the values at which it is cut
    const double *choices; // NULL to give the choice's number
} tb_sampled_key;

// A Saltelli sample has keys + 2 rows for each point: A; then A with each key in turn taken from B; then B.
double tb_sampled_value(const tb_sampled_key *key, long row);

#endif
