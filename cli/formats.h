// Text and numbers for CSV, JSON and the terminal, on standard output.
#ifndef TB_CLI_FORMATS_H
#define TB_CLI_FORMATS_H

#include "io/text/text.h"

// As tb_quote_for_csv quotes it.
void tb_print_csv_text(const char *text);

// Only what JSON needs is escaped, since people read this too.
void tb_print_json_text(const char *text);

// null if it is not finite.
void tb_print_json_number(double value);

// These print `before`, and then an object's key, or its key and its number.
void tb_print_json_key(const char *before, const char *key);
void tb_print_json_field(const char *before, const char *key, double value);

// How many columns the text takes, counting one for each character.
int tb_text_width(const char *text);

// Right-aligned, with control characters as spaces.
void tb_print_cell(const char *text, int width);

// A small table for the terminal, filled row by row. Set the first two fields, and leave the rest zero.
typedef struct {
    int columns;
    unsigned left; // a bit for each of the first columns that is aligned to the left
    TB_ARRAY(const char *) cells;
    tb_arena arena;
} tb_grid;

void tb_add_cell(tb_grid *grid, const char *format, ...) TB_PRINTF(2, 3);

// Prints it, and releases it.
void tb_print_grid(tb_grid *grid);

#endif
