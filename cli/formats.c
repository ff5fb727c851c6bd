#include "cli/formats.h"

#include "io/text/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void tb_print_csv_text(const char *text) {
    bool formula = *text && strchr("=+-@\t\r", *text) && !tb_read_number(text, &(double){0});
    bool quoted = strpbrk(text, ",;\"\n\r\t");
    printf("%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        printf(*text == '"' ? "\"%c" : "%c", *text);
    if (quoted)
        putchar('"');
}

void tb_print_json_text(const char *text) {
    putchar('"');
    for (; *text; text++)
        printf((unsigned char)*text < ' ' ? "\\u%04x" : *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    putchar('"');
}

void tb_print_json_number(double value) {
    printf("%s", isfinite(value) ? tb_exact_number(value).text : "null");
}

int tb_text_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

void tb_print_cell(const char *text, int width) {
    for (int i = tb_text_width(text); i < width; i++)
        putchar(' ');
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' ? ' ' : *text);
}
