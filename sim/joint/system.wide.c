// The linear system of a mechanism.
//
// The constraints are solved exactly, by a sparse LDL^T factorisation without pivoting. That takes linear
// time for a tree, and handles loops as well. Eliminating them leaves a small system for the axes.
#include "sim/joint/pack.h"

#define EACH_OF(i, count) _Pragma("GCC unroll 3") for (int i = 0; (i) < (count); (i)++)

static void assemble(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tw_row *rows = pack->rows;
    tw_float *entries = (tw_float *)pack->tiles;
    memset(entries, 0, sizeof(tw_tile) * (size_t)pattern->starts[pattern->columns]);
    const tb_term *term = pattern->turning.items, *end = term + pattern->turning.count;
    for (; term < end; term++)
        entries[term->entry] +=
            tw_dot(rows[term->rows[0]].angular[term->sides[0]], rows[term->rows[1]].turning[term->sides[1]]);
    for (int i = 0; i < pattern->pushing.count; i++) {
        term = &pattern->pushing.items[i];
        tw_float push = tw_dot(tw_multiply(rows[term->rows[0]].linear, pack->bodies[term->body].inverse_mass),
                               rows[term->rows[1]].linear);
        entries[term->entry] += term->sides[0] == term->sides[1] ? push : -push;
    }
}

// A row of a locked body that is far less mobile than the body is held by the locks alone.
static void find_least_mobilities(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    for (const tb_link *link = kind->links; link < kind->links + kind->link_count; link++)
        for (int k = 0; k < tb_rows_of(link); k++) {
            tw_row *row = &pack->rows[tb_row_of(link, k)];
            tw_float scale = tw_zero();
            tw_mask locked = {0};
            for (int side = 0; side < 2; side++) {
                const tw_jointed_body *body = &pack->bodies[link->bodies[side]];
                locked |= body->locked;
                scale += (body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z) *
                             tw_dot(row->linear, row->linear) +
                         (body->inverse_inertia.xx + body->inverse_inertia.yy + body->inverse_inertia.zz) *
                             tw_dot(row->angular[side], row->angular[side]);
            }
            row->least_mobility = tw_keep(locked, 1e-9F * scale);
        }
}

// Each row is softened by a share of its mobility, which later passes make good. In a loop, where constraints
// can be redundant, that must outweigh the rounding of the factorisation.
TW_INLINE tw_float set_pivot(const tw_pack *pack, tw_row *row, tw_float entry) {
    tw_float pivot = tw_positive(entry) + (pack->kind->has_loop ? 1e-4F : 1e-6F) * row->mobility;
    row->inverse_pivot =
        tw_keep(row->mobility > (pack->locked ? row->least_mobility : tw_zero()), tw_inverse(pivot));
    return pivot;
}

TW_INLINE void factor_diagonal(const tw_pack *pack, tw_tile *tile, tw_row *rows) {
    EACH_OF (i, TB_TILE) {
        tw_float unscaled[TB_TILE], pivot = tile->at[i][i];
        EACH_OF (j, i) {
            unscaled[j] = tile->at[i][j];
            EACH_OF (k, j)
                unscaled[j] -= unscaled[k] * tile->at[j][k];
            tile->at[i][j] = unscaled[j] * rows[j].inverse_pivot;
            pivot -= unscaled[j] * tile->at[i][j];
        }
        set_pivot(pack, &rows[i], pivot);
    }
}

// Takes a b^T from the tile, or from its lower half.
TW_INLINE void take_product(tw_tile *tile, const tw_tile *a, const tw_tile *b, bool lower) {
    EACH_OF (i, TB_TILE)
        EACH_OF (j, TB_TILE)
            if (j <= i || !lower)
                tile->at[i][j] -=
                    a->at[i][0] * b->at[j][0] + a->at[i][1] * b->at[j][1] + a->at[i][2] * b->at[j][2];
}

static void eliminate(tw_pack *pack, int column) {
    const tb_pattern *pattern = &pack->kind->pattern;
    int first = pattern->starts[column], end = pattern->starts[column + 1];
    tw_tile *tiles = pack->tiles;
    tw_row *rows = tw_rows_of_band(pack, column);
    factor_diagonal(pack, &tiles[first], rows);
    for (int t = first + 1; t < end; t++)
        EACH_OF (i, TB_TILE)
            EACH_OF (j, TB_TILE)
                EACH_OF (k, j)
                    tiles[t].at[i][j] -= tiles[t].at[i][k] * tiles[first].at[j][k];
    for (int t = first + 1; t < end; t++) {
        tw_tile scaled;
        EACH_OF (i, TB_TILE)
            EACH_OF (j, TB_TILE)
                scaled.at[i][j] = tiles[t].at[i][j] * rows[j].inverse_pivot;
        int target = pattern->starts[pattern->bands[t]];
        take_product(&tiles[target], &tiles[t], &scaled, true);
        for (int below = t + 1; below < end; below++) {
            while (pattern->bands[target] < pattern->bands[below])
                target++;
            take_product(&tiles[target], &tiles[below], &scaled, false);
        }
        tiles[t] = scaled;
    }
}

void tw_factor(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    assemble(pack);
    if (pack->locked)
        find_least_mobilities(pack);
    for (int column = 0; column < kind->pattern.columns; column++)
        EACH_OF (i, TB_TILE)
            tw_rows_of_band(pack, column)[i].mobility = pack->tiles[kind->pattern.starts[column]].at[i][i];
    for (int column = 0; column < kind->pattern.pivots; column++)
        eliminate(pack, column);
    for (int i = kind->first_axis; i < kind->row_count; i++)
        pack->rows[i].mobility =
            set_pivot(pack, &pack->rows[i],
                      pack->tiles[kind->pattern.starts[i / TB_TILE]].at[i % TB_TILE][i % TB_TILE]);
}

TW_INLINE void substitute_forward(tw_pack *pack, int column) {
    const tb_pattern *pattern = &pack->kind->pattern;
    int first = pattern->starts[column], end = pattern->starts[column + 1];
    tw_row *rows = tw_rows_of_band(pack, column);
    tw_float values[TB_TILE];
    EACH_OF (i, TB_TILE) {
        values[i] = rows[i].value;
        EACH_OF (k, i)
            values[i] -= pack->tiles[first].at[i][k] * values[k];
        rows[i].value = values[i];
    }
    for (int t = first + 1; t < end; t++) {
        tw_row *below = tw_rows_of_band(pack, pattern->bands[t]);
        EACH_OF (i, TB_TILE) {
            const tw_float *weights = pack->tiles[t].at[i];
            below[i].value =
                below[i].value - weights[0] * values[0] - weights[1] * values[1] - weights[2] * values[2];
        }
    }
}

TW_INLINE void substitute_back(tw_pack *pack, int column, tw_mask mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    int first = pattern->starts[column];
    tw_row *rows = tw_rows_of_band(pack, column);
    tw_float values[TB_TILE];
    EACH_OF (i, TB_TILE)
        values[i] = tw_keep(mask, -rows[i].value * rows[i].inverse_pivot);
    for (int t = pattern->starts[column + 1] - 1; t > first; t--) {
        const tw_row *below = tw_rows_of_band(pack, pattern->bands[t]);
        EACH_OF (k, TB_TILE)
            EACH_OF (i, TB_TILE)
                values[i] -= pack->tiles[t].at[2 - k][i] * below[2 - k].value;
    }
    const tw_tile *diagonal = &pack->tiles[first];
    rows[2].value = values[2];
    rows[1].value = values[1] - diagonal->at[2][1] * values[2];
    rows[0].value = values[0] - diagonal->at[2][0] * values[2] - diagonal->at[1][0] * rows[1].value;
}

void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = kind->constraint_count; i < kind->first_axis; i++)
        pack->rows[i].value = tw_zero();
    for (int i = kind->row_count; i < tb_whole_tiles(kind->row_count); i++)
        pack->rows[i].value = tw_zero();
    for (int column = 0; column < kind->pattern.pivots; column++)
        substitute_forward(pack, column);
    if (kind->row_count > kind->first_axis)
        tw_solve_axes(pack, first_half, mask);
    for (int column = kind->pattern.pivots - 1; column >= 0; column--)
        substitute_back(pack, column, *mask);
}
