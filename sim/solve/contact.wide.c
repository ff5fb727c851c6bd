// Contacts that last: resting, sliding, rolling, and landings too slow to be impacts.
#include "sim/solve/rolling.h"
#include "sim/solve/solve.h"

enum { SWEEPS = 2 };

// An overlap is pushed out by a heavily damped spring, integrated implicitly (Catto, 2011). Its frequency
// is a fixed share of the substep rate, so these coefficients are the same at every rate.
typedef struct {
    float push;     // the share of the overlap that it aims to remove in a substep
    float firmness; // see tw_solve_normal
} spring;

TW_INLINE spring overlap_spring(bool grounded) {
    const float damping_ratio = 10;
    float phase = 2 * (float)TB_PI * (grounded ? 0.25F : 0.125F); // of its oscillation in one substep
    float resistance = 2 * damping_ratio + phase;
    float stiffness = 0.5F * phase * resistance; // for an impulse over half a substep
    return (spring){phase / resistance, stiffness / (1 + stiffness)};
}

TW_INLINE tw_impulses scaled(const tw_impulses *impulses, float factor, int points) {
    tw_impulses result = {.friction = tw_scale(impulses->friction, tw_splat(factor)),
                          .friction_torque = tw_scale(impulses->friction_torque, tw_splat(factor))};
    TB_EACH_POINT (i, points)
        result.normal[i] = impulses->normal[i] * factor;
    return result;
}

TW_INLINE void push(tb_batch *batch, const tw_constraint *c, tw_motion a, tw_motion b, tw_wrench wrench,
                    bool grounded) {
    tw_push_bodies(c, &a, &b, wrench, grounded);
    tw_store_motion(batch->motion, c->bodies_b, b);
    if (!grounded)
        tw_store_motion(batch->motion, c->writes_a, a);
}

TW_INLINE bool any_load(const tw_impulses *impulses, int points) {
    tw_float load = impulses->normal[0];
    TB_EACH_POINT (i, points - 1)
        load += impulses->normal[i + 1];
    return tw_any(load > 0);
}

TW_INLINE void warm_start(tb_batch *batch, tw_constraint *c, bool grounded, int points) {
    c->impulses = scaled(&c->impulses, 0.5F, points);
    if (c->rolls)
        tw_warm_start_rolling(batch, c, grounded);
    if (!any_load(&c->impulses, points))
        return;
    tw_motion b = tw_load_motion(batch->motion, c->bodies_b),
              a = grounded ? b : tw_load_motion(batch->motion, c->bodies_a);
    push(batch, c, a, b,
         tw_join(tw_normal_wrench(c, c->impulses.normal, points), tw_friction_wrench(&c->impulses)),
         grounded);
}

TW_INLINE void iterate(tb_batch *batch, tw_constraint *c, const tw_float *allowed, const tw_float *firmness,
                       bool grounded, int points) {
    tw_motion b = tw_load_motion(batch->motion, c->bodies_b),
              a = grounded ? b : tw_load_motion(batch->motion, c->bodies_a);
    tw_motion relative = tw_relative_motion(c, &a, &b, grounded);
    tw_wrench normal = tw_solve_normal(c, &relative, c->impulses.normal, allowed, firmness, SWEEPS, points);
    tw_push_relative(c, &relative, normal, grounded);
    tw_wrench friction = tw_solve_friction(c, &relative, &c->impulses, c->impulses.normal, grounded, points);
    push(batch, c, a, b, tw_join(normal, friction), grounded);
}

// An open gap lets its point approach by just that much; an overlap is a spring.
TW_INLINE void solve(tb_batch *batch, tw_constraint *c, bool grounded, int points) {
    if (c->rolls)
        tw_solve_rolling(batch, c, grounded);
    spring overlap = overlap_spring(grounded);
    tw_float allowed[TB_MAX_POINTS], firmness[TB_MAX_POINTS], rate = 1 / c->substep;
    TB_EACH_POINT (i, points) {
        tw_mask open = c->gap[i] > 0;
        allowed[i] = c->gap[i] * tw_select(open, rate, overlap.push * rate);
        firmness[i] = tw_select(open, tw_splat(1), tw_splat(overlap.firmness));
    }
    iterate(batch, c, allowed, firmness, grounded, points);
}

// The move has repeated the first half's impulses, so from here on they stand for the whole substep.
TW_INLINE void relax(tb_batch *batch, tw_constraint *c, bool first, bool grounded, int points) {
    if (first) {
        c->first_half = c->impulses;
        c->impulses = scaled(&c->impulses, 2, points);
    }
    if (c->rolls && first) {
        c->first_rolling = c->rolling;
        c->rolling = tw_add(c->rolling, c->rolling);
    }
    if (c->rolls)
        tw_solve_rolling(batch, c, grounded);
    tw_float allowed[TB_MAX_POINTS], firmness[TB_MAX_POINTS];
    tw_mask any_closed = {0};
    TB_EACH_POINT (i, points) {
        tw_mask closed = (c->gap[i] <= 0) | (c->first_half.normal[i] > 0);
        allowed[i] = tw_zero();
        firmness[i] = tw_keep(closed, tw_splat(1));
        any_closed |= closed;
    }
    if (tw_any(any_closed))
        iterate(batch, c, allowed, firmness, grounded, points);
}

#define FOR_EACH_CONSTRAINT(function, ...)                                                                   \
    for (int i = 0; i < batch->scratch.blocks.count; i++) {                                                  \
        tw_constraint *c = &tw_constraints(batch)[i];                                                        \
        TW_SPECIALIZE(batch->scratch.blocks.items[i].grounded, c->points, function, __VA_ARGS__);            \
    }

void tb_warm_start(tb_batch *batch) {
    FOR_EACH_CONSTRAINT(warm_start, batch, c)
}

void tb_solve_contacts(tb_batch *batch, int iterations) {
    for (int iteration = 0; iteration < iterations; iteration++)
        FOR_EACH_CONSTRAINT(solve, batch, c)
}

void tb_relax_contacts(tb_batch *batch, int iterations) {
    for (int iteration = 0; iteration < iterations; iteration++)
        FOR_EACH_CONSTRAINT(relax, batch, c, iteration == 0)
}
