#include "io/behavior/action.h"

#include "io/behavior/setting.h"
#include "io/scene/path.h"
#include "sim/trait/traits.h"

static void check_trigger(tb_compilation *c, const tb_form *form) {
    const tb_node *node = form->node;
    bool timed = tb_lookup(node, "at") || tb_lookup(node, "every");
    if (timed + !!tb_lookup(node, "when") + !!tb_lookup(node, "upon") != 1)
        tb_error(c->context.problems, node->where, "%s: give one trigger: 'at', 'when' or 'upon'",
                 form->path);
}

static void check_blast(tb_compilation *c, const tb_form *form) {
    static const char *const SPHERICAL[] = {"center", "range", "falloff", "occlusion"};
    bool directed = tb_lookup(form->node, "direction");
    for (int i = 0; directed && i < TB_COUNT(SPHERICAL); i++)
        if (tb_lookup(form->node, SPHERICAL[i]))
            tb_error(c->context.problems, form->node->where, "%s: a blast with a 'direction' has no '%s'",
                     form->path, SPHERICAL[i]);
    const tb_node *falloff = tb_resolve(&c->context, tb_lookup(form->node, "falloff"));
    if (!directed && falloff && tb_equal(falloff->text, "linear") && !tb_lookup(form->node, "range"))
        tb_error(c->context.problems, falloff->where, "%s: a linear falloff needs a 'range'", form->path);
    if (!tb_lookup(form->node, directed ? "region" : "center"))
        tb_error(c->context.problems, form->node->where,
                 "%s: give a 'center', or a 'region' and a 'direction'", form->path);
}

static void compile(tb_compilation *c, tb_behavior_template *own) {
    tb_action *action = own->form.prototype;
    const tb_node *node = own->form.node,
                  *event = tb_lookup(tb_resolve(&c->context, tb_lookup(node, "upon")), "event");
    const tb_names *kinds = &c->scope.scene->event_kinds;
    tb_deed_type type = action->deed.type;
    check_trigger(c, &own->form);
    action->upon.kind =
        event ? tb_compile_word(c, event, tb_join_path(c->context.arena, own->form.path, "upon.event"),
                                kinds->list.items, kinds->list.count)
              : -1;
    if (type == TB_EXPLODE)
        check_blast(c, &own->form);
    if ((type == TB_IMPULSE || type == TB_FORCE) && !tb_lookup(node, "value") && !tb_lookup(node, "torque"))
        tb_error(c->context.problems, node->where, "%s: give a 'value' or a 'torque'", own->form.path);
    if (type == TB_TELEPORT && !tb_lookup(node, "position") && !tb_lookup(node, "rotation"))
        tb_error(c->context.problems, node->where, "%s: give a 'position' or a 'rotation'", own->form.path);
    c->scope.owner->deeds |= 1U << type;
}

// What `value` takes depends on the deed, so each action has a section of its own.
tb_behavior_template *tb_compile_action(tb_compilation *c, const tb_node *node, const char *path) {
    node = tb_resolve(&c->context, node);
    const tb_node *deed = tb_resolve(&c->context, tb_lookup(node, "do")),
                  *target = tb_resolve(&c->context, tb_lookup(node, "path"));
    tb_section section = TB_ACTION_SECTION;
    tb_key *keys = tb_arena_copy(c->context.arena, section.keys, (size_t)section.key_count, sizeof *keys),
           *value = keys + (tb_find_key(&section, "value") - section.keys);
    section.keys = keys;
    const tb_setting_template *setting = NULL;
    int errors = c->context.problems->errors;
    if (deed && tb_equal(deed->text, "set") && target && target->kind == TB_SCALAR) {
        setting =
            tb_compile_setting(c, target, tb_resolve(&c->context, tb_lookup(node, "value")), path, value);
    } else if (deed && !tb_equal(deed->text, "set")) {
        value->type = TB_KEY_VECTOR;
        value->offset = offsetof(tb_deed, value) + offsetof(tb_action, deed);
        value->unit = tb_equal(deed->text, "force") ? "N" : "N*s";
    }
    tb_behavior_template *own = tb_compile_behavior(c, &TB_ACTION_FORMAT, &section, node, path, path);
    own->detail = setting;
    own->form.broken |= c->context.problems->errors > errors;
    return own;
}

// Whether a key holds a map of other keys, rather than one value that may be written as a map.
static bool has_parts(const tb_key *key) {
    return key && key->section && !key->live.holder && key->type != TB_KEY_FILTER &&
           key->type != TB_KEY_ROTATION;
}

void tb_add_action(tb_compilation *c, const tb_node *node, const char *path) {
    tb_arena *arena = c->context.arena;
    node = tb_resolve(&c->context, node);
    const tb_node *target = tb_resolve(&c->context, tb_lookup(node, "path")),
                  *value = tb_resolve(&c->context, tb_lookup(node, "value"));
    tb_path_info info = {.valid = true};
    if (target && target->kind == TB_SCALAR && value && value->kind == TB_MAP && value->children.count)
        info = tb_inspect_path(arena, c->scope.owner->top.node, target->text, target->where,
                               c->context.problems);
    if (!info.valid)
        return;
    if (!has_parts(info.key)) {
        TB_ARENA_PUSH(arena, c->scope.owner->behaviors, tb_compile_action(c, node, path));
        return;
    }
    TB_EACH_CHILD (part, value) {
        tb_node *own = tb_clone(arena, node);
        tb_put(arena, own, "path",
               tb_new_scalar(arena, tb_join_path(arena, target->text, part->key->text), part->key->where));
        tb_put(arena, own, "value", tb_clone(arena, part));
        tb_add_action(c, own, path);
    }
}

static void fill(tb_making *m) {
    tb_action_spec *spec = m->record;
    tb_action *action = &spec->action;
    action->deed.rotation = (tb_quat){NAN, NAN, NAN, NAN};
    if (tb_lookup(m->from->form.node, "rotation"))
        tb_build_rotation(m->builder, &m->from->form, &spec->rotation, &action->deed.rotation);
    if (action->every > 0)
        action->at = tb_given_or(action->at, 0);
    if (m->from->detail)
        tb_build_setting(m, m->from->detail, spec);
}

static bool accepts_any(const tb_model *model, int filter, const tb_behavior_kind *kind) {
    for (int i = 0; i < model->bodies.count; i++)
        if (model->bodies.items[i].made && tb_accepts_body(model, filter, i) &&
            (kind ? tb_find_trait(model, i, kind) != NULL : model->bodies.items[i].mass > 0))
            return true;
    return false;
}

static bool is_silent(const tb_model *model, int filter, int body) {
    return model->bodies.items[body].made && !model->bodies.items[body].contact_events &&
           tb_accepts_body(model, filter, body);
}

// An action that waits for a contact makes its bodies report theirs, unless the other side does. One that
// names no bodies is content with any that report already.
static void ask_for_contacts(tb_model *model, const tb_event_trigger *upon) {
    if (upon->kind != TB_EVENT_CONTACT_BEGIN && upon->kind != TB_EVENT_CONTACT_END)
        return;
    bool named = upon->body != TB_EVERYTHING, any_reports = false, others_report = true;
    int own = named ? upon->body : upon->other, other = named ? upon->other : upon->body;
    for (int i = 0; i < model->bodies.count; i++) {
        any_reports |= model->bodies.items[i].contact_events;
        others_report &= !is_silent(model, other, i);
    }
    if (others_report || (own == TB_EVERYTHING && any_reports))
        return;
    for (int i = 0; i < model->bodies.count; i++)
        model->bodies.items[i].contact_events |= is_silent(model, own, i);
}

static void finish(const tb_making *m) {
    const tb_action *action = m->record;
    const tb_deed *deed = &action->deed;
    tb_deed_type type = deed->type;
    ask_for_contacts(m->model, &action->upon);
    if (type == TB_SET)
        tb_check_setting(m, deed);
    if (type == TB_EXPLODE && tb_is_zero(m, "direction", deed->direction))
        tb_refuse_key(m, "direction", "the direction cannot be zero");
    if (type == TB_JUMP && !accepts_any(m->model, deed->body, &TB_CHARACTER_KIND))
        tb_refuse_key(m, "body", "only a body with 'character' can jump");
    if ((type == TB_GRAB || type == TB_LAUNCH) && !accepts_any(m->model, deed->body, NULL))
        tb_refuse_key(m, "body", "this needs a body that can be dynamic");
    if (type == TB_GRAB && m->model->bodies.items[deed->by].type == TB_DYNAMIC)
        tb_refuse_key(m, "by", "a hand cannot be dynamic; give it 'type: kinematic'");
    if (type == TB_TELEPORT || type == TB_SPAWN || type == TB_REMOVE || type == TB_GRAB || type == TB_LAUNCH)
        tb_mark_movable(m, deed->body);
}

const tb_behavior_format TB_ACTION_FORMAT = {
    &TB_ACTION_SECTION, &TB_ACTION_KIND, sizeof(tb_action), compile, fill, finish};
