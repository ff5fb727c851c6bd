// tumble diff
#include "analysis/diff/account.h"
#include "cli/formats.h"
#include "cli/junit.h"
#include "cli/verdicts.h"

#include <math.h>

static void print_text(const char *before, const char *text) {
    fputs(before, stdout);
    if (text)
        tb_print_json_text(text);
    else
        fputs("null", stdout);
}

static void print_number(const char *before, double value) {
    fputs(before, stdout);
    tb_print_json_number(value);
}

static void print_place(const tb_spot *spot) {
    print_number("{\"variant\": ", spot->variants[0] < 0 ? NAN : (double)spot->variants[0]);
    print_number(", \"variant_b\": ", spot->variants[1] < 0 ? NAN : (double)spot->variants[1]);
    print_number(", \"time\": ", spot->time);
}

static void print_spot(const tb_changed_quantity *quantity, const tb_spot *spot) {
    bool of_body = !spot->label || tb_equal(spot->axis, "body");
    print_place(spot);
    print_text(", \"body\": ", of_body ? spot->label : NULL);
    if (!of_body) {
        print_text(", ", spot->axis);
        print_text(": ", spot->label);
    }
    print_text(", \"quantity\": ", quantity->name);
    print_text(", \"dataset\": ", quantity->path);
    print_text(", \"component\": ", spot->component);
    for (int side = 0; side < 2; side++)
        if (isnan(quantity->largest))
            print_text(side ? ", \"b\": " : ", \"a\": ", spot->texts[side]);
        else
            print_number(side ? ", \"b\": " : ", \"a\": ", spot->values[side]);
    putchar('}');
}

static void print_quantities(const tb_diff *diff) {
    for (int i = 0; i < diff->quantities.count; i++) {
        const tb_changed_quantity *quantity = &diff->quantities.items[i];
        print_text(i ? ",\n  " : "\n  ", quantity->path);
        printf(": {\"count\": %ld", quantity->count);
        print_number(", \"largest\": ", quantity->largest);
        print_text(", \"unit\": ", quantity->unit);
        fputs(",\n   \"first\": ", stdout);
        print_spot(quantity, &quantity->first);
        fputs(",\n   \"worst\": ", stdout);
        print_spot(quantity, &quantity->worst);
        putchar('}');
    }
}

static void print_tables(const tb_diff *diff) {
    static const char *const WORDS[] = {"lost", "gained"};
    for (int i = 0; i < diff->tables.count; i++) {
        const tb_changed_rows *rows = &diff->tables.items[i];
        print_text(i ? ",\n  " : "\n  ", rows->table);
        printf(": {\"lost\": %ld, \"gained\": %ld", rows->counts[0], rows->counts[1]);
        for (int side = 0; side < 2; side++) {
            if (!rows->counts[side])
                continue;
            printf(", \"first_%s\": ", WORDS[side]);
            print_place(&rows->first[side]);
            print_text(", \"what\": ", rows->first[side].texts[side]);
            putchar('}');
        }
        putchar('}');
    }
}

static void print_json(const tb_diff *diff) {
    const tb_changed_quantity *first = tb_first_divergence(diff);
    printf("{\"same\": %s,\n \"first\": %s", tb_results_differ(diff) ? "false" : "true", first ? "" : "null");
    if (first)
        print_spot(first, &first->first);
    fputs(",\n \"scene\": {", stdout);
    for (int i = 0; i < diff->scene.count; i++) {
        print_text(i ? ",\n  " : "\n  ", diff->scene.items[i].path);
        print_text(": {\"a\": ", diff->scene.items[i].before);
        print_text(", \"b\": ", diff->scene.items[i].after);
        putchar('}');
    }
    printf("},\n \"variants\": {\"matched\": %ld, \"by_number\": %ld, \"only_a\": %ld, \"only_b\": %ld},\n "
           "\"datasets\": [",
           diff->matched, diff->by_number, diff->unmatched[0], diff->unmatched[1]);
    for (int i = 0; i < diff->structure.count; i++)
        print_text(i ? ", " : "", diff->structure.items[i]);
    fputs("],\n \"quantities\": {", stdout);
    print_quantities(diff);
    fputs("},\n \"rows\": {", stdout);
    print_tables(diff);
    puts("}}");
}

static tb_exit diff(tb_arguments *arguments, tb_problems *problems) {
    tb_diff_request request = {.paths = {arguments->operands.items[0], arguments->operands.items[1]}};
    const char *junit = tb_option_value(arguments, "junit");
    int json = tb_json_option(arguments, problems);
    if (json < 0 || !tb_limit_option(arguments, "atol", &request.atol, problems) ||
        !tb_limit_option(arguments, "rtol", &request.rtol, problems) || !tb_may_write_junit(junit, problems))
        return TB_EXIT_BAD_INPUT;
    tb_diff found;
    tb_verdicts verdicts = {0};
    if (tb_diff_results(&request, &found, problems)) {
        tb_account_for_diff(&request, &found, &verdicts);
        if (json)
            print_json(&found);
        else
            tb_print_verdicts(&verdicts, 0, tb_option_value(arguments, "quiet"));
    } else {
        tb_record_errors(&verdicts, request.paths[1], "files", problems);
    }
    tb_annotate_verdicts(&verdicts, 0, json ? stderr : stdout);
    bool written = !junit || tb_write_junit(&verdicts, "diff", junit, problems);
    tb_exit status = written ? tb_exit_for_verdicts(&verdicts) : TB_EXIT_BAD_INPUT;
    tb_arena_free(&verdicts.arena);
    tb_arena_free(&found.arena);
    return status;
}

static const tb_option OPTIONS[] = {
    {"atol", 0, "X", "Allow numbers to differ by this much (default 0)"},
    {"rtol", 0, "X", "And by this share of A's value (default 0)"},
    {"format", 0, "FORMAT", "table (default) or json"},
    {"junit", 0, "FILE", "Also write the verdicts as JUnit XML"},
    {"quiet", 'q', NULL, "Print failures only"},
    {0},
};

const tb_command TB_DIFF_COMMAND = {
    .name = "diff",
    .operands = "A B",
    .summary = "Compare two results files, and say where they first differ.",
    .details = "Variants are matched by their swept values, then by number; bodies by name;\n"
               "samples by time. The exit status is 1 if the results differ. Differences in\n"
               "the scenes are listed, but do not count by themselves.\n\n"
               "  tumble diff before.h5 after.h5 --atol 1e-6",
    .least_operands = 2,
    .most_operands = 2,
    .options = OPTIONS,
    .run = diff,
};
