// A thin layer over HDF5 for writing files that netCDF readers understand and that hold no clock time.
//
// Errors stick: after the first, calls do nothing, so a writer checks once at the end.
#ifndef TB_IO_RESULTS_HDF_H
#define TB_IO_RESULTS_HDF_H

#include "io/results/driver.h"
#include "io/text/names.h"

#include <hdf5.h>
#include <stdbool.h>

enum { TB_MOST_AXES = 4 };

typedef struct {
    hid_t file, text_type, transfer;
    tb_driver_handle *driver; // NULL if the file could not be made
    int error;                // the errno of the first failure, or 0
    TB_ARRAY(hid_t) open;     // groups and datasets, closed with the file
} tb_hdf;

// An axis is a dataset that others refer to as their dimension scale.
typedef struct {
    const char *name;
    hid_t scale;
    hsize_t length; // H5S_UNLIMITED for one that grows from nothing
} tb_hdf_axis;

typedef struct {
    const char *name, *unit; // no unit is written for NULL
    hid_t type;
    int rank;
    tb_hdf_axis axes[TB_MOST_AXES];
    hsize_t chunk[TB_MOST_AXES]; // all 0 for a dataset that is small and written once
    bool compress;
} tb_hdf_dataset;

// Readies the library: no printing, and no exit handler, which can crash after a full disk. Printing is
// a setting of each thread.
void tb_hdf_start(void);

// UTF-8 of any length. Release it with H5Tclose.
hid_t tb_hdf_text_type(void);

void tb_hdf_create(tb_hdf *hdf, const char *path);
void tb_hdf_close(tb_hdf *hdf);

// Notes a call's result, and passes it on.
hid_t tb_hdf_check(tb_hdf *hdf, hid_t result);

// The group at a path such as "a" or "a/b", which is made if it is new.
hid_t tb_hdf_group(tb_hdf *hdf, const char *name);

// Makes a dataset, and links the scales of its axes into its group.
hid_t tb_hdf_add(tb_hdf *hdf, hid_t group, const tb_hdf_dataset *dataset);

// An axis with labels. They may be NULL, to be written later with tb_hdf_write.
tb_hdf_axis tb_hdf_labelled_axis(tb_hdf *hdf, hid_t group, const char *name, const char *unit, hid_t type,
                                 hsize_t length, const void *labels);

// An axis that only counts.
tb_hdf_axis tb_hdf_plain_axis(tb_hdf *hdf, hid_t group, const char *name, hsize_t length);

// Writes `count` rows of a dataset, from row `first`.
void tb_hdf_write(tb_hdf *hdf, hid_t dataset, hid_t type, hsize_t first, hsize_t count, const void *rows);

void tb_hdf_extend(tb_hdf *hdf, hid_t dataset, hsize_t rows);

void tb_hdf_attribute(tb_hdf *hdf, hid_t object, const char *name, hid_t type, const void *value);

#endif
