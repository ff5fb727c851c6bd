// Where the matrix of a mechanism's linear system is not zero, and what it is summed from.
//
// Rows go in threes, so that the lower half of the matrix is made of 3 x 3 tiles. These are stored column by
// column, each column from its diagonal down, and include those that the factorisation fills in.
#ifndef TB_SIM_JOINT_PATTERN_H
#define TB_SIM_JOINT_PATTERN_H

#include "sim/base/memory.h"

enum { TB_TILE = 3 };

// Two rows that act on the same body add to one entry.
typedef struct {
    int entry; // counted in numbers from the first tile's first
    int rows[2];
    int sides[2]; // which end of each row's joint the body is
    int body;
} tb_term;

typedef struct {
    int columns;                        // of tiles
    int pivots;                         // the columns that hold constraints; the rest hold axes
    const int *starts;                  // each column's first tile; one more gives their number
    const int *bands;                   // for each tile, its row of tiles
    TB_ARRAY(tb_term) turning, pushing; // through the body's spin, and through its velocity
} tb_pattern;

struct tb_mechanism_kind;

// The result lives in the kind's arena.
tb_pattern tb_plan_pattern(struct tb_mechanism_kind *kind);

#endif
