// A piece: the finished results of a few consecutive variants, which a worker fills and a sink takes.
#ifndef TB_IO_RESULTS_PIECE_H
#define TB_IO_RESULTS_PIECE_H

#include "io/results/layout.h"
#include "io/results/spool.h"

typedef enum { TB_OK, TB_EXPECTATION_FALSE, TB_FAILED } tb_status;

typedef struct {
    int64_t variant;
    double time;
    int32_t body_a, body_b;
    double impulse, friction_impulse, speed;
    tb_vec3 point, normal, local_point;
} tb_impact_row;

typedef struct {
    int64_t variant;
    double time, value;
    int32_t kind, body, other, by;
    tb_vec3 point;
} tb_event_row;

typedef struct {
    int64_t variant;
    double time;
    char text[TB_LINE_BYTES];
} tb_print_row;

typedef enum { TB_IMPACT_ROWS, TB_EVENT_ROWS, TB_PRINT_ROWS, TB_ROW_KINDS } tb_row_kind;

// One variant's rows of one table: those that have been spooled, then the latest.
typedef struct {
    TB_ARRAY(tb_spooled) parts;
    TB_ARRAY(unsigned char) latest;
} tb_rows;

// Where a chunk lies in the results file. The size is 0 if that is not known.
typedef struct {
    int64_t offset;
    uint32_t size, checksum;
} tb_chunk_place;

typedef struct {
    const tb_layout *layout;
    long first; // its place among the variants that are run
    int count;
    int64_t *variants;
    uint64_t *hashes;
    int8_t *statuses;
    tb_text *messages;           // why a status is not ok
    tb_text warning;             // for the user, about any of its variants
    double *values;              // dataset by dataset; see tb_piece_values
    double *figures;             // for each variant, what each of the scene's statistics takes from it
    long dropped_rows;           // of the recording, which came after their variant's end
    TB_ARRAY(tb_spooled) chunks; // slab by slab, one for each series
    tb_rows (*rows)[TB_ROW_KINDS];
    tb_spool spool;
    TB_ARRAY(tb_chunk_place) places; // of the chunks, once they are written
    bool journaled;
} tb_piece;

tb_piece *tb_piece_create(const tb_layout *layout, const char *spool_folder);
void tb_piece_free(tb_piece *piece);

// Empties it, for `count` variants from `first` on.
void tb_piece_reset(tb_piece *piece, long first, int count);

// One variant's numbers in one of layout->values. The next variant's follow them.
static inline double *tb_piece_values(const tb_piece *piece, int dataset, int member) {
    const tb_dataset *values = &piece->layout->values.items[dataset];
    return piece->values + values->offset * (size_t)piece->layout->piece_size +
           (size_t)member * (size_t)values->width;
}

void tb_piece_add_row(tb_piece *piece, int member, tb_row_kind kind, const void *row, size_t size);

#endif
