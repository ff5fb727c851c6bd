// CMA-ES: an evolution strategy that learns the covariance of good steps, with the negative weights of
// Hansen's tutorial (2016). It searches the unit cube, and knows candidates by their rank alone.
#ifndef TB_ANALYSIS_TUNE_STRATEGY_H
#define TB_ANALYSIS_TUNE_STRATEGY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tb_strategy tb_strategy;

int tb_usual_population(int dimensions);

// `least_spread` is for each coordinate: a whole-numbered one must keep reaching its neighbouring values.
tb_strategy *tb_strategy_create(int dimensions, int population, const double *start,
                                const double *least_spread, uint64_t seed);
void tb_strategy_free(tb_strategy *strategy);

// Sets a generation's points, one after another.
void tb_strategy_ask(tb_strategy *strategy, double *points);

// `order` holds the numbers of those points, best first. Returns false once the search has shrunk to a point
// or lost its shape.
bool tb_strategy_tell(tb_strategy *strategy, const int *order);

#endif
