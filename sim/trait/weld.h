// Two bodies that hold fast where they strike. They are given one motion at the impact, and a fixed joint at
// the end of its step.
#ifndef TB_SIM_TRAIT_WELD_H
#define TB_SIM_TRAIT_WELD_H

#include "sim/behavior/behavior.h"

typedef struct {
    bool pending;
    int other;
    tb_transform place; // of the trait's body, in the other's frame
    tb_vec3 point;
    double time, speed;
} tb_catch;

// Within `strike`.
tb_catch tb_catch_fast(const tb_actor *self, const tb_strike_view *strike);

// Joins the trait's body to the other in that place, and logs an event of this kind. Returns false if they
// are joined already, or either is gone.
bool tb_weld(const tb_actor *self, const tb_catch *caught, tb_event_kind kind);

// For a contact of the trait's body that pushed in the latest step, the other shape, in the model; else -1.
int tb_pressed_shape(const tb_actor *self, const tb_contact *contact);

// The velocity of a struck body's matter at a point, before the impact.
static inline tb_vec3 tb_velocity_before(const tb_struck_body *body, tb_vec3 point) {
    return tb_add(body->velocity_before,
                  tb_cross(body->spin_before, tb_subtract(point, body->pose.position)));
}

// The own frame of a struck body.
static inline tb_transform tb_struck_frame(const tb_actor *self, const tb_struck_body *body) {
    return tb_attach(body->pose,
                     tb_relative(tb_body_of(self, body->body)->principal, (tb_transform){.rotation.w = 1}));
}

#endif
