#include "cli/plot.h"

#include "analysis/statistics.h"
#include "cli/formats.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHADES = 8, MOST_LEVELS = 1024, MOST_ACROSS = 32, MOST_DOWN = 16, BINS = 12, BAR_WIDTH = 40 };

typedef struct {
    const tb_variant_table *table;
    const tb_results_column *about;
    const double *values;
    tb_moments range; // of those that are finite
    bool unicode;
} plot;

static bool locale_is_unicode(void) {
    const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (int i = 0; i < TB_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            return strstr(value, "UTF-8") || strstr(value, "utf8") || strstr(value, "utf-8");
    }
    return false;
}

static double finite_value(const plot *p, int index) {
    double value = p->values[p->table->rows.items[index]];
    return isfinite(value) ? value : NAN;
}

static int bin_of(const plot *p, double value, int bins) {
    double place = (value - p->range.least) / (p->range.greatest - p->range.least) * bins;
    return place >= bins ? bins - 1 : place > 0 ? (int)place : 0;
}

static void print_title(const plot *p) {
    putchar('\n');
    tb_print_cell(p->about->name, 0);
    if (*p->about->unit && !tb_equal(p->about->unit, "1")) {
        fputs(" in ", stdout);
        tb_print_cell(p->about->unit, 0);
    }
    printf(", over %ld variant%s", p->range.count, tb_plural(p->range.count));
    if (p->range.missing)
        printf(" (leaving out %ld NaN)", p->range.missing);
    putchar('\n');
}

// A few whole numbers get a bar each.
static void draw_histogram(const plot *p) {
    double span = p->range.greatest - p->range.least;
    bool whole = span < BINS;
    for (int i = 0; i < p->table->rows.count; i++)
        whole &= !(finite_value(p, i) > floor(finite_value(p, i))) || span == 0;
    int bins = whole ? (int)span + 1 : BINS, counts[BINS] = {0}, most = 0;
    for (int i = 0; i < p->table->rows.count; i++) {
        double value = finite_value(p, i);
        int count =
            isnan(value) ? 0 : ++counts[whole ? (int)(value - p->range.least) : bin_of(p, value, bins)];
        most = count > most ? count : most;
    }
    int digits = 4;
    double size = fmax(fabs(p->range.least), fabs(p->range.greatest));
    for (; digits < 15 && size > 10 * span; digits++)
        size /= 10;
    tb_grid grid = {.columns = 3, .left = 1U << 2};
    for (int bin = 0; bin < bins; bin++) {
        tb_text bar = {0};
        tb_append(&bar, "", 0);
        for (long i = 0; i * most < (long)counts[bin] * BAR_WIDTH; i++)
            tb_appendf(&bar, "%s", p->unicode ? "█" : "#");
        if (whole)
            tb_add_cell(&grid, "%.6g", p->range.least + bin);
        else
            tb_add_cell(&grid, "%.*g to %.*g", digits, p->range.least + span * bin / bins, digits,
                        p->range.least + span * (bin + 1) / bins);
        tb_add_cell(&grid, "%d", counts[bin]);
        tb_add_cell(&grid, "%s", bar.items);
        free(bar.items);
    }
    tb_print_grid(&grid);
}

// A parameter's distinct values, rising.
typedef struct {
    int column, count;
    double levels[MOST_LEVELS];
} axis;

static int level_of(const axis *a, double value) {
    int low = 0;
    for (int high = a->count; low < high;)
        if (a->levels[(low + high) / 2] < value)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low;
}

// Returns false if it has only one, or too many.
static bool find_levels(const tb_variant_table *table, int column, axis *a) {
    a->column = column;
    a->count = 0;
    for (int i = 0; table->numbers[column] && i < table->rows.count; i++) {
        double value = table->numbers[column][table->rows.items[i]];
        int level = level_of(a, value);
        if (level < a->count && a->levels[level] == value)
            continue;
        if (a->count == MOST_LEVELS || isnan(value))
            return false;
        memmove(a->levels + level + 1, a->levels + level, sizeof(double) * (size_t)(a->count++ - level));
        a->levels[level] = value;
    }
    return a->count > 1;
}

static long cell_of(const tb_variant_table *table, const axis axes[2], int index, long down, long across) {
    int row = table->rows.items[index];
    return level_of(&axes[0], table->numbers[axes[0].column][row]) * down / axes[0].count * across +
           level_of(&axes[1], table->numbers[axes[1].column][row]) * across / axes[1].count;
}

// Whether each row has a pair of levels of its own, and they fill most of the grid.
static bool is_grid(const tb_variant_table *table, const axis axes[2]) {
    long cells = (long)axes[0].count * axes[1].count;
    bool grid = cells >= table->rows.count && cells < 2L * table->rows.count;
    bool *seen = tb_allocate(grid ? (size_t)cells : 1, sizeof *seen);
    for (int i = 0; grid && i < table->rows.count; i++) {
        long cell = cell_of(table, axes, i, axes[0].count, axes[1].count);
        grid = !seen[cell];
        seen[cell] = true;
    }
    free(seen);
    return grid;
}

static bool find_axes(const tb_variant_table *table, axis axes[2]) {
    enum { FIRST_PARAMETER = 2 };
    int end = FIRST_PARAMETER;
    while (end < table->results->columns.count && !table->results->columns.items[end].is_metric)
        end++;
    for (int first = FIRST_PARAMETER; first < end; first++) {
        if (!find_levels(table, first, &axes[0]))
            continue;
        for (int second = first + 1; second < end; second++)
            if (find_levels(table, second, &axes[1]) && is_grid(table, axes))
                return true;
    }
    return false;
}

// Each shade is two characters, so that a cell is about square and five blocks give eight shades.
static const char *shade(const plot *p, int level) {
    static const char *const BLOCKS[SHADES] = {"··", "·░", "░░", "░▒", "▒▒", "▒▓", "▓▓", "██"};
    static const char *const PLAIN[SHADES] = {"..", "::", "--", "==", "++", "**", "##", "@@"};
    return (p->unicode ? BLOCKS : PLAIN)[level];
}

// Where there are more levels than fit, a cell is the mean of several.
static void draw_heat_map(const plot *p, const axis axes[2]) {
    const tb_results_column *columns = p->table->results->columns.items;
    int down = axes[0].count < MOST_DOWN ? axes[0].count : MOST_DOWN;
    int across = axes[1].count < MOST_ACROSS ? axes[1].count : MOST_ACROSS;
    int repeats = across <= MOST_ACROSS / 4 ? 3 : across <= MOST_ACROSS / 2 ? 2 : 1;
    tb_moments cells[MOST_DOWN * MOST_ACROSS] = {0};
    for (int i = 0; i < p->table->rows.count; i++)
        tb_moments_add(&cells[cell_of(p->table, axes, i, down, across)], finite_value(p, i));
    tb_grid grid = {.columns = 2, .left = 1U << 1};
    tb_add_cell(&grid, "%s", columns[axes[0].column].name);
    tb_add_cell(&grid, "%s", "");
    for (int y = down - 1; y >= 0; y--) {
        tb_text line = {0};
        for (int x = 0; x < across * repeats; x++) {
            const tb_moments *cell = &cells[y * across + x / repeats];
            tb_appendf(&line, "%s", cell->count ? shade(p, bin_of(p, tb_mean(cell), SHADES)) : "  ");
        }
        tb_add_cell(&grid, "%.4g", axes[0].levels[(y * axes[0].count + down - 1) / down]);
        tb_add_cell(&grid, "%s", line.items);
        free(line.items);
    }
    const char *first = tb_format(&grid.arena, "%.4g ", axes[1].levels[0]);
    tb_add_cell(&grid, "%s", "");
    tb_add_cell(&grid, "%s%*.4g  %s", first, (int)fmax(2 * across * repeats - tb_text_width(first), 0),
                axes[1].levels[axes[1].count - 1], columns[axes[1].column].name);
    tb_print_grid(&grid);
    printf("\n%.4g ", p->range.least);
    for (int level = 0; level < SHADES; level++)
        fputs(shade(p, level), stdout);
    printf(" %.4g\n", p->range.greatest);
}

void tb_plot_column(const tb_variant_table *table, int column) {
    plot p = {
        table, &table->results->columns.items[column], table->numbers[column], {0}, locale_is_unicode()};
    for (int i = 0; i < table->rows.count; i++)
        tb_moments_add(&p.range, finite_value(&p, i));
    print_title(&p);
    axis axes[2] = {0};
    if (p.range.count && p.range.greatest > p.range.least && find_axes(table, axes))
        draw_heat_map(&p, axes);
    else if (p.range.count)
        draw_histogram(&p);
}
