// The joints' forces and work. This reads the solver's state and changes none of it.
#include "sim/joint/rows.h"

TW_INLINE void tally_forces(tb_joint_type type, const tw_float *impulses, const tb_joint_link *link,
                            tw_joint *joint) {
    tw_joint_impulse impulse = tw_sum_rows(type, link, joint, impulses);
    joint->force = tw_add(joint->force, impulse.force);
    if (type != TB_POINT_JOINT)
        joint->torque = tw_add(joint->torque, impulse.torque);
}

TW_INLINE tw_float work_of(tw_joint_impulse impulse, tw_motion motion) {
    return tw_dot(impulse.force, motion.linear) + tw_dot(impulse.torque, motion.angular);
}

// Over the half, at the joint.
TW_INLINE tw_motion mean_at(const tw_pack *pack, int index, tw_vec3 arm, bool first_half) {
    const tw_jointed_body *body = &pack->bodies[index];
    if (index >= pack->kind->dynamic_count)
        return tw_motion_at(body->motion, arm);
    return tw_motion_at(first_half ? body->first_mean
                                   : (tw_motion){tw_mean(body->second_mean.linear, body->motion.linear),
                                                 tw_mean(body->second_mean.angular, body->motion.angular)},
                        arm);
}

// What a kinematic body does through a joint is a drive's work, as is what a motor does.
static void tally_work(tw_pack *pack, const tb_joint_link *link, const tw_joint *joint,
                       const tw_float *impulses, bool first_half) {
    tw_joint_impulse impulse = tw_sum_rows(link->type, link, joint, impulses);
    tw_motion a = mean_at(pack, link->bodies[0], joint->arms[0], first_half),
              b = mean_at(pack, link->bodies[1], joint->arms[1], first_half),
              relative = {tw_subtract(a.linear, b.linear), tw_subtract(a.angular, b.angular)};
    tw_float driven = link->bodies[0] >= pack->kind->dynamic_count   ? -work_of(impulse, a)
                      : link->bodies[1] >= pack->kind->dynamic_count ? work_of(impulse, b)
                                                                     : tw_zero();
    tw_float motor =
        link->axis_row < 0 || impulses != pack->impulses
            ? tw_zero()
            : joint->actors[TB_MOTOR] *
                  tw_dot(joint->axes.x, link->type == TB_HINGE ? relative.angular : relative.linear);
    pack->work += work_of(impulse, relative) - motor;
    pack->drive_work += driven + motor;
}

TW_INLINE void tally(tw_pack *pack, const tw_float *impulses, bool first_half, bool ledger) {
    const tb_mechanism_kind *kind = pack->kind;
    for (int i = 0; i < kind->link_count; i++)
        TW_BY_TYPE(kind->links[i].type, tally_forces, impulses, &kind->links[i], &pack->joints[i]);
    for (int i = 0; ledger && i < kind->link_count; i++)
        tally_work(pack, &kind->links[i], &pack->joints[i], impulses, first_half);
}

void tw_tally_half(tw_pack *pack, bool first_half, bool ledger) {
    tally(pack, pack->impulses, first_half, ledger);
}

void tw_tally_jolt(tw_pack *pack, bool ledger) {
    tally(pack, pack->values, false, ledger);
}
