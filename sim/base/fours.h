// Four floats at once, for scalar code: one vector in the first three, or one value for each of four things.
//
// These are the lanes of lanes.h at a width that is the same in every engine, so their values may be mixed.
// A *.wide.c file has its own width, and cannot use them.
#ifndef TB_SIM_BASE_FOURS_H
#define TB_SIM_BASE_FOURS_H

#ifdef TB_LANES
#error "lanes.h has been included with another width"
#endif
#define TB_LANES 4
#define TB_ISA fours

#include "sim/base/four.h"
#include "sim/base/vector.h"
#include "sim/base/wide_math.h"

#define TB_SHUFFLE(a, i, j, k, l) TW_PICK(a, i, j, a, k, l)
#define TB_SPREAD(a, lane) TB_SHUFFLE(a, lane, lane, lane, lane)

TW_INLINE tb_four tb_load_four(const void *floats) {
    tb_four a;
    memcpy(&a, floats, sizeof a);
    return a;
}

// The vector of a record in which a fourth float follows it.
TW_INLINE tb_four tb_load_three(const tb_float3 *a) {
    return tw_keep((tw_mask){-1, -1, -1, 0}, tb_load_four(a));
}

TW_INLINE tb_four tb_four_of(tb_vec3 a) {
    return (tb_four){(float)a.x, (float)a.y, (float)a.z, 0};
}
TW_INLINE tb_vec3 tb_vec3_of(tb_four a) {
    return (tb_vec3){a[0], a[1], a[2]};
}
TW_INLINE tb_float3 tb_float3_of(tb_four a) {
    return (tb_float3){a[0], a[1], a[2]};
}

// One vector for each of four things.
TW_INLINE tw_vec3 tb_spread_vector(tb_four a) {
    return (tw_vec3){TB_SPREAD(a, 0), TB_SPREAD(a, 1), TB_SPREAD(a, 2)};
}

// A bit for each of the first three that is true.
TW_INLINE unsigned tb_three_bits(tw_mask mask) {
    return tw_bits(mask) & 7;
}

// The greatest of the four, in all of them.
TW_INLINE tb_four tb_greatest(tb_four a) {
    a = tw_max(a, TB_SHUFFLE(a, 2, 3, 0, 1));
    return tw_max(a, TB_SHUFFLE(a, 1, 0, 3, 2));
}

TW_INLINE float tb_four_dot(tb_four a, tb_four b) {
    tb_four product = a * b;
    return (product + TB_SPREAD(product, 1) + TB_SPREAD(product, 2))[0];
}
TW_INLINE float tb_four_length(tb_four a) {
    return sqrtf(tb_four_dot(a, a));
}

TW_INLINE tb_four tb_four_cross(tb_four a, tb_four b) {
    tb_four turned = a * TB_SHUFFLE(b, 1, 2, 0, 3) - TB_SHUFFLE(a, 1, 2, 0, 3) * b;
    return TB_SHUFFLE(turned, 1, 2, 0, 3);
}

TW_INLINE tb_four tb_apply_basis(const tb_basis *m, tb_four a) {
    return m->x * TB_SPREAD(a, 0) + m->y * TB_SPREAD(a, 1) + m->z * TB_SPREAD(a, 2);
}

TW_INLINE tb_basis tb_invert_basis(const tb_basis *m) {
    tw_vec3 rows = tw_transpose(m->x, m->y, m->z, tw_zero()).v;
    return (tb_basis){rows.x, rows.y, rows.z};
}

// The rotation b, then a.
TW_INLINE tb_basis tb_compose_bases(const tb_basis *a, const tb_basis *b) {
    return (tb_basis){tb_apply_basis(a, b->x), tb_apply_basis(a, b->y), tb_apply_basis(a, b->z)};
}

TW_INLINE tb_basis tb_basis_of(const tb_vec3 axes[3]) {
    return (tb_basis){tb_four_of(axes[0]), tb_four_of(axes[1]), tb_four_of(axes[2])};
}

#endif
