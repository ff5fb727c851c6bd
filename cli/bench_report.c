#include "cli/bench_report.h"

#include "cli/formats.h"
#include "cli/setup.h"

static double spread_of(const tb_timing *timing) {
    return (timing->slowest - timing->fastest) / timing->median;
}

static void print_phases(const tb_profile *profile) {
    tb_grid grid = {.columns = 2, .left = 1};
    tb_add_cell(&grid, "phase");
    tb_add_cell(&grid, "time");
    for (int i = 0; i < TB_PROFILE_PARTS; i++) {
        tb_add_cell(&grid, "%s", TB_PROFILE_NAMES[i]);
        tb_add_cell(&grid, "%.1f%%", 100 * profile->shares[i]);
    }
    putchar('\n');
    tb_print_grid(&grid);
}

static void print_scaling(const tb_bench_report *report) {
    static const char *const HEADERS[] = {"simd",   "lanes",   "threads", "variant-steps/s",
                                          "spread", "speed-up"};
    tb_grid grid = {.columns = TB_COUNT(HEADERS), .left = 1};
    for (int i = 0; i < grid.columns; i++)
        tb_add_cell(&grid, "%s", HEADERS[i]);
    for (int i = 0; i < report->scaling.count; i++) {
        const tb_timing *timing = &report->scaling.items[i];
        tb_add_cell(&grid, "%s", timing->engine->name);
        tb_add_cell(&grid, "%d", timing->engine->lanes);
        tb_add_cell(&grid, "%d", timing->threads);
        tb_add_cell(&grid, "%.0f", tb_bench_rate(report, timing->median));
        tb_add_cell(&grid, "%.1f%%", 100 * spread_of(timing));
        tb_add_cell(&grid, "%.2f", report->scaling.items[0].median / timing->median);
    }
    putchar('\n');
    tb_print_grid(&grid);
}

void tb_print_bench_table(const tb_bench_report *report) {
    const tb_timing *timing = &report->timing;
    const tb_profile *profile = &report->profile;
    const tb_solver_error *error = &report->error;
    double rate = tb_bench_rate(report, timing->median);
    printf("%s: %ld variant%s of %d bod%s, %.0f variant-steps, %s on %d thread%s\n\n", report->path,
           report->variants, tb_plural(report->variants), report->bodies, report->bodies == 1 ? "y" : "ies",
           profile->variant_steps, timing->engine->name, timing->threads, tb_plural(timing->threads));
    printf("speed      %.0f variant-steps a second; %.4g CPU microseconds each\n", rate,
           1e6 / tb_bench_rate(report, timing->cpu));
    printf("repeats    %d, from %.3g to %.3g s: a spread of %.1f%%\n", report->repeats, timing->fastest,
           timing->slowest, 100 * spread_of(timing));
    if (!isnan(report->earlier))
        printf("against    %.0f earlier: %+.1f%%\n", report->earlier, 100 * (rate / report->earlier - 1));
    printf("contacts   %.4g a variant on average, %.4g at the peak\n", profile->contacts,
           profile->most_contacts);
    printf("occupancy  %.0f%% of variants running and awake", 100 * profile->busy_variants);
    if (!isnan(profile->contact_lanes))
        printf("; %.0f%% of the contact solver's lanes full", 100 * profile->contact_lanes);
    printf("\nerror      deepest overlap %.3g m", error->penetration);
    if (!isnan(error->joint_gap))
        printf("; widest joint gap %.3g m", error->joint_gap);
    printf("\nledger     residual %.3g J and solver gain %.3g J, beside %.3g J of peak kinetic energy\n",
           error->residual, error->solver_gain, error->kinetic);
    print_phases(profile);
    if (report->scaling.count)
        print_scaling(report);
}

static void print_json_timing(const tb_bench_report *report, const tb_timing *timing) {
    printf("\"simd\": \"%s\", \"lanes\": %d, \"threads\": %d", timing->engine->name, timing->engine->lanes,
           timing->threads);
    tb_print_json_field(", ", "steps_per_second", tb_bench_rate(report, timing->median));
    tb_print_json_field(", ", "seconds", timing->median);
    tb_print_json_field(", ", "cpu_seconds", timing->cpu);
    tb_print_json_field(", ", "spread", spread_of(timing));
}

static void print_json_report(const tb_bench_report *report) {
    const tb_profile *profile = &report->profile;
    tb_print_json_key("    {\n      ", "scene");
    tb_print_json_text(report->path);
    printf(", \"variants\": %ld, \"failed\": %ld, \"bodies\": %d, \"variant_steps\": %.0f, \"repeats\": "
           "%d,\n      ",
           report->variants, profile->failed, report->bodies, profile->variant_steps, report->repeats);
    print_json_timing(report, &report->timing);
    if (!isnan(report->earlier))
        tb_print_json_field(",\n      ", "earlier_steps_per_second", report->earlier);
    tb_print_json_field(",\n      ", "contacts", profile->contacts);
    tb_print_json_field(", ", "most_contacts", profile->most_contacts);
    tb_print_json_field(", ", "contact_lanes", profile->contact_lanes);
    tb_print_json_field(", ", "busy_variants", profile->busy_variants);
    for (int i = 0; i < TB_PROFILE_PARTS; i++)
        tb_print_json_field(i ? ", " : ",\n      \"phases\": {", TB_PROFILE_NAMES[i], profile->shares[i]);
    tb_print_json_field("},\n      \"error\": {", "penetration", report->error.penetration);
    tb_print_json_field(", ", "joint_gap", report->error.joint_gap);
    tb_print_json_field(", ", "residual", report->error.residual);
    tb_print_json_field(", ", "solver_gain", report->error.solver_gain);
    tb_print_json_field(", ", "kinetic", report->error.kinetic);
    fputs("},\n      \"scaling\": [", stdout);
    for (int i = 0; i < report->scaling.count; i++) {
        fputs(i ? ",\n        {" : "\n        {", stdout);
        print_json_timing(report, &report->scaling.items[i]);
        putchar('}');
    }
    fputs("]\n    }", stdout);
}

void tb_print_bench_json(const tb_bench_report *reports, int count) {
    puts("{\n  \"tumble_version\": \"" TB_VERSION "\",\n  \"scenes\": [");
    for (int i = 0; i < count; i++) {
        print_json_report(&reports[i]);
        puts(i + 1 < count ? "," : "");
    }
    puts("  ]\n}");
}
