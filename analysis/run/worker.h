// One thread's means of simulating pieces.
#ifndef TB_ANALYSIS_RUN_WORKER_H
#define TB_ANALYSIS_RUN_WORKER_H

#include "io/results/piece.h"
#include "sim/engine.h"

typedef struct tb_worker tb_worker;

// Told now and then how many more variants' worth of steps are done. Returns false to abandon the piece.
typedef bool tb_worker_report(void *context, double variants);

// The team is a gang, or NULL.
tb_worker *tb_worker_create(const tb_layout *layout, const tb_engine *engine, tb_team *team,
                            tb_worker_report *report, void *context);
void tb_worker_free(tb_worker *worker);

// Fills a piece whose `variants` are set. Returns false if it was abandoned, after which the worker can
// only be freed.
bool tb_simulate_piece(tb_worker *worker, tb_piece *piece);

#endif
