// The surface of a buoyancy field's water, which reports draw as well.
#ifndef TB_SIM_FIELD_WAVES_H
#define TB_SIM_FIELD_WAVES_H

#include "sim/field/field.h"

// The highest still surface of a region whose body is at `frame`, as a frame whose y is the normal. A
// sensor's is the top face of a box, or a plane itself, or else level with its highest point.
tb_transform tb_water_surface(const tb_model *model, const tb_body *region, tb_transform frame);

// The water stands amplitude * sin(dot(wave, point) - rate * time) above that.
typedef struct {
    tb_vec3 wave;     // rad/m
    double amplitude; // m
    double rate;      // rad/s
} tb_wave_train;

// `direction` and `normal` are in the world. Waves with no speed of their own have that of deep water.
tb_wave_train tb_wave_train_of(const tb_waves *waves, tb_vec3 direction, tb_vec3 normal, double gravity);

#endif
