// The part of an array that is in memory.
#ifndef TB_IO_RESULTS_TILE_H
#define TB_IO_RESULTS_TILE_H

#include "io/results/arrays.h"

#include <hdf5.h>

struct tb_tile {
    hid_t dataset;
    bool raw;         // it is a chunk that holds the cells as they lie in memory, and then their checksum
    long row, sample; // where it starts
    unsigned char *cells;
    tb_arena texts;
    const char **labels; // of an axis: all its texts, once another array has asked for them
};

void tb_plan_tile(tb_arena *arena, tb_array *array, hid_t dataset);

#endif
