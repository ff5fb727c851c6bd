// The order in which contacts are solved.
//
// Each world's contacts are coloured so that no two of a colour share a dynamic body. The colours depend
// on that world alone and fix the order, so one colour of all worlds can fill the lanes in any arrangement.
// Contacts with driven and then with fixed bodies come last, which gives them the final word.
#ifndef TB_SIM_SOLVE_ORDER_H
#define TB_SIM_SOLVE_ORDER_H

#include "sim/batch.h"

// Colours and links the contacts of the worlds that were just collided and have changed. Unless the old
// layout still serves, it then lays out those of all running worlds in scratch.blocks and scratch.slots,
// `lanes` slots to a block.
void tb_order_contacts(tb_batch *batch, int lanes);

// The contact that follows `contact` in the list of one of its bodies, or -1.
static inline int tb_next_contact(const tb_batch *batch, int contact, int body) {
    const tb_contact_links *links = &batch->contact_links.items[contact];
    return links->next[links->body_b == body];
}

#endif
