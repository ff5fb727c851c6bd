// Friction, for a whole manifold at once.
#ifndef TB_SIM_SOLVE_FRICTION_H
#define TB_SIM_SOLVE_FRICTION_H

#include "sim/solve/pushing.h"

TW_INLINE tw_footprint tw_find_footprint(const tw_constraint *c, const tw_float *loads, int points) {
    tw_footprint foot = {c->arm[0], tw_zero()};
    if (points == 1)
        return foot;
    tw_vec3 moment = tw_scale(tw_subtract(c->arm[1], c->arm[0]), loads[1]);
    TB_EACH_POINT (i, points - 2)
        moment = tw_add_scaled(moment, tw_subtract(c->arm[i + 2], c->arm[0]), loads[i + 2]);
    tw_float inverse_load = tw_inverse(tw_total(loads, points)), spread[TB_MAX_POINTS];
    foot.center = tw_add_scaled(foot.center, moment, inverse_load);
    TB_EACH_POINT (i, points) {
        tw_float x = c->arm[i].x - foot.center.x, y = c->arm[i].y - foot.center.y;
        spread[i] = loads[i] * tw_sqrt(x * x + y * y);
    }
    foot.radius = tw_total(spread, points) * inverse_load;
    return foot;
}

// One body's part in the response of (slip x, slip y, spin about the normal) to friction at `arm`.
TW_INLINE tw_symmetric tw_slipping(const tw_symmetric *inverse, tw_vec3 arm, tw_form form) {
    // Unit impulses along x and y have the moments (0, z, -y) and (-z, 0, x).
    if (form.even) {
        tw_vec3 by = tw_scale(arm, inverse->xx);
        return (tw_symmetric){by.z * arm.z + by.y * arm.y,
                              by.x * arm.x + by.z * arm.z,
                              inverse->xx,
                              -by.y * arm.x,
                              -by.y,
                              by.x};
    }
    tw_vec3 by_x = {inverse->xy * arm.z - inverse->xz * arm.y, inverse->yy * arm.z - inverse->yz * arm.y,
                    inverse->yz * arm.z - inverse->zz * arm.y};
    tw_float by_y_x = inverse->xz * arm.x - inverse->xx * arm.z,
             by_y_z = inverse->zz * arm.x - inverse->xz * arm.z;
    return (tw_symmetric){by_x.y * arm.z - by_x.z * arm.y,
                          by_y_z * arm.x - by_y_x * arm.z,
                          inverse->zz,
                          by_x.z * arm.x - by_x.x * arm.z,
                          by_x.z,
                          by_y_z};
}

TW_INLINE tw_float tw_largest_eigenvalue(tw_float a, tw_float b, tw_float coupling_squared) {
    tw_float half_difference = 0.5F * (a - b);
    return 0.5F * (a + b) + tw_sqrt(half_difference * half_difference + coupling_squared);
}

// The impulse with which friction answers a unit of slip: one over a bound on the largest eigenvalue of the
// response. With a matrix in its place, the limit would leave sliding friction pointing elsewhere than
// against the slip.
TW_INLINE tw_float tw_friction_mass(const tw_constraint *c, const tw_footprint *foot, tw_form form) {
    tw_symmetric k = tw_slipping(&c->inverse_inertia_b, foot->center, form);
    if (!form.grounded) {
        tw_symmetric a = tw_slipping(&c->inverse_inertia_a, tw_add(foot->center, c->span), form);
        k = (tw_symmetric){k.xx + a.xx, k.yy + a.yy, k.zz + a.zz, k.xy + a.xy, k.xz + a.xz, k.yz + a.yz};
    }
    if (form.locked) {
        k.xx -= c->stuck.xx;
        k.yy -= c->stuck.yy;
        k.xy -= c->stuck.xy;
    }
    tw_float largest = tw_inverse_masses(c, form) + tw_largest_eigenvalue(k.xx, k.yy, k.xy * k.xy),
             square = foot->radius * foot->radius;
    if (form.points > 1)
        largest = tw_select(
            foot->radius > c->tolerance,
            tw_largest_eigenvalue(largest, square * k.zz, square * (k.xz * k.xz + k.yz * k.yz)), largest);
    return tw_mass_for(c, largest, form);
}

// One step of friction. The two tangential impulses and the twist over the footprint's radius share one ball
// of radius mu N. Returns the change of wrench.
TW_INLINE tw_wrench tw_step_friction(const tw_constraint *c, const tw_motion *relative, tw_impulses *impulses,
                                     const tw_footprint *foot, tw_float mass, tw_float load, int points) {
    tw_vec3 center = foot->center, slip = tw_add(relative->linear, tw_cross(relative->angular, center));
    slip.z = relative->angular.z * foot->radius;
    tw_vec3 next = tw_subtract(impulses->friction, tw_scale(slip, mass));
    next.z = points > 1 ? tw_keep(foot->radius > c->tolerance, next.z) : tw_zero();
    tw_float limit = c->friction * load;
    next = tw_scale(next, tw_min(limit / tw_max(tw_length(next), tw_splat(TW_TINY)), tw_splat(1)));

    tw_vec3 torque = {-(center.z * next.y), center.z * next.x, center.x * next.y - center.y * next.x};
    if (points > 1)
        torque.z += next.z * foot->radius;
    tw_wrench change = {{next.x - impulses->friction.x, next.y - impulses->friction.y, tw_zero()},
                        tw_subtract(torque, impulses->friction_torque)};
    impulses->friction = next;
    impulses->friction_torque = torque;
    return change;
}

// The same, under the normal impulses in `loads`.
TW_INLINE tw_wrench tw_solve_friction(const tw_constraint *c, const tw_motion *relative,
                                      tw_impulses *impulses, const tw_float *loads, tw_form form) {
    tw_footprint foot = tw_find_footprint(c, loads, form.points);
    return tw_step_friction(c, relative, impulses, &foot, tw_friction_mass(c, &foot, form),
                            tw_total(loads, form.points), form.points);
}

#endif
