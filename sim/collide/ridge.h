// The patch of a convex shape on a ridge of a mesh, and on the peaks at its ends.
#ifndef TB_SIM_COLLIDE_RIDGE_H
#define TB_SIM_COLLIDE_RIDGE_H

#include "sim/collide/facet.h"

// As tb_find_face_patch.
bool tb_find_ridge_patch(const tb_facet *f, int edge, tb_patch *patch, tb_patch_point *lead);

#endif
