// Reads the results of shards back into pieces of the whole sweep, so that the ordinary writer makes of them
// the same bytes that one run would have written.
#ifndef TB_IO_RESULTS_SHARD_H
#define TB_IO_RESULTS_SHARD_H

#include "io/results/piece.h"

typedef struct tb_shard_reader tb_shard_reader;

// `paths` are in the order of their variants, and hold all of the layout's. One is open at a time, unless
// a piece spans more.
tb_shard_reader *tb_shard_reader_create(const tb_layout *layout, tb_texts paths);
void tb_shard_reader_free(tb_shard_reader *reader);

// Fills the next piece, which has been reset. Returns false after an error.
bool tb_read_piece(tb_shard_reader *reader, tb_piece *piece, tb_problems *problems);

#endif
