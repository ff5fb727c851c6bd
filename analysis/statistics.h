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

// The same, for values that are sorted already.
double tb_sorted_quantile(const double *values, long count, double fraction);

// Ranks from 0. Equal values share the mean of theirs, and that of NaN is NaN.
void tb_rank_values(const double *values, long count, float *ranks);

// A normal variable is within this many deviations of its mean 95% of the time.
#define TB_NORMAL_95 1.959963984540054

// Wilson's (1927) 95% interval for the chance behind `count` of `total`, which holds even near 0 and 1.
void tb_share_interval(double count, double total, double *low, double *high);

#endif
