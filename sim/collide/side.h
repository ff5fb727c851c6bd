// A shape of a pair as the general way sees it: where it is and how it moves, now or a little later.
#ifndef TB_SIM_COLLIDE_SIDE_H
#define TB_SIM_COLLIDE_SIDE_H

#include "sim/base/fours.h"
#include "sim/batch.h"
#include "sim/collide/collider.h"
#include "sim/collide/core.h"

typedef struct {
    tb_collider collider;
    tb_transform frame; // the body's principal one
    tb_basis into_body; // from the world's axes
    tb_basis axes;      // this and the centre: the collider's
    tb_four center, position, velocity, spin, acceleration;
    bool rolls; // it is a solid of revolution with a curved core
} tb_posture;

typedef struct tb_side {
    tb_posture now;
    tb_transform place;    // of the shape in the body's principal frame
    tb_vec3 shift, offset; // from the body's position to its centre, and from that to the shape's
    bool displaced;        // as in tb_geometry
    tb_core core;
    tb_shape deformed; // a copy at the present time, of a mesh that deforms
    uint64_t visit;    // in which it was loaded
} tb_side;

// Forgets the sides that have been loaded. They serve for one world, while nothing moves.
void tb_forget_sides(tb_batch *batch);

// One of a contact's shapes, measured from the position of b's body.
tb_side *tb_load_side(tb_batch *batch, const tb_contact *contact, int shape);

// Its posture `time` seconds from now.
void tb_foresee_side(const tb_side *side, double time, tb_posture *later);

// The collider of a shape that is rigid with a contact's a, when that has this posture.
tb_collider tb_neighbour_collider(tb_batch *batch, const tb_contact *contact, const tb_posture *a, int shape);

// The model's record of one of the batch's shapes.
static inline const tb_shape *tb_model_shape(const tb_batch *batch, int world, int shape) {
    return &batch->worlds[world].model->shapes.items[shape - world * batch->shape_stride];
}

#endif
