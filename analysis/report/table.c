// A report's table of variants. Past what a page can hold it keeps a fair sample of the rows, while each
// column's summary and histogram still count every variant.
#include "analysis/report/payload.h"

#include "analysis/statistics.h"
#include "sim/base/random.h"

enum { TABLE_NUMBERS = 1000000, FEWEST_ROWS = 10000, BINS = 32 };

static bool is_constant(const tb_report_side *side, int column) {
    const double *numbers = side->table.numbers[column];
    const char **texts = side->table.texts[column];
    for (long row = 1; row < side->showing.results->variants; row++)
        if (texts ? !tb_equal(texts[row], texts[0])
                  : numbers[row] != numbers[0] && !(isnan(numbers[row]) && isnan(numbers[0])))
            return false;
    return true;
}

// Rows are drawn by a hash, since a stride would fall in step with a grid.
static tb_ints choose_rows(const tb_report_plan *plan) {
    const tb_report_side *first = &plan->sides[0];
    const tb_results *results = first->showing.results;
    long varying = 0;
    for (int i = 0; i < results->columns.count; i++)
        varying += !is_constant(first, i);
    double share = tb_max(FEWEST_ROWS, TABLE_NUMBERS / tb_max(1, (double)(varying * plan->side_count))) /
                   (double)results->variants;
    bool *picked = tb_allocate((size_t)results->variants, sizeof *picked);
    for (int i = 0; i < plan->picks.count; i++)
        picked[plan->picks.items[i].row] = true;
    tb_ints rows = {0};
    for (int row = 0; row < results->variants; row++)
        if (picked[row] || (double)(tb_mix(0, (uint64_t)row) >> 11) * 0x1p-53 < share)
            TB_PUSH(rows, row);
    free(picked);
    return rows;
}

// Whole numbers with a small range get a bin each.
static void put_summary(tb_payload *payload, const double *values, long count) {
    tb_moments moments = {0};
    bool whole = true;
    for (long i = 0; i < count; i++) {
        tb_moments_add(&moments, isfinite(values[i]) ? values[i] : NAN);
        whole &= !isfinite(values[i]) || values[i] == floor(values[i]);
    }
    double range = moments.count ? moments.greatest - moments.least : 0, counts[BINS] = {0};
    bool by_ones = range == 0 || (whole && range < BINS);
    int bins = by_ones ? (int)range + 1 : (int)tb_clamp(2 * sqrt((double)moments.count), 4, BINS);
    double from = moments.least - (by_ones ? 0.5 : 0), width = by_ones ? 1 : range / bins;
    for (long i = 0; i < count; i++)
        if (isfinite(values[i]))
            counts[(int)tb_clamp(tb_given_or((values[i] - from) / width, 0), 0, bins - 1)]++;
    tb_put_open(payload, "summary", '{');
    tb_put_number(payload, "least", moments.count ? moments.least : NAN);
    tb_put_number(payload, "mean", tb_mean(&moments));
    tb_put_number(payload, "greatest", moments.count ? moments.greatest : NAN);
    tb_put_number(payload, "missing", (double)moments.missing);
    tb_put_number(payload, "from", from);
    tb_put_number(payload, "width", width);
    tb_put_array(payload, "counts", counts, bins, true);
    tb_put_close(payload, '}');
}

// A row of -1 is NaN. Text becomes numbers that index a list of labels.
static void put_column(tb_payload *payload, const tb_report_side *side, int index, const tb_ints *rows) {
    const tb_results_column *column = &side->showing.results->columns.items[index];
    const char **texts = side->table.texts[index];
    double *values = tb_allocate((size_t)rows->count, sizeof *values);
    tb_arena arena = {0};
    tb_names labels = {0};
    for (int i = 0; i < rows->count; i++) {
        int row = rows->items[i];
        values[i] = row < 0 ? NAN
                    : texts ? tb_add_name(&arena, &labels, texts[row])
                            : side->table.numbers[index][row];
    }
    tb_put_open(payload, NULL, '{');
    tb_put_text(payload, "name", column->name);
    tb_put_text(payload, "unit", column->unit);
    tb_put_text(payload, "role",
                index <= TB_STATUS_COLUMN         ? column->name
                : column->is_metric               ? "metric"
                : tb_is_swept_column(side, index) ? "swept"
                                                  : "parameter");
    tb_put_flag(payload, "varies", !is_constant(side, index));
    tb_put_array(payload, "values", values, rows->count, true);
    if (texts)
        tb_put_texts(payload, "labels", labels.list.items, labels.list.count);
    else if (column->is_metric)
        put_summary(payload, side->table.numbers[index], side->showing.results->variants);
    tb_put_close(payload, '}');
    tb_arena_free(&arena);
    free(values);
}

static void put_columns(tb_payload *payload, const char *key, const tb_report_side *side,
                        const tb_ints *rows) {
    tb_put_open(payload, key, '[');
    for (int i = 0; i < side->showing.results->columns.count; i++)
        put_column(payload, side, i, rows);
    tb_put_close(payload, ']');
}

// The second file's columns, row for row beside the first's.
static void put_comparison(tb_payload *payload, const tb_report_plan *plan, tb_ints *rows) {
    long matched = 0, differing = 0;
    for (int row = 0; row < plan->sides[0].showing.results->variants; row++) {
        matched += plan->counterparts[row] >= 0;
        differing += tb_row_differs(plan, row);
    }
    double *differs = tb_allocate((size_t)rows->count, sizeof *differs);
    for (int i = 0; i < rows->count; i++) {
        differs[i] = tb_row_differs(plan, rows->items[i]);
        rows->items[i] = plan->counterparts[rows->items[i]];
    }
    tb_put_open(payload, "comparison", '{');
    tb_put_number(payload, "matched", (double)matched);
    tb_put_number(payload, "differing", (double)differing);
    tb_put_array(payload, "differs", differs, rows->count, true);
    put_columns(payload, "columns", &plan->sides[1], rows);
    tb_put_close(payload, '}');
    free(differs);
}

void tb_put_variant_table(tb_payload *payload, const tb_report_plan *plan) {
    tb_ints rows = choose_rows(plan);
    put_columns(payload, "columns", &plan->sides[0], &rows);
    if (plan->counterparts)
        put_comparison(payload, plan, &rows);
    free(rows.items);
}
