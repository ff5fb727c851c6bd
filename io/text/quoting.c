#include "io/text/quoting.h"

#include <string.h>

void tb_quote_for_json(tb_text *out, const char *text) {
    tb_append(out, "\"", 1);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || strchr("\"\\<>&", *text))
            tb_appendf(out, "\\u%04x", *text);
        else
            tb_append(out, text, 1);
    tb_append(out, "\"", 1);
}

void tb_quote_for_html(tb_text *out, const char *text) {
    for (; *text; text++)
        if (strchr("\"'<>&", *text))
            tb_appendf(out, "&#%d;", *text);
        else
            tb_append(out, text, 1);
}

void tb_quote_for_csv(tb_text *out, const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text) && !tb_read_number(text, &(double){0});
    bool quoted = strpbrk(text, ",;\"\n\r\t");
    tb_append(out, "\"", quoted);
    tb_append(out, "'", formula);
    for (; *text; text++) {
        tb_append(out, "\"", *text == '"');
        tb_append(out, text, 1);
    }
    tb_append(out, "\"", quoted);
}
