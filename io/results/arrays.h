// Every dataset of a results file as a plain array, whatever its group, read a tile at a time.
//
// An array is rows by samples by elements: its first axis, its time axis, and all that follow. It has one
// row or one sample where it lacks that axis. A tile is a chunk of the file wherever that is possible.
#ifndef TB_IO_RESULTS_ARRAYS_H
#define TB_IO_RESULTS_ARRAYS_H

#include "io/results/reader.h"

typedef enum { TB_FLOAT_CELLS, TB_DOUBLE_CELLS, TB_HASH_CELLS, TB_TEXT_CELLS } tb_cell_type;

enum { TB_MOST_INNER_AXES = 3 };

typedef struct {
    const char *name; // "" if it only counts
    long length;
    const char **labels; // or NULL
} tb_array_axis;

typedef struct {
    const char *group, *name, *path, *unit; // the root's group is ""
    tb_cell_type type;                      // whole numbers are read as doubles
    bool is_whole, is_axis;
    bool in_table; // its rows are those of a table, which has a column of variants
    bool over_time;
    long rows, samples, width;
    int inner_count;
    tb_array_axis inner[TB_MOST_INNER_AXES];
    long tile_rows, tile_samples;
    struct tb_tile *tile;
} tb_array;

typedef struct {
    tb_results *results;
    TB_ARRAY(tb_array *) list; // in the order in which they were made
    tb_names paths;
    const char *version;    // of the program that wrote it
    const tb_array *broken; // the first that could not be read, whose cells are then zero
} tb_arrays;

// Returns false after an error. Either way, tb_close_arrays must follow.
bool tb_open_arrays(tb_arrays *arrays, const char *path, tb_problems *problems);
void tb_close_arrays(tb_arrays *arrays);

// By a path such as "/trajectory/position". NULL if there is none.
tb_array *tb_find_array(const tb_arrays *arrays, const char *path);

// The elements of one sample, followed by the row's later samples up to the tile's end. They last until
// this array is read again.
const void *tb_array_cells(tb_arrays *arrays, tb_array *array, long row, long sample);

// Frees the array's tile.
void tb_rest_array(tb_array *array);

// Reports an array that could not be read, and then returns false.
bool tb_arrays_are_sound(const tb_arrays *arrays, tb_problems *problems);

static inline size_t tb_cell_size(const tb_array *array) {
    return array->type == TB_FLOAT_CELLS ? sizeof(float) : sizeof(double);
}

// A number; or for a hash or a text, a number that stands for it.
double tb_cell_value(const tb_array *array, const void *cells, long element);

// As a message would show it.
const char *tb_cell_text(tb_arena *arena, const tb_array *array, const void *cells, long element);

// The first element of a row.
double tb_row_value(tb_arrays *arrays, tb_array *array, long row);

// In an array of rising numbers, the first row that is not below `value`. The search starts at `guess`.
long tb_search_rows(tb_arrays *arrays, tb_array *array, double value, long guess);

#endif
