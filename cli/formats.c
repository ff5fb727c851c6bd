#include "cli/formats.h"

#include "io/text/quoting.h"

#include <math.h>
#include <stdio.h>

void tb_print_csv_text(const char *text) {
    tb_text quoted = {0};
    tb_quote_for_csv(&quoted, text);
    fputs(quoted.items, stdout);
    free(quoted.items);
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

void tb_print_json_key(const char *before, const char *key) {
    fputs(before, stdout);
    tb_print_json_text(key);
    fputs(": ", stdout);
}

void tb_print_json_field(const char *before, const char *key, double value) {
    tb_print_json_key(before, key);
    tb_print_json_number(value);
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

void tb_add_cell(tb_grid *grid, const char *format, ...) {
    tb_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&text, format, arguments);
    va_end(arguments);
    const char *cell = tb_arena_text(&grid->arena, text.items, (size_t)text.count);
    TB_ARENA_PUSH(&grid->arena, grid->cells, cell);
    free(text.items);
}

void tb_print_grid(tb_grid *grid) {
    int *widths = tb_arena_take(&grid->arena, (size_t)grid->columns, sizeof *widths);
    for (int i = 0; i < grid->cells.count; i++)
        if (tb_text_width(grid->cells.items[i]) > widths[i % grid->columns])
            widths[i % grid->columns] = tb_text_width(grid->cells.items[i]);
    for (int i = 0, owed = 0; i < grid->cells.count; i++) { // spaces are owed, so that no line ends in any
        const char *cell = grid->cells.items[i];
        int column = i % grid->columns, spare = widths[column] - tb_text_width(cell);
        bool left = column < 32 && grid->left >> column & 1;
        owed = (column ? owed + 2 : 0) + (left ? 0 : spare);
        if (*cell)
            tb_print_cell(cell, owed + tb_text_width(cell));
        owed = (*cell ? 0 : owed) + (left ? spare : 0);
        if (column == grid->columns - 1)
            putchar('\n');
    }
    tb_arena_free(&grid->arena);
}
