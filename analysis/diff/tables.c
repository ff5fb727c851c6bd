// Compares two tables, such as the impacts, variant by variant and a window of rows at a time.
//
// Rows are about the same thing if their whole-number columns agree: the bodies, and the kind. Such rows are
// paired in order of time, and those left over are the ones gained or lost.
#include "analysis/diff/pairing.h"

#include "sim/base/random.h"

#include <string.h>

enum { WINDOW_ROWS = 4096 };

typedef struct {
    long variants[2];
    double time, values[2], body;
    long element;
} finding;

typedef struct {
    tb_array *sides[2];
    long offset; // in a row
    bool is_body;
    long count;
    double largest;
    finding first, worst;
} column;

typedef struct {
    uint64_t subject;
    int row;
} entry;

typedef struct {
    tb_pairing *pairing;
    TB_ARRAY(column) columns;
    long width, variants[2];
    long time, body, variant; // offsets in a row, or -1
    tb_names bodies;          // of both files
    int *body_numbers[2];     // each file's bodies among those
    long body_counts[2];
    double *rows[2];
    entry *entries[2];
    tb_changed_rows unpaired;
    tb_arena arena;
} table;

static const double *row_at(const table *t, int side, int row) {
    return t->rows[side] + row * t->width;
}

static double time_at(const table *t, int side, int row) {
    return t->time < 0 ? NAN : row_at(t, side, row)[t->time];
}

static bool is_earlier(long variant, double time, long other_variant, double other_time) {
    return variant < other_variant || (variant == other_variant && time < other_time);
}

static const char *body_name(const table *t, double body) {
    return body >= 0 && body < t->bodies.list.count
               ? tb_format(&t->pairing->diff->arena, "%s", t->bodies.list.items[(int)body])
               : NULL;
}

static void load_window(table *t, int side, long first, int count) {
    for (int i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        for (int row = 0; row < count; row++) {
            const void *cells = tb_array_cells(&t->pairing->files[side], c->sides[side], first + row, 0);
            double *to = t->rows[side] + row * t->width + c->offset;
            for (long element = 0; element < c->sides[side]->width; element++)
                to[element] = tb_cell_value(c->sides[side], cells, element);
            if (c->is_body && *to >= 0 && *to < (double)t->body_counts[side])
                *to = t->body_numbers[side][(int)*to];
        }
    }
}

// The kind and the bodies.
static const char *describe_row(const table *t, int side, const double *row) {
    tb_arena *arena = &t->pairing->diff->arena;
    tb_arrays *file = &t->pairing->files[side];
    tb_array *kinds = tb_find_array(file, tb_format(arena, "/%s/kinds", t->unpaired.table));
    const char *text = "";
    for (int i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        double value = row[c->offset];
        const char *word = c->is_body ? body_name(t, value) : NULL;
        if (kinds && tb_equal(c->sides[side]->name, "kind") && value >= 0 && value < (double)kinds->rows)
            word = tb_cell_text(arena, kinds, tb_array_cells(file, kinds, (long)value, 0), 0);
        text = word ? tb_format(arena, "%s%s%s", text, *text ? ", " : "", word) : text;
    }
    return text;
}

static void note_unpaired(table *t, int side, int row) {
    tb_spot *first = &t->unpaired.first[side];
    double time = time_at(t, side, row);
    if (t->unpaired.counts[side]++ && !is_earlier(t->variants[0], time, first->variants[0], first->time))
        return;
    *first = (tb_spot){.variants = {t->variants[0], t->variants[1]}, .time = time};
    first->texts[side] = describe_row(t, side, row_at(t, side, row));
}

static void compare_rows(table *t, int row, int other_row) {
    const tb_diff_request *request = t->pairing->request;
    const double *a = row_at(t, 0, row), *b = row_at(t, 1, other_row);
    for (int i = 0; i < t->columns.count; i++) {
        column *c = &t->columns.items[i];
        for (long element = 0; element < c->sides[0]->width; element++) {
            long at = c->offset + element;
            double excess = tb_excess(a[at], b[at], request->atol, request->rtol);
            if (excess == 0)
                continue;
            finding found = {{t->variants[0], t->variants[1]},
                             time_at(t, 0, row),
                             {a[at], b[at]},
                             t->body < 0 ? -1 : a[t->body],
                             element};
            if (!c->count++ || is_earlier(found.variants[0], found.time, c->first.variants[0], c->first.time))
                c->first = found;
            c->worst = excess > c->largest ? found : c->worst;
            c->largest = tb_max(c->largest, excess);
        }
    }
}

// Of the side that has more, it passes over a row whenever the next one is nearer in time.
static void pair_subject(table *t, const entry *const from[2], const int counts[2]) {
    int more = counts[1] > counts[0], fewer = !more, at[2] = {0, 0};
    for (int surplus = counts[more] - counts[fewer]; at[more] < counts[more]; at[more]++) {
        bool skip = at[fewer] == counts[fewer];
        if (!skip && surplus) {
            double time = time_at(t, fewer, from[fewer][at[fewer]].row);
            skip = fabs(time_at(t, more, from[more][at[more] + 1].row) - time) <
                   fabs(time_at(t, more, from[more][at[more]].row) - time);
        }
        if (skip)
            note_unpaired(t, more, from[more][at[more]].row);
        else
            compare_rows(t, from[0][at[0]].row, from[1][at[1]].row);
        surplus -= skip;
        at[fewer] += !skip;
    }
}

static int by_subject(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->subject != b->subject ? (a->subject > b->subject ? 1 : -1) : a->row - b->row;
}

static void sort_window(table *t, int side, int count) {
    for (int row = 0; row < count; row++) {
        uint64_t subject = 0, bits = 0;
        for (int i = 0; i < t->columns.count; i++)
            if (t->columns.items[i].sides[0]->is_whole) {
                memcpy(&bits, &row_at(t, side, row)[t->columns.items[i].offset], sizeof bits);
                subject = tb_mix(subject, bits);
            }
        t->entries[side][row] = (entry){subject, row};
    }
    qsort(t->entries[side], (size_t)count, sizeof(entry), by_subject);
}

static void compare_windows(table *t, const int counts[2]) {
    if (counts[0] == counts[1] &&
        !memcmp(t->rows[0], t->rows[1], (size_t)(counts[0] * t->width) * sizeof(double)))
        return;
    sort_window(t, 0, counts[0]);
    sort_window(t, 1, counts[1]);
    for (int at[2] = {0, 0}; at[0] < counts[0] || at[1] < counts[1];) {
        const entry *const from[2] = {t->entries[0] + at[0], t->entries[1] + at[1]};
        int lead = at[0] == counts[0] || (at[1] < counts[1] && from[1]->subject < from[0]->subject),
            same[2] = {0, 0};
        for (int side = 0; side < 2; side++)
            for (; at[side] < counts[side] && from[side][same[side]].subject == from[lead]->subject;
                 at[side]++)
                same[side]++;
        pair_subject(t, from, same);
    }
}

// Windows that cannot hold all that is left end at the same time in both files.
static void compare_variant(table *t, long firsts[2], const long ends[2]) {
    while (firsts[0] < ends[0] || firsts[1] < ends[1]) {
        int counts[2], early[2] = {0, 0};
        double horizon = INFINITY;
        for (int side = 0; side < 2; side++) {
            bool full = ends[side] - firsts[side] > WINDOW_ROWS;
            counts[side] = full ? WINDOW_ROWS : (int)(ends[side] - firsts[side]);
            load_window(t, side, firsts[side], counts[side]);
            // Paired variants may have other numbers, but each row must carry its own variant's.
            for (int row = 0; t->variant >= 0 && row < counts[side]; row++)
                t->rows[side][row * t->width + t->variant] -= (double)t->variants[side];
            horizon = full ? tb_min(horizon, time_at(t, side, WINDOW_ROWS - 1)) : horizon;
        }
        for (int side = 0; side < 2; side++)
            while (early[side] < counts[side] && time_at(t, side, early[side]) < horizon)
                early[side]++;
        const int *taken = early[0] || early[1] ? early : counts;
        compare_windows(t, taken);
        firsts[0] += taken[0];
        firsts[1] += taken[1];
    }
}

static void list_columns(table *t, const char *group) {
    static const char *const BODIES[] = {"body_a", "body_b", "body", "other", "by"};
    const tb_arrays *files = t->pairing->files;
    for (int i = 0; i < files[0].list.count; i++) {
        tb_array *a = files[0].list.items[i], *b = tb_find_array(&files[1], a->path);
        if (!a->in_table || !b || !b->in_table || a->width != b->width || !tb_equal(a->group, group) ||
            (a->type == TB_TEXT_CELLS && !tb_is_exact(t->pairing->request)))
            continue;
        column c = {.sides = {a, b}, .offset = t->width};
        for (int k = 0; k < TB_COUNT(BODIES); k++)
            c.is_body |= tb_equal(a->name, BODIES[k]);
        t->variant = tb_equal(a->name, "variant") ? t->width : t->variant;
        t->time = tb_equal(a->name, "time") ? t->width : t->time;
        t->body = tb_equal(a->name, "body") || tb_equal(a->name, "body_b") ? t->width : t->body;
        t->width += a->width;
        TB_ARENA_PUSH(&t->arena, t->columns, c);
    }
}

static void prepare_side(table *t, int side) {
    tb_arrays *file = &t->pairing->files[side];
    tb_array *names = tb_find_array(file, "/body");
    t->body_counts[side] = names->rows;
    t->body_numbers[side] = tb_arena_take(&t->arena, (size_t)names->rows, sizeof(int));
    for (long i = 0; i < names->rows; i++)
        t->body_numbers[side][i] = tb_add_name(
            &t->arena, &t->bodies, tb_cell_text(&t->arena, names, tb_array_cells(file, names, i, 0), 0));
    t->rows[side] = tb_arena_take(&t->arena, (size_t)(WINDOW_ROWS * t->width), sizeof(double));
    t->entries[side] = tb_arena_take(&t->arena, WINDOW_ROWS, sizeof(entry));
}

static tb_spot describe(const table *t, const tb_array *array, const finding *found) {
    tb_arena *arena = &t->pairing->diff->arena;
    const char **components = array->inner_count == 1 ? array->inner[0].labels : NULL;
    tb_spot spot = {.variants = {found->variants[0], found->variants[1]},
                    .time = found->time,
                    .axis = "body",
                    .label = body_name(t, found->body),
                    .component = components ? tb_format(arena, "%s", components[found->element]) : NULL};
    for (int side = 0; side < 2; side++) {
        bool is_text = array->type == TB_TEXT_CELLS;
        spot.values[side] = is_text ? NAN : found->values[side];
        spot.texts[side] = is_text ? (side ? "another" : "one text")
                                   : tb_format(arena, "%s", tb_exact_number(found->values[side]).text);
    }
    return spot;
}

static void report(const table *t) {
    tb_diff *diff = t->pairing->diff;
    for (int i = 0; i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        const tb_array *a = c->sides[0];
        if (!c->count)
            continue;
        tb_changed_quantity quantity = {tb_format(&diff->arena, "%s", a->path),
                                        tb_format(&diff->arena, "%s", a->name),
                                        tb_format(&diff->arena, "%s", a->unit),
                                        t->time < 0 ? TB_SUMMARY : TB_TABULATED,
                                        c->count,
                                        a->type == TB_TEXT_CELLS ? NAN : c->largest,
                                        describe(t, a, &c->first),
                                        describe(t, a, &c->worst)};
        TB_ARENA_PUSH(&diff->arena, diff->quantities, quantity);
    }
    if (t->unpaired.counts[0] || t->unpaired.counts[1])
        TB_ARENA_PUSH(&diff->arena, diff->tables, t->unpaired);
}

void tb_compare_tables(tb_pairing *p, tb_array *const variants[2]) {
    table t = {.pairing = p,
               .time = -1,
               .body = -1,
               .variant = -1,
               .unpaired.table = tb_format(&p->diff->arena, "%s", variants[0]->group)};
    list_columns(&t, variants[0]->group);
    prepare_side(&t, 0);
    prepare_side(&t, 1);
    long firsts[2] = {0, 0}, ends[2];
    for (long row = 0; row < p->numbers[0]->rows && (variants[0]->rows || variants[1]->rows); row++) {
        if (tb_partner(p, row) < 0)
            continue;
        for (int side = 0; side < 2; side++) {
            t.variants[side] = tb_variant_number(p, side, side ? tb_partner(p, row) : row);
            double variant = (double)t.variants[side];
            firsts[side] = tb_search_rows(&p->files[side], variants[side], variant, firsts[side]);
            ends[side] = tb_search_rows(&p->files[side], variants[side], variant + 1, firsts[side]);
        }
        compare_variant(&t, firsts, ends);
    }
    report(&t);
    tb_arena_free(&t.arena);
}
