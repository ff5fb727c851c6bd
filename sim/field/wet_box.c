// Three lanes are the box's axes, and each takes the two faces across it. In a lane, x is that axis, and y
// and z are the next two in turn.
#include "sim/field/wet_box.h"

#define TB_LANES 4
#include "sim/base/wide_math.h"

static tw_vec3 in_turn(tb_vec3 a) {
    tw_float x = {(float)a.x, (float)a.y, (float)a.z, 0};
    return (tw_vec3){x, TW_PICK(x, 1, 2, x, 0, 3), TW_PICK(x, 2, 0, x, 1, 3)};
}

static tb_vec3 summed(tw_vec3 a) {
    tw_float sum = a.x + TW_PICK(a.y, 2, 0, a.y, 1, 3) + TW_PICK(a.z, 1, 2, a.z, 0, 3);
    return (tb_vec3){sum[0], sum[1], sum[2]};
}

// The wet part of the square from -1 to 1: its share of the area, and that share times its centroid.
typedef struct {
    tw_float share, u, v;
} patch;

// The depth is `depth - a u - b v`. The smaller part is a trapezium, or a triangle at one corner.
TW_INLINE patch clip_square(tw_float depth, tw_float a, tw_float b) {
    tw_mask swapped = tw_abs(b) > tw_abs(a);
    tw_float steep = tw_max(tw_abs(a), tw_abs(b)), gentle = tw_min(tw_abs(a), tw_abs(b)),
             level = tw_abs(depth), over = tw_positive(steep + gentle - level), per_steep = tw_inverse(steep),
             slant = gentle * per_steep;
    tw_mask corner = over <= 2 * gentle;
    tw_float along = over * per_steep, across = tw_min(over * tw_inverse(gentle), tw_splat(2)),
             cut = tw_min(level * per_steep, tw_splat(1));
    tw_float share = tw_select(corner, 0.125F * along * across, 0.5F - 0.5F * cut),
             first = tw_select(corner, share * (1 - along * (1.0F / 3)),
                               0.25F * (1 - cut * cut - slant * slant * (1.0F / 3))),
             second = tw_select(corner, share * (1 - across * (1.0F / 3)), slant * (1.0F / 6));
    return (patch){tw_select(depth > 0, 1 - share, share), -tw_sign(a) * tw_select(swapped, second, first),
                   -tw_sign(b) * tw_select(swapped, first, second)};
}

// The flow is taken at each wet patch's centroid, along with how it varies over the patch as the box turns.
tb_wetting tb_wet_box(tb_vec3 box_half, const tb_immersion *in) {
    const float spread_of_speed =
        27.0F / 16; // which makes it exact for a face that turns about its middle line
    tw_vec3 half = in_turn(box_half), up = in_turn(in->up), velocity = in_turn(in->velocity),
            spin = in_turn(in->spin), rise = tw_multiply(up, half), moment = tw_zero3(), force = tw_zero3(),
            torque = tw_zero3();
    tw_float face = 4 * half.y * half.z, volume = tw_zero(), waterplane = tw_zero();
    float depth = (float)in->depth;
    for (int i = 0; i < 2; i++) {
        float side = i ? -1 : 1;
        patch wet = clip_square(depth - side * rise.x, rise.y, rise.z);
        tw_float area = face * wet.share, per_share = tw_inverse(wet.share),
                 cone = area * (half.x - side * depth * up.x) * (1.0F / 3); // from a point of the surface
        tw_vec3 center = {side * half.x, half.y * wet.u * per_share, half.z * wet.v * per_share};
        volume += cone;
        moment = tw_add_scaled(moment, center, cone);
        waterplane -= side * area * up.x;

        tw_vec3 flow = tw_add(velocity, tw_cross(spin, center));
        tw_float square_y = wet.share * half.y * half.y * (1.0F / 3),
                 square_z = wet.share * half.z * half.z * (1.0F / 3);
        tw_float pressing = -0.5F * (float)in->drag * area *
                            tw_sqrt(flow.x * flow.x + spread_of_speed * (spin.y * spin.y * square_z +
                                                                         spin.z * spin.z * square_y)),
                 rubbing =
                     -(float)in->skin_friction * area *
                     tw_sqrt(flow.y * flow.y + flow.z * flow.z + spin.x * spin.x * (square_y + square_z));
        tw_vec3 push = {pressing * flow.x, rubbing * flow.y, rubbing * flow.z};
        force = tw_add(force, push);
        torque = tw_add(tw_add(torque, tw_cross(center, push)),
                        tw_multiply(spin, (tw_vec3){rubbing * (square_y + square_z), pressing * square_z,
                                                    pressing * square_y}));
    }
    double whole = volume[0] + volume[1] + volume[2];
    return (tb_wetting){whole, tb_add_scaled(tb_scale(summed(moment), 0.75), in->up, in->depth * whole / 4),
                        waterplane[0] + waterplane[1] + waterplane[2], summed(force), summed(torque)};
}
