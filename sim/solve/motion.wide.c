// The motion of bodies between their impulses.
#include "sim/base/random.h"
#include "sim/joint/mechanism.h"
#include "sim/solve/solve.h"

#include <float.h>

// The square of the most that a calm body's speed can be, in half kicks. No impact is slower than a half.
#define SLOWEST (1.0F / 16)

enum { LEAST_BODIES = 128 }; // that are worth a thread

// Turns a body, and its momentum in its own axes, about a principal axis.
TW_INLINE void turn_about(tw_quad *rotation, tw_vec3 *momentum, tw_vec3 rates) {
    tw_quad turn = tw_turn(tw_multiply(*momentum, rates));
    *rotation = tw_compose(*rotation, turn);
    *momentum = tw_unrotate(turn, *momentum);
}

tw_quad tw_tumble(const tw_quad *rotation, const tw_vec3 *momentum, const tw_vec3 *inverse_inertia,
                  const tw_float *time) {
    tw_splitting rates = tw_split_turning(*inverse_inertia);
    tw_vec3 inner = tw_scale(rates.inner, *time), own = tw_unrotate(*rotation, *momentum);
    tw_quad turned = *rotation;
    if (tw_any(rates.uneven)) {
        tw_vec3 outer = tw_scale(rates.outer, *time);
        turn_about(&turned, &own, outer);
        turn_about(&turned, &own, inner);
        turn_about(&turned, &own, outer);
    } else {
        turn_about(&turned, &own, inner);
    }
    return tw_compose(tw_turn(tw_scale(*momentum, rates.middle * *time)), turned);
}

static const tb_ints *kicked(const tb_batch *batch) {
    return batch->rigging && batch->rigging->apart ? &batch->loose_movers : &batch->movers;
}

static void kick_share(void *context, tb_share share) {
    typedef float quad __attribute__((vector_size(16)));
    tb_batch *batch = context;
    const int *movers = kicked(batch)->items;
    const tb_constants *constants = batch->constants;
    tb_motion *motion = batch->motion, *unkicked = batch->unkicked;
    for (int i = share.first; i < share.end; i++) {
        size_t body = (size_t)movers[i];
        quad velocity, kick; // whose fourth floats do not matter
        memcpy(&velocity, &motion[body], sizeof velocity);
        memcpy(&kick, (const char *)&constants[body] + offsetof(tb_constants, half_kick), sizeof kick);
        unkicked[body] = motion[body];
        velocity += kick;
        memcpy(&motion[body], &velocity, sizeof velocity);
    }
}

void tb_kick(tb_batch *batch) {
    tb_share_out(batch->team, kick_share, batch, kicked(batch)->count, LEAST_BODIES);
}

// Turns the bodies that tumble, whose spin may have changed since their momentum did. `turned` has the others
// turned already, and `spin` becomes that with which they start the substep's second half.
static void tumble(tb_batch *batch, const tw_places *bodies, tw_quad *turned, tw_vec3 *spin) {
    tw_quad rotation = TW_READ(batch->pose, bodies, rotation);
    tw_float turning = tw_turning(batch, bodies), substep = TW_READ(batch->constants, bodies, half_kick).w;
    tw_vec3 inverse = TW_READ(batch->constants, bodies, inverse_inertia).v,
            gained = tw_subtract(*spin, TW_READ(batch->rotor, bodies, spin).v);
    tw_vec3 momentum = tw_snap3(
        tw_add(TW_READ(batch->rotor, bodies, momentum).v,
               tw_through_axes(tw_axes(rotation), TW_READ(batch->constants, bodies, inertia).v, gained)));
    *turned =
        tw_select4(turning > 0, tw_renormalize(tw_tumble(&rotation, &momentum, &inverse, &substep)), *turned);
    momentum = tw_select3(turning > 0, momentum, tw_zero3());
    tw_vec3 after = tw_through_axes(tw_axes(*turned), inverse, momentum);
    TW_WRITE_PAIR(batch->rotor, bodies, momentum, (tw_quad){momentum, tw_zero()},
                  (tw_quad){after, tw_zero()});
    TW_WRITE(batch->unkicked, bodies, spin, (tw_quad){*spin, tw_zero()});
    *spin = tw_select3(turning == TB_TUMBLES, after, *spin);
}

// A body that no impact has moved starts a step calm, if it will stay within its leeway and is far slower
// than any impact. Returns the first quad of its tb_calm.
TW_INLINE tw_quad start_calm(tb_batch *batch, const tw_places *bodies, tw_quad half_kick) {
    tw_float most = TW_READ(batch->stance, bodies, leeway).v.x / (half_kick.w * (float)batch->substeps),
             extent = tw_min(TW_READ(batch->constants, bodies, inertia).w, tw_splat(TB_NO_POINT));
    tw_mask unstruck = TW_READ(batch->pose, bodies, shift).w == 0;
    TW_WRITE(batch->calm, bodies, rotation, TW_READ(batch->pose, bodies, rotation));
    return (tw_quad){.v.x =
                         tw_keep(unstruck, tw_min(most * most, SLOWEST * tw_dot(half_kick.v, half_kick.v))),
                     .v.y = extent * extent};
}

// Finds the bodies that are still calm after a move. `speed` is squared.
TW_INLINE void follow_calm(tb_batch *batch, const tw_places *bodies, tw_quad half_kick, tw_float speed,
                           tw_vec3 spin) {
    bool first = batch->substep == 0;
    if (batch->substep == batch->substeps - 1) {
        for (int lane = 0; lane < TB_LANES; lane++)
            batch->calm[tw_body_at(bodies, lane)].limit = 0;
        return;
    }
    if (first && !tw_any(speed < SLOWEST * tw_dot(half_kick.v, half_kick.v)))
        return;
    tw_quad calm = first ? start_calm(batch, bodies, half_kick) : TW_READ(batch->calm, bodies, limit);
    tw_float limit = tw_keep(speed + tw_dot(spin, spin) * calm.v.y < calm.v.x, calm.v.x);
    if (first || tw_any(limit != calm.v.x))
        TW_WRITE(batch->calm, bodies, limit, (tw_quad){.v.x = limit, .v.y = calm.v.y});
}

TW_INLINE void move(tb_batch *batch, const tw_places *bodies) {
    tw_motion start = tw_read_motion(batch->unkicked, bodies), solved = tw_read_motion(batch->motion, bodies);
    tw_quad gravity = TW_READ(batch->constants, bodies, half_kick),
            carry = TW_READ(batch->carry, bodies, compensation);
    tw_float substep = gravity.w;

    // The support is exactly zero in free flight, where the compensated sum then keeps a true parabola.
    tw_vec3 support = tw_subtract(solved.linear, tw_add(start.linear, gravity.v)),
            kick = tw_add(gravity.v, support);
    tw_vec3 middle = tw_add(start.linear, tw_add(kick, carry.v)),
            change = tw_add(tw_add(kick, kick), carry.v);
    tw_vec3 end = tw_add(start.linear, change);
    TW_WRITE_PAIR(batch->carry, bodies, compensation,
                  (tw_quad){tw_subtract(change, tw_subtract(end, start.linear)), carry.w},
                  (tw_quad){support, tw_zero()});

    if (batch->locked)
        solved.angular = tw_subtract(solved.angular,
                                     tw_multiply(solved.angular, TW_READ(batch->locks, bodies, angular).v));
    follow_calm(batch, bodies, gravity, tw_max(tw_dot(middle, middle), 0.25F * tw_dot(end, end)),
                solved.angular);
    tw_pose pose = tw_read_pose(batch->pose, bodies);
    tw_vec3 spin = solved.angular;
    tw_quad rotation = tw_renormalize(tw_compose(tw_turn(tw_scale(spin, substep)), pose.rotation));
    if (tw_any(tw_turning(batch, bodies) > 0)) {
        tw_quad turned = rotation; // keeps these in registers on the other path
        tw_vec3 after = spin;
        tumble(batch, bodies, &turned, &after);
        rotation = turned;
        spin = after;
    }
    TW_WRITE_PAIR(batch->pose, bodies, shift,
                  (tw_quad){tw_add_scaled(pose.shift, middle, substep), tw_zero()}, rotation);
    tw_write_motion(batch->motion, bodies,
                    (tw_motion){end, tw_add(spin, tw_subtract(solved.angular, start.angular))});
    if (batch->watch.ledger) { // offset by half a kick, which settles the account with potential energy
        tw_write_motion(batch->first_mean, bodies,
                        (tw_motion){tw_mean(start.linear, tw_subtract(middle, gravity.v)),
                                    tw_mean(start.angular, solved.angular)});
        tw_write_motion(batch->second_mean, bodies, (tw_motion){tw_add(middle, gravity.v), spin});
    }
}

static void move_share(void *context, tb_share share) {
    tb_batch *batch = context;
    for (int i = share.first; i < share.end; i += TB_LANES) {
        tw_places bodies = tw_take_places(batch->loose_movers.items + i, share.end - i);
        move(batch, &bodies);
    }
}

void tb_move(tb_batch *batch) {
    tb_share_out(batch->team, move_share, batch, batch->loose_movers.count, LEAST_BODIES);
}

// Contacts keep the arms and inertias of the substep's start, so a body that tumbles goes through the second
// half with the spin that it had then. What that half added is now turned as the body's inertia has turned,
// about its momentum. Left in the world's axes, a thin body's spin about its length would leak into the
// other axes, where it is worth thousands of times the energy.
TW_INLINE void swing(tb_batch *batch, const tw_places *bodies) {
    tw_mask swings = tw_turning(batch, bodies) == TB_TUMBLES_AND_SWINGS;
    if (!tw_any(swings))
        return;
    tw_vec3 spin = TW_READ(batch->motion, bodies, spin).v,
            inverse = TW_READ(batch->constants, bodies, inverse_inertia).v;
    tw_float middle = tw_clamp(inverse.z, tw_min(inverse.x, inverse.y), tw_max(inverse.x, inverse.y));
    tw_quad turn = tw_turn(tw_scale(TW_READ(batch->rotor, bodies, momentum).v,
                                    middle * TW_READ(batch->constants, bodies, half_kick).w));
    tw_vec3 added = tw_rotate(turn, tw_subtract(spin, TW_READ(batch->unkicked, bodies, spin).v));
    TW_WRITE(
        batch->motion, bodies, spin,
        (tw_quad){tw_select3(swings, tw_add(TW_READ(batch->rotor, bodies, spin).v, added), spin), tw_zero()});
}

void tb_swing(tb_batch *batch) {
    for (int i = 0; batch->swinging && i < batch->movers.count; i += TB_LANES) {
        tw_places bodies = tw_take_places(batch->movers.items + i, batch->movers.count - i);
        swing(batch, &bodies);
    }
}

// Cleans the state and counts still steps. Returns whether any lane is not finite.
TW_INLINE bool settle(tb_batch *batch, const tw_places *bodies) {
    tw_motion motion = tw_read_motion(batch->motion, bodies);
    tw_pose pose = tw_read_pose(batch->pose, bodies);
    motion = (tw_motion){tw_snap3(motion.linear), tw_snap3(motion.angular)};
    if (batch->locked) // against the joints' rounding
        motion.angular = tw_snap3(tw_subtract(
            motion.angular, tw_multiply(motion.angular, TW_READ(batch->locks, bodies, angular).v)));
    tw_write_motion(batch->motion, bodies, motion);
    TW_WRITE(batch->pose, bodies, rotation, (tw_quad){tw_snap3(pose.rotation.v), tw_snap(pose.rotation.w)});

    tw_float fastest = tw_length(motion.linear) +
                       tw_length(motion.angular) *
                           tw_min(TW_READ(batch->constants, bodies, inertia).w, tw_splat(TB_NO_POINT));
    tw_quad carry = TW_READ(batch->carry, bodies, compensation);
    tw_mask still = fastest < TW_READ(batch->constants, bodies, sleep_speed).v.x;
    tw_float everything =
        fastest + tw_dot(pose.shift, pose.shift) + tw_dot(pose.rotation.v, pose.rotation.v) + pose.rotation.w;
    tw_mask finite = everything <= FLT_MAX;
    TW_WRITE(batch->carry, bodies, compensation,
             (tw_quad){tw_snap3(carry.v), tw_select(finite, tw_keep(still, carry.w + 1), tw_splat(-1))});
    tw_quad drift = TW_READ(batch->stance, bodies, drift);
    TW_WRITE(batch->stance, bodies, drift, (tw_quad){tw_snap3(tw_add(drift.v, pose.shift)), drift.w});
    return tw_any(~finite);
}

typedef struct {
    tb_batch *batch;
    bool broken[TB_LARGEST_TEAM]; // for each share
} settling;

static void settle_share(void *context, tb_share share) {
    settling *pass = context;
    tb_batch *batch = pass->batch;
    const int *movers = batch->movers.items;
    for (int i = share.first; i < share.end; i += TB_LANES) {
        tw_places bodies = tw_take_places(movers + i, share.end - i);
        if (settle(batch, &bodies))
            pass->broken[share.number] = true;
    }
    tb_vec3 *position = batch->position;
    tb_pose *pose = batch->pose;
    for (int i = share.first; i < share.end; i++) {
        int body = movers[i];
        // Adding zero turns a -0 into +0.
        position[body] = tb_add(position[body], tb_add(tb_to_vec3(pose[body].shift), (tb_vec3){0, 0, 0}));
        pose[body].shift = (tb_float3){0, 0, 0};
    }
}

static void find_failures(tb_batch *batch) {
    for (int i = 0; i < batch->movers.count; i++) {
        int body = batch->movers.items[i];
        tb_world *world = &batch->worlds[batch->links[body].world];
        if (batch->carry[body].still_steps < 0 && world->failed_body < 0)
            world->failed_body = body % batch->body_stride;
    }
}

void tb_finish_step(tb_batch *batch) {
    settling pass = {.batch = batch};
    int shares = tb_share_out(batch->team, settle_share, &pass, batch->movers.count, LEAST_BODIES);
    for (int i = 0; i < shares; i++)
        if (pass.broken[i])
            find_failures(batch);
    tb_hash_movers(batch);
    for (int w = 0; w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        world->step += world->running;
        if (world->running && !world->awake)
            world->hash = tb_mix(world->hash, 0);
        if (world->running && world->failed_body >= 0)
            tb_batch_stop(batch, w);
    }
}
