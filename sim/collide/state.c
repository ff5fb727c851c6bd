#include "sim/batch.h"
#include "sim/collide/fixed_bounds.h"

static void free_candidates(tb_candidates *candidates) {
    free(candidates->boxes.items);
    free(candidates->flags.items);
    free(candidates->keys.items);
    free(candidates->order.items);
}

void tb_collide_scratch_free(tb_collide_scratch *scratch) {
    void *arrays[] = {
        scratch->moving_shapes.items, scratch->due.items,          scratch->keys.items,
        scratch->merged.items,        scratch->escaped.items,      scratch->key_starts.items,
        scratch->looks.items,         scratch->outcomes.items,     scratch->deferring.items,
        scratch->links.items,         scratch->neighbours.items,   scratch->neighbour_colliders.items,
        scratch->touches.items,       scratch->touch_points.items, scratch->triangles.items,
        scratch->nodes.items,         scratch->sides.items,        scratch->facets.items,
        scratch->memos.items};
    for (int i = 0; i < TB_COUNT(arrays); i++)
        free(arrays[i]);
    for (int i = 0; i < TB_COUNT(scratch->more_keys); i++)
        free(scratch->more_keys[i].items);
    for (int i = 0; i < TB_KERNELS; i++) {
        free(scratch->queues[i][false].items);
        free(scratch->queues[i][true].items);
    }
    for (int i = 0; i < scratch->candidates.count; i++)
        free_candidates(&scratch->candidates.items[i]);
    free(scratch->candidates.items);
    tb_box_tree_free(&scratch->tree);
}

void tb_clear_shapes(tb_batch *batch, int world) {
    batch->scratch.collide.memos.count = 0;
    for (int i = 0; i < batch->shape_stride; i++) {
        batch->bounds[world * batch->shape_stride + i] = TB_NO_BOUNDS;
        batch->marks[world * batch->shape_stride + i] = 0;
    }
}

// How far the core reaches from the shape's origin, or a little more.
static double core_radius(const tb_shape *shape) {
    tb_vec3 half = shape->half, scale = tb_absolute(shape->scale);
    if (shape->type == TB_HULL)
        return tb_min(tb_length(half), shape->mesh->radius * tb_max(scale.x, tb_max(scale.y, scale.z)));
    if (shape->type >= TB_CYLINDER && shape->type <= TB_ELLIPSOID)
        half = (tb_vec3){tb_max(half.x, half.z), half.y, 0};
    return tb_length(half);
}

static bool revolves(const tb_shape *shape) {
    return (shape->type == TB_CAPSULE || shape->type == TB_CYLINDER || shape->type == TB_CONE) &&
           shape->half.x == shape->half.z;
}

// A box's manifold holds the right corners for a long way, and a hull's, whose faces may be nearly level, for
// less. A cylinder's points are anchored on its axis, so only a tilt counts, and in the second order. On
// other curved shapes the points move as soon as they turn at all.
static float lasting_turn(const tb_shape *shape, bool centered) {
    if (shape->type < TB_CYLINDER || shape->type == TB_MESH)
        return TB_LONGEST_TURN;
    return centered ? 0.03F : shape->type == TB_HULL ? 0.02F : 1e-4F;
}

// A round shape turns its normal as it moves, which is what makes it roll off a balance.
static double leeway_of(const tb_shape *shape) {
    bool flat = (shape->type == TB_BOX || shape->type == TB_HULL) && shape->radius == 0;
    return TB_TOLERANCE * (flat ? 1 : 0.01) * tb_shape_thickness(shape);
}

double tb_load_shapes(tb_batch *batch, const tb_model *model, const tb_body *body, int index) {
    double extent = 0, longest = 0, leeway = INFINITY;
    for (int i = 0; i < body->shape_count; i++) {
        const tb_shape *shape = &model->shapes.items[body->first_shape + i];
        int slot = batch->links[index].first_shape + i;
        tb_transform place = tb_relative(body->principal, shape->place);
        double lever = tb_length(place.position) + core_radius(shape);
        bool centered =
            revolves(shape) &&
            tb_length(tb_across(place.position, tb_rotate(place.rotation, tb_axis(1)))) <= 1e-6 * lever;
        batch->marks[slot] = 0;
        batch->place[slot] = place;
        batch->geometry[slot] = (tb_geometry){
            .half = tb_to_float3(shape->half),
            .radius = (float)shape->radius,
            .position = tb_to_float3(place.position),
            .lever = (float)lever,
            .rotation = tb_to_float4(place.rotation),
            .thickness = (float)tb_shape_thickness(shape),
            .type = (uint8_t)shape->type,
            .body = index,
            .revolves = centered,
            .lasting_turn = lasting_turn(shape, centered),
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
        longest = tb_max(longest, lever);
        leeway = tb_min(leeway, leeway_of(shape));
    }
    batch->stance[index] =
        (tb_stance){.leeway = body->type == TB_DYNAMIC ? (float)leeway : 0, .lever = (float)longest};
    tb_disturb(batch, batch->links[index].world);
    return extent;
}
