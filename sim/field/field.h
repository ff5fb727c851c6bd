// Fields: behaviours that act on the dynamic bodies in a region. docs/behaviours.md has their formulas.
#ifndef TB_SIM_FIELD_FIELD_H
#define TB_SIM_FIELD_FIELD_H

#include "sim/behavior/behavior.h"
#include "sim/field/bath.h"

typedef enum {
    TB_VELOCITY_FIELD,
    TB_SPEED_FIELD,
    TB_DIRECTION_FIELD,
    TB_GRAVITY_FIELD,
    TB_ORBIT_FIELD,
    TB_BUOYANCY_FIELD,
    TB_DRAG_FIELD,
    TB_ALIGN_FIELD,
    TB_CONTAINMENT_FIELD,
    TB_FIELD_TYPES
} tb_field_type;

typedef enum { TB_INSTANTLY, TB_STEADILY, TB_SMOOTHLY } tb_approach;

typedef struct {
    double enabled, strength, radius, where_placed, where_dropped;
} tb_forced_orbit;

typedef struct {
    double enabled, height, length, speed;
    tb_vec3 direction;
} tb_waves;

// The record of every type. NaN is a setting that was not given.
typedef struct {
    double enabled;
    int members;           // where a tb_member for each body starts among the model's records
    int member_count;      // of the bodies that it acts on in this step
    tb_body_range sensors; // the shapes among which those of its region lie, in this step

    int type;            // tb_field_type
    int region, affects; // filters
    int frame;
    int angular, approach;
    double max_acceleration, time_constant, min, max;
    tb_vec3 target;
    tb_aim toward, center;
    double scale, gravity, world_gravity;
    tb_forced_orbit forced;
    double density, drag, skin_friction, coefficient;
    int moving_surface;
    tb_waves waves;
    tb_vec3 wind, axis;
    double strength, damping, max_deviation;
} tb_field;

// The still surface of some water.
typedef struct {
    tb_vec3 point, normal;
} tb_surface_plane;

// The side of a region that a contained body would pass in this step.
typedef struct {
    tb_vec3 normal;  // outwards; zero for none
    double room;     // m to it, at the step's start
    double speed;    // m/s at which it moves outwards
    tb_vec3 holding; // m/s^2 that it gave the body in the latest substep
} tb_wall;

// What a field knows of one body.
typedef struct {
    int listed;    // entry i names the i-th body that it acts on
    int sensor;    // the first shape of the region that this body is in, or -1
    bool inside;   // it acts on this body
    bool seen;     // it has looked at this body since that appeared
    bool awaited;  // it has found this body absent, and not yet welcomed it
    double figure; // the radius of its orbit, or its cross-section; 0 until known
    union {
        struct {
            tb_bath bath;
            int pool; // the shape whose surface is `still`, plus 1
            tb_surface_plane still;
        };
        tb_wall wall;
    };
} tb_member;

extern const tb_behavior_kind TB_FLOW_FIELD_KIND, TB_GRAVITY_FIELD_KIND, TB_ORBIT_FIELD_KIND,
    TB_BUOYANCY_FIELD_KIND, TB_DRAG_FIELD_KIND, TB_ALIGN_FIELD_KIND, TB_CONTAINMENT_FIELD_KIND;

static inline tb_member *tb_members_of(const tb_actor *self) {
    return (tb_member *)(self->model->records.items + ((const tb_field *)self->record)->members);
}

// The sensor body of a region that a body overlaps, or -1.
int tb_region_holding(const tb_actor *self, int region, int body);

// Metres within which a body counts as being in a region.
typedef double tb_margin(const tb_actor *self, int body);

// The first of the field's sensor shapes, from `first` on, that a body is in; or -1. `margin` may be NULL.
int tb_next_sensor(const tb_actor *self, int body, int first, tb_margin *margin);

// Lists the bodies that a field acts on in this step, and wakes those that come or go.
void tb_gather_members_within(const tb_actor *self, tb_margin *margin);
void tb_gather_members(const tb_actor *self);

// Calls `push` with each that is awake, by its number in the batch.
static inline void tb_push_members(const tb_actor *self, void (*push)(const tb_actor *self, int body)) {
    const tb_member *members = tb_members_of(self);
    for (int i = 0; i < ((const tb_field *)self->record)->member_count; i++)
        if (tb_activity_of(self, members[i].listed) == TB_AWAKE)
            push(self, self->first + members[i].listed);
}

// These give, at the substep's middle and in the world, one of a field's vectors; and the point that an aim
// names, which is NaN for a body that is absent.
tb_vec3 tb_field_vector(const tb_actor *self, tb_vec3 given);
tb_vec3 tb_field_point(const tb_actor *self, tb_aim aim);

// The unit vector that an aim gives a body of the batch; zero if it gives none.
tb_vec3 tb_field_heading(const tb_actor *self, tb_aim aim, int body);

#endif
