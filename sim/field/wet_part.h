// One box or sphere of a compound under a plane of water.
#ifndef TB_SIM_FIELD_WET_PART_H
#define TB_SIM_FIELD_WET_PART_H

#include "sim/field/wet_hull.h"

// All vectors are in the shape's own frame, and the depth is that of its middle.
tb_wetting tb_wet_part(const tb_shape *shape, const tb_immersion *in);

#endif
