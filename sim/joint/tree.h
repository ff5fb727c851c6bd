// The shape of a mechanism that is solved as a tree; see limb.h.
//
// Its bodies are numbered breadth first from its root, which is the one that hangs from the world, if any
// does.
#ifndef TB_SIM_JOINT_TREE_H
#define TB_SIM_JOINT_TREE_H

// A dynamic body, and the joint that it hangs by.
typedef struct {
    int link, side; // the link is -1 for a free root
    int parent;     // -1 for the root
    int axes;       // at or beyond its joint
} tb_limb;

typedef struct {
    const tb_limb *limbs;
    int shares; // the sum of their axes
} tb_tree;

struct tb_mechanism_kind;

// The result lives in the kind's arena.
tb_tree tb_plan_tree(struct tb_mechanism_kind *kind);

#endif
