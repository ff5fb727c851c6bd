// Two bodies at an impact: what impact.wide.c, impact_together.wide.c and impact_report.wide.c share.
#ifndef TB_SIM_SOLVE_ENCOUNTER_H
#define TB_SIM_SOLVE_ENCOUNTER_H

#include "sim/solve/friction.h"
#include "sim/solve/placing.h"

enum { TB_IMPACT_SWEEPS = 3 }; // over the normals, in a round

typedef struct {
    tw_pose pose;
    tw_motion motion;
    tw_float struck_at;
    tw_forecast forecast;
} tw_striker;

typedef struct {
    tw_constraint c;
    tw_striker a, b;
} tw_encounter;

typedef struct {
    tw_motion relative;
    tw_float loads[TB_MAX_POINTS]; // the normal impulses of compression
    tw_wrench total;
    tw_float normal_work, friction_work;
    tw_float speed; // of the fastest point's approach
} tw_exchange;

// Takes in a phase that ends with the relative motion `now`.
TW_INLINE void tw_add_phase(const tw_constraint *c, tw_exchange *e, tw_motion now, const tw_float *loads,
                            const tw_impulses *impulses, int points) {
    tw_motion mean = {tw_mean(e->relative.linear, now.linear), tw_mean(e->relative.angular, now.angular)};
    tw_wrench normal = tw_normal_wrench(c, loads, points), friction = tw_friction_wrench(impulses),
              both = tw_join(normal, friction);
    e->relative = now;
    e->normal_work += tw_work(normal, mean);
    e->friction_work += tw_work(friction, mean);
    e->total = (tw_wrench){tw_add(e->total.force, both.force), tw_add(e->total.torque, both.torque)};
}

// Refreshes the constraint at the moment of touch, and finds the points that take part.
TW_INLINE void tw_meet(tw_encounter *m, tw_exchange *e, tw_mask *touching, tw_form form) {
    tw_constraint *c = &m->c;
    int points = form.points;
    tw_refresh(c, &m->a.pose, &m->b.pose, form);
    *e = (tw_exchange){.relative = tw_relative_motion(c, &m->a.motion, &m->b.motion, form)};

    // The points that take part are the nearest that approaches fast, and all that are as near as it.
    tw_float nearest = tw_splat(TB_NO_POINT);
    TB_EACH_POINT (i, points)
        nearest = tw_min(
            nearest, tw_select(-tw_opening(c, &e->relative, i) > 0.5F * c->hit_speed, c->gap[i], nearest));
    tw_float within = tw_keep(nearest < TB_NO_POINT / 2, tw_positive(nearest)) + c->tolerance;
    TB_EACH_POINT (i, points) {
        touching[i] = c->gap[i] <= within;
        e->speed = tw_max(e->speed, tw_keep(touching[i], -tw_opening(c, &e->relative, i)));
    }
}

static inline tb_vec3 tw_in_lane(const tw_vec3 *a, int lane) {
    return (tb_vec3){a->x[lane], a->y[lane], a->z[lane]};
}

// If it is `grounded`, every body a must be the ground.
void tw_load_encounter(const tb_batch *batch, tw_encounter *m, const int *contacts, bool grounded)
    TB_PER_ISA(tw_load_encounter);

// Moves both bodies freely through `time`.
void tw_coast_both(const tb_batch *batch, tw_encounter *m, const tw_float *time) TB_PER_ISA(tw_coast_both);

// Takes a body that was struck at `time` back to the substep's start, and stores it.
void tw_coast_back(tb_batch *batch, const tw_places *bodies, const tw_vec3 *inverse_inertia, tw_striker *b,
                   const tw_float *time) TB_PER_ISA(tw_coast_back);

// Expires the shapes whose contacts do not serve their motion after an impact.
void tw_check_reach(tb_batch *batch, const tw_places *bodies, const tw_motion *before, const tw_motion *after,
                    unsigned lanes) TB_PER_ISA(tw_check_reach);

// Enters these lanes' impacts in the ledger and the log.
void tw_report_impact(tb_batch *batch, const tw_encounter *m, const tw_exchange *e, const tw_float *time,
                      unsigned lanes) TB_PER_ISA(tw_report_impact);

// Shows one lane's impact to the bodies' traits, which may change the motions `after` it, of a and of b.
bool tw_consult_traits(tb_batch *batch, const tw_encounter *m, const tw_exchange *e, float time, int lane,
                       const tw_motion *before[2], tw_motion *after[2]) TB_PER_ISA(tw_consult_traits);

#endif
