// A table that grows, stored as one dataset for each column.
#ifndef TB_IO_RESULTS_ROW_TABLE_H
#define TB_IO_RESULTS_ROW_TABLE_H

#include "io/results/hdf.h"

typedef enum {
    TB_INT64_COLUMN,
    TB_INT32_COLUMN,
    TB_NUMBER_COLUMN,
    TB_VECTOR_COLUMN,
    TB_TEXT_COLUMN, // a pointer
    TB_LINE_COLUMN  // a text that the row itself holds, in TB_LINE_BYTES
} tb_row_column_type;

typedef struct {
    const char *name, *unit;
    tb_row_column_type type;
    size_t offset; // in a row
} tb_row_column;

typedef struct {
    const char *group, *axis;
    size_t row_size;
    const tb_row_column *columns;
    int column_count;
} tb_row_format;

typedef struct {
    const tb_row_format *format; // NULL for a table that the file does not have
    hid_t *datasets, scale;
    hsize_t written;
    size_t waiting; // rows in the buffer
    unsigned char *buffer, *column;
} tb_row_table;

size_t tb_column_size(tb_row_column_type type);
hid_t tb_column_type(const tb_hdf *hdf, tb_row_column_type type);

tb_row_table tb_create_row_table(tb_hdf *hdf, const tb_row_format *format, tb_hdf_axis xyz);

// Rows are buffered, so the text that any of them points to must last until the next flush.
void tb_append_rows(tb_hdf *hdf, tb_row_table *table, const void *rows, size_t bytes);
void tb_flush_rows(tb_hdf *hdf, tb_row_table *table);

void tb_row_table_free(tb_row_table *table);

#endif
