// The determinism matrix: runs the reference's witnesses again in every way that must not matter.
#ifndef TB_ANALYSIS_VERIFY_MATRIX_H
#define TB_ANALYSIS_VERIFY_MATRIX_H

#include "analysis/verify/reference.h"

// About how many variants the matrix runs in all.
double tb_matrix_work(const tb_verification *request);

// Adds one verdict.
void tb_check_matrix(tb_reference *reference, tb_verdicts *verdicts, tb_problems *problems);

#endif
