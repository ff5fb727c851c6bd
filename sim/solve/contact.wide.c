// Contacts that last: resting, sliding, rolling, and landings too slow to be impacts.
#include "sim/solve/rolling.h"
#include "sim/solve/solve.h"

enum { SWEEPS = 2 };

typedef enum { WARM_START, SOLVE, FIRST_RELAX, RELAX } pass;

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

TW_INLINE void scale_impulses(tw_impulses *to, const tw_impulses *from, float factor, int points) {
    TB_EACH_POINT (i, points)
        to->normal[i] = from->normal[i] * factor;
    to->friction = tw_scale(from->friction, tw_splat(factor));
    to->friction_torque = tw_scale(from->friction_torque, tw_splat(factor));
}

TW_INLINE void push(tb_batch *batch, const tw_constraint *c, tw_motion a, tw_motion b, tw_wrench wrench,
                    bool grounded) {
    tw_push_bodies(c, &a, &b, wrench, grounded);
    tw_store_motion(batch->motion, c->bodies_b, b);
    if (!grounded)
        tw_store_motion(batch->motion, c->writes_a, a);
}

TW_INLINE tw_float load_of(const tw_impulses *impulses, int points) {
    tw_float load = impulses->normal[0];
    TB_EACH_POINT (i, points - 1)
        load += impulses->normal[i + 1];
    return load;
}

TW_INLINE void warm_start(tb_batch *batch, tw_constraint *c, bool grounded, int points) {
    scale_impulses(&c->impulses, &c->impulses, 0.5F, points);
    if (c->rolls)
        tw_warm_start_rolling(batch, c, grounded);
    if (!tw_any(load_of(&c->impulses, points) > 0))
        return;
    tw_motion b = tw_load_motion(batch->motion, c->bodies_b),
              a = grounded ? b : tw_load_motion(batch->motion, c->bodies_a);
    push(batch, c, a, b,
         tw_join(tw_normal_wrench(c, c->impulses.normal, points), tw_friction_wrench(&c->impulses)),
         grounded);
}

// What one block's iteration hands from stage to stage.
typedef struct {
    tw_constraint *c;
    tw_motion a, b, relative;
    tw_float allowed[TB_MAX_POINTS], firmness[TB_MAX_POINTS];
    tw_wrench change;
    tw_footprint foot;
    tw_float friction_mass;
} iteration;

// An open gap lets its point approach by just that much; an overlap is a spring.
TW_INLINE void aim_to_solve(iteration *it, bool grounded, int points) {
    spring overlap = overlap_spring(grounded);
    tw_float rate = 1 / it->c->substep;
    TB_EACH_POINT (i, points) {
        tw_mask open = it->c->gap[i] > 0;
        it->allowed[i] = it->c->gap[i] * tw_select(open, rate, overlap.push * rate);
        it->firmness[i] = tw_select(open, tw_splat(1), tw_splat(overlap.firmness));
    }
}

// Returns whether any point is closed.
TW_INLINE bool aim_to_relax(iteration *it, int points) {
    tw_mask any_closed = {0};
    TB_EACH_POINT (i, points) {
        tw_mask closed = (it->c->gap[i] <= 0) | (it->c->first_half.normal[i] > 0);
        it->allowed[i] = tw_zero();
        it->firmness[i] = tw_keep(closed, tw_splat(1));
        any_closed |= closed;
    }
    return tw_any(any_closed);
}

// The move has repeated the first half's impulses, so from here on they stand for the whole substep.
TW_INLINE void repeat_impulses(tw_constraint *c, int points) {
    scale_impulses(&c->first_half, &c->impulses, 1, points);
    scale_impulses(&c->impulses, &c->impulses, 2, points);
    if (c->rolls) {
        c->first_rolling = c->rolling;
        c->rolling = tw_add(c->rolling, c->rolling);
    }
}

// A driven body that turns has another velocity at each place, so friction aims for that where b will be
// after this share of the substep. Aiming for it where b is would let b creep outward on a turntable.
TW_INLINE void follow_turning(iteration *it, float share) {
    const tw_constraint *c = it->c;
    tw_vec3 gained = tw_cross(it->a.angular, tw_subtract(it->b.linear, it->a.linear));
    tw_float time = share * c->substep;
    it->relative.linear.x -= tw_dot(c->frame.x, gained) * time;
    it->relative.linear.y -= tw_dot(c->frame.y, gained) * time;
}

// Returns false if the block has nothing to do.
TW_INLINE bool begin(tb_batch *batch, iteration *it, pass kind, bool grounded, int points) {
    tw_constraint *c = it->c;
    if (kind == FIRST_RELAX)
        repeat_impulses(c, points);
    if (c->rolls)
        tw_solve_rolling(batch, c, grounded);
    if (kind == SOLVE)
        aim_to_solve(it, grounded, points);
    else if (!aim_to_relax(it, points))
        return false;
    it->b = tw_load_motion(batch->motion, c->bodies_b);
    if (!grounded)
        it->a = tw_load_motion(batch->motion, c->bodies_a);
    it->relative = tw_relative_motion(c, &it->a, &it->b, grounded);
    if (!grounded && batch->scratch.blocks.items[c - tw_constraints(batch)].driven)
        follow_turning(it, kind == SOLVE ? 0.5F : 1);
    return true;
}

TW_INLINE void fetch(const iteration *it, bool fetches, pass kind, int stage) {
    if (fetches && kind == SOLVE)
        TW_FETCH(it->c + TB_MOST_ABREAST, bodies_a, first_half, stage, 4);
    else if (fetches)
        TW_FETCH(it->c + TB_MOST_ABREAST, bodies_a, tally_impulse, stage, 4);
}

// One block's iteration is a long chain, in which each operation waits for the last. Blocks that share no
// body therefore go through it together, a stage at a time, so that the processor can overlap them.
TW_INLINE void iterate(tb_batch *batch, tw_constraint *first, int count, pass kind, bool grounded,
                       int points) {
    iteration all[TB_MOST_ABREAST], *end = all;
    bool fetches = tw_fetches_ahead(batch);
    for (int i = 0; i < count; i++) {
        end->c = first + i;
        fetch(end, fetches, kind, 0);
        end += begin(batch, end, kind, grounded, points);
    }
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, kind, 1);
        it->change = tw_solve_normal(it->c, &it->relative, it->c->impulses.normal, it->allowed, it->firmness,
                                     SWEEPS, points);
    }
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, kind, 2);
        it->foot = tw_find_footprint(it->c, it->c->impulses.normal, points);
        tw_press_relative(it->c, &it->relative, it->change, grounded);
    }
    for (iteration *it = all; it < end; it++)
        it->friction_mass = tw_friction_mass(it->c, &it->foot, grounded, points);
    for (iteration *it = all; it < end; it++)
        it->change = tw_join(it->change, tw_step_friction(it->c, &it->relative, &it->c->impulses, &it->foot,
                                                          it->friction_mass));
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, kind, 3);
        push(batch, it->c, it->a, it->b, it->change, grounded);
    }
}

// The first half's friction between dynamic bodies. The move doubles a correction, and in a tall stack that
// overshoot keeps the bodies trembling and walking, so half is made. Friction that is far from its limit can
// wait for the relax pass.
TW_INLINE void grip(iteration *it, bool grounded, int points) {
    const float strain = 0.2F; // the share of its limit
    tw_constraint *c = it->c;
    tw_impulses *impulses = &c->impulses;
    tw_float least = strain * c->friction * load_of(impulses, points);
    tw_mask strained = tw_dot(impulses->friction, impulses->friction) > least * least;
    tw_wrench change = {tw_zero3(), tw_zero3()};
    if (tw_any(strained)) {
        tw_motion relative = tw_relative_motion(c, &it->a, &it->b, grounded);
        tw_press_relative(c, &relative, it->change, grounded);
        tw_footprint foot = tw_find_footprint(c, impulses->normal, points);
        tw_vec3 force = impulses->friction, torque = impulses->friction_torque;
        tw_step_friction(c, &relative, impulses, &foot, 0.5F * tw_friction_mass(c, &foot, grounded, points));
        impulses->friction = tw_select3(strained, impulses->friction, force);
        impulses->friction_torque = tw_select3(strained, impulses->friction_torque, torque);
        change = (tw_wrench){tw_subtract(impulses->friction, force),
                             tw_subtract(impulses->friction_torque, torque)};
    }
    it->change = tw_join(it->change, change);
}

// The first half's iteration between dynamic bodies.
TW_INLINE void press(tb_batch *batch, tw_constraint *first, int count, bool grounded, int points) {
    iteration all[TB_MOST_ABREAST], *end = all + count;
    bool fetches = tw_fetches_ahead(batch);
    for (iteration *it = all; it < end; it++) {
        tw_constraint *c = it->c = first + (it - all);
        fetch(it, fetches, SOLVE, 0);
        if (c->rolls)
            tw_solve_rolling(batch, c, grounded);
        it->a = tw_load_motion(batch->motion, c->bodies_a);
        it->b = tw_load_motion(batch->motion, c->bodies_b);
        tw_motion relative = tw_relative_motion(c, &it->a, &it->b, grounded);
        it->relative.linear.z = relative.linear.z;
        it->relative.angular.x = relative.angular.x;
        it->relative.angular.y = relative.angular.y;
    }
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, SOLVE, 1);
        aim_to_solve(it, grounded, points);
        it->change = tw_solve_normal(it->c, &it->relative, it->c->impulses.normal, it->allowed, it->firmness,
                                     SWEEPS, points);
    }
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, SOLVE, 2);
        grip(it, grounded, points);
    }
    for (iteration *it = all; it < end; it++) {
        fetch(it, fetches, SOLVE, 3);
        push(batch, it->c, it->a, it->b, it->change, grounded);
    }
}

// One pass over the blocks of one colour.
typedef struct {
    tb_batch *batch;
    int first;
    pass kind;
} colour_pass;

static void warm_blocks(void *context, tb_share share) {
    const colour_pass *p = context;
    bool grounded = p->batch->scratch.blocks.items[p->first].grounded;
    tw_constraint *first = tw_constraints(p->batch) + p->first;
    for (tw_constraint *c = first + share.first; c < first + share.end; c++) {
        if (tw_fetches_ahead(p->batch))
            TW_FETCH(c + TB_MOST_ABREAST, bodies_a, friction, 0, 1);
        TW_SPECIALIZE(grounded, c->points, warm_start, p->batch, c);
    }
}

static void iterate_blocks(void *context, tb_share share) {
    const colour_pass *p = context;
    const tb_block *block = &p->batch->scratch.blocks.items[p->first];
    for (int i = share.first, count = 0; i < share.end; i += count) {
        tw_constraint *c = tw_constraints(p->batch) + p->first + i;
        for (count = 1; count < TB_MOST_ABREAST && i + count < share.end && c[count].points == c->points;)
            count++;
        // A run's first substep has no friction to start from, and needs the whole correction.
        if (p->kind == SOLVE && p->batch->substeps_taken > 1 && !block->grounded && !block->driven)
            TW_BY_POINTS(c->points, press, p->batch, c, count, false);
        else
            TW_SPECIALIZE(block->grounded, c->points, iterate, p->batch, c, count, p->kind);
    }
}

static void run_pass(tb_batch *batch, pass kind) {
    for (int i = 0, count = 0; i < batch->scratch.blocks.count; i += count) {
        count = batch->scratch.blocks.items[i].rest_of_colour + 1;
        tb_share_out(batch->team, kind == WARM_START ? warm_blocks : iterate_blocks,
                     &(colour_pass){batch, i, kind}, count, TB_LEAST_BLOCKS);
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
