// Compares each world with its trace of the scene's recording, as it runs.
#ifndef TB_ANALYSIS_RUN_COMPARER_H
#define TB_ANALYSIS_RUN_COMPARER_H

#include "analysis/run/monitor.h"

typedef struct tb_comparer tb_comparer;

tb_comparer *tb_comparer_create(tb_monitor *monitor);
void tb_comparer_free(tb_comparer *comparer);

void tb_comparer_assign(tb_comparer *comparer, int world, int trace);

// Takes in the state of the watched worlds: at the start, and after each step.
void tb_comparer_step(tb_comparer *comparer);

// Sets the error metrics' variables. Returns how many rows came too long after their world's end.
long tb_comparer_finish(tb_comparer *comparer);

#endif
