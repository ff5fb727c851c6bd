// tumble analyze sensitivity
#include "analysis/sensitivity.h"
#include "cli/analyze.h"
#include "cli/formats.h"
#include "cli/setup.h"

static const char *const METHODS[] = {"sobol", "grid", "rank"};
static const char *const INFLUENCES[] = {"no effect", "no effect seen", "little effect", "", "unknown"};

static void print_json(const tb_sensitivity *analysis, const char *metric, bool first) {
    static const char *const WORDS[] = {"none", "none seen", "little", "some", "unknown"};
    tb_print_json_key(first ? "{\n  " : ",\n  ", metric);
    for (int i = 0; i < analysis->factors.count; i++) {
        const tb_factor *factor = &analysis->factors.items[i];
        const tb_effect *effect = &analysis->effects[i];
        tb_print_json_key(i ? ",\n    " : "{\n    ", factor->column->key);
        tb_print_json_field("{", "first", effect->first);
        tb_print_json_field(", ", "total", effect->total);
        if (factor->method == TB_BY_SOBOL_INDICES) {
            tb_print_json_field(", ", "first_margin", effect->first_margin);
            tb_print_json_field(", ", "total_margin", effect->total_margin);
        } else if (factor->method == TB_BY_RANK_CORRELATION) {
            tb_print_json_field(", ", "rank_correlation", effect->correlation);
        }
        printf(", \"method\": \"%s\", \"effect\": \"%s\"}", METHODS[factor->method],
               WORDS[effect->influence]);
    }
    fputs("\n  }", stdout);
}

static void add_figure(tb_grid *grid, double value, double margin) {
    if (isnan(value))
        tb_add_cell(grid, "-");
    else if (isnan(margin))
        tb_add_cell(grid, "%.3f", value);
    else
        tb_add_cell(grid, "%.3f +/- %.3f", value, margin);
}

static double weight_of(const tb_effect *effect) {
    return !isnan(effect->total) ? effect->total : !isnan(effect->first) ? effect->first : 0;
}

// The keys that matter most come first.
static void print_table(const tb_sensitivity *analysis, const char *metric) {
    int count = analysis->factors.count, *order = tb_allocate((size_t)count, sizeof *order);
    for (int i = 0, k = 0; i < count; order[k] = i++)
        for (k = i; k > 0 && weight_of(&analysis->effects[order[k - 1]]) < weight_of(&analysis->effects[i]);
             k--)
            order[k] = order[k - 1];
    bool ranked = analysis->ranks;
    tb_grid grid = {.columns = 4 + ranked, .left = 1U | 1U << (3 + ranked)};
    const char *headers[] = {metric, "first", "total", ranked ? "rank" : "", ""};
    for (int i = 0; i < grid.columns; i++)
        tb_add_cell(&grid, "%s", headers[i]);
    for (int i = 0; i < count; i++) {
        const tb_effect *effect = &analysis->effects[order[i]];
        tb_add_cell(&grid, "  %s", analysis->factors.items[order[i]].column->key);
        add_figure(&grid, effect->first, effect->first_margin);
        add_figure(&grid, effect->total, effect->total_margin);
        if (ranked)
            add_figure(&grid, effect->correlation, NAN);
        tb_add_cell(&grid, "%s", INFLUENCES[effect->influence]);
    }
    putchar('\n');
    tb_print_grid(&grid);
    free(order);
}

static void print_heading(const tb_sensitivity *analysis) {
    static const char *const NAMES[] = {"Sobol indices with 95% intervals", "variance shares",
                                        "rank correlations"};
    printf("%ld variants", analysis->results->variants);
    for (int method = 0, shown = 0; method < TB_COUNT(NAMES); method++) {
        bool used = false;
        for (int i = 0; i < analysis->factors.count; i++)
            used |= (int)analysis->factors.items[i].method == method;
        if (used)
            printf("%s%s", shown++ ? ", " : ": ", NAMES[method]);
    }
    puts(".\nfirst: the share of a metric's variance that a key explains alone. total: with its "
         "interactions.");
}

static bool print_effects(tb_sensitivity *analysis, bool json, tb_problems *problems) {
    const tb_results *results = analysis->results;
    int printed = 0;
    for (int i = 0; i < results->columns.count; i++) {
        const tb_results_column *column = &results->columns.items[i];
        if (!column->is_metric)
            continue;
        if (!tb_find_effects(analysis, i, problems))
            return false;
        if (!json && !printed)
            print_heading(analysis);
        if (json)
            print_json(analysis, column->name, !printed);
        else
            print_table(analysis, column->name);
        printed++;
        if (analysis->missing)
            tb_report(problems, TB_WARNING, TB_NOWHERE, "%s leaves out %ld variant%s whose value is NaN",
                      column->name, analysis->missing, tb_plural(analysis->missing));
    }
    if (!printed)
        return tb_error(problems, TB_NOWHERE, "'%s' has no metrics; add some to its scene", results->path);
    if (json)
        puts("\n}");
    if (!analysis->whole)
        tb_report(problems, TB_NOTE, TB_NOWHERE,
                  "the file holds %ld of the sweep's %ld variants, which allows no totals", results->variants,
                  analysis->sweep.variants);
    return true;
}

tb_exit tb_analyze_sensitivity(tb_arguments *arguments, bool json, tb_problems *problems) {
    tb_results *results = tb_open_results(arguments->operands.items[1], problems);
    if (!results)
        return TB_EXIT_BAD_INPUT;
    tb_sensitivity analysis;
    bool done = tb_open_sensitivity(&analysis, results, problems) && print_effects(&analysis, json, problems);
    tb_sensitivity_free(&analysis);
    tb_close_results(results);
    return done ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}
