// Elementary functions built from exactly rounded operations, so that they give the same bits on every
// platform, which the C library's do not. Each is accurate to a few ulp; the trigonometric ones for
// arguments up to about 1e8.
#ifndef TB_SIM_BASE_ELEMENTARY_H
#define TB_SIM_BASE_ELEMENTARY_H

double tb_sin(double x);
double tb_cos(double x);
double tb_tan(double x);
double tb_asin(double x);
double tb_acos(double x);
double tb_atan(double x);
double tb_atan2(double y, double x);
double tb_exp(double x);
double tb_log(double x);

// Exact for whole powers whose result fits a double. Otherwise the error grows with |y log x|.
double tb_pow(double x, double y);

#endif
