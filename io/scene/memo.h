// What a builder remembers of the shapes and masses that it has worked out, since copies of a body and
// neighbouring variants mostly repeat them. An entry is used only if all its inputs have the same bits, so
// a model does not depend on what was built before it.
#ifndef TB_IO_SCENE_MEMO_H
#define TB_IO_SCENE_MEMO_H

#include "io/scene/form.h"
#include "io/schema/shape.h"
#include "sim/shape/mass.h"

#include <string.h>

typedef struct {
    const tb_form *form; // NULL while it is empty
    tb_shape_spec spec;
    tb_vec3 scale, gravity; // of its body and its world
    tb_shape shape;         // of no body or material yet
    double volume;
} tb_shape_memo;

typedef struct {
    tb_mass total;
    tb_vec3 moments; // the principal ones
    tb_quat axes;
} tb_principal_mass;

typedef struct {
    TB_ARRAY(tb_shape) shapes;
    tb_doubles masses;
    tb_principal_mass result;
} tb_mass_memo;

typedef struct {
    tb_shape_memo shape;
    tb_mass_memo mass; // of the body whose first shape this is
} tb_memo_entry;

// All zeros is empty.
typedef struct {
    TB_ARRAY(tb_memo_entry) entries;
    tb_mass_memo weightless; // of bodies whose shapes have no mass
} tb_memo;

void tb_memo_free(tb_memo *memo);

// The entry for a shape's template, by its number, until the next call. Sharing one only costs time.
static inline tb_memo_entry *tb_memo_of(tb_memo *memo, unsigned number) {
    enum { MOST_ENTRIES = 1024 };
    int slot = (int)(number % MOST_ENTRIES);
    if (slot >= memo->entries.count)
        TB_RESIZE(memo->entries, slot + 1);
    return &memo->entries.items[slot];
}

static inline bool tb_same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

// Sums `count` shapes of the given masses, as tb_combine_masses does.
const tb_principal_mass *tb_recall_mass(tb_mass_memo *entry, const tb_shape *shapes, const double *masses,
                                        int count);

#endif
