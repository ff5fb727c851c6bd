// Joints: what a model says of them, and what a batch keeps.
#ifndef TB_SIM_JOINT_JOINT_H
#define TB_SIM_JOINT_JOINT_H

#include "sim/base/vector.h"

struct tb_batch;
struct tb_model;

typedef enum { TB_FIXED_JOINT, TB_POINT_JOINT, TB_HINGE, TB_SLIDER, TB_DISTANCE_JOINT } tb_joint_type;
typedef enum { TB_NO_MOTOR, TB_SPEED_MOTOR, TB_SERVO } tb_motor_type;

// A joint's position is the angle of a about the axis, or its travel along it, as seen from b and from 0 at
// the start; or the distance between the anchors. Forces below are torques on a hinge.
typedef struct {
    bool exists;  // in this variant
    bool present; // it exists, its bodies are present, and one of them is dynamic
    bool added;   // during the run
    bool collide; // whether its two bodies still collide
    bool slack;   // its spring only pulls
    tb_joint_type type;
    int a, b;                       // bodies; b is -1 for the world
    tb_vec3 anchor, anchor_b, axis; // in the world when it was fastened; the axis is a unit vector
    tb_transform frames[2];         // those, in the own frames of a and b; x is the axis
    double low, high;               // of its position; infinite for none. A rigid distance has them equal.
    tb_motor_type motor;
    int steering; // which of the caller's programs sets the goal at each step, or -1
    double goal;  // the motor's speed, or the servo's target
    double max_force, motor_stiffness, motor_damping;
    double stiffness, damping, rest; // of the spring
    double friction;
    double break_force, break_torque; // infinite for none
    double saved_angle;               // where a reset takes a hinge
} tb_joint;

enum { TB_MOST_JOINT_ROWS = 6 };

// What acts along a joint's free axis.
enum { TB_SPRING, TB_MOTOR, TB_JOINT_FRICTION, TB_LOW_LIMIT, TB_HIGH_LIMIT, TB_AXIS_ACTORS };

// Kernels move its floats in fours.
typedef struct {
    double position; // rad or m
    int broken;
    bool present;                       // as in the model, which is slow to reach
    float goal;                         // see tb_joint
    float speed, error;                 // the anchors' distance from where they belong, in m
    float force, torque;                // magnitudes of the means over the latest step
    float pull;                         // see tw_joint
    float impulses[TB_MOST_JOINT_ROWS]; // of the latest half substep
    float axis_impulses[TB_AXIS_ACTORS];
    float cosine, sine;     // of a hinge's angle, from which the next turn is measured
    float work, drive_work; // J that its mechanism has yet to book; see tw_pack
} tb_joint_state;

// Sets a joint's frames from its anchors and axis, with its bodies' own frames at these places.
void tb_set_joint_frames(tb_joint *joint, tb_transform a, tb_transform b);

// Sets whether a joint is present, and if so enters it in the model's `jointed` and, unsorted, `joined`.
void tb_enlist_joint(struct tb_model *model, tb_joint *joint, bool broken);

// 1 + a joint that keeps two bodies from colliding until it breaks; or 0.
int tb_sparing_joint(const struct tb_batch *batch, int world, int a, int b);

// `joint` is numbered as in the model. NULL for one that the world lacks.
const tb_joint_state *tb_read_joint(const struct tb_batch *batch, int world, int joint);

// Sets a motor's speed, or a servo's target, for the steps to come.
void tb_steer_joint(struct tb_batch *batch, int world, int joint, double goal);

// Sets up the joints of a batch whose bodies are loaded.
void tb_load_joints(struct tb_batch *batch);
void tb_free_joints(struct tb_batch *batch);

// Follows a return to a checkpoint, given whether joints had been edited before it.
void tb_restore_joints(struct tb_batch *batch, bool were_edited);

// Before a step, wakes what is jointed to a kinematic body that moves.
void tb_wake_towed(struct tb_batch *batch);

// At the end of a step, breaks the joints that were overloaded in it.
void tb_break_joints(struct tb_batch *batch);

// The energy in a world's springs, in J.
double tb_elastic_energy(const struct tb_batch *batch, int world);

#endif
