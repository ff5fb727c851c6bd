// tumble summary
#include "analysis/groups.h"
#include "cli/command.h"
#include "cli/formats.h"
#include "cli/plot.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

// The header is row -1.
static const char *cell_text(const tb_variant_table *table, int column, int index, tb_number_text *buffer) {
    if (index < 0)
        return table->results->columns.items[column].name;
    int row = table->rows.items[index];
    if (table->texts[column])
        return table->texts[column][row];
    double value = table->numbers[column][row];
    snprintf(buffer->text, sizeof buffer->text, value == floor(value) && fabs(value) < 1e12 ? "%.0f" : "%.6g",
             value + 0.0);
    return buffer->text;
}

// Prints the first `keys` columns, and then those from `first` up to `end`.
static void print_columns(const tb_variant_table *table, int keys, int first, int end) {
    int *widths = tb_allocate((size_t)end, sizeof *widths);
    tb_number_text buffer;
    for (int column = 0; column < end; column = column + 1 == keys ? first : column + 1)
        for (int i = -1; i < table->rows.count; i++) {
            int width = tb_text_width(cell_text(table, column, i, &buffer)) + (column ? 2 : 0);
            widths[column] = width > widths[column] ? width : widths[column];
        }
    for (int i = -1; i < table->rows.count; i++) {
        for (int column = 0; column < end; column = column + 1 == keys ? first : column + 1)
            tb_print_cell(cell_text(table, column, i, &buffer), widths[column]);
        putchar('\n');
    }
    free(widths);
}

static void print_table(const tb_variant_table *table) {
    const tb_results *results = table->results;
    print_columns(table, 0, 0, results->columns.count);
    for (int i = 0; i < results->overall.count; i++) {
        const tb_overall_figure *figure = &results->overall.items[i];
        printf("%soverall %s = %.6g%s%s\n", i ? "" : "\n", figure->name, figure->value,
               *figure->unit ? " " : "", figure->unit);
    }
}

static void print_csv(const tb_variant_table *table) {
    for (int i = -1; i < table->rows.count; i++) {
        for (int column = 0; column < table->results->columns.count; column++) {
            if (column)
                putchar(',');
            if (i < 0 || table->texts[column])
                tb_print_csv_text(cell_text(table, column, i, &(tb_number_text){0}));
            else
                printf("%s", tb_exact_number(table->numbers[column][table->rows.items[i]]).text);
        }
        putchar('\n');
    }
}

static void print_json(const tb_variant_table *table) {
    putchar('[');
    for (int i = 0; i < table->rows.count; i++) {
        int row = table->rows.items[i];
        for (int column = 0; column < table->results->columns.count; column++) {
            fputs(column ? ", " : i ? ",\n  {" : "\n  {", stdout);
            tb_print_json_text(table->results->columns.items[column].name);
            fputs(": ", stdout);
            if (table->texts[column])
                tb_print_json_text(table->texts[column][row]);
            else
                tb_print_json_number(table->numbers[column][row]);
        }
        putchar('}');
    }
    puts("\n]");
}

enum { TABLE, CSV, JSON };
static void (*const PRINTERS[])(const tb_variant_table *) = {print_table, print_csv, print_json};

// One table would be too wide for a terminal, so each metric has its own.
static void print_group_tables(const tb_groups *groups) {
    int first = groups->keys + TB_SHARE_COLUMNS;
    print_columns(&groups->table, 0, 0, first);
    for (; first < groups->description.columns.count; first += TB_COLUMNS_PER_METRIC) {
        int end = first + TB_COLUMNS_PER_METRIC;
        bool any_missing = false;
        for (long row = 0; row < groups->description.variants; row++)
            any_missing |= groups->table.numbers[end - 1][row] > 0;
        putchar('\n');
        print_columns(&groups->table, groups->keys, first, any_missing ? end : end - 1);
    }
}

static bool print_groups(const tb_variant_table *table, const char *keys, const tb_query *query, int format,
                         tb_problems *problems) {
    tb_groups groups;
    bool answered = tb_group_variants(&groups, table, keys, problems) &&
                    tb_choose_rows(&groups.table, &(tb_query){NULL, query->sort, query->top}, problems);
    if (answered && format == TABLE)
        print_group_tables(&groups);
    else if (answered)
        PRINTERS[format](&groups.table);
    tb_variant_table_free(&groups.table);
    return answered;
}

// The metric that the rows are sorted by, or else the first. -1 if there is none.
static int metric_to_plot(const tb_variant_table *table, const char *sort) {
    int sorted = sort ? tb_find_table_column(table, sort + (*sort == '-')) : -1, chosen = -1;
    for (int i = 0; i < table->results->columns.count; i++)
        if (table->results->columns.items[i].is_metric && table->numbers[i] && (chosen < 0 || i == sorted))
            chosen = i;
    return chosen;
}

static bool print_summary(tb_variant_table *table, const tb_arguments *arguments, const tb_query *query,
                          int format, tb_problems *problems) {
    enum { FEWEST_WORTH_A_PLOT = 6 };
    const char *keys = tb_option_value(arguments, "group-by");
    bool asked = tb_option_value(arguments, "plot");
    int metric = metric_to_plot(table, query->sort);
    if (asked && (format != TABLE || metric < 0))
        return tb_error(problems, TB_NOWHERE, "--plot needs %s",
                        metric < 0 ? "a metric to draw" : "--format table");
    if (!keys)
        PRINTERS[format](table);
    else if (!print_groups(table, keys, query, format, problems))
        return false;
    table->rows.count = (int)table->matched; // --top shortens the table, and not the picture
    if (asked || (format == TABLE && !keys && metric >= 0 && table->matched >= FEWEST_WORTH_A_PLOT &&
                  isatty(STDOUT_FILENO)))
        tb_plot_column(table, metric);
    return true;
}

static tb_exit summary(tb_arguments *arguments, tb_problems *problems) {
    tb_query query = {tb_option_value(arguments, "where"), tb_option_value(arguments, "sort"), -1};
    int format =
        tb_choice_option(arguments, "format", (const char *const[]){"table", "csv", "json", NULL}, problems);
    if (!tb_whole_option(arguments, "top", 0, INT_MAX, &query.top, problems) || format < 0)
        return TB_EXIT_BAD_INPUT;
    tb_results *results = tb_open_results(arguments->operands.items[0], problems);
    if (!results)
        return TB_EXIT_BAD_INPUT;
    tb_query of_variants = tb_option_value(arguments, "group-by") ? (tb_query){query.where, NULL, -1} : query;
    tb_variant_table table;
    bool answered = tb_query_results(&table, results, &of_variants, problems) &&
                    print_summary(&table, arguments, &query, format, problems);
    tb_variant_table_free(&table);
    tb_close_results(results);
    return answered ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

static const tb_option OPTIONS[] = {
    {"where", 0, "EXPR", "Keep the variants for which this is true"},
    {"sort", 0, "EXPR", "Sort by this, rising; negate it for falling. NaN is last"},
    {"top", 0, "N", "Keep the first N"},
    {"group-by", 0, "KEYS", "A row for each value of these columns or expressions"},
    {"plot", 0, NULL, "Draw a metric, as is done anyway on a terminal"},
    {"format", 0, "FORMAT", "table (default), csv or json"},
    {"quiet", 'q', NULL, "Print no warnings"},
    {0},
};

const tb_command TB_SUMMARY_COMMAND = {
    .name = "summary",
    .operands = "RESULTS",
    .summary = "Print a row for each variant: its status, parameters and metrics.",
    .details = "Expressions use the names of the columns. A status is 0 for ok, 1 where an\n"
               "expectation is false, and 2 where the simulation failed. With --group-by,\n"
               "--where picks variants, and --sort and --top act on the groups.\n\n"
               "  tumble summary toss.h5 --where 'mu > 0.5' --sort -travel --top 10\n"
               "  tumble summary toss.h5 --group-by face",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = summary,
};
