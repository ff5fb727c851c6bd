#include "io/results/piece.h"

#include <string.h>

tb_piece *tb_piece_create(const tb_layout *layout, const char *spool_folder) {
    size_t size = (size_t)layout->piece_size;
    tb_piece *piece = tb_allocate(1, sizeof *piece);
    *piece = (tb_piece){
        .layout = layout,
        .variants = tb_allocate(size, sizeof *piece->variants),
        .hashes = tb_allocate(size, sizeof *piece->hashes),
        .statuses = tb_allocate(size, sizeof *piece->statuses),
        .messages = tb_allocate(size, sizeof *piece->messages),
        .values = tb_allocate(size * layout->value_count, sizeof(double)),
        .figures = tb_allocate(size * (size_t)layout->scene->measures.statistics.count, sizeof(double)),
        .rows = tb_allocate(size, sizeof *piece->rows),
        .spool.folder = spool_folder,
    };
    return piece;
}

void tb_piece_free(tb_piece *piece) {
    if (!piece)
        return;
    for (int i = 0; i < piece->layout->piece_size; i++) {
        free(piece->messages[i].items);
        for (int kind = 0; kind < TB_ROW_KINDS; kind++) {
            free(piece->rows[i][kind].parts.items);
            free(piece->rows[i][kind].latest.items);
        }
    }
    void *arrays[] = {piece->variants,     piece->hashes,        piece->statuses, piece->messages,
                      piece->values,       piece->warning.items, piece->figures,  piece->chunks.items,
                      piece->places.items, piece->rows};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
    tb_spool_free(&piece->spool);
    free(piece);
}

void tb_piece_reset(tb_piece *piece, long first, int count) {
    piece->first = first;
    piece->count = count;
    piece->dropped_rows = piece->chunks.count = piece->warning.count = piece->places.count = 0;
    piece->journaled = false;
    for (int i = 0; i < count; i++) {
        piece->messages[i].count = 0;
        for (int kind = 0; kind < TB_ROW_KINDS; kind++)
            piece->rows[i][kind].parts.count = piece->rows[i][kind].latest.count = 0;
    }
    tb_spool_clear(&piece->spool);
}

void tb_piece_add_row(tb_piece *piece, int member, tb_row_kind kind, const void *row, size_t size) {
    enum { SPOOLED_AT = 32 << 10 };
    tb_rows *rows = &piece->rows[member][kind];
    int used = rows->latest.count;
    TB_RESIZE(rows->latest, used + (int)size);
    memcpy(rows->latest.items + used, row, size);
    if (rows->latest.count >= SPOOLED_AT) {
        TB_PUSH(rows->parts, tb_spool_add(&piece->spool, rows->latest.items, (size_t)rows->latest.count));
        rows->latest.count = 0;
    }
}
