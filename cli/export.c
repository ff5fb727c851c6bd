// tumble export
#include "analysis/report/animation.h"
#include "analysis/report/csv.h"
#include "cli/derived_file.h"

#include <string.h>

static bool export_table(tb_derived_file *file, const char *table, long variant, tb_problems *problems) {
    file->kind = "an exported table";
    file->mark = "variant,time,";
    tb_results *results = tb_open_results(file->arguments->operands.items[0], problems);
    bool written = results && tb_begin_derived_file(file, problems) &&
                   tb_end_derived_file(
                       file, tb_write_csv_table(results, table, variant, file->stream, problems), problems);
    tb_close_results(results);
    return written;
}

// Settles on a variant that the results have.
static bool choose_variant(const tb_results *results, long *variant, tb_problems *problems) {
    double first = 0;
    if (*variant < 0) {
        if (!tb_read_numbers(results, 0, 0, 1, &first, problems))
            return false;
        *variant = (long)tb_clamp(first, 0, TB_MOST_VARIANTS);
        if (results->variants > 1)
            tb_report(problems, TB_NOTE, TB_NOWHERE, "this is variant %ld; --variant chooses another",
                      *variant);
    }
    return tb_find_variant(results, *variant, problems) >= 0;
}

static bool export_animation(tb_derived_file *file, long variant, tb_problems *problems) {
    file->kind = "an exported animation";
    file->mark = "\"generator\":\"tumble";
    tb_showing showing;
    tb_footage footage = {0};
    bool written = tb_open_showing(&showing, file->arguments->operands.items[0], problems) &&
                   (showing.scene || tb_error(problems, TB_NOWHERE, "cannot build the scene in '%s': %s",
                                              showing.results->path, tb_scene_fault(&showing))) &&
                   choose_variant(showing.results, &variant, problems) &&
                   tb_ensure_trajectory(file, &showing, &(tb_ints){&(int){(int)variant}, 1, 1}, problems) &&
                   tb_load_footage(&footage, &showing, variant, 0, problems) &&
                   tb_begin_derived_file(file, problems) &&
                   tb_end_derived_file(file, tb_write_animation(&footage, file->stream, problems), problems);
    tb_footage_free(&footage);
    tb_close_showing(&showing);
    return written;
}

static tb_exit export_results(tb_arguments *arguments, tb_problems *problems) {
    tb_derived_file file = {.path = tb_option_value(arguments, "output"), .arguments = arguments};
    long variant = -1;
    int table = tb_choice_option(arguments, "table", TB_CSV_TABLES, problems);
    if (!tb_whole_option(arguments, "variant", 0, TB_MOST_VARIANTS, &variant, problems) || table < 0)
        return TB_EXIT_BAD_INPUT;
    const char *ending = file.path ? strrchr(file.path, '.') : NULL;
    bool written = false;
    if (ending && tb_equal_ignoring_case(ending, ".csv"))
        written = export_table(&file, TB_CSV_TABLES[table], variant, problems);
    else if (!ending || !tb_equal_ignoring_case(ending, ".glb"))
        tb_error(problems, TB_NOWHERE, "export needs -o with a name that ends in .csv or .glb");
    else if (tb_option_value(arguments, "table"))
        tb_error(problems, TB_NOWHERE, "--table is for a .csv file; a .glb file holds the motion");
    else
        written = export_animation(&file, variant, problems);
    return written ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "A name that ends in .csv or .glb"},
    {"table", 0, "NAME", "For CSV. Default: trajectory"},
    {"variant", 0, "N", "Default: all of them for CSV, the first for glTF"},
    {"force", 0, NULL, "Replace any regular file that is not an input"},
    {"quiet", 'q', NULL, "Print errors only"},
    {0},
};

const tb_command TB_EXPORT_COMMAND = {
    .name = "export",
    .operands = "RESULTS",
    .summary = "Write a table as CSV, or a variant as animated glTF.",
    .details = "The tables are trajectory, impacts, events, energy, momentum, signals, joints,\n"
               "probes and prints. For glTF, a variant with no trajectory is simulated again.\n\n"
               "  tumble export toss.h5 --table impacts -o impacts.csv\n"
               "  tumble export toss.h5 --variant 12 -o toss.glb",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = export_results,
};
