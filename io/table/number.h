// Numbers as spreadsheets spell them: with a decimal point or comma, and perhaps in groups of three digits.
#ifndef TB_IO_TABLE_NUMBER_H
#define TB_IO_TABLE_NUMBER_H

#include <stdbool.h>

// A lone point or comma is taken as the decimal mark.
bool tb_read_spelt_number(const char *text, double *value);

// The mark of a number such as 1,500, where it could as well separate thousands; else 0.
char tb_doubtful_mark(const char *text);

// The decimal mark of a number that leaves no doubt of it; else 0.
char tb_decimal_mark(const char *text);

#endif
