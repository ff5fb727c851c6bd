// The engine's side of behaviours: it calls their hooks. Each call returns at once if no kind has that hook.
#ifndef TB_SIM_BEHAVIOR_HOOKS_H
#define TB_SIM_BEHAVIOR_HOOKS_H

#include "sim/behavior/behavior.h"

#define TB_HOOKS(X)                                                                                          \
    X(start)                                                                                                 \
    X(enter) X(act) X(prepare) X(follow) X(push) X(strike) X(correct) X(on_impact) X(on_event) X(react)
#define TB_ENUMERATE(name) TB_HOOK_##name,
typedef enum { TB_HOOKS(TB_ENUMERATE) } tb_hook;
#undef TB_ENUMERATE

static inline bool tb_has_hook(const tb_batch *batch, tb_hook hook) {
    return batch->hooks >> hook & 1;
}

static inline bool tb_is_there(const tb_world *world, const tb_behavior *behavior) {
    return world->running && (behavior->body < 0 || world->own->bodies.items[behavior->body].present);
}

static inline bool tb_is_live(const tb_world *world, const tb_behavior *behavior) {
    return tb_is_there(world, behavior) && world->own->records.items[behavior->record] != 0;
}

// Gives a world that is being loaded its own model, if it has behaviours. `spare` is what it had, or NULL.
void tb_load_behaviors(tb_batch *batch, tb_world *world, tb_model *spare);

// Frees what a world's behaviours hold outside their records; and then the model as well.
void tb_release_records(tb_model *model);
void tb_release_behaviors(tb_world *world);

void tb_start_behaviors(tb_batch *batch);

// Calls a hook that takes only the actor, in every running world. tb_find_loads calls `push`.
void tb_run_hook(tb_batch *batch, tb_hook hook);

// Calls `enter` for the traits of a body of the batch.
void tb_tell_of_entry(tb_batch *batch, int body);

// `bodies` are the contact's a and b, and `time` is in seconds into the substep. Returns whether a hook
// changed their motion.
bool tb_tell_of_strike(tb_batch *batch, tb_contact *contact, const tb_blow *blow, tb_struck_body bodies[2]);

// At the end of a step: impacts, events, and then `react`.
void tb_tell_behaviors(tb_batch *batch);

#endif
