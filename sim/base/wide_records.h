// Moving between lanes and records that are known by their addresses, one for each lane.
//
// Where many quads of the same large records are moved, this saves working out each address from an index.
#ifndef TB_SIM_BASE_WIDE_RECORDS_H
#define TB_SIM_BASE_WIDE_RECORDS_H

#include "sim/base/lanes.h"

typedef struct {
    char *at[TB_LANES];
} tw_records;

#if TB_LANES > 1
TW_INLINE tw_float tw_fetch_row(char *const *records, size_t offset) {
    const float *from[TB_LANES / 4];
#pragma GCC unroll 4
    for (ptrdiff_t group = 0; group < TB_LANES / 4; group++)
        from[group] = (const float *)(records[4 * group] + offset);
    return tw_load_quads(from);
}

TW_INLINE void tw_put_rows(char *const *records, size_t offset, const tw_float *rows, int count) {
    float *to[TB_LANES / 4];
#pragma GCC unroll 4
    for (ptrdiff_t group = 0; group < TB_LANES / 4; group++)
        to[group] = (float *)(records[4 * group] + offset);
    tw_store_quads(to, rows, count);
}
#endif

// The quad that starts `offset` bytes into each record.
TW_INLINE tw_quad tw_fetch(const tw_records *records, size_t offset) {
#if TB_LANES == 1
    return tw_gather(records->at[0] + offset, 0, (int[]){0});
#else
    return tw_transpose(tw_fetch_row(records->at, offset), tw_fetch_row(records->at + 1, offset),
                        tw_fetch_row(records->at + 2, offset), tw_fetch_row(records->at + 3, offset));
#endif
}

TW_INLINE void tw_put(const tw_records *records, size_t offset, tw_quad quad) {
#if TB_LANES == 1
    tw_scatter(records->at[0] + offset, 0, (int[]){0}, quad);
#else
    tw_quad rows = tw_transpose(quad.v.x, quad.v.y, quad.v.z, quad.w);
    tw_put_rows(records->at, offset, &rows.v.x, 1);
    tw_put_rows(records->at + 1, offset, &rows.v.y, 1);
    tw_put_rows(records->at + 2, offset, &rows.v.z, 1);
    tw_put_rows(records->at + 3, offset, &rows.w, 1);
#endif
}

// Two quads that follow each other.
TW_INLINE void tw_put_pair(const tw_records *records, size_t offset, tw_quad first, tw_quad second) {
#if TB_LANES == 1
    tw_scatter_pair(records->at[0] + offset, 0, (int[]){0}, first, second);
#else
    tw_quad a = tw_transpose(first.v.x, first.v.y, first.v.z, first.w),
            b = tw_transpose(second.v.x, second.v.y, second.v.z, second.w);
    tw_put_rows(records->at, offset, (tw_float[]){a.v.x, b.v.x}, 2);
    tw_put_rows(records->at + 1, offset, (tw_float[]){a.v.y, b.v.y}, 2);
    tw_put_rows(records->at + 2, offset, (tw_float[]){a.v.z, b.v.z}, 2);
    tw_put_rows(records->at + 3, offset, (tw_float[]){a.w, b.w}, 2);
#endif
}

#endif
