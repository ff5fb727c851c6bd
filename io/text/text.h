// Text that grows, and numbers as text.
#ifndef TB_IO_TEXT_TEXT_H
#define TB_IO_TEXT_TEXT_H

#include "sim/base/memory.h"

#include <stdarg.h>
#include <stdbool.h>

#define TB_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

// Always ends in a NUL once anything has been appended. Release it with free(text.items).
typedef TB_ARRAY(char) tb_text;

void tb_append(tb_text *text, const char *bytes, size_t length);
void tb_appendf(tb_text *text, const char *format, ...) TB_PRINTF(2, 3);
void tb_vappendf(tb_text *text, const char *format, va_list arguments) TB_PRINTF(2, 0);

char *tb_format(tb_arena *arena, const char *format, ...) TB_PRINTF(2, 3) __attribute__((returns_nonnull));

typedef struct {
    char text[32];
} tb_number_text;

// The shortest text that reads back as exactly this number.
tb_number_text tb_exact_number(double value);

// A size such as "1.5 MB".
tb_number_text tb_size_text(double bytes);

// "s" unless the count is one.
static inline const char *tb_plural(long count) {
    return count == 1 ? "" : "s";
}

// Appends "a, b or c". The words end in NULL.
void tb_append_choices(tb_text *text, const char *const *words);

// Reads the whole text as a finite decimal number.
bool tb_read_number(const char *text, double *value);

bool tb_equal(const char *a, const char *b);
bool tb_equal_ignoring_case(const char *a, const char *b);
bool tb_starts_with(const char *text, const char *prefix);

// Letters, digits and `_`, not beginning with a digit.
bool tb_is_name(const char *text);

#endif
