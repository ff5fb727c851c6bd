// An HDF5 file driver that writes through a conveyor. Its files have the bytes that the default one's would.
#ifndef TB_IO_RESULTS_DRIVER_H
#define TB_IO_RESULTS_DRIVER_H

#include "io/results/conveyor.h"

#include <hdf5.h>

// What H5Fget_vfd_handle gives for such a file.
typedef struct {
    tb_conveyor *conveyor;
    int64_t data_offset; // of the latest write of a dataset's values
    size_t data_size;
} tb_driver_handle;

// For H5Pset_driver.
hid_t tb_driver(void);

#endif
