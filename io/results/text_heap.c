// The layout is that of "Global Heap" in HDF5's file format, with addresses and lengths of 8 bytes.
#include "io/results/text_heap.h"

#include "io/results/piece_record.h"

#include <string.h>

enum { HEADER = 16 };

// What a dataset holds in place of a text.
typedef struct __attribute__((packed)) {
    uint32_t length;
    uint64_t heap;
    uint32_t index;
} text_reference;

typedef struct {
    int descriptor;
    uint64_t file_size, address;
    TB_ARRAY(unsigned char) window; // on the heap, which may be far larger
    TB_ARRAY(uint64_t) lengths;     // of its objects, plus one; 0 for an index that it lacks
} heap;

static herr_t leave_as_stored(hid_t from, hid_t to, H5T_cdata_t *data, size_t count, size_t stride,
                              size_t background_stride, void *values, void *background, hid_t transfer) {
    (void)from, (void)to, (void)count, (void)stride, (void)background_stride, (void)values, (void)background,
        (void)transfer;
    data->need_bkg = H5T_BKG_NO;
    return 0;
}

// A type into which the library reads the references without following them. Release it with H5Tclose.
static hid_t reference_type(hid_t text_type) {
    static bool registered;
    hid_t type = H5Tcreate(H5T_OPAQUE, sizeof(text_reference));
    if (!registered)
        registered = H5Tregister(H5T_PERS_SOFT, "text as stored", text_type, type, leave_as_stored) >= 0;
    return type;
}

static bool read_heap(heap *h, uint64_t address) {
    enum { WINDOW = 1 << 16 };
    unsigned char start[HEADER];
    uint64_t size = 0, shown = 0, shown_end = 0;
    h->address = address;
    h->lengths.count = 0;
    if (address >= h->file_size || !tb_read_at(h->descriptor, start, HEADER, (int64_t)address) ||
        memcmp(start, "GCOL\1", 5) != 0)
        return false;
    memcpy(&size, start + 8, sizeof size);
    if (size < HEADER || size % 8 || size > h->file_size - address)
        return false;
    TB_RESERVE(h->window, WINDOW);
    for (uint64_t at = HEADER; at + HEADER <= size;) {
        if (at + HEADER > shown_end) {
            shown = at;
            shown_end = size - at < WINDOW ? size : at + WINDOW;
            if (!tb_read_at(h->descriptor, h->window.items, shown_end - shown, (int64_t)(address + at)))
                return false;
        }
        uint16_t index = 0;
        uint64_t length = 0;
        memcpy(&index, h->window.items + (at - shown), sizeof index);
        memcpy(&length, h->window.items + (at - shown) + 8, sizeof length);
        if (index == 0) // the free space, which runs to the end
            return length == size - at;
        if (length > size - at - HEADER)
            return false;
        while (h->lengths.count <= index)
            TB_PUSH(h->lengths, 0);
        h->lengths.items[index] = length + 1;
        at += HEADER + (length + 7) / 8 * 8;
        if (at > size)
            return false;
    }
    return true;
}

// Returns false for a file that another tool has laid out otherwise, which is left to the library.
static bool open_heaps(hid_t object, heap *h) {
    hid_t file = H5Iget_file_id(object), creation = H5Fget_create_plist(file);
    size_t address_size = 0, length_size = 0;
    hsize_t prefix = 0, file_size = 0;
    void *handle = NULL;
    bool usual = H5Pget_sizes(creation, &address_size, &length_size) >= 0 && address_size == 8 &&
                 length_size == 8 && H5Pget_userblock(creation, &prefix) >= 0 && prefix == 0 &&
                 H5Fget_filesize(file, &file_size) >= 0 && H5Fget_vfd_handle(file, H5P_DEFAULT, &handle) >= 0;
    *h = (heap){.descriptor = usual ? *(int *)handle : -1, .file_size = file_size};
    H5Pclose(creation);
    H5Fclose(file);
    return usual;
}

static bool read_references(hid_t object, hid_t text_type, hsize_t first, hsize_t count,
                            text_reference *references) {
    bool attribute = H5Iget_type(object) == H5I_ATTR;
    hid_t type = reference_type(text_type), in_file = attribute ? H5Aget_space(object) : H5Dget_space(object),
          in_memory = H5Screate_simple(1, &count, NULL);
    bool all = first == 0 && H5Sget_simple_extent_npoints(in_file) == (hssize_t)count;
    bool read =
        attribute
            ? all && H5Aread(object, type, references) >= 0
            : (all || (H5Sget_simple_extent_ndims(in_file) == 1 &&
                       H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0)) &&
                  H5Dread(object, type, in_memory, in_file, H5P_DEFAULT, references) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    H5Tclose(type);
    return read;
}

bool tb_texts_are_sound(hid_t object, hsize_t first, hsize_t count) {
    hid_t type = H5Iget_type(object) == H5I_ATTR ? H5Aget_type(object) : H5Dget_type(object);
    heap h;
    bool sound = true;
    if (count && H5Tis_variable_str(type) > 0 && open_heaps(object, &h)) {
        text_reference *references = tb_allocate(count, sizeof *references);
        sound = read_references(object, type, first, count, references);
        for (const text_reference *r = references; sound && r < references + count; r++)
            sound = !r->heap ||
                    ((r->heap == h.address || read_heap(&h, r->heap)) &&
                     r->index < (uint32_t)h.lengths.count && h.lengths.items[r->index] == r->length + 1ULL);
        free(references);
        free(h.window.items);
        free(h.lengths.items);
    }
    H5Tclose(type);
    return sound;
}
