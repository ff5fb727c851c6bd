#include "io/results/excerpt.h"

#include "io/results/attribute.h"
#include "io/results/text_heap.h"
#include "io/text/inputs.h"

#include <hdf5_hl.h>
#include <string.h>

// A damaged file may claim any size, which must not become an allocation.
#define MOST_VALUES 1e9

static bool describe(hid_t dataset, const char *path, tb_arena *arena, tb_excerpt *excerpt) {
    hsize_t lengths[TB_MOST_AXES] = {1, 1, 1, 1};
    hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    bool usable =
        rank >= 1 && rank <= TB_MOST_AXES && H5Sget_simple_extent_dims(space, lengths, NULL) == rank;
    *excerpt =
        (tb_excerpt){.path = path,
                     .name = tb_base_name(path),
                     .unit = tb_text_attribute(arena, dataset, "units"),
                     .rank = rank,
                     .is_text = H5Tget_class(type) == H5T_STRING,
                     .is_single = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float)};
    for (int i = 0; i < TB_MOST_AXES; i++) {
        usable &= lengths[i] <= (i < 2 ? (hsize_t)1 << 40 : (hsize_t)1 << 24);
        excerpt->lengths[i] = (long)lengths[i];
    }
    H5Tclose(type);
    H5Sclose(space);
    return usable;
}

bool tb_find_excerpt(const tb_results *results, const char *path, tb_arena *arena, tb_excerpt *excerpt) {
    hid_t dataset = H5Dopen2(results->file, path, H5P_DEFAULT);
    bool found = dataset >= 0 && describe(dataset, path, arena, excerpt);
    H5Dclose(dataset);
    if (!found)
        *excerpt = (tb_excerpt){.path = path, .name = tb_base_name(path), .unit = ""};
    return found;
}

typedef struct {
    const tb_results *results;
    const char *group;
    tb_arena *arena;
    tb_excerpts *list;
} listing;

static herr_t list_member(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    const listing *l = context;
    if (link->type != H5L_TYPE_HARD)
        return 0;
    const char *path = tb_format(l->arena, "%s/%s", l->group, name);
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    tb_excerpt excerpt;
    if (H5Iget_type(object) == H5I_GROUP && !strchr(l->group, '/'))
        tb_list_excerpts(l->results, path, l->arena, l->list);
    else if (H5Iget_type(object) == H5I_DATASET && H5DSis_scale(object) <= 0 &&
             describe(object, path, l->arena, &excerpt))
        TB_ARENA_PUSH(l->arena, *l->list, excerpt);
    H5Oclose(object);
    return 0;
}

void tb_list_excerpts(const tb_results *results, const char *group, tb_arena *arena, tb_excerpts *list) {
    listing l = {results, group, arena, list};
    hid_t opened = H5Gopen2(results->file, group, H5P_DEFAULT);
    int before = list->count;
    if (opened >= 0 && H5Literate(opened, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, list_member, &l) < 0) {
        list->count = before; // another tool has rewritten the file without that order
        H5Literate(opened, H5_INDEX_NAME, H5_ITER_INC, NULL, list_member, &l);
    }
    H5Gclose(opened);
}

static bool read_slab(hid_t dataset, int rank, const hsize_t *start, const hsize_t *stride,
                      const hsize_t *counts, hid_t type, void *values) {
    hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(rank, counts, NULL);
    bool read = H5Sget_simple_extent_ndims(in_file) == rank &&
                H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, stride, counts, NULL) >= 0 &&
                tb_texts_are_sound(dataset, start[0],
                                   counts[0] ? (counts[0] - 1) * (stride ? stride[0] : 1) + 1 : 0) &&
                H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return read;
}

static bool damaged(const tb_results *results, const char *path, tb_problems *problems) {
    return tb_error(problems, TB_NOWHERE, "'%s' is damaged: '/%s' cannot be read", results->path, path);
}

bool tb_read_excerpt(const tb_results *results, tb_excerpt *excerpt, tb_window window, tb_arena *arena,
                     tb_problems *problems) {
    hsize_t start[TB_MOST_AXES] = {(hsize_t)window.first, (hsize_t)window.first_sample},
            stride[TB_MOST_AXES] = {1, window.stride ? (hsize_t)window.stride : 1, 1, 1},
            counts[TB_MOST_AXES] = {(hsize_t)window.count,
                                    (hsize_t)(window.samples ? window.samples : excerpt->lengths[1]),
                                    (hsize_t)excerpt->lengths[2], (hsize_t)excerpt->lengths[3]};
    double values = (double)counts[0] * (double)counts[1] * (double)tb_sample_width(excerpt);
    if (values > MOST_VALUES)
        return tb_error(problems, TB_NOWHERE, "'%s': '/%s' is past the limit of %g values at a time",
                        results->path, excerpt->path, MOST_VALUES);
    excerpt->count = (long)values;
    if (!excerpt->count)
        return true;
    void *buffer =
        tb_arena_take(arena, (size_t)excerpt->count, excerpt->is_text ? sizeof(char *) : sizeof(double));
    hid_t dataset = H5Dopen2(results->file, excerpt->path, H5P_DEFAULT), text = tb_hdf_text_type();
    bool read = read_slab(dataset, excerpt->rank, start, stride, counts,
                          excerpt->is_text ? text : H5T_NATIVE_DOUBLE, buffer);
    H5Tclose(text);
    H5Dclose(dataset);
    excerpt->numbers = excerpt->is_text ? NULL : buffer;
    excerpt->texts = excerpt->is_text ? buffer : NULL;
    for (long i = 0; read && excerpt->is_text && i < excerpt->count; i++) {
        char *owned = ((char **)buffer)[i];
        excerpt->texts[i] = owned ? tb_arena_text(arena, owned, strlen(owned)) : "";
        H5free_memory(owned);
    }
    return read || damaged(results, excerpt->path, problems);
}

bool tb_read_axis(const tb_results *results, const char *path, bool is_text, tb_arena *arena,
                  tb_excerpt *axis, tb_problems *problems) {
    return !tb_find_excerpt(results, path, arena, axis) || axis->rank != 1 || axis->is_text != is_text ||
           tb_read_excerpt(results, axis, (tb_window){.count = axis->lengths[0]}, arena, problems);
}

bool tb_read_state_hashes(const tb_results *results, long first, long count, uint64_t *hashes,
                          tb_problems *problems) {
    hid_t dataset = H5Dopen2(results->file, "hash", H5P_DEFAULT);
    bool read = read_slab(dataset, 1, &(hsize_t){(hsize_t)first}, NULL, &(hsize_t){(hsize_t)count},
                          H5T_NATIVE_UINT64, hashes);
    H5Dclose(dataset);
    return read || damaged(results, "hash", problems);
}

// The first row whose value is at least `variant`, or -1 after an error.
static long first_row_from(hid_t dataset, long variant) {
    hid_t space = H5Dget_space(dataset);
    long low = 0, high = (long)H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    if (high < 0)
        return -1;
    while (low < high) {
        long middle = low + (high - low) / 2, value = 0;
        if (!read_slab(dataset, 1, &(hsize_t){(hsize_t)middle}, NULL, &(hsize_t){1}, H5T_NATIVE_LONG, &value))
            return -1;
        *(value < variant ? &low : &high) = middle + (value < variant);
    }
    return low;
}

bool tb_find_variant_rows(const tb_results *results, const char *path, long variant, tb_window *rows,
                          tb_problems *problems) {
    hid_t dataset = H5Dopen2(results->file, path, H5P_DEFAULT);
    long first = first_row_from(dataset, variant), end = first_row_from(dataset, variant + 1);
    H5Dclose(dataset);
    *rows = (tb_window){.first = first, .count = end - first};
    return (first >= 0 && end >= first) || damaged(results, path, problems);
}

long tb_find_variant(const tb_results *results, long variant, tb_problems *problems) {
    tb_window rows;
    bool found =
        tb_find_variant_rows(results, "variant", variant, &rows, problems) &&
        (rows.count || tb_error(problems, TB_NOWHERE, "'%s' has no variant %ld", results->path, variant));
    return found ? rows.first : -1;
}
