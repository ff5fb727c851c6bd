// A box under a plane of water, in closed form.
#ifndef TB_SIM_FIELD_WET_BOX_H
#define TB_SIM_FIELD_WET_BOX_H

#include "sim/field/wet_hull.h"

// All vectors are in the box's own frame, and the depth is that of its middle.
tb_wetting tb_wet_box(tb_vec3 box_half, const tb_immersion *in);

#endif
