#include "analysis/diff/pairing.h"

#include "sim/base/random.h"

#include <string.h>

typedef struct {
    tb_array *sides[2];
} swept_key;
typedef TB_ARRAY(swept_key) swept_keys;

typedef struct {
    uint64_t key;
    int number, row;
} entry;

// The last few bits are rounded away, since a range and a list reach the same value by different sums.
static uint64_t key_of(tb_pairing *p, const swept_keys *keys, int side, long row) {
    uint64_t key = 0;
    for (int i = 0; i < keys->count; i++) {
        tb_array *array = keys->items[i].sides[side];
        const void *cells = tb_array_cells(&p->files[side], array, row, 0);
        for (long element = 0; element < array->width; element++) {
            double value = tb_cell_value(array, cells, element) + 0.0;
            uint64_t bits = 0;
            memcpy(&bits, &value, sizeof bits);
            key = tb_mix(key, isnan(value) ? 1 : (bits + 128) >> 8);
        }
    }
    return key;
}

static bool go_row_by_row(tb_pairing *p, const swept_keys *keys) {
    bool same = p->numbers[0]->rows == p->numbers[1]->rows;
    for (long row = 0; same && row < p->numbers[0]->rows; row++)
        same = tb_variant_number(p, 0, row) == tb_variant_number(p, 1, row) &&
               key_of(p, keys, 0, row) == key_of(p, keys, 1, row);
    return same;
}

static int by_key(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static int by_number(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_both(const void *first, const void *second) {
    int order = by_key(first, second);
    return order ? order : by_number(first, second);
}

// Pairs the entries that `order` holds equal, in two lists that it sorts, and leaves the rest in them.
static long join(tb_pairing *p, entry *const lists[2], long counts[2],
                 int order(const void *, const void *)) {
    long at[2] = {0, 0}, kept[2] = {0, 0};
    while (at[0] < counts[0] || at[1] < counts[1]) {
        int sign = at[0] == counts[0]   ? 1
                   : at[1] == counts[1] ? -1
                                        : order(&lists[0][at[0]], &lists[1][at[1]]),
            side = sign > 0;
        if (sign)
            lists[side][kept[side]++] = lists[side][at[side]++];
        else
            p->partners[lists[0][at[0]++].row] = lists[1][at[1]++].row;
    }
    long joined = counts[0] - kept[0];
    memcpy(counts, kept, sizeof kept);
    return joined;
}

static void match(tb_pairing *p, const swept_keys *keys) {
    tb_diff *diff = p->diff;
    entry *lists[2];
    long *counts = diff->unmatched;
    for (int side = 0; side < 2; side++) {
        counts[side] = p->numbers[side]->rows;
        lists[side] = tb_allocate((size_t)counts[side], sizeof(entry));
        for (int row = 0; row < counts[side]; row++)
            lists[side][row] = (entry){key_of(p, keys, side, row), (int)tb_variant_number(p, side, row), row};
        qsort(lists[side], (size_t)counts[side], sizeof(entry), by_both);
    }
    p->partners = memset(tb_allocate((size_t)counts[0], sizeof(int)), -1, (size_t)counts[0] * sizeof(int));
    diff->matched = join(p, lists, counts, by_both);
    diff->matched += join(p, lists, counts, by_key);
    for (int side = 0; side < 2; side++)
        qsort(lists[side], (size_t)counts[side], sizeof(entry), by_number);
    diff->matched += diff->by_number = join(p, lists, counts, by_number);
    for (int side = 0; side < 2; side++) {
        diff->first_unmatched[side] = counts[side] ? lists[side][0].number : -1;
        free(lists[side]);
    }
}

void tb_pair_variants(tb_pairing *p, const tb_names *swept) {
    swept_keys keys = {0};
    for (int i = 0; i < swept->list.count; i++) {
        const char *path = tb_format(&p->diff->arena, "/parameters/%s", swept->list.items[i]);
        swept_key key = {{tb_find_array(&p->files[0], path), tb_find_array(&p->files[1], path)}};
        if (key.sides[0] && key.sides[1] && !key.sides[0]->is_axis && !key.sides[1]->is_axis)
            TB_PUSH(keys, key);
    }
    if (go_row_by_row(p, &keys))
        p->diff->matched = p->numbers[0]->rows;
    else
        match(p, &keys);
    free(keys.items);
}
