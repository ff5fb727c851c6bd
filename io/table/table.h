// Tables of text, as spreadsheets and loggers save them.
//
// The delimiter is a comma, a semicolon or a tab. Lines above the header, blank rows and lines that begin
// with # are passed over, and so are spaces around a cell. A header may end in a unit, as `mass [g]`
// does, or have a row of units below it.
#ifndef TB_IO_TABLE_TABLE_H
#define TB_IO_TABLE_TABLE_H

#include "io/expression/units.h"
#include "io/text/problems.h"

typedef struct {
    const char *name; // without its unit
    tb_unit unit;     // bare where the header gives none
    tb_location where;
} tb_table_column;

typedef struct {
    const tb_source *source;
    int column_count, row_count;
    tb_table_column *columns;
    const char **cells; // row by row
    int *lines;         // on which each row starts
    char delimiter;
} tb_table;

// Everything lives in the arena. Returns false after an error.
bool tb_read_table(tb_arena *arena, const tb_source *source, tb_table *table, tb_problems *problems);

// By its name, in any letter case if none matches exactly. -1 if there is none.
int tb_find_column(const tb_table *table, const char *name);

static inline const char *tb_cell(const tb_table *table, int row, int column) {
    return table->cells[(size_t)row * table->column_count + column];
}

tb_location tb_row_location(const tb_table *table, int row);

// Reads a plain number, with a decimal point or a decimal comma, and converts it from its column's unit.
bool tb_cell_number(const tb_table *table, int row, int column, double *value);

#endif
