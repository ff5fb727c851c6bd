#include "sim/behavior/loads.h"

static tb_vec3 unlocked(tb_vec3 a, tb_float3 locks) {
    return tb_subtract(a, tb_multiply(a, tb_to_vec3(locks)));
}

void tb_exert(tb_batch *batch, int body, tb_account account, tb_vec3 force, tb_vec3 torque) {
    if (batch->links[body].activity != TB_AWAKE)
        return;
    tb_float3 *linear = &batch->load[body].by[account].acceleration,
              *angular = &batch->load[body].by[account].torque;
    force = unlocked(tb_scale(force, batch->constants[body].inverse_mass), batch->locks[body].linear);
    *linear = tb_to_float3(tb_add(tb_to_vec3(*linear), force));
    *angular = tb_to_float3(tb_add(tb_to_vec3(*angular), unlocked(torque, batch->locks[body].angular)));
}

static tb_vec3 own_gravity(const tb_batch *batch, int body) {
    return tb_scale(tb_to_vec3(batch->load[body].own_kick), 2 / (double)batch->constants[body].substep);
}

void tb_scale_gravity(tb_batch *batch, int body, double share) {
    tb_load *load = &batch->load[body];
    tb_float3 *linear = &load->by[TB_BY_FIELDS].acceleration;
    *linear =
        tb_to_float3(tb_add_scaled(tb_to_vec3(*linear), own_gravity(batch, body), share - load->weight));
    load->weight = (float)share;
}

static tb_vec3 loaded_acceleration(const tb_load *load) {
    return tb_add(tb_to_vec3(load->by[TB_BY_FIELDS].acceleration),
                  tb_to_vec3(load->by[TB_BY_ACTIONS].acceleration));
}

static tb_vec3 loaded_torque(const tb_load *load) {
    return tb_add(tb_to_vec3(load->by[TB_BY_FIELDS].torque), tb_to_vec3(load->by[TB_BY_ACTIONS].torque));
}

tb_vec3 tb_acceleration_so_far(const tb_batch *batch, int body) {
    return tb_add(own_gravity(batch, body), loaded_acceleration(&batch->load[body]));
}

tb_vec3 tb_spin_up_so_far(const tb_batch *batch, int body) {
    return tb_over_inertia(batch, body, loaded_torque(&batch->load[body]));
}

tb_vec3 tb_support_of(const tb_batch *batch, int body) {
    return tb_scale(tb_to_vec3(batch->carry[body].support), 2 / (double)batch->constants[body].substep);
}

static tb_vec3 through_axes(const tb_batch *batch, int body, tb_float3 values, tb_vec3 a) {
    if ((values.x == values.y && values.y == values.z) || tb_dot(a, a) == 0)
        return tb_scale(a, values.x);
    tb_quat rotation = tb_to_quat(batch->pose[body].rotation);
    return tb_rotate(rotation, tb_multiply(tb_to_vec3(values), tb_unrotate(rotation, a)));
}

tb_vec3 tb_times_inertia(const tb_batch *batch, int body, tb_vec3 spin_up) {
    return through_axes(batch, body, batch->constants[body].inertia, spin_up);
}

// Each lock adds the torque about its axis that stops the turning there: one step of elimination.
tb_vec3 tb_over_inertia(const tb_batch *batch, int body, tb_vec3 torque) {
    tb_float3 inverse = batch->constants[body].inverse_inertia;
    tb_vec3 spin_up = through_axes(batch, body, inverse, torque), answers[3],
            locked = tb_to_vec3(batch->locks[body].angular);
    for (int i = 0; i < 3; i++) {
        answers[i] = TB_ZERO;
        if (tb_component(locked, i) == 0)
            continue;
        tb_vec3 answer = through_axes(batch, body, inverse, tb_axis(i));
        for (int k = 0; k < i; k++)
            answer = tb_add_scaled(answer, answers[k], -tb_component(answer, k));
        answers[i] = tb_scale(answer, 1 / tb_component(answer, i));
        spin_up = tb_add_scaled(spin_up, answers[i], -tb_component(spin_up, i));
    }
    return spin_up;
}

tb_vec3 tb_midway_center(const tb_batch *batch, int body) {
    return tb_add_scaled(tb_add(batch->position[body], tb_to_vec3(batch->pose[body].shift)),
                         tb_to_vec3(batch->motion[body].velocity), batch->constants[body].substep / 2);
}

tb_quat tb_midway_rotation(const tb_batch *batch, int body) {
    tb_vec3 part = tb_scale(tb_to_vec3(batch->motion[body].spin), batch->constants[body].substep / 8);
    double square = tb_dot(part, part), scale = 2 / (1 + square); // Cayley's form needs no root
    return tb_compose((tb_quat){part.x * scale, part.y * scale, part.z * scale, scale - 1},
                      tb_to_quat(batch->pose[body].rotation));
}

tb_transform tb_midway_frame(const tb_batch *batch, int body) {
    const tb_body *model = tb_model_of(batch, body);
    if (model->type == TB_STATIC)
        return model->start;
    tb_quat rotation = tb_compose(tb_midway_rotation(batch, body), tb_conjugate(model->principal.rotation));
    return (tb_transform){
        tb_subtract(tb_midway_center(batch, body), tb_rotate(rotation, model->principal.position)), rotation};
}
