#include "sim/batch.h"
#include "sim/collide/fixed_bounds.h"

void tb_collide_scratch_free(tb_collide_scratch *scratch) {
    void *arrays[] = {scratch->moving_shapes.items, scratch->driven_shapes.items,
                      scratch->keys.items,          scratch->merged.items,
                      scratch->swept.items,         scratch->columns.items,
                      scratch->deferring.items,     scratch->links.items,
                      scratch->neighbours.items,    scratch->neighbour_colliders.items,
                      scratch->touches.items,       scratch->touch_points.items};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
    for (int a = 0; a < TB_KERNEL_TYPES; a++)
        for (int b = 0; b < TB_KERNEL_TYPES; b++)
            free(scratch->queues[a][b].items);
}

void tb_clear_shapes(tb_batch *batch, int world) {
    for (int i = 0; i < batch->shape_stride; i++)
        batch->bounds[world * batch->shape_stride + i] = TB_NO_BOUNDS;
}

// How far the core reaches from the shape's origin, or a little more.
static double core_radius(const tb_shape *shape) {
    tb_vec3 half = shape->half;
    if (shape->type >= TB_CYLINDER && shape->type <= TB_ELLIPSOID)
        half = (tb_vec3){tb_max(half.x, half.z), half.y, 0};
    return tb_length(half);
}

double tb_load_shapes(tb_batch *batch, const tb_model *model, const tb_body *body, int index) {
    double extent = 0;
    for (int i = 0; i < body->shape_count; i++) {
        const tb_shape *shape = &model->shapes.items[body->first_shape + i];
        int slot = batch->links[index].first_shape + i;
        tb_transform place = tb_relative(body->principal, shape->place);
        double lever = tb_length(place.position) + core_radius(shape);
        batch->geometry[slot] = (tb_geometry){
            .half = tb_to_float3(shape->half),
            .radius = (float)shape->radius,
            .position = tb_to_float3(place.position),
            .lever = (float)lever,
            .rotation = tb_to_float4(place.rotation),
            .thickness = (float)tb_shape_thickness(shape),
            .type = shape->type,
            .body = index,
            .rolls = shape->type >= TB_CYLINDER && shape->type <= TB_HULL,
            .discrete = body->type == TB_DYNAMIC && !body->continuous,
            .displaced = tb_length(place.position) > 0 || place.rotation.x != 0 || place.rotation.y != 0 ||
                         place.rotation.z != 0 || place.rotation.w != 1,
        };
        tb_transform in_world = tb_attach(body->start, shape->place);
        if (shape->type == TB_PLANE)
            batch->plane_normal[slot] = tb_rotate(in_world.rotation, tb_axis(1));
        if (body->type != TB_DYNAMIC)
            batch->bounds[slot] = tb_fixed_bounds(shape, in_world);
        extent = tb_max(extent, lever + shape->radius);
    }
    return extent;
}
