// The bounds of moving shapes.
#include "sim/collide/collide.h"
#include "sim/collide/fixed_bounds.h"

// A manifold holds the right corners only until its body has turned by about this many radians.
#define LASTING_TURN 0.5F
// The points of a curved shape move over it as soon as it turns at all.
#define LASTING_ROLL 1e-4F

static void list_moving_shapes(tb_batch *batch) {
    tb_ints *shapes = &batch->scratch.collide.moving_shapes;
    TB_RESERVE(*shapes, (long)batch->scratch.stale_worlds.count * batch->shape_stride);
    int count = 0;
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++) {
        int world = batch->scratch.stale_worlds.items[i], first = world * batch->shape_stride;
        int end = first + batch->worlds[world].model->shapes.count;
        batch->worlds[world].whirling = false;
        for (int shape = first; shape < end; shape++) {
            shapes->items[count] = shape;
            tb_activity activity = batch->links[batch->geometry[shape].body].activity;
            count += activity == TB_AWAKE || activity == TB_DRIVEN;
            if (activity == TB_DRIVEN)
                TB_PUSH(batch->scratch.collide.driven_shapes, shape);
        }
    }
    shapes->count = count;
}

static void bound(tb_batch *batch, const int *shapes) {
    int bodies[TB_LANES], displaced = 0;
    unsigned rolling = 0;
    tb_float4 positions[TB_LANES];
    int lanes[TB_LANES];
    for (int lane = 0; lane < TB_LANES; lane++) {
        const tb_geometry *geometry = &batch->geometry[shapes[lane]];
        tb_vec3 position = batch->position[geometry->body];
        positions[lane] = (tb_float4){(float)position.x, (float)position.y, (float)position.z,
                                      geometry->thickness < INFINITY ? geometry->thickness : 0};
        bodies[lane] = geometry->body;
        displaced |= geometry->displaced;
        rolling |= (unsigned)geometry->rolls << lane;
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

    float substeps_left = (float)(batch->substeps - batch->substep);
    tw_float horizon = kick.w * substeps_left, spin = tw_length(motion.angular);
    tw_float speed = tw_length(motion.linear) + spin * place.w;
    tw_float reach = (speed + tw_length(kick.v) * substeps_left) * horizon + TB_SLOP * position.w;

    tw_matrix axes = tw_axes(pose.rotation);
    tw_vec3 center = tw_add(position.v, pose.shift);
    tw_vec3 extent = tw_apply((tw_matrix){tw_abs3(axes.x), tw_abs3(axes.y), tw_abs3(axes.z)}, core.v);
    tw_float grown = core.w + reach;
    extent = tw_add(
        extent, tw_add_scaled((tw_vec3){grown, grown, grown}, tw_abs3(center), tw_splat(TB_BOUNDS_ROUNDING)));
    TW_SCATTER(batch->bounds, shapes, low, (tw_quad){tw_subtract(center, extent), reach});
    TW_SCATTER(batch->bounds, shapes, high, (tw_quad){tw_add(center, extent), speed});

    rolling &= tw_bits(spin * horizon > LASTING_ROLL);
    for (unsigned fast = tw_bits((spin * horizon > LASTING_TURN) & (place.w > 0)) | rolling; fast;)
        batch->worlds[batch->links[bodies[tw_next_lane(&fast)]].world].whirling = batch->some_whirling = true;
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
    tb_ints *driven = &batch->scratch.collide.driven_shapes;
    for (; driven->count > 0; driven->count--)
        if (batch->geometry[driven->items[driven->count - 1]].type == TB_PLANE)
            unbound(batch, driven->items[driven->count - 1]);
}
