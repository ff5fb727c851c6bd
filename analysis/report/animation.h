// One variant as animated glTF: a node for each body, under its own name, and its colliders as meshes.
#ifndef TB_ANALYSIS_REPORT_ANIMATION_H
#define TB_ANALYSIS_REPORT_ANIMATION_H

#include "analysis/report/footage.h"

#include <stdio.h>

// Returns false after an error. The caller checks the stream.
bool tb_write_animation(tb_footage *footage, FILE *file, tb_problems *problems);

#endif
