// Compares a run with its baseline, and says what moved, when and by how much.
#ifndef TB_ANALYSIS_VERIFY_DRIFT_H
#define TB_ANALYSIS_VERIFY_DRIFT_H

#include "analysis/verdict.h"
#include "io/baseline/baseline.h"
#include "io/scene/scene.h"

// Concludes the latest verdict. `fresh` has the fold and the stride of `old`, and may lack some rows.
void tb_check_drift(const tb_scene *scene, const tb_baseline *old, const tb_baseline *fresh,
                    tb_verdicts *verdicts);

#endif
