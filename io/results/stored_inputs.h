// The scene and the inputs that a results file holds, which are enough to run it again.
#ifndef TB_IO_RESULTS_STORED_INPUTS_H
#define TB_IO_RESULTS_STORED_INPUTS_H

#include "io/text/inputs.h"

// Whether a file begins as HDF5 files do.
bool tb_looks_like_results(const char *path);

// Makes `inputs` those of the file, with its scene under the file's own path. Returns false after an error.
bool tb_read_stored_inputs(tb_arena *arena, tb_inputs *inputs, const char *path, tb_problems *problems);

#endif
