// Finds the impulses of a tree's constraints: each joint has borne all the momentum that its limb has been
// given. The solves have no need of them, so they are counted once for several.
#include "sim/joint/limb.h"

TW_INLINE void add_to_rows(tb_joint_type type, const tw_limb *limb, tw_joint_impulse impulse,
                           tw_float *rows) {
    const tw_vec3 torque = tw_unapply(limb->joint->axes, impulse.torque);
    tw_set_three(rows, tw_add_scaled(tw_three(rows), impulse.force, limb->sign));
    if (type == TB_FIXED_JOINT)
        tw_set_three(rows + 3, tw_add_scaled(tw_three(rows + 3), torque, limb->sign));
    if (type == TB_HINGE) {
        rows[3] += torque.y * limb->sign;
        rows[4] += torque.z * limb->sign;
    }
}

TW_INLINE void count_impulse(tb_joint_type type, tw_limb *limb, tw_float *impulses) {
    const tw_vec3 force = tw_scale(limb->given.linear, limb->body->mass);
    tw_joint_impulse borne = {
        force, tw_add(tw_apply_symmetric(limb->own, limb->given.angular), tw_cross(force, *limb->arm))};
    if (limb->children)
        borne = tw_add_impulses(borne, tw_sum_children(limb));
    tw_set_passed(type, &limb->passed, borne);
    add_to_rows(type, limb, borne, impulses + limb->first_row);
}

void tw_count_impulses(tw_pack *pack, tw_float *impulses) {
    if (!pack->uncounted)
        return;
    tw_limb *const root = pack->limbs, *const last = root + !root->joint;
    for (tw_limb *limb = root + pack->kind->dynamic_count; limb > last;) {
        limb--;
        TW_BY_LIMB(limb, count_impulse, limb, impulses);
    }
    pack->uncounted = false;
}
