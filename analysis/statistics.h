// Summaries of many numbers. NaN is left out, and counted.
#ifndef TB_ANALYSIS_STATISTICS_H
#define TB_ANALYSIS_STATISTICS_H

// All zeros is the summary of nothing.
typedef struct {
    long count, missing;
    double least, greatest, sum;
    double running_mean, squares; // about the mean (Welford, 1962)
} tb_moments;

void tb_moments_add(tb_moments *moments, double value);

// These are NaN for no values.
double tb_mean(const tb_moments *moments);
double tb_deviation(const tb_moments *moments); // of the values as they are: divided by n

// Interpolated between the two nearest values, none of which may be NaN. It sorts them.
double tb_quantile(double *values, long count, double fraction);

#endif
