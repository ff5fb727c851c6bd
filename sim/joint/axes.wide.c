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
TW_INLINE void aim_at_limits(tw_joint *joint, tw_float per_substep, bool first_half) {
    const tw_float below = joint->low - joint->position, above = joint->high - joint->position;
    if (first_half) {
        joint->limits = (tw_limits){below * per_substep, above * per_substep, tw_zero(), tw_zero()};
        return;
    }
    const tw_float low = joint->first_actors[TB_LOW_LIMIT], high = joint->first_actors[TB_HIGH_LIMIT];
    joint->limits = (tw_limits){tw_keep((low <= 0) & (below < 0), tw_splat(-VAST_RATE)),
                                tw_keep((high >= 0) & (above > 0), tw_splat(VAST_RATE)), -low, -high};
}

// At most one limit pushes by more than it must, so each is solved as if the other did not.
TW_INLINE void hold_limits(tw_joint *joint, axis *x) {
    const tw_limits *limits = &joint->limits;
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
    hold_limits(joint, x);
}

// Only the matrix's lower half is stored. An axis therefore reads the changes of the later ones from its
// column, and through the same column adds its own to their rates. Returns the lanes that changed.
TW_INLINE tw_mask sweep_axis(tw_pack *pack, const tb_panel *panel, tw_mask mask) {
    tw_joint *joint = &pack->joints[panel->link];
    const tw_float *column = pack->entries + panel->entry + 1;
    const int *later = panel->below.items, count = panel->below.count, row = panel->first_row;
    tw_float *rates = pack->spare, *changes = pack->values;
    tw_float of_later = changes[row] * pack->mobilities[row];
    for (int i = 0; i < count; i++)
        of_later += column[i] * changes[later[i]];
    axis x = {rates[row] + of_later, pack->mobilities[row], pack->entries[panel->entry],
              .acts = mask & joint->holds};
    act_on_axis(joint, &x, pack->substep);
    changes[row] += x.change;
    for (int i = 0; i < count; i++)
        rates[later[i]] += column[i] * x.change;
    return x.changed;
}

// Starts an axis from the impulse that it had in the first half.
TW_INLINE void repeat_impulse(tw_pack *pack, const tb_panel *panel, tw_mask mask) {
    tw_float impulse = tw_keep(mask, pack->impulses[panel->first_row]);
    pack->values[panel->first_row] = impulse;
    pack->spare[panel->first_row] -= pack->yields[panel->first_row] * impulse;
    for (int i = 0; i < panel->below.count; i++)
        pack->spare[panel->below.items[i]] += pack->entries[panel->entry + 1 + i] * impulse;
}

void tw_solve_axes(tw_pack *pack, bool first_half, bool afresh, const tw_mask *mask) {
    const tb_pattern *pattern = &pack->kind->pattern;
    const tb_panel *const first = pattern->panels + pattern->pivots, *const end =
                                                                         pattern->panels + pattern->count;
    const tw_float per_substep = 1 / pack->substep;
    for (const tb_panel *panel = first; panel < end; panel++) {
        pack->spare[panel->first_row] = pack->values[panel->first_row];
        pack->values[panel->first_row] = tw_zero();
        aim_at_limits(&pack->joints[panel->link], per_substep, first_half);
    }
    for (const tb_panel *panel = first; afresh && panel < end; panel++)
        repeat_impulse(pack, panel, *mask);
    tw_mask unsettled = *mask;
    for (int sweep = 0; sweep < MOST_SWEEPS && tw_any(unsettled); sweep++) {
        tw_mask changed = {0};
        for (const tb_panel *panel = first; panel < end; panel++)
            changed |= sweep_axis(pack, panel, unsettled);
        unsettled = changed;
    }
    pack->unfinished = (pack->unfinished & ~*mask) | unsettled;
    for (const tb_panel *panel = first; panel < end; panel++)
        pack->impulses[panel->first_row] = tw_sum_actors(&pack->joints[panel->link]);
}
