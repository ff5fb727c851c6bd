#include "sim/joint/mechanism.h"

#include <string.h>

enum { NO_PUSH = -1, ANY_WAY = 3 };

// A row, as one of its two bodies meets it.
typedef struct {
    int row, side;
    int way; // the world's axis along which it pushes, or one of the above
} hold;

typedef TB_ARRAY(hold) holds;

static int way_of(const tb_link *link, int k) {
    if (link->type <= TB_HINGE)
        return k < 3 ? k : NO_PUSH;
    return link->type == TB_SLIDER && k < 3 ? NO_PUSH : ANY_WAY;
}

static holds *list_holds(const tb_mechanism_kind *kind, tb_arena *scratch) {
    holds *of_body = tb_arena_take(scratch, (size_t)kind->body_count, sizeof *of_body);
    for (const tb_link *link = kind->links; link < kind->links + kind->link_count; link++)
        for (int k = 0; k < tb_rows_of(link); k++)
            for (int side = 0; side < 2; side++)
                TB_ARENA_PUSH(scratch, of_body[link->bodies[side]],
                              (hold){tb_row_of(link, k), side, way_of(link, k)});
    return of_body;
}

// The place of the first item of a rising list that is not less than `wanted`.
static int place_in(const int *items, int count, int wanted) {
    int low = 0;
    while (low < count) {
        int middle = (low + count) / 2;
        if (items[middle] < wanted)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void include(tb_arena *scratch, tb_ints *column, int band) {
    int place = place_in(column->items, column->count, band);
    if (place < column->count && column->items[place] == band)
        return;
    TB_ARENA_PUSH(scratch, *column, band);
    memmove(column->items + place + 1, column->items + place,
            sizeof(int) * (size_t)(column->count - 1 - place));
    column->items[place] = band;
}

// Eliminating a column couples all that are left in it, which the first of them then stands for.
static void lay_out_tiles(tb_mechanism_kind *kind, const holds *of_body, tb_arena *scratch,
                          tb_pattern *pattern) {
    tb_ints *columns = tb_arena_take(scratch, (size_t)pattern->columns, sizeof *columns), bands = {0};
    int *starts = tb_arena_take(&kind->arena, (size_t)pattern->columns + 1, sizeof *starts);
    for (const holds *list = of_body; list < of_body + kind->dynamic_count; list++)
        for (const hold *a = list->items; a < list->items + list->count; a++)
            for (const hold *b = list->items; b < list->items + list->count; b++)
                if (a->row >= b->row)
                    include(scratch, &columns[b->row / TB_TILE], a->row / TB_TILE);
    for (int j = 0; j < pattern->columns; j++) {
        for (int i = 0; i < columns[j].count; i++) {
            TB_ARENA_PUSH(&kind->arena, bands, columns[j].items[i]);
            if (i > 0)
                include(scratch, &columns[columns[j].items[1]], columns[j].items[i]);
        }
        starts[j + 1] = bands.count;
    }
    pattern->starts = starts;
    pattern->bands = bands.items;
}

static void add_terms(tb_arena *arena, tb_pattern *pattern, int body, hold a, hold b) {
    const int *start = pattern->starts + b.row / TB_TILE;
    int tile = start[0] + place_in(pattern->bands + start[0], start[1] - start[0], a.row / TB_TILE);
    tb_term term = {(tile * TB_TILE + a.row % TB_TILE) * TB_TILE + b.row % TB_TILE,
                    {a.row, b.row},
                    {a.side, b.side},
                    body};
    TB_ARENA_PUSH(arena, pattern->turning, term);
    if (a.way != NO_PUSH && b.way != NO_PUSH && (a.way == b.way || a.way == ANY_WAY || b.way == ANY_WAY))
        TB_ARENA_PUSH(arena, pattern->pushing, term);
}

tb_pattern tb_plan_pattern(tb_mechanism_kind *kind) {
    tb_arena scratch = {0};
    tb_pattern pattern = {.columns = tb_whole_tiles(kind->row_count) / TB_TILE,
                          .pivots = kind->first_axis / TB_TILE};
    const holds *of_body = list_holds(kind, &scratch);
    lay_out_tiles(kind, of_body, &scratch, &pattern);
    for (int body = 0; pattern.bands && body < kind->dynamic_count; body++) {
        const holds *list = &of_body[body];
        for (const hold *a = list->items; a < list->items + list->count; a++)
            for (const hold *b = list->items; b < list->items + list->count; b++)
                if (a->row >= b->row)
                    add_terms(&kind->arena, &pattern, body, *a, *b);
    }
    tb_arena_free(&scratch);
    return pattern;
}
