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

void tb_find_loads(tb_batch *batch) {
    if (!tb_has_hook(batch, TB_HOOK_push))
        return;
    for (int i = 0; i < batch->movers.count; i++)
        memset(batch->load[batch->movers.items[i]].by, 0, sizeof batch->load->by);
    tb_run_hook(batch, TB_HOOK_push);
    for (int i = 0; i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        tb_load *load = &batch->load[body];
        if (batch->links[body].activity != TB_AWAKE)
            continue;
        tb_vec3 acceleration = tb_add(tb_to_vec3(load->by[TB_BY_FIELDS].acceleration),
                                      tb_to_vec3(load->by[TB_BY_ACTIONS].acceleration));
        batch->constants[body].half_kick = tb_to_float3(
            tb_add(tb_to_vec3(load->own_kick), tb_scale(acceleration, batch->constants[body].substep / 2)));
        load->shift = batch->pose[body].shift;
    }
}

void tb_kick_spins(tb_batch *batch) {
    for (int i = 0; tb_has_hook(batch, TB_HOOK_push) && i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        const tb_load *load = &batch->load[body];
        tb_vec3 torque =
            tb_add(tb_to_vec3(load->by[TB_BY_FIELDS].torque), tb_to_vec3(load->by[TB_BY_ACTIONS].torque));
        if (tb_dot(torque, torque) == 0)
            continue;
        tb_quat rotation = tb_to_quat(batch->pose[body].rotation);
        tb_vec3 gain = tb_rotate(rotation, tb_multiply(tb_to_vec3(batch->constants[body].inverse_inertia),
                                                       tb_unrotate(rotation, torque)));
        batch->motion[body].spin = tb_to_float3(
            tb_add(tb_to_vec3(batch->motion[body].spin),
                   tb_scale(unlocked(gain, batch->locks[body].angular), batch->constants[body].substep / 2)));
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
