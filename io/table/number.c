#include "io/table/number.h"

#include "io/text/text.h"

#include <string.h>

#define DIGITS "0123456789"

enum { LONGEST = 64, GROUP = 3 };

static const char *after_sign(const char *text) {
    return tb_starts_with(text, "\xE2\x88\x92") ? text + 3 : text + (*text == '-' || *text == '+'); // U+2212
}

// The length of a separator of thousands, or 0. The wide ones are the no-break, thin and narrow spaces.
static size_t separator_length(const char *text) {
    if (*text && strchr(".,' ", *text))
        return 1;
    if (tb_starts_with(text, "\xC2\xA0"))
        return 2;
    return tb_starts_with(text, "\xE2\x80\x89") || tb_starts_with(text, "\xE2\x80\xAF") ? 3 : 0;
}

// The end of the groups that the digits begin with, as in 1,234,567; or `digits` if they are in none.
static const char *after_groups(const char *digits) {
    size_t first = strspn(digits, DIGITS), length = separator_length(digits + first);
    if (first == 0 || first > GROUP || *digits == '0' || !length)
        return digits;
    const char *separator = digits + first, *at = separator;
    while (strncmp(at, separator, length) == 0 && strspn(at + length, DIGITS) == GROUP)
        at += length + GROUP;
    bool lone_mark = strchr(".,", *separator) && !strpbrk(separator + 1, ".,");
    return at == separator || lone_mark || *at == *separator ? digits : at;
}

bool tb_read_spelt_number(const char *text, double *value) {
    const char *at = after_sign(text), *grouped = after_groups(at);
    char plain[LONGEST + 1];
    size_t length = 0;
    if (strlen(text) >= LONGEST)
        return false;
    if (at > text)
        plain[length++] = *text == '+' ? '+' : '-';
    for (; *at; at++)
        if (at >= grouped || strchr(DIGITS, *at))
            plain[length++] = (char)(*at == ',' ? '.' : *at);
    plain[length] = '\0';
    return tb_read_number(plain, value);
}

char tb_doubtful_mark(const char *text) {
    const char *digits = after_sign(text), *mark = digits + strspn(digits, DIGITS);
    bool doubtful = mark > digits && mark <= digits + GROUP && *digits != '0' &&
                    (*mark == '.' || *mark == ',') && strspn(mark + 1, DIGITS) == GROUP && !mark[1 + GROUP];
    return (char)(doubtful ? *mark : 0);
}

char tb_decimal_mark(const char *text) {
    const char *rest = after_groups(after_sign(text)), *mark = rest + strspn(rest, DIGITS);
    bool marked = (*mark == '.' || *mark == ',') && !mark[1 + strspn(mark + 1, DIGITS "eE+-")];
    return (char)(marked && !tb_doubtful_mark(text) ? *mark : 0);
}
