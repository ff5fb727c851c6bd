// The tree of boxes that finds a shape's neighbours.
//
// It follows from an order of the boxes alone. Each run of TB_FAN boxes is a leaf, each run of TB_FAN leaves
// has a node above it, and so on. Any order gives the same answers, and one that keeps neighbours together
// gives them quickly.
#ifndef TB_SIM_COLLIDE_BOX_TREE_H
#define TB_SIM_COLLIDE_BOX_TREE_H

#include "sim/base/four.h"
#include "sim/base/memory.h"

enum { TB_FAN = 16, TB_MOST_LEVELS = 8 };

// A box along the axes. The fourth values mean nothing, and a box of NaNs overlaps nothing.
typedef struct {
    tb_four low, high;
} tb_corners;

typedef struct {
    float low[3][TB_FAN], high[3][TB_FAN];
} tb_box_node;

typedef struct {
    TB_ARRAY(tb_box_node) nodes; // the leaves, then each level above them; the root is last
    TB_ARRAY(tb_corners) hulls;  // around each node
    tb_ints first_children;      // of each node that is not a leaf
    int leaves;
} tb_box_tree;

// Sets `order` to the numbers of the boxes, with neighbours together.
void tb_order_boxes(const tb_corners *boxes, int count, int *order);

// Leaf n holds the boxes from order[n * TB_FAN] on. There must be a box.
void tb_fill_box_tree(tb_box_tree *tree, const tb_corners *boxes, int count, const int *order);

void tb_box_tree_free(tb_box_tree *tree);

#endif
