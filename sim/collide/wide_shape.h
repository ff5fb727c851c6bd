// Shapes on lanes: what bounds and manifolds both read of them.
#ifndef TB_SIM_COLLIDE_WIDE_SHAPE_H
#define TB_SIM_COLLIDE_WIDE_SHAPE_H

#include "sim/wide_body.h"

// The last quad of each shape's geometry.
typedef struct {
    tw_float thickness, lasting_turn;
    tw_mask body, flags;
} tw_shape_facts;

TW_INLINE tw_shape_facts tw_read_facts(const tb_batch *batch, const tw_places *shapes) {
    tw_quad quad = TW_READ(batch->geometry, shapes, thickness);
    return (tw_shape_facts){quad.v.x, quad.v.y, (tw_mask)quad.v.z, (tw_mask)quad.w};
}

// The bits of `flags` that are set in this geometry.
TW_INLINE int32_t tw_flags_of(tb_geometry geometry) {
    int32_t flags = 0;
    memcpy(&flags, (const char *)&geometry + offsetof(tb_geometry, type), sizeof flags);
    return flags;
}
#define TW_HAS(facts, flag) (((facts).flags & tw_flags_of((tb_geometry){.flag = true})) != 0)

TW_INLINE tw_mask tw_is_type(tw_shape_facts facts, tb_shape_type type) {
    return (facts.flags & tw_flags_of((tb_geometry){.type = UINT8_MAX})) ==
           tw_flags_of((tb_geometry){.type = (uint8_t)type});
}

// A vector in doubles, and the same in floats. The fourth value means nothing.
typedef double tw_long_point __attribute__((vector_size(4 * sizeof(double))));
typedef float tw_point __attribute__((vector_size(4 * sizeof(float))));

// This reads into the next body's position. The sink, which comes last, has no shapes.
TW_INLINE void tw_read_position(tw_long_point *position, const tb_batch *batch, const tw_places *bodies,
                                int lane) {
    memcpy(position, &batch->position[tw_body_at(bodies, lane)], sizeof *position);
}

TW_INLINE tw_vec3 tw_from_points(const tw_point points[TB_LANES]) {
    static const int IN_ORDER[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return tw_gather((const char *)points, sizeof *points, IN_ORDER).v;
}

#endif
