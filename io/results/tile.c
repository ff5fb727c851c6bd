#include "io/results/tile.h"

#include "io/results/chunk.h"
#include "sim/base/random.h"

#include "io/results/text_heap.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_TILE_BYTES = 1 << 16, MOST_TILE_BYTES = 32 << 20 };

static hid_t number_type(const tb_array *array) {
    return array->type == TB_FLOAT_CELLS  ? H5T_NATIVE_FLOAT
           : array->type == TB_HASH_CELLS ? H5T_NATIVE_UINT64
                                          : H5T_NATIVE_DOUBLE;
}

static size_t tile_bytes(const tb_array *array) {
    return (size_t)(array->tile_rows * array->tile_samples * array->width) * tb_cell_size(array);
}

static long clamp(long value, long most) {
    return value < 1 || most < 1 ? 1 : value < most ? value : most;
}

void tb_plan_tile(tb_arena *arena, tb_array *array, hid_t dataset) {
    array->tile = tb_arena_copy(arena, &(struct tb_tile){.dataset = dataset}, 1, sizeof *array->tile);
    hsize_t chunk[H5S_MAX_RANK];
    hid_t creation = H5Dget_create_plist(dataset), type = H5Dget_type(dataset);
    bool chunked = H5Pget_layout(creation) == H5D_CHUNKED && H5Pget_chunk(creation, H5S_MAX_RANK, chunk) > 0;
    for (int i = 0; chunked && i < array->inner_count; i++)
        chunked = chunk[1 + array->over_time + i] == (hsize_t)array->inner[i].length;
    if (chunked) {
        array->tile_rows = (long)chunk[0];
        array->tile_samples = array->over_time ? (long)chunk[1] : 1;
    }
    if (!chunked || tile_bytes(array) > MOST_TILE_BYTES) {
        long samples = USUAL_TILE_BYTES / (long)sizeof(double) / clamp(array->width, array->width);
        array->tile_samples = clamp(samples, array->samples);
        array->tile_rows = clamp(samples / array->tile_samples, array->rows);
    } else {
        array->tile->raw =
            H5Pget_nfilters(creation) == 1 && H5Tequal(type, number_type(array)) > 0 &&
            H5Pget_filter2(creation, 0, NULL, NULL, NULL, 0, NULL, NULL) == H5Z_FILTER_FLETCHER32;
    }
    H5Tclose(type);
    H5Pclose(creation);
}

// This spares the library's copy, and its checksum, which is several times slower than ours.
static bool read_raw(const tb_array *array, const hsize_t *start) {
    const struct tb_tile *tile = array->tile;
    size_t size = tile_bytes(array);
    hsize_t stored = 0;
    uint32_t skipped_filters = 0, checksum = 0;
    if (H5Dget_chunk_storage_size(tile->dataset, start, &stored) < 0 || stored != size + TB_CHECKSUM_BYTES ||
        H5Dread_chunk(tile->dataset, H5P_DEFAULT, start, &skipped_filters, tile->cells) < 0)
        return false;
    memcpy(&checksum, tile->cells + size, sizeof checksum);
    return checksum == tb_fletcher32(tile->cells, size);
}

static bool read_cooked(const tb_array *array, const hsize_t *start, hid_t type) {
    const struct tb_tile *tile = array->tile;
    hsize_t lengths[H5S_MAX_RANK], room[H5S_MAX_RANK], origin[H5S_MAX_RANK] = {0};
    hid_t in_file = H5Dget_space(tile->dataset);
    int rank = H5Sget_simple_extent_dims(in_file, lengths, NULL);
    for (int i = 0; i < rank; i++) {
        room[i] = i == 0                       ? (hsize_t)array->tile_rows
                  : i == 1 && array->over_time ? (hsize_t)array->tile_samples
                                               : lengths[i];
        lengths[i] = lengths[i] - start[i] < room[i] ? lengths[i] - start[i] : room[i];
    }
    hid_t in_memory = rank > 0 ? H5Screate_simple(rank, room, NULL) : H5Screate(H5S_SCALAR);
    bool read =
        (rank < 1 || (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, lengths, NULL) >= 0 &&
                      H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, origin, NULL, lengths, NULL) >= 0)) &&
        tb_texts_are_sound(tile->dataset, rank > 0 ? start[0] : 0, rank > 0 ? lengths[0] : 1) &&
        H5Dread(tile->dataset, type, in_memory, in_file, H5P_DEFAULT, tile->cells) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return read;
}

static bool read_texts(const tb_array *array, const hsize_t *start) {
    struct tb_tile *tile = array->tile;
    char **texts = memset(tile->cells, 0, tile_bytes(array));
    hid_t type = H5Dget_type(tile->dataset);
    bool read = read_cooked(array, start, type);
    H5Tclose(type);
    tb_arena_free(&tile->texts);
    tile->texts = (tb_arena){0};
    for (size_t i = 0; read && i < tile_bytes(array) / sizeof *texts; i++) {
        char *owned = texts[i];
        texts[i] = owned ? tb_arena_text(&tile->texts, owned, strlen(owned)) : NULL;
        H5free_memory(owned);
    }
    return read;
}

static void load_tile(tb_arrays *arrays, tb_array *array, long row, long sample) {
    struct tb_tile *tile = array->tile;
    tile->cells = tile->cells ? tile->cells : tb_allocate(tile_bytes(array) + TB_CHECKSUM_BYTES, 1);
    tile->row = row - row % array->tile_rows;
    tile->sample = sample - sample % array->tile_samples;
    hsize_t start[H5S_MAX_RANK] = {(hsize_t)tile->row, (hsize_t)tile->sample};
    if (array->type == TB_TEXT_CELLS
            ? read_texts(array, start)
            : (tile->raw && read_raw(array, start)) || read_cooked(array, start, number_type(array)))
        return;
    memset(tile->cells, 0, tile_bytes(array));
    arrays->broken = arrays->broken ? arrays->broken : array;
}

const void *tb_array_cells(tb_arrays *arrays, tb_array *array, long row, long sample) {
    const struct tb_tile *tile = array->tile;
    if (!tile->cells || row < tile->row || row >= tile->row + array->tile_rows || sample < tile->sample ||
        sample >= tile->sample + array->tile_samples)
        load_tile(arrays, array, row, sample);
    long place = (row - tile->row) * array->tile_samples + sample - tile->sample;
    return tile->cells + (size_t)(place * array->width) * tb_cell_size(array);
}

void tb_rest_array(tb_array *array) {
    free(array->tile->cells);
    tb_arena_free(&array->tile->texts);
    array->tile->cells = NULL;
    array->tile->texts = (tb_arena){0};
}

static const char *text_at(const void *cells, long element) {
    const char *text = ((const char *const *)cells)[element];
    return text ? text : "";
}

double tb_cell_value(const tb_array *array, const void *cells, long element) {
    switch (array->type) {
    case TB_FLOAT_CELLS:
        return ((const float *)cells)[element];
    case TB_DOUBLE_CELLS:
        return ((const double *)cells)[element];
    case TB_HASH_CELLS:
        return (double)(tb_mix(((const uint64_t *)cells)[element], 0) >> 11);
    default:
        return (double)(tb_mix_text(0, text_at(cells, element)) >> 11);
    }
}

const char *tb_cell_text(tb_arena *arena, const tb_array *array, const void *cells, long element) {
    switch (array->type) {
    case TB_FLOAT_CELLS:
        return tb_format(arena, "%.9g", tb_cell_value(array, cells, element));
    case TB_DOUBLE_CELLS:
        return tb_format(arena, "%s", tb_exact_number(tb_cell_value(array, cells, element)).text);
    case TB_HASH_CELLS:
        return tb_format(arena, "%016" PRIx64, ((const uint64_t *)cells)[element]);
    default:
        return tb_format(arena, "%s", text_at(cells, element));
    }
}

double tb_row_value(tb_arrays *arrays, tb_array *array, long row) {
    return tb_cell_value(array, tb_array_cells(arrays, array, row, 0), 0);
}

// It gallops out from the guess, so that a reader who goes in order stays within a tile.
long tb_search_rows(tb_arrays *arrays, tb_array *array, double value, long guess) {
    long low = guess < array->rows ? guess : array->rows, high = low;
    for (long stride = 1; low > 0 && tb_row_value(arrays, array, low - 1) >= value; stride *= 2) {
        high = low - 1;
        low = low > stride ? low - stride : 0;
    }
    for (long stride = 1; high < array->rows && tb_row_value(arrays, array, high) < value; stride *= 2) {
        low = high + 1;
        high = high + stride < array->rows ? high + stride : array->rows;
    }
    while (low < high) {
        long middle = low + (high - low) / 2;
        if (tb_row_value(arrays, array, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
