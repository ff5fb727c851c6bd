// The records of bodies' traits. In each, the settings come first and the state after a blank line. NaN is a
// setting that was not given. docs/behaviours.md says what they do.
#ifndef TB_SIM_TRAIT_TRAITS_H
#define TB_SIM_TRAIT_TRAITS_H

#include "sim/trait/weld.h"

typedef struct {
    double enabled, after;
    int to, no_collision; // filters

    tb_catch caught;
} tb_sticky;

typedef enum { TB_NO_FALLOFF, TB_LINEAR_FALLOFF, TB_INVERSE_FALLOFF, TB_SQUARE_FALLOFF } tb_falloff;
typedef enum { TB_NORTH, TB_SOUTH, TB_MAGNETIC } tb_pole;

typedef struct {
    double enabled, strength, range, hold;
    int falloff, pole;

    bool dozing;
    tb_vec3 felt; // N: the pull on it when it fell asleep
} tb_magnet;

typedef enum { TB_PERFECT_BOUNCE, TB_SPEED_BOUNCE, TB_NORMAL_BOUNCE, TB_AIMED_BOUNCE } tb_bounce_mode;

typedef struct {
    double enabled, min, max, friction;
    int mode;
    tb_aim target;
} tb_bounce;

typedef struct {
    double enabled, factor, projection;
} tb_stabilize;

typedef struct {
    double enabled, min_impulse, cooldown;
} tb_item_sound;

typedef struct {
    double enabled, per_impulse, min_impulse;
    int kind; // of its events
} tb_item_damage;

typedef struct {
    double enabled, start_with_physics, freeze_delay;
    int freezes;
    tb_item_sound sound;
    tb_item_damage damage;

    double quiet_until, freeze_time, free_since; // s
} tb_item;

typedef struct {
    double enabled, min_speed, stiffness;
} tb_spear_alignment;

typedef struct {
    double enabled, max_angle, min_speed, tip_length, depth;
    tb_vec3 axis;
    tb_spear_alignment align;

    bool flying;
    tb_catch caught;
} tb_spear;

typedef struct {
    double enabled, health, per_impulse, min_damage;
    int debris; // a filter
} tb_destructible;

typedef struct {
    double enabled, max_slope, step_height, jump_speed, weight;
    tb_vec3 move;

    bool jumping;
    int ground;              // the body that it stands on, or -1
    int shoved;              // the body that it pushed in the last step, or -1
    tb_transform footing;    // its frame in that body's
    tb_vec3 carried;         // m/s that it has besides its walk
    double last_leap;        // m by which its ground was teleported in the last step
    tb_vec3 expected;        // where its last move was to end
    double floor_above_foot; // m: how far above its lowest point it is held up, as on the edge of a step
} tb_character;

extern const tb_behavior_kind TB_STICKY_KIND, TB_MAGNET_KIND, TB_BOUNCE_KIND, TB_STABILIZE_KIND, TB_ITEM_KIND,
    TB_SPEAR_KIND, TB_DESTRUCTIBLE_KIND, TB_CHARACTER_KIND;

// The type of a body that nothing holds.
static inline tb_body_type tb_loose_type(const tb_model *model, int body) {
    return tb_trait_of(model, body, &TB_CHARACTER_KIND) ? TB_KINEMATIC : TB_DYNAMIC;
}

// Has a character go on from where it has been put. If it is `standing`, it looks for ground just below.
void tb_place_character(const tb_actor *any, int body, tb_vec3 carried, bool standing);

// Tells a body's item and spear that it has been let go or launched. Bodies are numbered as in the model.
void tb_free_item(const tb_actor *self, int body);
void tb_fly_spear(const tb_actor *self, int body);

// Logs the event, whose `body` takes damage of its `value`; and destroys a destructible that has no health
// left.
void tb_deal_damage(const tb_actor *self, tb_event event);

#endif
