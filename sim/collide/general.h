// The contacts of the pairs that the wide kernels leave: those of shapes that have no kernel, and those at
// the edge of a box that may be a seam. Such a pair has one contact for each direction in which it touches.
#ifndef TB_SIM_COLLIDE_GENERAL_H
#define TB_SIM_COLLIDE_GENERAL_H

#include "sim/batch.h"
#include "sim/collide/facets.h"

// Marks a contact for the next call of tb_make_general_contacts.
void tb_defer_contact(tb_batch *batch, tb_contact *contact);

// The finder and the width are the engine's.
void tb_make_general_contacts(tb_batch *batch, tb_facet_finder *finder, int lanes);

#endif
