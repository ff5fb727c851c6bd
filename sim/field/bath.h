// The water or the air around one body, through one step. Its floats come in fours, as in sim/records.h.
#ifndef TB_SIM_FIELD_BATH_H
#define TB_SIM_FIELD_BATH_H

#include "sim/base/vector.h"

// How a body's wet part is found. One plain box or sphere is worked on lanes.
typedef enum { TB_WET_BOX, TB_WET_SPHERE, TB_WET_HULL } tb_wet_form;

// Vectors are in world axes, and all is as at the start of the step. Air has only the first four.
typedef struct {
    tb_float3 flow; // m/s
    float density;  // kg/m^3; for air, times its coefficient and the body's cross-section
    tb_float3 up;   // the still surface's normal
    float depth;    // m of the body's centre below that
    tb_float3 gravity;
    float drag;
    tb_float3 half; // m: half a box's edges, or a sphere's radius three times
    float skin_friction;
    float form;     // a tb_wet_form
    float rise;     // m: the amplitude of the plane that fits the waves under the body, at its centre
    float tilt;     // m: that of its slope, over the wave number
    float stirring; // the share of the rise that reaches its depth
    tb_float3 wave; // rad/m
    float rate;     // rad/s
    float sine, cosine, unused[2]; // of the waves' phase at its centre
} tb_bath;

#endif
