#include "io/results/shard.h"

#include "io/results/chunk.h"
#include "io/results/reader.h"
#include "io/results/row_formats.h"
#include "io/results/text_heap.h"
#include "io/results/writer.h"

#include <string.h>

enum { ROWS_AT_ONCE = 4096 };

// Goes once through a table, whose rows are in the order of their variants.
typedef struct {
    const tb_row_format *format; // NULL for a table that is not recorded
    hid_t *columns;
    hsize_t rows, read;
    size_t next, held; // in the buffer
    unsigned char *buffer;
    tb_arena texts;
} cursor;

typedef struct {
    tb_results *results;
    long next;         // its first variant that no piece has yet
    int member, count; // where its variants lie in the present piece
    hid_t hash, figures, *values, *series;
    cursor tables[TB_ROW_KINDS], failures;
    bool damaged;
} shard;

struct tb_shard_reader {
    const tb_layout *layout;
    tb_texts paths;
    int opened;
    TB_ARRAY(shard *) open;
    TB_ARRAY(unsigned char) chunk;
    tb_encoder encoder;
};

// Reads a block of a dataset that spans all axes but the first two, of which `samples` of 0 spans the second
// too. In memory, each of the `rows` takes `stride` items, of which `items` are filled.
typedef struct {
    hsize_t row, rows, sample, samples, items, stride;
} block;

static void read_block(shard *s, hid_t dataset, hid_t type, block b, void *into) {
    hsize_t start[H5S_MAX_RANK] = {b.row, b.sample}, lengths[H5S_MAX_RANK] = {0}, size = b.rows * b.stride;
    hid_t in_file = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_dims(in_file, lengths, NULL);
    hsize_t whole[H5S_MAX_RANK];
    lengths[0] = b.rows;
    lengths[1] = b.samples ? b.samples : lengths[1];
    memcpy(whole, lengths, sizeof whole);
    whole[1] = b.samples ? b.samples * b.stride / b.items : whole[1];
    hid_t in_memory =
        rank > 0 ? H5Screate_simple(rank, whole, NULL) : H5I_INVALID_HID; // alike shapes copy fast
    s->damaged |=
        rank < 1 || H5Sget_simple_extent_npoints(in_memory) != (hssize_t)size ||
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, lengths, NULL) < 0 ||
        H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, (hsize_t[H5S_MAX_RANK]){0}, NULL, lengths, NULL) < 0 ||
        H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, into) < 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

static hid_t open_dataset(shard *s, const char *group, const char *name, size_t cache_bytes) {
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 101, cache_bytes + (128 << 10), 1);
    hid_t dataset = H5Dopen2(
        s->results->file,
        tb_format(&s->results->arena, "%s/%s", group, tb_link_name(&s->results->arena, name)), access);
    H5Pclose(access);
    s->damaged |= dataset < 0;
    return dataset;
}

static cursor open_table(shard *s, const tb_row_format *format) {
    tb_arena *arena = &s->results->arena;
    cursor c = {.format = format,
                .columns = tb_arena_take(arena, (size_t)format->column_count, sizeof(hid_t)),
                .buffer = tb_arena_take(arena, ROWS_AT_ONCE, format->row_size)};
    for (int i = 0; i < format->column_count; i++)
        c.columns[i] = H5Dopen2(
            s->results->file, tb_format(arena, "%s/%s", format->group, format->columns[i].name), H5P_DEFAULT);
    hid_t space = H5Dget_space(c.columns[0]);
    hssize_t rows = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    s->damaged |= space < 0 || rows < 0;
    c.rows = rows > 0 ? (hsize_t)rows : 0;
    return c;
}

static void refill(shard *s, cursor *c) {
    const tb_row_format *format = c->format;
    c->next = 0;
    c->held = c->rows - c->read < ROWS_AT_ONCE ? c->rows - c->read : ROWS_AT_ONCE;
    tb_arena_free(&c->texts);
    c->texts = (tb_arena){0};
    tb_hdf types = {.text_type = tb_hdf_text_type()};
    for (int i = 0; i < format->column_count && !s->damaged; i++) {
        const tb_row_column *column = &format->columns[i];
        size_t size = tb_column_size(column->type), items = column->type == TB_VECTOR_COLUMN ? 3 : 1;
        s->damaged = !tb_texts_are_sound(c->columns[i], c->read, c->held);
        void *cells = tb_allocate(c->held, size);
        read_block(s, c->columns[i], tb_column_type(&types, column->type),
                   (block){.row = c->read, .rows = c->held, .items = items, .stride = items}, cells);
        for (size_t row = 0; row < c->held && !s->damaged; row++) {
            if (column->type >= TB_TEXT_COLUMN) {
                char *owned = ((char **)cells)[row];
                ((char **)cells)[row] = tb_format(&c->texts, "%s", owned ? owned : "");
                H5free_memory(owned);
            }
            char *cell = (char *)c->buffer + row * format->row_size + column->offset;
            if (column->type == TB_LINE_COLUMN)
                snprintf(cell, TB_LINE_BYTES, "%s", ((char **)cells)[row]);
            else
                memcpy(cell, (char *)cells + row * size, size);
        }
        free(cells);
    }
    H5Tclose(types.text_type);
    c->read += c->held;
}

// The variant's next row, or NULL. Every kind of row begins with its variant.
static const void *next_row(shard *s, cursor *c, int64_t variant) {
    if (c->next == c->held && c->read < c->rows)
        refill(s, c);
    if (c->next == c->held || s->damaged ||
        memcmp(c->buffer + c->next * c->format->row_size, &variant, sizeof variant) != 0)
        return NULL;
    return c->buffer + c->next++ * c->format->row_size;
}

static shard *open_shard(const tb_layout *layout, const char *path, tb_problems *problems) {
    tb_results *results = tb_open_results(path, problems);
    if (!results)
        return NULL;
    shard *s = tb_allocate(1, sizeof *s);
    s->results = results;
    s->hash = open_dataset(s, "", "hash", 0);
    if (layout->scene->measures.statistics.count)
        s->figures = open_dataset(s, "shard", "figures", 0);
    s->values = tb_arena_take(&results->arena, (size_t)layout->values.count, sizeof(hid_t));
    for (int i = 0; i < layout->values.count; i++)
        s->values[i] = open_dataset(s, layout->values.items[i].group, layout->values.items[i].name, 0);
    s->series = tb_arena_take(&results->arena, (size_t)layout->series.count, sizeof(hid_t));
    for (int i = 0; i < layout->series.count; i++) {
        const tb_dataset *series = &layout->series.items[i];
        s->series[i] = open_dataset(s, series->group, series->name, 3 * tb_chunk_bytes(layout, series));
    }
    if (layout->scene->recording.impacts)
        s->tables[TB_IMPACT_ROWS] = open_table(s, &TB_IMPACT_FORMAT);
    s->tables[TB_EVENT_ROWS] = open_table(s, &TB_EVENT_FORMAT);
    if (tb_may_print(layout->scene))
        s->tables[TB_PRINT_ROWS] = open_table(s, &TB_PRINT_FORMAT);
    s->failures = open_table(s, &TB_FAILURE_FORMAT);
    return s;
}

static void close_shard(shard *s) {
    for (int kind = 0; kind < TB_ROW_KINDS; kind++)
        tb_arena_free(&s->tables[kind].texts);
    tb_arena_free(&s->failures.texts);
    tb_close_results(s->results);
    free(s);
}

static void read_columns(shard *s, hid_t dataset, hid_t type, int width, void *into) {
    if (width)
        read_block(s, dataset, type,
                   (block){.row = (hsize_t)s->next,
                           .rows = (hsize_t)s->count,
                           .items = (hsize_t)width,
                           .stride = (hsize_t)width},
                   into);
}

static void read_variants(shard *s, tb_piece *piece) {
    const tb_layout *layout = piece->layout;
    const tb_results_column *columns = s->results->columns.items;
    int at = s->member, statistics = layout->scene->measures.statistics.count;
    read_columns(s, columns[0].dataset, H5T_NATIVE_INT64, 1, piece->variants + at);
    read_columns(s, columns[1].dataset, H5T_NATIVE_INT8, 1, piece->statuses + at);
    read_columns(s, s->hash, H5T_NATIVE_UINT64, 1, piece->hashes + at);
    read_columns(s, s->figures, H5T_NATIVE_DOUBLE, statistics, piece->figures + (ptrdiff_t)at * statistics);
    for (int i = 0; i < layout->values.count; i++)
        read_columns(s, s->values[i], H5T_NATIVE_DOUBLE, layout->values.items[i].width,
                     tb_piece_values(piece, i, at));
    for (int member = at; member < at + s->count && !s->damaged; member++) {
        int64_t variant = piece->variants[member];
        for (int kind = 0; kind < TB_ROW_KINDS; kind++)
            for (const void *row = NULL; (row = next_row(s, &s->tables[kind], variant));)
                tb_piece_add_row(piece, member, kind, row, s->tables[kind].format->row_size);
        const tb_failure_row *failure = next_row(s, &s->failures, variant);
        if (failure)
            tb_appendf(&piece->messages[member], "%s", failure->message);
        s->damaged |= piece->statuses[member] < TB_OK || piece->statuses[member] > TB_FAILED ||
                      (piece->statuses[member] != TB_OK) != (failure != NULL);
    }
    if (s->next == 0) {
        tb_arena *arena = &s->results->arena;
        piece->dropped_rows += strtol(tb_results_note(arena, s->results, "shard", "dropped_rows"), NULL, 10);
        if (!piece->warning.count)
            tb_appendf(&piece->warning, "%s", tb_results_note(arena, s->results, "shard", "warning"));
    }
}

// What lies past the last variant or the last sample is NaN, as the sampler leaves it.
static void read_chunk(tb_shard_reader *r, tb_piece *piece, int index, long first_sample) {
    const tb_layout *layout = r->layout;
    const tb_dataset *series = &layout->series.items[index];
    size_t size = tb_chunk_bytes(layout, series), number_size = tb_number_size(series),
           width = (size_t)series->width;
    long left = layout->scene->recording.samples - first_sample,
         samples = left < layout->slab_samples ? left : layout->slab_samples;
    TB_RESERVE(r->chunk, (long)size + TB_CHECKSUM_BYTES);
    if (samples < layout->slab_samples || piece->count < layout->piece_size)
        for (size_t at = 0; at < size; at += number_size)
            memcpy(r->chunk.items + at, series->single ? (void *)&(float){NAN} : (void *)&(double){NAN},
                   number_size);
    for (int i = 0; i < r->open.count && width; i++) {
        shard *s = r->open.items[i];
        size_t stride = (size_t)layout->slab_samples * width;
        if (s->count)
            read_block(s, s->series[index], series->single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
                       (block){(hsize_t)s->next, (hsize_t)s->count, (hsize_t)first_sample, (hsize_t)samples,
                               (size_t)samples * width, stride},
                       r->chunk.items + (size_t)s->member * stride * number_size);
    }
    const void *chunk =
        tb_encode_chunk(&r->encoder, r->chunk.items, &size, number_size, layout->scene->recording.compress);
    TB_PUSH(piece->chunks, tb_spool_add(&piece->spool, chunk, size));
}

// Closes the shards that are used up. Returns false after an error.
static bool move_on(tb_shard_reader *r, tb_problems *problems) {
    int kept = 0, errors = problems->errors;
    for (int i = 0; i < r->open.count; i++) {
        shard *s = r->open.items[i];
        if (s->damaged)
            tb_error(problems, TB_NOWHERE, "'%s' is damaged; run that shard again", s->results->path);
        s->next += s->count;
        if (s->next < s->results->variants)
            r->open.items[kept++] = s;
        else
            close_shard(s);
    }
    r->open.count = kept;
    return problems->errors == errors;
}

bool tb_read_piece(tb_shard_reader *r, tb_piece *piece, tb_problems *problems) {
    for (int member = 0, i = 0; member < piece->count; i++) {
        if (i == r->open.count) {
            if (r->opened == r->paths.count)
                return tb_error(problems, TB_NOWHERE, "the shards hold too few variants");
            shard *opened = open_shard(r->layout, r->paths.items[r->opened++], problems);
            if (!opened)
                return false;
            TB_PUSH(r->open, opened);
        }
        shard *s = r->open.items[i];
        long left = s->results->variants - s->next;
        s->member = member;
        s->count = left < piece->count - member ? (int)left : piece->count - member;
        member += s->count;
        if (s->count)
            read_variants(s, piece);
    }
    for (long sample = 0; r->layout->series.count && sample < r->layout->scene->recording.samples;
         sample += r->layout->slab_samples)
        for (int i = 0; i < r->layout->series.count; i++)
            read_chunk(r, piece, i, sample);
    return move_on(r, problems);
}

tb_shard_reader *tb_shard_reader_create(const tb_layout *layout, tb_texts paths) {
    tb_shard_reader *reader = tb_allocate(1, sizeof *reader);
    *reader = (tb_shard_reader){.layout = layout, .paths = paths};
    return reader;
}

void tb_shard_reader_free(tb_shard_reader *reader) {
    for (int i = 0; i < reader->open.count; i++)
        close_shard(reader->open.items[i]);
    free(reader->open.items);
    free(reader->chunk.items);
    tb_encoder_free(&reader->encoder);
    free(reader);
}
