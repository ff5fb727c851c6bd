#include "analysis/report/csv.h"

#include "io/results/excerpt.h"
#include "io/text/quoting.h"

#include <math.h>
#include <string.h>

const char *const TB_CSV_TABLES[] = {"trajectory", "impacts", "events", "energy", "momentum",
                                     "signals",    "joints",  "probes", "prints", NULL};

enum { NUMBERS_AT_A_TIME = 4 << 20, ROWS_AT_A_TIME = 1 << 16 };

typedef struct {
    const tb_results *results;
    const char *name;
    FILE *file;
    tb_problems *problems;
    tb_excerpts columns;
    tb_excerpt variants, time, bodies, kinds;
    tb_excerpt members; // the bodies or joints that each have a row in each sample; none for other tables
    tb_text line;
    tb_arena arena;
} table;

// Each cell is followed by a comma, and the last of these becomes the line's end.
static void add_text(table *t, const char *text) {
    tb_quote_for_csv(&t->line, text);
    tb_append(&t->line, ",", 1);
}

static void add_number(table *t, double value, bool is_single) {
    tb_number_text number = {"nan"};
    for (int digits = 7; is_single && !isnan(value) && digits <= 9; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value + 0.0);
        if (strtof(number.text, NULL) == (float)value)
            break;
    }
    if (!is_single)
        number = tb_exact_number(value);
    tb_append(&t->line, number.text, strlen(number.text));
    tb_append(&t->line, ",", 1);
}

static void end_line(table *t) {
    t->line.items[t->line.count - 1] = '\n';
    fwrite(t->line.items, 1, (size_t)t->line.count, t->file);
    t->line.count = 0;
}

static void add_headers(table *t, const tb_excerpt *column, long components) {
    const char *name = column->path + strlen(t->name) + 1;
    for (long i = 0; i < components; i++)
        add_text(t, components == 1                      ? name
                    : components == 3 || components == 4 ? tb_format(&t->arena, "%s.%c", name, "xyzw"[i])
                                                         : tb_format(&t->arena, "%s.%ld", name, i));
}

static void add_values(table *t, const tb_excerpt *column, long first, long count) {
    for (long i = first; i < first + count; i++)
        if (column->is_text)
            add_text(t, column->texts[i]);
        else
            add_number(t, column->numbers[i], column->is_single);
}

static bool read_columns(table *t, tb_window window, tb_arena *arena) {
    for (int i = 0; i < t->columns.count; i++)
        if (!tb_read_excerpt(t->results, &t->columns.items[i], window, arena, t->problems))
            return false;
    return true;
}

// The names that a column's numbers index, or NULL.
static const tb_excerpt *names_for(const table *t, const tb_excerpt *column) {
    if (column->is_text || column->rank != 1)
        return NULL;
    if (tb_starts_with(column->name, "body") || tb_equal(column->name, "other") ||
        tb_equal(column->name, "by"))
        return &t->bodies;
    return tb_equal(column->name, "kind") ? &t->kinds : NULL;
}

static void write_row(table *t, long row) {
    for (int i = 0; i < t->columns.count; i++) {
        const tb_excerpt *column = &t->columns.items[i];
        add_values(t, column, row * column->lengths[1], column->lengths[1]);
    }
    for (int i = 0; i < t->columns.count; i++) {
        const tb_excerpt *names = names_for(t, &t->columns.items[i]);
        double index = names ? t->columns.items[i].numbers[row] : -1;
        if (names)
            add_text(t, index >= 0 && index < (double)names->count ? names->texts[(long)index] : "");
    }
    end_line(t);
}

static bool write_rows(table *t, long variant) {
    tb_window rows = {.count = t->columns.items[0].lengths[0]};
    if (variant >= 0 && !tb_find_variant_rows(t->results, tb_format(&t->arena, "%s/variant", t->name),
                                              variant, &rows, t->problems))
        return false;
    for (int i = 0; i < t->columns.count; i++)
        add_headers(t, &t->columns.items[i], t->columns.items[i].lengths[1]);
    for (int i = 0; i < t->columns.count; i++)
        if (names_for(t, &t->columns.items[i]))
            add_text(t, tb_format(&t->arena, "%s_name", t->columns.items[i].name));
    end_line(t);
    bool read = true;
    for (long done = 0; read && done < rows.count && !ferror(t->file); done += ROWS_AT_A_TIME) {
        tb_arena arena = {0};
        long count = rows.count - done < ROWS_AT_A_TIME ? rows.count - done : ROWS_AT_A_TIME;
        read = read_columns(t, (tb_window){.first = rows.first + done, .count = count}, &arena);
        for (long row = 0; read && row < count; row++)
            write_row(t, row);
        tb_arena_free(&arena);
    }
    return read;
}

static long members_of(const table *t) {
    return t->members.count ? t->members.count : 1;
}

static long components_of(const table *t, const tb_excerpt *column) {
    return tb_sample_width(column) / members_of(t);
}

// What a variant lacks, and what comes after its end, is all NaN and makes no row.
static bool has_values(const table *t, long row) {
    for (int i = 0; i < t->columns.count; i++) {
        const tb_excerpt *column = &t->columns.items[i];
        for (long k = 0, width = components_of(t, column); !column->is_text && k < width; k++)
            if (!isnan(column->numbers[row * width + k]))
                return true;
    }
    return false;
}

static bool write_window(table *t, tb_window window) {
    tb_arena arena = {0};
    bool read = read_columns(t, window, &arena);
    for (long row = 0, members = members_of(t); read && row < window.count * window.samples * members;
         row++) {
        if (!has_values(t, row))
            continue;
        add_values(t, &t->variants, window.first + row / members / window.samples, 1);
        add_values(t, &t->time, window.first_sample + row / members % window.samples, 1);
        add_values(t, &t->members, row % members, t->members.count > 0);
        for (int i = 0; i < t->columns.count; i++) {
            long width = components_of(t, &t->columns.items[i]);
            add_values(t, &t->columns.items[i], row * width, width);
        }
        end_line(t);
    }
    tb_arena_free(&arena);
    return read;
}

static bool write_series(table *t, tb_window variants) {
    long width = 1, samples = t->time.count;
    add_text(t, "variant");
    add_text(t, "time");
    if (t->members.count)
        add_text(t, tb_equal(t->name, "joints") ? "joint" : "body");
    for (int i = 0; i < t->columns.count; i++) {
        add_headers(t, &t->columns.items[i], components_of(t, &t->columns.items[i]));
        width += tb_sample_width(&t->columns.items[i]);
    }
    end_line(t);
    // A chunk holds many variants, so reading them together reads it once.
    long span = 1 + NUMBERS_AT_A_TIME / width, together = span > samples ? span / (samples + 1) : 1;
    for (long row = variants.first, end = row + variants.count; row < end && !ferror(t->file);
         row += together)
        for (long sample = 0; sample < samples; sample += span)
            if (!write_window(t, (tb_window){row, end - row < together ? end - row : together, sample,
                                             samples - sample < span ? samples - sample : span, 1}))
                return false;
    return true;
}

static bool write_table(table *t, long variant) {
    const tb_results *results = t->results;
    tb_window rows = {.count = variant < 0 ? results->variants : 1};
    if (variant >= 0 && (rows.first = tb_find_variant(results, variant, t->problems)) < 0)
        return false;
    tb_list_excerpts(results, t->name, &t->arena, &t->columns);
    if (!t->columns.count)
        return tb_error(t->problems, TB_NOWHERE,
                        "'%s' has no %s: the scene has none, or did not record them; 'tumble run %s --set "
                        "record=true -o OTHER.h5' records the defaults",
                        results->path, t->name, results->path);
    if (tb_equal(t->name, "impacts") || tb_equal(t->name, "events") || tb_equal(t->name, "prints"))
        return tb_read_axis(results, "body", true, &t->arena, &t->bodies, t->problems) &&
               tb_read_axis(results, "events/kinds", true, &t->arena, &t->kinds, t->problems) &&
               write_rows(t, variant);
    const char *members =
        tb_format(&t->arena, "%s/%s", t->name, tb_equal(t->name, "joints") ? "joint" : "recorded");
    return tb_read_axis(results, "variant", false, &t->arena, &t->variants, t->problems) &&
           tb_read_axis(results, "time", false, &t->arena, &t->time, t->problems) &&
           tb_read_axis(results, members, true, &t->arena, &t->members, t->problems) &&
           ((t->variants.count == results->variants && t->time.count) ||
            tb_error(t->problems, TB_NOWHERE, "'%s' is damaged: its axes cannot be read", results->path)) &&
           write_series(t, rows);
}

bool tb_write_csv_table(const tb_results *results, const char *name, long variant, FILE *file,
                        tb_problems *problems) {
    table t = {.results = results, .name = name, .file = file, .problems = problems};
    bool written = write_table(&t, variant);
    free(t.line.items);
    tb_arena_free(&t.arena);
    return written;
}
