// The general way to collide two shapes: one pair at a time, and for any types. It finds a patch for each
// triangle or arc, looks ahead along the motion as manifolds.wide.c does, and smooths over seams.
//
// Positions are measured from the position of b's body.
#ifndef TB_SIM_COLLIDE_MEETING_H
#define TB_SIM_COLLIDE_MEETING_H

#include "sim/collide/facets.h"
#include "sim/collide/side.h"

// A direction in which two shapes touch, or soon may.
typedef struct tb_touch {
    tb_four normal;
    float gap;
    int first, end; // its points are among these of the touch points
} tb_touch;

// In the body's principal frame, or for the ground as the solver sees it.
typedef struct {
    tb_four at, outward;
} tb_surface_point;

typedef struct tb_touch_point {
    tb_surface_point a, b;
    float radius_a, radius_b; // m, of the balls that they can roll as
    float gap;                // at the time at which it was found
    int touch;
    float follows_a; // as tb_contact_point
} tb_touch_point;

// Fills scratch.collide.touches and .touch_points for the shapes of a contact, whose manifolds must last for
// `horizon` seconds. `neighbours` are the shapes that are rigid with a and near b.
void tb_meet_shapes(tb_batch *batch, const tb_contact *contact, float horizon, const tb_ints *neighbours,
                    tb_facet_finder *finder);

#endif
