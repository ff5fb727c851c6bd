// The linear system of a mechanism.
//
// The constraints are solved exactly, by an LDL^T factorisation within the matrix's envelope and without
// pivoting. That takes linear time for a chain, and handles loops as well. Eliminating them leaves a small
// dense system for the axes, in which springs, motors, friction and limits are found by iteration.
#include "sim/joint/pack.h"

enum { AXIS_SWEEPS = 8 };

// Each constraint is softened by a share of its mobility, which later passes make good. In a loop, where
// constraints can be redundant, that must outweigh the rounding of the factorisation.
static float softening(const tb_mechanism_kind *kind) {
    return kind->has_loop ? 1e-4F : 1e-6F;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// The rate of one row that a unit impulse in another makes.
TW_INLINE tw_float coupling(const tw_pack *pack, int i, int j) {
    const tb_mechanism_kind *kind = pack->kind;
    const int *bodies_i = kind->links[kind->row_links[i]].bodies,
              *bodies_j = kind->links[kind->row_links[j]].bodies;
    const tw_row *first = &pack->rows[i], *second = &pack->rows[j];
    tw_float sum = tw_zero();
    for (int s = 0; s < 2; s++)
        for (int t = 0; t < 2; t++)
            if (bodies_i[s] == bodies_j[t] && bodies_i[s] < kind->dynamic_count) {
                tw_float linear = tw_dot(tw_multiply(first->linear, pack->bodies[bodies_i[s]].inverse_mass),
                                         second->linear);
                sum += tw_dot(first->angular[s], second->turning[t]) + (s == t ? linear : -linear);
            }
    return sum;
}

// About how mobile a row would be if no axis were locked. A row far below this is held by locks alone.
TW_INLINE tw_float mobility_scale(const tw_pack *pack, int i) {
    const tw_row *row = &pack->rows[i];
    tw_float scale = tw_zero();
    for (int side = 0; side < 2; side++) {
        const tw_jointed_body *body = &pack->bodies[pack->kind->links[pack->kind->row_links[i]].bodies[side]];
        scale += (body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z) *
                     tw_dot(row->linear, row->linear) +
                 (body->inverse_inertia.xx + body->inverse_inertia.yy + body->inverse_inertia.zz) *
                     tw_dot(row->angular[side], row->angular[side]);
    }
    return scale;
}

void tw_factor(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_float *unscaled = pack->spare_row;
    for (int i = 0; i < kind->row_count; i++) {
        tw_float *row = pack->matrix + kind->row_starts[i], diagonal = tw_zero();
        int first = kind->first_columns[i];
        for (int j = first; j <= i; j++) {
            const tw_float *other = pack->matrix + kind->row_starts[j];
            tw_float entry = diagonal = coupling(pack, i, j);
            for (int k = first > kind->first_columns[j] ? first : kind->first_columns[j];
                 k < smaller(j, kind->constraint_count); k++)
                entry -= unscaled[k] * other[k];
            unscaled[j] = entry;
            row[j] = j < smaller(i, kind->constraint_count) ? entry * pack->rows[j].inverse_pivot : entry;
        }
        row[i] = tw_positive(row[i]) + softening(kind) * diagonal;
        pack->rows[i].inverse_pivot = tw_keep(diagonal > 1e-9F * mobility_scale(pack, i), tw_inverse(row[i]));
    }
}

typedef struct {
    tw_float rate;     // of the axis, with every impulse so far
    tw_float mobility; // its change for a unit impulse
    tw_float mass, change;
} axis;

TW_INLINE void set_impulse(axis *x, tw_float *impulse, tw_float next) {
    x->rate += (next - *impulse) * x->mobility;
    x->change += next - *impulse;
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

TW_INLINE void act_on_axis(tw_joint *joint, axis *x, tw_float substep, bool first_half, tw_mask mask) {
    tw_float *actors = joint->actors, strength = 0.5F * substep * joint->max_force,
             grip = 0.5F * substep * joint->friction, next;
    next = of_spring(x, actors[TB_SPRING], joint->position - joint->rest, joint->stiffness, joint->damping,
                     substep);
    set_impulse(x, &actors[TB_SPRING], tw_select(mask, next, actors[TB_SPRING]));
    next = tw_select(joint->is_servo,
                     of_spring(x, actors[TB_MOTOR], joint->position - joint->goal, joint->motor_stiffness,
                               joint->motor_damping, substep),
                     to_reach(x, actors[TB_MOTOR], joint->goal));
    set_impulse(x, &actors[TB_MOTOR], tw_select(mask, tw_clamp(next, -strength, strength), actors[TB_MOTOR]));
    next = tw_clamp(to_reach(x, actors[TB_JOINT_FRICTION], tw_zero()), -grip, grip);
    set_impulse(x, &actors[TB_JOINT_FRICTION], tw_select(mask, next, actors[TB_JOINT_FRICTION]));
    // The first half may go up to a limit. The second stops at one that the first has met, and may take back
    // the first's impulse, so that a joint that starts beyond a limit is not thrown by its return.
    for (int limit = TB_LOW_LIMIT; limit <= TB_HIGH_LIMIT; limit++) {
        float side = limit == TB_LOW_LIMIT ? 1 : -1;
        tw_float room = (limit == TB_LOW_LIMIT ? joint->low : joint->high) - joint->position;
        tw_float least = first_half ? tw_zero() : -side * joint->first_actors[limit];
        next =
            side * tw_max(side * to_reach(x, actors[limit], first_half ? room / substep : tw_zero()), least);
        next = first_half ? next : tw_keep((least < 0) | (side * room >= 0), next);
        set_impulse(x, &actors[limit], tw_select(mask, next, actors[limit]));
    }
}

static void solve_axes(tw_pack *pack, bool first_half, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_float *changes = pack->spare_row;
    for (int i = kind->constraint_count; i < kind->row_count; i++)
        changes[i] = tw_zero();
    for (int sweep = 0; sweep < AXIS_SWEEPS; sweep++)
        for (int i = kind->constraint_count; i < kind->row_count; i++) {
            tw_joint *joint = &pack->joints[kind->row_links[i]];
            axis x = {pack->rows[i].value, pack->matrix[kind->row_starts[i] + i], pack->rows[i].inverse_pivot,
                      tw_zero()};
            for (int j = kind->constraint_count; j < kind->row_count; j++)
                x.rate +=
                    changes[j] * pack->matrix[j < i ? kind->row_starts[i] + j : kind->row_starts[j] + i];
            act_on_axis(joint, &x, pack->substep, first_half, *mask & joint->holds);
            changes[i] += x.change;
        }
    for (int i = kind->constraint_count; i < kind->row_count; i++)
        pack->rows[i].value = changes[i];
}

void tw_solve_rows(tw_pack *pack, bool first_half, const tw_mask *mask) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_row *rows = pack->rows;
    for (int i = 0; i < kind->row_count; i++) {
        const tw_float *row = pack->matrix + kind->row_starts[i];
        tw_float value = rows[i].value;
        for (int k = kind->first_columns[i]; k < smaller(i, kind->constraint_count); k++)
            value -= row[k] * rows[k].value;
        rows[i].value = value;
    }
    solve_axes(pack, first_half, mask);
    for (int i = 0; i < kind->constraint_count; i++)
        rows[i].value = tw_keep(*mask, -rows[i].value * rows[i].inverse_pivot);
    for (int i = kind->row_count - 1; i > 0; i--) {
        const tw_float *row = pack->matrix + kind->row_starts[i];
        tw_float value = rows[i].value;
        for (int k = kind->first_columns[i]; k < smaller(i, kind->constraint_count); k++)
            rows[k].value -= row[k] * value;
    }
}
