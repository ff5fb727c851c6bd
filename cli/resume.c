#include "cli/resume.h"

#include "io/results/reader.h"

#include <ctype.h>
#include <string.h>

static void append_word(tb_text *text, const char *word) {
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=.,/:@%", *c);
    tb_appendf(text, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        tb_append(text, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    tb_append(text, "'", !plain);
}

const char *tb_how_to_resume(tb_arguments *arguments) {
    const char *scene = arguments->operands.items[0];
    tb_text text = {0};
    append_word(&text, *scene == '-' ? tb_format(&arguments->arena, "./%s", scene) : scene);
    for (int i = 0; i < arguments->options.count; i++) {
        const tb_given_option *given = &arguments->options.items[i];
        if (!tb_equal(given->option->name, "resume"))
            tb_appendf(&text, " --%s", given->option->name);
        if (given->option->value)
            append_word(&text, given->value);
    }
    const char *sentence = tb_format(&arguments->arena, "go on with: tumble run%s --resume", text.items);
    free(text.items);
    return sentence;
}

static void check_statuses(const tb_results *results, tb_problems *problems) {
    enum { AT_ONCE = 4096, STATUS_COLUMN = 1 };
    long failed = 0;
    for (long first = 0; first < results->variants; first += AT_ONCE) {
        double statuses[AT_ONCE];
        long count = results->variants - first < AT_ONCE ? results->variants - first : AT_ONCE;
        if (!tb_read_numbers(results, STATUS_COLUMN, first, count, statuses, problems))
            return;
        for (long i = 0; i < count; i++)
            failed += statuses[i] != 0;
    }
    if (failed)
        tb_error(problems, TB_NOWHERE,
                 "%ld variant%s in '%s' did not pass; 'tumble summary' with --where 'status > 0' lists them",
                 failed, tb_plural(failed), results->path);
}

tb_exit tb_report_finished(const char *path, tb_problems *problems) {
    tb_results *results = tb_open_results(path, problems);
    if (!results)
        return TB_EXIT_BAD_INPUT;
    check_statuses(results, problems);
    tb_names untrue = tb_false_overall(&results->arena, results);
    for (int i = 0; i < untrue.list.count; i++)
        tb_error(problems, TB_NOWHERE, "overall expectation is false: %s", untrue.list.items[i]);
    tb_close_results(results);
    return problems->errors ? TB_EXIT_CHECK_FAILED : TB_EXIT_OK;
}

tb_exit tb_confirm_finished(const tb_setup *setup, const char *path, const tb_provenance *provenance,
                            tb_problems *problems) {
    tb_arena arena = {0};
    tb_provenance old;
    bool read = tb_read_provenance(&arena, path, &old, problems);
    const char *difference = read ? tb_provenance_difference(&arena, &old, provenance) : NULL;
    if (difference)
        tb_error(problems, TB_NOWHERE,
                 "cannot resume '%s', which is finished, and whose inputs have changed: %s; leave out "
                 "--resume to replace it",
                 path, difference);
    tb_arena_free(&arena);
    if (!read || difference)
        return TB_EXIT_BAD_INPUT;
    if (!setup->quiet)
        printf("%s is already finished\n", path);
    return tb_report_finished(path, problems);
}
