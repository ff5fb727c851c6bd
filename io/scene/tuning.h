// Reads `tune`.
#ifndef TB_IO_SCENE_TUNING_H
#define TB_IO_SCENE_TUNING_H

#include "io/scene/scene.h"

// The last step of loading a scene. `node` may be NULL.
void tb_check_tuning(tb_scene *scene, const tb_node *node, tb_problems *problems);

#endif
