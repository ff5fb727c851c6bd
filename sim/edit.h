// Changes to a running world, between its steps. Only a world with behaviours can take them.
//
// Bodies are numbered as in the batch. Each change wakes what it disturbs and books its energy in the ledger.
#ifndef TB_SIM_EDIT_H
#define TB_SIM_EDIT_H

#include "sim/batch.h"

// The body as its world's own model has it.
static inline tb_body *tb_own_body(const tb_batch *batch, int body) {
    return &batch->worlds[batch->links[body].world].own->bodies.items[body % batch->body_stride];
}

// The velocity is that of the centre of mass. Locks hold, and a static body stays still.
void tb_set_motion(tb_batch *batch, int body, tb_vec3 velocity, tb_vec3 spin, tb_account account);

// On a dynamic body. The angular impulse is about its centre of mass. Locks bear their part.
void tb_apply_impulse(tb_batch *batch, int body, tb_vec3 impulse, tb_vec3 angular_impulse);

// Moves the body's own frame a short way, so that its contacts still hold. Its velocity is kept.
void tb_nudge_body(tb_batch *batch, int body, tb_transform frame, tb_account account);

// Moves it any way, along with its descendants. Sensors on the way see nothing.
void tb_teleport_body(tb_batch *batch, int body, tb_transform frame);

// Any change to a body or its shapes in the model goes between these two. Its pose and motion are kept.
void tb_open_body(tb_batch *batch, int body);
void tb_close_body(tb_batch *batch, int body);

// The same around a change to the settings of a world, which all its bodies take in.
void tb_open_world(tb_batch *batch, int world);
void tb_close_world(tb_batch *batch, int world);

// And around changes to its joints, by sim/joint/edit.h or in the model.
void tb_open_joint_edit(tb_batch *batch, int world);
void tb_close_joint_edit(tb_batch *batch, int world);

// Changes a body's type. A body without mass cannot become dynamic, and is left alone.
void tb_set_type(tb_batch *batch, int body, tb_body_type type);

// Each takes the body's descendants along. One that is spawned starts as the scene has it, but at `frame`.
void tb_spawn_body(tb_batch *batch, int body, tb_transform frame);
void tb_remove_body(tb_batch *batch, int body);

// Takes away the joints that a body has gained during the run.
void tb_unstick(tb_batch *batch, int body);

// After a change to what can collide, or to materials. It wakes nothing.
void tb_refresh_pairs(tb_batch *batch, int world);

// Wakes the sleepers whose bounds meet a body's.
void tb_wake_around(tb_batch *batch, int body);

#endif
