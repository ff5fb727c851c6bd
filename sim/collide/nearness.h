// Where two shapes are nearest, and in which direction: for behaviours, in double precision. The frames are
// those of the shapes' bodies.
#ifndef TB_SIM_COLLIDE_NEARNESS_H
#define TB_SIM_COLLIDE_NEARNESS_H

#include "sim/shape/shape.h"

typedef struct {
    double gap;     // m; negative for an overlap, and infinite for none within range
    tb_vec3 normal; // from a to b
    tb_vec3 point;  // on a's surface
} tb_nearness;

typedef void tb_nearness_visitor(void *context, tb_nearness found);

// Visits the convex pieces of two shapes that lie within `range`: the shapes themselves, or triangles of a
// mesh, or arcs of a torus. Planes and meshes find nothing with each other.
void tb_visit_nearness(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                       double range, tb_nearness_visitor *visit, void *context);

// The nearest of those.
tb_nearness tb_nearest(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                       double range);
tb_nearness tb_nearest_to_point(const tb_shape *a, tb_transform frame_a, tb_vec3 point, double range);

// Whether their gap is 0 or less. It is quick where one lies well within the other.
bool tb_shapes_overlap(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b);

#endif
