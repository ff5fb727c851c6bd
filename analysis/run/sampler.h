// Samples a piece's variants at the recording's rate, into one slab of time after another.
#ifndef TB_ANALYSIS_RUN_SAMPLER_H
#define TB_ANALYSIS_RUN_SAMPLER_H

#include "analysis/run/monitor.h"
#include "io/results/piece.h"

typedef struct tb_sampler tb_sampler;

tb_sampler *tb_sampler_create(const tb_layout *layout);
void tb_sampler_free(tb_sampler *sampler);

// Goes back to the first slab, for a new piece.
void tb_sampler_restart(tb_sampler *sampler);

// Notes the state of the watched worlds, where a sample needs it. `members` gives their places in the piece.
void tb_sampler_capture(tb_sampler *sampler, tb_monitor *monitor, const int *members);

// Stores the samples up to the world's latest step. Returns false if some must wait for the next slab; the
// world must then wait too.
bool tb_sampler_store(tb_sampler *sampler, int member, const tb_world *world);

// Adds the slab's chunks to the piece, with NaN where variants have ended. Returns whether another follows.
bool tb_sampler_flush(tb_sampler *sampler, tb_piece *piece);

#endif
