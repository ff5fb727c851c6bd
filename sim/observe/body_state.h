// A body's state as scenes and results speak of it.
#ifndef TB_SIM_OBSERVE_BODY_STATE_H
#define TB_SIM_OBSERVE_BODY_STATE_H

#include "sim/batch.h"

typedef struct {
    tb_transform frame; // the body's own
    tb_vec3 center;     // of mass
    tb_vec3 velocity;   // of the centre of mass
    tb_vec3 spin;
    tb_vec3 contact_force; // N: the mean over the latest step, if the ledger is kept
} tb_body_state;

// NaN throughout.
tb_body_state tb_no_body_state(void);

// `body` is numbered as in the model. Everything is NaN for one that the world lacks.
tb_body_state tb_read_body(const tb_batch *batch, int world, int body);

// A body's own frame, from its principal frame in the world and in the body.
tb_transform tb_own_frame(tb_transform centered, const tb_transform *principal);

// Parts of the state of a body that is present, whose place in the batch is `index`.
static inline tb_transform tb_read_frame(const tb_batch *batch, const tb_body *body, int index) {
    const tb_transform *principal = &body->principal;
    tb_transform centered = {batch->position[index], tb_to_quat(batch->pose[index].rotation)};
    if (body->type == TB_STATIC)
        return body->start;
    return principal->rotation.w != 1 || tb_dot(principal->position, principal->position) > 0
               ? tb_own_frame(centered, principal)
               : centered;
}

static inline tb_vec3 tb_read_contact_force(const tb_batch *batch, const tb_model *model, const tb_body *body,
                                            int index) {
    return tb_scale(batch->contact_impulse[index],
                    model->settings.rate * tb_settings_of(model, body)->slow_time);
}

// The velocity of the body's matter at a point.
static inline tb_vec3 tb_velocity_at(const tb_body_state *state, tb_vec3 point) {
    return tb_add(state->velocity, tb_cross(state->spin, tb_subtract(point, state->center)));
}

// One of the model's shapes, as it is now if it deforms.
static inline tb_shape tb_read_shape(const tb_batch *batch, int world, const tb_shape *shape) {
    tb_shape now = *shape;
    now.time = tb_substep_time(batch, &batch->worlds[world]);
    return now;
}

#endif
