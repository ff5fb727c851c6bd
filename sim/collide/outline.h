// The flat feature of a collider's core that faces some way: a polygon, a segment or a point.
#ifndef TB_SIM_COLLIDE_OUTLINE_H
#define TB_SIM_COLLIDE_OUTLINE_H

#include "sim/collide/collider.h"
#include "sim/collide/core.h"

typedef struct {
    tb_vec3 corners[TB_MOST_OUTLINE]; // in order, either way round; all are points of the core
    int count;
    tb_vec3 normal; // of a polygon; never nearly across the direction
} tb_outline;

// The direction is a unit vector. A plane has no outline.
void tb_find_outline(const tb_collider *collider, tb_vec3 direction, tb_outline *outline);

// The face whose normal is nearest to the direction; -1 if the collider has none.
int tb_nearest_face(const tb_collider *collider, tb_vec3 direction);

// Reduces a polygon to the more level edge from its farthest corner.
void tb_keep_leading_edge(tb_outline *outline, tb_vec3 direction);

#endif
