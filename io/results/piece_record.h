// A piece as bytes in a journal. Chunks that the unfinished results file holds are referred to, not repeated.
#ifndef TB_IO_RESULTS_PIECE_RECORD_H
#define TB_IO_RESULTS_PIECE_RECORD_H

#include "io/results/piece.h"

typedef struct {
    int64_t start, size; // in the journal
    uint64_t digest;     // of those bytes, continuing from a seed
    bool refers;         // to the results file
} tb_record;

// Writes at record->start, with record->digest as the seed, and sets the rest. Returns an errno, or 0.
int tb_write_record(int journal, tb_record *record, tb_piece *piece);

// Fills a piece that has been reset. Returns false if any byte is missing or wrong.
bool tb_read_record(int journal, int results, const tb_record *record, uint64_t seed, tb_piece *piece);

// Returns an errno, or 0.
int tb_write_at(int descriptor, const void *bytes, size_t size, int64_t offset);
bool tb_read_at(int descriptor, void *bytes, size_t size, int64_t offset);

uint64_t tb_record_digest(const void *bytes, size_t size, uint64_t seed);

#endif
