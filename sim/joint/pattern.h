// Where the matrix of a mechanism's linear system is not zero, and what it is summed from.
//
// The lower half of the matrix is stored in panels: one for the constraints of each joint, then one for each
// axis. A panel holds its own rows up to the diagonal, then the later rows that meet them, including those
// that the factorisation fills in.
#ifndef TB_SIM_JOINT_PATTERN_H
#define TB_SIM_JOINT_PATTERN_H

#include "sim/base/memory.h"

// What a panel's rows do. The joint's own axes are x, y and z.
typedef enum {
    TB_FIXED_ROWS,  // push along the world's axes, and turn about x, y and z
    TB_POINT_ROWS,  // push along the world's axes
    TB_HINGE_ROWS,  // push along the world's axes, and turn about y and z
    TB_SLIDER_ROWS, // turn about x, y and z, and push along y and z
    TB_PUSH_ROW,    // pushes along x
    TB_TURN_ROW,    // turns about x
} tb_row_form;

static inline int tb_size_of_form(tb_row_form form) {
    return form == TB_FIXED_ROWS ? 6 : form == TB_POINT_ROWS ? 3 : form <= TB_SLIDER_ROWS ? 5 : 1;
}

// The entries of a lower triangle.
static inline int tb_lower_entries(int rows) {
    return rows * (rows + 1) / 2;
}

// Later rows that act on one of a panel's bodies.
typedef struct {
    tb_row_form form;
    int link, side; // their joint, and which of its ends the body is
    int entry;      // their first in the panel
    bool again;     // they act on the panel's other body too, which has set those entries
} tb_coupling;

typedef struct {
    tb_row_form form;
    int link, first_row;
    int entry;                          // its first
    tb_ints below;                      // the later rows
    TB_ARRAY(tb_coupling) couplings[2]; // through each of its bodies
    tb_ints fill;                       // its entries that no coupling sets
    const int *targets;                 // the entry for each in the lower triangle of `below` by `below`
    bool chained; // it has three rows, and those below are the first three of one other panel
} tb_panel;

typedef struct {
    const tb_panel *panels;
    int count;
    int pivots; // the panels that hold constraints; the rest hold axes
    int entries;
    int ties; // the entries between two axes, counted from both
} tb_pattern;

struct tb_mechanism_kind;

// The result lives in the kind's arena.
tb_pattern tb_plan_pattern(struct tb_mechanism_kind *kind);

#endif
