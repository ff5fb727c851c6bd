#include "io/results/piece_record.h"

#include "io/results/chunk.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK = 256 << 10 };

uint64_t tb_record_digest(const void *bytes, size_t size, uint64_t seed) {
    return XXH64(bytes, size, seed);
}

int tb_write_at(int descriptor, const void *bytes, size_t size, int64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t more = pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (more <= 0)
            return more ? errno : ENOSPC;
        done += (size_t)more;
    }
    return 0;
}

bool tb_read_at(int descriptor, void *bytes, size_t size, int64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t more = pread(descriptor, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (more <= 0)
            return false;
        done += (size_t)more;
    }
    return true;
}

// One description of the format serves both ways: each pass_ function moves a field in or out.
typedef struct {
    bool reading;
    int journal, results;
    int64_t at, end; // of the next block, and of the record that is read
    unsigned char *block;
    size_t used, filled;
    uint64_t digest;
    bool refers;
    int error;
    tb_text scratch;
} stream;

static void turn_block(stream *s) {
    if (s->reading) {
        s->filled = s->end - s->at < BLOCK ? (size_t)(s->end - s->at) : BLOCK;
        s->error = s->filled && tb_read_at(s->journal, s->block, s->filled, s->at) ? 0 : EIO;
    } else {
        s->error = tb_write_at(s->journal, s->block, s->used, s->at);
    }
    size_t size = s->reading ? s->filled : s->used;
    s->digest = s->error ? 0 : tb_record_digest(s->block, size, s->digest);
    s->at += (int64_t)size;
    s->used = 0;
}

static void pass(stream *s, void *field, size_t size) {
    for (unsigned char *bytes = field; size && !s->error;) {
        size_t part = s->filled - s->used < size ? s->filled - s->used : size;
        if (!part) {
            turn_block(s);
            continue;
        }
        memcpy(s->reading ? bytes : s->block + s->used, s->reading ? s->block + s->used : bytes, part);
        s->used += part;
        bytes += part;
        size -= part;
    }
}

// A count of things that each take at least a byte, which bounds what a damaged record can ask for.
static int pass_count(stream *s, int count) {
    pass(s, &count, sizeof count);
    if (s->reading &&
        (count < 0 || count == INT_MAX || count > s->end - s->at + (int64_t)(s->filled - s->used)))
        s->error = EIO;
    return s->error ? 0 : count;
}

static void pass_text(stream *s, tb_text *text) {
    int length = pass_count(s, text->count);
    if (s->reading && length) {
        TB_RESERVE(*text, length + 1L);
        text->items[text->count = length] = '\0';
    }
    pass(s, text->items, (size_t)length);
}

static void pass_spooled(stream *s, tb_spool *spool, tb_spooled *part) {
    if (s->reading) {
        s->scratch.count = 0;
        pass_text(s, &s->scratch);
        if (s->scratch.count)
            *part = tb_spool_add(spool, s->scratch.items, (size_t)s->scratch.count);
    } else {
        char *bytes = (char *)tb_spool_read(spool, *part);
        pass_text(s, &(tb_text){.items = bytes, .count = bytes ? (int)part->size : 0});
    }
    s->error = s->error ? s->error : spool->error;
}

static void pass_rows(stream *s, tb_spool *spool, tb_rows *rows) {
    int parts = pass_count(s, rows->parts.count), latest = pass_count(s, rows->latest.count);
    if (s->reading) {
        TB_RESIZE(rows->parts, parts);
        TB_RESIZE(rows->latest, latest);
    }
    for (int i = 0; i < parts && !s->error; i++)
        pass_spooled(s, spool, &rows->parts.items[i]);
    pass(s, rows->latest.items, (size_t)latest);
}

static void fetch_chunk(stream *s, tb_piece *piece, int index, tb_chunk_place place) {
    size_t largest = 0;
    for (int i = 0; i < piece->layout->series.count; i++) {
        size_t size = tb_chunk_bytes(piece->layout, &piece->layout->series.items[i]);
        largest = size > largest ? size : largest;
    }
    s->error = EIO;
    if (place.size <= TB_CHECKSUM_BYTES || place.size > 2 * largest + BLOCK)
        return;
    TB_RESERVE(s->scratch, (long)place.size);
    const unsigned char *bytes = (unsigned char *)s->scratch.items;
    size_t covered = place.size - TB_CHECKSUM_BYTES;
    if (!tb_read_at(s->results, s->scratch.items, place.size, place.offset) ||
        memcmp(bytes + covered, &place.checksum, TB_CHECKSUM_BYTES) != 0 ||
        tb_fletcher32(bytes, covered) != place.checksum)
        return;
    piece->chunks.items[index] = tb_spool_add(&piece->spool, bytes, place.size);
    s->error = piece->spool.error;
}

static void pass_chunks(stream *s, tb_piece *piece) {
    int count = pass_count(s, piece->chunks.count);
    if (s->reading)
        TB_RESIZE(piece->chunks, count);
    for (int i = 0; i < count && !s->error; i++) {
        tb_chunk_place place = i < piece->places.count ? piece->places.items[i] : (tb_chunk_place){0};
        pass(s, &place, sizeof place);
        s->refers |= place.size > 0;
        if (!place.size)
            pass_spooled(s, &piece->spool, &piece->chunks.items[i]);
        else if (s->reading && !s->error)
            fetch_chunk(s, piece, i, place);
    }
}

static void pass_piece(stream *s, tb_piece *piece) {
    const tb_layout *layout = piece->layout;
    size_t count = (size_t)piece->count;
    s->block = malloc(BLOCK);
    if (!s->block)
        tb_out_of_memory(BLOCK);
    pass(s, piece->hashes, count * sizeof *piece->hashes);
    pass(s, piece->statuses, count * sizeof *piece->statuses);
    for (int i = 0; i < layout->values.count; i++)
        pass(s, tb_piece_values(piece, i, 0), count * (size_t)layout->values.items[i].width * sizeof(double));
    pass(s, piece->figures, count * (size_t)layout->scene->measures.statistics.count * sizeof(double));
    pass(s, &piece->dropped_rows, sizeof piece->dropped_rows);
    pass_text(s, &piece->warning);
    for (int i = 0; i < piece->count; i++) {
        pass_text(s, &piece->messages[i]);
        for (int kind = 0; kind < TB_ROW_KINDS; kind++)
            pass_rows(s, &piece->spool, &piece->rows[i][kind]);
    }
    pass_chunks(s, piece);
    if (!s->reading && !s->error)
        turn_block(s);
    free(s->block);
    free(s->scratch.items);
}

int tb_write_record(int journal, tb_record *record, tb_piece *piece) {
    stream s = {.journal = journal, .at = record->start, .filled = BLOCK, .digest = record->digest};
    pass_piece(&s, piece);
    *record = (tb_record){record->start, s.at - record->start, s.digest, s.refers};
    return s.error;
}

bool tb_read_record(int journal, int results, const tb_record *record, uint64_t seed, tb_piece *piece) {
    stream s = {.reading = true,
                .journal = journal,
                .results = results,
                .at = record->start,
                .end = record->start + record->size,
                .digest = seed};
    pass_piece(&s, piece);
    return !s.error && s.digest == record->digest;
}
