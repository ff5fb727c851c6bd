// A drive's keyframes, from a table or from a model's animation.
#ifndef TB_IO_BEHAVIOR_KEYFRAMES_H
#define TB_IO_BEHAVIOR_KEYFRAMES_H

#include "io/model/animation_file.h"
#include "io/scene/scene.h"

// They live in the scene's arena. There are none after an error. `clip` and `node` may be NULL.
tb_keyframes tb_read_keyframes(tb_scene *scene, const tb_node *file, const tb_node *clip, const tb_node *node,
                               tb_problems *problems);

#endif
