// A collider is a shape, or one triangle of a mesh, placed in space: what the general collision code works
// on.
#ifndef TB_SIM_COLLIDE_COLLIDER_H
#define TB_SIM_COLLIDE_COLLIDER_H

#include "sim/shape/shape.h"

typedef struct tb_collider {
    const tb_shape *shape;
    tb_vec3 center, axes[3]; // of the shape's own frame
    int triangle;
    tb_vec3 corners[3]; // of that triangle, in the shape's own frame
} tb_collider;

static inline void tb_place_collider(tb_collider *collider, tb_transform place) {
    collider->center = place.position;
    tb_quat q = place.rotation;
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    collider->axes[0] = (tb_vec3){1 - 2 * (yy + zz), 2 * (xy + q.w * q.z), 2 * (xz - q.w * q.y)};
    collider->axes[1] = (tb_vec3){2 * (xy - q.w * q.z), 1 - 2 * (xx + zz), 2 * (yz + q.w * q.x)};
    collider->axes[2] = (tb_vec3){2 * (xz + q.w * q.y), 2 * (yz - q.w * q.x), 1 - 2 * (xx + yy)};
}

tb_collider tb_collider_of(const tb_shape *shape, tb_transform place);
tb_collider tb_point_collider(tb_vec3 point);

// Makes a collider of a mesh stand for one of its triangles.
void tb_choose_triangle(tb_collider *collider, int triangle);

// Directions, into the collider's axes and out of them.
static inline tb_vec3 tb_into_collider(const tb_collider *collider, tb_vec3 a) {
    return (tb_vec3){tb_dot(collider->axes[0], a), tb_dot(collider->axes[1], a),
                     tb_dot(collider->axes[2], a)};
}
static inline tb_vec3 tb_out_of_collider(const tb_collider *collider, tb_vec3 a) {
    return tb_add_scaled(tb_add_scaled(tb_scale(collider->axes[0], a.x), collider->axes[1], a.y),
                         collider->axes[2], a.z);
}

static inline tb_vec3 tb_collider_point(const tb_collider *collider, tb_vec3 local) {
    return tb_add(collider->center, tb_out_of_collider(collider, local));
}

// A unit vector at right angles to one that is not zero.
tb_vec3 tb_perpendicular(tb_vec3 a);

// The index of the first point that lies farthest in a direction.
int tb_farthest(const tb_vec3 *points, int count, tb_vec3 direction);

// The point of the core that lies farthest in a direction.
tb_vec3 tb_support(const tb_collider *collider, tb_vec3 direction);

// The greatest dot(direction, point) over the surface, for a unit direction.
static inline double tb_collider_reach(const tb_collider *collider, tb_vec3 direction) {
    return tb_dot(direction, tb_support(collider, direction)) + collider->shape->radius;
}

// The gap between two colliders' shadows on a unit direction from a to b.
static inline double tb_gap_along(const tb_collider *a, const tb_collider *b, tb_vec3 direction) {
    return -tb_collider_reach(b, tb_negate(direction)) - tb_collider_reach(a, direction);
}

// The length that sets the scale of rounding errors.
double tb_collider_size(const tb_collider *collider);

// Sets a search's box to hold the collider, in the frame of `mesh`.
void tb_aim_search(tb_search *search, const tb_collider *mesh, const tb_collider *collider);

// Whether a hull's faces keep their normals.
static inline bool tb_is_scaled_evenly(const tb_shape *shape) {
    return shape->scale.x > 0 && shape->scale.x == shape->scale.y && shape->scale.y == shape->scale.z;
}

// In the hull's own frame.
static inline tb_vec3 tb_hull_normal(const tb_shape *shape, int face) {
    tb_vec3 normal = shape->mesh->faces[face].normal, scale = shape->scale;
    return tb_is_scaled_evenly(shape)
               ? normal
               : tb_normalize((tb_vec3){normal.x / scale.x, normal.y / scale.y, normal.z / scale.z});
}

// Flat faces. A triangle has two.
int tb_face_count(const tb_collider *collider);
tb_vec3 tb_face_normal(const tb_collider *collider, int face);

#endif
