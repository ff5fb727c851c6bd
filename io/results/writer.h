// Writes a results file, piece by piece and in order. Only one thread may use HDF5 at a time.
#ifndef TB_IO_RESULTS_WRITER_H
#define TB_IO_RESULTS_WRITER_H

#include "io/results/piece.h"

typedef struct tb_writer tb_writer;

tb_writer *tb_writer_open(const char *path, const tb_layout *layout);

// Returns false once writing has failed.
bool tb_write_piece(tb_writer *writer, tb_piece *piece);

// Writes the scene's overall figures, unless they are NULL, and releases the writer. Returns the errno of
// the first failure, or 0.
int tb_writer_close(tb_writer *writer, const double *overall);

#endif
