// Bytes that wait for their turn to be written. The first few megabytes stay in memory and the rest go to a
// nameless file, so that memory does not grow with the length of a run.
#ifndef TB_IO_RESULTS_SPOOL_H
#define TB_IO_RESULTS_SPOOL_H

#include "sim/base/memory.h"

#include <stdbool.h>
#include <stdio.h>

// Start with {.folder = ...}.
typedef struct {
    const char *folder; // for the file
    TB_ARRAY(unsigned char) memory;
    FILE *file;
    size_t file_size;
    TB_ARRAY(unsigned char) reading;
    int error; // the first errno, or 0
} tb_spool;

typedef struct {
    size_t offset, size;
    bool in_file;
} tb_spooled;

tb_spooled tb_spool_add(tb_spool *spool, const void *bytes, size_t size);

// The bytes, until the next call. NULL if the spool has an error.
const void *tb_spool_read(tb_spool *spool, tb_spooled part);

void tb_spool_clear(tb_spool *spool);
void tb_spool_free(tb_spool *spool);

#endif
