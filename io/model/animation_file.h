// One node's motion in a model's animation.
#ifndef TB_IO_MODEL_ANIMATION_FILE_H
#define TB_IO_MODEL_ANIMATION_FILE_H

#include "io/model/model_file.h"
#include "sim/trait/drive.h"

typedef TB_ARRAY(tb_keyframe) tb_keyframes;

// The poses are relative to the first, in the axes of the node's parent. There are none after an error. A
// clip or a node of NULL is the first.
tb_keyframes tb_read_animation(const tb_model_request *request, const char *clip, tb_problems *problems);

#endif
