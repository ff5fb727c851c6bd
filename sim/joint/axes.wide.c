// What acts along the joints' free axes: springs, motors, friction and limits. They are found by iteration,
// on the system that eliminating the constraints has left.
#include "sim/joint/pack.h"

enum { MOST_SWEEPS = 64 };

// A lane takes another sweep if the last has changed an impulse by more than this share.
#define SETTLED 1e-3F

// No axis moves this fast, so a limit that allows it is out of play.
#define VAST_RATE 1e15F

typedef struct {
    tw_float rate;     // of the axis, with every impulse so far
    tw_float mobility; // its change for a unit impulse
    tw_float mass, change;
    tw_mask acts, changed;
} axis;

TW_INLINE void set_impulse(axis *x, tw_float *impulse, tw_float next) {
    next = tw_select(x->acts, next, *impulse);
    x->rate += (next - *impulse) * x->mobility;
    x->change += next - *impulse;
    x->changed |= tw_abs(next - *impulse) > SETTLED * tw_abs(next);
    *impulse = next;
}

TW_INLINE tw_float to_reach(const axis *x, tw_float impulse, tw_float rate) {
    return impulse - (x->rate - rate) * x->mass;
}

// A spring acts from the position at the half's own end of the substep, which keeps its energy. One too
// stiff for that to be stable looks a substep ahead instead, which damps it.
TW_INLINE tw_float of_spring(const axis *x, tw_float impulse, tw_float stretch, tw_float stiffness,
                             tw_float damping, tw_float substep) {
    tw_float resistance =
        0.5F * substep *
        (damping + tw_keep(stiffness * substep * substep * x->mobility > 0.5F, stiffness * substep));
    return -(0.5F * substep * stiffness * stretch + resistance * (x->rate - impulse * x->mobility)) /
           (1 + resistance * x->mobility);
}

// A cord never pushes, not even by its damping as it recoils.
TW_INLINE void pull_to_rest(tw_joint *joint, axis *x, tw_float substep) {
    tw_float stretch = joint->position - joint->rest,
             next = of_spring(x, joint->actors[TB_SPRING], stretch, joint->stiffness,
                              tw_keep(~joint->is_slack | (stretch > 0), joint->damping), substep);
    set_impulse(x, &joint->actors[TB_SPRING], tw_keep(~joint->is_slack | (next < 0), next));
}

// The first half may go up to a limit. The second stops at one that the first has met, and may take back the
// first's impulse, so that a joint that starts beyond a limit is not thrown by its return.
TW_INLINE tw_limits aim_at_limits(const tw_joint *joint, tw_float per_substep, bool first_half) {
    const tw_float below = joint->low - joint->position, above = joint->high - joint->position;
    if (first_half)
        return (tw_limits){below * per_substep, above * per_substep, tw_zero(), tw_zero()};
    const tw_float low = joint->first_actors[TB_LOW_LIMIT], high = joint->first_actors[TB_HIGH_LIMIT];
    return (tw_limits){tw_keep((low <= 0) & (below < 0), tw_splat(-VAST_RATE)),
                       tw_keep((high >= 0) & (above > 0), tw_splat(VAST_RATE)), -low, -high};
}

// At most one limit pushes by more than it must, so each is solved as if the other did not.
TW_INLINE void hold_limits(tw_joint *joint, axis *x, const tw_limits *limits) {
    tw_float *actors = joint->actors;
    const tw_float both = actors[TB_LOW_LIMIT] + actors[TB_HIGH_LIMIT],
                   low = to_reach(x, both - limits->most_high, limits->slowest),
                   high = to_reach(x, both - limits->least_low, limits->fastest);
    set_impulse(x, &actors[TB_LOW_LIMIT], tw_max(low, limits->least_low));
    set_impulse(x, &actors[TB_HIGH_LIMIT], tw_min(high, limits->most_high));
}

TW_INLINE void act_on_axis(tw_joint *joint, axis *x, tw_float substep) {
    tw_float *actors = joint->actors;
    if (joint->sprung)
        pull_to_rest(joint, x, substep);
    if (joint->driven) {
        tw_float strength = 0.5F * substep * joint->max_force,
                 next = tw_select(joint->is_servo,
                                  of_spring(x, actors[TB_MOTOR], joint->position - joint->goal,
                                            joint->motor_stiffness, joint->motor_damping, substep),
                                  to_reach(x, actors[TB_MOTOR], joint->goal));
        set_impulse(x, &actors[TB_MOTOR], tw_clamp(next, -strength, strength));
    }
    if (joint->rubs) {
        tw_float grip = 0.5F * substep * joint->friction;
        set_impulse(x, &actors[TB_JOINT_FRICTION],
                    tw_clamp(to_reach(x, actors[TB_JOINT_FRICTION], tw_zero()), -grip, grip));
    }
}

TW_INLINE void pass_on(const tw_axis *own, tw_float change) {
    for (const tw_tie *tie = own->ties, *const end = own->ties_end; tie < end; tie++)
        *tie->rate += *tie->entry * change;
}

// Returns the lanes that changed.
TW_INLINE tw_mask sweep_axis(const tw_pack *pack, tw_axis *own, tw_mask mask) {
    tw_joint *joint = own->joint;
    axis x = {own->rate, own->mobility, own->mass, -tw_zero(), .acts = mask & joint->holds};
    if (__builtin_expect(joint->sprung | joint->driven | joint->rubs, 0))
        act_on_axis(joint, &x, pack->substep);
    hold_limits(joint, &x, &own->limits);
    if (tw_any(x.change != 0)) {
        own->rate += x.change * own->mobility;
        own->change += x.change;
        pass_on(own, x.change);
    }
    return x.changed;
}

// Starts an axis from the impulse that it had in the first half.
TW_INLINE void repeat_impulse(const tw_pack *pack, tw_axis *own, tw_mask mask) {
    const tw_float impulse = tw_keep(mask, pack->impulses[own->row]);
    own->change = impulse;
    own->rate += (own->mobility - pack->yields[own->row]) * impulse;
    pass_on(own, impulse);
}

void tw_solve_axes(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask) {
    tw_axis *const first = pack->axes, *const end = pack->axes_end;
    tw_float *const values = pack->values + first->row, *const impulses = pack->impulses + first->row;
    const tw_float per_substep = 1 / pack->substep, *rate = values;
    for (tw_axis *own = first; own < end; own++) {
        own->rate = *rate++;
        own->change = tw_zero();
        own->limits = aim_at_limits(own->joint, per_substep, first_half);
    }
    for (tw_axis *own = first; afresh && own < end; own++)
        repeat_impulse(pack, own, *mask);
    tw_mask unsettled = *mask;
    for (int sweep = 0; sweep < MOST_SWEEPS && tw_any(unsettled); sweep++) {
        tw_mask changed = {0};
        for (tw_axis *own = first; own < end; own++)
            changed |= sweep_axis(pack, own, unsettled);
        unsettled = changed;
    }
    pack->unfinished = (pack->unfinished & ~*mask) | unsettled;
    for (ptrdiff_t i = 0; first + i < end; i++) {
        values[i] = first[i].change;
        impulses[i] = tw_sum_actors(first[i].joint);
    }
}
