// Disjoint sets of numbers (union-find). Each number has a parent, and a set's root is its own.
#ifndef TB_SIM_BASE_SETS_H
#define TB_SIM_BASE_SETS_H

static inline int tb_find_root(int *parents, int member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

// The higher root becomes that of both.
static inline void tb_join_sets(int *parents, int a, int b) {
    a = tb_find_root(parents, a);
    b = tb_find_root(parents, b);
    parents[a < b ? a : b] = a < b ? b : a;
}

#endif
