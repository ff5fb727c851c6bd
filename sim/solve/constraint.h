// A lane's worth of contacts, in the form that the solver works on.
//
// Everything is held in the contact's own frame, whose z is the normal, and is measured from the centre of
// b. There a contact is a small, self-contained problem: one relative motion, one wrench, and a matrix
// that says how an impulse at each point moves the others. Bodies are read once and written once a pass.
//
// `grounded` is a constant at each call, true where body a is the ground in every lane.
#ifndef TB_SIM_SOLVE_CONSTRAINT_H
#define TB_SIM_SOLVE_CONSTRAINT_H

#include "sim/wide_body.h"

// An impulse on b, with its moment about b's centre. Body a takes the opposite.
typedef struct {
    tw_vec3 force, torque;
} tw_wrench;

typedef struct {
    tw_float normal[TB_MAX_POINTS];
    tw_vec3 friction;        // along the two tangents, then the twist over the patch's radius
    tw_vec3 friction_torque; // about b's centre
} tw_impulses;

// Members are in the order of their use, so that each pass reads one stretch of memory.
typedef struct {
    // Constant until the contacts are made again, and only for placing the points.
    int contacts[TB_LANES];
    tw_vec3 start_span; // in world axes, at the step's start
    tw_vec3 anchor_a[TB_MAX_POINTS], anchor_b[TB_MAX_POINTS];
    tw_float gap_offset[TB_MAX_POINTS];
    tw_mask follows_a[TB_MAX_POINTS];
    tw_float radius_a, radius_b, hit_speed;
    tw_float most_pull;               // m/s^2: a bound on any forecast of the two bodies' acceleration
    tw_vec3 principal_a, principal_b; // inverse inertias

    // Likewise constant.
    int bodies_a[TB_LANES], bodies_b[TB_LANES];
    int writes_a[TB_LANES]; // bodies_a, with the sink for those that nothing pushes
    bool locked, rolls;     // whether any lane has locks, and rolling or spinning friction
    int points;             // the most in any lane
    tw_matrix frame;
    tw_float inverse_mass_a, inverse_mass_b;

    // Refreshed from the poses.
    tw_vec3 span; // from a's centre to b's
    tw_vec3 arm[TB_MAX_POINTS];
    tw_symmetric inverse_inertia_a, inverse_inertia_b;

    tw_impulses impulses;

    tw_float friction, substep, tolerance; // constant
    tw_float gap[TB_MAX_POINTS], mass[TB_MAX_POINTS];
    // The speed gained at one point for an impulse at another. See TB_BETWEEN.
    tw_float response[TB_MAX_POINTS * (TB_MAX_POINTS - 1) / 2];

    tw_impulses first_half;
    tw_vec3 tally_impulse;
    tw_float normal_work, friction_work, drive_work;

    // Only with `locked`.
    tw_vec3 stuck_a, stuck_b; // the inverse mass that locks take away, along the world's axes
    tw_symmetric stuck;       // that of both, in the contact's frame
    tw_vec3 unturning_a, unturning_b;

    // Only with `rolls`.
    tw_float rolling_arm, spinning_arm;
    tw_vec3 rolling, first_rolling; // angular impulses
} tw_constraint;

// The place of two different points in `response`.
#define TB_BETWEEN(i, j) ((i) > (j) ? (i) * ((i)-1) / 2 + (j) : (j) * ((j)-1) / 2 + (i))

#define TB_EACH_POINT(i, points) _Pragma("GCC unroll 4") for (int i = 0; (i) < (points); (i)++)

// Calls function(..., grounded, points) with both as constants, so that its loops unroll and its points stay
// in registers. Points that a lane lacks only ever add zeros.
#define TW_SPECIALIZE(grounded, points, function, ...)                                                       \
    ((grounded) ? TW_BY_POINTS(points, function, __VA_ARGS__, true)                                          \
                : TW_BY_POINTS(points, function, __VA_ARGS__, false))
#define TW_BY_POINTS(points, function, ...)                                                                  \
    ((points) == 1   ? function(__VA_ARGS__, 1)                                                              \
     : (points) == 2 ? function(__VA_ARGS__, 2)                                                              \
                     : function(__VA_ARGS__, TB_MAX_POINTS))

static inline tw_constraint *tw_constraints(const tb_batch *batch) {
    return (tw_constraint *)batch->scratch.constraints.items;
}

// A pass over fewer blocks than this is not worth sharing with another thread.
enum { TB_LEAST_BLOCKS = 6 };

// How many blocks go through an iteration together; see contact.wide.c.
enum { TB_MOST_ABREAST = 4 };

// Does a task, whose context is the batch, for all the blocks.
void tw_share_blocks(tb_batch *batch, tb_task *task) TB_PER_ISA(tw_share_blocks);

// Whether the constraints overflow the second-level cache. The processor cannot then guess what a pass will
// read.
static inline bool tw_fetches_ahead(const tb_batch *batch) {
    return (size_t)batch->scratch.blocks.count * sizeof(tw_constraint) > TB_CACHE_BYTES;
}

// Asks for part `part` of `parts` of the members from `from` up to `to`.
#define TW_FETCH(c, from, to, part, parts)                                                                   \
    tw_fetch((const char *)(c) + offsetof(tw_constraint, from),                                              \
             (int)(offsetof(tw_constraint, to) - offsetof(tw_constraint, from)), part, parts)

TW_INLINE void tw_fetch(const char *start, int bytes, int part, int parts) {
    enum { LINE = 64 };
    int lines = bytes / LINE + 1;
#pragma GCC unroll 16
    for (ptrdiff_t line = lines * part / parts; line < lines * (part + 1) / parts; line++)
        __builtin_prefetch(start + line * LINE, 0, 2);
}

// Fills the constant part from these contacts.
void tw_load_constraint(const tb_batch *batch, tw_constraint *c, const int *indices, bool grounded)
    TB_PER_ISA(tw_load_constraint);

// Sets the span, arms and gaps, and gives each body's axes in the contact's frame.
TW_INLINE void tw_place_points(tw_constraint *c, const tw_pose *a, const tw_pose *b, tw_matrix *axes_a,
                               tw_matrix *axes_b, bool grounded, int points) {
    *axes_b = tw_relative(c->frame, tw_axes(b->rotation));
    if (!grounded)
        *axes_a = tw_relative(c->frame, tw_axes(a->rotation));
    tw_vec3 span =
        tw_unapply(c->frame, tw_add(c->start_span, grounded ? b->shift : tw_subtract(b->shift, a->shift)));
    c->span = span;
    TB_EACH_POINT (i, points) {
        tw_vec3 on_b = tw_apply(*axes_b, c->anchor_b[i]);
        tw_vec3 on_a = tw_subtract(grounded ? c->anchor_a[i] : tw_apply(*axes_a, c->anchor_a[i]), span);
        c->gap[i] = (on_b.z - on_a.z) + c->gap_offset[i];
        on_a.z += c->radius_a;
        on_b.z -= c->radius_b;
        c->arm[i] = tw_select3(c->follows_a[i], on_a, on_b);
    }
}

// Adds one body's turning to the response. A normal impulse at arm r has the moment (r.y, -r.x, 0).
TW_INLINE void tw_add_turning(tw_float response[TB_MAX_POINTS][TB_MAX_POINTS], tw_symmetric inverse,
                              const tw_float *x, const tw_float *y, int points) {
    TB_EACH_POINT (i, points) {
        tw_float about_x = inverse.xx * y[i] - inverse.xy * x[i],
                 about_y = inverse.xy * y[i] - inverse.yy * x[i];
        TB_EACH_POINT (j, i + 1)
            response[i][j] += about_x * y[j] - about_y * x[j];
    }
}

// The world's axes in the contact's frame.
TW_INLINE tw_matrix tw_world_axes(const tw_constraint *c) {
    return tw_relative(c->frame, tw_axes(tw_no_rotation()));
}

// Locks can leave a point no way to move. It then takes no impulse.
TW_INLINE tw_float tw_mass_for(const tw_constraint *c, tw_float response, tw_float linear) {
    return c->locked ? tw_keep(response > 1e-5F * linear, 1 / response) : 1 / response;
}

// Sets everything that depends on the poses.
TW_INLINE void tw_refresh(tw_constraint *c, const tw_pose *a, const tw_pose *b, bool grounded, int points) {
    tw_matrix axes_a, axes_b;
    tw_place_points(c, a, b, &axes_a, &axes_b, grounded, points);
    tw_float response[TB_MAX_POINTS][TB_MAX_POINTS], x[TB_MAX_POINTS], y[TB_MAX_POINTS];
    tw_float linear = grounded ? c->inverse_mass_b : c->inverse_mass_a + c->inverse_mass_b;
    TB_EACH_POINT (i, points) {
        x[i] = c->arm[i].x;
        y[i] = c->arm[i].y;
        TB_EACH_POINT (j, i + 1)
            response[i][j] = c->locked ? linear - c->stuck.zz : linear;
    }
    c->inverse_inertia_b = tw_tensor(axes_b, c->principal_b);
    if (c->locked)
        c->inverse_inertia_b = tw_lock_turning(c->inverse_inertia_b, tw_world_axes(c), c->unturning_b);
    tw_add_turning(response, c->inverse_inertia_b, x, y, points);
    if (!grounded) {
        TB_EACH_POINT (i, points) {
            x[i] += c->span.x;
            y[i] += c->span.y;
        }
        c->inverse_inertia_a = tw_tensor(axes_a, c->principal_a);
        if (c->locked)
            c->inverse_inertia_a = tw_lock_turning(c->inverse_inertia_a, tw_world_axes(c), c->unturning_a);
        tw_add_turning(response, c->inverse_inertia_a, x, y, points);
    }
    TB_EACH_POINT (i, points) {
        c->mass[i] = tw_mass_for(c, response[i][i], linear);
        TB_EACH_POINT (j, i)
            c->response[TB_BETWEEN(i, j)] = response[i][j];
    }
}

// The motion of b's centre, and b's spin, as seen from a.
TW_INLINE tw_motion tw_relative_motion(const tw_constraint *c, const tw_motion *a, const tw_motion *b,
                                       bool grounded) {
    if (grounded)
        return (tw_motion){tw_unapply(c->frame, b->linear), tw_unapply(c->frame, b->angular)};
    tw_vec3 spin_a = tw_unapply(c->frame, a->angular);
    return (tw_motion){
        tw_subtract(tw_unapply(c->frame, tw_subtract(b->linear, a->linear)), tw_cross(spin_a, c->span)),
        tw_subtract(tw_unapply(c->frame, b->angular), spin_a)};
}

TW_INLINE tw_motion tw_gather_relative(const tw_constraint *c, const tb_motion *records, bool grounded) {
    tw_motion b = tw_load_motion(records, c->bodies_b),
              a = grounded ? b : tw_load_motion(records, c->bodies_a);
    return tw_relative_motion(c, &a, &b, grounded);
}

// How fast a point's gap is opening.
TW_INLINE tw_float tw_opening(const tw_constraint *c, const tw_motion *relative, int point) {
    return relative->linear.z +
           (relative->angular.x * c->arm[point].y - relative->angular.y * c->arm[point].x);
}

// Times the bodies' half kicks over the substep, a bound on any forecast of their acceleration: four
// gravities.
#define TB_MOST_PULL 8.0F

// A cheap test that no point which is about to hit can fail.
TW_INLINE tw_mask tw_may_hit(tw_float gap, tw_float approach, tw_float most_pull, tw_float substep,
                             tw_float tolerance, tw_float hit_speed) {
    tw_float closing = tw_positive(approach);
    return (gap < (1.01F * approach + 0.5F * most_pull * substep) * substep + tolerance) &
           (closing * closing + 2 * most_pull * tw_positive(gap) >= hit_speed * hit_speed);
}

TW_INLINE tw_wrench tw_normal_wrench(const tw_constraint *c, const tw_float *impulses, int points) {
    tw_wrench sum = {{tw_zero(), tw_zero(), impulses[0]},
                     {impulses[0] * c->arm[0].y, -(impulses[0] * c->arm[0].x), tw_zero()}};
    TB_EACH_POINT (i, points - 1) {
        sum.force.z += impulses[i + 1];
        sum.torque.x += impulses[i + 1] * c->arm[i + 1].y;
        sum.torque.y -= impulses[i + 1] * c->arm[i + 1].x;
    }
    return sum;
}

TW_INLINE tw_wrench tw_friction_wrench(const tw_impulses *impulses) {
    return (tw_wrench){{impulses->friction.x, impulses->friction.y, tw_zero()}, impulses->friction_torque};
}

// The sum of a wrench along the normal and one across it.
TW_INLINE tw_wrench tw_join(tw_wrench normal, tw_wrench friction) {
    return (tw_wrench){
        {friction.force.x, friction.force.y, normal.force.z},
        {normal.torque.x + friction.torque.x, normal.torque.y + friction.torque.y, friction.torque.z}};
}

TW_INLINE tw_float tw_work(tw_wrench wrench, tw_motion relative) {
    return tw_dot(wrench.force, relative.linear) + tw_dot(wrench.torque, relative.angular);
}

// The work that a kinematic a does through a wrench. Other lanes give 0.
TW_INLINE tw_float tw_drive_work(const tw_constraint *c, tw_wrench wrench, const tw_motion *a) {
    tw_motion still = {tw_zero3(), tw_zero3()};
    return tw_keep(c->inverse_mass_a == 0, -tw_work(wrench, tw_relative_motion(c, a, &still, false)));
}

// The spin that a wrench takes from a.
TW_INLINE tw_vec3 tw_recoil(const tw_constraint *c, tw_wrench wrench) {
    return tw_apply_symmetric(c->inverse_inertia_a, tw_add(wrench.torque, tw_cross(c->span, wrench.force)));
}

// Applies a wrench to the relative motion.
TW_INLINE void tw_push_relative(const tw_constraint *c, tw_motion *relative, tw_wrench wrench,
                                bool grounded) {
    relative->linear = tw_add_scaled(relative->linear, wrench.force,
                                     grounded ? c->inverse_mass_b : c->inverse_mass_a + c->inverse_mass_b);
    if (c->locked)
        relative->linear = tw_subtract(relative->linear, tw_apply_symmetric(c->stuck, wrench.force));
    relative->angular = tw_add(relative->angular, tw_apply_symmetric(c->inverse_inertia_b, wrench.torque));
    if (!grounded) {
        tw_vec3 recoil = tw_recoil(c, wrench);
        relative->linear = tw_add(relative->linear, tw_cross(recoil, c->span));
        relative->angular = tw_add(relative->angular, recoil);
    }
}

// The spin from a moment that has no part about the normal.
TW_INLINE tw_vec3 tw_tilt(tw_symmetric inverse, tw_float x, tw_float y) {
    return (tw_vec3){inverse.xx * x + inverse.xy * y, inverse.xy * x + inverse.yy * y,
                     inverse.xz * x + inverse.yz * y};
}

// As tw_push_relative for a wrench from normal impulses alone, without the terms that are zero.
TW_INLINE void tw_press_relative(const tw_constraint *c, tw_motion *relative, tw_wrench wrench,
                                 bool grounded) {
    tw_float force = wrench.force.z;
    relative->linear.z += force * (grounded ? c->inverse_mass_b : c->inverse_mass_a + c->inverse_mass_b);
    if (c->locked)
        relative->linear =
            tw_subtract(relative->linear, tw_scale((tw_vec3){c->stuck.xz, c->stuck.yz, c->stuck.zz}, force));
    relative->angular =
        tw_add(relative->angular, tw_tilt(c->inverse_inertia_b, wrench.torque.x, wrench.torque.y));
    if (!grounded) {
        tw_vec3 recoil = tw_tilt(c->inverse_inertia_a, wrench.torque.x + c->span.y * force,
                                 wrench.torque.y - c->span.x * force);
        relative->linear = tw_add(relative->linear, tw_cross(recoil, c->span));
        relative->angular = tw_add(relative->angular, recoil);
    }
}

TW_INLINE tw_vec3 tw_speed_from(const tw_constraint *c, tw_vec3 force, tw_float inverse_mass,
                                const tw_vec3 *stuck) {
    tw_vec3 unlocked = tw_scale(force, inverse_mass);
    return c->locked ? tw_subtract(unlocked, tw_multiply(force, *stuck)) : unlocked;
}

// Turns a change of spin into world axes, where rounding must leave nothing about a locked one.
TW_INLINE tw_vec3 tw_spin_from(const tw_constraint *c, tw_vec3 change, const tw_vec3 *unturning) {
    change = tw_apply(c->frame, change);
    return c->locked ? tw_subtract(change, tw_multiply(change, *unturning)) : change;
}

// Applies a wrench to the two bodies' own motions.
TW_INLINE void tw_push_bodies(const tw_constraint *c, tw_motion *a, tw_motion *b, tw_wrench wrench,
                              bool grounded) {
    tw_vec3 force = tw_apply(c->frame, wrench.force);
    b->linear = tw_add(b->linear, tw_speed_from(c, force, c->inverse_mass_b, &c->stuck_b));
    b->angular = tw_add(b->angular, tw_spin_from(c, tw_apply_symmetric(c->inverse_inertia_b, wrench.torque),
                                                 &c->unturning_b));
    if (!grounded) {
        a->linear = tw_subtract(a->linear, tw_speed_from(c, force, c->inverse_mass_a, &c->stuck_a));
        a->angular = tw_subtract(a->angular, tw_spin_from(c, tw_recoil(c, wrench), &c->unturning_a));
    }
}

// Projected Gauss-Seidel over the points. Each may approach at `allowed` m/s; its `firmness` is 1 for a
// rigid point, less for a spring, and 0 to keep it free. Returns the change of wrench.
//
// The impulse that a point wants depends on the other points' impulses, and not on its own.
TW_INLINE tw_wrench tw_solve_normal(const tw_constraint *c, const tw_motion *relative, tw_float *impulses,
                                    const tw_float *allowed, const tw_float *firmness, int sweeps,
                                    int points) {
    tw_float wanted[TB_MAX_POINTS], now[TB_MAX_POINTS], changes[TB_MAX_POINTS];
    tw_float relief[TB_MAX_POINTS][TB_MAX_POINTS]; // of one point, by a unit impulse at another
    TB_EACH_POINT (i, points) {
        tw_float mass = firmness[i] * c->mass[i];
        now[i] = impulses[i];
        wanted[i] = firmness[i] * now[i] - mass * (tw_opening(c, relative, i) + allowed[i]);
        TB_EACH_POINT (j, points)
            relief[i][j] = j == i ? tw_zero() : mass * c->response[TB_BETWEEN(i, j)];
    }
    sweeps = points > 1 ? sweeps : 1;
#pragma GCC unroll 2
    for (int sweep = 0; sweep < sweeps; sweep++) {
        TB_EACH_POINT (i, points) {
            tw_float next = tw_positive(wanted[i]), change = next - now[i];
            now[i] = next;
            TB_EACH_POINT (j, points)
                if (j != i)
                    wanted[j] -= change * relief[j][i];
        }
    }
    TB_EACH_POINT (i, points) {
        changes[i] = now[i] - impulses[i];
        impulses[i] = now[i];
    }
    return tw_normal_wrench(c, changes, points);
}

// Adds one body's part to the response of (slip x, slip y, spin about the normal) to friction at `arm`.
TW_INLINE void tw_add_slipping(tw_symmetric *k, tw_symmetric inverse, tw_vec3 arm) {
    // Unit impulses along x and y have the moments (0, z, -y) and (-z, 0, x).
    tw_vec3 by_x = {inverse.xy * arm.z - inverse.xz * arm.y, inverse.yy * arm.z - inverse.yz * arm.y,
                    inverse.yz * arm.z - inverse.zz * arm.y};
    tw_float by_y_x = inverse.xz * arm.x - inverse.xx * arm.z,
             by_y_z = inverse.zz * arm.x - inverse.xz * arm.z;
    k->xx += by_x.y * arm.z - by_x.z * arm.y;
    k->yy += by_y_z * arm.x - by_y_x * arm.z;
    k->xy += by_x.z * arm.x - by_x.x * arm.z;
    k->xz += by_x.z;
    k->yz += by_y_z;
    k->zz += inverse.zz;
}

TW_INLINE tw_float tw_largest_eigenvalue(tw_float a, tw_float b, tw_float coupling_squared) {
    tw_float half_difference = 0.5F * (a - b);
    return 0.5F * (a + b) + tw_sqrt(half_difference * half_difference + coupling_squared);
}

// Where friction acts on a manifold: at the centre of its normal impulses.
typedef struct {
    tw_vec3 center;
    tw_float radius; // the mean distance of the impulses from there
    tw_float load;   // their sum
} tw_footprint;

TW_INLINE tw_footprint tw_find_footprint(const tw_constraint *c, const tw_float *loads, int points) {
    tw_footprint foot = {c->arm[0], tw_zero(), loads[0]};
    if (points == 1)
        return foot;
    tw_vec3 moment = tw_zero3();
    TB_EACH_POINT (i, points - 1) {
        foot.load += loads[i + 1];
        moment = tw_add_scaled(moment, tw_subtract(c->arm[i + 1], c->arm[0]), loads[i + 1]);
    }
    tw_float inverse_load = tw_inverse(foot.load);
    foot.center = tw_add_scaled(foot.center, moment, inverse_load);
    TB_EACH_POINT (i, points) {
        tw_float x = c->arm[i].x - foot.center.x, y = c->arm[i].y - foot.center.y;
        foot.radius += loads[i] * tw_sqrt(x * x + y * y);
    }
    foot.radius *= inverse_load;
    return foot;
}

// The impulse with which friction answers a unit of slip: one over a bound on the largest eigenvalue of the
// response. With a matrix in its place, the limit would leave sliding friction pointing elsewhere than
// against the slip.
TW_INLINE tw_float tw_friction_mass(const tw_constraint *c, const tw_footprint *foot, bool grounded,
                                    int points) {
    tw_float linear = grounded ? c->inverse_mass_b : c->inverse_mass_a + c->inverse_mass_b;
    tw_symmetric k = {linear, linear, tw_zero(), tw_zero(), tw_zero(), tw_zero()};
    if (c->locked) {
        k.xx -= c->stuck.xx;
        k.yy -= c->stuck.yy;
        k.xy -= c->stuck.xy;
    }
    tw_add_slipping(&k, c->inverse_inertia_b, foot->center);
    if (!grounded)
        tw_add_slipping(&k, c->inverse_inertia_a, tw_add(foot->center, c->span));
    tw_float largest = tw_largest_eigenvalue(k.xx, k.yy, k.xy * k.xy), square = foot->radius * foot->radius;
    if (points > 1)
        largest = tw_select(
            foot->radius > c->tolerance,
            tw_largest_eigenvalue(largest, square * k.zz, square * (k.xz * k.xz + k.yz * k.yz)), largest);
    return tw_mass_for(c, largest, linear);
}

// One step of friction for the whole manifold. The two tangential impulses and the twist over the
// footprint's radius share one ball of radius mu N. Returns the change of wrench.
TW_INLINE tw_wrench tw_step_friction(const tw_constraint *c, const tw_motion *relative, tw_impulses *impulses,
                                     const tw_footprint *foot, tw_float mass) {
    tw_vec3 center = foot->center, slip = tw_add(relative->linear, tw_cross(relative->angular, center));
    slip.z = relative->angular.z * foot->radius;
    tw_vec3 next = tw_subtract(impulses->friction, tw_scale(slip, mass));
    next.z = tw_keep(foot->radius > c->tolerance, next.z);
    tw_float limit = c->friction * foot->load;
    next = tw_scale(next, tw_min(limit / tw_max(tw_length(next), tw_splat(TW_TINY)), tw_splat(1)));

    tw_vec3 torque = {-(center.z * next.y), center.z * next.x,
                      (center.x * next.y - center.y * next.x) + next.z * foot->radius};
    tw_wrench change = {{next.x - impulses->friction.x, next.y - impulses->friction.y, tw_zero()},
                        tw_subtract(torque, impulses->friction_torque)};
    impulses->friction = next;
    impulses->friction_torque = torque;
    return change;
}

// The same, under the normal impulses in `loads`.
TW_INLINE tw_wrench tw_solve_friction(const tw_constraint *c, const tw_motion *relative,
                                      tw_impulses *impulses, const tw_float *loads, bool grounded,
                                      int points) {
    tw_footprint foot = tw_find_footprint(c, loads, points);
    return tw_step_friction(c, relative, impulses, &foot, tw_friction_mass(c, &foot, grounded, points));
}

#endif
