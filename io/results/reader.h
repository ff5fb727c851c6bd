// Reads the table of variants from a results file, a range of rows at a time.
#ifndef TB_IO_RESULTS_READER_H
#define TB_IO_RESULTS_READER_H

#include "io/text/names.h"
#include "io/text/problems.h"

#include <stdint.h>

// One number or one text for each variant. A vector parameter gives a column for each component.
typedef struct {
    const char *name, *unit;
    bool is_text, is_metric;
    int64_t dataset;
    int component; // -1 unless the dataset holds vectors
} tb_results_column;

typedef struct {
    const char *name, *unit;
    double value;
} tb_overall_figure;

typedef struct {
    const char *path;
    int64_t file;
    long variants;
    TB_ARRAY(tb_results_column) columns; // variant, status, the parameters, the metrics
    TB_ARRAY(tb_overall_figure) overall;
    tb_arena arena;
} tb_results;

// NULL after an error.
tb_results *tb_open_results(const char *path, tb_problems *problems);
void tb_close_results(tb_results *results);

// These return false after an error. Texts are copied to the arena.
bool tb_read_numbers(const tb_results *results, int column, long first, long count, double *numbers,
                     tb_problems *problems);
bool tb_read_texts(const tb_results *results, int column, long first, long count, const char **texts,
                   tb_arena *arena, tb_problems *problems);

// A group's text attribute, or "".
const char *tb_results_note(tb_arena *arena, const tb_results *results, const char *group, const char *name);

// The expectations on overall figures that were false.
tb_names tb_false_overall(tb_arena *arena, const tb_results *results);

typedef enum { TB_NOT_RESULTS, TB_PART_OF_A_SWEEP, TB_WHOLE_SWEEP_RESULTS } tb_file_kind;

tb_file_kind tb_identify_file(const char *path);

#endif
