// tumble summary
#include "analysis/query.h"
#include "cli/command.h"
#include "cli/formats.h"

#include <limits.h>
#include <math.h>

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

static void print_table(const tb_variant_table *table) {
    const tb_results *results = table->results;
    int *widths = tb_allocate((size_t)results->columns.count, sizeof *widths);
    tb_number_text buffer;
    for (int column = 0; column < results->columns.count; column++)
        for (int i = -1; i < table->rows.count; i++) {
            int width = tb_text_width(cell_text(table, column, i, &buffer)) + (column ? 2 : 0);
            widths[column] = width > widths[column] ? width : widths[column];
        }
    for (int i = -1; i < table->rows.count; i++) {
        for (int column = 0; column < results->columns.count; column++)
            tb_print_cell(cell_text(table, column, i, &buffer), widths[column]);
        putchar('\n');
    }
    free(widths);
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

static tb_exit summary(tb_arguments *arguments, tb_problems *problems) {
    static void (*const PRINTERS[])(const tb_variant_table *) = {print_table, print_csv, print_json};
    tb_query query = {tb_option_value(arguments, "where"), tb_option_value(arguments, "sort"), -1};
    int format =
        tb_choice_option(arguments, "format", (const char *const[]){"table", "csv", "json", NULL}, problems);
    if (!tb_whole_option(arguments, "top", 0, INT_MAX, &query.top, problems) || format < 0)
        return TB_EXIT_BAD_INPUT;
    tb_results *results = tb_open_results(arguments->operands.items[0], problems);
    if (!results)
        return TB_EXIT_BAD_INPUT;
    tb_variant_table table;
    bool answered = tb_query_results(&table, results, &query, problems);
    if (answered)
        PRINTERS[format](&table);
    tb_variant_table_free(&table);
    tb_close_results(results);
    return answered ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

static const tb_option OPTIONS[] = {
    {"where", 0, "EXPR", "Keep the variants for which this is true"},
    {"sort", 0, "EXPR", "Sort by this, rising; negate it for falling. NaN is last"},
    {"top", 0, "N", "Keep the first N"},
    {"format", 0, "FORMAT", "table (default), csv or json"},
    {0},
};

const tb_command TB_SUMMARY_COMMAND = {
    .name = "summary",
    .operands = "RESULTS",
    .summary = "Print a row for each variant: its status, parameters and metrics.",
    .details = "Expressions use the names of the columns. A status is 0 for ok, 1 where an\n"
               "expectation is false, and 2 where the simulation failed.\n\n"
               "  tumble summary toss.h5 --where 'mu > 0.5' --sort -travel --top 10",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = summary,
};
