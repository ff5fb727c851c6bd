// Changes to a world's joints between steps. `model` is that world's own, and bodies and joints are numbered
// as in it.
//
// These keep the model's `present`, `jointed` and `joined` right, and wake the bodies that they affect. The
// caller finds the world's pairs anew afterwards, since its bodies may start or cease to collide, and books
// any change in its total energy.
#ifndef TB_SIM_JOINT_EDIT_H
#define TB_SIM_JOINT_EDIT_H

#include "sim/batch.h"

// A joint with no limit, motor, spring, friction or breaking load, whose axis is x.
tb_joint tb_plain_joint(tb_joint_type type, int a, int b, tb_vec3 anchor);

// Joins two bodies of the world as they lie now, and returns the joint's number. Its anchors and axis are in
// the world at this moment. A distance joint takes its length from `low`, `high` and `rest`.
int tb_add_joint(tb_batch *batch, int world, tb_model *model, tb_joint joint);

// A joint of the scene is left broken, so that it can be mended. An added one is gone, and its number is
// reused.
void tb_remove_joint(tb_batch *batch, int world, tb_model *model, int index);

// Mends a joint, and makes the present pose of its bodies its rest pose. The anchor stays where it is on a. A
// distance joint keeps both anchors, and its rod, rope or spring takes their distance as its length.
void tb_reanchor_joint(tb_batch *batch, int world, tb_model *model, int index);

// Counts a hinge's turns from this angle, which must be within half a turn of where its bodies lie.
void tb_wind_hinge(tb_batch *batch, int world, int index, double angle);

// Follows a change to joints' settings, or to whether a body is present, its type, its mass or a static one's
// place. Joints of an absent body, or with no dynamic one, lie dormant until that changes. Only the bodies of
// joints that come or go are woken, and a new `goal` needs tb_steer_joint.
void tb_refresh_joints(tb_batch *batch, int world, tb_model *model);

// Shuts those of a body's joints that are more than `tolerance` metres apart, by shifting what lies on either
// side. The pairs need not be found anew.
void tb_project_joints(tb_batch *batch, int world, int body, double tolerance);

#endif
