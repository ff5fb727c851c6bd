// How the faces of a mesh or a hull meet.
#ifndef TB_SIM_SHAPE_FANS_H
#define TB_SIM_SHAPE_FANS_H

#include "sim/shape/mesh.h"

// Makes the triangles of a mesh of one frame use the first of any vertices that lie at one place.
void tb_weld_triangles(const tb_mesh *mesh, tb_triangle *triangles, int count);

// Sets the mesh's fans and spokes from its faces or, if it has none, its fans from its triangles.
void tb_find_fans(tb_arena *arena, tb_mesh *mesh);

// Sets the borders of a mesh that has fans.
void tb_find_borders(tb_arena *arena, tb_mesh *mesh);

// A triangle's border in a mesh that is stretched or mirrored.
tb_border tb_scale_border(const tb_mesh *mesh, int triangle, tb_vec3 scale);

#endif
