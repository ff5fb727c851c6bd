#include "io/results/attribute.h"

#include "io/results/text_heap.h"
#include "io/text/text.h"

bool tb_read_attribute(hid_t object, const char *name, hid_t type, void *value) {
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    bool read = H5Sget_simple_extent_npoints(space) == 1 && tb_texts_are_sound(attribute, 0, 1) &&
                H5Aread(attribute, type, value) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return read;
}

const char *tb_text_attribute(tb_arena *arena, hid_t object, const char *name) {
    char *text = NULL;
    hid_t type = tb_hdf_text_type();
    const char *kept =
        tb_read_attribute(object, name, type, &text) && text ? tb_format(arena, "%s", text) : "";
    H5free_memory(text);
    H5Tclose(type);
    return kept;
}
