#include "io/scene/verification.h"

#include "io/scene/constants.h"
#include "io/scene/path.h"

#include <string.h>

static const tb_node *tolerances_of(const tb_scene *scene) {
    const tb_node *node = tb_lookup(tb_lookup(scene->document, "verify"), "tolerance");
    return node && node->kind == TB_MAP ? node : NULL;
}

// A repeated metric's own name stands for all its copies.
static bool is_copy_of(const tb_scene *scene, const char *name, const char *stem) {
    size_t length = 0;
    return tb_copy_number(name, &length) >= 0 && strlen(stem) == length && tb_starts_with(name, stem) &&
           tb_lookup(tb_lookup(tb_lookup(scene->document, "metrics"), stem), "repeat");
}

static void check_name(const tb_scene *scene, const tb_node *key, tb_problems *problems) {
    const tb_measures *measures = &scene->measures;
    if (tb_find_name(&measures->metric_names, key->text) >= 0 ||
        tb_find_name(&measures->overall_names, key->text) >= 0 ||
        tb_lookup(tb_lookup(scene->document, "metrics"), key->text))
        return;
    tb_suggestion suggestion = {.typed = key->text};
    tb_consider_all(&suggestion, &measures->metric_names);
    tb_consider_all(&suggestion, &measures->overall_names);
    tb_error(problems, key->where, "verify.tolerance: there is no metric '%s'%s", key->text,
             tb_advice(&suggestion));
}

void tb_check_verification(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    tb_constant_scope *constants = tb_make_constant_scope(&scene->arena, scene->document, problems);
    tb_compile_form(&constants->context, &TB_VERIFY_SECTION, node, "verify");
    TB_EACH_CHILD (entry, tolerances_of(scene)) {
        check_name(scene, entry->key, problems);
        tb_compile_form(&constants->context, &TB_TOLERANCE_SECTION, entry,
                        tb_join_path(&scene->arena, "verify.tolerance", entry->key->text));
    }
    tb_refuse_swept_constants(constants, &scene->sweep);
}

bool tb_has_tolerances(const tb_scene *scene) {
    return tb_child_at(tolerances_of(scene), 0);
}

bool tb_find_tolerance(const tb_scene *scene, const char *name, tb_tolerance_spec *tolerance) {
    const tb_node *found = tb_lookup(tolerances_of(scene), name);
    TB_EACH_CHILD (entry, tolerances_of(scene))
        found = !found && is_copy_of(scene, name, entry->key->text) ? entry : found;
    if (!found)
        return false;
    tb_problems none = {0}; // the scene has been checked
    tb_form form = tb_compile_form(&tb_make_constant_scope(&none.arena, scene->document, &none)->context,
                                   &TB_TOLERANCE_SECTION, found, name);
    *tolerance = *(const tb_tolerance_spec *)form.prototype;
    tb_problems_free(&none);
    return true;
}
