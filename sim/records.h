// The plain records that a batch's state is made of. They refer to each other by index, never by pointer.
//
// Floats come in fours, a vector and a scalar, which kernels move between records and lanes as a unit.
#ifndef TB_SIM_RECORDS_H
#define TB_SIM_RECORDS_H

#include "sim/base/vector.h"
#include "sim/collide/state.h"

#include <stdint.h>

// ---- Bodies. Each is described in its principal frame. ----

typedef struct {
    tb_float3
        shift; // m moved in this step; the position itself is a double, and takes this at the step's end
    float struck_at; // s into this substep of its latest impact; the pose is only meaningful from then on
    tb_float4 rotation;
} tb_pose;

typedef struct {
    tb_float3 velocity; // m/s
    float unused_a;
    tb_float3 spin; // rad/s, in world axes
    float unused_b;
} tb_motion;

typedef struct {
    tb_float3 inverse_inertia; // 1/(kg m^2)
    float inverse_mass;        // 1/kg
    tb_float3 half_kick;       // m/s that gravity and its load add in half a substep
    float substep;             // s
    tb_float3 inertia;         // kg m^2
    float extent;              // m from the centre to the farthest point
    float sleep_speed;         // m/s
    float kept_speed;          // the share that damping leaves over half a substep
    float kept_spin;
    float turning; // a tb_turning
} tb_constants;

// A body with unequal inertias tumbles, unless a lock holds it. See swing() in solve/motion.wide.c.
typedef enum { TB_TURNS_STEADILY, TB_TUMBLES, TB_TUMBLES_AND_SWINGS } tb_turning;

// 1 for each of the world's axes along or about which a body cannot move.
typedef struct {
    tb_float3 linear;
    float unused_a;
    tb_float3 angular;
    float unused_b;
} tb_locks;

// What one substep hands to the next.
typedef struct {
    tb_float3 compensation; // m/s that rounding has left out of the velocity (Kahan)
    float still_steps;      // for how many steps it has been slower than the sleep speed; -1 if not finite
    tb_float3 support;      // m/s that contacts added in the first half of the last substep
    float unused;
} tb_carry;

// A body with unequal inertias keeps its angular momentum as state, so that free rotation conserves it.
typedef struct {
    tb_float3 momentum; // kg m^2/s, in world axes
    float unused_a;
    tb_float3 spin; // the spin that this momentum gave; any change since then is yet to be added to it
    float unused_b;
} tb_rotor;

// The parts of a body's load, by the ledger's accounts.
typedef enum { TB_BY_FIELDS, TB_BY_ACTIONS, TB_ACCOUNTS } tb_account;

// What behaviours put on a body in this substep.
typedef struct {
    struct {
        tb_float3 acceleration; // m/s^2
        float unused_a;
        tb_float3 torque; // N m, in world axes
        float unused_b;
    } by[TB_ACCOUNTS];
    tb_float3 own_kick; // m/s that the body's gravity adds in half a substep
    float weight;       // the share of that gravity which fields have left it
    tb_float3 shift;    // its pose's, at the start of the substep
    float unused_b;
} tb_load;

// How a body lay when its contacts were last made. They serve while it stays within `room` of that.
typedef struct {
    tb_float4 rotation;
    tb_float3 drift; // m that its position has moved since
    float room;      // m; its leeway, or 0 if its contacts are to be made at the next step
    float leeway;    // m
    float lever;     // m from the centre to the farthest point of its shapes' cores
    float kick;      // m/s: the length of its half_kick then
    float unused[5];
} tb_stance;

// A body is calm for as much of a step as it moves so slowly that its contacts with other calm bodies can
// keep their geometry, and cannot be hit.
typedef struct {
    float limit;  // (m/s)^2 below which it stays calm; 0 if it is not, as in each step's first substep
    float extent; // m^2
    float unused[2];
    tb_float4 rotation; // at the step's start
} tb_calm;

// A driven body is kinematic: it moves, but nothing pushes it.
typedef enum { TB_ABSENT, TB_FIXED, TB_DRIVEN, TB_ASLEEP, TB_AWAKE } tb_activity;

// What scalar code keeps about a body.
typedef struct {
    tb_activity activity;
    int world;
    int first_shape, shape_count;
    float steps_to_rest; // that it must be still for
    bool may_sleep;
    int island;         // while asleep: the same for all that wake together
    int first_contact;  // of a list through tb_contact_links.next, or -1
    int earliest_hit;   // within a round of impacts, or -1
    long latest_impact; // the number of its newest row in the impact log, or -1
    uint64_t colours;   // that its contacts with dynamic bodies have taken
    int extra_colours;  // taken past those 64
    int fixed_colours;  // taken by its contacts with fixed and driven bodies
} tb_body_links;

// ---- Contacts ----

enum { TB_MAX_POINTS = 4 };

#define TB_EACH_POINT(i, points) _Pragma("GCC unroll 4") for (int i = 0; (i) < (points); (i)++)

// The gap of a point that a manifold lacks.
#define TB_NO_POINT 1e15F

// Anchors lie on the shapes' cores, in their bodies' principal frames.
typedef struct {
    tb_float3 anchor_a;
    float absence; // 0, or TB_NO_POINT
    tb_float3 anchor_b;
    float follows_a; // 1 where the point is a feature of a that slides over b, 0 for the reverse
} tb_contact_point;

// Two shapes whose bounds overlap. Body b is always dynamic. To the solver a fixed a is the ground: an
// immovable body that lies, unrotated, where b began the step in which the contact was made.
typedef struct {
    int shape_a, shape_b;
    int body_a, body_b; // as the solver sees them; see tw_read_heads for these four
    int world;
    int point_count; // points past this are absent, and so may be some before it
    int hits;        // impacts in the substep that `hits_substep` numbers
    uint32_t hits_substep;
    uint32_t pressed_step; // the latest step, from 1, in which it pushed; kept only along with the ledger
    bool deferred;         // it waits for collide/general.h
    int joint; // 1 + one whose bodies these are, and that keeps them from colliding until it breaks; or 0
    int hit;   // within a round of impacts, its place among the hits
    uint32_t pressed_since; // the first step of the unbroken run that ends in `pressed_step`
    int unused[3];

    tb_float3 normal; // from a to b, fixed in the world until the contact is made again
    float substep;    // s
    tb_float3 span;   // m from a's position to b's, less the drifts in their stances
    float tolerance;  // m
    float radius_a, radius_b, friction;
    float hit_speed; // m/s: a faster approach is solved as an impact
    float restitution;
    float bounce_speed;      // m/s
    float rolling, spinning; // m: the most torque for each newton of load

    // The last substep's impulses, in N s, which start the next. Friction is in the normal's frame.
    float normal_impulse[TB_MAX_POINTS];
    tb_float3 friction_impulse; // along the two tangents, then the twist over the patch's radius
    float unused_a;
    tb_float3 friction_torque; // N m s about b's centre

    // Only within a step, for a calm contact: how friction answers a slip, and where it acts.
    float friction_mass;
    tb_float3 foot_center;
    float foot_radius;

    // Sums since the ledger last collected them.
    tb_float3 impulse; // N s on b, in world axes
    float unused_c;
    float normal_work, friction_work; // J
    float drive_work;                 // J, of a kinematic body a
    float unused_tally;

    tb_float3 rolling_impulse; // N m s, in the frame of rolling_normal
    float unused_d;
    tb_float3 rolling_normal;
    float unused_e;

    tb_contact_point points[TB_MAX_POINTS];
} tb_contact;

// A contact's place in the solve. Walking a body's contacts reads only these, which are small.
typedef struct {
    int next[2]; // in the contact lists of a and of b
    int body_b;
    int slot;              // among the packed constraints
    uint32_t queued_round; // keeps it from being queued twice in a round of impacts
    uint8_t kernel;        // its queue; see tb_kernel_number
    bool touching;         // its latest manifold has points
} tb_contact_links;

#endif
