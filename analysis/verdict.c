#include "analysis/verdict.h"

static tb_verdict *latest(const tb_verdicts *verdicts) {
    return verdicts->list.items[verdicts->list.count - 1];
}

// Names and messages come from files, and must stay on their line.
TB_PRINTF(2, 0) static const char *one_line(tb_arena *arena, const char *format, va_list arguments) {
    tb_text text = {0};
    tb_vappendf(&text, format, arguments);
    char *line = tb_arena_text(arena, text.items, (size_t)text.count);
    free(text.items);
    for (char *at = line; *at; at++)
        *at = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    return line;
}

tb_verdict *tb_open_verdict(tb_verdicts *verdicts, const char *subject, const char *name) {
    tb_arena *arena = &verdicts->arena;
    tb_verdict *verdict = tb_arena_take(arena, 1, sizeof *verdict);
    *verdict = (tb_verdict){.subject = tb_format(arena, "%s", subject), .name = name, .summary = ""};
    TB_ARENA_PUSH(arena, verdicts->list, verdict);
    return verdict;
}

void tb_conclude(tb_verdicts *verdicts, tb_check_result result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    latest(verdicts)->result = result;
    latest(verdicts)->summary = one_line(&verdicts->arena, format, arguments);
    va_end(arguments);
}

void tb_explain(tb_verdicts *verdicts, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = one_line(&verdicts->arena, format, arguments);
    va_end(arguments);
    TB_ARENA_PUSH(&verdicts->arena, latest(verdicts)->details, line);
}

void tb_blame(tb_verdicts *verdicts, tb_location where) {
    tb_verdict *verdict = latest(verdicts);
    if (verdict->file || !where.source || where.source->is_option)
        return;
    verdict->file = tb_format(&verdicts->arena, "%s", where.source->path);
    verdict->line = where.line;
}

tb_check_result tb_worst_result(const tb_verdicts *verdicts, int first) {
    tb_check_result worst = TB_CHECK_PASSED;
    for (int i = first; i < verdicts->list.count; i++)
        worst = verdicts->list.items[i]->result > worst ? verdicts->list.items[i]->result : worst;
    return worst;
}

void tb_record_errors(tb_verdicts *verdicts, const char *subject, const char *name,
                      const tb_problems *problems) {
    tb_verdict *verdict = tb_open_verdict(verdicts, subject, name);
    tb_conclude(verdicts, TB_CHECK_BROKEN, "this check cannot be made");
    for (int i = 0; i < problems->list.count; i++) {
        const tb_problem *problem = &problems->list.items[i];
        if (problem->severity != TB_ERROR)
            continue;
        if (!verdict->file && problem->line) {
            verdict->file = tb_format(&verdicts->arena, "%s", problem->path);
            verdict->line = problem->line;
        }
        tb_explain(verdicts, "%s", problem->message);
    }
}
