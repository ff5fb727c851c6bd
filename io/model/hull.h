// Convex hulls, through qhull. The result depends on the set of points alone, not on their order or on
// qhull's.
#ifndef TB_IO_MODEL_HULL_H
#define TB_IO_MODEL_HULL_H

#include "sim/shape/mesh.h"

// Keeps at most `most_points` corners, those that stand out the most; 0 keeps all. NULL if the points enclose
// no volume.
const tb_mesh *tb_convex_hull(tb_arena *arena, const tb_vec3 *points, int count, int most_points);

#endif
