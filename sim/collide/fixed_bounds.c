#include "sim/collide/fixed_bounds.h"

// A half-space has a bound only where it faces along an axis.
static tb_bounds plane_bounds(tb_transform place) {
    tb_vec3 normal = tb_rotate(place.rotation, tb_axis(1));
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        double along = tb_component(normal, axis), level = tb_component(place.position, axis);
        double pad = fabs(level) * TB_BOUNDS_ROUNDING;
        bool facing =
            fabs(tb_component(normal, (axis + 1) % 3)) + fabs(tb_component(normal, (axis + 2) % 3)) < 1e-14;
        low[axis] = facing && along < 0 ? (float)(level - pad) : -INFINITY;
        high[axis] = facing && along > 0 ? (float)(level + pad) : INFINITY;
    }
    return (tb_bounds){.low = {low[0], low[1], low[2]}, .high = {high[0], high[1], high[2]}};
}

tb_bounds tb_fixed_bounds(const tb_shape *shape, tb_transform place) {
    if (shape->type == TB_PLANE)
        return plane_bounds(place);
    tb_vec3 extent = {shape->radius, shape->radius, shape->radius};
    for (int axis = 0; axis < 3; axis++)
        extent =
            tb_add(extent, tb_absolute(tb_rotate(place.rotation, tb_multiply(tb_axis(axis), shape->half))));
    extent = tb_add(extent, tb_scale(tb_add(extent, tb_absolute(place.position)), TB_BOUNDS_ROUNDING));
    return (tb_bounds){.low = tb_to_float3(tb_subtract(place.position, extent)),
                       .high = tb_to_float3(tb_add(place.position, extent))};
}
