// What the parts of a diff share: the two files, and which variant of B goes with each of A.
#ifndef TB_ANALYSIS_DIFF_PAIRING_H
#define TB_ANALYSIS_DIFF_PAIRING_H

#include "analysis/diff/diff.h"
#include "io/results/arrays.h"

#include <math.h>

typedef struct {
    const tb_diff_request *request;
    tb_diff *diff;
    tb_arrays files[2];
    tb_array *numbers[2]; // of the variants
    tb_array *times[2];   // or NULL
    int *partners;        // for each row of A, that of B or -1; NULL if they go row by row
} tb_pairing;

// Matches by the values of the `swept` keys, then by number.
void tb_pair_variants(tb_pairing *pairing, const tb_names *swept);

static inline long tb_partner(const tb_pairing *pairing, long row) {
    return pairing->partners ? pairing->partners[row] : row;
}

static inline long tb_variant_number(tb_pairing *pairing, int side, long row) {
    return (long)tb_row_value(&pairing->files[side], pairing->numbers[side], row);
}

static inline bool tb_is_exact(const tb_diff_request *request) {
    return request->atol == 0 && request->rtol == 0;
}

// How far apart two numbers are; 0 if that is within the tolerance, or if both are NaN.
static inline double tb_excess(double a, double b, double atol, double rtol) {
    double distance = fabs(a - b);
    if (distance < INFINITY)
        return distance > atol + rtol * fabs(a) ? distance : 0;
    return a == b || (isnan(a) && isnan(b)) ? 0 : INFINITY;
}

// Compares a dataset that has a row for each variant, or an overall figure.
void tb_compare_arrays(tb_pairing *pairing, tb_array *const arrays[2]);

// Compares the table in a group, given its column of variants in each file.
void tb_compare_tables(tb_pairing *pairing, tb_array *const variants[2]);

#endif
