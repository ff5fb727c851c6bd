// Reads `verify`.
#ifndef TB_IO_SCENE_VERIFICATION_H
#define TB_IO_SCENE_VERIFICATION_H

#include "io/scene/scene.h"

// The last step of loading a scene. `node` may be NULL.
void tb_check_verification(tb_scene *scene, const tb_node *node, tb_problems *problems);

// Whether the scene's baseline is compared by tolerances, and not by bits.
bool tb_has_tolerances(const tb_scene *scene);

// Finds the tolerance of a metric or an overall figure. Returns false if it has none.
bool tb_find_tolerance(const tb_scene *scene, const char *name, tb_tolerance_spec *tolerance);

#endif
