#include "io/behavior/setting.h"

#include "io/scene/path.h"
#include "sim/base/random.h"

#include <float.h>
#include <string.h>

typedef struct {
    tb_compilation *c;
    const tb_node *path;
    const char *subject; // for messages
    const char *rest;    // of the path
    tb_setting_template *found;
} walk;

// "" at the end.
static const char *next_part(walk *w) {
    size_t length = strcspn(w->rest, ".");
    const char *part = tb_arena_text(w->c->context.arena, w->rest, length);
    w->rest += length + (w->rest[length] == '.');
    return part;
}

// Reads the part of a path that says whose setting it is. Returns the section that the rest lies in, or NULL.
static const tb_section *find_owner(walk *w) {
    tb_compilation *c = w->c;
    tb_setting *setting = &w->found->setting;
    const char *top = next_part(w);
    setting->range.count = 1;
    if (tb_equal(top, "world"))
        return &TB_WORLD_SECTION;
    const tb_key *key = tb_find_key(&TB_SCENE_SECTION, top);
    const char *name = next_part(w);
    if (!key || !*name || key->fixed || (key->type != TB_KEY_NAMED && key->type != TB_KEY_LIST))
        return NULL;
    if (key->section == &TB_BODY_SECTION || key->section == &TB_JOINT_SECTION)
        w->found->owner =
            tb_compile_name(c, tb_new_scalar(c->context.arena, name, w->path->where), w->subject,
                            key->section == &TB_BODY_SECTION ? TB_BODIES : TB_JOINTS);
    setting->range.first = key->section == &TB_WORLD_SECTION
                               ? 1 + tb_find_name(&c->scope.owner->world_names, name)
                               : tb_find_name(&c->scope.owner->material_names, name);
    setting->name = tb_mix_text(0, tb_join_path(c->context.arena, top, name));
    setting->holder = TB_IN_RECORD;
    return key->section;
}

// Goes on to a key that holds a value. A path that ends at a map stands for its `enabled`.
static const tb_key *find_key(walk *w, const tb_section *section) {
    tb_setting *setting = &w->found->setting;
    const tb_key *key = section ? tb_find_key(section, *w->rest ? next_part(w) : "enabled") : NULL;
    if (!key)
        return NULL;
    if (section == &TB_BODY_SECTION && tb_trait_format(key->name)) {
        *setting = (tb_setting){.holder = TB_IN_TRAIT, .name = tb_mix_text(0, key->name)};
        return find_key(w, key->section);
    }
    if (key->section == &TB_MATERIAL_SECTION && *w->rest) {
        w->found->world = section == &TB_WORLD_SECTION ? 1 + setting->range.first : 0;
        key = find_key(w, key->section);
        setting->holder = w->found->world ? TB_IN_MATERIAL : TB_IN_OWN_MATERIAL;
        return key;
    }
    setting->offset += key->offset;
    if (key->type == TB_KEY_SECTION)
        return find_key(w, key->section);
    setting->size = key->type >= TB_KEY_CHOICE   ? sizeof(int)
                    : key->type >= TB_KEY_VECTOR ? sizeof(tb_vec3)
                                                 : sizeof(double);
    if (key->live.holder) {
        setting->holder = key->live.holder;
        setting->offset = key->live.offset;
        setting->size = key->live.form == TB_AS_INTERVAL ? 2 * sizeof(double) : key->live.size;
    }
    return tb_is_live(section, key) ? key : NULL;
}

static void fit_row(const tb_setting_template *found, tb_key *row) {
    const tb_key *key = found->key;
    tb_live_form form = key->live.form;
    if (form > TB_AS_FILTER)
        return;
    row->type = form == TB_AS_FILTER                       ? TB_KEY_FILTER
                : form == TB_AS_NUMBER || found->part >= 0 ? TB_KEY_NUMBER
                                                           : key->type;
    row->offset = row->type == TB_KEY_ROTATION ? offsetof(tb_action_spec, set_rotation)
                                               : offsetof(tb_action_spec, action.deed.value) +
                                                     sizeof(double) * (size_t)tb_max(found->part, 0);
    row->cued = row->type != TB_KEY_ROTATION;
    row->unit = key->unit;
    row->range = key->range;
    row->most = key->most;
    row->choices = key->choices;
    row->values = key->values;
    row->section = key->section;
}

static void compile_value(const walk *w, const tb_node *value, const char *action) {
    tb_compilation *c = w->c;
    tb_setting_template *found = w->found;
    const char *path = tb_join_path(c->context.arena, action, "value");
    tb_live_form form = found->key->live.form;
    if (form == TB_AS_INTERVAL)
        tb_compile_interval(c, value, path, NULL, found->ends);
    if (form == TB_AS_LAYER)
        found->constant.whole = tb_compile_layer(c, value, true, 0);
    if (form == TB_AS_LAYER_PAIRS && value->kind != TB_LIST)
        tb_error(c->context.problems, value->where, "%s: expected a list of pairs of layers", path);
    else if (form == TB_AS_LAYER_PAIRS)
        tb_compile_layer_pairs(c, value, path, found->constant.blocked);
    if (form == TB_AS_LOCKS)
        found->constant.whole = (int)tb_compile_locks(c, value, path);
    if (form == TB_AS_MATERIAL)
        found->material = tb_choose_material(c, value, action, &(bool){false});
}

const tb_setting_template *tb_compile_setting(tb_compilation *c, const tb_node *path, const tb_node *value,
                                              const char *action, tb_key *row) {
    tb_arena *arena = c->context.arena;
    walk w = {c, path, tb_join_path(arena, action, "path"), path->text,
              tb_arena_take(arena, 1, sizeof *w.found)};
    tb_setting_template *found = w.found;
    if (!tb_inspect_path(arena, c->scope.owner->top.node, path->text, path->where, c->context.problems).valid)
        return NULL;
    const tb_key *key = found->key = find_key(&w, find_owner(&w));
    if (!key || (*w.rest && key->type != TB_KEY_VECTOR && key->type != TB_KEY_AIM)) {
        tb_error(c->context.problems, path->where,
                 "%s: '%s' cannot change during a run; 'tumble help keys' marks the keys that can", w.subject,
                 path->text);
        return NULL;
    }
    found->part = !*w.rest ? -1 : *w.rest - (*w.rest >= 'x' ? 'x' : '0');
    found->setting.is_aim = key->type == TB_KEY_AIM && found->part < 0;
    found->setting.least = key->range == TB_ANY ? -DBL_MAX : key->range == TB_POSITIVE ? DBL_MIN : 0;
    found->setting.most = key->range == TB_FRACTION ? 1 : key->most > 0 ? key->most : DBL_MAX;
    fit_row(found, row);
    if (value)
        compile_value(&w, value, action);
    return found;
}

void tb_build_setting(const tb_making *m, const tb_setting_template *from, tb_action_spec *spec) {
    tb_setting *setting = &spec->action.deed.setting;
    tb_value *value = &spec->action.deed.value;
    tb_live_form form = from->key->live.form;
    *setting = from->setting;
    if (from->owner.node)
        setting->range = tb_build_range(m->builder, &from->owner);
    if (from->world)
        setting->range.first = tb_settings_of(m->model, &(tb_body){.world = from->world - 1})->material;
    for (int i = 0; from->part >= 0 && i < 3; i++)
        value->numbers[i] = i == from->part ? value->numbers[i] : NAN;
    if (form > TB_AS_FILTER)
        *value = from->constant;
    if (form == TB_AS_MATERIAL)
        value->whole = tb_build_material(m->builder, m->model, from->material, 0);
    for (int i = 0; form == TB_AS_INTERVAL && i < 2; i++)
        value->numbers[i] = tb_evaluate(m->builder, &from->ends[i]);
    if (form == TB_AS_INTERVAL && !(value->numbers[0] <= value->numbers[1]))
        tb_refuse_key(m, "value", "expected [low, high], with the lower first");
    tb_quat rotation;
    if (from->key->type == TB_KEY_ROTATION &&
        tb_build_rotation(m->builder, &m->from->form, &spec->set_rotation, &rotation))
        memcpy(value->numbers, &rotation, sizeof rotation);
}

static bool has_trait_named(const tb_model *model, const tb_body *body, uint64_t name) {
    for (int i = body->first_trait; i < body->first_trait + body->trait_count; i++)
        if (model->behaviors.items[i].name == name)
            return true;
    return false;
}

static void check_on_body(const tb_making *m, const tb_deed *deed, const tb_body *body) {
    const tb_setting *setting = &deed->setting;
    if (setting->holder == TB_IN_TRAIT && !has_trait_named(m->model, body, setting->name))
        tb_refuse_key(m, "path",
                      "the body has no such trait; to switch one on later, give it with 'enabled: false'");
    if (setting->holder == TB_IN_BODY && setting->offset == offsetof(tb_body, type) &&
        deed->value.whole == TB_DYNAMIC && !(body->mass > 0))
        tb_refuse_key(m, "value", "the body cannot become dynamic: it has a plane or a mesh, or no mass");
}

static void check_on_field(const tb_making *m, const tb_setting *setting, const tb_key *key) {
    for (int i = m->model->trait_count; key->only_for && i < m->model->behaviors.count; i++) {
        const tb_behavior *behavior = &m->model->behaviors.items[i];
        if (behavior->name == setting->name &&
            !(key->only_for >> ((const tb_field *)(m->model->records.items + behavior->record))->type & 1))
            tb_refuse_key(m, "path", "a field of that type has no such key");
    }
}

void tb_check_setting(const tb_making *m, const tb_deed *deed) {
    const tb_setting *setting = &deed->setting;
    const tb_setting_template *from = m->from->detail;
    for (int i = setting->range.first; from->owner.node && i < setting->range.first + setting->range.count;
         i++) {
        const tb_joint *joint = setting->holder == TB_IN_JOINT ? &m->model->joints.items[i] : NULL;
        if (joint && joint->exists && setting->offset == offsetof(tb_joint, goal) &&
            joint->motor != (tb_equal(from->key->name, "speed") ? TB_SPEED_MOTOR : TB_SERVO))
            tb_refuse_key(m, "path", "the joint has no such motor; give it one in the scene");
        if (!joint && m->model->bodies.items[i].made)
            check_on_body(m, deed, &m->model->bodies.items[i]);
    }
    if (from->key == tb_find_key(&TB_FIELD_SECTION, from->key->name))
        check_on_field(m, setting, from->key);
    if (setting->holder == TB_IN_BODY)
        tb_mark_range_movable(m, setting->range);
}
