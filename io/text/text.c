#include "io/text/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void tb_append(tb_text *text, const char *bytes, size_t length) {
    TB_RESERVE(*text, text->count + (long)length + 1);
    if (length)
        memcpy(text->items + text->count, bytes, length);
    text->count += (int)length;
    text->items[text->count] = '\0';
}

void tb_vappendf(tb_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    TB_RESERVE(*text, text->count + (long)length + 1);
    text->count += vsnprintf(text->items + text->count, (size_t)length + 1, format, arguments);
}

void tb_appendf(tb_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(text, format, arguments);
    va_end(arguments);
}

char *tb_format(tb_arena *arena, const char *format, ...) {
    tb_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&text, format, arguments);
    va_end(arguments);
    char *kept = tb_arena_text(arena, text.items, (size_t)text.count);
    free(text.items);
    return kept;
}

tb_number_text tb_exact_number(double value) {
    tb_number_text number = {"nan"};
    for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value + 0.0);
        if (strtod(number.text, NULL) == value)
            break;
    }
    return number;
}

tb_number_text tb_size_text(double bytes) {
    static const char *const UNITS[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < TB_COUNT(UNITS) - 1; unit++)
        bytes /= 1000;
    tb_number_text size;
    snprintf(size.text, sizeof size.text, "%.3g %s", bytes, UNITS[unit]);
    return size;
}

bool tb_read_number(const char *text, double *value) {
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end = NULL;
    *value = strtod(text, &end);
    return !*end && isfinite(*value);
}

bool tb_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}
bool tb_equal_ignoring_case(const char *a, const char *b) {
    return strcasecmp(a, b) == 0;
}
bool tb_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tb_is_name(const char *text) {
    if (!*text || isdigit((unsigned char)*text))
        return false;
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return !*text;
}

void tb_append_choices(tb_text *text, const char *const *words) {
    for (int i = 0; words[i]; i++)
        tb_appendf(text, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
}
