#include "sim/solve/followers.h"

#include "sim/observe/body_state.h"

static void follow(tb_batch *batch, int world, int number) {
    const tb_body *bodies = batch->worlds[world].model->bodies.items, *body = &bodies[number];
    int carrier = number, index = world * batch->body_stride + number;
    while (bodies[carrier].follows)
        carrier = bodies[carrier].parent;
    tb_body_state state = tb_read_body(batch, world, carrier);
    tb_transform place =
        tb_attach(state.frame, tb_relative(bodies[carrier].start, tb_attach(body->start, body->principal)));
    batch->position[index] = place.position;
    batch->pose[index].rotation = tb_to_float4(tb_quat_normalize(place.rotation));
    batch->motion[index] =
        (tb_motion){.velocity = tb_to_float3(tb_add(
                        state.velocity, tb_cross(state.spin, tb_subtract(place.position, state.center)))),
                    .spin = tb_to_float3(state.spin)};
}

void tb_follow_parents(tb_batch *batch) {
    for (int w = 0; batch->driven && w < batch->world_count; w++) {
        const tb_world *world = &batch->worlds[w];
        for (int i = 0; world->has_followers && world->running && i < world->model->bodies.count; i++)
            if (world->model->bodies.items[i].present && world->model->bodies.items[i].follows)
                follow(batch, w, i);
    }
}
