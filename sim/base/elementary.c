#include "sim/base/elementary.h"

#include "sim/base/vector.h"

// Constants in pieces short enough that a whole multiple of each is exact (Cody and Waite, 1980).
static const double HALF_PI_PIECES[] = {0x1.921fb50000000p+0, 0x1.110b460000000p-26, 0x1.1a62630000000p-54,
                                        0x1.8a2e03707344ap-81};
static const double LOG_2_HIGH = 0x1.62e42fee00000p-1, LOG_2_LOW = 0x1.a39ef35793c76p-33;

// The Taylor series 1 - s / (n (n + 1)) (1 - s / ((n + 2) (n + 3)) (...)): the cosine for n = 1, and the
// sine over its argument for n = 2, where s is the argument squared, at most (pi / 4)^2.
static double alternating_series(double square, int first) {
    double sum = 1;
    for (int n = first + 16; n >= first; n -= 2)
        sum = 1 - sum * (square / (n * (n + 1)));
    return sum;
}

// sin(x + quarters * pi / 2).
static double shifted_sine(double x, int quarters) {
    if (!isfinite(x))
        return NAN;
    if (fabs(x) > 1e15)
        x = fmod(x, 2 * TB_PI);
    double whole = floor(x * (2 / TB_PI) + 0.5);
    for (int i = 0; i < 4; i++)
        x -= whole * HALF_PI_PIECES[i];
    int quadrant = (int)(((long long)whole + quarters) & 3);
    double value = quadrant & 1 ? alternating_series(x * x, 1) : x * alternating_series(x * x, 2);
    return quadrant & 2 ? -value : value;
}

double tb_sin(double x) {
    return shifted_sine(x, 0);
}
double tb_cos(double x) {
    return shifted_sine(x, 1);
}
double tb_tan(double x) {
    return tb_sin(x) / tb_cos(x);
}

// s / 3 + s^2 / 5 + ..., the tail of atanh(x) / x at s = x^2, and of atan(x) / x at s = -x^2.
static double odd_series_tail(double square, int terms) {
    double sum = 0;
    for (int n = terms; n >= 1; n--)
        sum = square * (1.0 / (2 * n + 1) + sum);
    return sum;
}

// For x from 0 to 1.
static double small_arctangent(double x) {
    double base = 0;
    if (x > 0.4142) {
        base = TB_PI / 4;
        x = (x - 1) / (x + 1);
    }
    return base + (x + x * odd_series_tail(-x * x, 21));
}

double tb_atan2(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    double rise = fabs(y), run = fabs(x), angle = 0;
    if (rise > run)
        angle = TB_PI / 2 - small_arctangent(run / rise);
    else if (rise > 0)
        angle = rise == run ? TB_PI / 4 : small_arctangent(rise / run);
    if (x < 0)
        angle = TB_PI - angle;
    return y < 0 ? -angle : angle;
}

double tb_atan(double x) {
    return tb_atan2(x, 1);
}
double tb_asin(double x) {
    return tb_atan2(x, sqrt((1 - x) * (1 + x)));
}
double tb_acos(double x) {
    return tb_atan2(sqrt((1 - x) * (1 + x)), x);
}

double tb_exp(double x) {
    if (isnan(x))
        return NAN;
    x = tb_clamp(x, -800, 800);
    double twos = floor(x / (LOG_2_HIGH + LOG_2_LOW) + 0.5);
    double rest = (x - twos * LOG_2_HIGH) - twos * LOG_2_LOW;
    double sum = 1;
    for (int n = 14; n >= 1; n--)
        sum = 1 + sum * (rest / n);
    return ldexp(sum, (int)twos);
}

double tb_log(double x) {
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
    int twos = 0;
    double fraction = frexp(x, &twos);
    if (fraction < 0.7071) {
        fraction *= 2;
        twos--;
    }
    double ratio = (fraction - 1) / (fraction + 1);
    double tail = 2 * ratio * odd_series_tail(ratio * ratio, 11);
    return twos * LOG_2_HIGH + (2 * ratio + (tail + twos * LOG_2_LOW));
}

static double whole_power(double x, unsigned exponent) {
    double product = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            product *= x;
        x *= x;
    }
    return product;
}

double tb_pow(double x, double y) {
    bool whole = y == floor(y);
    if (whole && fabs(y) <= 1024)
        return y < 0 ? 1 / whole_power(x, (unsigned)-y) : whole_power(x, (unsigned)y);
    if (y == 0.5)
        return sqrt(x);
    if (x < 0 && whole)
        return (fmod(y, 2) == 0 ? 1 : -1) * tb_exp(y * tb_log(-x));
    return tb_exp(y * tb_log(x));
}
