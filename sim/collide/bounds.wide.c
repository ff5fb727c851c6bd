// The bounds of moving shapes.
#include "sim/collide/collide.h"
#include "sim/collide/expiry.h"
#include "sim/collide/fixed_bounds.h"
#include "sim/collide/wide_shape.h"

static void list_moving_shapes(tb_batch *batch) {
    const tb_ints stale = batch->scratch.stale_worlds;
    tb_ints *shapes = &batch->scratch.collide.moving_shapes;
    int stride = batch->shape_stride;
    TB_RESERVE(*shapes, (long)stale.count * stride);
    int *next = shapes->items;
    uint8_t *marks = batch->marks;
    for (int i = 0; i < stale.count; i++)
        for (int shape = stale.items[i] * stride, end = shape + stride; shape < end; shape++) {
            int old = marks[shape], expired = old & TB_EXPIRED;
            marks[shape] = (uint8_t)(expired * TB_BOUNDED + !expired * (old & TB_WHIRLING));
            *next = shape;
            next += expired;
        }
    shapes->count = (int)(next - shapes->items);
}

TW_INLINE tw_vec3 read_positions(const tb_batch *batch, const tw_places *bodies) {
    tw_point positions[TB_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < TB_LANES; lane++) {
        tw_long_point position;
        tw_read_position(&position, batch, bodies, lane);
        positions[lane] = __builtin_convertvector(position, tw_point);
    }
    return tw_from_points(positions);
}

// Returns the lanes that hold planes.
TW_INLINE unsigned bound(tb_batch *batch, const tw_places *shapes) {
    tw_shape_facts facts = tw_read_facts(batch, shapes);
    tw_places bodies = tw_places_in(facts.body);
    tw_vec3 position = read_positions(batch, &bodies);
    tw_pose pose = tw_read_pose(batch->pose, &bodies);
    tw_motion motion = tw_read_motion(batch->motion, &bodies);
    tw_quad core = TW_READ(batch->geometry, shapes, half), place = TW_READ(batch->geometry, shapes, position);
    tw_quad kick = TW_READ(batch->constants, &bodies, half_kick);
    tw_mask revolves = TW_HAS(facts, revolves);
    if (tw_any(TW_HAS(facts, displaced))) {
        pose.shift = tw_add(pose.shift, tw_rotate(pose.rotation, place.v));
        pose.rotation = tw_compose(pose.rotation, TW_READ(batch->geometry, shapes, rotation));
    }

    tw_matrix axes = tw_axes(pose.rotation);
    tw_float substeps = tw_splat((float)(batch->substeps - batch->substep)), spin = tw_length(motion.angular);
    if (tw_any(revolves))
        spin = tw_select(revolves, tw_length(tw_cross(motion.angular, axes.y)), spin);
    tw_mask whirls = (spin * kick.w * substeps > facts.lasting_turn) & (place.w > 0);
    substeps = tw_select(whirls, tw_splat(1), substeps);
    tw_float speed = tw_length(motion.linear) + spin * place.w;
    tw_float slop = TB_SLOP * tw_keep(facts.thickness < INFINITY, facts.thickness);
    tw_float reach = (speed + tw_length(kick.v) * substeps) * (kick.w * substeps) + slop;

    tw_vec3 center = tw_add(position, pose.shift);
    tw_vec3 extent = tw_apply((tw_matrix){tw_abs3(axes.x), tw_abs3(axes.y), tw_abs3(axes.z)}, core.v);
    tw_float grown = core.w + reach;
    extent = tw_add(
        extent, tw_add_scaled((tw_vec3){grown, grown, grown}, tw_abs3(center), tw_splat(TB_BOUNDS_ROUNDING)));
    TW_WRITE_PAIR(batch->bounds, shapes, low, (tw_quad){tw_subtract(center, extent), reach},
                  (tw_quad){tw_add(center, extent), speed});

    for (unsigned fast = tw_bits(whirls); fast;)
        tb_whirl_shape(batch, tw_body_at(shapes, tw_next_lane(&fast)));
    return tw_bits(tw_is_type(facts, TB_PLANE));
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
        tw_places places = tw_take_places(shapes->items + i, shapes->count - i);
        for (unsigned planes = bound(batch, &places); planes;)
            unbound(batch, tw_body_at(&places, tw_next_lane(&planes)));
    }
}
