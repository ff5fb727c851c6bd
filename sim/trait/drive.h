// Kinematic bodies that follow a path, and the spring that smooths it.
#ifndef TB_SIM_TRAIT_DRIVE_H
#define TB_SIM_TRAIT_DRIVE_H

#include "sim/behavior/behavior.h"

typedef enum { TB_OSCILLATE, TB_KEYFRAMES } tb_drive_type;
typedef enum { TB_ONCE, TB_LOOP, TB_PING_PONG } tb_wrap;

typedef struct {
    double time; // s, rising from key to key
    tb_transform pose;
} tb_keyframe;

// Poses shift and turn the body from its start, in the world's axes.
typedef struct {
    double enabled, amplitude, speed, spin_speed, teleport;
    int type, wrap;
    tb_vec3 axis, spin_axis;
    const tb_keyframe
        *shared_keys; // which outlive the model; or NULL, for those at `first_key` in its records
    int first_key, key_count;

    double clock;       // s for which it has played
    double playback;    // how fast that clock runs; 1 except on a client that is catching up
    double phase, turn; // the clock, summed at its speed and at its spin speed
    tb_transform home, expected;
} tb_drive;

typedef struct {
    double enabled, position_tension, rotation_tension; // 1/s^2

    tb_transform goal,
        last_goal;          // where the body would be without it, at the end of this step and of the last
    tb_vec3 velocity, spin; // of the body's frame
    tb_vec3 goal_velocity, goal_spin;
} tb_smoothing;

extern const tb_behavior_kind TB_DRIVE_KIND, TB_SMOOTHING_KIND;

// Gives a kinematic body, by its number in the model, the motion that brings its frame there in this step.
void tb_head_for(const tb_actor *self, int body, tb_transform frame);

// The seconds of its clock after which a drive repeats; infinite if it does not.
double tb_drive_period(const tb_model *model, const tb_drive *drive);

// Takes a body with a drive on along its path at once, or back, by seconds of its clock.
void tb_skip_drive(const tb_actor *self, int body, double seconds);

#endif
