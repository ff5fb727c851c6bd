// Filters and sorts the table of variants in a results file.
#ifndef TB_ANALYSIS_QUERY_H
#define TB_ANALYSIS_QUERY_H

#include "io/results/reader.h"

typedef struct {
    const char *where, *sort; // expressions over the columns, or NULL
    long top;                 // keep this many at most; -1 for all
} tb_query;

typedef struct {
    const tb_results *results;
    double **numbers;    // by column and row; NULL for a column of text
    const char ***texts; // NULL for a column of numbers
    tb_ints rows;        // those that the query chose, in its order
    long matched;        // before `top`
    tb_arena arena;
} tb_variant_table;

// Returns false after an error. Either way, tb_variant_table_free must follow.
bool tb_query_results(tb_variant_table *table, const tb_results *results, const tb_query *query,
                      tb_problems *problems);
void tb_variant_table_free(tb_variant_table *table);

// Chooses the rows of a table afresh. Returns false after an error.
bool tb_choose_rows(tb_variant_table *table, const tb_query *query, tb_problems *problems);

// -1 if there is none of that name.
int tb_find_table_column(const tb_variant_table *table, const char *name);

// An expression's value in every row, chosen or not; for text, its place in alphabetical order. `option`
// begins any message. NULL after an error.
const double *tb_evaluate_rows(const tb_variant_table *table, const char *option, const char *text,
                               tb_arena *arena, tb_problems *problems);

// By keys[row], rising. NaN is last, and rows with equal keys stay in their order.
void tb_sort_rows(tb_ints *rows, const double *keys);

#endif
