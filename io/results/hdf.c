#include "io/results/hdf.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <string.h>

// A checksum cannot cover text of variable length, which lies outside its chunks.
static bool can_checksum(const tb_hdf *hdf, hid_t type) {
    return type != hdf->text_type;
}

void tb_hdf_start(void) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t tb_hdf_check(tb_hdf *hdf, hid_t result) {
    if (result < 0 && !hdf->error)
        hdf->error = errno ? errno : EIO;
    return result;
}

static hid_t keep_open(tb_hdf *hdf, hid_t object) {
    if (tb_hdf_check(hdf, object) >= 0)
        TB_PUSH(hdf->open, object);
    return object;
}

// For making a file, a group or a dataset.
static hid_t creation_list(tb_hdf *hdf, hid_t kind) {
    hid_t list = tb_hdf_check(hdf, H5Pcreate(kind));
    tb_hdf_check(hdf, H5Pset_obj_track_times(list, false));
    if (kind != H5P_DATASET_CREATE)
        tb_hdf_check(hdf, H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    return list;
}

hid_t tb_hdf_text_type(void) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

void tb_hdf_create(tb_hdf *hdf, const char *path) {
    tb_hdf_start();
    *hdf = (tb_hdf){.text_type = tb_hdf_text_type(), .transfer = H5Pcreate(H5P_DATASET_XFER)};
    // The library clears its conversion buffer, by default a megabyte, for every text that it writes.
    tb_hdf_check(hdf, H5Pset_buffer(hdf->transfer, 16 << 10, NULL, NULL));
    hid_t creation = creation_list(hdf, H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    // The format of HDF5 1.8 is the oldest that has checksums on its metadata and large attributes.
    tb_hdf_check(hdf, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    tb_hdf_check(hdf, H5Pset_driver(access, tb_driver(), NULL));
    errno = 0;
    hdf->file = tb_hdf_check(hdf, H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
    if (!hdf->error)
        tb_hdf_check(hdf, H5Fget_vfd_handle(hdf->file, H5P_DEFAULT, (void **)&hdf->driver));
    H5Pclose(creation);
    H5Pclose(access);
}

void tb_hdf_close(tb_hdf *hdf) {
    int late = hdf->driver ? tb_conveyor_stop(hdf->driver->conveyor) : 0;
    hdf->error = hdf->error ? hdf->error : late;
    // After a failed write the library cannot close anything safely. The caller discards the file.
    for (int i = hdf->open.count - 1; i >= 0 && !hdf->error; i--)
        tb_hdf_check(hdf, H5Oclose(hdf->open.items[i]));
    if (!hdf->error)
        tb_hdf_check(hdf, H5Fclose(hdf->file));
    H5Tclose(hdf->text_type);
    H5Pclose(hdf->transfer);
    free(hdf->open.items);
}

static hid_t open_or_make_group(tb_hdf *hdf, const char *name) {
    if (hdf->error)
        return H5I_INVALID_HID;
    if (H5Lexists(hdf->file, name, H5P_DEFAULT) > 0)
        return keep_open(hdf, H5Gopen2(hdf->file, name, H5P_DEFAULT));
    hid_t creation = creation_list(hdf, H5P_GROUP_CREATE),
          group = keep_open(hdf, H5Gcreate2(hdf->file, name, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Pclose(creation);
    return group;
}

hid_t tb_hdf_group(tb_hdf *hdf, const char *name) {
    tb_arena arena = {0};
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        open_or_make_group(hdf, tb_arena_text(&arena, name, (size_t)(slash - name)));
    tb_arena_free(&arena);
    return open_or_make_group(hdf, name);
}

void tb_hdf_attribute(tb_hdf *hdf, hid_t object, const char *name, hid_t type, const void *value) {
    if (hdf->error)
        return;
    hid_t space = H5Screate(H5S_SCALAR),
          attribute = tb_hdf_check(hdf, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    tb_hdf_check(hdf, H5Awrite(attribute, type, value));
    tb_hdf_check(hdf, H5Aclose(attribute));
    H5Sclose(space);
}

static hid_t create(tb_hdf *hdf, hid_t group, const tb_hdf_dataset *dataset) {
    if (hdf->error)
        return H5I_INVALID_HID;
    hsize_t lengths[TB_MOST_AXES], limits[TB_MOST_AXES];
    for (int i = 0; i < dataset->rank; i++) {
        limits[i] = dataset->axes[i].length;
        lengths[i] = limits[i] == H5S_UNLIMITED ? 0 : limits[i];
    }
    hid_t space = dataset->rank ? H5Screate_simple(dataset->rank, lengths, limits) : H5Screate(H5S_SCALAR);
    hid_t creation = creation_list(hdf, H5P_DATASET_CREATE), link = H5Pcreate(H5P_LINK_CREATE),
          access = H5Pcreate(H5P_DATASET_ACCESS);
    tb_hdf_check(hdf, H5Pset_char_encoding(link, H5T_CSET_UTF8));
    tb_hdf_check(hdf, H5Pset_chunk_cache(access, 7, 256 << 10, 1)); // rows come in order, so little is needed
    if (dataset->chunk[0])
        tb_hdf_check(hdf, H5Pset_chunk(creation, dataset->rank, dataset->chunk));
    if (dataset->compress) {
        tb_hdf_check(hdf, H5Pset_shuffle(creation));
        tb_hdf_check(hdf, H5Pset_deflate(creation, 1));
    }
    if (dataset->chunk[0] && can_checksum(hdf, dataset->type))
        tb_hdf_check(hdf, H5Pset_fletcher32(creation));
    hid_t made =
        keep_open(hdf, H5Dcreate2(group, dataset->name, dataset->type, space, link, creation, access));
    H5Sclose(space);
    H5Pclose(creation);
    H5Pclose(link);
    H5Pclose(access);
    if (dataset->unit)
        tb_hdf_attribute(hdf, made, "units", hdf->text_type, &dataset->unit);
    return made;
}

hid_t tb_hdf_add(tb_hdf *hdf, hid_t group, const tb_hdf_dataset *dataset) {
    for (int i = 0; i < dataset->rank && !hdf->error; i++)
        if (H5Lexists(group, dataset->axes[i].name, H5P_DEFAULT) <= 0)
            tb_hdf_check(
                hdf, H5Olink(dataset->axes[i].scale, group, dataset->axes[i].name, H5P_DEFAULT, H5P_DEFAULT));
    hid_t made = create(hdf, group, dataset);
    for (int i = 0; i < dataset->rank && !hdf->error; i++)
        tb_hdf_check(hdf, H5DSattach_scale(made, dataset->axes[i].scale, (unsigned)i));
    return made;
}

tb_hdf_axis tb_hdf_labelled_axis(tb_hdf *hdf, hid_t group, const char *name, const char *unit, hid_t type,
                                 hsize_t length, const void *labels) {
    tb_hdf_axis axis = {.name = name, .length = length};
    axis.scale = create(
        hdf, group, &(tb_hdf_dataset){.name = name, .unit = unit, .type = type, .rank = 1, .axes = {axis}});
    if (!hdf->error)
        tb_hdf_check(hdf, H5DSset_scale(axis.scale, name));
    if (labels)
        tb_hdf_write(hdf, axis.scale, type, 0, length, labels);
    return axis;
}

tb_hdf_axis tb_hdf_plain_axis(tb_hdf *hdf, hid_t group, const char *name, hsize_t length) {
    tb_hdf_axis axis = {.name = name, .length = length};
    axis.scale = create(hdf, group,
                        &(tb_hdf_dataset){.name = name,
                                          .unit = "1",
                                          .type = H5T_NATIVE_INT8,
                                          .rank = 1,
                                          .axes = {axis},
                                          .chunk = {length == H5S_UNLIMITED ? 1 << 16 : 0}});
    if (!hdf->error) // netCDF's own words for an axis without labels
        tb_hdf_check(hdf, H5DSset_scale(axis.scale, "This is a netCDF dimension but not a netCDF variable."));
    return axis;
}

void tb_hdf_write(tb_hdf *hdf, hid_t dataset, hid_t type, hsize_t first, hsize_t count, const void *rows) {
    if (hdf->error || count == 0)
        return;
    hsize_t start[TB_MOST_AXES] = {first}, lengths[TB_MOST_AXES];
    hid_t in_file = tb_hdf_check(hdf, H5Dget_space(dataset));
    int rank = H5Sget_simple_extent_dims(in_file, lengths, NULL);
    lengths[0] = count;
    hid_t in_memory = rank > 0 ? H5Screate_simple(rank, lengths, NULL) : H5Screate(H5S_SCALAR);
    if (rank > 0)
        tb_hdf_check(hdf, H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, lengths, NULL));
    tb_hdf_check(hdf, H5Dwrite(dataset, type, in_memory, in_file, hdf->transfer, rows));
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

void tb_hdf_extend(tb_hdf *hdf, hid_t dataset, hsize_t rows) {
    if (hdf->error)
        return;
    hsize_t lengths[TB_MOST_AXES];
    hid_t space = tb_hdf_check(hdf, H5Dget_space(dataset));
    H5Sget_simple_extent_dims(space, lengths, NULL);
    H5Sclose(space);
    lengths[0] = rows;
    tb_hdf_check(hdf, H5Dset_extent(dataset, lengths));
}
