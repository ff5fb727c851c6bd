// tumble report
#include "analysis/report/report.h"
#include "cli/derived_file.h"

// The page's styles and script, which analysis/report/page.mk embeds. Empty if they could not be built.
extern const char TB_REPORT_PAGE[];

enum { DEFAULT_REPLAYS = 24, MOST_REPLAYS = 1000 };

static bool write_report(tb_report_plan *plan, tb_derived_file *file, tb_problems *problems) {
    for (int i = 0; i < plan->side_count; i++)
        if (!tb_ensure_trajectory(file, &plan->sides[i].showing, &plan->sides[i].replayed, problems))
            return false;
    if (!tb_begin_derived_file(file, problems))
        return false;
    bool complete = tb_write_report(plan, TB_REPORT_PAGE, file->stream, problems);
    long bytes = ftell(file->stream), variants = plan->sides[0].showing.results->variants;
    if (!tb_end_derived_file(file, complete, problems))
        return false;
    if (!tb_option_value(file->arguments, "quiet"))
        printf("Wrote %s (%s): %ld variant%s, with %d replay%s\n", file->path,
               tb_size_text((double)bytes).text, variants, tb_plural(variants), plan->picks.count,
               tb_plural(plan->picks.count));
    return true;
}

static tb_exit report(tb_arguments *arguments, tb_problems *problems) {
    const char *path = tb_option_value(arguments, "output");
    tb_report_request request = {arguments->operands, tb_option_value(arguments, "variants"),
                                 DEFAULT_REPLAYS};
    if (!tb_whole_option(arguments, "replays", 0, MOST_REPLAYS, &request.replays, problems))
        return TB_EXIT_BAD_INPUT;
    const char *usual =
        tb_with_ending(&arguments->arena, tb_base_name(arguments->operands.items[0]), ".html");
    tb_derived_file file = {
        .path = path ? path : usual, .kind = "a report", .mark = TB_REPORT_MARK, .arguments = arguments};
    tb_report_plan plan;
    bool written =
        tb_plan_report(&plan, &request, problems) &&
        (*TB_REPORT_PAGE ||
         tb_system_error(problems, "this tumble was built without the report's page, which needs "
                                   "Node.js 18 or later and npm with access to its registry; install "
                                   "them and run make again, or use a release, which has the page")) &&
        write_report(&plan, &file, problems);
    tb_report_plan_free(&plan);
    return written ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "Default: the results' name with .html, in this folder"},
    {"variants", 0, "LIST", "Also replay these variants, such as 7 or 0-9,512"},
    {"replays", 0, "N", "How many others to choose for replay. Default: 24"},
    {"force", 0, NULL, "Replace any regular file that is not an input"},
    {"quiet", 'q', NULL, "Print errors only"},
    {0},
};

const tb_command TB_REPORT_COMMAND = {
    .name = "report",
    .operands = "RESULTS [OTHER]",
    .summary = "Write one HTML page with tables, plots and 3D replays.",
    .details = "The page needs no network. It replays the failed, extreme and typical variants,\n"
               "and simulates them again if no trajectory was recorded. Given two files, it\n"
               "overlays them and opens at their first difference.\n\n"
               "  tumble report toss.h5 --variants 12,40",
    .least_operands = 1,
    .most_operands = 2,
    .options = OPTIONS,
    .run = report,
};
