// Several contacts that are hit at one moment.
//
// Solved one after another, the first would bounce before the second had felt anything, and a table dropped
// flat would leave spinning. Here all are compressed together, and then all rebound. That is rare, so each
// contact simply has every lane to itself. The batch's motions hold the velocities at the moment meanwhile.
#include "sim/behavior/hooks.h"
#include "sim/solve/encounter.h"
#include "sim/solve/impact.h"

enum { ROUNDS_TOGETHER = 24 };

typedef struct {
    tw_encounter m;
    tw_exchange e;
    tw_mask touching[TB_MAX_POINTS];
    tw_float given[TB_MAX_POINTS], loads[TB_MAX_POINTS];
    tw_impulses extra;
} party;

static void push_party(tb_batch *batch, const party *p, tw_wrench wrench) {
    const tw_constraint *c = &p->m.c;
    tw_motion a = tw_read_motion(batch->motion, &c->places_a),
              b = tw_read_motion(batch->motion, &c->places_b);
    tw_push_bodies(c, &a, &b, wrench, c->form);
    tw_write_motion(batch->motion, &p->m.c.writes_a, a);
    tw_write_motion(batch->motion, &c->places_b, b);
}

TW_INLINE void run_round(tb_batch *batch, party *p, bool rubbing, tw_form form) {
    const tw_constraint *c = &p->m.c;
    tw_motion now = tw_gather_relative(c, batch->motion, form);
    tw_wrench normal = tw_stop_points(c, &now, p->extra.normal, p->touching, TB_IMPACT_SWEEPS, form.points),
              friction = {0};
    TB_EACH_POINT (i, form.points)
        p->loads[i] = p->given[i] + p->extra.normal[i];
    tw_press_relative(c, &now, normal, form);
    if (rubbing)
        friction = tw_solve_friction(c, &now, &p->extra, p->loads, form);
    push_party(batch, p, tw_join(normal, friction));
}

static void run_phase_together(tb_batch *batch, party *parties, int count) {
    for (party *p = parties; p < parties + count; p++) {
        p->extra = (tw_impulses){0};
        push_party(batch, p, tw_normal_wrench(&p->m.c, p->given, TB_MAX_POINTS));
    }
    // Friction waits for the normals to settle, as in a single impact.
    for (int round = 0; round < 2 * ROUNDS_TOGETHER; round++)
        for (party *p = parties; p < parties + count; p++)
            TW_SPECIALIZE_PAIR(p->m.c.form, run_round, batch, p, round >= ROUNDS_TOGETHER);
    for (party *p = parties; p < parties + count; p++)
        tw_add_phase(&p->m.c, &p->e, tw_gather_relative(&p->m.c, batch->motion, p->m.c.form), p->loads,
                     &p->extra, TB_MAX_POINTS);
}

static void report_party(tb_batch *batch, const party *p, const tw_float *time) {
    bool pushed = p->e.total.force.z[0] > 0;
    if (batch->watch.ledger || batch->watch.impacts)
        tw_report_impact(batch, &p->m, &p->e, time, pushed);
    if (!pushed || !tb_has_hook(batch, TB_HOOK_strike))
        return;
    tw_motion after[2] = {tw_read_motion(batch->motion, &p->m.c.places_a),
                          tw_read_motion(batch->motion, &p->m.c.places_b)};
    if (!tw_consult_traits(batch, &p->m, &p->e, (*time)[0], 0,
                           (const tw_motion *[]){&p->m.a.motion, &p->m.b.motion},
                           (tw_motion *[]){&after[0], &after[1]}))
        return;
    for (int side = 0; side < 2; side++)
        batch->motion[tw_body_at(side ? &p->m.c.places_b : &p->m.c.writes_a, 0)] =
            (tb_motion){.velocity = tb_to_float3(tw_in_lane(&after[side].linear, 0)),
                        .spin = tb_to_float3(tw_in_lane(&after[side].angular, 0))};
}

void tb_strike_together(tb_batch *batch, const int *hits, int count) {
    TB_RESERVE(batch->scratch.meetings, count * (long)sizeof(party));
    party *parties = (party *)batch->scratch.meetings.items, *end = parties + count;
    tw_float time = tw_splat(batch->scratch.hits.items[hits[0]].time);
    for (party *p = parties; p < end; p++) {
        tw_index contacts = tw_take(&batch->scratch.hits.items[hits[p - parties]].contact, 1);
        *p = (party){0};
        tw_load_encounter(batch, &p->m, contacts.at, false);
        tw_coast_both(batch, &p->m, &time);
        TW_SPECIALIZE_PAIR(p->m.c.form, tw_meet, &p->m, &p->e, p->touching);
    }
    for (party *p = parties; p < end; p++) {
        tw_write_motion(batch->motion, &p->m.c.writes_a, p->m.a.motion);
        tw_write_motion(batch->motion, &p->m.c.places_b, p->m.b.motion);
    }
    run_phase_together(batch, parties, count);
    for (party *p = parties; p < end; p++) {
        const tb_contact *contact = &batch->contacts.items[p->m.c.contacts[0]];
        for (int i = 0; i < p->m.c.form.points; i++) {
            p->e.loads[i] = p->loads[i];
            p->given[i] = p->loads[i] * (p->e.speed[0] >= contact->bounce_speed ? contact->restitution : 0);
        }
    }
    run_phase_together(batch, parties, count);
    for (party *p = parties; p < end; p++)
        report_party(batch, p, &time);
    for (party *p = parties; p < end; p++) {
        tw_motion a = tw_read_motion(batch->motion, &p->m.c.places_a),
                  b = tw_read_motion(batch->motion, &p->m.c.places_b);
        tw_check_reach(batch, &p->m.c.writes_a, &p->m.a.motion, &a, 1);
        tw_check_reach(batch, &p->m.c.places_b, &p->m.b.motion, &b, 1);
        p->m.a.motion = a;
        p->m.b.motion = b;
    }
    for (party *p = parties; p < end; p++) { // a body that is in several gets the same state from each
        tw_coast_back(batch, &p->m.c.writes_a, &p->m.c.principal_a, &p->m.a, &time);
        tw_coast_back(batch, &p->m.c.places_b, &p->m.c.principal_b, &p->m.b, &time);
    }
}
