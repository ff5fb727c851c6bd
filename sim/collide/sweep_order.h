// The sorting behind the sweep for pairs in a large world.
#ifndef TB_SIM_COLLIDE_SWEEP_ORDER_H
#define TB_SIM_COLLIDE_SWEEP_ORDER_H

#include "sim/batch.h"

// A world's bounds in scratch memory, one array for each coordinate, with the sweep axis first.
typedef struct {
    float *low[3], *high[3];
    int count;
} tb_bound_columns;

// Sorts the world's sweep_order by lower bound and lays out its bounds in that order. Each column ends in
// `padding` NaNs, which overlap nothing.
tb_bound_columns tb_sort_along_sweep(tb_batch *batch, int world, int padding);

// Sorts the keys of pairs among `shapes` shapes.
void tb_sort_keys(tb_batch *batch, tb_pair_keys *keys, int shapes);

#endif
