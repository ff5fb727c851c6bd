// Sets a constraint's geometry and masses from its bodies' poses.
#ifndef TB_SIM_SOLVE_PLACING_H
#define TB_SIM_SOLVE_PLACING_H

#include "sim/solve/constraint.h"

// Sets the span, arms and gaps, and gives each body's axes in the contact's frame.
TW_INLINE void tw_place_points(tw_constraint *c, const tw_pose *a, const tw_pose *b, tw_matrix *axes_a,
                               tw_matrix *axes_b, tw_form form) {
    *axes_b = tw_relative(c->frame, tw_axes(b->rotation));
    if (!form.grounded)
        *axes_a = tw_relative(c->frame, tw_axes(a->rotation));
    tw_vec3 span = tw_unapply(
        c->frame, tw_add(c->start_span, form.grounded ? b->shift : tw_subtract(b->shift, a->shift)));
    c->span = span;
    TB_EACH_POINT (i, form.points) {
        tw_vec3 on_b = tw_apply(*axes_b, c->anchor_b[i]);
        tw_vec3 on_a = tw_subtract(form.grounded ? c->anchor_a[i] : tw_apply(*axes_a, c->anchor_a[i]), span);
        c->gap[i] = (on_b.z - on_a.z) + c->gap_offset[i];
        on_a.z += c->radius_a;
        on_b.z -= c->radius_b;
        c->arm[i] = tw_select3(c->follows_a[i], on_a, on_b);
    }
}

// The world's axes in the contact's frame.
TW_INLINE tw_matrix tw_world_axes(const tw_constraint *c) {
    return tw_relative(c->frame, tw_axes(tw_no_rotation()));
}

// What the three principal values share is set apart, so that an even body's tensor is exact.
TW_INLINE void tw_set_inertia(const tw_constraint *c, tw_symmetric *inverse, const tw_matrix *axes,
                              tw_vec3 principal, const tw_vec3 *unturning, tw_form form) {
    if (form.even) {
        inverse->xx = principal.x;
        return;
    }
    tw_float least = tw_min(principal.x, tw_min(principal.y, principal.z));
    tw_symmetric tensor = tw_tensor(*axes, tw_subtract(principal, (tw_vec3){least, least, least}));
    tensor.xx += least;
    tensor.yy += least;
    tensor.zz += least;
    *inverse = form.locked ? tw_lock_turning(tensor, tw_world_axes(c), *unturning) : tensor;
}

// Adds one body's turning to the response. A normal impulse at arm r has the moment (r.y, -r.x, 0).
TW_INLINE void tw_add_turning(tw_float *response, const tw_symmetric *inverse, const tw_float *x,
                              const tw_float *y, tw_form form) {
    TB_EACH_POINT (i, form.points) {
        tw_float about_x = form.even ? inverse->xx * y[i] : inverse->xx * y[i] - inverse->xy * x[i],
                 against_y = form.even ? inverse->xx * x[i] : inverse->yy * x[i] - inverse->xy * y[i];
        TB_EACH_POINT (j, i + 1)
            response[tb_between(i, j)] += about_x * y[j] + against_y * x[j];
    }
}

// Sets everything that depends on the poses.
TW_INLINE void tw_refresh(tw_constraint *c, const tw_pose *a, const tw_pose *b, tw_form form) {
    tw_matrix axes_a, axes_b;
    tw_place_points(c, a, b, &axes_a, &axes_b, form);
    tw_float response[TB_COUNT(c->response)], x[TB_MAX_POINTS], y[TB_MAX_POINTS];
    tw_float linear = form.locked ? tw_inverse_masses(c, form) - c->stuck.zz : tw_inverse_masses(c, form);
    TB_EACH_POINT (i, form.points) {
        x[i] = c->arm[i].x;
        y[i] = c->arm[i].y;
        TB_EACH_POINT (j, i + 1)
            response[tb_between(i, j)] = linear;
    }
    tw_set_inertia(c, &c->inverse_inertia_b, &axes_b, c->principal_b, &c->unturning_b, form);
    tw_add_turning(response, &c->inverse_inertia_b, x, y, form);
    if (!form.grounded) {
        TB_EACH_POINT (i, form.points) {
            x[i] += c->span.x;
            y[i] += c->span.y;
        }
        tw_set_inertia(c, &c->inverse_inertia_a, &axes_a, c->principal_a, &c->unturning_a, form);
        tw_add_turning(response, &c->inverse_inertia_a, x, y, form);
    }
    TB_EACH_POINT (i, form.points) {
        c->mass[i] = tw_mass_for(c, response[tb_between(i, i)], form);
        TB_EACH_POINT (j, i + 1)
            c->response[tb_between(i, j)] = response[tb_between(i, j)];
    }
}

// Times the bodies' half kicks over the substep, a bound on any forecast of their acceleration: four
// gravities.
#define TB_MOST_PULL 8.0F

TW_INLINE void tw_load_pull(const tb_batch *batch, tw_constraint *c, bool grounded) {
    tw_float kicks = tw_length(TW_READ(batch->constants, &c->places_b, half_kick).v);
    if (!grounded)
        kicks += tw_length(TW_READ(batch->constants, &c->places_a, half_kick).v);
    c->most_pull = TB_MOST_PULL * kicks * c->rate;
}

// What a contact's points are tested against to see whether they may be about to hit.
typedef struct {
    tw_float time, reach, twice_pull, least_square;
} tw_hit_test;

TW_INLINE tw_hit_test tw_make_hit_test(tw_float most_pull, tw_float substep, tw_float tolerance,
                                       tw_float hit_speed) {
    return (tw_hit_test){1.01F * substep, 0.5F * most_pull * substep * substep + tolerance,
                         most_pull + most_pull, hit_speed * hit_speed};
}

// A cheap test that no point which is about to hit can fail.
TW_INLINE tw_mask tw_may_hit(tw_hit_test test, tw_float gap, tw_float opening) {
    tw_float closing = tw_min(opening, tw_zero());
    return (gap + opening * test.time < test.reach) &
           (closing * closing + test.twice_pull * tw_positive(gap) >= test.least_square);
}

#endif
