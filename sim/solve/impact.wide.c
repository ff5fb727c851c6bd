// One impact: when it happens, and what it does.
//
// Both bodies coast to the moment of touch. There the manifold is compressed to rest, with friction, and
// then given `restitution` times that impulse again (Poisson's law, which unlike Newton's cannot create
// energy along with friction). The bodies then coast back to the start of the substep with their new
// velocities, so that the ordinary move carries them through the impact.
#include "sim/solve/impact.h"

#include "sim/behavior/hooks.h"
#include "sim/collide/expiry.h"
#include "sim/observe/ledger.h"
#include "sim/solve/constraint.h"

// Each phase has rounds of sweeps over the normals, then friction. The first round has more sweeps, or
// friction would answer a slip that is only the normals' error, and a box dropped flat would start to turn.
enum { ROUNDS = 4, SWEEPS = 3, FIRST_SWEEPS = 14 };

typedef struct {
    tw_pose pose;
    tw_motion motion;
    tw_float struck_at;
    tw_forecast forecast;
} body;

TW_INLINE body load_body(const tb_batch *batch, const int *bodies, tw_float substep) {
    tw_quad shift = TW_GATHER(batch->pose, bodies, shift);
    return (body){{shift.v, TW_GATHER(batch->pose, bodies, rotation)},
                  tw_load_motion(batch->motion, bodies),
                  shift.w,
                  tw_load_forecast(batch, bodies, substep)};
}

// Moves a body freely through `time`, which may be negative. Returns its angular momentum if it is uneven.
static tw_vec3 coast(const tb_batch *batch, const int *bodies, const tw_vec3 *inverse_inertia, body *b,
                     const tw_float *time) {
    tw_vec3 acceleration = b->forecast.acceleration, momentum = tw_zero3();
    tw_quad before = b->pose.rotation;
    b->pose.shift =
        tw_add_scaled(b->pose.shift, tw_add_scaled(b->motion.linear, acceleration, 0.5F * *time), *time);
    b->pose.rotation = tw_compose(tw_turn(tw_scale(b->motion.angular, *time)), before);
    b->motion.linear = tw_add_scaled(b->motion.linear, acceleration, *time);
    tw_mask uneven = tw_turning(batch, bodies) > 0, turning = uneven & (*time != 0);
    if (tw_any(uneven)) {
        momentum = tw_through_axes(tw_axes(before), TW_GATHER(batch->constants, bodies, inertia).v,
                                   b->motion.angular);
        b->pose.rotation =
            tw_select4(turning, tw_tumble(&before, &momentum, inverse_inertia, time), b->pose.rotation);
        b->motion.angular =
            tw_select3(turning, tw_through_axes(tw_axes(b->pose.rotation), *inverse_inertia, momentum),
                       b->motion.angular);
    }
    return momentum;
}

typedef struct {
    tw_constraint c;
    body a, b;
} meeting;

static void load_meeting(const tb_batch *batch, meeting *m, const int *contacts) {
    tw_load_constraint(batch, &m->c, contacts, false);
    m->a = load_body(batch, m->c.bodies_a, m->c.substep);
    m->b = load_body(batch, m->c.bodies_b, m->c.substep);
}

static void coast_both(const tb_batch *batch, meeting *m, const tw_float *time) {
    if (!tw_any(*time != 0))
        return;
    coast(batch, m->c.bodies_a, &m->c.principal_a, &m->a, time);
    coast(batch, m->c.bodies_b, &m->c.principal_b, &m->b, time);
}

// How long until the first point hits, within `remaining` seconds; TB_NO_POINT if none does.
//
// This errs towards a hit. A fast point that reached the ordinary solve instead would be stopped there,
// and lose its bounce.
TW_INLINE tw_touch first_hit(meeting *m, tw_float remaining, int points) {
    tw_constraint *c = &m->c;
    tw_matrix axes_a, axes_b;
    tw_place_points(c, &m->a.pose, &m->b.pose, &axes_a, &axes_b, false, points);
    tw_motion relative = tw_relative_motion(c, &m->a.motion, &m->b.motion, false);
    tw_float pull = tw_dot(c->frame.z, tw_subtract(m->a.forecast.acceleration, m->b.forecast.acceleration));
    tw_float doubt = m->a.forecast.doubt + m->b.forecast.doubt, first = tw_splat(TB_NO_POINT),
             speed = c->hit_speed;
    TB_EACH_POINT (i, points) {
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
    meeting m;
    load_meeting(batch, &m, index.at);
    tw_float start = tw_max(m.a.struck_at, m.b.struck_at);
    coast_both(batch, &m, &start);
    tw_touch wait = TW_BY_POINTS(m.c.points, first_hit, &m, tw_positive(m.c.substep - start));
    for (unsigned hits = tw_bits(wait.time < TB_NO_POINT) & tw_used_lanes(count); hits;) {
        int lane = tw_next_lane(&hits);
        TB_PUSH(batch->scratch.hits, (tb_hit){index.at[lane], start[lane] + wait.time[lane],
                                              m.c.tolerance[lane] / wait.speed[lane]});
    }
}

typedef struct {
    tw_motion relative;
    tw_float loads[TB_MAX_POINTS]; // the normal impulses of compression
    tw_wrench total;
    tw_float normal_work, friction_work;
    tw_float speed; // of the fastest point's approach
} exchange;

// Takes in a phase that ends with the relative motion `now`.
TW_INLINE void add_phase(const tw_constraint *c, exchange *e, tw_motion now, const tw_float *loads,
                         const tw_impulses *impulses, int points) {
    tw_motion mean = {tw_mean(e->relative.linear, now.linear), tw_mean(e->relative.angular, now.angular)};
    tw_wrench normal = tw_normal_wrench(c, loads, points), friction = tw_friction_wrench(impulses),
              both = tw_join(normal, friction);
    e->relative = now;
    e->normal_work += tw_work(normal, mean);
    e->friction_work += tw_work(friction, mean);
    e->total = (tw_wrench){tw_add(e->total.force, both.force), tw_add(e->total.torque, both.torque)};
}

// Gives the points the impulses `given`, and whatever more keeps them from approaching. Friction is limited
// by this phase's own impulses, which are left in `loads`.
TW_INLINE void run_phase(const tw_constraint *c, exchange *e, const tw_float *given, const tw_float *touching,
                         tw_float *loads, int points) {
    const tw_float none[TB_MAX_POINTS] = {0};
    tw_impulses extra = {0};
    tw_motion now = e->relative;
    tw_push_relative(c, &now, tw_normal_wrench(c, given, points), false);
    for (int round = 0; round < ROUNDS; round++) {
        tw_push_relative(
            c, &now,
            tw_solve_normal(c, &now, extra.normal, none, touching, round ? SWEEPS : FIRST_SWEEPS, points),
            false);
        TB_EACH_POINT (i, points)
            loads[i] = given[i] + extra.normal[i];
        tw_push_relative(c, &now, tw_solve_friction(c, &now, &extra, loads, false, points), false);
    }
    add_phase(c, e, now, loads, &extra, points);
}

// Refreshes the constraint at the moment of touch, and sets `touching` to 1 for the points that take part.
TW_INLINE void meet(meeting *m, exchange *e, tw_float *touching, int points) {
    tw_constraint *c = &m->c;
    tw_refresh(c, &m->a.pose, &m->b.pose, false, points);
    *e = (exchange){.relative = tw_relative_motion(c, &m->a.motion, &m->b.motion, false)};

    // The points that take part are the nearest that approaches fast, and all that are as near as it.
    tw_float nearest = tw_splat(TB_NO_POINT);
    TB_EACH_POINT (i, points)
        nearest = tw_min(
            nearest, tw_select(-tw_opening(c, &e->relative, i) > 0.5F * c->hit_speed, c->gap[i], nearest));
    tw_float within = tw_keep(nearest < TB_NO_POINT / 2, tw_positive(nearest)) + c->tolerance;
    TB_EACH_POINT (i, points) {
        touching[i] = tw_keep(c->gap[i] <= within, tw_splat(1));
        e->speed = tw_max(e->speed, tw_keep(c->gap[i] <= within, -tw_opening(c, &e->relative, i)));
    }
}

TW_INLINE void collide(const tb_batch *batch, meeting *m, exchange *e, int points) {
    tw_constraint *c = &m->c;
    tw_float touching[TB_MAX_POINTS], given[TB_MAX_POINTS] = {0};
    meet(m, e, touching, points);
    run_phase(c, e, given, touching, e->loads, points);

    tw_quad bounce = TW_GATHER(batch->contacts.items, c->contacts, restitution);
    tw_mask bounces = (bounce.v.x > 0) & (e->speed >= bounce.v.y);
    if (!tw_any(bounces))
        return;
    tw_float rebound[TB_MAX_POINTS];
    TB_EACH_POINT (i, points) {
        given[i] = tw_keep(bounces, bounce.v.x * e->loads[i]);
        touching[i] = tw_keep(bounces, touching[i]);
    }
    run_phase(c, e, given, touching, rebound, points);
}

static tb_vec3 in_lane(const tw_vec3 *a, int lane) {
    return (tb_vec3){a->x[lane], a->y[lane], a->z[lane]};
}

static tb_transform pose_in_lane(const tw_pose *pose, int lane) {
    tb_vec3 axis = in_lane(&pose->rotation.v, lane);
    return (tb_transform){in_lane(&pose->shift, lane), {axis.x, axis.y, axis.z, pose->rotation.w[lane]}};
}

// The velocity that gravity alone would have given a body by `time`, less what its forecast gave it.
TW_INLINE tw_vec3 unforeseen(const tb_batch *batch, const int *bodies, const body *b, tw_float time,
                             tw_float substep) {
    return tw_scale(tw_subtract(tw_scale(TW_GATHER(batch->constants, bodies, half_kick).v, 2 / substep),
                                b->forecast.acceleration),
                    time);
}

// From b's centre to where the impact acts.
TW_INLINE tw_vec3 arm_of(const tw_constraint *c, const exchange *e) {
    tw_float load = tw_zero();
    tw_vec3 moment = tw_zero3();
    for (int i = 0; i < c->points; i++) {
        load += e->loads[i];
        moment = tw_add_scaled(moment, c->arm[i], e->loads[i]);
    }
    return tw_apply(c->frame, tw_scale(moment, tw_inverse(load)));
}

static tb_blow blow_in_lane(const meeting *m, const exchange *e, const tw_vec3 *arm, float time, int lane) {
    return (tb_blow){.time = time,
                     .speed = e->speed[lane],
                     .arm = in_lane(arm, lane),
                     .a = pose_in_lane(&m->a.pose, lane),
                     .b = pose_in_lane(&m->b.pose, lane)};
}

static void report(tb_batch *batch, const meeting *m, const exchange *e, const tw_float *time,
                   unsigned lanes) {
    const tw_constraint *c = &m->c;
    tw_vec3 impulse = tw_apply(c->frame, e->total.force), arm = arm_of(c, e);
    // Coasting back changes potential energy as if the bodies had been falling freely.
    tw_float normal_work =
        e->normal_work +
        tw_dot(impulse, tw_subtract(unforeseen(batch, c->bodies_b, &m->b, *time, c->substep),
                                    unforeseen(batch, c->bodies_a, &m->a, *time, c->substep)));
    tw_float drive_work = tw_drive_work(c, e->total, &m->a.motion);
    while (lanes) {
        int lane = tw_next_lane(&lanes);
        batch->worlds[batch->contacts.items[c->contacts[lane]].world].ledger.work_drives += drive_work[lane];
        tb_contact *contact = &batch->contacts.items[c->contacts[lane]];
        if (batch->watch.ledger)
            tb_book_impact(batch, contact, in_lane(&impulse, lane), normal_work[lane],
                           e->friction_work[lane]);
        if (batch->watch.impacts) {
            tb_blow blow = blow_in_lane(m, e, &arm, (*time)[lane], lane);
            blow.impulse = in_lane(&impulse, lane);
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

// Shows one lane's impact to the bodies' traits, which may change the motions `after` it, of a and of b.
static bool consult_traits(tb_batch *batch, const meeting *m, const exchange *e, float time, int lane,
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
                             in_lane(&before[side]->linear, lane),
                             in_lane(&before[side]->angular, lane),
                             in_lane(&after[side]->linear, lane),
                             in_lane(&after[side]->angular, lane)};
    }
    if (!tb_tell_of_strike(batch, contact, &blow, bodies))
        return false;
    for (int side = !tb_is_pushed(batch, numbers[0]); side < 2; side++) {
        set_lanes(&after[side]->linear, &m->c, m->c.contacts[lane], bodies[side].velocity);
        set_lanes(&after[side]->angular, &m->c, m->c.contacts[lane], bodies[side].spin);
    }
    return true;
}

static void coast_back(tb_batch *batch, const int *bodies, const tw_vec3 *inverse_inertia, body *b,
                       const tw_float *time) {
    tw_float back = -*time;
    tw_vec3 momentum = coast(batch, bodies, inverse_inertia, b, &back);
    TW_SCATTER(batch->pose, bodies, shift, (tw_quad){b->pose.shift, *time});
    TW_SCATTER(batch->pose, bodies, rotation, tw_renormalize(b->pose.rotation));
    tw_store_motion(batch->motion, bodies, b->motion);
    tw_mask uneven = tw_turning(batch, bodies) > 0;
    if (tw_any(uneven)) {
        TW_SCATTER(batch->rotor, bodies, momentum,
                   (tw_quad){tw_select3(uneven, momentum, tw_zero3()), tw_zero()});
        TW_SCATTER(batch->rotor, bodies, spin,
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
static void check_reach(tb_batch *batch, const int *bodies, const tw_motion *before, const tw_motion *after,
                        unsigned lanes) {
    tw_float speed = tw_length(after->linear), spin = tw_length(after->angular),
             swerve = tw_length(tw_subtract(after->linear, before->linear)),
             twist = tw_length(tw_subtract(after->angular, before->angular));
    while (lanes) {
        int lane = tw_next_lane(&lanes);
        const tb_body_links *links = &batch->links[bodies[lane]];
        float substep = batch->worlds[links->world].substep;
        for (int shape = links->first_shape; shape < links->first_shape + links->shape_count; shape++) {
            const tb_geometry *geometry = &batch->geometry[shape];
            float horizon =
                substep * (float)(batch->marks[shape] & TB_WHIRLING ? 1 : batch->substeps - batch->substep);
            float gained =
                speed[lane] +
                (geometry->revolves ? tilt_of(batch, geometry, in_lane(&after->angular, lane)) : spin[lane]) *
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
    meeting m;
    exchange e;
    load_meeting(batch, &m, contacts);
    coast_both(batch, &m, &time);
    TW_BY_POINTS(m.c.points, collide, batch, &m, &e);

    tw_motion before_a = m.a.motion, before_b = m.b.motion;
    unsigned pushed = tw_bits(e.total.force.z > 0) & tw_used_lanes(count);
    tw_push_bodies(&m.c, &m.a.motion, &m.b.motion, e.total, false);
    if (batch->watch.ledger || batch->watch.impacts)
        report(batch, &m, &e, &time, pushed);
    for (unsigned lanes = tb_has_hook(batch, TB_HOOK_strike) ? pushed : 0; lanes;) {
        int lane = tw_next_lane(&lanes);
        consult_traits(batch, &m, &e, time[lane], lane, (const tw_motion *[]){&before_a, &before_b},
                       (tw_motion *[]){&m.a.motion, &m.b.motion});
    }
    check_reach(batch, m.c.writes_a, &before_a, &m.a.motion, pushed);
    check_reach(batch, m.c.bodies_b, &before_b, &m.b.motion, pushed);
    coast_back(batch, m.c.writes_a, &m.c.principal_a, &m.a, &time);
    coast_back(batch, m.c.bodies_b, &m.c.principal_b, &m.b, &time);
    return pushed;
}

// ---- Several contacts at one moment ----
//
// Solved one after another, the first would bounce before the second had felt anything, and a table dropped
// flat would leave spinning. Here all are compressed together, and then all rebound. That is rare, so each
// contact simply has every lane to itself. The batch's motions hold the velocities at the moment meanwhile.

enum { ROUNDS_TOGETHER = 24 };

typedef struct {
    meeting m;
    exchange e;
    tw_float touching[TB_MAX_POINTS], given[TB_MAX_POINTS], loads[TB_MAX_POINTS];
    tw_impulses extra;
} party;

static void push_party(tb_batch *batch, const party *p, tw_wrench wrench) {
    const tw_constraint *c = &p->m.c;
    tw_motion a = tw_load_motion(batch->motion, c->bodies_a), b = tw_load_motion(batch->motion, c->bodies_b);
    tw_push_bodies(c, &a, &b, wrench, false);
    tw_store_motion(batch->motion, c->writes_a, a);
    tw_store_motion(batch->motion, c->bodies_b, b);
}

static void run_phase_together(tb_batch *batch, party *parties, int count) {
    const tw_float none[TB_MAX_POINTS] = {0};
    for (party *p = parties; p < parties + count; p++) {
        p->extra = (tw_impulses){0};
        push_party(batch, p, tw_normal_wrench(&p->m.c, p->given, p->m.c.points));
    }
    // Friction waits for the normals to settle, as in a single impact.
    for (int round = 0; round < 2 * ROUNDS_TOGETHER; round++)
        for (party *p = parties; p < parties + count; p++) {
            const tw_constraint *c = &p->m.c;
            tw_motion now = tw_gather_relative(c, batch->motion, false);
            tw_wrench normal = TW_BY_POINTS(c->points, tw_solve_normal, c, &now, p->extra.normal, none,
                                            p->touching, SWEEPS),
                      friction = {0};
            for (int i = 0; i < c->points; i++)
                p->loads[i] = p->given[i] + p->extra.normal[i];
            tw_push_relative(c, &now, normal, false);
            if (round >= ROUNDS_TOGETHER)
                friction = tw_solve_friction(c, &now, &p->extra, p->loads, false, c->points);
            push_party(batch, p, tw_join(normal, friction));
        }
    for (party *p = parties; p < parties + count; p++)
        add_phase(&p->m.c, &p->e, tw_gather_relative(&p->m.c, batch->motion, false), p->loads, &p->extra,
                  p->m.c.points);
}

static void report_party(tb_batch *batch, const party *p, const tw_float *time) {
    bool pushed = p->e.total.force.z[0] > 0;
    if (batch->watch.ledger || batch->watch.impacts)
        report(batch, &p->m, &p->e, time, pushed);
    if (!pushed || !tb_has_hook(batch, TB_HOOK_strike))
        return;
    tw_motion after[2] = {tw_load_motion(batch->motion, p->m.c.bodies_a),
                          tw_load_motion(batch->motion, p->m.c.bodies_b)};
    if (!consult_traits(batch, &p->m, &p->e, (*time)[0], 0,
                        (const tw_motion *[]){&p->m.a.motion, &p->m.b.motion},
                        (tw_motion *[]){&after[0], &after[1]}))
        return;
    for (int side = 0; side < 2; side++)
        batch->motion[(side ? p->m.c.bodies_b : p->m.c.writes_a)[0]] =
            (tb_motion){.velocity = tb_to_float3(in_lane(&after[side].linear, 0)),
                        .spin = tb_to_float3(in_lane(&after[side].angular, 0))};
}

void tb_strike_together(tb_batch *batch, const int *hits, int count) {
    TB_RESERVE(batch->scratch.meetings, count * (long)sizeof(party));
    party *parties = (party *)batch->scratch.meetings.items, *end = parties + count;
    tw_float time = tw_splat(batch->scratch.hits.items[hits[0]].time);
    for (party *p = parties; p < end; p++) {
        tw_index contacts = tw_take(&batch->scratch.hits.items[hits[p - parties]].contact, 1);
        *p = (party){0};
        load_meeting(batch, &p->m, contacts.at);
        coast_both(batch, &p->m, &time);
        TW_BY_POINTS(p->m.c.points, meet, &p->m, &p->e, p->touching);
    }
    for (party *p = parties; p < end; p++) {
        tw_store_motion(batch->motion, p->m.c.writes_a, p->m.a.motion);
        tw_store_motion(batch->motion, p->m.c.bodies_b, p->m.b.motion);
    }
    run_phase_together(batch, parties, count);
    for (party *p = parties; p < end; p++) {
        const tb_contact *contact = &batch->contacts.items[p->m.c.contacts[0]];
        for (int i = 0; i < p->m.c.points; i++) {
            p->e.loads[i] = p->loads[i];
            p->given[i] = p->loads[i] * (p->e.speed[0] >= contact->bounce_speed ? contact->restitution : 0);
        }
    }
    run_phase_together(batch, parties, count);
    for (party *p = parties; p < end; p++)
        report_party(batch, p, &time);
    for (party *p = parties; p < end; p++) {
        tw_motion a = tw_load_motion(batch->motion, p->m.c.bodies_a),
                  b = tw_load_motion(batch->motion, p->m.c.bodies_b);
        check_reach(batch, p->m.c.writes_a, &p->m.a.motion, &a, 1);
        check_reach(batch, p->m.c.bodies_b, &p->m.b.motion, &b, 1);
        p->m.a.motion = a;
        p->m.b.motion = b;
    }
    for (party *p = parties; p < end; p++) { // a body that is in several gets the same state from each
        coast_back(batch, p->m.c.writes_a, &p->m.c.principal_a, &p->m.a, &time);
        coast_back(batch, p->m.c.bodies_b, &p->m.c.principal_b, &p->m.b, &time);
    }
}
