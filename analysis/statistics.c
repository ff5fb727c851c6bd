#include "analysis/statistics.h"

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
    if (count == 0)
        return NAN;
    qsort(values, (size_t)count, sizeof *values, compare_numbers);
    double place = fraction * (double)(count - 1), share = place - floor(place);
    const double *below = &values[(long)place];
    return (share > 0 && below[1] != below[0] ? below[0] + (below[1] - below[0]) * share : below[0]) + 0.0;
}
