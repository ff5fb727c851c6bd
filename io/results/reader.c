#include "io/results/reader.h"

#include "io/results/attribute.h"
#include "io/results/layout.h"
#include "io/results/text_heap.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *tb_results_note(tb_arena *arena, const tb_results *results, const char *group, const char *name) {
    hid_t object = H5Gopen2(results->file, group, H5P_DEFAULT);
    const char *text = tb_text_attribute(arena, object, name);
    H5Gclose(object);
    return text;
}

tb_names tb_false_overall(tb_arena *arena, const tb_results *results) {
    tb_names texts = {0};
    for (const char *rest = tb_results_note(arena, results, "overall", TB_FALSE_EXPECTATIONS); *rest;) {
        size_t length = strcspn(rest, "\n");
        tb_add_name(arena, &texts, tb_arena_text(arena, rest, length));
        rest += length + strspn(rest + length, "\n");
    }
    return texts;
}

static hid_t open_file(const char *path) {
    tb_hdf_start();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
#if H5_VERSION_GE(1, 10, 7) // results are never changed in place
    H5Pset_file_locking(access, false, true);
#endif
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

// The rank, or -1 if it is above two.
static int shape_of(hid_t dataset, hsize_t lengths[2]) {
    hid_t space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    rank = rank > 2 ? -1 : H5Sget_simple_extent_dims(space, lengths, NULL);
    H5Sclose(space);
    return rank;
}

static bool add_columns(tb_results *results, hid_t group, const char *name, bool is_metric) {
    enum { MOST_COMPONENTS = 100000 };
    hsize_t lengths[2] = {0};
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    bool is_text = H5Tget_class(type) == H5T_STRING;
    H5Tclose(type);
    int rank = shape_of(dataset, lengths);
    if (results->columns.count == 0)
        results->variants = lengths[0] <= TB_MOST_VARIANTS ? (long)lengths[0] : 0;
    if (rank < 1 || lengths[0] != (hsize_t)results->variants || lengths[1] > MOST_COMPONENTS)
        return false;
    for (int i = 0; i < (rank == 1 ? 1 : (int)lengths[1]); i++) {
        const char *label = rank == 1         ? name
                            : lengths[1] <= 4 ? tb_format(&results->arena, "%s.%c", name, "xyzw"[i])
                                              : tb_format(&results->arena, "%s.%d", name, i);
        TB_ARENA_PUSH(&results->arena, results->columns,
                      (tb_results_column){label, tb_text_attribute(&results->arena, dataset, "units"),
                                          is_text, is_metric, dataset, rank == 1 ? -1 : i});
    }
    return true;
}

static bool add_member(tb_results *results, hid_t group, const char *group_name, const char *name) {
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    bool is_axis = H5DSis_scale(dataset) > 0, added = true;
    if (tb_equal(group_name, "overall")) {
        tb_overall_figure figure = {name, tb_text_attribute(&results->arena, dataset, "units"), 0};
        added = shape_of(dataset, (hsize_t[2]){0}) == 0 &&
                H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &figure.value) >= 0;
        TB_ARENA_PUSH(&results->arena, results->overall, figure);
    } else if (!is_axis) {
        added = add_columns(results, group, name, tb_equal(group_name, "metrics"));
    }
    H5Dclose(dataset);
    return added;
}

// In the order in which they were made, or by name if another tool has rewritten the file without that.
static bool add_group(tb_results *results, const char *name) {
    hid_t group = H5Gopen2(results->file, name, H5P_DEFAULT);
    H5G_info_t info;
    bool read = H5Gget_info(group, &info) >= 0;
    H5_index_t order =
        H5Lget_name_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, 0, NULL, 0, H5P_DEFAULT) < 0
            ? H5_INDEX_NAME
            : H5_INDEX_CRT_ORDER;
    for (hsize_t i = 0; read && i < info.nlinks; i++) {
        ssize_t length = H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, i, NULL, 0, H5P_DEFAULT);
        char *member = tb_arena_take(&results->arena, length > 0 ? (size_t)length + 1 : 1, 1);
        read = length > 0 &&
               H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, i, member, (size_t)length + 1,
                                  H5P_DEFAULT) > 0 &&
               add_member(results, group, name, member);
    }
    H5Gclose(group);
    return read;
}

static bool open_checked(tb_results *results, tb_problems *problems) {
    const char *path = results->path;
    struct stat status;
    int version = 0;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return tb_error(problems, TB_NOWHERE, "cannot read '%s': %s", path, strerror(errno));
    if (S_ISREG(status.st_mode))
        results->file = open_file(path);
    if (results->file < 0 ? S_ISREG(status.st_mode) && H5Fis_hdf5(path) > 0
                          : H5Aexists(results->file, "tumble_version") > 0 &&
                                !*tb_text_attribute(&results->arena, results->file, "tumble_version"))
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged or truncated", path);
    if (results->file < 0 ||
        !tb_equal(tb_text_attribute(&results->arena, results->file, "format"), TB_RESULTS_FORMAT))
        return tb_error(problems, TB_NOWHERE,
                        "'%s' is not a tumble results file; 'tumble run SCENE' writes one", path);
    if (tb_read_attribute(results->file, "format_version", H5T_NATIVE_INT, &version) &&
        version > TB_RESULTS_VERSION)
        return tb_error(problems, TB_NOWHERE,
                        "'%s' has format version %d, which needs a newer tumble than this one", path,
                        version);
    bool whole = version > 0 && add_columns(results, results->file, "variant", false) &&
                 add_columns(results, results->file, "status", false) && add_group(results, "parameters") &&
                 add_group(results, "metrics") && add_group(results, "overall");
    return whole ||
           tb_error(problems, TB_NOWHERE, "'%s' is damaged: part of its table of variants is missing", path);
}

tb_results *tb_open_results(const char *path, tb_problems *problems) {
    tb_results *results = tb_allocate(1, sizeof *results);
    results->path = tb_format(&results->arena, "%s", path);
    results->file = H5I_INVALID_HID;
    if (open_checked(results, problems))
        return results;
    tb_close_results(results);
    return NULL;
}

void tb_close_results(tb_results *results) {
    if (!results)
        return;
    if (results->file >= 0)
        H5Fclose(results->file);
    tb_arena_free(&results->arena);
    free(results);
}

static bool read_rows(const tb_results *results, int index, long first, long count, hid_t type, void *values,
                      tb_problems *problems) {
    const tb_results_column *column = &results->columns.items[index];
    hsize_t start[2] = {(hsize_t)first, (hsize_t)column->component}, lengths[2] = {(hsize_t)count, 1};
    hid_t in_file = H5Dget_space(column->dataset), in_memory = H5Screate_simple(1, lengths, NULL);
    bool read = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, lengths, NULL) >= 0 &&
                H5Dread(column->dataset, type, in_memory, in_file, H5P_DEFAULT, values) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return read || tb_error(problems, TB_NOWHERE, "'%s' is damaged: '%s' cannot be read", results->path,
                            column->name);
}

bool tb_read_numbers(const tb_results *results, int column, long first, long count, double *numbers,
                     tb_problems *problems) {
    return read_rows(results, column, first, count, H5T_NATIVE_DOUBLE, numbers, problems);
}

bool tb_read_texts(const tb_results *results, int column, long first, long count, const char **texts,
                   tb_arena *arena, tb_problems *problems) {
    char **owned = tb_allocate((size_t)count, sizeof *owned);
    hid_t type = tb_hdf_text_type();
    const tb_results_column *named = &results->columns.items[column];
    bool read = tb_texts_are_sound(named->dataset, (hsize_t)first, (hsize_t)count)
                    ? read_rows(results, column, first, count, type, owned, problems)
                    : tb_error(problems, TB_NOWHERE, "'%s' is damaged: '%s' cannot be read", results->path,
                               named->name);
    for (long i = 0; read && i < count; i++) {
        texts[i] = owned[i] ? tb_arena_text(arena, owned[i], strlen(owned[i])) : "";
        H5free_memory(owned[i]);
    }
    H5Tclose(type);
    free(owned);
    return read;
}

tb_file_kind tb_identify_file(const char *path) {
    tb_problems unheard = {0};
    tb_results *results = tb_open_results(path, &unheard);
    long in_sweep = 0;
    tb_file_kind kind = !results ? TB_NOT_RESULTS
                        : tb_read_attribute(results->file, "sweep_variants", H5T_NATIVE_LONG, &in_sweep) &&
                                results->variants < in_sweep
                            ? TB_PART_OF_A_SWEEP
                            : TB_WHOLE_SWEEP_RESULTS;
    tb_close_results(results);
    tb_problems_free(&unheard);
    return kind;
}
