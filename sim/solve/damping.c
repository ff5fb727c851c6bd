#include "sim/solve/damping.h"

#include "sim/observe/ledger.h"

static tb_float3 times(tb_float3 a, float factor) {
    return (tb_float3){a.x * factor, a.y * factor, a.z * factor};
}

static void damp_body(tb_batch *batch, tb_world *world, int body) {
    const tb_constants *constants = &batch->constants[body];
    double before = batch->watch.ledger ? tb_kinetic_energy(batch, body) : 0;
    batch->motion[body].velocity = times(batch->motion[body].velocity, constants->kept_speed);
    batch->motion[body].spin = times(batch->motion[body].spin, constants->kept_spin);
    if (batch->watch.ledger)
        world->ledger.loss_damping += before - tb_kinetic_energy(batch, body);
}

void tb_damp(tb_batch *batch) {
    for (int w = 0; batch->damped && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        if (!world->damped || !world->running)
            continue;
        for (int body = w * batch->body_stride; body < (w + 1) * batch->body_stride; body++)
            if (batch->links[body].activity == TB_AWAKE)
                damp_body(batch, world, body);
    }
}
