// A rehearsal: any few variants run together, in any order and a step at a time, with nothing sampled.
#ifndef TB_ANALYSIS_RUN_REHEARSAL_H
#define TB_ANALYSIS_RUN_REHEARSAL_H

#include "analysis/run/crew.h"

// None of this may change a variant's bits.
typedef struct {
    const tb_engine *engine;
    int size;      // the most variants at a time
    bool observed; // keeps the ledger and the impacts, whether or not the metrics need them
    bool restored; // now and then moves to a new batch through a checkpoint
} tb_staging;

typedef struct {
    tb_staging staging;
    tb_scene scene; // shares all but its recording with the real one
    tb_layout layout;
    tb_builder builder;
    tb_model spare;
    double *variables; // of each member
    tb_piece *piece;   // has the results after tb_rehearsal_finish
    TB_ARRAY(tb_crew *) crews;
    struct {
        int crew, world;
    } * seats; // of each member
    long step; // of the variants that are still running
} tb_rehearsal;

tb_rehearsal *tb_rehearsal_create(const tb_layout *layout, tb_staging staging);
void tb_rehearsal_free(tb_rehearsal *rehearsal);

// Any earlier variants must have been finished.
void tb_rehearsal_start(tb_rehearsal *rehearsal, const long *variants, int count);

// Returns false, having done nothing, once every variant has ended.
bool tb_rehearsal_step(tb_rehearsal *rehearsal);

// Runs what is left, and fills the piece.
void tb_rehearsal_finish(tb_rehearsal *rehearsal);

static inline tb_batch *tb_batch_of_member(const tb_rehearsal *rehearsal, int member) {
    return rehearsal->crews.items[rehearsal->seats[member].crew]->batch;
}

static inline const tb_world *tb_world_of_member(const tb_rehearsal *rehearsal, int member) {
    return &tb_batch_of_member(rehearsal, member)->worlds[rehearsal->seats[member].world];
}

// Where a run that writes no file can spill its rows and samples.
const char *tb_spill_folder(void);

#endif
