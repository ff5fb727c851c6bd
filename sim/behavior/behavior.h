// What a behaviour is to the engine. A trait, a field, an action and a script are each a kind: a record of
// settings and state, and a few hooks. The step calls the hooks and knows nothing else of them.
//
// A record is plain data in its world's own model, so checkpoints hold it. It begins with a double,
// `enabled`. Its settings are filled straight from the scene's keys, so true and false are doubles too. Every
// hook but `push` and `strike` runs between steps, and may use sim/edit.h.
#ifndef TB_SIM_BEHAVIOR_BEHAVIOR_H
#define TB_SIM_BEHAVIOR_BEHAVIOR_H

#include "sim/observe/body_state.h"

// One behaviour of one world, as its hooks see it. The model numbers its bodies from 0, as records, filters
// and the log do; the batch numbers them from `first`.
typedef struct {
    tb_batch *batch;
    tb_model *model;
    int world, first;
    int body;     // in the model: whose trait it is, or -1
    uint64_t key; // for random draws: its own, and from the variant's seed
    void *record;
} tb_actor;

// One body of an impact, at its moment, in world axes.
typedef struct {
    int body;          // in the model
    tb_transform pose; // of its principal frame
    tb_vec3 velocity_before, spin_before;
    tb_vec3 velocity, spin; // after. A hook may change those of a dynamic body, and the ledger follows.
} tb_struck_body;

typedef struct {
    tb_struck_body *own, *other; // the trait's body, and what it met
    int own_shape, other_shape;  // in the model
    tb_vec3 point, normal;       // the normal is from `own` to `other`
    double time;                 // s on the scene's clock
} tb_strike_view;

// Bytes that a checkpoint is writing or reading.
typedef struct tb_checkpoint_cursor tb_checkpoint_cursor;

// A field of water or air has no `push`: the step finds its loads on lanes. See sim/field/fluids.h.
typedef enum { TB_NO_FLUID, TB_WATER, TB_AIR } tb_fluid;

// Any hook may be NULL. They run only while it is enabled, and those of a trait while its body is present.
typedef struct tb_behavior_kind {
    tb_watch needs;
    tb_fluid fluid;
    void (*start)(const tb_actor *self);   // once, before the first step, in any case
    void (*enter)(const tb_actor *self);   // when its body appears, even if it is not enabled
    void (*act)(const tb_actor *self);     // at the start of every step
    void (*prepare)(const tb_actor *self); // after all have acted, in a step that has physics
    void (*follow)(const tb_actor *self);  // after that, when kinematic bodies have their velocities
    void (*push)(const tb_actor *self);    // in each substep; see loads.h
    void (*strike)(const tb_actor *self, const tb_strike_view *strike); // within each impact of its body
    void (*correct)(const tb_actor *self); // after a step's physics, before sleep and sensors
    // At the end of a step: each logged impact once it is whole, and each event. A trait hears of its body's.
    void (*on_impact)(const tb_actor *self, const tb_impact *impact);
    void (*on_event)(const tb_actor *self, const tb_event *event);
    void (*react)(const tb_actor *self); // last in every step

    // For state that lies outside the record. `restore` finds the record as it was saved.
    void (*release)(void *record);
    void (*save)(const tb_actor *self, tb_checkpoint_cursor *cursor);
    void (*restore)(const tb_actor *self, tb_checkpoint_cursor *cursor);
} tb_behavior_kind;

static inline tb_actor tb_actor_for(tb_batch *batch, int world, const tb_behavior *behavior) {
    tb_model *model = batch->worlds[world].own;
    return (tb_actor){batch,
                      model,
                      world,
                      world * batch->body_stride,
                      behavior->body,
                      model->seed + behavior->name + (uint64_t)behavior->body,
                      model->records.items + behavior->record};
}

// A body's trait of one kind, or NULL.
static inline const tb_behavior *tb_find_trait(const tb_model *model, int body,
                                               const tb_behavior_kind *kind) {
    const tb_body *owner = &model->bodies.items[body];
    for (int i = owner->first_trait; i < owner->first_trait + owner->trait_count; i++)
        if (model->behaviors.items[i].kind == kind)
            return &model->behaviors.items[i];
    return NULL;
}

// That trait's record, or NULL if it has none that is enabled.
static inline void *tb_trait_of(const tb_model *model, int body, const tb_behavior_kind *kind) {
    const tb_behavior *trait = tb_find_trait(model, body, kind);
    return trait && model->records.items[trait->record] != 0 ? model->records.items + trait->record : NULL;
}

// The scene's clock at the start of the step or substep, in s.
static inline double tb_time_of(const tb_actor *self) {
    return tb_substep_time(self->batch, &self->batch->worlds[self->world]);
}

// Seconds of physics in one step of a body, by its number in the model.
static inline double tb_step_of(const tb_actor *self, int body) {
    return 1 / (self->model->settings.rate *
                tb_settings_of(self->model, &self->model->bodies.items[body])->slow_time);
}

// These too take numbers in the model.
static inline tb_body *tb_body_of(const tb_actor *self, int body) {
    return &self->model->bodies.items[body];
}
static inline tb_body_state tb_state_of(const tb_actor *self, int body) {
    return tb_read_body(self->batch, self->world, body);
}
static inline tb_activity tb_activity_of(const tb_actor *self, int body) {
    return self->batch->links[self->first + body].activity;
}

// Logs an event now. The caller may fill in more, until the next is logged.
static inline tb_event *tb_announce(const tb_actor *self, int kind, int body, int other) {
    tb_event *event = tb_log_event(self->batch, kind, self->first + body);
    event->other = other;
    return event;
}

// What a key gives that takes a vector or a body.
typedef struct {
    tb_vec3 vector;
    int body; // TB_NO_BODY for the vector
} tb_aim;
enum { TB_NO_BODY = -1, TB_OWN_VELOCITY = -2 };

#endif
