#include "io/scene/verification.h"

void tb_check_verification(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_VERIFY_SECTION, node, "verify");
}
