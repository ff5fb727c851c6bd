// The faces of a box, for the kernels that clip against them.
#ifndef TB_SIM_COLLIDE_BOX_FACE_H
#define TB_SIM_COLLIDE_BOX_FACE_H

#include "sim/collide/kernels.h"

// The face whose normal is nearest to some direction. In its own axes, u and v lie in it and z leaves it.
typedef struct {
    tw_mask is_x, is_y; // which of the box's axes is its normal; z where neither
    tw_float side;      // 1 or -1
} tw_face;

// `direction` is in the box's axes.
TW_INLINE tw_face tw_face_towards(tw_vec3 direction) {
    tw_vec3 size = tw_abs3(direction);
    tw_mask is_x = (size.x >= size.y) & (size.x >= size.z), is_y = ~is_x & (size.y >= size.z);
    return (tw_face){is_x, is_y,
                     tw_sign(tw_select(is_x, direction.x, tw_select(is_y, direction.y, direction.z)))};
}

// Reorders the box's coordinates as u, v and the face's axis.
TW_INLINE tw_vec3 tw_face_order(tw_face face, tw_vec3 a) {
    return (tw_vec3){tw_select(face.is_x, a.y, a.x), tw_select(face.is_x | face.is_y, a.z, a.y),
                     tw_select(face.is_x, a.x, tw_select(face.is_y, a.y, a.z))};
}

TW_INLINE tw_vec3 tw_to_face(tw_face face, tw_vec3 a) {
    tw_vec3 ordered = tw_face_order(face, a);
    return (tw_vec3){ordered.x, ordered.y, ordered.z * face.side};
}

// The face's u, v and outward normal, given the box's axes.
TW_INLINE tw_matrix tw_face_axes(tw_face face, tw_matrix axes) {
    return (tw_matrix){
        tw_select3(face.is_x, axes.y, axes.x), tw_select3(face.is_x | face.is_y, axes.z, axes.y),
        tw_scale(tw_select3(face.is_x, axes.x, tw_select3(face.is_y, axes.y, axes.z)), face.side)};
}

// The vectors from a box's centre to the middles of a face's two edges (x, y), and to the face (z).
TW_INLINE tw_matrix tw_face_spans(tw_face face, tw_matrix axes, tw_vec3 half) {
    return tw_face_axes(
        face, (tw_matrix){tw_scale(axes.x, half.x), tw_scale(axes.y, half.y), tw_scale(axes.z, half.z)});
}

// Slides a point, in a face's axes, along the contact normal onto the plane z = 0. The result's z is how
// far it slid. `inverse_z` is one over the normal's z, which is never small for the nearest face.
TW_INLINE tw_vec3 tw_flatten(tw_vec3 point, tw_vec3 normal, tw_float inverse_z) {
    tw_float distance = point.z * inverse_z;
    return (tw_vec3){point.x - normal.x * distance, point.y - normal.y * distance, distance};
}

// One over a component of a direction, finite even at zero.
TW_INLINE tw_float tw_inverse_slope(tw_float slope) {
    return 1 / tw_select(tw_abs(slope) < 1e-15F, tw_splat(1e-15F), slope);
}

typedef struct {
    tw_float enter, leave; // empty where enter > leave
} tw_interval;

// The part of center + t * direction, for t from -1 to 1, that lies within a rectangle.
TW_INLINE tw_interval tw_clip(tw_vec3 center, tw_float inverse_x, tw_float inverse_y, tw_float half_x,
                              tw_float half_y) {
    tw_float x0 = (-half_x - center.x) * inverse_x, x1 = (half_x - center.x) * inverse_x;
    tw_float y0 = (-half_y - center.y) * inverse_y, y1 = (half_y - center.y) * inverse_y;
    return (tw_interval){tw_max(tw_max(tw_min(x0, x1), tw_min(y0, y1)), tw_splat(-1)),
                         tw_min(tw_min(tw_max(x0, x1), tw_max(y0, y1)), tw_splat(1))};
}

#endif
