// A lane's worth of pairs on their way to manifolds: their contacts, and their shapes posed for a kernel.
#ifndef TB_SIM_COLLIDE_WIDE_PAIRS_H
#define TB_SIM_COLLIDE_WIDE_PAIRS_H

#include "sim/base/wide_records.h"
#include "sim/collide/kernels.h"
#include "sim/collide/wide_shape.h"

// One body of each pair, posed at the pair's time.
typedef struct {
    tw_places shapes, bodies;
    tw_vec3 shift;
    tw_vec3 shape_offset;     // from the body's centre to the shape's
    tw_matrix displaced_axes; // the body's, only where a shape's are not the same
    tw_motion motion;         // these two only once tw_load_pair_motions has run
    tw_vec3 acceleration;
    tw_mask discrete;
    const tw_matrix *axes; // the body's
    tw_shape *shape;
} tw_pair_side;

typedef struct {
    tw_records contacts;
    tw_pair_side a, b;
    tw_pair pair; // in the kernel's order
    tw_manifold manifold;
    tw_mask grounded;
    tw_mask stored_points;       // that the contacts have
    tw_vec3 span;                // between the bodies' positions
    tw_float time, start;        // s from now: of the poses, and from which the poses are meaningful
    tw_float substep, tolerance; // only once there are points; the first also with the motions
    bool has_motions;
} tw_pairs;

#define TW_OF_CONTACTS(p, member) tw_fetch(&(p)->contacts, offsetof(tb_contact, member))

TW_INLINE tb_contact *tw_contact_at(const tw_pairs *p, int lane) {
    return (tb_contact *)p->contacts.at[lane];
}

TW_INLINE tw_vec3 tw_between_centers(const tw_pairs *p) {
    return tw_add(p->span, tw_subtract(p->b.shift, p->a.shift));
}

TW_INLINE void tw_load_side_motion(const tb_batch *batch, tw_pair_side *s, tw_float substep) {
    s->motion = tw_read_motion(batch->motion, &s->bodies);
    s->acceleration = tw_forecast_from(TW_READ(batch->constants, &s->bodies, half_kick).v,
                                       TW_READ(batch->carry, &s->bodies, support).v, substep)
                          .acceleration;
}

static inline void tw_load_pair_motions(const tb_batch *batch, tw_pairs *p) {
    p->has_motions = true;
    tw_load_side_motion(batch, &p->a, p->substep);
    tw_load_side_motion(batch, &p->b, p->substep);
}

// Against a fixed plane only the height matters, and the rest could swamp it in a float.
TW_INLINE tw_vec3 tw_find_spans(const tb_batch *batch, const tw_pairs *p, bool planes) {
    tw_point spans[TB_LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < TB_LANES; lane++) {
        tw_long_point a, span;
        tw_read_position(&a, batch, &p->a.bodies, lane);
        tw_read_position(&span, batch, &p->b.bodies, lane);
        span -= a;
        if (planes && p->grounded[lane]) {
            const tb_vec3 *up = &batch->plane_normal[tw_body_at(&p->a.shapes, lane)];
            tw_long_point normal = {up->x, up->y, up->z, up->z}, along = normal * span;
            span = normal * (along[0] + along[1] + along[2]);
        }
        spans[lane] = __builtin_convertvector(span, tw_point);
    }
    return tw_from_points(spans);
}

// Returns whether any of the shapes is displaced.
TW_INLINE bool tw_find_side(const tb_batch *batch, tw_pair_side *s, tw_mask shapes) {
    s->shapes = tw_places_in(shapes);
    tw_shape_facts facts = tw_read_facts(batch, &s->shapes);
    s->bodies = tw_places_in(facts.body);
    s->discrete = TW_HAS(facts, discrete);
    return tw_any(TW_HAS(facts, displaced));
}

// Moves a side on to its time, and returns its rotation then.
static inline tw_quad tw_advance_side(const tb_batch *batch, tw_pair_side *s, const tw_float *time) {
    tw_vec3 mean = tw_add_scaled(s->motion.linear, s->acceleration, 0.5F * *time);
    s->shift = tw_add_scaled(s->shift, mean, *time);
    s->motion.linear = tw_add_scaled(s->motion.linear, s->acceleration, *time);
    return tw_compose(tw_turn(tw_scale(s->motion.angular, *time)),
                      TW_READ(batch->pose, &s->bodies, rotation));
}

static inline void tw_displace_shape(const tb_batch *batch, tw_pair_side *s, const tw_quad *rotation) {
    s->displaced_axes = s->shape->axes;
    s->axes = &s->displaced_axes;
    s->shape_offset = tw_apply(s->displaced_axes, TW_READ(batch->geometry, &s->shapes, position).v);
    s->shape->axes = tw_axes(tw_compose(*rotation, TW_READ(batch->geometry, &s->shapes, rotation)));
}

TW_INLINE void tw_place_shape(const tb_batch *batch, const tw_pairs *p, tw_pair_side *s, bool displaced) {
    tw_quad rotation =
        p->has_motions ? tw_advance_side(batch, s, &p->time) : TW_READ(batch->pose, &s->bodies, rotation);
    tw_quad core = TW_READ(batch->geometry, &s->shapes, half);
    *s->shape = (tw_shape){tw_axes(rotation), core.v, core.w};
    s->axes = &s->shape->axes;
    s->shape_offset = tw_zero3();
    if (displaced) {
        tw_quad copy = rotation; // keeps `rotation` itself in registers on the usual path
        tw_displace_shape(batch, s, &copy);
    }
}

// Poses the pairs of p->contacts, no earlier than p->time, as the kernel for these types takes them.
TW_INLINE void tw_pose_pairs(const tb_batch *batch, tw_pairs *p, tb_shape_type a, tb_shape_type b) {
    tw_quad head = TW_OF_CONTACTS(p, shape_a);
    bool displaced_a = tw_find_side(batch, &p->a, (tw_mask)head.v.x),
         displaced_b = tw_find_side(batch, &p->b, (tw_mask)head.v.y);
    p->grounded = (tw_mask)head.v.z == batch->ground;
    p->span = a == TB_PLANE ? tw_find_spans(batch, p, true) : tw_find_spans(batch, p, false);
    tw_quad shift_a = TW_READ(batch->pose, &p->a.bodies, shift),
            shift_b = TW_READ(batch->pose, &p->b.bodies, shift);
    p->a.shift = shift_a.v;
    p->b.shift = shift_b.v;
    p->start = tw_max(shift_a.w, shift_b.w);
    p->time = tw_max(p->time, p->start);
    p->has_motions = false;
    if (tw_any(p->time > 0)) {
        p->substep = TW_OF_CONTACTS(p, normal).w;
        tw_load_pair_motions(batch, p);
    }
    p->a.shape = a > b ? &p->pair.b : &p->pair.a;
    p->b.shape = a > b ? &p->pair.a : &p->pair.b;
    tw_place_shape(batch, p, &p->a, displaced_a);
    tw_place_shape(batch, p, &p->b, displaced_b);
    tw_vec3 offset = tw_add(
        p->span, tw_subtract(tw_add(p->b.shift, p->b.shape_offset), tw_add(p->a.shift, p->a.shape_offset)));
    p->pair.offset = a > b ? tw_negate(offset) : offset;
    p->pair.margin =
        TW_READ(batch->bounds, &p->a.shapes, low).w + TW_READ(batch->bounds, &p->b.shapes, low).w;
}

#endif
