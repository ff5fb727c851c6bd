// The geometry of one collider.
#ifndef TB_SIM_SHAPE_SHAPE_H
#define TB_SIM_SHAPE_SHAPE_H

#include "sim/base/vector.h"

// A collision kernel takes its two shapes in this order.
typedef enum { TB_PLANE, TB_BOX, TB_CAPSULE, TB_SPHERE, TB_SHAPE_TYPES } tb_shape_type;

// Every solid is a box-shaped core grown by a radius: a sphere's core is a point, and a capsule's a
// segment along y. A plane is the half-space below y = 0.
typedef struct {
    tb_shape_type type;
    tb_vec3 half;       // m: half the core's edges
    double radius;      // m
    tb_transform place; // in the body's own frame
    int body, material;
    int layer, filter; // indices into the model's; see tb_can_collide
    bool sensor;
} tb_shape;

double tb_shape_volume(const tb_shape *shape);

// The moments of inertia of one kilogram of the shape, about its own axes, in m^2.
tb_vec3 tb_shape_gyration(const tb_shape *shape);

// Half the shape's least width, which sets the scale of its tolerances. Infinite for a plane.
double tb_shape_thickness(const tb_shape *shape);

#endif
