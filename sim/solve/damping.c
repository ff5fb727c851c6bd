#include "sim/solve/damping.h"

#include "sim/observe/ledger.h"

static tb_float3 times(tb_float3 a, float factor) {
    return (tb_float3){a.x * factor, a.y * factor, a.z * factor};
}

// Returns the energy that this takes, if the ledger is kept.
static double slow_down(tb_batch *batch, int body, float kept_speed, float kept_spin) {
    double before = batch->watch.ledger ? tb_kinetic_energy(batch, body) : 0;
    batch->motion[body].velocity = times(batch->motion[body].velocity, kept_speed);
    batch->motion[body].spin = times(batch->motion[body].spin, kept_spin);
    return batch->watch.ledger ? before - tb_kinetic_energy(batch, body) : 0;
}

static void damp_body(tb_batch *batch, tb_world *world, int body) {
    const tb_constants *constants = &batch->constants[body];
    const tb_body *model = tb_model_of(batch, body);
    if (constants->kept_speed < 1 || constants->kept_spin < 1)
        world->ledger.loss_damping += slow_down(batch, body, constants->kept_speed, constants->kept_spin);
    double speed = tb_length(tb_to_vec3(batch->motion[body].velocity)),
           spin = tb_length(tb_to_vec3(batch->motion[body].spin));
    if (speed > model->speed_limit || spin > model->max_spin)
        world->ledger.loss_limits += slow_down(batch, body, (float)tb_min(model->speed_limit / speed, 1),
                                               (float)tb_min(model->max_spin / spin, 1));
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
