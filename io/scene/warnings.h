// Warnings about scenes that are valid, but are probably not what was meant.
#ifndef TB_IO_SCENE_WARNINGS_H
#define TB_IO_SCENE_WARNINGS_H

#include "io/scene/scene.h"

// It looks at a few of the variants, and gives each kind of warning once.
void tb_warn_of_mistakes(const tb_scene *scene, tb_problems *problems);

#endif
