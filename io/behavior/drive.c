#include "io/behavior/behavior.h"
#include "io/behavior/keyframes.h"
#include "io/schema/trait.h"

static const tb_node *given(tb_compilation *c, const tb_behavior_template *own, const char *key) {
    const tb_node *node = tb_resolve(&c->context, tb_lookup(own->form.node, key));
    return node && !tb_is_null(node) ? node : NULL;
}

// The template's detail is a form for each of its `keys`.
static void compile(tb_compilation *c, tb_behavior_template *own) {
    tb_drive *drive = own->form.prototype;
    const tb_node *keys = given(c, own, "keys"), *file = given(c, own, "file"), *clip = given(c, own, "clip"),
                  *node = given(c, own, "node");
    if (drive->type != TB_KEYFRAMES)
        return;
    if (!tb_item_count(keys) == !file || (keys && (clip || node))) {
        tb_error(c->context.problems, own->form.node->where,
                 "%s: give either 'keys', or a 'file' with any 'clip' and 'node'", own->form.path);
    } else if (file) {
        tb_keyframes read = tb_read_keyframes(c->scope.scene, file, clip, node, c->context.problems);
        drive->shared_keys = read.items;
        drive->key_count = read.count;
    } else {
        tb_form *forms = tb_arena_take(c->context.arena, (size_t)keys->children.count, sizeof *forms);
        for (int i = 0; i < keys->children.count; i++) {
            forms[i] = tb_compile_form(&c->context, &TB_KEYFRAME_SECTION, keys->children.items[i],
                                       tb_format(c->context.arena, "%s.keys.%d", own->form.path, i));
            own->form.broken |= forms[i].broken;
        }
        drive->key_count = keys->children.count;
        own->detail = forms;
    }
}

static void fill(tb_making *m) {
    tb_drive *drive = m->record;
    const tb_form *forms = m->from->detail;
    double latest = -1;
    drive->first_key = m->model->records.count;
    for (int i = 0; forms && i < drive->key_count; i++) {
        tb_keyframe_spec spec;
        tb_quat rotation;
        if (!tb_fill(m->builder, &forms[i], &spec) ||
            !tb_build_rotation(m->builder, &forms[i], &spec.rotation, &rotation))
            return;
        if (spec.time <= latest)
            tb_refuse(m->builder, &forms[i], "time", "each key must be later than the one before");
        latest = spec.time;
        tb_add_record(m->model, &(tb_keyframe){spec.time, {spec.position, rotation}}, sizeof(tb_keyframe));
    }
    if (tb_length(drive->axis) == 0 && drive->amplitude != 0)
        tb_refuse_key(m, "axis", "the axis cannot be zero");
    if (tb_length(drive->spin_axis) == 0 && drive->spin_speed != 0)
        tb_refuse_key(m, "spin_axis", "the axis cannot be zero");
}

const tb_behavior_format TB_DRIVE_FORMAT = {&TB_DRIVE_SECTION, &TB_DRIVE_KIND, sizeof(tb_drive),
                                            compile,           fill,           tb_check_steerable};
