// The bounds of moving shapes.
#include "sim/collide/collide.h"
#include "sim/collide/expiry.h"
#include "sim/collide/fixed_bounds.h"

static void list_moving_shapes(tb_batch *batch) {
    tb_ints *shapes = &batch->scratch.collide.moving_shapes;
    TB_RESERVE(*shapes, (long)batch->scratch.stale_worlds.count * batch->shape_stride);
    int count = 0;
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i], first = world * batch->shape_stride;
        int end = first + batch->worlds[world].model->shapes.count;
        for (int shape = first; shape < end; shape++) {
            uint8_t *marks = &batch->marks[shape];
            bool expired = *marks & TB_EXPIRED;
            *marks = expired ? TB_BOUNDED : *marks & TB_WHIRLING;
            shapes->items[count] = shape;
            count += expired;
            if (expired && batch->geometry[shape].type == TB_PLANE)
                TB_PUSH(batch->scratch.collide.moving_planes, shape);
        }
    }
    shapes->count = count;
}

static void bound(tb_batch *batch, const int *shapes) {
    int bodies[TB_LANES], displaced = 0;
    tw_float lasting;
    tw_mask revolves;
    tb_float4 positions[TB_LANES];
    int lanes[TB_LANES];
    for (int lane = 0; lane < TB_LANES; lane++) {
        const tb_geometry *geometry = &batch->geometry[shapes[lane]];
        tb_vec3 position = batch->position[geometry->body];
        positions[lane] = (tb_float4){(float)position.x, (float)position.y, (float)position.z,
                                      geometry->thickness < INFINITY ? geometry->thickness : 0};
        bodies[lane] = geometry->body;
        displaced |= geometry->displaced;
        lasting[lane] = geometry->lasting_turn;
        revolves[lane] = -geometry->revolves;
        lanes[lane] = lane;
    }
    tw_pose pose = tw_load_pose(batch, bodies);
    tw_motion motion = tw_load_motion(batch->motion, bodies);
    tw_quad core = TW_GATHER(batch->geometry, shapes, half),
            place = TW_GATHER(batch->geometry, shapes, position);
    tw_quad kick = TW_GATHER(batch->constants, bodies, half_kick), position = TW_GATHER(positions, lanes, x);
    if (displaced) {
        pose.shift = tw_add(pose.shift, tw_rotate(pose.rotation, place.v));
        pose.rotation = tw_compose(pose.rotation, TW_GATHER(batch->geometry, shapes, rotation));
    }

    tw_matrix axes = tw_axes(pose.rotation);
    tw_float substeps = tw_splat((float)(batch->substeps - batch->substep)), spin = tw_length(motion.angular);
    if (tw_any(revolves))
        spin = tw_select(revolves, tw_length(tw_cross(motion.angular, axes.y)), spin);
    tw_mask whirls = (spin * kick.w * substeps > lasting) & (place.w > 0);
    substeps = tw_select(whirls, tw_splat(1), substeps);
    tw_float speed = tw_length(motion.linear) + spin * place.w;
    tw_float reach = (speed + tw_length(kick.v) * substeps) * (kick.w * substeps) + TB_SLOP * position.w;

    tw_vec3 center = tw_add(position.v, pose.shift);
    tw_vec3 extent = tw_apply((tw_matrix){tw_abs3(axes.x), tw_abs3(axes.y), tw_abs3(axes.z)}, core.v);
    tw_float grown = core.w + reach;
    extent = tw_add(
        extent, tw_add_scaled((tw_vec3){grown, grown, grown}, tw_abs3(center), tw_splat(TB_BOUNDS_ROUNDING)));
    TW_SCATTER(batch->bounds, shapes, low, (tw_quad){tw_subtract(center, extent), reach});
    TW_SCATTER(batch->bounds, shapes, high, (tw_quad){tw_add(center, extent), speed});

    for (unsigned fast = tw_bits(whirls); fast;)
        tb_whirl_shape(batch, shapes[tw_next_lane(&fast)]);
}

// A plane that moves is everywhere, and one that turns has points of any speed.
static void unbound(tb_batch *batch, int shape) {
    tb_bounds *bounds = &batch->bounds[shape];
    int body = batch->geometry[shape].body;
    float horizon =
        batch->worlds[batch->links[body].world].substep * (float)(batch->substeps - batch->substep);
    bool turns = tb_length(tb_to_vec3(batch->motion[body].spin)) > 0;
    bounds->low = (tb_float3){-INFINITY, -INFINITY, -INFINITY};
    bounds->high = (tb_float3){INFINITY, INFINITY, INFINITY};
    bounds->reach = turns ? TB_NO_POINT / 4 : bounds->speed * horizon;
}

void tb_bound_shapes(tb_batch *batch) {
    list_moving_shapes(batch);
    const tb_ints *shapes = &batch->scratch.collide.moving_shapes;
    for (int i = 0; i < shapes->count; i += TB_LANES) {
        tw_index index = tw_take(shapes->items + i, shapes->count - i);
        bound(batch, index.at);
    }
    for (tb_ints *planes = &batch->scratch.collide.moving_planes; planes->count > 0; planes->count--)
        unbound(batch, planes->items[planes->count - 1]);
}
