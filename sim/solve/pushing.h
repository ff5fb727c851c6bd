// How a constraint's bodies move relative to each other, and the impulses that keep them apart.
#ifndef TB_SIM_SOLVE_PUSHING_H
#define TB_SIM_SOLVE_PUSHING_H

#include "sim/solve/constraint.h"

// An impulse on b, with its moment about b's centre. Body a takes the opposite.
typedef struct {
    tw_vec3 force, torque;
} tw_wrench;

// The motion of b's centre, and b's spin, as seen from a.
TW_INLINE tw_motion tw_relative_motion(const tw_constraint *c, const tw_motion *a, const tw_motion *b,
                                       tw_form form) {
    if (form.grounded)
        return (tw_motion){tw_unapply(c->frame, b->linear), tw_unapply(c->frame, b->angular)};
    tw_vec3 spin_a = tw_unapply(c->frame, a->angular);
    return (tw_motion){
        tw_subtract(tw_unapply(c->frame, tw_subtract(b->linear, a->linear)), tw_cross(spin_a, c->span)),
        tw_subtract(tw_unapply(c->frame, b->angular), spin_a)};
}

TW_INLINE tw_motion tw_gather_relative(const tw_constraint *c, const tb_motion *records, tw_form form) {
    tw_motion b = tw_read_motion(records, &c->places_b),
              a = form.grounded ? b : tw_read_motion(records, &c->places_a);
    return tw_relative_motion(c, &a, &b, form);
}

// How fast a point's gap is opening.
TW_INLINE tw_float tw_opening(const tw_constraint *c, const tw_motion *relative, int point) {
    return relative->linear.z +
           (relative->angular.x * c->arm[point].y - relative->angular.y * c->arm[point].x);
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
    return tw_keep(c->inverse_mass_a == 0, -tw_work(wrench, tw_relative_motion(c, a, &still, (tw_form){0})));
}

// The spin from a moment.
TW_INLINE tw_vec3 tw_twirl(const tw_symmetric *inverse, tw_vec3 moment, tw_form form) {
    return form.even ? tw_scale(moment, inverse->xx) : tw_apply_symmetric(*inverse, moment);
}

// The spin that a wrench takes from a.
TW_INLINE tw_vec3 tw_recoil(const tw_constraint *c, tw_wrench wrench, tw_form form) {
    return tw_twirl(&c->inverse_inertia_a, tw_add(wrench.torque, tw_cross(c->span, wrench.force)), form);
}

// Applies a wrench to the relative motion.
TW_INLINE void tw_push_relative(const tw_constraint *c, tw_motion *relative, tw_wrench wrench, tw_form form) {
    relative->linear = tw_add_scaled(relative->linear, wrench.force, tw_inverse_masses(c, form));
    if (form.locked)
        relative->linear = tw_subtract(relative->linear, tw_apply_symmetric(c->stuck, wrench.force));
    relative->angular = tw_add(relative->angular, tw_twirl(&c->inverse_inertia_b, wrench.torque, form));
    if (!form.grounded) {
        tw_vec3 recoil = tw_recoil(c, wrench, form);
        relative->linear = tw_add(relative->linear, tw_cross(recoil, c->span));
        relative->angular = tw_add(relative->angular, recoil);
    }
}

// The spin from a moment that has no part about the normal.
TW_INLINE tw_vec3 tw_tilt(const tw_symmetric *inverse, tw_float x, tw_float y, tw_form form) {
    if (form.even)
        return (tw_vec3){inverse->xx * x, inverse->xx * y, tw_zero()};
    return (tw_vec3){inverse->xx * x + inverse->xy * y, inverse->xy * x + inverse->yy * y,
                     inverse->xz * x + inverse->yz * y};
}

TW_INLINE tw_vec3 tw_tilt_of_a(const tw_constraint *c, tw_wrench normal, tw_form form) {
    return tw_tilt(&c->inverse_inertia_a, normal.torque.x + c->span.y * normal.force.z,
                   normal.torque.y - c->span.x * normal.force.z, form);
}

// As tw_push_relative for a wrench from normal impulses alone.
TW_INLINE void tw_press_relative(const tw_constraint *c, tw_motion *relative, tw_wrench normal,
                                 tw_form form) {
    tw_float force = normal.force.z;
    relative->linear.z += force * tw_inverse_masses(c, form);
    if (form.locked)
        relative->linear =
            tw_subtract(relative->linear, tw_scale((tw_vec3){c->stuck.xz, c->stuck.yz, c->stuck.zz}, force));
    relative->angular =
        tw_add(relative->angular, tw_tilt(&c->inverse_inertia_b, normal.torque.x, normal.torque.y, form));
    if (!form.grounded) {
        tw_vec3 recoil = tw_tilt_of_a(c, normal, form);
        relative->linear = tw_add(relative->linear, tw_cross(recoil, c->span));
        relative->angular = tw_add(relative->angular, recoil);
    }
}

// What a body gains from an impulse and a change of spin, both in world axes. Rounding must leave nothing
// about a locked axis.
TW_INLINE tw_motion tw_gain(tw_vec3 force, tw_vec3 spin, tw_float inverse_mass, const tw_vec3 *stuck,
                            const tw_vec3 *unturning, tw_form form) {
    tw_vec3 velocity = tw_scale(force, inverse_mass);
    if (!form.locked)
        return (tw_motion){velocity, spin};
    return (tw_motion){tw_subtract(velocity, tw_multiply(force, *stuck)),
                       tw_subtract(spin, tw_multiply(spin, *unturning))};
}

TW_INLINE void tw_gain_b(const tw_constraint *c, tw_motion *b, tw_vec3 force, tw_vec3 spin, tw_form form) {
    tw_motion gain = tw_gain(force, spin, c->inverse_mass_b, &c->stuck_b, &c->unturning_b, form);
    *b = (tw_motion){tw_add(b->linear, gain.linear), tw_add(b->angular, gain.angular)};
}

TW_INLINE void tw_lose_a(const tw_constraint *c, tw_motion *a, tw_vec3 force, tw_vec3 spin, tw_form form) {
    tw_motion loss = tw_gain(force, spin, c->inverse_mass_a, &c->stuck_a, &c->unturning_a, form);
    *a = (tw_motion){tw_subtract(a->linear, loss.linear), tw_subtract(a->angular, loss.angular)};
}

// Applies a wrench to the two bodies' own motions.
TW_INLINE void tw_push_bodies(const tw_constraint *c, tw_motion *a, tw_motion *b, tw_wrench wrench,
                              tw_form form) {
    tw_vec3 force = tw_apply(c->frame, wrench.force);
    tw_gain_b(c, b, force, tw_apply(c->frame, tw_twirl(&c->inverse_inertia_b, wrench.torque, form)), form);
    if (!form.grounded)
        tw_lose_a(c, a, force, tw_apply(c->frame, tw_recoil(c, wrench, form)), form);
}

TW_INLINE tw_vec3 tw_tilt_in_world(const tw_constraint *c, tw_vec3 tilt, tw_form form) {
    return form.even ? tw_add_scaled(tw_scale(c->frame.x, tilt.x), c->frame.y, tilt.y)
                     : tw_apply(c->frame, tilt);
}

// As tw_push_bodies for a wrench from normal impulses alone.
TW_INLINE void tw_press_bodies(const tw_constraint *c, tw_motion *a, tw_motion *b, tw_wrench normal,
                               tw_form form) {
    tw_vec3 force = tw_scale(c->frame.z, normal.force.z),
            tilt = tw_tilt(&c->inverse_inertia_b, normal.torque.x, normal.torque.y, form);
    tw_gain_b(c, b, force, tw_tilt_in_world(c, tilt, form), form);
    if (!form.grounded)
        tw_lose_a(c, a, force, tw_tilt_in_world(c, tw_tilt_of_a(c, normal, form), form), form);
}

// Projected Gauss-Seidel over the points, whose gaps open by `excess` m/s more than they need to. A point's
// `mass` is that of the constraint if it is rigid, less for a spring, and 0 to keep it free. Returns the
// change of wrench.
TW_INLINE tw_wrench tw_solve_normal(const tw_constraint *c, tw_float *impulses, const tw_float *excess,
                                    const tw_float *mass, int sweeps, int points) {
    // Each point waits for the last, so what it does is put in the form with the shortest wait.
    tw_float wanted[TB_MAX_POINTS], least[TB_MAX_POINTS]; // changes of impulse
    tw_float relief[TB_MAX_POINTS][TB_MAX_POINTS];        // what one point's impulse spares another
    TB_EACH_POINT (i, points) {
        least[i] = -impulses[i];
        wanted[i] = mass[i] * (impulses[i] * c->response[tb_between(i, i)] - excess[i]) - impulses[i];
        TB_EACH_POINT (j, points)
            relief[i][j] = mass[j] * c->response[tb_between(i, j)];
    }
    sweeps = points > 1 ? sweeps : 1;
#pragma GCC unroll 2
    for (int sweep = 0; sweep < sweeps; sweep++) {
        TB_EACH_POINT (i, points) {
            tw_float change = tw_max(wanted[i], least[i]);
            least[i] -= change;
            TB_EACH_POINT (j, points)
                wanted[j] -= j == i ? change : change * relief[i][j];
        }
    }
    tw_float changes[TB_MAX_POINTS];
    TB_EACH_POINT (i, points) {
        tw_float now = 0 - least[i];
        changes[i] = now - impulses[i];
        impulses[i] = now;
    }
    return tw_normal_wrench(c, changes, points);
}

// The same for points that are to stop approaching. Those that are not `closed` stay free.
TW_INLINE tw_wrench tw_stop_points(const tw_constraint *c, const tw_motion *relative, tw_float *impulses,
                                   const tw_mask *closed, int sweeps, int points) {
    tw_float excess[TB_MAX_POINTS], mass[TB_MAX_POINTS];
    TB_EACH_POINT (i, points) {
        excess[i] = tw_opening(c, relative, i);
        mass[i] = tw_keep(closed[i], c->mass[i]);
    }
    return tw_solve_normal(c, impulses, excess, mass, sweeps, points);
}

TW_INLINE tw_float tw_total(const tw_float *loads, int points) {
    tw_float load = loads[0];
    TB_EACH_POINT (i, points - 1)
        load += loads[i + 1];
    return load;
}

#endif
