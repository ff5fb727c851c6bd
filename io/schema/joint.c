#include "io/schema/joint.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_motor_spec
static const tb_key MOTOR_KEYS[] = {
    KEY("speed", TEXT, speed, "To drive the joint at, in rad/s or m/s. It may use signals such as `t`.",
        LIVE_AS(NUMBER, JOINT, tb_joint, goal)),
    KEY("target", TEXT, target, "In place of `speed`: the position that a servo pulls to. It may use signals.",
        LIVE_AS(NUMBER, JOINT, tb_joint, goal)),
    KEY("max_force", NUMBER, max_force, "A torque on a hinge. By default unlimited.", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, max_force)),
    KEY("stiffness", NUMBER, stiffness, "Of a servo, which needs it.", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, motor_stiffness)),
    KEY("damping", NUMBER, damping, "Of a servo.", .fallback = "0", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, motor_damping)),
};
static const tb_section MOTOR_SECTION = SECTION("motor", MOTOR_KEYS, "A motor, or with `target` a servo.");
#undef SPEC

#define SPEC tb_spring_spec
static const tb_key SPRING_KEYS[] = {
    KEY("stiffness", NUMBER, stiffness, "N/m, or N m/rad on a hinge.", .fallback = "0", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, stiffness)),
    KEY("damping", NUMBER, damping, "N s/m, or N m s/rad.", .fallback = "0", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, damping)),
    KEY("rest", NUMBER, rest, "Its position at rest: by default 0, or a distance joint's `length`.",
        LIVE(JOINT, tb_joint, rest)),
};
static const tb_section SPRING_SECTION = SECTION("spring", SPRING_KEYS, "A spring along a joint's free axis.");
#undef SPEC

#define AXIAL (FOR(HINGE) | FOR(SLIDER) | FOR(DISTANCE_JOINT))
#define SPEC tb_joint_spec
static const tb_key JOINT_KEYS[] = {
    KEY("type", CHOICE, type, "What it leaves free.", .needed_by = ~0U,
        .choices = WORDS("fixed", "point", "hinge", "slider", "distance")),
    KEY("a", TEXT, a, "A body, or one copy such as `link_(i)`.", .needed_by = ~0U),
    KEY("b", TEXT, b, "Another. By default the world."),
    KEY("anchor", VECTOR, anchor, "In the world at the start. By default a's position.", .unit = "m"),
    KEY("anchor_b", VECTOR, anchor_b, "The other end. By default b's position.", .unit = "m",
        .only_for = FOR(DISTANCE_JOINT)),
    KEY("axis", VECTOR, axis, "In the world at the start.",
        .only_for = FOR(HINGE) | FOR(SLIDER), .needed_by = FOR(HINGE) | FOR(SLIDER)),
    KEY("length", NUMBER, length, "By default the anchors' distance at the start.", .unit = "m",
        .range = TB_NOT_NEGATIVE, .only_for = FOR(DISTANCE_JOINT)),
    KEY("slack", BOOLEAN, slack, "A rope, which may be shorter than `length`. With a `spring`, an elastic cord.",
        .fallback = "false", .only_for = FOR(DISTANCE_JOINT)),
    KEY("limits", LIST, limits, "`[low, high]` of its angle, travel or length.", .only_for = AXIAL,
        LIVE_AS(INTERVAL, JOINT, tb_joint, low)),
    KEY("motor", SECTION, motor, "Drives it.", .section = &MOTOR_SECTION, .only_for = AXIAL),
    KEY("spring", SECTION, spring, "Pulls it to rest.", .section = &SPRING_SECTION, .only_for = AXIAL),
    KEY("friction", NUMBER, friction, "A steady force against its motion; a torque on a hinge.",
        .fallback = "0", .range = TB_NOT_NEGATIVE, .only_for = AXIAL, LIVE(JOINT, tb_joint, friction)),
    KEY("break_force", NUMBER, break_force, "It breaks when a step's mean force is more.",
        .unit = "N", .range = TB_NOT_NEGATIVE, LIVE(JOINT, tb_joint, break_force)),
    KEY("break_torque", NUMBER, break_torque, "Likewise.", .unit = "N*m", .range = TB_NOT_NEGATIVE,
        LIVE(JOINT, tb_joint, break_torque)),
    KEY("collide", BOOLEAN, collide, "Whether its two bodies still collide.", .fallback = "false",
        LIVE(JOINT, tb_joint, collide)),
    KEY("repeat", NAMED, repeat, "As for bodies."),
    KEY("if", TEXT, condition, "Where this is false, the joint or copy is left out."),
};
const tb_section TB_JOINT_SECTION = SECTION("joint", JOINT_KEYS, "An entry of `joints`.");
#undef SPEC
