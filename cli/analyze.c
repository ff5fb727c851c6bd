// tumble analyze
#include "cli/analyze.h"

#include "cli/setup.h"

static tb_exit analyze(tb_arguments *arguments, tb_problems *problems) {
    const char *kind = arguments->operands.items[0];
    int format = tb_json_option(arguments, problems);
    if (format < 0)
        return TB_EXIT_BAD_INPUT;
    if (tb_equal(kind, "convergence"))
        return tb_analyze_convergence(arguments, format == 1, problems);
    if (!tb_equal(kind, "sensitivity")) {
        tb_error(problems, TB_NOWHERE, "unknown analysis '%s'; choose sensitivity or convergence", kind);
        return TB_EXIT_BAD_INPUT;
    }
    for (int i = 0; i < arguments->options.count; i++) {
        const char *name = arguments->options.items[i].option->name;
        if (!tb_equal(name, "format") && !tb_equal(name, "quiet"))
            tb_error(problems, TB_NOWHERE, "--%s is for 'analyze convergence'; sensitivity simulates nothing",
                     name);
    }
    return problems->errors ? TB_EXIT_BAD_INPUT : tb_analyze_sensitivity(arguments, format == 1, problems);
}

static const tb_option OPTIONS[] = {
    {"format", 0, "FORMAT", "table (default) or json"},
    {"rates", 0, "A,B,C", "Default: the scene's rate times 1, 2, 4 and 8"},
    {"substeps", 0, "A,B,C", "Default: half, once and twice the scene's; with --rates, once"},
    {"tolerance", 0, "SHARE", "How near the finest is near enough. Default: 0.01, or 1%"},
    {"atol", 0, "NUMBER", "A smaller difference counts as none. Default: 1e-6"},
    {0},
};

const tb_command TB_ANALYZE_COMMAND = {
    .name = "analyze",
    .operands = "sensitivity RESULTS | convergence SCENE",
    .summary = "Find which parameters matter, or whether the step is small enough.",
    .details = "sensitivity gives each swept key's share of each metric's variance, and flags\n"
               "the keys that have no effect. Its only option is --format.\n\n"
               "convergence runs a scene at each pair of rate and substeps, compares every\n"
               "metric with the finest pair's, and names the cheapest that is near enough.\n\n"
               "  tumble analyze sensitivity toss.h5\n"
               "  tumble analyze convergence toss.yaml --rates 60,120,240 --substeps 2,4,8",
    .least_operands = 2,
    .most_operands = 2,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = analyze,
};
