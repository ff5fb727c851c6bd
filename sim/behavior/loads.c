#include "sim/behavior/loads.h"

#include "sim/behavior/hooks.h"

#include <string.h>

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

tb_vec3 tb_over_inertia(const tb_batch *batch, int body, tb_vec3 torque) {
    return through_axes(batch, body, batch->constants[body].inverse_inertia, torque);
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

// Along the resistance, the motion is one number. This solves for the share of the given speed that the body
// has at the substep's middle; or nearer its end, the stiffer the drag is.
void tb_resist(tb_batch *batch, int body, const tb_resistance *r) {
    double h = batch->constants[body].substep,
           turning = tb_dot(r->torque, tb_to_vec3(batch->motion[body].spin));
    double power = -tb_dot(r->force, r->velocity) - turning;
    if (!(power > 0))
        return;
    double give = h * (tb_dot(r->force, r->force) * batch->constants[body].inverse_mass +
                       tb_dot(r->torque, tb_over_inertia(batch, body, r->torque)));
    double late = 0.5 + 0.5 * give / (give + power);
    double now = -tb_dot(r->force, tb_subtract(tb_to_vec3(batch->motion[body].velocity), r->flow)) - turning,
           gain = -h *
                  (tb_dot(r->force, tb_add(tb_acceleration_so_far(batch, body), tb_support_of(batch, body))) +
                   tb_dot(r->torque, tb_spin_up_so_far(batch, body)));
    double unresisted = tb_max(now + late * gain, 0),
           share = 2 * unresisted / (power + sqrt(power * power + 4 * late * give * unresisted));
    tb_exert(batch, body, TB_BY_FIELDS, tb_scale(r->force, share * share),
             tb_scale(r->torque, share * share));
}

// A free body that its load is speeding up must not sleep, however slowly it starts.
static bool is_gathering_speed(const tb_batch *batch, int body, tb_vec3 kick, tb_vec3 added) {
    const tb_constants *constants = &batch->constants[body];
    tb_vec3 support = tb_to_vec3(batch->carry[body].support);
    if (batch->carry[body].still_steps == 0 || tb_dot(support, support) > 0)
        return false;
    tb_vec3 spin_up = tb_spin_up_so_far(batch, body);
    return (tb_dot(kick, kick) > 0.01 * tb_dot(added, added) &&
            tb_dot(kick, tb_to_vec3(batch->motion[body].velocity)) > 0) ||
           (tb_length(spin_up) * constants->extent > 0.1 * constants->sleep_speed &&
            tb_dot(spin_up, tb_to_vec3(batch->motion[body].spin)) > 0);
}

static void take_load(tb_batch *batch, int body) {
    tb_load *load = &batch->load[body];
    tb_vec3 added = tb_scale(loaded_acceleration(load), batch->constants[body].substep / 2),
            kick = tb_add(tb_to_vec3(load->own_kick), added);
    batch->constants[body].half_kick = tb_to_float3(kick);
    load->shift = batch->pose[body].shift;
    if (is_gathering_speed(batch, body, kick, added))
        batch->carry[body].still_steps = 0;
}

void tb_find_loads(tb_batch *batch) {
    if (!tb_has_hook(batch, TB_HOOK_push))
        return;
    for (int i = 0; i < batch->movers.count; i++) {
        memset(batch->load[batch->movers.items[i]].by, 0, sizeof batch->load->by);
        batch->load[batch->movers.items[i]].weight = 1;
    }
    tb_run_hook(batch, TB_HOOK_push);
    for (int i = 0; i < batch->movers.count; i++)
        if (batch->links[batch->movers.items[i]].activity == TB_AWAKE)
            take_load(batch, batch->movers.items[i]);
}

void tb_kick_spins(tb_batch *batch) {
    for (int i = 0; tb_has_hook(batch, TB_HOOK_push) && i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        tb_vec3 torque = loaded_torque(&batch->load[body]);
        if (tb_dot(torque, torque) != 0)
            batch->motion[body].spin = tb_to_float3(
                tb_add_scaled(tb_to_vec3(batch->motion[body].spin),
                              unlocked(tb_over_inertia(batch, body, torque), batch->locks[body].angular),
                              batch->constants[body].substep / 2));
    }
}

void tb_tally_loads(tb_batch *batch) {
    for (int i = 0; batch->watch.ledger && tb_has_hook(batch, TB_HOOK_push) && i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        const tb_load *load = &batch->load[body];
        if (batch->links[body].activity != TB_AWAKE)
            continue;
        tb_ledger *ledger = &batch->worlds[batch->links[body].world].ledger;
        tb_vec3 moved = tb_subtract(tb_to_vec3(batch->pose[body].shift), tb_to_vec3(load->shift)),
                turned = tb_scale(tb_add(tb_to_vec3(batch->first_mean[body].spin),
                                         tb_to_vec3(batch->second_mean[body].spin)),
                                  batch->constants[body].substep / 2);
        for (tb_account account = 0; account < TB_ACCOUNTS; account++)
            *(account == TB_BY_FIELDS ? &ledger->work_fields : &ledger->work_actions) +=
                tb_dot(tb_to_vec3(load->by[account].acceleration), moved) /
                    batch->constants[body].inverse_mass +
                tb_dot(tb_to_vec3(load->by[account].torque), turned);
    }
}
