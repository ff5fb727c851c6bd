// The keys of joints.
#ifndef TB_IO_SCHEMA_JOINT_H
#define TB_IO_SCHEMA_JOINT_H

#include "io/schema/body.h"

typedef struct {
    const tb_node *speed, *target;
    double max_force, stiffness, damping;
} tb_motor_spec;

typedef struct {
    double stiffness, damping, rest;
} tb_spring_spec;

typedef struct {
    int type; // tb_joint_type
    const tb_node *a, *b, *limits, *repeat, *condition;
    tb_vec3 anchor, anchor_b, axis;
    double length, slack, friction, break_force, break_torque, collide;
    tb_motor_spec motor;
    tb_spring_spec spring;
} tb_joint_spec;

extern const tb_section TB_JOINT_SECTION;

#endif
