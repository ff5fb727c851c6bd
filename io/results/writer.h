// Writes a results file, piece by piece and in order. Only one thread may use HDF5 at a time.
#ifndef TB_IO_RESULTS_WRITER_H
#define TB_IO_RESULTS_WRITER_H

#include "io/results/piece.h"

typedef struct tb_writer tb_writer;

tb_writer *tb_writer_open(const char *path, const tb_layout *layout);

// Gives a group an attribute of text.
void tb_write_note(tb_writer *writer, const char *group, const char *name, const char *text);

// Makes the file a shard, before its first piece: `part`, such as "3/8", of the variants listed in `among`.
void tb_writer_mark_shard(tb_writer *writer, const char *part, const char *among, const char *engine);

// A dataset's name in the file. A label's header can be any text, but a slash would make a path of it.
const char *tb_link_name(tb_arena *arena, const char *name);

// Returns false once writing has failed.
bool tb_write_piece(tb_writer *writer, tb_piece *piece);

// Waits until the chunks of the pieces so far are in the file. Returns false once writing has failed.
bool tb_writer_flush(tb_writer *writer);

// Writes the scene's overall figures, unless they are NULL, and releases the writer. Returns the errno of
// the first failure, or 0.
int tb_writer_close(tb_writer *writer, const double *overall);

#endif
