#include "io/results/row_table.h"

#include <string.h>

enum { CHUNK_ROWS = 512, BUFFERED_ROWS = 8 * CHUNK_ROWS };

static const size_t SIZES[] = {sizeof(int64_t),    sizeof(int32_t), sizeof(double),
                               3 * sizeof(double), sizeof(char *),  sizeof(char *)};

size_t tb_column_size(tb_row_column_type type) {
    return SIZES[type];
}

hid_t tb_column_type(const tb_hdf *hdf, tb_row_column_type type) {
    return type == TB_INT64_COLUMN   ? H5T_NATIVE_INT64
           : type == TB_INT32_COLUMN ? H5T_NATIVE_INT32
           : type >= TB_TEXT_COLUMN  ? hdf->text_type
                                     : H5T_NATIVE_DOUBLE;
}

tb_row_table tb_create_row_table(tb_hdf *hdf, const tb_row_format *format, tb_hdf_axis xyz) {
    hid_t group = tb_hdf_group(hdf, format->group);
    tb_hdf_axis rows = tb_hdf_plain_axis(hdf, group, format->axis, H5S_UNLIMITED);
    tb_row_table table = {.format = format,
                          .scale = rows.scale,
                          .datasets = tb_allocate((size_t)format->column_count, sizeof(hid_t))};
    for (int i = 0; i < format->column_count; i++) {
        const tb_row_column *column = &format->columns[i];
        table.datasets[i] = tb_hdf_add(hdf, group,
                                       &(tb_hdf_dataset){.name = column->name,
                                                         .unit = column->unit,
                                                         .type = tb_column_type(hdf, column->type),
                                                         .rank = column->type == TB_VECTOR_COLUMN ? 2 : 1,
                                                         .axes = {rows, xyz},
                                                         .chunk = {CHUNK_ROWS, 3}});
    }
    return table;
}

void tb_flush_rows(tb_hdf *hdf, tb_row_table *table) {
    if (!table->waiting)
        return;
    const tb_row_format *format = table->format;
    tb_hdf_extend(hdf, table->scale, table->written + table->waiting);
    for (int i = 0; i < format->column_count; i++) {
        const tb_row_column *column = &format->columns[i];
        size_t size = SIZES[column->type];
        for (size_t row = 0; row < table->waiting; row++) {
            const unsigned char *cell = table->buffer + row * format->row_size + column->offset;
            memcpy(table->column + row * size, column->type == TB_LINE_COLUMN ? (const void *)&cell : cell,
                   size);
        }
        tb_hdf_extend(hdf, table->datasets[i], table->written + table->waiting);
        tb_hdf_write(hdf, table->datasets[i], tb_column_type(hdf, column->type), table->written,
                     table->waiting, table->column);
    }
    table->written += table->waiting;
    table->waiting = 0;
}

void tb_append_rows(tb_hdf *hdf, tb_row_table *table, const void *rows, size_t bytes) {
    for (size_t done = 0; done < bytes; done += table->format->row_size) {
        if (!table->buffer) {
            table->buffer = tb_allocate(BUFFERED_ROWS, table->format->row_size);
            table->column = tb_allocate(BUFFERED_ROWS, SIZES[TB_VECTOR_COLUMN]);
        }
        memcpy(table->buffer + table->waiting++ * table->format->row_size, (const char *)rows + done,
               table->format->row_size);
        if (table->waiting == BUFFERED_ROWS)
            tb_flush_rows(hdf, table);
    }
}

void tb_row_table_free(tb_row_table *table) {
    free(table->datasets);
    free(table->buffer);
    free(table->column);
}
