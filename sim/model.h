// One variant's world as constant data, in SI units. Whoever builds a model owns its arrays.
#ifndef TB_SIM_MODEL_H
#define TB_SIM_MODEL_H

#include "sim/base/memory.h"
#include "sim/base/vector.h"
#include "sim/shape/shape.h"

typedef enum { TB_PRODUCT, TB_MINIMUM, TB_MAXIMUM, TB_AVERAGE, TB_GEOMETRIC_MEAN } tb_combine;

typedef struct {
    double friction;
    double restitution;        // NaN where the scene gives none
    double static_restitution; // replaces restitution on bodies that are not dynamic; NaN for none
    double density;            // kg/m^3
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

// The engine moves a body's principal frame: its centre of mass, and the axes in which its inertia is
// diagonal. Scenes and results speak of the body's own frame.
typedef struct {
    bool present; // false for a body that only other variants have
    bool collides;
    bool continuous; // whether its contacts look ahead along its motion
    tb_body_type type;
    tb_transform start;              // of the body's own frame
    tb_transform principal;          // the principal frame, in the body's own
    tb_vec3 velocity;                // m/s, of the centre of mass
    tb_vec3 spin;                    // rad/s, in world axes
    double mass;                     // kg
    tb_vec3 inertia;                 // kg m^2, about the principal axes
    tb_vec3 gravity;                 // m/s^2
    double damping, angular_damping; // 1/s
    int first_shape, shape_count;
} tb_body;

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
} tb_settings;

typedef struct {
    tb_settings settings;
    long steps;
    TB_ARRAY(tb_body) bodies;
    TB_ARRAY(tb_shape) shapes; // in the order of their bodies
    TB_ARRAY(tb_material) materials;
    TB_ARRAY(tb_material_pair) material_pairs;
} tb_model;

void tb_model_free(tb_model *model);

// Whether two shapes, by index, would push each other.
bool tb_can_collide(const tb_model *model, int shape_a, int shape_b);

// The effective friction and restitution between two shapes, by index.
tb_surface tb_pair_surface(const tb_model *model, int shape_a, int shape_b);

// The unit vector against gravity, or +Y where there is none.
tb_vec3 tb_up(const tb_settings *settings);

#endif
