// One impact: when it happens, and what it does.
//
// Both bodies coast to the moment of touch. There the manifold is compressed to rest, with friction, and
// then given `restitution` times that impulse again (Poisson's law, which unlike Newton's cannot create
// energy along with friction). The bodies then coast back to the start of the substep with their new
// velocities, so that the ordinary move carries them through the impact.
#include "sim/solve/impact.h"

#include "sim/behavior/hooks.h"
#include "sim/collide/expiry.h"
#include "sim/solve/encounter.h"

// Each phase has rounds of sweeps over the normals, then friction. The first round has more sweeps, or
// friction would answer a slip that is only the normals' error, and a box dropped flat would start to turn.
enum { ROUNDS = 4, FIRST_SWEEPS = 14 };

TW_INLINE tw_striker load_body(const tb_batch *batch, const tw_places *bodies, tw_float substep) {
    tw_quad shift = TW_READ(batch->pose, bodies, shift);
    return (tw_striker){{shift.v, TW_READ(batch->pose, bodies, rotation)},
                        tw_read_motion(batch->motion, bodies),
                        shift.w,
                        tw_forecast_from(TW_READ(batch->constants, bodies, half_kick).v,
                                         TW_READ(batch->carry, bodies, support).v, substep)};
}

// Moves a body freely through `time`, which may be negative. Returns its angular momentum if it is uneven.
static tw_vec3 coast(const tb_batch *batch, const tw_places *bodies, const tw_vec3 *inverse_inertia,
                     tw_striker *b, const tw_float *time) {
    tw_vec3 acceleration = b->forecast.acceleration, momentum = tw_zero3();
    tw_quad before = b->pose.rotation;
    b->pose.shift =
        tw_add_scaled(b->pose.shift, tw_add_scaled(b->motion.linear, acceleration, 0.5F * *time), *time);
    b->pose.rotation = tw_compose(tw_turn(tw_scale(b->motion.angular, *time)), before);
    b->motion.linear = tw_add_scaled(b->motion.linear, acceleration, *time);
    tw_mask uneven = tw_turning(batch, bodies) > 0, turning = uneven & (*time != 0);
    if (tw_any(uneven)) {
        momentum =
            tw_through_axes(tw_axes(before), TW_READ(batch->constants, bodies, inertia).v, b->motion.angular);
        b->pose.rotation =
            tw_select4(turning, tw_tumble(&before, &momentum, inverse_inertia, time), b->pose.rotation);
        b->motion.angular =
            tw_select3(turning, tw_through_axes(tw_axes(b->pose.rotation), *inverse_inertia, momentum),
                       b->motion.angular);
    }
    return momentum;
}

void tw_load_encounter(const tb_batch *batch, tw_encounter *m, const int *contacts, bool grounded) {
    tw_load_constraint(batch, &m->c, contacts, grounded);
    m->a = grounded ? (tw_striker){.pose.rotation = tw_no_rotation()}
                    : load_body(batch, &m->c.places_a, m->c.substep);
    m->b = load_body(batch, &m->c.places_b, m->c.substep);
}

static bool are_grounded(const tb_batch *batch, const int *contacts) {
    return !tw_any(tw_read_heads(batch->contacts.items, contacts).body_a != batch->ground);
}

void tw_coast_both(const tb_batch *batch, tw_encounter *m, const tw_float *time) {
    if (!tw_any(*time != 0))
        return;
    if (!m->c.form.grounded)
        coast(batch, &m->c.places_a, &m->c.principal_a, &m->a, time);
    coast(batch, &m->c.places_b, &m->c.principal_b, &m->b, time);
}

// How long until the first point hits, within `remaining` seconds; TB_NO_POINT if none does.
//
// This errs towards a hit. A fast point that reached the ordinary solve instead would be stopped there,
// and lose its bounce.
TW_INLINE tw_touch first_hit(tw_encounter *m, tw_float remaining, tw_form form) {
    tw_constraint *c = &m->c;
    tw_matrix axes_a, axes_b;
    tw_place_points(c, &m->a.pose, &m->b.pose, &axes_a, &axes_b, form);
    tw_motion relative = tw_relative_motion(c, &m->a.motion, &m->b.motion, form);
    tw_float pull = tw_dot(c->frame.z, tw_subtract(m->a.forecast.acceleration, m->b.forecast.acceleration));
    tw_float doubt = m->a.forecast.doubt + m->b.forecast.doubt, first = tw_splat(TB_NO_POINT),
             speed = c->hit_speed;
    TB_EACH_POINT (i, form.points) {
        tw_float approach = -tw_opening(c, &relative, i);
        tw_touch touch = tw_time_to_touch(c->gap[i], approach, pull);
        tw_float travel =
            (1.001F * approach + 0.5F * (pull + doubt) * remaining) * remaining + 0.01F * c->tolerance;
        tw_mask hits = (touch.speed >= c->hit_speed) & ((touch.time <= remaining) | (c->gap[i] <= travel));
        first = tw_min(first, tw_select(hits, tw_min(touch.time, remaining), first));
        speed = tw_max(speed, tw_keep(hits, touch.speed));
    }
    return (tw_touch){first, speed};
}

void tb_time_hits(tb_batch *batch, const int *contacts, int count) {
    tw_index index = tw_take(contacts, count);
    tw_encounter m;
    tw_load_encounter(batch, &m, index.at, are_grounded(batch, index.at));
    tw_float start = tw_max(m.a.struck_at, m.b.struck_at);
    tw_coast_both(batch, &m, &start);
    tw_touch wait = first_hit(&m, tw_positive(m.c.substep - start), m.c.form);
    for (unsigned hits = tw_bits(wait.time < TB_NO_POINT) & tw_used_lanes(count); hits;) {
        int lane = tw_next_lane(&hits);
        TB_PUSH(batch->scratch.hits, (tb_hit){index.at[lane], start[lane] + wait.time[lane],
                                              m.c.tolerance[lane] / wait.speed[lane]});
    }
}

// Gives the points the impulses `given`, and whatever more keeps them from approaching. Friction is limited
// by this phase's own impulses, which are left in `loads`.
TW_INLINE void run_phase(const tw_constraint *c, tw_exchange *e, const tw_float *given,
                         const tw_mask *touching, tw_float *loads, tw_form form) {
    int points = form.points;
    tw_impulses extra = {0};
    tw_motion now = e->relative;
    tw_press_relative(c, &now, tw_normal_wrench(c, given, points), form);
    for (int round = 0; round < ROUNDS; round++) {
        tw_press_relative(
            c, &now,
            tw_stop_points(c, &now, extra.normal, touching, round ? TB_IMPACT_SWEEPS : FIRST_SWEEPS, points),
            form);
        TB_EACH_POINT (i, points)
            loads[i] = given[i] + extra.normal[i];
        tw_push_relative(c, &now, tw_solve_friction(c, &now, &extra, loads, form), form);
    }
    tw_add_phase(c, e, now, loads, &extra, points);
}

TW_INLINE void collide(const tb_batch *batch, tw_encounter *m, tw_exchange *e, tw_form form) {
    tw_constraint *c = &m->c;
    tw_mask touching[TB_MAX_POINTS];
    tw_float given[TB_MAX_POINTS] = {0}, rebound[TB_MAX_POINTS];
    tw_meet(m, e, touching, form);
    tw_quad bounce = TW_GATHER(batch->contacts.items, c->contacts, restitution);
    for (tw_float *loads = e->loads;; loads = rebound) {
        run_phase(c, e, given, touching, loads, form);
        tw_mask bounces = (bounce.v.x > 0) & (e->speed >= bounce.v.y);
        if (loads == rebound || !tw_any(bounces))
            return;
        TB_EACH_POINT (i, form.points) {
            given[i] = tw_keep(bounces, bounce.v.x * e->loads[i]);
            touching[i] &= bounces;
        }
    }
}

void tw_coast_back(tb_batch *batch, const tw_places *bodies, const tw_vec3 *inverse_inertia, tw_striker *b,
                   const tw_float *time) {
    tw_float back = -*time;
    tw_vec3 momentum = coast(batch, bodies, inverse_inertia, b, &back);
    TW_WRITE(batch->pose, bodies, shift, (tw_quad){b->pose.shift, *time});
    TW_WRITE(batch->pose, bodies, rotation, tw_renormalize(b->pose.rotation));
    tw_write_motion(batch->motion, bodies, b->motion);
    for (int lane = 0; lane < TB_LANES; lane++)
        batch->calm[tw_body_at(bodies, lane)].limit = 0;
    tw_mask uneven = tw_turning(batch, bodies) > 0;
    if (tw_any(uneven)) {
        TW_WRITE(batch->rotor, bodies, momentum,
                 (tw_quad){tw_select3(uneven, momentum, tw_zero3()), tw_zero()});
        TW_WRITE(batch->rotor, bodies, spin,
                 (tw_quad){tw_select3(uneven, b->motion.angular, tw_zero3()), tw_zero()});
    }
}

// How fast a shape's axis turns.
static float tilt_of(const tb_batch *batch, const tb_geometry *geometry, tb_vec3 spin) {
    tb_quat rotation =
        tb_compose(tb_to_quat(batch->pose[geometry->body].rotation), tb_to_quat(geometry->rotation));
    return (float)tb_length(tb_cross(spin, tb_rotate(rotation, tb_axis(1))));
}

// Contacts were made for the motion before the impact. They no longer serve a body that now goes
// noticeably further, or a long way in a new direction. A blow can also set a curved shape rolling.
void tw_check_reach(tb_batch *batch, const tw_places *bodies, const tw_motion *before, const tw_motion *after,
                    unsigned lanes) {
    tw_float speed = tw_length(after->linear), spin = tw_length(after->angular),
             swerve = tw_length(tw_subtract(after->linear, before->linear)),
             twist = tw_length(tw_subtract(after->angular, before->angular));
    while (lanes) {
        int lane = tw_next_lane(&lanes);
        const tb_body_links *links = &batch->links[tw_body_at(bodies, lane)];
        float substep = batch->worlds[links->world].substep;
        for (int shape = links->first_shape; shape < links->first_shape + links->shape_count; shape++) {
            const tb_geometry *geometry = &batch->geometry[shape];
            float horizon =
                substep * (float)(batch->marks[shape] & TB_WHIRLING ? 1 : batch->substeps - batch->substep);
            float gained = speed[lane] +
                           (geometry->revolves ? tilt_of(batch, geometry, tw_in_lane(&after->angular, lane))
                                               : spin[lane]) *
                               geometry->lever -
                           batch->bounds[shape].speed;
            if (gained * horizon > 4 * TB_SLOP * geometry->thickness ||
                swerve[lane] * horizon > geometry->thickness)
                tb_expire_shape(batch, shape);
            else if (geometry->lasting_turn < TB_LONGEST_TURN &&
                     twist[lane] * horizon > geometry->lasting_turn)
                tb_whirl_shape(batch, shape);
        }
    }
}

unsigned tb_strike(tb_batch *batch, const int *hits, int count) {
    tw_index index = tw_take(hits, count);
    int contacts[TB_LANES];
    float times[TB_LANES];
    for (int lane = 0; lane < TB_LANES; lane++) {
        contacts[lane] = batch->scratch.hits.items[index.at[lane]].contact;
        times[lane] = batch->scratch.hits.items[index.at[lane]].time;
    }
    tw_float time;
    memcpy(&time, times, sizeof time);
    tw_encounter m;
    tw_exchange e;
    tw_load_encounter(batch, &m, contacts, are_grounded(batch, contacts));
    tw_coast_both(batch, &m, &time);
    TW_SPECIALIZE(m.c.form, collide, batch, &m, &e);

    tw_motion before_a = m.a.motion, before_b = m.b.motion;
    unsigned pushed = tw_bits(e.total.force.z > 0) & tw_used_lanes(count);
    tw_push_bodies(&m.c, &m.a.motion, &m.b.motion, e.total, m.c.form);
    if (batch->watch.ledger || batch->watch.impacts)
        tw_report_impact(batch, &m, &e, &time, pushed);
    for (unsigned lanes = tb_has_hook(batch, TB_HOOK_strike) ? pushed : 0; lanes;) {
        int lane = tw_next_lane(&lanes);
        tw_consult_traits(batch, &m, &e, time[lane], lane, (const tw_motion *[]){&before_a, &before_b},
                          (tw_motion *[]){&m.a.motion, &m.b.motion});
    }
    if (!m.c.form.grounded) {
        tw_check_reach(batch, &m.c.writes_a, &before_a, &m.a.motion, pushed);
        tw_coast_back(batch, &m.c.writes_a, &m.c.principal_a, &m.a, &time);
    }
    tw_check_reach(batch, &m.c.places_b, &before_b, &m.b.motion, pushed);
    tw_coast_back(batch, &m.c.places_b, &m.c.principal_b, &m.b, &time);
    return pushed;
}
