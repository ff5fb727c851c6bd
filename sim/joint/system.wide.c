// The linear system of a mechanism.
//
// The constraints are solved exactly, by a sparse LDL^T factorisation without pivoting. That takes linear
// time for a tree, and handles loops as well. Eliminating them leaves a small system for the axes.
#include "sim/joint/rows.h"

// Calls an inline function on a panel, with its size and the number of rows below it. The size is a constant,
// and so is the other for a link of a chain.
#define BY_SIZE(panel, function, ...)                                                                        \
    ((panel)->form == TB_POINT_ROWS                                                                          \
         ? ((panel)->below.count == 3 ? function(3, 3, panel, __VA_ARGS__)                                   \
                                      : function(3, (panel)->below.count, panel, __VA_ARGS__))               \
     : (panel)->form == TB_FIXED_ROWS  ? function(6, (panel)->below.count, panel, __VA_ARGS__)               \
     : (panel)->form <= TB_SLIDER_ROWS ? function(5, (panel)->below.count, panel, __VA_ARGS__)               \
                                       : function(1, (panel)->below.count, panel, __VA_ARGS__))

#define EACH_BELOW(i, count) TW_UNROLL(3) for (int i = 0; (i) < (count); (i)++)

TW_INLINE tw_float sum_of_products(const tw_float *a, const tw_float *b, int size) {
    tw_float sum = -tw_zero();
    TW_EACH_ROW (k, size)
        sum += a[k] * b[k];
    return sum;
}

// Each row is softened by a share of its mobility, which later passes make good. In a loop, where constraints
// can be redundant, that must outweigh the rounding of the factorisation.
TW_INLINE tw_float softening(const tw_pack *pack, int row) {
    return (pack->kind->has_loop ? TW_LOOP_SOFTNESS : 1e-6F) * pack->mobilities[row] + TW_TINY;
}

// Rods or ropes in a straight line between fixed points can bear no load across it, however hard they pull.
// In a loop they therefore stretch by their softening, which bounds their tension. It rises with their
// strain, so that they yield before their pull could make the steps unstable; see phase_of_rods.
TW_INLINE tw_float soften_single(const tw_pack *pack, const tb_panel *panel) {
    if (!pack->kind->has_loop || pack->kind->links[panel->link].type != TB_DISTANCE_JOINT)
        return softening(pack, panel->first_row);
    tw_joint *joint = &pack->joints[panel->link];
    tw_float strain = tw_positive(joint->position - joint->high) / tw_max(joint->position, joint->tolerance);
    joint->give = tw_max(pack->softness, 2 * strain) * pack->mobilities[panel->first_row];
    return joint->give + TW_TINY;
}

// A row that cannot move, or whose joint is broken, takes no impulse.
TW_INLINE tw_float invert(const tw_pack *pack, const tb_panel *panel, int row, tw_float pivot) {
    tw_mask moves = pack->mobilities[row] > (pack->locked ? pack->spare[row] : tw_zero());
    return tw_keep(moves & pack->joints[panel->link].holds, 1 / pivot);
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

TW_INLINE void eliminate(int size, int below, const tb_panel *panel, tw_pack *pack) {
    tw_float *const entries = pack->entries, *const triangle = entries + panel->entry,
                    *const rows = triangle + tb_lower_entries(size);
    tw_float unscaled[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (i, size) {
        tw_float *row = triangle + tb_lower_entries(i),
                 least = size == 1 ? soften_single(pack, panel) : softening(pack, panel->first_row + i),
                 pivot = row[i] + least;
        reduce(row, unscaled, triangle, i);
        TW_EACH_ROW (j, i)
            pivot -= unscaled[j] * row[j];
        row[i] = invert(pack, panel, panel->first_row + i, tw_max(pivot, least));
    }
    const int *target = panel->targets;
    EACH_BELOW (i, below) {
        reduce(rows + (ptrdiff_t)i * size, unscaled, triangle, size);
        for (int j = 0; j <= i; j++)
            entries[*target++] -= sum_of_products(unscaled, rows + (ptrdiff_t)j * size, size);
    }
}

void tw_factor(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tb_panel *panel = pattern->panels;
    for (; panel < pattern->panels + pattern->pivots; panel++)
        BY_SIZE(panel, eliminate, pack);
    for (; panel < pattern->panels + pattern->count; panel++) {
        tw_float pivot = tw_positive(pack->entries[panel->entry]) + soften_single(pack, panel);
        pack->entries[panel->entry] = invert(pack, panel, panel->first_row, pivot);
        pack->mobilities[panel->first_row] = pivot;
    }
}

TW_INLINE void substitute_forward(int size, int below, const tb_panel *panel, const tw_float *entries,
                                  tw_float *values) {
    const tw_float *triangle = entries + panel->entry, *rows = triangle + tb_lower_entries(size);
    const int *later = panel->below.items;
    tw_float *own = values + panel->first_row, reduced[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (i, size) {
        reduced[i] = own[i];
        TW_EACH_ROW (k, i)
            reduced[i] -= triangle[tb_lower_entries(i) + k] * reduced[k];
        own[i] = reduced[i] * triangle[tb_lower_entries(i) + i];
    }
    EACH_BELOW (i, below)
        values[later[i]] -= sum_of_products(reduced, rows + (ptrdiff_t)i * size, size);
}

TW_INLINE void substitute_back(int size, int below, const tb_panel *panel, const tw_float *entries,
                               tw_float *values, tw_float *impulses, tw_mask mask) {
    const tw_float *triangle = entries + panel->entry, *rows = triangle + tb_lower_entries(size);
    const int *later = panel->below.items, first = panel->first_row;
    tw_float changes[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (k, size)
        changes[k] = tw_keep(mask, -values[first + k]);
    EACH_BELOW (back, below) {
        int i = below - 1 - back;
        TW_EACH_ROW (k, size)
            changes[k] -= rows[i * size + k] * values[later[i]];
    }
    TW_EACH_ROW (back, size) {
        int i = size - 1 - back;
        TW_EACH_ROW (k, i)
            changes[k] -= triangle[tb_lower_entries(i) + k] * changes[i];
        values[first + i] = changes[i];
        impulses[first + i] += changes[i];
    }
}

void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tb_panel *const first = pattern->panels, *const end = first + pattern->pivots;
    tw_float *const entries = pack->entries, *const values = pack->values, *const impulses = pack->impulses;
    for (const tb_panel *panel = first; panel < end; panel++)
        BY_SIZE(panel, substitute_forward, entries, values);
    if (pattern->count > pattern->pivots)
        tw_solve_axes(pack, first_half, mask);
    for (const tb_panel *panel = end; panel > first;) {
        panel--;
        BY_SIZE(panel, substitute_back, entries, values, impulses, *mask);
    }
}

void tw_solve_constraints(tw_pack *pack, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    for (int i = 0; i < pattern->pivots; i++) {
        const tb_panel *panel = &pattern->panels[i];
        BY_SIZE(panel, substitute_forward, pack->entries, pack->values);
    }
    for (int i = pattern->pivots; i < pattern->count; i++)
        pack->values[pattern->panels[i].first_row] = tw_zero();
    for (int i = pattern->pivots - 1; i >= 0; i--) {
        const tb_panel *panel = &pattern->panels[i];
        BY_SIZE(panel, substitute_back, pack->entries, pack->values, pack->spare, *mask);
    }
}
