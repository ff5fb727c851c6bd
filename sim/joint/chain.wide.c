// The usual passes of a substep, for a chain: a row of rods, which hangs from nothing that moves.
//
// Each joint meets just one later joint, and each rod has just two, so a chain needs no lists and does
// several passes' work in one. Its two branches take turns from the ends to the middle, so that the processor
// can work on one while the other waits. All is left as the general passes leave it, and they do whatever is
// rare.
#include "sim/joint/sway.h"

enum { TRIANGLE = 6, PANEL = TRIANGLE + 9 }; // entries

// The part of the system that belongs to one joint.
typedef struct {
    tw_joint *joint;
    tw_float *entries, *values, *impulses;
} place;

TW_INLINE place place_of(const tw_pack *pack, ptrdiff_t link) {
    return (place){pack->joints + link, pack->entries + PANEL * link, pack->values + 3 * link,
                   pack->impulses + 3 * link};
}

TW_INLINE place moved_on(place p, ptrdiff_t links) {
    return (place){p.joint + links, p.entries + PANEL * links, p.values + 3 * links, p.impulses + 3 * links};
}

// ---- Solving ----

TW_INLINE tw_vec3 foreseen_gap(const tw_joint *joint) {
    const tw_jointed_body *a = joint->bodies[0], *b = joint->bodies[1];
    tw_vec3 arms =
        tw_subtract(tw_scale(a->end_axis, joint->anchors[0].x), tw_scale(b->end_axis, joint->anchors[1].x));
    return tw_add(tw_add(joint->span, arms), tw_subtract(a->end.shift, b->end.shift));
}

// `passed` is what the branch's last joint has left on these rows, and becomes what this leaves on the next.
TW_INLINE void go_forward(place p, tw_vec3 rates, tw_vec3 *passed, bool last) {
    const tw_float *e = p.entries, *rows = e + TRIANGLE;
    tw_vec3 r = tw_subtract(rates, *passed);
    r.y -= e[1] * r.x;
    r.z = r.z - e[3] * r.x - e[4] * r.y;
    if (!last)
        *passed = (tw_vec3){tw_dot(r, tw_three(rows)), tw_dot(r, tw_three(rows + 3)),
                            tw_dot(r, tw_three(rows + 6))};
    tw_set_three(p.values, (tw_vec3){r.x * e[0], r.y * e[2], r.z * e[5]});
}

// Sets out to close the foreseen gaps within the substep.
static void reduce_gaps(const tw_pack *pack) {
    const tw_float closing = -1 / pack->substep;
    const tw_joint *const middle = pack->joints + pack->kind->link_count - 1;
    tw_vec3 passed[2] = {tw_zero3(), tw_zero3()};
    place p = place_of(pack, 0);
    for (; p.joint < middle; p = moved_on(p, 1))
        go_forward(p, tw_scale(foreseen_gap(p.joint), closing), &passed[p.joint->branch], false);
    passed[0] = tw_add(passed[0], passed[1]);
    go_forward(p, tw_scale(foreseen_gap(p.joint), closing), passed, true);
}

// Returns the joint's change of impulse, given that of the next joint or NULL.
TW_INLINE tw_vec3 go_back(place p, const tw_vec3 *next, tw_mask mask) {
    const tw_float *e = p.entries, *rows = e + TRIANGLE;
    tw_vec3 x = {tw_keep(mask, p.values[0]), tw_keep(mask, p.values[1]), tw_keep(mask, p.values[2])};
    if (next)
        x = tw_subtract(x,
                        tw_apply((tw_matrix){tw_three(rows), tw_three(rows + 3), tw_three(rows + 6)}, *next));
    x.y -= e[4] * x.z;
    x.x = x.x - e[3] * x.z - e[1] * x.y;
    return x;
}

TW_INLINE void take_change(place p, tw_vec3 change, bool afresh) {
    if (afresh) {
        tw_set_three(p.impulses, change);
        return;
    }
    tw_vec3 impulse = tw_add(tw_three(p.impulses), change);
    tw_set_three(p.values, change);
    tw_set_three(p.impulses, impulse);
    p.joint->next_pull = tw_max(tw_length(impulse), p.joint->pull);
}

TW_INLINE void find_impulses(tw_pack *pack, bool afresh) {
    const tw_mask mask = pack->active;
    const tw_joint *const first = pack->joints;
    place p = place_of(pack, pack->kind->link_count - 1);
    tw_vec3 next[2];
    next[0] = next[1] = go_back(p, NULL, mask);
    take_change(p, next[0], afresh);
    while (p.joint > first) {
        p = moved_on(p, -1);
        tw_vec3 *kept = &next[p.joint->branch], change = go_back(p, kept, mask);
        *kept = change;
        take_change(p, change, afresh);
    }
    pack->reacted = false;
}

// ---- Rods ----

// What the impulses of its two joints give a rod.
TW_INLINE tw_motion effect_on(const tw_jointed_body *rod, const tw_float *impulses) {
    const tw_rod_end *ends = rod->ends;
    tw_vec3 first = tw_three(impulses + ends[0].row), second = tw_three(impulses + ends[1].row),
            moment = tw_add_scaled(tw_scale(first, ends[0].lever), second, ends[1].lever);
    return (tw_motion){tw_add_scaled(tw_scale(first, ends[0].inverse_mass), second, ends[1].inverse_mass),
                       tw_cross(tw_scale(rod->axes.x, rod->principal.y), moment)};
}

TW_INLINE void set_sway(tw_jointed_body *rod, tw_float twice, tw_float first_pull, tw_float second_pull) {
    rod->sway.y = tw_abs(rod->ends[0].lever) * (twice * first_pull) +
                  tw_abs(rod->ends[1].lever) * (twice * second_pull);
}

// ---- The first half ----

TW_INLINE void start_rod(tw_jointed_body *rod, tw_motion start, tw_motion reaction, tw_float substep) {
    const tw_motion motion =
        tw_add_motions((tw_motion){tw_add(start.linear, rod->gravity), start.angular}, reaction);
    rod->start = start;
    rod->motion = motion;
    rod->end.shift = tw_add_scaled(rod->pose.shift, motion.linear, substep);
    tw_aim_rod(rod, motion.angular, substep);
}

void tw_start_chain(tw_pack *pack) {
    const tw_float substep = pack->substep;
    pack->pushed = false;
    TW_EACH_BODY (rod, pack->kind->dynamic_count)
        start_rod(rod, rod->motion, rod->reaction, substep);
}

void tw_restart_chain(tw_pack *pack) {
    const tw_float substep = pack->substep, *impulses = pack->impulses;
    TW_EACH_BODY (rod, pack->kind->dynamic_count) {
        const tw_motion reaction = effect_on(rod, impulses);
        start_rod(rod, tw_add_motions(rod->motion, reaction), reaction, substep);
    }
}

void tw_try_chain(tw_pack *pack) {
    reduce_gaps(pack);
    find_impulses(pack, false);
    const tw_float substep = pack->substep, twice = 2 * substep, *changes = pack->values;
    tw_trial trial = {0};
    TW_EACH_BODY (rod, pack->kind->dynamic_count) {
        rod->motion = tw_add_motions(rod->motion, effect_on(rod, changes));
        set_sway(rod, twice, rod->ends[0].joint->next_pull, rod->ends[1].joint->next_pull);
        tw_add_rod_to_trial(&trial, rod);
        rod->end.shift = tw_add_scaled(rod->pose.shift, rod->motion.linear, substep);
        tw_find_turns_of_rod(rod, rod->motion.angular, substep);
    }
    TW_EACH_BODY (rod, pack->kind->dynamic_count)
        TW_BY_AXIS(rod, tw_turn_rod, rod);
    pack->trial = trial;
}

tw_mask tw_find_open_chains(const tw_pack *pack) {
    tw_mask open = {0};
    TW_EACH_LINK (link, joint) {
        tw_vec3 gap = tw_abs3(foreseen_gap(joint));
        open |= joint->holds & (tw_max(tw_max(gap.x, gap.y), gap.z) > joint->tolerance);
    }
    return open;
}

// ---- The system ----

static void weigh_rods(tw_pack *pack) {
    const tw_float twice = 2 * pack->substep;
    pack->damped = (tw_mask){0};
    TW_EACH_BODY (rod, pack->kind->dynamic_count) {
        set_sway(rod, twice, rod->ends[0].joint->pull, rod->ends[1].joint->pull);
        tw_weigh_rod(pack, rod);
    }
}

// The rate at one point of a rod from a unit impulse at another, given the product of their levers.
TW_INLINE tw_symmetric through_rod(const tw_jointed_body *rod, tw_float levers, tw_float inverse_mass) {
    const tw_float turning = levers * rod->principal.y, diagonal = turning + inverse_mass;
    const tw_vec3 axis = rod->axes.x, scaled = tw_scale(axis, -turning), squares = tw_multiply(scaled, axis);
    return (tw_symmetric){diagonal + squares.x, diagonal + squares.y, diagonal + squares.z,
                          scaled.x * axis.y,    scaled.x * axis.z,    scaled.y * axis.z};
}

// The joint's own rows, as system.wide.c factors them, less what the branch's last joint has `taken` from
// them. Returns their yields.
TW_INLINE tw_vec3 factor_triangle(place p, const tw_symmetric *taken, tw_float softness) {
    const tw_joint *joint = p.joint;
    const tw_jointed_body *a = joint->bodies[0], *b = joint->bodies[1];
    const tw_symmetric m = through_rod(a, joint->anchors[0].x * joint->anchors[0].x, a->inverse_mass.x),
                       n = through_rod(b, joint->anchors[1].x * joint->anchors[1].x, b->inverse_mass.x);
    const tw_vec3 own = {m.xx + n.xx, m.yy + n.yy, m.zz + n.zz},
                  least = {softness * own.x + TW_TINY, softness * own.y + TW_TINY,
                           softness * own.z + TW_TINY};
    const tw_float one = tw_keep(joint->holds, tw_splat(1)), xy = m.xy + n.xy - taken->xy,
                   xz = m.xz + n.xz - taken->xz;
    tw_float *e = p.entries;
    e[0] = one / tw_max(own.x + least.x - taken->xx, least.x);
    e[1] = xy * e[0];
    e[3] = xz * e[0];
    e[2] = one / tw_max(own.y + least.y - taken->yy - xy * e[1], least.y);
    const tw_float yz = m.yz + n.yz - taken->yz - xz * e[1];
    e[4] = yz * e[2];
    e[5] = one / tw_max(own.z + least.z - taken->zz - xz * e[3] - yz * e[4], least.z);
    return least;
}

TW_INLINE tw_vec3 reduce_row(const tw_float *e, tw_vec3 row) {
    row.y -= row.x * e[1];
    row.z = row.z - row.x * e[3] - row.y * e[4];
    return row;
}

// The next joint's rows. Returns what eliminating this joint takes from that one's own.
TW_INLINE tw_symmetric factor_rows(place p) {
    const tw_joint *joint = p.joint;
    const tw_symmetric c = through_rod(joint->shared, joint->shared_levers, joint->shared_inverse_mass);
    const tw_float *e = p.entries;
    const tw_vec3 inverse = {e[0], e[2], e[5]};
    tw_symmetric taken;
    tw_vec3 row = reduce_row(e, (tw_vec3){c.xx, c.xy, c.xz}), x = tw_multiply(row, inverse);
    tw_set_three(p.entries + TRIANGLE, x);
    taken.xx = tw_dot(row, x);
    row = reduce_row(e, (tw_vec3){c.xy, c.yy, c.yz});
    tw_vec3 y = tw_multiply(row, inverse);
    tw_set_three(p.entries + TRIANGLE + 3, y);
    taken.xy = tw_dot(row, x);
    taken.yy = tw_dot(row, y);
    row = reduce_row(e, (tw_vec3){c.xz, c.yz, c.zz});
    tw_vec3 z = tw_multiply(row, inverse);
    tw_set_three(p.entries + TRIANGLE + 6, z);
    taken.xz = tw_dot(row, x);
    taken.yz = tw_dot(row, y);
    taken.zz = tw_dot(row, z);
    return taken;
}

// The opposite of the joint's rate. A row yields only to the change in its impulse.
TW_INLINE tw_vec3 closing_rate(place p, tw_vec3 yields) {
    const tw_joint *joint = p.joint;
    const tw_jointed_body *a = joint->bodies[0], *b = joint->bodies[1];
    return tw_subtract(tw_multiply(yields, tw_three(p.impulses)),
                       tw_subtract(tw_motion_at(a->motion, tw_scale(a->axes.x, joint->anchors[0].x)).linear,
                                   tw_motion_at(b->motion, tw_scale(b->axes.x, joint->anchors[1].x)).linear));
}

// If `projecting`, it also sets out to stop the joints from opening.
TW_INLINE void factor_chain(const tw_pack *pack, bool projecting) {
    const tw_float softness = tw_softness_of(pack->kind);
    const tw_joint *const middle = pack->joints + pack->kind->link_count - 1;
    tw_symmetric taken[2] = {0};
    tw_vec3 passed[2] = {tw_zero3(), tw_zero3()};
    place p = place_of(pack, 0);
    for (; p.joint < middle; p = moved_on(p, 1)) {
        const int branch = p.joint->branch;
        const tw_vec3 yields = factor_triangle(p, &taken[branch], softness);
        taken[branch] = factor_rows(p);
        if (projecting)
            go_forward(p, closing_rate(p, yields), &passed[branch], false);
    }
    taken[0] = tw_add_symmetric(taken[0], taken[1]);
    passed[0] = tw_add(passed[0], passed[1]);
    const tw_vec3 yields = factor_triangle(p, taken, softness);
    if (projecting)
        go_forward(p, closing_rate(p, yields), passed, true);
}

void tw_pose_chain(tw_pack *pack) {
    weigh_rods(pack);
    factor_chain(pack, false);
}

// ---- The second half ----

void tw_react_in_chain(tw_pack *pack) {
    const tw_float *impulses = pack->impulses;
    TW_EACH_BODY (rod, pack->kind->dynamic_count) {
        rod->reaction = effect_on(rod, impulses);
        rod->motion = tw_add_motions(rod->motion, rod->reaction);
    }
    pack->reacted = true;
}

void tw_stop_chain_opening(tw_pack *pack) {
    const tw_float *impulses = pack->impulses;
    TW_EACH_LINK (link, joint) {
        joint->pull = tw_settled_pull(joint, tw_length(tw_three(impulses)));
        impulses += 3;
    }
    weigh_rods(pack);
    factor_chain(pack, true);
    find_impulses(pack, true);
}
