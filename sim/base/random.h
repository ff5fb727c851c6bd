// Random numbers without state: a draw is a function of its key, so it depends on nothing drawn before.
#ifndef TB_SIM_BASE_RANDOM_H
#define TB_SIM_BASE_RANDOM_H

#include "sim/base/elementary.h"
#include "sim/base/vector.h"

#include <stdint.h>

// A key made from another and a value, with the SplitMix64 finaliser (Steele, Lea and Flood, 2014).
static inline uint64_t tb_mix(uint64_t key, uint64_t value) {
    uint64_t bits = key + (value + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t tb_mix_text(uint64_t key, const char *text) {
    for (; *text; text++)
        key = tb_mix(key, (unsigned char)*text);
    return key;
}

// Uniform between 0 and 1, and never either.
static inline double tb_uniform(uint64_t key) {
    return ((double)(tb_mix(key, 0) >> 12) + 0.5) * 0x1p-52;
}

// Standard normal, by the Box-Muller transform.
static inline double tb_normal(uint64_t key) {
    return sqrt(-2 * tb_log(tb_uniform(tb_mix(key, 1)))) * tb_cos(2 * TB_PI * tb_uniform(tb_mix(key, 2)));
}

// Uniform over all rotations: four normal draws point evenly in every direction.
static inline tb_quat tb_random_rotation(uint64_t key) {
    return tb_quat_normalize((tb_quat){tb_normal(tb_mix(key, 1)), tb_normal(tb_mix(key, 2)),
                                       tb_normal(tb_mix(key, 3)), tb_normal(tb_mix(key, 4))});
}

#endif
