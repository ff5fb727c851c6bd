// Settings that can change during a run: where each lies in a model, and what must follow a change to it.
#ifndef TB_SIM_ACTION_SETTING_H
#define TB_SIM_ACTION_SETTING_H

#include "sim/behavior/behavior.h"

// The struct that holds a setting.
typedef enum {
    TB_UNCHANGING,
    TB_IN_BODY,
    TB_IN_SHAPES,       // in all of a body's
    TB_IN_OWN_MATERIAL, // in the material of a body's shapes, which then becomes theirs alone
    TB_IN_WORLD,        // tb_settings
    TB_IN_MATERIAL,
    TB_IN_JOINT,
    TB_IN_TRAIT, // the record of that name, on each of the bodies
    TB_IN_RECORD // the record of that name among the scene's own behaviours
} tb_holder;

typedef struct {
    tb_holder holder;
    tb_body_range range; // bodies, joints, a material, or a world as tb_body numbers it
    uint64_t name;
    size_t offset, size; // a size of 1 is a bool, and of 4 an int
    bool is_aim;         // its body is set along with its numbers
    double least, most;  // that its numbers may be
} tb_setting;

// NaN among the numbers leaves that one as it is.
typedef union {
    double numbers[16];
    int whole;
    tb_aim aim;
    uint64_t blocked[TB_MOST_LAYERS];
} tb_value;

// A value out of range fails the world.
void tb_change_setting(const tb_actor *self, const tb_setting *setting, const tb_value *value);

// These go through a body's smoothing if it has any. It is numbered as in the model, and NaN leaves a part
// alone.
void tb_move_body_to(const tb_actor *self, int body, tb_vec3 position, tb_quat rotation);
void tb_give_motion(const tb_actor *self, int body, tb_vec3 velocity, tb_vec3 spin);

#endif
