// Shapes as shaded triangle meshes, each distinct one made once however many bodies and variants share it.
#ifndef TB_ANALYSIS_REPORT_FIGURE_H
#define TB_ANALYSIS_REPORT_FIGURE_H

#include "io/text/names.h"
#include "sim/shape/shape.h"

// In the shape's own frame. A vertex on a sharp edge is repeated, with each side's normal.
typedef struct {
    TB_ARRAY(tb_float3) positions, normals;
    tb_ints indices; // three for each triangle
    double reach;    // m: of its farthest vertex
} tb_figure;

// All zeros is the empty set.
typedef struct {
    TB_ARRAY(tb_figure) list;
    tb_names digests;
    tb_arena arena;
} tb_figures;

// The number of the shape's figure, or -1 for a plane, which has no bounds. A circle has `segments` sides.
int tb_figure_of(tb_figures *figures, const tb_shape *shape, int segments);

void tb_figures_free(tb_figures *figures);

#endif
