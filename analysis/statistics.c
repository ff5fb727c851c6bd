#include "analysis/statistics.h"

#include "sim/base/memory.h"

#include <math.h>
#include <stdlib.h>

void tb_moments_add(tb_moments *moments, double value) {
    if (isnan(value)) {
        moments->missing++;
        return;
    }
    if (moments->count == 0 || value < moments->least)
        moments->least = value;
    if (moments->count == 0 || value > moments->greatest)
        moments->greatest = value;
    double from_mean = value - moments->running_mean;
    moments->sum += value;
    moments->running_mean += from_mean / (double)++moments->count;
    moments->squares += from_mean * (value - moments->running_mean);
}

double tb_mean(const tb_moments *moments) {
    return moments->count ? moments->sum / (double)moments->count : NAN;
}

double tb_deviation(const tb_moments *moments) {
    return moments->count ? sqrt(moments->squares / (double)moments->count) : NAN;
}

static int compare_numbers(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double tb_quantile(double *values, long count, double fraction) {
    if (count > 0)
        qsort(values, (size_t)count, sizeof *values, compare_numbers);
    return tb_sorted_quantile(values, count, fraction);
}

double tb_sorted_quantile(const double *values, long count, double fraction) {
    if (count == 0)
        return NAN;
    double place = fraction * (double)(count - 1), share = place - floor(place);
    const double *below = &values[(long)place];
    return (share > 0 && below[1] != below[0] ? below[0] + (below[1] - below[0]) * share : below[0]) + 0.0;
}

typedef struct {
    double value; // first, so that these compare as numbers
    long place;
} placed_value;

void tb_rank_values(const double *values, long count, float *ranks) {
    placed_value *sorted = tb_allocate((size_t)count, sizeof *sorted);
    long known = 0;
    for (long i = 0; i < count; i++) {
        ranks[i] = NAN;
        if (!isnan(values[i]))
            sorted[known++] = (placed_value){values[i], i};
    }
    qsort(sorted, (size_t)known, sizeof *sorted, compare_numbers);
    for (long first = 0, end = 0; first < known; first = end) {
        while (end < known && sorted[end].value == sorted[first].value)
            end++;
        for (long i = first; i < end; i++)
            ranks[sorted[i].place] = (float)((double)(first + end - 1) / 2);
    }
    free(sorted);
}

void tb_share_interval(double count, double total, double *low, double *high) {
    double square = TB_NORMAL_95 * TB_NORMAL_95, middle = count + square / 2;
    double reach = TB_NORMAL_95 * sqrt(count * (total - count) / total + square / 4);
    *low = count > 0 ? (middle - reach) / (total + square) : 0;
    *high = count < total ? (middle + reach) / (total + square) : 1;
}
