// When contacts are made again.
//
// A shape's bounds and contacts serve until it expires. At the start of a step, that is when its body has
// moved noticeably since they were made, or is about to. Within a step, it is when a blow has thrown the body
// or when it whirls. A pair is collided again only if one of its shapes has expired.
#ifndef TB_SIM_COLLIDE_EXPIRY_H
#define TB_SIM_COLLIDE_EXPIRY_H

#include "sim/batch.h"

// Has the shape's contacts made in the next pass.
static inline void tb_expire_shape(tb_batch *batch, int shape) {
    int body = batch->geometry[shape].body;
    batch->marks[shape] |= TB_EXPIRED;
    batch->stance[body].room = 0;
    batch->worlds[batch->links[body].world].stale = batch->some_stale = true;
}

// Has them made before the next substep.
static inline void tb_whirl_shape(tb_batch *batch, int shape) {
    int body = batch->geometry[shape].body;
    batch->marks[shape] |= TB_WHIRLING;
    batch->stance[body].room = 0;
    batch->worlds[batch->links[body].world].whirling = batch->some_whirling = true;
}

// Seconds for which a contact that is made now must last.
static inline float tb_contact_horizon(const tb_batch *batch, const tb_contact *contact) {
    bool whirls = (batch->marks[contact->shape_a] | batch->marks[contact->shape_b]) & TB_WHIRLING;
    return batch->worlds[contact->world].substep * (float)(whirls ? 1 : batch->substeps - batch->substep);
}

// Whether a pair of this world has a shape whose bounds were made in this pass.
static inline bool tb_pair_is_due(const tb_batch *batch, int world, tb_pair_key key) {
    const uint8_t *marks = batch->marks + (ptrdiff_t)world * batch->shape_stride;
    return (marks[key >> 32] | marks[(uint32_t)key]) & TB_BOUNDED;
}

#endif
