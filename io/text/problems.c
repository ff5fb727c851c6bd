#include "io/text/problems.h"

#include <string.h>

enum { MOST_KEPT = 200, EXCERPT_BEFORE = 70, EXCERPT_LENGTH = 120 };

static const char *skip_characters(const char *text, const char *end, int count) {
    for (; count > 0 && text < end; count--)
        for (text++; text < end && (*text & 0xC0) == 0x80;)
            text++;
    return text;
}

static void quote_line(tb_problems *problems, tb_problem *problem, const tb_source *source) {
    const char *start = source->text, *end = start + source->length;
    for (int line = 1; line < problem->line && start < end; start++)
        line += *start == '\n';
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    end = newline ? newline : end;
    int skipped = problem->column > EXCERPT_BEFORE ? problem->column - EXCERPT_BEFORE : 0;
    start = skip_characters(start, end, skipped);
    end = skip_characters(start, end, EXCERPT_LENGTH);
    char *excerpt = tb_arena_text(&problems->arena, start, (size_t)(end - start));
    for (ptrdiff_t i = 0; i < end - start; i++)
        if ((unsigned char)excerpt[i] < ' ')
            excerpt[i] = ' ';
    problem->excerpt = excerpt;
    problem->caret = problem->column > 0 ? problem->column - 1 - skipped : 0;
}

void tb_vreport(tb_problems *problems, tb_severity severity, tb_location where, const char *format,
                va_list arguments) {
    problems->errors += severity == TB_ERROR;
    if (problems->list.count == MOST_KEPT) {
        problems->omitted++;
        return;
    }
    tb_text text = {0};
    tb_appendf(&text, "%s:%d:%d:", where.source ? where.source->path : "", where.line, where.column);
    int message_start = text.count;
    tb_vappendf(&text, format, arguments);
    if (tb_find_name(&problems->seen, text.items) < 0) {
        const char *kept = tb_arena_text(&problems->arena, text.items, (size_t)text.count);
        tb_add_name(&problems->arena, &problems->seen, kept);
        tb_problem problem = {.severity = severity, .message = kept + message_start};
        if (where.source)
            problem.path = tb_format(&problems->arena, "%s", where.source->path);
        if (where.source && where.line > 0 && !where.source->is_option) {
            problem.line = where.line;
            problem.column = where.column;
            quote_line(problems, &problem, where.source);
        }
        TB_ARENA_PUSH(&problems->arena, problems->list, problem);
    }
    free(text.items);
}

void tb_report(tb_problems *problems, tb_severity severity, tb_location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tb_vreport(problems, severity, where, format, arguments);
    va_end(arguments);
}

bool tb_error(tb_problems *problems, tb_location where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tb_vreport(problems, TB_ERROR, where, format, arguments);
    va_end(arguments);
    return false;
}

bool tb_system_error(tb_problems *problems, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tb_vreport(problems, TB_ERROR, TB_NOWHERE, format, arguments);
    va_end(arguments);
    problems->system_failed = true;
    return false;
}

void tb_problems_free(tb_problems *problems) {
    tb_arena_free(&problems->arena);
    *problems = (tb_problems){0};
}
