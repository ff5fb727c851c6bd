#include "sim/solve/rolling.h"

#include "sim/solve/friction.h"

TW_INLINE tw_float load_on(const tw_constraint *c) {
    return tw_total(c->impulses.normal, TB_MAX_POINTS);
}

void tw_load_rolling(const tb_batch *batch, tw_constraint *c) {
    const tb_contact *contacts = batch->contacts.items;
    tw_quad limits = TW_GATHER(contacts, c->contacts, restitution);
    c->rolling_arm = limits.v.z;
    c->spinning_arm = limits.w;
    c->rolls = tw_any(c->rolling_arm + c->spinning_arm > 0);
    tw_vec3 impulse = TW_GATHER(contacts, c->contacts, rolling_impulse).v,
            normal = TW_GATHER(contacts, c->contacts, rolling_normal).v;
    tw_mask turned = (normal.x != c->frame.z.x) | (normal.y != c->frame.z.y) | (normal.z != c->frame.z.z);
    impulse = tw_select3(turned, tw_unapply(c->frame, tw_apply(tw_frame_around(normal), impulse)), impulse);
    c->rolling = tw_select3(load_on(c) > 0, tw_scale(impulse, tw_splat(0.5F)), tw_zero3());
}

void tw_store_rolling(tb_batch *batch, const tw_constraint *c) {
    TW_SCATTER(batch->contacts.items, c->contacts, rolling_impulse,
               (tw_quad){tw_add(c->rolling, c->rolling), tw_zero()});
    TW_SCATTER(batch->contacts.items, c->contacts, rolling_normal, (tw_quad){c->frame.z, tw_zero()});
}

static void twist(tb_batch *batch, const tw_constraint *c, tw_vec3 torque) {
    tw_motion a = tw_read_motion(batch->motion, &c->places_a),
              b = tw_read_motion(batch->motion, &c->places_b);
    tw_push_bodies(c, &a, &b, (tw_wrench){tw_zero3(), torque}, c->form);
    tw_write_motion(batch->motion, &c->places_b, b);
    if (!c->form.grounded)
        tw_write_motion(batch->motion, &c->writes_a, a);
}

void tw_warm_start_rolling(tb_batch *batch, tw_constraint *c) {
    c->rolling = tw_select3(load_on(c) > 0, c->rolling, tw_zero3());
    twist(batch, c, c->rolling);
}

TW_INLINE tw_symmetric whole_tensor(const tw_symmetric *inverse, tw_form form) {
    return form.even ? (tw_symmetric){.xx = inverse->xx, .yy = inverse->xx, .zz = inverse->xx} : *inverse;
}

void tw_solve_rolling(tb_batch *batch, tw_constraint *c, float halves) {
    tw_symmetric a = c->form.grounded ? (tw_symmetric){0} : whole_tensor(&c->inverse_inertia_a, c->form),
                 b = whole_tensor(&c->inverse_inertia_b, c->form);
    tw_vec3 spin = tw_scale(tw_gather_relative(c, batch->motion, c->form).angular, tw_splat(1 / halves)),
            old = c->rolling;
    tw_float step =
        tw_inverse(tw_largest_eigenvalue(a.xx + b.xx, a.yy + b.yy, (a.xy + b.xy) * (a.xy + b.xy)));
    tw_float most_rolling = c->rolling_arm * load_on(c), most_spinning = c->spinning_arm * load_on(c);
    tw_vec3 next = {old.x - spin.x * step, old.y - spin.y * step, tw_zero()};
    next = tw_scale(next, tw_min(most_rolling * tw_inverse(tw_length(next)), tw_splat(1)));
    next.z = tw_clamp(old.z - spin.z * tw_inverse(a.zz + b.zz), -most_spinning, most_spinning);
    c->rolling = next;
    twist(batch, c, tw_scale(tw_subtract(next, old), tw_splat(halves)));
}
