// The core of a convex shape in its own frame and in floats, where its points are quickest to find.
#ifndef TB_SIM_COLLIDE_CORE_H
#define TB_SIM_COLLIDE_CORE_H

#include "sim/base/fours.h"
#include "sim/shape/shape.h"

enum { TB_MOST_OUTLINE = 32 };

TW_INLINE tb_core tb_core_of(const tb_shape *shape) {
    // The first are a sphere's, and a capsule's too.
    static const tb_float4 CORNERS[] = {{1, 1, 1, 0},  {1, -1, 1, 0},  {-1, 1, 1, 0},  {-1, -1, 1, 0},
                                        {1, 1, -1, 0}, {1, -1, -1, 0}, {-1, 1, -1, 0}, {-1, -1, -1, 0}};
    static const int COUNTS[TB_SHAPE_TYPES] = {[TB_BOX] = 8, [TB_CAPSULE] = 2, [TB_SPHERE] = 1};
    tb_four half = tb_four_of(shape->half);
    if (shape->type == TB_HULL)
        return (tb_core){shape,
                         TB_HULL,
                         (float)shape->radius,
                         half,
                         tb_four_of(shape->scale),
                         shape->mesh->points,
                         shape->mesh->vertex_count};
    return (tb_core){shape, shape->type, (float)shape->radius, half, half, CORNERS, COUNTS[shape->type]};
}

TW_INLINE tw_vec3 tb_load_vertices(const tb_four_vertices *vertices) {
    return (tw_vec3){tb_load_four(vertices->x), tb_load_four(vertices->y), tb_load_four(vertices->z)};
}

// The index of an unscaled hull's vertex that lies farthest in a direction.
TW_INLINE int tb_top_vertex(const tb_mesh *hull, tb_four direction) {
    tw_vec3 d = tb_spread_vector(direction);
    tb_four most = tw_dot(d, tb_load_vertices(hull->fours)), first = {0, 1, 2, 3}, index = first,
            best = first;
    for (int i = 1; 4 * i < hull->vertex_count; i++) {
        tb_four along = tw_dot(d, tb_load_vertices(&hull->fours[i]));
        index += 4;
        best = tw_max(best, tw_keep(along > most, index));
        most = tw_max(along, most);
    }
    int top = (int)tb_greatest(tw_keep(most == tb_greatest(most), best))[0];
    return top < hull->vertex_count ? top : hull->vertex_count - 1;
}

TW_INLINE tb_four tb_core_vertex(const tb_core *core, int index) {
    return tb_load_four(&core->points[index]) * core->scale;
}

// The point of a unit circle about y that lies farthest in a direction.
TW_INLINE tb_four tb_rim_point(tb_four direction, float *across) {
    tb_four flat = tw_keep((tw_mask){-1, 0, -1, 0}, direction), square = flat * flat;
    *across = sqrtf(square[0] + square[2]);
    return *across > 1e-18F ? flat / *across : (tb_four){1, 0, 0, 0};
}

// The point that lies farthest in a direction. The fourth float is the index of a hull's vertex.
TW_INLINE tb_four tb_core_support(const tb_core *core, tb_four direction) {
    if (core->type == TB_HULL) {
        int top = tb_top_vertex(core->shape->mesh, direction * core->scale);
        return tb_core_vertex(core, top) + (tb_four){0, 0, 0, (float)top};
    }
    tb_four corner = tw_select(direction < 0, -core->half, core->half), d = direction * core->half;
    if (core->type < TB_CYLINDER)
        return corner;
    if (core->type == TB_ELLIPSOID)
        return d * core->half / tb_four_length(d);
    float across = 0;
    tb_four rim = tb_rim_point(d, &across) * core->half, top = core->half * (tb_four){0, 1, 0, 0};
    if (core->type == TB_CYLINDER)
        return rim + corner * (tb_four){0, 1, 0, 0};
    return 2 * d[1] > across ? top : rim - top;
}

// The least and the greatest of each coordinate, when the core is turned by a rotation.
void tb_bound_core(const tb_core *core, const tb_basis *turn, tb_four *low, tb_four *high);

enum { TB_NEAR_START = 1, TB_NEAR_END = 2, TB_NEAR_SOMEWHERE = 4 };

// Where a segment may be within `reach` of a hull.
unsigned tb_screen_segment(const tb_core *hull, tb_four from, tb_four to, float reach);

// The spoke of the most level edge from a hull's farthest vertex in a direction.
int tb_level_spoke(const tb_core *hull, int top, tb_four direction);

// Of the two faces on that edge, the one that faces the direction best.
// Returns the vertex's spoke in that face, and sets `next` to the other end of the edge.
int tb_leading_spoke(const tb_core *hull, int top, tb_four direction, int *next);

// The vertex at corner `i` of an outline that starts from a spoke. A face of many corners is thinned.
static inline int tb_outline_vertex(const tb_mesh *hull, int spoke, int i) {
    const tb_face *face = &hull->faces[hull->fans[spoke]];
    long place = hull->spokes[spoke].place +
                 (face->count > TB_MOST_OUTLINE ? (long)i * face->count / TB_MOST_OUTLINE : i);
    return hull->corners[face->first + (place < face->count ? place : place - face->count)];
}

// As tb_outline.
typedef struct {
    tb_four corners[TB_MOST_OUTLINE], normal;
    int count;
} tb_core_outline;

// A bit for each corner whose dot product with a direction is at most `level`.
TW_INLINE unsigned tb_corners_below(const tb_core_outline *outline, tb_four direction, float level) {
    unsigned below = 0;
    for (int i = outline->count - 1; i >= 0; i--)
        below = below << 1 | (tb_four_dot(outline->corners[i], direction) <= level);
    return below;
}

// `top` is the support in that direction, which is a unit vector.
void tb_outline_core(const tb_core *core, tb_four direction, tb_four top, tb_core_outline *outline);

#endif
