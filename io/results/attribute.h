// Reads attributes from a file that may be damaged.
#ifndef TB_IO_RESULTS_ATTRIBUTE_H
#define TB_IO_RESULTS_ATTRIBUTE_H

#include "io/results/hdf.h"

// Returns false unless the attribute holds one value that can be read as this type.
bool tb_read_attribute(hid_t object, const char *name, hid_t type, void *value);

// "" if there is none.
const char *tb_text_attribute(tb_arena *arena, hid_t object, const char *name);

#endif
