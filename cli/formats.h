// Text and numbers for CSV, JSON and the terminal, on standard output.
#ifndef TB_CLI_FORMATS_H
#define TB_CLI_FORMATS_H

#include <stdbool.h>

// Quoted where it must be. Text that a spreadsheet would run as a formula gets an apostrophe before it.
void tb_print_csv_text(const char *text);

void tb_print_json_text(const char *text);

// null if it is not finite.
void tb_print_json_number(double value);

// How many columns the text takes, counting one for each character.
int tb_text_width(const char *text);

// Right-aligned, with control characters as spaces.
void tb_print_cell(const char *text, int width);

#endif
