// Three lanes are the shape's axes. In a lane, x is that axis, and y and z are the next two in turn. Each
// takes the two faces of a box that lie across it.
#include "sim/field/wet_part.h"

#define TB_LANES 4
#include "sim/field/wet_formulas.h"

static tw_vec3 in_turn(tb_vec3 a) {
    tw_float x = {(float)a.x, (float)a.y, (float)a.z, 0};
    return (tw_vec3){x, TW_PICK(x, 1, 2, x, 0, 3), TW_PICK(x, 2, 0, x, 1, 3)};
}

static tb_vec3 summed(tw_vec3 a) {
    tw_float sum = a.x + TW_PICK(a.y, 2, 0, a.y, 1, 3) + TW_PICK(a.z, 1, 2, a.z, 0, 3);
    return (tb_vec3){sum[0], sum[1], sum[2]};
}

static tb_vec3 first(tw_vec3 a) {
    return (tb_vec3){a.x[0], a.y[0], a.z[0]};
}

tb_wetting tb_wet_part(const tb_shape *shape, const tb_immersion *in) {
    const tw_immersion lanes = {in_turn(in->up),           in_turn(in->velocity),
                                in_turn(in->spin),         tw_splat((float)in->depth),
                                tw_splat((float)in->drag), tw_splat((float)in->skin_friction)};
    if (shape->type == TB_SPHERE) {
        tw_wetting wet = tw_wet_sphere(tw_splat((float)shape->radius), &lanes);
        return (tb_wetting){wet.volume[0], first(wet.moment), wet.waterplane[0], first(wet.force),
                            first(wet.torque)};
    }
    tw_wetting sum = {0};
    tw_wet_face(in_turn(shape->half), &lanes, 1, &sum);
    tw_wet_face(in_turn(shape->half), &lanes, -1, &sum);
    double volume = sum.volume[0] + sum.volume[1] + sum.volume[2];
    return (tb_wetting){
        volume, tb_add_scaled(tb_scale(summed(sum.moment), 0.75), in->up, in->depth * volume / 4),
        sum.waterplane[0] + sum.waterplane[1] + sum.waterplane[2], summed(sum.force), summed(sum.torque)};
}
