// Compares two arrays tile by tile. Bodies and joints are matched by name, and samples by time.
#include "analysis/diff/pairing.h"

#include <string.h>

typedef struct {
    long row, sample, element;
} place;

typedef struct {
    tb_pairing *pairing;
    tb_array *const *arrays;
    bool overall;
    long *elements;      // for each of A's, B's or -1; NULL if they go one to one
    double sample_ratio; // B's samples for each of A's
    double atol, rtol, largest;
    long count;
    place first, worst; // in A
} comparison;

static void note_only_in(tb_diff *diff, const char *format, const char *first, const char *second, int side) {
    const char *line = tb_format(&diff->arena, "%s '%s' %s %c", first, second, format, "AB"[side]);
    for (int i = 0; i < diff->structure.count; i++)
        if (tb_equal(diff->structure.items[i], line))
            return;
    TB_ARENA_PUSH(&diff->arena, diff->structure, line);
}

static const char *axis_word(const tb_array_axis *axis) {
    return tb_equal(axis->name, "recorded") ? "body" : axis->name;
}

// For each place on one axis, the place on the other or -1.
static long *map_axis(tb_diff *diff, tb_arena *arena, const tb_array_axis *from, const tb_array_axis *to,
                      int side) {
    long *map = tb_arena_take(arena, (size_t)from->length, sizeof *map);
    bool labelled = from->labels && to->labels, noted = false;
    tb_names names = {0};
    for (long i = 0; labelled && i < to->length; i++)
        tb_add_name(arena, &names, to->labels[i]);
    for (long i = 0; i < from->length; i++) {
        map[i] = labelled ? tb_find_name(&names, from->labels[i]) : i < to->length ? i : -1;
        if (map[i] < 0 && labelled && !noted)
            note_only_in(diff, tb_equal(from->name, "recorded") ? "is recorded only in" : "is only in",
                         axis_word(from), from->labels[i], side);
        noted |= map[i] < 0;
    }
    return map;
}

static void map_elements(comparison *c, tb_arena *arena) {
    const tb_array *a = c->arrays[0], *b = c->arrays[1];
    long *elements = tb_arena_take(arena, (size_t)a->width, sizeof *elements), strides[2] = {1, 1};
    for (int i = a->inner_count - 1; i >= 0; i--) {
        const long *map = map_axis(c->pairing->diff, arena, &a->inner[i], &b->inner[i], 0);
        map_axis(c->pairing->diff, arena, &b->inner[i], &a->inner[i], 1);
        for (long element = 0; element < a->width; element++) {
            long index = map[element / strides[0] % a->inner[i].length];
            elements[element] =
                index < 0 || elements[element] < 0 ? -1 : elements[element] + index * strides[1];
        }
        strides[0] *= a->inner[i].length;
        strides[1] *= b->inner[i].length;
    }
    bool one_to_one = a->width == b->width && a->type == b->type && a->type <= TB_DOUBLE_CELLS;
    for (long element = 0; element < a->width; element++)
        one_to_one &= elements[element] == element;
    c->elements = one_to_one ? NULL : elements;
}

// B's sample at the same time, or -1.
static long partner_sample(const comparison *c, long sample) {
    double exact = (double)sample * c->sample_ratio, nearest = round(exact);
    return fabs(exact - nearest) < 1e-6 && nearest < (double)c->arrays[1]->samples ? (long)nearest : -1;
}

static void note(comparison *c, long count, double largest, place first, place worst) {
    if (!c->count || first.row < c->first.row ||
        (first.row == c->first.row && first.sample < c->first.sample))
        c->first = first;
    if (largest > c->largest) {
        c->largest = largest;
        c->worst = worst;
    }
    c->count += count;
}

// The loop that large files spend their time in. It is inlined once for each type.
__attribute__((always_inline)) static inline void compare_numbers(comparison *c, place start, const void *a,
                                                                  const void *b, long length, bool single) {
    long count = 0, first = 0, worst = 0, width = c->arrays[0]->width;
    double largest = 0, atol = c->atol, rtol = c->rtol;
    for (long i = length - 1; i >= 0; i--) {
        double excess = single ? tb_excess(((const float *)a)[i], ((const float *)b)[i], atol, rtol)
                               : tb_excess(((const double *)a)[i], ((const double *)b)[i], atol, rtol);
        count += excess > 0;
        first = excess > 0 ? i : first;
        if (__builtin_expect(excess >= largest && excess > 0, 0)) {
            largest = excess;
            worst = i;
        }
    }
    if (count)
        note(c, count, largest, (place){start.row, start.sample + first / width, first % width},
             (place){start.row, start.sample + worst / width, worst % width});
}

// Compares `samples` consecutive samples of one variant, which lie within one tile of each array.
static void compare_run(comparison *c, place start, long other_row, long other_sample, long samples) {
    tb_array *const *arrays = c->arrays;
    const void *a = tb_array_cells(&c->pairing->files[0], arrays[0], start.row, start.sample),
               *b = tb_array_cells(&c->pairing->files[1], arrays[1], other_row, other_sample);
    long length = samples * arrays[0]->width;
    if (!c->elements) {
        if (memcmp(a, b, (size_t)length * tb_cell_size(arrays[0])) == 0)
            return;
        if (arrays[0]->type == TB_FLOAT_CELLS)
            compare_numbers(c, start, a, b, length, true);
        else
            compare_numbers(c, start, a, b, length, false);
        return;
    }
    for (long sample = 0; sample < samples; sample++)
        for (long i = 0; i < arrays[0]->width; i++) {
            if (c->elements[i] < 0)
                continue;
            double excess = tb_excess(tb_cell_value(arrays[0], a, sample * arrays[0]->width + i),
                                      tb_cell_value(arrays[1], b, sample * arrays[1]->width + c->elements[i]),
                                      c->atol, c->rtol);
            place here = {start.row, start.sample + sample, i};
            if (excess > 0)
                note(c, 1, excess, here, here);
        }
}

// Where the samples from `first` on leave a tile of either array.
static long stretch_end(const comparison *c, long first) {
    const tb_array *a = c->arrays[0], *b = c->arrays[1];
    long end = (first / a->tile_samples + 1) * a->tile_samples,
         other_end = (partner_sample(c, first) / b->tile_samples + 1) * b->tile_samples;
    other_end = other_end < b->samples ? other_end : b->samples;
    double limit = ceil((double)other_end / c->sample_ratio - 1e-6);
    end = end < a->samples ? end : a->samples;
    return limit < (double)end ? (limit > (double)first ? (long)limit : first + 1) : end;
}

static void compare_stretch(comparison *c, long first_row, long first, long end) {
    const tb_array *a = c->arrays[0];
    long run = c->sample_ratio == 1 ? end - first : 1;
    for (long row = first_row; row < first_row + a->tile_rows && row < a->rows; row++) {
        long other_row = c->overall ? 0 : tb_partner(c->pairing, row);
        for (long sample = first; other_row >= 0 && sample < end; sample += run)
            if (partner_sample(c, sample) >= 0)
                compare_run(c, (place){row, sample, 0}, other_row, partner_sample(c, sample), run);
    }
}

static tb_spot describe(const comparison *c, place at) {
    tb_pairing *p = c->pairing;
    tb_arena *arena = &p->diff->arena;
    const tb_array *a = c->arrays[0];
    place places[2] = {at,
                       {c->overall ? 0 : tb_partner(p, at.row), partner_sample(c, at.sample),
                        c->elements ? c->elements[at.element] : at.element}};
    tb_spot spot = {.time = a->over_time ? tb_row_value(&p->files[0], p->times[0], at.sample) : NAN};
    for (int side = 0; side < 2; side++) {
        tb_array *array = c->arrays[side];
        const void *cells = tb_array_cells(&p->files[side], array, places[side].row, places[side].sample);
        spot.variants[side] = c->overall ? -1 : tb_variant_number(p, side, places[side].row);
        spot.values[side] =
            array->type <= TB_DOUBLE_CELLS ? tb_cell_value(array, cells, places[side].element) : NAN;
        spot.texts[side] = tb_cell_text(arena, array, cells, places[side].element);
    }
    for (long i = a->inner_count - 1, rest = at.element; i >= 0; rest /= a->inner[i--].length) {
        const tb_array_axis *axis = &a->inner[i];
        long index = rest % axis->length;
        const char *text =
            axis->labels ? tb_format(arena, "%s", axis->labels[index]) : tb_format(arena, "%ld", index);
        if (i == 0 && axis->labels && !tb_starts_with(axis->name, "xyz")) {
            spot.label = text;
            spot.axis = tb_format(arena, "%s", axis_word(axis));
        } else {
            spot.component = spot.component ? tb_format(arena, "%s.%s", text, spot.component) : text;
        }
    }
    return spot;
}

static tb_quantity_kind kind_of(const tb_array *array) {
    return array->over_time                       ? TB_SAMPLED
           : tb_equal(array->group, "parameters") ? TB_PARAMETER
           : tb_equal(array->group, "final")      ? TB_FINAL_STATE
           : array->type == TB_HASH_CELLS         ? TB_STATE_HASH
                                                  : TB_SUMMARY;
}

static double sample_ratio(tb_pairing *p) {
    if (p->times[0]->rows < 2 || p->times[1]->rows < 2)
        return 1;
    double ratio = tb_row_value(&p->files[0], p->times[0], 1) / tb_row_value(&p->files[1], p->times[1], 1);
    return ratio > 0 && ratio < INFINITY ? ratio : 1;
}

static bool are_alike(const tb_array *a, const tb_array *b) {
    bool alike = a->over_time == b->over_time && a->inner_count == b->inner_count && a->rows > 0 &&
                 b->rows > 0 &&
                 (a->type == b->type || (a->type <= TB_DOUBLE_CELLS && b->type <= TB_DOUBLE_CELLS));
    for (int i = 0; alike && i < a->inner_count; i++)
        alike = a->inner[i].length == b->inner[i].length || (a->inner[i].labels && b->inner[i].labels);
    return alike;
}

void tb_compare_arrays(tb_pairing *p, tb_array *const arrays[2]) {
    const tb_array *a = arrays[0];
    tb_diff *diff = p->diff;
    if (!tb_is_exact(p->request) && (kind_of(a) >= TB_STATE_HASH || a->type == TB_TEXT_CELLS))
        return;
    if (!are_alike(a, arrays[1])) {
        note_only_in(diff, "has another shape or type in", "dataset", a->path, 1);
        return;
    }
    comparison c = {.pairing = p,
                    .arrays = arrays,
                    .overall = tb_equal(a->group, "overall"),
                    .sample_ratio = a->over_time ? sample_ratio(p) : 1,
                    .atol = a->is_whole ? 0 : p->request->atol,
                    .rtol = a->is_whole ? 0 : p->request->rtol};
    tb_arena arena = {0};
    map_elements(&c, &arena);
    for (long row = 0; row < a->rows && a->width && arrays[1]->width; row += a->tile_rows)
        for (long sample = 0, end = 0; sample < a->samples; sample = end) {
            bool shared = partner_sample(&c, sample) >= 0;
            end = shared ? stretch_end(&c, sample) : sample + 1;
            if (shared)
                compare_stretch(&c, row, sample, end);
        }
    if (c.count) {
        tb_changed_quantity quantity = {tb_format(&diff->arena, "%s", a->path),
                                        tb_format(&diff->arena, "%s", a->name),
                                        tb_format(&diff->arena, "%s", a->unit),
                                        kind_of(a),
                                        c.count,
                                        a->type <= TB_DOUBLE_CELLS ? c.largest : NAN,
                                        describe(&c, c.first),
                                        describe(&c, a->type <= TB_DOUBLE_CELLS ? c.worst : c.first)};
        TB_ARENA_PUSH(&diff->arena, diff->quantities, quantity);
    }
    tb_arena_free(&arena);
    tb_rest_array(arrays[0]);
    tb_rest_array(arrays[1]);
}
