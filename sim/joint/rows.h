// The joints' Jacobians. None is stored: every row pushes at a joint's arms or turns about its axes.
#ifndef TB_SIM_JOINT_ROWS_H
#define TB_SIM_JOINT_ROWS_H

#include "sim/joint/rod.h"

// Clang unrolls these loops unasked, and is very slow to compile them if it is asked.
#ifdef __clang__
#define TW_UNROLL(times)
#else
#define TW_UNROLL(times) _Pragma(TW_TEXT(GCC unroll times))
#endif

#define TW_EACH_ROW(i, count) TW_UNROLL(6) for (int i = 0; (i) < (count); (i)++)

#define TW_EACH_LINK(link, joint)                                                                            \
    tw_joint *joint = pack->joints;                                                                          \
    for (const tb_joint_link *link = pack->kind->links, *const past = (link) + pack->kind->link_count;       \
         (link) < past; (link)++, (joint)++)

// Calls an inline function with a joint's type as its first argument, which is a constant for the common
// ones.
#define TW_BY_TYPE(type, function, ...)                                                                      \
    ((type) == TB_POINT_JOINT ? function(TB_POINT_JOINT, __VA_ARGS__)                                        \
     : (type) == TB_HINGE     ? function(TB_HINGE, __VA_ARGS__)                                              \
                              : function(type, __VA_ARGS__))

// Likewise with a form of rows, for all of them.
#define TW_BY_FORM(form, function, ...)                                                                      \
    ((form) == TB_POINT_ROWS   ? function(TB_POINT_ROWS, __VA_ARGS__)                                        \
     : (form) == TB_HINGE_ROWS ? function(TB_HINGE_ROWS, __VA_ARGS__)                                        \
     : (form) == TB_TURN_ROW   ? function(TB_TURN_ROW, __VA_ARGS__)                                          \
     : (form) == TB_PUSH_ROW   ? function(TB_PUSH_ROW, __VA_ARGS__)                                          \
     : (form) == TB_FIXED_ROWS ? function(TB_FIXED_ROWS, __VA_ARGS__)                                        \
                               : function(TB_SLIDER_ROWS, __VA_ARGS__))

// Adding -0 changes no number, so the compiler leaves such additions out.
TW_INLINE tw_vec3 tw_nothing(void) {
    return (tw_vec3){tw_splat(-0.0F), tw_splat(-0.0F), tw_splat(-0.0F)};
}

TW_INLINE tw_float tw_component(tw_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

TW_INLINE tw_vec3 tw_three(const tw_float *values) {
    return (tw_vec3){values[0], values[1], values[2]};
}

TW_INLINE void tw_set_three(tw_float *values, tw_vec3 three) {
    values[0] = three.x;
    values[1] = three.y;
    values[2] = three.z;
}

// Each row yields by a share of its mobility, which later passes make good. In a loop, where constraints
// can be redundant, that must outweigh the rounding of the factorisation.
TW_INLINE tw_float tw_softness_of(const tb_mechanism_kind *kind) {
    return tw_splat(kind->has_loop ? TW_LOOP_SOFTNESS : 1e-6F);
}

TW_INLINE bool tw_row_pushes(tb_row_form form, int k) {
    return form == TB_SLIDER_ROWS ? k >= 3 : form != TB_TURN_ROW && k < 3;
}

// Whether it pushes along the world's axis k.
TW_INLINE bool tw_row_pins(tb_row_form form, int k) {
    return form <= TB_HINGE_ROWS && k < 3;
}

// The direction of any other.
TW_INLINE tw_vec3 tw_row_direction(tb_row_form form, int k, const tw_joint *joint) {
    int axis = k < 3 ? k : form == TB_FIXED_ROWS ? k - 3 : k - 2;
    return axis == 0 ? joint->axes.x : axis == 1 ? joint->axes.y : joint->axes.z;
}

// A body's motion at the end of an arm.
TW_INLINE tw_motion tw_motion_at(tw_motion motion, tw_vec3 arm) {
    return (tw_motion){tw_add(tw_cross(motion.angular, arm), motion.linear), motion.angular};
}

// From a motion at the joint.
TW_INLINE tw_float tw_row_rate(tb_row_form form, int k, const tw_joint *joint, tw_motion motion) {
    if (tw_row_pins(form, k))
        return tw_component(motion.linear, k);
    return tw_dot(tw_row_direction(form, k, joint), tw_row_pushes(form, k) ? motion.linear : motion.angular);
}

// Of a as seen from b, at the joint.
TW_INLINE tw_motion tw_relative_motion(const tw_joint *joint, tw_motion a, tw_motion b) {
    a = tw_motion_at(a, joint->arms[0]);
    b = tw_motion_at(b, joint->arms[1]);
    return (tw_motion){tw_subtract(a.linear, b.linear), tw_subtract(a.angular, b.angular)};
}

// On a, at the joint; b takes the opposite.
typedef struct {
    tw_vec3 force, torque;
} tw_joint_impulse;

// The sum of a joint's rows. `impulses` has those of the whole mechanism.
TW_INLINE tw_joint_impulse tw_sum_rows(tb_joint_type type, const tb_joint_link *link, const tw_joint *joint,
                                       const tw_float *impulses) {
    const tw_float *own = impulses + link->first_row;
    if (type == TB_POINT_JOINT)
        return (tw_joint_impulse){{own[0], own[1], own[2]}, tw_nothing()};
    tw_float along = link->axis_row >= 0 ? impulses[link->axis_row] : tw_zero();
    if (type == TB_DISTANCE_JOINT)
        return (tw_joint_impulse){tw_scale(joint->axes.x, link->rows ? own[0] : along), tw_zero3()};
    tw_vec3 first = {own[0], own[1], own[2]},
            rest = tw_apply(joint->axes, type == TB_FIXED_JOINT ? (tw_vec3){own[3], own[4], own[5]}
                                                                : (tw_vec3){along, own[3], own[4]});
    return type == TB_SLIDER ? (tw_joint_impulse){rest, tw_apply(joint->axes, first)}
                             : (tw_joint_impulse){first, rest};
}

#endif
