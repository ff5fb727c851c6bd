// One variant's world as data, in SI units. Whoever builds a model owns its arrays. The engine changes only
// copies of its own.
#ifndef TB_SIM_MODEL_H
#define TB_SIM_MODEL_H

#include "sim/base/memory.h"
#include "sim/base/vector.h"
#include "sim/joint/joint.h"
#include "sim/shape/shape.h"

#include <stdint.h>

typedef enum { TB_PRODUCT, TB_MINIMUM, TB_MAXIMUM, TB_AVERAGE, TB_GEOMETRIC_MEAN } tb_combine;

typedef struct {
    double friction;
    double restitution;        // NaN where the scene gives none
    double static_restitution; // replaces restitution on bodies that are not dynamic; NaN for none
    double density;            // kg/m^3
    double rolling_friction, spinning_friction;
    bool is_copy; // made during the run, for one shape
} tb_material;

// What two touching shapes make together. As an override, NaN leaves that value alone.
typedef struct {
    double friction, restitution;
} tb_surface;

typedef struct {
    int a, b; // materials
    tb_surface surface;
} tb_material_pair;

typedef enum { TB_DYNAMIC, TB_STATIC, TB_KINEMATIC } tb_body_type;

// A body's triangles among the model's `wet_triangles`, which are made when it first meets water.
typedef struct {
    bool made;
    bool plain;       // it is one sphere or box in the principal frame, which needs none
    int first, count; // in floats
} tb_wet_hull;

// The engine moves a body's principal frame: its centre of mass, and the axes in which its inertia is
// diagonal. Scenes and results speak of the body's own frame.
typedef struct {
    bool made;    // false for a body that only other variants have
    bool enabled; // as the scene says of it, whatever it says of its parent
    bool present; // false for one of those, and for one that is disabled or removed
    bool asleep;  // at the start
    bool contact_events;
    bool jointed;
    bool continuous; // whether its contacts look ahead along its motion
    tb_body_type type;
    tb_transform start;     // of the body's own frame
    tb_transform principal; // the principal frame, in the body's own
    tb_vec3 velocity;       // m/s, of the centre of mass
    tb_vec3 spin;           // rad/s, in world axes
    double mass;            // kg; of a body that is not dynamic, what it would have, or 0
    tb_vec3 inertia;        // kg m^2, about the principal axes
    tb_quat mass_axes;      // the principal frame's rotation while it is dynamic
    tb_vec3 gravity;        // m/s^2: its own or else its world's, times its scale
    tb_vec3 own_gravity;    // NaN for none
    double gravity_scale;
    double damping, angular_damping; // 1/s
    double speed_limit, max_spin;    // m/s, rad/s; infinite for none
    unsigned locks;                  // a bit for each of x, y, z, rx, ry, rz
    int world;                       // 0 for the root, else 1 + its place among the model's other worlds
    int parent;                      // or -1
    bool follows;                    // it is kinematic, and keeps its place on its parent
    int overlaps;                    // the filter of what its sensors report
    int first_shape, shape_count;
    int first_trait, trait_count; // among the model's behaviours
    bool local;                   // it is not replicated
    bool shuns;                   // it passes through what the filter `shunned` accepts
    int shunned;
    int resets;         // how often it has been reset
    int last_holder;    // the hand that held it most lately, or -1
    tb_transform saved; // where a reset takes it
    int spare_for; // of a copy that is made for spawning: how many bodies back the one before it is, or 0
    tb_wet_hull hull;
} tb_body;

// Consecutive bodies: one, or all the copies of a repeated one.
typedef struct {
    int first, count;
} tb_body_range;

enum { TB_MOST_LAYERS = 64, TB_SENSOR_TYPE = TB_KINEMATIC + 1 };

// Which shapes something applies to. A body that is named brings its children with it.
typedef struct {
    uint64_t layers; // a bit for each that is accepted
    unsigned types;  // likewise for each tb_body_type, and for TB_SENSOR_TYPE
    double least_mass, most_mass;
    int first_only, only_count; // among the model's filter_ranges; a count of -1 accepts any body
    int first_skipped, skipped_count;
} tb_filter;

// In place of a filter's index.
enum { TB_EVERYTHING = -1, TB_NOTHING = -2 };

typedef enum { TB_RAY, TB_CAST, TB_OVERLAP_PROBE, TB_ARC } tb_probe_type;

// Its points and vectors are in the frame of a body, or of the world for -1.
typedef struct {
    tb_probe_type type;
    int frame, hits;
    tb_shape shape; // a point for a ray or an arc
    tb_vec3 from, to;
    int body; // whose flight an arc follows, or -1 to start from `from` at `velocity`
    tb_vec3 velocity, gravity;
    int points;
    double time_step; // s
} tb_probe;

typedef struct {
    bool enabled;
    double speed; // m/s, of a body's fastest point
    double time;  // s
} tb_sleep_settings;

typedef struct {
    tb_vec3 gravity; // m/s^2
    double rate;     // steps a second
    int substeps;
    int friction_rule, restitution_rule; // tb_combine
    tb_surface contact;                  // overrides the rules
    double restitution_threshold;        // m/s: slower collisions do not bounce
    double impact_threshold;             // m/s: slower collisions are not logged
    tb_sleep_settings sleep;
    double slow_time;                 // seconds of the scene's clock for each of physics
    int slow_step;                    // physics runs on one step in this many
    int material;                     // of the shapes that name none
    uint64_t blocked[TB_MOST_LAYERS]; // for each layer, a bit for those that it passes through
} tb_settings;

// A trait, a field, an action or a script. See behavior/behavior.h.
typedef struct {
    const struct tb_behavior_kind *kind;
    int body;      // whose trait it is, or -1
    int record;    // where its settings and state start among the model's records
    uint64_t name; // a hash of its key, such as "magnet" or "fields.water"
} tb_behavior;

// A number in a record that follows signals. Between steps, the caller writes it from one of its programs.
typedef struct {
    int program, record;
} tb_cue;

// A hand's hold on a body.
typedef struct {
    int body, hand;
    bool direct;       // the body follows exactly and collides with nothing; else it is pulled
    tb_transform grip; // the body's frame in the hand's
} tb_hold;

typedef enum {
    TB_UNDERFOOT,    // the other is a character that stands on it
    TB_LEAVING_HAND, // the other has let go of it, and they still overlap
    TB_DRAWN_OUT,    // it was stuck in the other, and a hand is pulling it out
} tb_passage_reason;

// For a time, a body does not collide with another and that one's descendants.
typedef struct {
    int body, other;
    tb_passage_reason reason;
    double deepest; // m of overlap, past which it ends; for one that is drawn out
} tb_passage;

// A firing of an action that waits for its delay.
typedef struct {
    int record;
    double time; // s
} tb_appointment;

// A steady force, for a time.
typedef struct {
    int body, frame;       // its vectors are in the axes of the body `frame`, or of the world for -1
    tb_vec3 force, torque; // N, N m
    tb_vec3 arm;           // m from the body's centre, in its principal axes
    double until;          // s
} tb_thrust;

// clang-format off
#define TB_MODEL_ARRAYS(X) \
    X(bodies) X(shapes) X(other_worlds) X(joints) X(joined) X(filters) X(filter_ranges) X(probes) \
    X(materials) X(material_pairs) X(behaviors) X(records) X(cues) X(holds) X(passages) X(agenda) \
    X(thrusts) X(wet_triangles)
// clang-format on

typedef struct tb_model {
    tb_settings settings;
    long steps;
    uint64_t seed; // for what behaviours draw at random
    TB_ARRAY(tb_body) bodies;
    TB_ARRAY(tb_shape) shapes;          // each body's lie together
    TB_ARRAY(tb_settings) other_worlds; // which share the root's rate, substeps and slow_step
    TB_ARRAY(tb_joint) joints;
    TB_ARRAY(uint64_t)
    joined; // in order, the tb_pair_of_bodies of the joints that keep theirs from colliding
    TB_ARRAY(tb_filter) filters;
    TB_ARRAY(tb_body_range) filter_ranges;
    TB_ARRAY(tb_probe) probes;
    TB_ARRAY(tb_material) materials;
    TB_ARRAY(tb_material_pair) material_pairs;
    TB_ARRAY(tb_behavior) behaviors; // the bodies' traits, and then the scene's own
    int trait_count;
    tb_doubles records; // plain structs, each padded to whole doubles
    TB_ARRAY(tb_cue) cues;
    // These fill during a run.
    TB_ARRAY(tb_hold) holds;
    TB_ARRAY(tb_passage) passages;
    TB_ARRAY(tb_appointment) agenda;
    TB_ARRAY(tb_thrust) thrusts;
    TB_ARRAY(float) wet_triangles;
} tb_model;

void tb_model_free(tb_model *model);

// Reuses the arrays of `to`.
void tb_copy_model(tb_model *to, const tb_model *from);

// Appends a record, or zeros for NULL, and returns where it starts. Earlier records may move.
int tb_add_record(tb_model *model, const void *record, size_t size);

static inline const tb_settings *tb_settings_of(const tb_model *model, const tb_body *body) {
    return body->world ? &model->other_worlds.items[body->world - 1] : &model->settings;
}

static inline uint64_t tb_pair_of_bodies(int a, int b) {
    return (uint64_t)(a < b ? a : b) << 32 | (uint64_t)(a < b ? b : a);
}

// Whether a filter, by index, accepts a shape, by index.
bool tb_accepts(const tb_model *model, int filter, int shape);

// Whether it accepts any shape of a body, or a point in its place if it has none.
bool tb_accepts_body(const tb_model *model, int filter, int body);

// Whether a body is another, or a descendant of it.
bool tb_descends_from(const tb_model *model, int body, tb_body_range ancestors);

// Whether two shapes, by index, would push each other.
bool tb_can_collide(const tb_model *model, int shape_a, int shape_b);

// The same, were one of them dynamic.
bool tb_are_solid(const tb_model *model, int shape_a, int shape_b);

// Ends a passage, if there is one. Whoever begins or ends one refreshes the world's pairs.
void tb_end_passage(tb_model *model, int body, int other, tb_passage_reason reason);

// The effective friction and restitution between two shapes, by index.
tb_surface tb_pair_surface(const tb_model *model, int shape_a, int shape_b);

// The unit vector against gravity, or +Y where there is none.
tb_vec3 tb_up(const tb_settings *settings);

#endif
