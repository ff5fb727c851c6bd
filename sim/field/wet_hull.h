// The part of a body that lies under a plane of water, and the water's resistance to it.
#ifndef TB_SIM_FIELD_WET_HULL_H
#define TB_SIM_FIELD_WET_HULL_H

#include "sim/model.h"

// All vectors here are in the body's principal frame.
typedef struct {
    tb_vec3 up;             // the surface's normal
    double depth;           // m of the body's centre below the surface
    tb_vec3 velocity, spin; // through the water
    double drag, skin_friction;
} tb_immersion;

typedef struct {
    double volume;         // m^3 under water
    tb_vec3 moment;        // m^4: that volume times its centroid
    double waterplane;     // m^2 that the surface cuts
    tb_vec3 force, torque; // of the resistance, for a density of 2
} tb_wetting;

// The body's shape, if that is one box or sphere in its principal frame; else NULL.
const tb_shape *tb_plain_hull(tb_model *model, tb_body *body);

tb_wetting tb_wet_body(tb_model *model, tb_body *body, const tb_immersion *in);

#endif
