#include "io/scene/tuning.h"

void tb_check_tuning(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_TUNE_SECTION, node, "tune");
}
