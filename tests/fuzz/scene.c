#include "io/results/layout.h"
#include "io/scene/builder.h"
#include "tests/fuzz/harness.h"

#include <ctype.h>

// A scene may name other files, which must not lead out of the working folder.
static bool may_name_a_path(const uint8_t *bytes, size_t size) {
    for (size_t i = 1; i + 1 < size; i++)
        if (bytes[i] == '/' && !isalnum(bytes[i - 1]) && bytes[i + 1] != ' ')
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (may_name_a_path(bytes, size))
        return -1;
    tb_problems problems = {0};
    tb_scene *scene = tb_load_scene(&(tb_scene_request){.path = as_file(bytes, size)}, &problems);
    if (scene) {
        tb_layout layout = tb_plan_layout(scene, scene->sweep.variants);
        tb_builder builder = tb_make_builder(scene, NULL);
        tb_model model = {0};
        tb_build_model(&builder, scene->sweep.variants - 1, &model);
        tb_model_free(&model);
        tb_builder_free(&builder);
        tb_layout_free(&layout);
    }
    conclude(scene, &problems);
    tb_scene_free(scene);
    return 0;
}
