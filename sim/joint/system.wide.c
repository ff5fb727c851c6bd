// The linear system of a mechanism.
//
// The constraints are solved exactly, by a sparse LDL^T factorisation without pivoting. That takes linear
// time for a tree, and handles loops as well. Eliminating them leaves a small system for the axes.
#include "sim/joint/rows.h"

// Calls an inline function on a panel, with two constants: its size, and whether it is chained.
#define BY_SIZE(panel, function, ...)                                                                        \
    ((panel)->chained                  ? function(3, true, panel, __VA_ARGS__)                               \
     : (panel)->form == TB_POINT_ROWS  ? function(3, false, panel, __VA_ARGS__)                              \
     : (panel)->form == TB_FIXED_ROWS  ? function(6, false, panel, __VA_ARGS__)                              \
     : (panel)->form <= TB_SLIDER_ROWS ? function(5, false, panel, __VA_ARGS__)                              \
                                       : function(1, false, panel, __VA_ARGS__))

#define EACH_BELOW(i, count) TW_UNROLL(3) for (int i = 0; (i) < (count); (i)++)

TW_INLINE tw_float sum_of_products(const tw_float *a, const tw_float *b, int size) {
    tw_float sum = -tw_zero();
    TW_EACH_ROW (k, size)
        sum += a[k] * b[k];
    return sum;
}

// Rods or ropes in a straight line between fixed points can bear no load across it, however hard they pull.
// In a loop they therefore stretch by their softening, which bounds their tension. It rises with their
// strain, so that they yield before their pull could make the steps unstable; see phase_of_rods.
TW_INLINE tw_float soften_single(const tw_pack *pack, const tb_panel *panel) {
    if (!pack->kind->has_loop || pack->kind->links[panel->link].type != TB_DISTANCE_JOINT)
        return tw_softness_of(pack->kind) * pack->mobilities[panel->first_row] + TW_TINY;
    tw_joint *joint = &pack->joints[panel->link];
    tw_float strain = tw_positive(joint->position - joint->high) / tw_max(joint->position, joint->tolerance);
    joint->give = tw_max(pack->softness, 2 * strain) * pack->mobilities[panel->first_row];
    return joint->give + TW_TINY;
}

// A row that locks keep from moving, or whose joint is broken, takes no impulse.
TW_INLINE tw_float invert(const tw_pack *pack, int row, tw_mask holds, tw_float pivot) {
    if (__builtin_expect(pack->locked, 0))
        holds &= pack->mobilities[row] > pack->spare[row];
    return tw_keep(holds, tw_splat(1)) / pivot;
}

// Reduces the first `count` entries of a row by the panel's triangle, and leaves them over their pivots.
TW_INLINE void reduce(tw_float *row, tw_float *unscaled, const tw_float *triangle, int count) {
    TW_EACH_ROW (j, count) {
        unscaled[j] = row[j];
        TW_EACH_ROW (k, j)
            unscaled[j] -= unscaled[k] * triangle[tb_lower_entries(j) + k];
        row[j] = unscaled[j] * triangle[tb_lower_entries(j) + j];
    }
}

TW_INLINE void eliminate(int size, bool chained, const tb_panel *panel, const tw_pack *pack,
                         tw_float softness) {
    const int first = panel->first_row, below = chained ? 3 : panel->below.count, *target = panel->targets;
    const tw_mask holds = pack->joints[panel->link].holds;
    const tw_float *const mobilities = pack->mobilities + first;
    tw_float *const entries = pack->entries, *const yields = pack->yields + first,
                    *const triangle = entries + panel->entry, *const rows = triangle + tb_lower_entries(size),
                    *next = chained ? entries + *target : NULL;
    tw_float unscaled[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (i, size) {
        tw_float *row = triangle + tb_lower_entries(i),
                 least = size == 1 ? soften_single(pack, panel) : softness * mobilities[i] + TW_TINY,
                 pivot = row[i] + least;
        yields[i] = least;
        reduce(row, unscaled, triangle, i);
        TW_EACH_ROW (j, i)
            pivot -= unscaled[j] * row[j];
        row[i] = invert(pack, first + i, holds, tw_max(pivot, least));
    }
    EACH_BELOW (i, below) {
        reduce(rows + (ptrdiff_t)i * size, unscaled, triangle, size);
        EACH_BELOW (j, i + 1)
            *(chained ? next++ : entries + *target++) -=
                sum_of_products(unscaled, rows + (ptrdiff_t)j * size, size);
    }
}

void tw_factor(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tw_float softness = tw_softness_of(pack->kind);
    for (const tb_panel *panel = pattern->panels, *const end = panel + pattern->pivots; panel < end; panel++)
        BY_SIZE(panel, eliminate, pack, softness);
    tw_factor_axes(pack);
}

void tw_factor_axes(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    for (int i = pattern->pivots; i < pattern->count; i++) {
        const tb_panel *panel = &pattern->panels[i];
        int row = panel->first_row;
        pack->yields[row] = soften_single(pack, panel);
        tw_float pivot = tw_positive(pack->entries[panel->entry]) + pack->yields[row];
        tw_axis *axis = &pack->axes[i - pattern->pivots];
        axis->mass = invert(pack, row, axis->joint->holds, pivot);
        axis->mobility = pivot;
    }
}

// The arrays of a solve.
typedef struct {
    const tw_float *entries, *yields;
    tw_float *values, *impulses;
    bool afresh;
} solve;

// Leaves the rows' values negated. A row yields only to the change in its impulse, even when solved afresh.
TW_INLINE void substitute_forward(int size, bool chained, const tb_panel *panel, solve s) {
    const tw_float *triangle = s.entries + panel->entry, *rows = triangle + tb_lower_entries(size);
    const int *later = panel->below.items, below = chained ? 3 : panel->below.count;
    const ptrdiff_t first = panel->first_row;
    tw_float *own = s.values + first, *next = chained ? s.values + *later : NULL, reduced[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (i, size) {
        reduced[i] = s.afresh ? own[i] - s.yields[first + i] * s.impulses[first + i] : own[i];
        TW_EACH_ROW (k, i)
            reduced[i] -= triangle[tb_lower_entries(i) + k] * reduced[k];
        own[i] = -reduced[i] * triangle[tb_lower_entries(i) + i];
    }
    EACH_BELOW (i, below)
        *(chained ? next + i : s.values + later[i]) -=
            sum_of_products(reduced, rows + (ptrdiff_t)i * size, size);
}

TW_INLINE void substitute_back(int size, bool chained, const tb_panel *panel, solve s, tw_mask mask) {
    const tw_float *triangle = s.entries + panel->entry, *rows = triangle + tb_lower_entries(size);
    const int *later = panel->below.items, below = chained ? 3 : panel->below.count;
    const tw_float *next = chained ? s.values + *later : NULL;
    tw_float *own = s.values + panel->first_row, *impulses = s.impulses + panel->first_row,
             changes[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (k, size)
        changes[k] = tw_keep(mask, own[k]);
    EACH_BELOW (back, below) {
        ptrdiff_t i = below - 1 - back;
        TW_EACH_ROW (k, size)
            changes[k] -= rows[i * size + k] * (chained ? next[i] : s.values[later[i]]);
    }
    TW_EACH_ROW (back, size) {
        int i = size - 1 - back;
        TW_EACH_ROW (k, i)
            changes[k] -= triangle[tb_lower_entries(i) + k] * changes[i];
        own[i] = changes[i];
        impulses[i] = s.afresh ? changes[i] : impulses[i] + changes[i];
    }
}

TW_INLINE void go_forward(const tb_pattern *pattern, solve s) {
    for (const tb_panel *panel = pattern->panels, *const end = panel + pattern->pivots; panel < end; panel++)
        BY_SIZE(panel, substitute_forward, s);
}

TW_INLINE void go_back(const tb_pattern *pattern, solve s, tw_mask mask) {
    for (const tb_panel *const first = pattern->panels, *panel = first + pattern->pivots; panel > first;) {
        panel--;
        BY_SIZE(panel, substitute_back, s, mask);
    }
}

TW_INLINE void solve_all(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const solve s = {pack->entries, pack->yields, pack->values, pack->impulses, afresh};
    go_forward(pattern, s);
    if (pattern->count > pattern->pivots)
        tw_solve_axes(pack, first_half, afresh, mask);
    go_back(pattern, s, *mask);
    pack->reacted = false;
}

void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) {
    solve_all(pack, first_half, false, mask);
}

void tw_solve_afresh(tw_pack *pack) {
    solve_all(pack, false, true, &pack->active);
}

void tw_solve_constraints(tw_pack *pack, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const solve s = {pack->entries, pack->yields, pack->values, pack->spare, false};
    go_forward(pattern, s);
    for (int i = pattern->pivots; i < pattern->count; i++)
        pack->values[pattern->panels[i].first_row] = tw_zero();
    go_back(pattern, s, *mask);
}
