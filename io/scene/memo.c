#include "io/scene/memo.h"

static void forget(tb_mass_memo *entry) {
    free(entry->shapes.items);
    free(entry->masses.items);
}

void tb_memo_free(tb_memo *memo) {
    for (int i = 0; i < memo->entries.count; i++)
        forget(&memo->entries.items[i].mass);
    forget(&memo->weightless);
    free(memo->entries.items);
}

static bool holds(const tb_mass_memo *entry, const tb_shape *shapes, const double *masses, int count) {
    enum { FIRST = offsetof(tb_shape, half), END = offsetof(tb_shape, body) }; // the geometry
    if (entry->shapes.count != count)
        return false;
    for (int i = 0; i < count; i++)
        if (entry->shapes.items[i].type != shapes[i].type ||
            !tb_same_bits(&entry->masses.items[i], &masses[i], sizeof *masses) ||
            !tb_same_bits((const char *)&entry->shapes.items[i] + FIRST, (const char *)&shapes[i] + FIRST,
                          END - FIRST))
            return false;
    return true;
}

const tb_principal_mass *tb_recall_mass(tb_mass_memo *entry, const tb_shape *shapes, const double *masses,
                                        int count) {
    if (holds(entry, shapes, masses, count))
        return &entry->result;
    TB_RESIZE(entry->shapes, count);
    TB_RESIZE(entry->masses, count);
    memcpy(entry->shapes.items, shapes, sizeof *shapes * (size_t)count);
    memcpy(entry->masses.items, masses, sizeof *masses * (size_t)count);
    entry->result.total = tb_combine_masses(shapes, masses, count);
    entry->result.moments = tb_principal_moments(entry->result.total.inertia, &entry->result.axes);
    return &entry->result;
}
