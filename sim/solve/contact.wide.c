// Contacts that last: resting, sliding, rolling, and landings too slow to be impacts.
//
// Impulses are those of half a substep. The move repeats the first half's, so what the relax pass changes in
// them counts twice.
#include "sim/solve/friction.h"
#include "sim/solve/rolling.h"
#include "sim/solve/solve.h"

enum { SWEEPS = 2 };

typedef enum { WARM_START, SOLVE, FIRST_RELAX, RELAX } pass;

// An overlap is pushed out by a heavily damped spring, integrated implicitly (Catto, 2011). Its frequency
// is a fixed share of the substep rate, so these coefficients are the same at every rate.
typedef struct {
    float push;     // the share of the overlap that it aims to remove in a substep
    float firmness; // the share of a rigid point's mass that it acts with
} spring;

TW_INLINE spring overlap_spring(bool grounded) {
    const float damping_ratio = 10;
    float phase = 2 * (float)TB_PI * (grounded ? 0.25F : 0.125F); // of its oscillation in one substep
    float resistance = 2 * damping_ratio + phase;
    float stiffness = 0.5F * phase * resistance; // for an impulse over half a substep
    return (spring){phase / resistance, stiffness / (1 + stiffness)};
}

TW_INLINE void write_motions(tb_batch *batch, const tw_constraint *c, tw_motion a, tw_motion b,
                             tw_form form) {
    tb_motion *motion = batch->motion;
    tw_write_motion(motion, &c->places_b, b);
    if (!form.grounded)
        tw_write_motion(motion, &c->writes_a, a);
}

TW_INLINE void warm_start(tb_batch *batch, tw_constraint *c, tw_form form) {
    tw_wrench normal = tw_normal_wrench(c, c->impulses.normal, form.points);
    if (!tw_any(normal.force.z > 0))
        return;
    tw_motion b = tw_read_motion(batch->motion, &c->places_b),
              a = form.grounded ? b : tw_read_motion(batch->motion, &c->places_a);
    tw_push_bodies(c, &a, &b, tw_join(normal, tw_friction_wrench(&c->impulses)), form);
    write_motions(batch, c, a, b, form);
}

// One pass over the blocks of one colour.
typedef struct {
    tb_batch *batch;
    int first;
    pass kind;
    bool driven, fetches;
    bool opening; // a run's first substep has no friction to start from, and has more passes
} colour_pass;

// What one block's iteration hands from stage to stage.
typedef struct {
    tw_constraint *c;
    tw_motion a, b, relative;
    tw_float excess[TB_MAX_POINTS], mass[TB_MAX_POINTS]; // for tw_solve_normal
    tw_wrench change;
    tw_float load;
    tw_mask gripping;
} iteration;

TW_INLINE void fetch(const colour_pass *p, const iteration *it, int stage) {
    if (p->fetches)
        TW_FETCH(it->c + TB_MOST_ABREAST, places_a, first_half, stage, 4);
}

TW_INLINE tw_motion read_motions(const tb_batch *batch, iteration *it, tw_form form) {
    tw_motion b = it->b = tw_read_motion(batch->motion, &it->c->places_b), a = b;
    if (!form.grounded)
        a = it->a = tw_read_motion(batch->motion, &it->c->places_a);
    return tw_relative_motion(it->c, &a, &b, form);
}

TW_INLINE void solve_normals(const colour_pass *p, iteration *first, const iteration *end, int points) {
    for (iteration *it = first; it < end; it++) {
        fetch(p, it, 1);
        tw_float *impulses = it->c->impulses.normal;
        it->change = tw_solve_normal(it->c, impulses, it->excess, it->mass, SWEEPS, points);
        it->load = tw_total(impulses, points);
    }
}

// Finds the footprints that these lanes lack.
TW_INLINE void set_foot(const colour_pass *p, tw_constraint *c, tw_mask lanes, tw_form form) {
    if (!p->opening)
        lanes &= c->friction_mass == 0;
    if (!tw_any(lanes))
        return;
    tw_footprint foot = tw_find_footprint(c, c->impulses.normal, form.points);
    c->friction_mass = tw_select(lanes, tw_friction_mass(c, &foot, form), c->friction_mass);
    c->foot = (tw_footprint){tw_select3(lanes, foot.center, c->foot.center),
                             tw_select(lanes, foot.radius, c->foot.radius)};
}

// A driven body that turns has another velocity at each place, so friction aims for that where b will be
// in the middle of the substep. Aiming for it where b is would let b creep outward on a turntable.
TW_INLINE void follow_turning(const iteration *it, tw_motion *relative) {
    const tw_constraint *c = it->c;
    tw_vec3 gained = tw_cross(it->a.angular, tw_subtract(it->b.linear, it->a.linear));
    tw_float time = 0.5F * c->substep;
    relative->linear.x -= tw_dot(c->frame.x, gained) * time;
    relative->linear.y -= tw_dot(c->frame.y, gained) * time;
}

// ---- The first half ----

// An open gap lets its point approach by just that much; an overlap is a spring.
TW_INLINE void aim_to_solve(iteration *it, const tw_motion *relative, tw_form form) {
    const tw_constraint *c = it->c;
    spring overlap = overlap_spring(form.grounded);
    TB_EACH_POINT (i, form.points) {
        tw_mask open = c->gap[i] > 0;
        it->excess[i] =
            tw_opening(c, relative, i) + c->gap[i] * tw_select(open, c->rate, overlap.push * c->rate);
        it->mass[i] = c->mass[i] * tw_select(open, tw_splat(1), tw_splat(overlap.firmness));
    }
}

// The move doubles a correction of friction. In a tall stack that overshoot keeps the bodies trembling and
// walking, so between dynamic bodies half is made.
TW_INLINE bool grips_gently(const colour_pass *p, tw_form form) {
    return !form.grounded && !p->driven && !p->opening;
}

// The lanes whose friction cannot wait for the relax pass. It can if it is gentle and far from its limit, or
// if the contact is calm, but none may outlast its load.
TW_INLINE tw_mask find_gripping(const colour_pass *p, const iteration *it, tw_form form) {
    const float strain = 0.2F; // the share of its limit
    const tw_constraint *c = it->c;
    tw_float least = strain * c->friction * it->load;
    tw_mask strained = tw_dot(c->impulses.friction, c->impulses.friction) > least * least,
            unloaded = strained & (it->load == 0);
    return unloaded | (grips_gently(p, form) ? ~c->calm & strained : ~c->calm);
}

TW_INLINE void grip(const colour_pass *p, iteration *it, tw_form form) {
    tw_constraint *c = it->c;
    tw_impulses *impulses = &c->impulses;
    tw_motion relative = tw_relative_motion(c, &it->a, &it->b, form);
    if (!form.grounded && p->driven)
        follow_turning(it, &relative);
    tw_press_relative(c, &relative, it->change, form);
    tw_vec3 force = impulses->friction, torque = impulses->friction_torque;
    tw_step_friction(c, &relative, impulses, &c->foot, c->friction_mass * (grips_gently(p, form) ? 0.5F : 1),
                     it->load, form.points);
    impulses->friction = tw_select3(it->gripping, impulses->friction, force);
    impulses->friction_torque = tw_select3(it->gripping, impulses->friction_torque, torque);
    it->change = tw_join(it->change, (tw_wrench){tw_subtract(impulses->friction, force),
                                                 tw_subtract(impulses->friction_torque, torque)});
}

// One block's iteration is a long chain, in which each operation waits for the last. Blocks that share no
// body therefore go through it together, a stage at a time, so that the processor can overlap them.
TW_INLINE void solve(const colour_pass *p, tw_constraint *first, int count, tw_form form) {
    iteration all[TB_MOST_ABREAST], *end = all + count;
    for (iteration *it = all; it < end; it++) {
        it->c = first++;
        fetch(p, it, 0);
        tw_motion relative = read_motions(p->batch, it, form);
        aim_to_solve(it, &relative, form);
    }
    solve_normals(p, all, end, form.points);
    for (iteration *it = all; it < end; it++) {
        fetch(p, it, 2);
        it->gripping = find_gripping(p, it, form);
        set_foot(p, it->c, it->gripping & (it->load > 0), form);
    }
    for (iteration *it = all; it < end; it++)
        if (tw_any(it->gripping))
            grip(p, it, form);
    for (iteration *it = all; it < end; it++) {
        fetch(p, it, 3);
        tw_motion a = form.grounded ? it->b : it->a, b = it->b;
        if (tw_any(it->gripping))
            tw_push_bodies(it->c, &a, &b, it->change, form);
        else
            tw_press_bodies(it->c, &a, &b, it->change, form);
        write_motions(p->batch, it->c, a, b, form);
    }
}

// ---- The second half ----

// A point that is open and took no impulse in the first half stays free. Returns whether any does not.
TW_INLINE bool find_closed(iteration *it, pass kind, int points) {
    const tw_constraint *c = it->c;
    const tw_float *first = kind == FIRST_RELAX ? c->impulses.normal : c->first_half.normal;
    tw_mask any_closed = {0};
    TB_EACH_POINT (i, points) {
        tw_mask closed = (c->gap[i] <= 0) | (first[i] > 0);
        it->mass[i] = tw_keep(closed, c->mass[i]);
        any_closed |= closed;
    }
    return tw_any(any_closed);
}

TW_INLINE void aim_to_relax(const colour_pass *p, iteration *it, tw_form form) {
    tw_motion whole = read_motions(p->batch, it, form),
              half = {tw_scale(whole.linear, tw_splat(0.5F)), tw_scale(whole.angular, tw_splat(0.5F))};
    TB_EACH_POINT (i, form.points)
        it->excess[i] = tw_opening(it->c, &half, i);
    if (!form.grounded && p->driven)
        follow_turning(it, &half);
    it->relative = half;
}

TW_INLINE void relax(const colour_pass *p, tw_constraint *first, int count, tw_form form) {
    iteration all[TB_MOST_ABREAST], *end = all;
    for (int i = 0; i < count; i++) {
        end->c = first + i;
        fetch(p, end, 0);
        if (find_closed(end, p->kind, form.points))
            aim_to_relax(p, end++, form);
    }
    solve_normals(p, all, end, form.points);
    for (iteration *it = all; it < end; it++) {
        fetch(p, it, 2);
        set_foot(p, it->c, it->load > 0, form);
    }
    for (iteration *it = all; it < end; it++) {
        tw_constraint *c = it->c;
        tw_motion relative = it->relative;
        tw_press_relative(c, &relative, it->change, form);
        tw_wrench change = tw_join(it->change, tw_step_friction(c, &relative, &c->impulses, &c->foot,
                                                                c->friction_mass, it->load, form.points));
        it->change = (tw_wrench){tw_add(change.force, change.force), tw_add(change.torque, change.torque)};
    }
    for (iteration *it = all; it < end; it++) {
        fetch(p, it, 3);
        tw_motion a = form.grounded ? it->b : it->a, b = it->b;
        tw_push_bodies(it->c, &a, &b, it->change, form);
        write_motions(p->batch, it->c, a, b, form);
    }
}

// ---- Passes ----

static void warm_blocks(void *context, tb_share share) {
    const colour_pass *p = context;
    tw_constraint *first = tw_constraints(p->batch) + p->first;
    for (tw_constraint *c = first + share.first; c < first + share.end; c++) {
        if (p->fetches)
            TW_FETCH(c + TB_MOST_ABREAST, places_a, friction, 0, 1);
        if (c->rolls)
            tw_warm_start_rolling(p->batch, c);
        TW_SPECIALIZE(c->form, warm_start, p->batch, c);
    }
}

static void iterate_blocks(void *context, tb_share share) {
    const colour_pass *p = context;
    tb_batch *batch = p->batch;
    bool keeps_first = p->kind == FIRST_RELAX && (p->opening || batch->watch.ledger);
    tw_constraint *c = tw_constraints(batch) + p->first + share.first, *end = c + (share.end - share.first);
    for (int count = 0; c < end; c += count) {
        for (count = 0; count < TB_MOST_ABREAST && c + count < end && tw_same_form(c[count].form, c->form);
             count++) {
            if (keeps_first) {
                c[count].first_half = c[count].impulses;
                c[count].first_rolling = c[count].rolling;
            }
            if (c[count].rolls)
                tw_solve_rolling(batch, &c[count], p->kind == SOLVE ? 1 : 2);
        }
        if (p->kind == SOLVE)
            TW_SPECIALIZE(c->form, solve, p, c, count);
        else
            TW_SPECIALIZE(c->form, relax, p, c, count);
    }
}

static void run_pass(tb_batch *batch, pass kind) {
    for (int i = 0, count = 0; i < batch->scratch.blocks.count; i += count) {
        const tb_block *block = &batch->scratch.blocks.items[i];
        count = block->rest_of_colour + 1;
        tb_share_out(batch->team, kind == WARM_START ? warm_blocks : iterate_blocks,
                     &(colour_pass){batch, i, kind, block->driven, tw_fetches_ahead(batch),
                                    batch->substeps_taken == 1},
                     count, TB_LEAST_BLOCKS);
    }
}

void tb_warm_start(tb_batch *batch) {
    run_pass(batch, WARM_START);
}

void tb_solve_contacts(tb_batch *batch, int iterations) {
    for (int i = 0; i < iterations; i++)
        run_pass(batch, SOLVE);
}

void tb_relax_contacts(tb_batch *batch, int iterations) {
    for (int i = 0; i < iterations; i++)
        run_pass(batch, i == 0 ? FIRST_RELAX : RELAX);
}
