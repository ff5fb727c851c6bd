#include "io/results/driver.h"

#include "sim/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

typedef struct {
    H5FD_t library; // its part, which must come first
    tb_driver_handle handle;
    haddr_t allocated; // the end of the space that it has handed out
} open_file;

static tb_conveyor *conveyor_of(const H5FD_t *file) {
    return ((const open_file *)file)->handle.conveyor;
}

static herr_t outcome(int error) {
    errno = error ? error : errno;
    return error ? -1 : 0;
}

static H5FD_t *open_path(const char *path, unsigned flags, hid_t access, haddr_t limit) {
    (void)access, (void)limit;
    tb_conveyor *conveyor = tb_conveyor_open(path, O_RDWR | (flags & H5F_ACC_TRUNC ? O_TRUNC : 0) |
                                                       (flags & H5F_ACC_CREAT ? O_CREAT : 0));
    if (!conveyor)
        return NULL;
    open_file *file = tb_allocate(1, sizeof *file);
    file->handle.conveyor = conveyor;
    return &file->library;
}

static herr_t close_file(H5FD_t *file) {
    int error = tb_conveyor_close(conveyor_of(file));
    free(file);
    return outcome(error);
}

static herr_t list_features(const H5FD_t *file, unsigned long *features) {
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return ((const open_file *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
    (void)type;
    ((open_file *)file)->allocated = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return (haddr_t)tb_conveyor_size(conveyor_of(file));
}

static herr_t get_handle(H5FD_t *file, hid_t access, void **handle) {
    (void)access;
    *handle = &((open_file *)file)->handle;
    return 0;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t at, size_t size,
                         void *bytes) {
    (void)type, (void)transfer;
    return outcome(tb_conveyor_read(conveyor_of(file), bytes, size, (int64_t)at));
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t at, size_t size,
                          const void *bytes) {
    (void)transfer;
    if (type == H5FD_MEM_DRAW)
        ((open_file *)file)->handle = (tb_driver_handle){conveyor_of(file), (int64_t)at, size};
    return outcome(tb_conveyor_write(conveyor_of(file), bytes, size, (int64_t)at));
}

static herr_t fit_size(H5FD_t *file, hid_t transfer, hbool_t closing) {
    (void)transfer, (void)closing;
    return outcome(tb_conveyor_resize(conveyor_of(file), (int64_t)((open_file *)file)->allocated));
}

hid_t tb_driver(void) {
    static const H5FD_class_t DRIVER = {
#if H5_VERSION_GE(1, 14, 0)
        .version = H5FD_CLASS_VERSION,
        .value = 400, // among those that are left for private use
#endif
        .name = "tumble",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .open = open_path,
        .close = close_file,
        .query = list_features,
        .get_eoa = get_allocated,
        .set_eoa = set_allocated,
        .get_eof = get_size,
        .get_handle = get_handle,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = fit_size,
        .fl_map = H5FD_FLMAP_DICHOTOMY,
    };
    static hid_t registered = H5I_INVALID_HID;
    if (registered < 0)
        registered = H5FDregister(&DRIVER);
    return registered;
}
