// Actions: a trigger, and a deed that is done each time it fires.
#ifndef TB_SIM_ACTION_ACTION_H
#define TB_SIM_ACTION_ACTION_H

#include "sim/action/setting.h"

typedef enum {
    TB_SET,
    TB_IMPULSE,
    TB_FORCE,
    TB_TELEPORT,
    TB_SPAWN,
    TB_REMOVE,
    TB_SAVE,
    TB_RESET,
    TB_EXPLODE,
    TB_GRAB,
    TB_RELEASE,
    TB_LAUNCH,
    TB_DAMAGE,
    TB_JUMP,
    TB_REANCHOR,
    TB_DETACH,
    TB_STOP,
    TB_DEED_TYPES
} tb_deed_type;

// NaN is a setting that was not given.
typedef struct {
    int type;                  // tb_deed_type
    int body, affects, region; // filters
    int frame, by;
    tb_body_range joints;
    tb_setting setting;
    tb_value value;
    tb_vec3 point, torque, position, velocity, spin, direction;
    tb_quat rotation;
    tb_aim center;
    double duration, max, amount, thrown, simulate;
    double range, strength, critical_mass, angular_scale, occlusion;
    int falloff, pulled;
} tb_deed;

typedef struct {
    int kind;        // of event, or -1
    int body, other; // filters
} tb_event_trigger;

typedef struct {
    double enabled, at, every, until, when, delay, once;
    tb_event_trigger upon;
    tb_deed deed;

    double firings, spawned;
    bool was_true;
} tb_action;

extern const tb_behavior_kind TB_ACTION_KIND;

// Exerts the forces that deeds have begun. A scene in which any can has one; its record is `enabled` alone.
extern const tb_behavior_kind TB_THRUSTS_KIND;

// `spawned` counts the bodies that this deed has made. Returns the latest of those, or -1.
int tb_do_deed(const tb_actor *self, const tb_deed *deed, double *spawned);

void tb_explode(const tb_actor *self, const tb_deed *deed);

// Whether a filter accepts a body, and none of its ancestors.
bool tb_is_topmost(const tb_model *model, int filter, int body);

// Where the scene puts a body: on its parent as that lies now, if it has one.
tb_transform tb_usual_place(const tb_actor *self, int body);

// Where a body is; or if it is absent, where it last was.
tb_transform tb_latest_frame(const tb_actor *self, int body);

// The frame in which a deed's vectors and points are given.
tb_transform tb_deed_frame(const tb_actor *self, const tb_deed *deed);

#endif
