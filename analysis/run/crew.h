// A crew: those variants of a piece that have the same number of substeps, and so run as one batch.
#ifndef TB_ANALYSIS_RUN_CREW_H
#define TB_ANALYSIS_RUN_CREW_H

#include "analysis/run/comparer.h"
#include "analysis/run/sampler.h"
#include "io/scene/builder.h"
#include "sim/engine.h"

typedef enum { TB_RUNNING, TB_WAITING, TB_ENDING, TB_ENDED } tb_stage; // the middle two wait for a new slab

typedef struct {
    const tb_engine *engine;
    tb_sampler *sampler; // the worker's, or NULL
    tb_piece *piece;
    int count, running;
    long steps_left; // until the first of the running worlds ends
    int *members;    // each world's place in the piece
    tb_stage *stages;
    tb_model *models;
    tb_batch *batch;
    tb_monitor *monitor;
    tb_comparer *comparer; // or NULL
} tb_crew;

tb_crew *tb_crew_create(const tb_layout *layout, const tb_engine *engine, tb_sampler *sampler);
void tb_crew_free(tb_crew *crew);

// Adds a member of the piece. The crew takes its model and leaves a spare one in its place.
void tb_crew_add(tb_crew *crew, int member, tb_model *model);

// `variables` holds each member's, one after another.
void tb_crew_start(tb_crew *crew, tb_piece *piece, const double *variables);

// Lets the worlds that were waiting for a new slab go on.
void tb_crew_resume(tb_crew *crew);

// Steps the running worlds once.
void tb_crew_step(tb_crew *crew);

// Once all have ended: puts the results in the piece, and empties the crew.
void tb_crew_finish(tb_crew *crew);

#endif
