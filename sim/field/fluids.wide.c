#include "sim/field/fluids.h"

#include "sim/behavior/wide_load.h"
#include "sim/edit.h"
#include "sim/field/wet_formulas.h"
#include "sim/field/wet_hull.h"

// Bodies at the start of a substep, with what acts on them so far. All is in world axes.
typedef struct {
    const tb_batch *batch;
    const int *bodies;
    tw_float substep, inverse_mass;
    tw_float weight; // the share of their gravity that fields have left them
    tw_motion motion;
    tw_load fields;
    tw_load rest; // actions, gravity, and what contacts did in the last substep
} swimmers;

TW_INLINE swimmers load_swimmers(const tb_batch *batch, const int *bodies) {
    tw_quad own_kick = TW_GATHER(batch->load, bodies, own_kick);
    swimmers s = {batch,
                  bodies,
                  TW_GATHER(batch->constants, bodies, half_kick).w,
                  TW_GATHER(batch->constants, bodies, inverse_inertia).w,
                  own_kick.w,
                  tw_load_motion(batch->motion, bodies),
                  tw_load_account(batch, bodies, TB_BY_FIELDS),
                  tw_load_account(batch, bodies, TB_BY_ACTIONS)};
    s.rest.acceleration = tw_add_scaled(
        s.rest.acceleration, tw_add(own_kick.v, TW_GATHER(batch->carry, bodies, support).v), 2 / s.substep);
    return s;
}

TW_INLINE tw_load so_far(const swimmers *s) {
    return tw_add_loads(s->fields, s->rest);
}

TW_INLINE void exert(swimmers *s, tw_load load) {
    s->fields = tw_add_loads(s->fields, tw_unlocked(s->batch, s->bodies, load));
}

TW_INLINE void store_loads(tb_batch *batch, const int *bodies, tw_load load) {
    TW_SCATTER(batch->load, bodies, by[TB_BY_FIELDS].acceleration,
               (tw_quad){tw_snap3(load.acceleration), tw_zero()});
    TW_SCATTER(batch->load, bodies, by[TB_BY_FIELDS].torque, (tw_quad){tw_snap3(load.torque), tw_zero()});
}

// Exerts a resistance that grows with the square of the speed, and was found at `velocity` through the fluid.
// Along it the motion is one number. This solves for the share of that speed which the body has at the
// substep's middle; or nearer its end, the stiffer the drag is. So it is stable however light the body.
TW_INLINE void resist(swimmers *s, tw_load drag, tw_vec3 velocity, tw_vec3 flow) {
    tw_vec3 twist = tw_scale(drag.torque, s->inverse_mass), spin_up = tw_zero3();
    if (tw_any((twist.x != 0) | (twist.y != 0) | (twist.z != 0)))
        spin_up = tw_apply_symmetric(tw_inverse_inertia(s->batch, s->bodies), twist);
    tw_load others = so_far(s);
    tw_float turning = tw_dot(twist, s->motion.angular),
             power = -tw_dot(drag.acceleration, velocity) - turning,
             per_power = tw_keep(power > 1e-20F, tw_inverse(power)),
             give = s->substep * per_power *
                    (tw_dot(drag.acceleration, drag.acceleration) + tw_dot(drag.torque, spin_up)),
             late = 1 - 0.5F / (1 + give),
             now = -tw_dot(drag.acceleration, tw_subtract(s->motion.linear, flow)) - turning,
             gain = -s->substep *
                    (tw_dot(drag.acceleration, others.acceleration) + tw_dot(spin_up, others.torque)),
             unresisted = tw_positive(now + late * gain) * per_power,
             share = 2 * unresisted / (1 + tw_sqrt(1 + 4 * late * give * unresisted));
    exert(s, tw_scale_load(drag, share * share));
}

static void push_through_air(tb_batch *batch, const int *bodies, const tb_bath *baths, const int *slots) {
    swimmers s = load_swimmers(batch, bodies);
    tw_quad air = TW_GATHER(baths, slots, flow);
    tw_vec3 velocity =
        tw_add_scaled(tw_subtract(s.motion.linear, air.v), so_far(&s).acceleration, 0.5F * s.substep);
    resist(&s,
           (tw_load){tw_scale(velocity, -0.5F * air.w * s.inverse_mass * tw_length(velocity)), tw_zero3()},
           velocity, air.v);
    store_loads(batch, bodies, s.fields);
}

// ---- Water ----

// At the substep's middle, in world axes.
typedef struct {
    tw_vec3 up, flow;
    tw_float depth, density;
} water;

// `moved` is how far the bodies have come in the step, and `time` how long that took.
TW_INLINE water water_at(const tb_bath *baths, const int *slots, tw_vec3 moved, tw_float time) {
    tw_quad flow = TW_GATHER(baths, slots, flow), surface = TW_GATHER(baths, slots, up),
            fit = TW_GATHER(baths, slots, form);
    water still = {surface.v, flow.v,
                   surface.w + tw_dot(surface.v, tw_subtract(tw_scale(flow.v, time), moved)), flow.w};
    tw_float rise = fit.v.y, tilt = fit.v.z, stirring = fit.w;
    tw_mask wavy = (rise != 0) | (tilt != 0);
    if (!tw_any(wavy))
        return still;
    tw_quad wave = TW_GATHER(baths, slots, wave),
            later = tw_turn((tw_vec3){2 * (tw_dot(wave.v, moved) - wave.w * time), tw_zero(), tw_zero()});
    tw_vec3 start = TW_GATHER(baths, slots, sine).v;
    tw_float sine = start.x * later.w + start.y * later.v.x, cosine = start.y * later.w - start.x * later.v.x;
    tw_vec3 tilted = tw_add_scaled(still.up, wave.v, -tilt * cosine);
    tw_float shrink = tw_select(wavy, tw_inverse(tw_length(tilted)), tw_splat(1));
    return (water){tw_scale(tilted, shrink),
                   tw_add_scaled(still.flow, still.up, -rise * cosine * wave.w * stirring),
                   (still.depth + rise * sine) * shrink, still.density};
}

// As tb_midway_rotation.
TW_INLINE tw_matrix midway_axes(const swimmers *s) {
    tw_vec3 part = tw_scale(s->motion.angular, 0.125F * s->substep);
    tw_float scale = 2 / (1 + tw_dot(part, part));
    return tw_axes(tw_compose((tw_quad){tw_scale(part, scale), scale - 1},
                              TW_GATHER(s->batch->pose, s->bodies, rotation)));
}

static tb_vec3 in_lane(const tw_vec3 *a, int lane) {
    return (tb_vec3){a->x[lane], a->y[lane], a->z[lane]};
}

static void put_in_lane(tw_vec3 *a, int lane, tb_vec3 value) {
    a->x[lane] = (float)value.x;
    a->y[lane] = (float)value.y;
    a->z[lane] = (float)value.z;
}

// A spare lane repeats the one before it.
static void wet_hulls(tb_batch *batch, const int *bodies, unsigned lanes, const tw_immersion *in,
                      tw_wetting *wet) {
    tb_wetting own = {0};
    while (lanes) {
        int lane = tw_next_lane(&lanes), body = bodies[lane];
        if (lane == 0 || body != bodies[lane - 1])
            own = tb_wet_body(batch->worlds[batch->links[body].world].own, tb_own_body(batch, body),
                              &(tb_immersion){in_lane(&in->up, lane), in->depth[lane],
                                              in_lane(&in->velocity, lane), in_lane(&in->spin, lane),
                                              in->drag[lane], in->skin_friction[lane]});
        wet->volume[lane] = (float)own.volume;
        wet->waterplane[lane] = (float)own.waterplane;
        put_in_lane(&wet->moment, lane, own.moment);
        put_in_lane(&wet->force, lane, own.force);
        put_in_lane(&wet->torque, lane, own.torque);
    }
}

TW_INLINE tw_wetting select_wetting(tw_mask mask, tw_wetting yes, tw_wetting no) {
    return (tw_wetting){tw_select(mask, yes.volume, no.volume),
                        tw_select(mask, yes.waterplane, no.waterplane),
                        tw_select3(mask, yes.moment, no.moment), tw_select3(mask, yes.force, no.force),
                        tw_select3(mask, yes.torque, no.torque)};
}

// A very light body bobs faster than the substeps can follow. The stiffer the water is to it, the later in
// the substep its upthrust is taken, which calms it and leaves its draught as it is.
TW_INLINE tw_load calm(const swimmers *s, tw_load upthrust, tw_float stiffness, tw_vec3 flow,
                       tw_matrix axes) {
    tw_float x = tw_min(stiffness * s->inverse_mass * s->substep * s->substep, tw_splat(1e6F));
    tw_mask stiff = x > 0.01F;
    if (!tw_any(stiff))
        return upthrust;
    tw_float late = x * x * x / (1 + x * x), share = 1 / (1 + late), size = tw_length(upthrust.acceleration);
    tw_vec3 up = tw_scale(upthrust.acceleration, tw_inverse(size)),
            drift =
                tw_add_scaled(so_far(s).acceleration, tw_subtract(s->motion.linear, flow), 1 / s->substep),
            rocking = tw_through_axes(axes, TW_GATHER(s->batch->constants, s->bodies, inertia).v,
                                      tw_add_scaled(s->motion.angular, up, -tw_dot(s->motion.angular, up)));
    return (tw_load){tw_select3(stiff, tw_scale(up, tw_positive(size - late * tw_dot(drift, up)) * share),
                                upthrust.acceleration),
                     tw_select3(stiff,
                                tw_scale(tw_add_scaled(upthrust.torque, rocking, -late / s->substep), share),
                                upthrust.torque)};
}

// Deep in the water, such a body would also reach its final speed within a substep, and its drag could not be
// followed. It is given inertia for that, as real water would give it. Returns the share of its acceleration
// that this leaves. The speeds at which forces balance do not change. A cargo counts as the body's own mass:
// its push is known only from the last substep, and resisting that late would feed a bob.
TW_INLINE tw_float weigh_down(swimmers *s, tw_float displaced_mass, tw_float grip, tw_vec3 gravity) {
    const float most_haste = 0.2F;
    tw_float haste = s->substep * displaced_mass * s->inverse_mass, square = haste * haste * grip;
    if (!tw_any(square > most_haste * most_haste))
        return tw_splat(1);
    tw_float laden = 1 + tw_positive(tw_dot(TW_GATHER(s->batch->carry, s->bodies, support).v, gravity)) * 2 *
                             tw_inverse(s->substep * tw_dot(gravity, gravity));
    square /= laden * laden;
    tw_mask hasty = square > most_haste * most_haste;
    if (!tw_any(hasty))
        return tw_splat(1);
    tw_float share = tw_select(hasty, most_haste * tw_inverse(tw_sqrt(square)), tw_splat(1));
    exert(s, tw_scale_load(so_far(s), share - 1));
    return share;
}

static void push_through_water(tb_batch *batch, const int *bodies, const tb_bath *baths, const int *slots) {
    swimmers s = load_swimmers(batch, bodies);
    water w =
        water_at(baths, slots,
                 tw_add_scaled(TW_GATHER(batch->pose, bodies, shift).v, s.motion.linear, 0.5F * s.substep),
                 ((float)batch->substep + 0.5F) * s.substep);
    tw_quad gravity = TW_GATHER(baths, slots, gravity), half = TW_GATHER(baths, slots, half);
    tw_float extent = TW_GATHER(batch->constants, bodies, inertia).w,
             form = TW_GATHER(baths, slots, form).v.x;
    tw_mask reached = w.depth > -extent, boxes = reached & (form == TB_WET_BOX),
            spheres = reached & (form == TB_WET_SPHERE);
    tw_matrix axes = midway_axes(&s);
    tw_vec3 velocity = tw_subtract(s.motion.linear, w.flow);
    const tw_immersion in = {tw_unapply(axes, w.up),
                             tw_unapply(axes, velocity),
                             tw_unapply(axes, s.motion.angular),
                             tw_min(w.depth, 2 * extent),
                             gravity.w,
                             half.w};
    tw_wetting wet = {0};
    if (tw_any(boxes))
        wet = select_wetting(boxes, tw_wet_box(half.v, &in), wet);
    if (tw_any(spheres))
        wet = select_wetting(spheres, tw_wet_sphere(half.v.x, &in), wet);
    wet_hulls(batch, bodies, tw_bits(reached & ~(boxes | spheres)), &in, &wet);

    tw_vec3 lift = tw_scale(gravity.v, -w.density * s.weight);
    tw_float pull = tw_length(gravity.v);
    tw_load upthrust = {tw_scale(lift, wet.volume * s.inverse_mass),
                        tw_cross(tw_apply(axes, wet.moment), lift)};
    exert(&s, calm(&s, upthrust, pull * w.density * tw_abs(s.weight) * wet.waterplane, w.flow, axes));
    tw_float thickness = 0.5F * w.density *
                         weigh_down(&s, w.density * wet.volume,
                                    pull * (in.drag + in.skin_friction) * tw_inverse(extent), gravity.v);
    resist(&s,
           (tw_load){tw_scale(tw_apply(axes, wet.force), thickness * s.inverse_mass),
                     tw_scale(tw_apply(axes, wet.torque), thickness)},
           velocity, w.flow);
    store_loads(batch, bodies, s.fields);
}

void tw_push_bathers(tb_batch *batch, const tw_bathers *bathers) {
    tw_index slots, bodies = tw_take(bathers->bodies, bathers->count);
    for (int lane = 0; lane < TB_LANES; lane++)
        slots.at[lane] = lane < bathers->count ? lane : bathers->count - 1;
    (bathers->fluid == TB_WATER ? push_through_water : push_through_air)(batch, bodies.at, bathers->baths,
                                                                         slots.at);
}
