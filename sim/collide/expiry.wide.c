#include "sim/collide/expiry.h"

#include "sim/collide/collide.h"

// The rooms by which a body may be about to move in one step, which is well within the slop of its bounds.
#define STRIDE 5.0F

// The lanes whose bodies have used up their room, or are too fast for their bounds. Those take a new stance.
TW_INLINE unsigned find_restless(tb_batch *batch, const tw_places *bodies, tw_mask disturbed) {
    tw_quad drift = TW_READ(batch->stance, bodies, drift);
    if (!tw_any(disturbed | (drift.w < INFINITY))) // ghosts
        return 0;
    tw_motion motion = tw_read_motion(batch->motion, bodies);
    tw_quad rotation = TW_READ(batch->pose, bodies, rotation),
            kept = TW_READ(batch->stance, bodies, rotation);
    tw_quad kick = TW_READ(batch->constants, bodies, half_kick);
    tw_quad limits = TW_READ(batch->stance, bodies, leeway);
    tw_float steps = tw_splat((float)batch->substeps), horizon = kick.w * steps, pull = tw_length(kick.v);
    tw_vec3 turned = tw_subtract(rotation.v, kept.v);
    tw_float angle = 2 * tw_sqrt(tw_dot(turned, turned) + (rotation.w - kept.w) * (rotation.w - kept.w));
    tw_float moved = tw_length(drift.v) + angle * limits.v.y;
    tw_float speed = tw_length(motion.linear) + tw_length(motion.angular) * limits.v.y +
                     tw_positive(pull - limits.v.z) * steps;
    tw_mask restless =
        disturbed | ((drift.w < INFINITY) & ~((moved < drift.w) & (speed * horizon < STRIDE * drift.w)));
    if (!tw_any(restless))
        return 0;
    limits.v.z = tw_select(restless, pull, limits.v.z);
    TW_WRITE(batch->stance, bodies, rotation, tw_select4(restless, rotation, kept));
    TW_WRITE(batch->stance, bodies, drift, tw_select4(restless, (tw_quad){tw_zero3(), limits.v.x}, drift));
    TW_WRITE(batch->stance, bodies, leeway, limits);
    return tw_bits(restless);
}

// One that collides with nothing need not expire again until its world is changed.
static bool is_ghost(const tb_batch *batch, int body) {
    const tb_model *model = batch->worlds[batch->links[body].world].model;
    const tb_body *definition = tb_model_of(batch, body);
    for (int i = 0; i < definition->shape_count; i++)
        if (model->shapes.items[definition->first_shape + i].filter != TB_NOTHING)
            return false;
    return true;
}

static void expire_restless(tb_batch *batch) {
    tb_list_movers(batch);
    for (int i = 0; i < batch->movers.count; i += TB_LANES) {
        tw_places bodies = tw_take_places(batch->movers.items + i, batch->movers.count - i);
        tw_mask disturbed = {0};
        for (int lane = 0; batch->some_disturbed && lane < TB_LANES; lane++)
            disturbed[lane] = -batch->worlds[batch->links[tw_body_at(&bodies, lane)].world].disturbed;
        for (unsigned lanes = find_restless(batch, &bodies, disturbed); lanes;) {
            int lane = tw_next_lane(&lanes), body = tw_body_at(&bodies, lane);
            const tb_body_links *links = &batch->links[body];
            if (disturbed[lane] && is_ghost(batch, body))
                batch->stance[body].room = INFINITY;
            for (int shape = 0; shape < links->shape_count; shape++)
                batch->marks[links->first_shape + shape] = TB_EXPIRED;
            batch->worlds[links->world].stale = batch->some_stale = true;
        }
    }
    bool left = false;
    for (int w = 0; batch->some_disturbed && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        world->disturbed &= !(world->running && world->awake);
        left |= world->disturbed;
    }
    batch->some_disturbed = left;
}

// At a step's start, whatever whirled has expired already.
static void expire_whirling(tb_batch *batch) {
    batch->some_whirling = false;
    for (int w = 0; w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        int first = w * batch->shape_stride;
        for (int i = 0; world->whirling && world->running && i < world->model->shapes.count; i++)
            if (batch->marks[first + i] & TB_WHIRLING) {
                batch->marks[first + i] = TB_EXPIRED;
                world->stale = batch->some_stale = true;
            }
        world->whirling = false;
    }
}

void tb_expire_contacts(tb_batch *batch) {
    if (batch->substep == 0)
        expire_restless(batch);
    else if (batch->some_whirling)
        expire_whirling(batch);
}
