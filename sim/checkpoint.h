// Checkpoints: the whole state of a batch between two steps, as one block of bytes.
//
// A checkpoint refers to the batch's models and copies only those that behaviours change, so the
// loaded ones must outlive it.
#ifndef TB_SIM_CHECKPOINT_H
#define TB_SIM_CHECKPOINT_H

#include "sim/behavior/behavior.h"

// All zeros is the empty checkpoint.
typedef struct {
    unsigned char *bytes;
    size_t size;
} tb_checkpoint;

// Replaces whatever the checkpoint held. A batch with scripts needs `watch.history`.
void tb_save_checkpoint(tb_checkpoint *checkpoint, tb_batch *batch);

// Puts the state into the batch that it came from, or another of its capacity that has loaded the same
// models.
void tb_restore_checkpoint(const tb_checkpoint *checkpoint, tb_batch *batch);

void tb_checkpoint_free(tb_checkpoint *checkpoint);

// For behaviours' `save` and `restore`. A checkpoint is saved twice, the first time to measure it.
void tb_checkpoint_put(tb_checkpoint_cursor *c, const void *from, size_t size);
void tb_checkpoint_take(tb_checkpoint_cursor *c, void *to, size_t size);
void tb_checkpoint_put_batch(tb_checkpoint_cursor *c, tb_batch *owner);
void tb_checkpoint_take_batch(tb_checkpoint_cursor *c, tb_batch *owner);

#endif
