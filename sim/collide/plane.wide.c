// A plane against each solid.
#include "sim/collide/box_face.h"

// Fills in the manifold for points of b's core that are already in it.
TW_INLINE void measure(const tw_pair *pair, tw_manifold *manifold, int count) {
    tw_vec3 normal = pair->a.axes.y;
    tw_float height = tw_dot(normal, pair->offset) - pair->b.radius;
    manifold->normal = normal;
    manifold->count = count;
    for (int i = 0; i < count; i++) {
        manifold->points[i].gap = height + tw_dot(normal, manifold->points[i].on_b);
        manifold->points[i].follows_a = (tw_mask){0};
    }
}

void tb_plane_sphere(const tw_pair *pair, tw_manifold *manifold) {
    manifold->points[0].on_b = tw_zero3();
    measure(pair, manifold, 1);
}

void tb_plane_capsule(const tw_pair *pair, tw_manifold *manifold) {
    manifold->points[0].on_b = tw_scale(pair->b.axes.y, pair->b.half.y);
    manifold->points[1].on_b = tw_negate(manifold->points[0].on_b);
    measure(pair, manifold, 2);
}

// The corners of the face that looks most squarely at the plane, which include the lowest. Opposite
// corners come one after the other, which balances a flat box in fewer sweeps of the solver.
void tb_plane_box(const tw_pair *pair, tw_manifold *manifold) {
    tw_face face = tw_face_towards(tw_negate(tw_unapply(pair->b.axes, pair->a.axes.y)));
    tw_matrix spans = tw_face_spans(face, pair->b.axes, pair->b.half);
    tw_vec3 diagonal = tw_add(spans.x, spans.y), other = tw_subtract(spans.x, spans.y);
    manifold->points[0].on_b = tw_add(spans.z, diagonal);
    manifold->points[1].on_b = tw_subtract(spans.z, diagonal);
    manifold->points[2].on_b = tw_add(spans.z, other);
    manifold->points[3].on_b = tw_subtract(spans.z, other);
    measure(pair, manifold, 4);
}
