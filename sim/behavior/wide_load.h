// Loads on lanes. See loads.h.
#ifndef TB_SIM_BEHAVIOR_WIDE_LOAD_H
#define TB_SIM_BEHAVIOR_WIDE_LOAD_H

#include "sim/wide_body.h"

// In world axes.
typedef struct {
    tw_vec3 acceleration, torque;
} tw_load;

TW_INLINE tw_load tw_load_account(const tb_batch *batch, const int *bodies, tb_account account) {
    const char *base = (const char *)&batch->load->by[account];
    return (tw_load){tw_gather(base, sizeof(tb_load), bodies).v,
                     tw_gather(base + sizeof(tb_float4), sizeof(tb_load), bodies).v};
}

TW_INLINE tw_load tw_add_loads(tw_load a, tw_load b) {
    return (tw_load){tw_add(a.acceleration, b.acceleration), tw_add(a.torque, b.torque)};
}

TW_INLINE tw_load tw_scale_load(tw_load a, tw_float factor) {
    return (tw_load){tw_scale(a.acceleration, factor), tw_scale(a.torque, factor)};
}

// The part of a load that the bodies' locks do not bear.
TW_INLINE tw_load tw_unlocked(const tb_batch *batch, const int *bodies, tw_load a) {
    if (!batch->locked)
        return a;
    return (tw_load){
        tw_subtract(a.acceleration, tw_multiply(a.acceleration, TW_GATHER(batch->locks, bodies, linear).v)),
        tw_subtract(a.torque, tw_multiply(a.torque, TW_GATHER(batch->locks, bodies, angular).v))};
}

// In world axes, within the locks. Only the differences between the inertias turn with a body, so a ball or a
// cube needs no rotation.
TW_INLINE tw_symmetric tw_inverse_inertia(const tb_batch *batch, const int *bodies) {
    tw_vec3 own = TW_GATHER(batch->constants, bodies, inverse_inertia).v;
    tw_float least = tw_min(own.x, tw_min(own.y, own.z)), zero = tw_zero(), one = tw_splat(1);
    tw_vec3 more = {own.x - least, own.y - least, own.z - least};
    tw_symmetric inverse = {zero, zero, zero, zero, zero, zero};
    if (tw_any(more.x + more.y + more.z > 0))
        inverse = tw_tensor(tw_axes(TW_GATHER(batch->pose, bodies, rotation)), more);
    inverse.xx += least;
    inverse.yy += least;
    inverse.zz += least;
    if (!batch->locked)
        return inverse;
    return tw_lock_turning(inverse, (tw_matrix){{one, zero, zero}, {zero, one, zero}, {zero, zero, one}},
                           TW_GATHER(batch->locks, bodies, angular).v);
}

#endif
