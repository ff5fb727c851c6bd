// The geometry of one collider.
#ifndef TB_SIM_SHAPE_SHAPE_H
#define TB_SIM_SHAPE_SHAPE_H

#include "sim/shape/tree.h"

// A collision kernel takes its two shapes in this order. The types before TB_CYLINDER have wide kernels.
typedef enum {
    TB_PLANE,
    TB_BOX,
    TB_CAPSULE,
    TB_SPHERE,
    TB_CYLINDER,
    TB_CONE,
    TB_TORUS,
    TB_ELLIPSOID,
    TB_HULL,
    TB_MESH,
    TB_SHAPE_TYPES
} tb_shape_type;
enum { TB_KERNEL_TYPES = TB_CYLINDER };

// Every solid is a core grown by a radius, and the core just fits a box around the shape's origin. A sphere's
// core is a point, a capsule's a segment along y, and a torus's a circle around y. A cylinder lies along y,
// and a cone points up it. A plane is the half-space below y = 0.
typedef struct {
    tb_shape_type type;
    tb_vec3 half;        // m: half the edges of the core's box
    double radius;       // m
    const tb_mesh *mesh; // of a hull or a mesh; it outlives the shape
    tb_vec3 scale;       // of that mesh's vertices
    double frame_rate;   // Hz, of a mesh that deforms
    double time;         // s at which such a mesh is taken; 0 in a model
    tb_transform place;  // in the body's own frame
    int body, material;
    int layer, filter; // indices into the model's; see tb_can_collide
    bool sensor;
    bool buoyancy_hull; // water sees it in place of its body's other shapes
} tb_shape;

// A convex shape's core in floats.
typedef struct {
    const tb_shape *shape;
    tb_shape_type type;
    float radius;
    tb_four half, scale;
    const tb_float4 *points; // its vertices before that scale; a curved core has none
    int point_count;
} tb_core;

// Zero for a plane or a mesh.
double tb_shape_volume(const tb_shape *shape);

// How the shape's volume is spread, in its own frame.
tb_spread tb_shape_spread(const tb_shape *shape);

// Half the shape's least width, which sets the scale of its tolerances. Infinite for a plane or a mesh.
double tb_shape_thickness(const tb_shape *shape);

// A point well within a convex shape, in its own frame. A lopsided hull need not hold its origin.
static inline tb_vec3 tb_shape_heart(const tb_shape *shape) {
    return shape->type == TB_HULL ? tb_multiply(shape->mesh->spread.center, shape->scale) : TB_ZERO;
}

// As tb_shape_vertex, for a mesh of several frames.
tb_vec3 tb_deformed_vertex(const tb_shape *shape, int index);

// A vertex of a hull or a mesh at the shape's time, in the shape's own frame.
static inline tb_vec3 tb_shape_vertex(const tb_shape *shape, int index) {
    return shape->mesh->frame_count == 1 ? tb_multiply(shape->mesh->vertices[index], shape->scale)
                                         : tb_deformed_vertex(shape, index);
}

#endif
