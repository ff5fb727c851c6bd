#include "sim/base/vector.h"

#include "sim/base/elementary.h"

tb_quat tb_axis_angle(tb_vec3 axis, double angle) {
    tb_vec3 part = tb_scale(axis, tb_sin(angle / 2));
    return (tb_quat){part.x, part.y, part.z, tb_cos(angle / 2)};
}

tb_quat tb_rotation_between(tb_vec3 from, tb_vec3 to) {
    tb_vec3 axis = tb_cross(from, to);
    double w = 1 + tb_dot(from, to);
    if (w < 1e-15) { // opposite: a half turn about any perpendicular
        axis = tb_cross(from, tb_axis(fabs(from.x) < 0.5 ? 0 : 1));
        w = 0;
    }
    return tb_quat_normalize((tb_quat){axis.x, axis.y, axis.z, w});
}

double tb_angle_between(tb_quat a, tb_quat b) {
    tb_quat turn = tb_compose(tb_conjugate(a), b);
    return 2 * tb_atan2(tb_length((tb_vec3){turn.x, turn.y, turn.z}), fabs(turn.w));
}

tb_quat tb_slerp(tb_quat a, tb_quat b, double share) {
    tb_quat turn = tb_compose(tb_conjugate(a), b);
    tb_vec3 axis = {turn.x, turn.y, turn.z};
    double sine = tb_length(axis);
    if (sine == 0)
        return a;
    double angle = 2 * tb_atan2(sine, fabs(turn.w));
    return tb_compose(a, tb_axis_angle(tb_scale(axis, (turn.w < 0 ? -1 : 1) / sine), share * angle));
}

tb_vec3 tb_turn_between(tb_quat from, tb_quat to) {
    tb_quat turn = tb_compose(to, tb_conjugate(from));
    tb_vec3 axis = {turn.x, turn.y, turn.z};
    return tb_scale(tb_direction_of(axis), (turn.w < 0 ? -2 : 2) * tb_atan2(tb_length(axis), fabs(turn.w)));
}

tb_quat tb_turned(tb_quat rotation, tb_vec3 turn) {
    return tb_quat_normalize(tb_compose(tb_axis_angle(tb_direction_of(turn), tb_length(turn)), rotation));
}

tb_vec3 tb_turn_onto(tb_vec3 from, tb_vec3 to) {
    return tb_turn_between(TB_NO_ROTATION, tb_rotation_between(from, to));
}
