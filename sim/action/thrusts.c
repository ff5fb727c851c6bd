#include "sim/action/action.h"
#include "sim/behavior/loads.h"
#include "sim/solve/sleep.h"

static void prepare(const tb_actor *self) {
    tb_model *model = self->model;
    int kept = 0;
    for (int i = 0; i < model->thrusts.count; i++) {
        tb_thrust thrust = model->thrusts.items[i];
        if ((thrust.until - tb_time_of(self)) * model->settings.rate < 1e-6 ||
            !tb_body_of(self, thrust.body)->present)
            continue;
        tb_wake_body(self->batch, self->first + thrust.body);
        model->thrusts.items[kept++] = thrust;
    }
    model->thrusts.count = kept;
}

// One that ends within a substep acts for its share of it.
static void push(const tb_actor *self) {
    tb_batch *batch = self->batch;
    for (int i = 0; i < self->model->thrusts.count; i++) {
        const tb_thrust *thrust = &self->model->thrusts.items[i];
        double share =
            tb_clamp((thrust->until - tb_time_of(self)) * self->model->settings.rate * batch->substeps, 0, 1);
        tb_quat axes = thrust->frame >= 0 && tb_body_of(self, thrust->frame)->present
                           ? tb_midway_frame(batch, self->first + thrust->frame).rotation
                           : TB_NO_ROTATION;
        tb_vec3 force = tb_rotate(axes, tb_scale(thrust->force, share)),
                arm = tb_rotate(tb_midway_rotation(batch, self->first + thrust->body), thrust->arm);
        tb_exert(batch, self->first + thrust->body, TB_BY_ACTIONS, force,
                 tb_add(tb_rotate(axes, tb_scale(thrust->torque, share)), tb_cross(arm, force)));
    }
}

const tb_behavior_kind TB_THRUSTS_KIND = {.prepare = prepare, .push = push};
