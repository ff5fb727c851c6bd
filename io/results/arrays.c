// The catalogue of a file's arrays. tile.c reads them.
#include "io/results/arrays.h"

#include "io/results/attribute.h"
#include "io/results/tile.h"

#include <hdf5_hl.h>
#include <string.h>

enum { MOST_WIDTH = 1 << 24, MOST_DEPTH = 3 };

typedef struct {
    tb_arrays *arrays;
    tb_arena *arena;
    const char *group;
    int depth;
} walker;

static herr_t name_scale(hid_t dataset, unsigned axis, hid_t scale, void *name) {
    (void)dataset, (void)axis;
    H5DSget_scale_name(scale, name, sizeof(tb_number_text));
    return 1;
}

// The name of the axis's scale, unless that is netCDF's sentence for an axis without labels.
static const char *axis_name(tb_arena *arena, hid_t dataset, int axis) {
    char name[sizeof(tb_number_text) + 1] = {0};
    if (H5DSget_num_scales(dataset, (unsigned)axis) > 0)
        H5DSiterate_scales(dataset, (unsigned)axis, NULL, name_scale, name);
    return strchr(name, ' ') ? "" : tb_format(arena, "%s", name);
}

static bool set_type(tb_array *array, hid_t dataset) {
    hid_t type = H5Dget_type(dataset);
    H5T_class_t kind = H5Tget_class(type);
    bool is_text = H5Tis_variable_str(type) > 0, is_long = H5Tget_size(type) > sizeof(float);
    array->is_whole = kind == H5T_INTEGER;
    array->type = is_text                                                           ? TB_TEXT_CELLS
                  : array->is_whole && is_long && H5Tget_sign(type) == H5T_SGN_NONE ? TB_HASH_CELLS
                  : array->is_whole || is_long                                      ? TB_DOUBLE_CELLS
                                                                                    : TB_FLOAT_CELLS;
    H5Tclose(type);
    return is_text || kind == H5T_INTEGER || kind == H5T_FLOAT;
}

// A tool that rewrites a dataset may drop its scales, and then its shape must tell.
static bool has_time_axis(const walker *w, hid_t dataset, const hsize_t *lengths) {
    const tb_array *time = tb_find_array(w->arrays, "/time");
    if (H5DSget_num_scales(dataset, 1) > 0)
        return tb_equal(axis_name(w->arena, dataset, 1), "time");
    return time && lengths[1] == (hsize_t)time->rows && !tb_equal(w->group, "final") &&
           !tb_equal(w->group, "parameters");
}

static bool set_shape(const walker *w, tb_array *array, hid_t dataset) {
    hsize_t lengths[H5S_MAX_RANK];
    hid_t space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_dims(space, lengths, NULL);
    H5Sclose(space);
    for (int i = 0; i < rank; i++)
        if (lengths[i] > (hsize_t)1 << 40)
            return false;
    array->over_time = rank > 1 && has_time_axis(w, dataset, lengths);
    array->rows = rank > 0 ? (long)lengths[0] : 1;
    array->samples = array->over_time ? (long)lengths[1] : 1;
    array->width = 1;
    for (int i = 1 + array->over_time; i < rank; i++) {
        if (array->inner_count == TB_MOST_INNER_AXES ||
            (double)array->width * (double)lengths[i] > MOST_WIDTH)
            return false;
        array->inner[array->inner_count++] =
            (tb_array_axis){axis_name(w->arena, dataset, i), (long)lengths[i], NULL};
        array->width *= (long)lengths[i];
    }
    return rank >= 0;
}

static bool add_array(const walker *w, hid_t dataset, const char *name) {
    tb_array *array = tb_arena_take(w->arena, 1, sizeof *array);
    *array = (tb_array){.group = w->group,
                        .name = tb_format(w->arena, "%s", name),
                        .path = tb_format(w->arena, "%s%s/%s", *w->group ? "/" : "", w->group, name),
                        .unit = tb_text_attribute(w->arena, dataset, "units"),
                        .is_axis = H5DSis_scale(dataset) > 0};
    if (!set_type(array, dataset) || !set_shape(w, array, dataset))
        return false;
    tb_plan_tile(w->arena, array, dataset);
    if (tb_add_name(w->arena, &w->arrays->paths, array->path) == w->arrays->list.count)
        TB_ARENA_PUSH(w->arena, w->arrays->list, array);
    return true;
}

static bool walk(walker *w, hid_t group);

// Datasets stay open until the file is closed. Links to other files are not followed.
static herr_t visit(hid_t group, const char *name, const H5L_info_t *info, void *context) {
    walker *w = context;
    if (info->type != H5L_TYPE_HARD || (!*w->group && (tb_equal(name, "scene") || tb_equal(name, "inputs"))))
        return 0;
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET)
        return add_array(w, object, name) ? 0 : -1;
    walker inner = {w->arrays, w->arena, tb_format(w->arena, "%s%s%s", w->group, *w->group ? "/" : "", name),
                    w->depth + 1};
    bool read = object >= 0 &&
                (H5Iget_type(object) != H5I_GROUP || (inner.depth <= MOST_DEPTH && walk(&inner, object)));
    H5Oclose(object);
    return read ? 0 : -1;
}

static bool walk(walker *w, hid_t group) {
    bool tracked =
        H5Lget_name_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, 0, NULL, 0, H5P_DEFAULT) >= 0;
    return H5Literate(group, tracked ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL, visit, w) >= 0;
}

static tb_array *find_beside(const tb_arrays *arrays, const tb_array *array, const char *name) {
    return tb_find_array(arrays, tb_format(&arrays->results->arena, "/%s/%s", array->group, name));
}

static void label_axis(tb_arrays *arrays, const tb_array *array, tb_array_axis *axis) {
    tb_array *scale = find_beside(arrays, array, axis->name);
    if (!scale || scale->type != TB_TEXT_CELLS || scale->rows != axis->length || scale->width != 1)
        return;
    if (!scale->tile->labels) {
        tb_arena *arena = &arrays->results->arena;
        scale->tile->labels = tb_arena_take(arena, (size_t)scale->rows, sizeof(const char *));
        for (long i = 0; i < scale->rows; i++)
            scale->tile->labels[i] = tb_cell_text(arena, scale, tb_array_cells(arrays, scale, i, 0), 0);
        tb_rest_array(scale);
    }
    axis->labels = scale->tile->labels;
}

// Returns whether the array has as many rows and samples as its place in the file calls for.
static bool connect_array(tb_arrays *arrays, tb_array *array) {
    const tb_array *variants = find_beside(arrays, array, "variant"), *time = tb_find_array(arrays, "/time");
    array->in_table =
        variants && !variants->is_axis && !array->is_axis && !tb_equal(array->group, "parameters");
    for (int i = 0; i < array->inner_count; i++)
        label_axis(arrays, array, &array->inner[i]);
    if (array->is_axis || tb_equal(array->group, "overall"))
        return array->width == 1 && !array->over_time;
    if (array->in_table)
        return array->rows == variants->rows && !array->over_time && array->width > 0 && array->width <= 16;
    return array->rows == arrays->results->variants &&
           (!array->over_time || (time && time->width == 1 && array->samples == time->rows));
}

bool tb_open_arrays(tb_arrays *arrays, const char *path, tb_problems *problems) {
    *arrays = (tb_arrays){.results = tb_open_results(path, problems)};
    if (!arrays->results)
        return false;
    tb_arena *arena = &arrays->results->arena;
    arrays->version = tb_text_attribute(arena, arrays->results->file, "tumble_version");
    bool listed = walk(&(walker){arrays, arena, "", 0}, arrays->results->file);
    const tb_array *hash = tb_find_array(arrays, "/hash");
    if (!listed || !hash || hash->type != TB_HASH_CELLS || hash->width != 1 ||
        !tb_find_array(arrays, "/variant") || !tb_find_array(arrays, "/body"))
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged: its datasets are not those of results", path);
    for (int i = 0; i < arrays->list.count; i++)
        if (!connect_array(arrays, arrays->list.items[i]))
            return tb_error(problems, TB_NOWHERE, "'%s' is damaged: '%s' has the wrong shape", path,
                            arrays->list.items[i]->path);
    return tb_arrays_are_sound(arrays, problems);
}

void tb_close_arrays(tb_arrays *arrays) {
    for (int i = 0; i < arrays->list.count; i++)
        tb_rest_array(arrays->list.items[i]);
    tb_close_results(arrays->results);
}

tb_array *tb_find_array(const tb_arrays *arrays, const char *path) {
    int index = tb_find_name(&arrays->paths, path);
    return index < 0 ? NULL : arrays->list.items[index];
}

bool tb_arrays_are_sound(const tb_arrays *arrays, tb_problems *problems) {
    return !arrays->broken ||
           tb_error(problems, TB_NOWHERE, "'%s' is damaged: '%s' cannot be read, or fails its checksum",
                    arrays->results->path, arrays->broken->path);
}
