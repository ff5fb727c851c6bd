// What an impact tells the ledger, the log and the bodies' traits.
#include "sim/behavior/hooks.h"
#include "sim/observe/ledger.h"
#include "sim/solve/encounter.h"

static tb_transform pose_in_lane(const tw_pose *pose, int lane) {
    tb_vec3 axis = tw_in_lane(&pose->rotation.v, lane);
    return (tb_transform){tw_in_lane(&pose->shift, lane), {axis.x, axis.y, axis.z, pose->rotation.w[lane]}};
}

// The velocity that gravity alone would have given a body by `time`, less what its forecast gave it.
TW_INLINE tw_vec3 unforeseen(const tb_batch *batch, const tw_places *bodies, const tw_striker *b,
                             tw_float time, tw_float substep) {
    return tw_scale(tw_subtract(tw_scale(TW_READ(batch->constants, bodies, half_kick).v, 2 / substep),
                                b->forecast.acceleration),
                    time);
}

// From b's centre to where the impact acts.
TW_INLINE tw_vec3 arm_of(const tw_constraint *c, const tw_exchange *e) {
    tw_float load = tw_zero();
    tw_vec3 moment = tw_zero3();
    for (int i = 0; i < c->form.points; i++) {
        load += e->loads[i];
        moment = tw_add_scaled(moment, c->arm[i], e->loads[i]);
    }
    return tw_apply(c->frame, tw_scale(moment, tw_inverse(load)));
}

static tb_blow blow_in_lane(const tw_encounter *m, const tw_exchange *e, const tw_vec3 *arm, float time,
                            int lane) {
    return (tb_blow){.time = time,
                     .speed = e->speed[lane],
                     .arm = tw_in_lane(arm, lane),
                     .a = pose_in_lane(&m->a.pose, lane),
                     .b = pose_in_lane(&m->b.pose, lane)};
}

void tw_report_impact(tb_batch *batch, const tw_encounter *m, const tw_exchange *e, const tw_float *time,
                      unsigned lanes) {
    const tw_constraint *c = &m->c;
    tw_vec3 impulse = tw_apply(c->frame, e->total.force), arm = arm_of(c, e);
    // Coasting back changes potential energy as if the bodies had been falling freely.
    tw_float normal_work =
        e->normal_work +
        tw_dot(impulse, tw_subtract(unforeseen(batch, &c->places_b, &m->b, *time, c->substep),
                                    unforeseen(batch, &c->places_a, &m->a, *time, c->substep)));
    tw_float drive_work = c->form.grounded ? tw_zero() : tw_drive_work(c, e->total, &m->a.motion);
    while (lanes) {
        int lane = tw_next_lane(&lanes);
        batch->worlds[batch->contacts.items[c->contacts[lane]].world].ledger.work_drives += drive_work[lane];
        tb_contact *contact = &batch->contacts.items[c->contacts[lane]];
        if (batch->watch.ledger)
            tb_book_impact(batch, contact, tw_in_lane(&impulse, lane), normal_work[lane],
                           e->friction_work[lane]);
        if (batch->watch.impacts) {
            tb_blow blow = blow_in_lane(m, e, &arm, (*time)[lane], lane);
            blow.impulse = tw_in_lane(&impulse, lane);
            tb_log_impact(batch, contact, &blow);
        }
    }
}

// Spare lanes repeat a contact, and store their results over its own.
static void set_lanes(tw_vec3 *to, const tw_constraint *c, int contact, tb_vec3 value) {
    for (int lane = 0; lane < TB_LANES; lane++)
        if (c->contacts[lane] == contact) {
            to->x[lane] = (float)value.x;
            to->y[lane] = (float)value.y;
            to->z[lane] = (float)value.z;
        }
}

bool tw_consult_traits(tb_batch *batch, const tw_encounter *m, const tw_exchange *e, float time, int lane,
                       const tw_motion *before[2], tw_motion *after[2]) {
    tb_contact *contact = &batch->contacts.items[m->c.contacts[lane]];
    const int numbers[2] = {batch->geometry[contact->shape_a].body, contact->body_b};
    if (!tb_model_of(batch, numbers[0])->trait_count && !tb_model_of(batch, numbers[1])->trait_count)
        return false;
    tw_vec3 arm = arm_of(&m->c, e);
    tb_blow blow = blow_in_lane(m, e, &arm, time, lane);
    tb_struck_body bodies[2];
    for (int side = 0; side < 2; side++) {
        tb_transform pose = side ? blow.b : blow.a;
        if (!side && contact->body_a == batch->ground)
            pose.rotation = tb_to_quat(batch->pose[numbers[0]].rotation);
        bodies[side] =
            (tb_struck_body){numbers[side] % batch->body_stride,
                             {tb_add(batch->position[numbers[side]], pose.position), pose.rotation},
                             tw_in_lane(&before[side]->linear, lane),
                             tw_in_lane(&before[side]->angular, lane),
                             tw_in_lane(&after[side]->linear, lane),
                             tw_in_lane(&after[side]->angular, lane)};
    }
    if (!tb_tell_of_strike(batch, contact, &blow, bodies))
        return false;
    for (int side = !tb_is_pushed(batch, numbers[0]); side < 2; side++) {
        set_lanes(&after[side]->linear, &m->c, m->c.contacts[lane], bodies[side].velocity);
        set_lanes(&after[side]->angular, &m->c, m->c.contacts[lane], bodies[side].spin);
    }
    return true;
}
