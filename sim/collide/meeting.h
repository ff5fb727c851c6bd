// The general way to collide two shapes: scalar, in double precision, and for any types. It finds a patch for
// each triangle or arc, looks ahead along the motion as manifolds.wide.c does, and smooths over seams.
//
// Positions are measured from the position of b's body.
#ifndef TB_SIM_COLLIDE_MEETING_H
#define TB_SIM_COLLIDE_MEETING_H

#include "sim/batch.h"

// Fills scratch.collide.touches and .touch_points for the shapes of a contact, whose manifolds must last for
// `horizon` seconds. `neighbours` are the shapes that are rigid with a and near b.
void tb_meet_shapes(tb_batch *batch, const tb_contact *contact, double horizon, const tb_ints *neighbours);

// The model's record of one of the batch's shapes.
static inline const tb_shape *tb_model_shape(const tb_batch *batch, int shape) {
    return &batch->worlds[shape / batch->shape_stride].model->shapes.items[shape % batch->shape_stride];
}

#endif
