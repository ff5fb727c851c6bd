// Builds every variant once, to refuse invalid ones before anything runs and to find the sweep's extent.
#ifndef TB_IO_SCENE_SURVEY_H
#define TB_IO_SCENE_SURVEY_H

#include "io/scene/scene.h"

// Sets the scene's extent and its groups' sizes. Neither they nor the problems depend on `threads`.
void tb_survey(tb_scene *scene, int threads, tb_problems *problems);

#endif
