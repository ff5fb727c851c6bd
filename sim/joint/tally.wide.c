// The joints' forces and work. This reads the solver's state and changes none of it.
#include "sim/joint/pack.h"

static void tally_forces(tw_pack *pack, const tb_link *link, tw_joint *joint) {
    joint->force = tw_add(joint->force, tw_linear_impulse(pack, link));
    for (int k = 0; link->type != TB_POINT_JOINT && k < tb_rows_of(link); k++) {
        const tw_row *row = &pack->rows[tb_row_of(link, k)];
        joint->torque = tw_add_scaled(joint->torque, row->angular[0],
                                      tw_keep(tw_dot(row->linear, row->linear) == 0, row->impulse));
    }
}

// What a kinematic body does through a joint is a drive's work, as is what a motor does.
static void tally_work(tw_pack *pack, const tb_link *link, const tw_joint *joint) {
    const tw_motion *means[2] = {&pack->bodies[link->bodies[0]].mean, &pack->bodies[link->bodies[1]].mean},
                    still = {0};
    bool pushed[2] = {link->bodies[0] < pack->kind->dynamic_count,
                      link->bodies[1] < pack->kind->dynamic_count};
    tw_float work = tw_zero(), drive_work = tw_zero(), rate = tw_zero();
    for (int k = 0; k < tb_rows_of(link); k++) {
        const tw_row *row = &pack->rows[tb_row_of(link, k)];
        rate = tw_rate_of(row, means[0], means[1]);
        work += row->impulse * rate;
        if (!pushed[0] || !pushed[1])
            drive_work -=
                row->impulse * tw_rate_of(row, pushed[0] ? &still : means[0], pushed[1] ? &still : means[1]);
    }
    tw_float motor = link->axis_row >= 0 ? joint->actors[TB_MOTOR] * rate : tw_zero();
    pack->work += work - motor;
    pack->drive_work += drive_work + motor;
}

void tw_tally_half(const tb_batch *batch, tw_pack *pack, const tb_motion *means) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->link_count; i++)
        tally_forces(pack, &kind->links[i], &pack->joints[i]);
    if (!batch->watch.ledger)
        return;
    for (int i = 0; i < kind->body_count; i++)
        pack->bodies[i].mean = tw_load_motion(means, pack->bodies[i].reads.at);
    for (int i = 0; i < kind->link_count; i++)
        tally_work(pack, &kind->links[i], &pack->joints[i]);
}
