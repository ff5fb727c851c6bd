// Checks the heaps in which HDF5 keeps text. They are the one part of a results file without checksums, and
// the library trusts them: a damaged one can make it loop for ever or write past a buffer.
#ifndef TB_IO_RESULTS_TEXT_HEAP_H
#define TB_IO_RESULTS_TEXT_HEAP_H

#include <hdf5.h>
#include <stdbool.h>

// Whether it is safe to read an attribute, or `count` rows of a dataset from `first` on. A single value is
// one row. Anything but text of variable length is safe.
bool tb_texts_are_sound(hid_t object, hsize_t first, hsize_t count);

#endif
