// Shapes as triangles, for drawing.
#ifndef TB_SIM_SHAPE_SURFACE_H
#define TB_SIM_SHAPE_SURFACE_H

#include "sim/shape/shape.h"

// Triangles run anticlockwise as seen from outside. Those of a round shape share vertices only where it is
// smooth, and those of a hull share none between faces, so a vertex's normal can be averaged from them.
typedef struct {
    TB_ARRAY(tb_vec3) vertices; // in the shape's own frame, which lies at its `place`
    tb_ints indices;            // three for each triangle
} tb_shape_skin;

// A circle has about `segments` sides. A plane has no triangles.
tb_shape_skin tb_shape_surface(const tb_shape *shape, int segments);
void tb_shape_skin_free(tb_shape_skin *skin);

// In m^2. Zero for a plane.
double tb_shape_area(const tb_shape *shape);

#endif
