#include "io/behavior/behavior.h"

#include "io/behavior/action.h"
#include "io/script/script.h"
#include "sim/action/hands.h"
#include "sim/base/random.h"

#include <stdio.h>
#include <string.h>

// ---- Compiling ----

static tb_mention compile_mention(tb_compilation *c, const tb_deferred *given) {
    tb_key_type type = given->key->type;
    if (type == TB_KEY_AIM && tb_equal(given->key->name, "toward") && tb_equal(given->node->text, "velocity"))
        return (tb_mention){0};
    if (type != TB_KEY_FILTER && type != TB_KEY_REGION)
        return (tb_mention){.name = tb_compile_name(c, given->node, given->path,
                                                    type == TB_KEY_JOINTS ? TB_JOINTS : TB_BODIES)};
    tb_mention mention = {.filter = tb_compile_filter(c, given->node, "", given->path)};
    if (type == TB_KEY_REGION &&
        (given->node->kind == TB_MAP || !mention.filter.names_only || !tb_item_count(given->node)))
        tb_error(c->context.problems, given->node->where,
                 "%s: expected the name of a sensor body, or a list of them", given->path);
    return mention;
}

tb_behavior_template *tb_compile_behavior(tb_compilation *c, const tb_behavior_format *format,
                                          const tb_section *section, const tb_node *node, const char *path,
                                          const char *name) {
    int errors = c->context.problems->errors;
    tb_behavior_template *own = tb_arena_take(c->context.arena, 1, sizeof *own);
    *own = (tb_behavior_template){
        .format = format,
        .form = tb_compile_form(&c->context, section ? section : format->section, node, path),
        .name = tb_mix_text(0, name)};
    memcpy(own->counters, c->scope.counters, sizeof own->counters);
    own->mentions = tb_arena_take(c->context.arena, (size_t)own->form.mentions.count, sizeof *own->mentions);
    for (int i = 0; i < own->form.mentions.count; i++)
        own->mentions[i] = compile_mention(c, &own->form.mentions.items[i]);
    if (format->compile && !own->form.broken)
        format->compile(c, own);
    own->form.broken |= c->context.problems->errors > errors;
    c->scope.scene->eventful = c->scope.scene->has_references = true;
    return own;
}

void tb_compile_scene_behaviors(tb_compilation *c, const tb_scene_spec *spec) {
    tb_arena *arena = c->context.arena;
    tb_behavior_templates *behaviors = &c->scope.owner->behaviors;
    tb_add_fields(c, spec->fields);
    tb_behavior_templates scripts = {0}; // first, since actions may wait for their events
    TB_EACH_CHILD (item, spec->scripts) {
        const char *path = tb_format(arena, "scripts.%d", item_index);
        TB_ARENA_PUSH(
            arena, scripts,
            tb_compile_behavior(c, &TB_SCRIPT_FORMAT, NULL, tb_resolve(&c->context, item), path, path));
    }
    TB_EACH_CHILD (item, spec->actions)
        tb_add_action(c, item, tb_format(arena, "actions.%d", item_index));
    for (int i = 0; i < scripts.count; i++)
        TB_ARENA_PUSH(arena, *behaviors, scripts.items[i]);
    c->scope.scene->networked |= spec->network != NULL;
    if (spec->network)
        TB_ARENA_PUSH(arena, *behaviors,
                      tb_compile_behavior(c, &TB_NETWORK_FORMAT, NULL, spec->network, "network", "network"));
}

// ---- Building ----

// A body may be named before it is made, so that is checked later.
static int build_body(tb_builder *builder, const tb_body_name *name) {
    tb_body_range range = tb_build_single(builder, name);
    if (range.count != 1 || builder->scene->groups.items[name->group].broken)
        return tb_build_reference(builder, name);
    TB_PUSH(builder->named, (tb_named_body){name, range.first});
    return range.first;
}

static void build_mention(const tb_making *m, const tb_deferred *given, const tb_mention *mention) {
    char *place =
        (char *)m->record + given->offset + (given->key->type == TB_KEY_AIM ? offsetof(tb_aim, body) : 0);
    if (given->key->type == TB_KEY_JOINTS) {
        tb_body_range joints = tb_build_range(m->builder, &mention->name);
        memcpy(place, &joints, sizeof joints);
        if (!joints.count)
            tb_refuse_at(m->builder, given->node, "%s: there is no joint '%s'", given->path,
                         given->node->text);
        return;
    }
    int number = mention->filter.node ? tb_build_filter(m->builder, m->model, &mention->filter, TB_EVERYTHING)
                 : mention->name.node ? build_body(m->builder, &mention->name)
                                      : TB_OWN_VELOCITY;
    memcpy(place, &number, sizeof number);
    for (int i = 0; i < mention->filter.only.count; i++)
        if (mention->filter.only.items[i].index.length &&
            !tb_build_range(m->builder, &mention->filter.only.items[i]).count)
            tb_build_reference(m->builder, &mention->filter.only.items[i]); // which says what is missing
}

bool tb_fill_behavior(tb_making *m) {
    const tb_form *form = &m->from->form;
    tb_builder *builder = m->builder;
    int doubles = 1 + (int)(form->size / sizeof(double));
    TB_RESIZE(builder->spec, doubles);
    m->record = builder->spec.items;
    m->kind = m->from->format->kind;
    builder->failed |= form->broken;
    if (form->broken || !tb_fill(builder, form, m->record))
        return false;
    for (int i = 0; i < form->mentions.count; i++)
        build_mention(m, &form->mentions.items[i], &m->from->mentions[i]);
    if (m->from->format->fill && !builder->failed)
        m->from->format->fill(m);
    return !builder->failed;
}

// While the scene is being loaded, cues are compiled once for each set of the counters' values. Returns the
// first of their programs, or -1.
static int first_cue(tb_builder *builder, tb_behavior_template *from) {
    char values[16 * TB_MOST_COUNTERS] = "";
    for (size_t i = 0, used = 0; i < TB_MOST_COUNTERS && from->counters[i]; i++)
        used += (size_t)snprintf(values + used, sizeof values - used, "%d ",
                                 (int)builder->machine.variables[TB_FIRST_COUNTER + i]);
    int set = tb_find_name(&from->cue_sets, values);
    tb_scene *scene = builder->loading;
    if (set < 0 && scene) {
        set = tb_add_name(&scene->arena, &from->cue_sets, tb_format(&scene->arena, "%s", values));
        TB_ARENA_PUSH(&scene->arena, from->first_cues, scene->measures.cues.count);
        for (int i = 0; i < from->form.cues.count; i++) {
            tb_program program = tb_compile_with_signals(
                builder, from->counters, from->form.cues.items[i].node, from->form.cues.items[i].path);
            TB_ARENA_PUSH(&scene->arena, scene->measures.cues, program);
        }
    }
    return set < 0 ? -1 : from->first_cues.items[set];
}

static void build_behavior(tb_builder *builder, tb_model *model, tb_behavior_template *from, int body) {
    tb_making m = {builder, model, from, body, NULL, NULL};
    int program = from->form.cues.count ? first_cue(builder, from) : -1;
    if (!tb_fill_behavior(&m))
        return;
    int record = tb_add_record(model, m.record, from->format->size);
    TB_PUSH(model->behaviors, (tb_behavior){m.kind, body, record, from->name});
    TB_PUSH(builder->behaviors, from);
    for (int i = 0; program >= 0 && i < from->form.cues.count; i++)
        TB_PUSH(model->cues,
                (tb_cue){program + i, record + (int)(from->form.cues.items[i].offset / sizeof(double))});
}

void tb_build_traits(tb_builder *builder, tb_model *model, const tb_body_template *from, int index) {
    int first = model->behaviors.count;
    for (int i = 0; i < from->traits.count; i++)
        build_behavior(builder, model, from->traits.items[i], index);
    model->bodies.items[index].first_trait = first;
    model->bodies.items[index].trait_count = model->behaviors.count - first;
}

bool tb_is_zero(const tb_making *m, const char *key, tb_vec3 vector) {
    return tb_lookup(m->from->form.node, key) && !m->from->form.cues.count && tb_length(vector) == 0;
}

static bool has_sensor(const tb_model *model, tb_body_range bodies) {
    for (int i = 0; i < model->shapes.count; i++)
        if (model->shapes.items[i].sensor && tb_descends_from(model, model->shapes.items[i].body, bodies))
            return true;
    return false;
}

static void check_regions(const tb_making *m) {
    for (int i = 0; i < m->from->form.mentions.count; i++) {
        const tb_body_names *names = &m->from->mentions[i].filter.only;
        for (int k = 0; m->from->form.mentions.items[i].key->type == TB_KEY_REGION && k < names->count; k++) {
            tb_body_range range = tb_build_range(m->builder, &names->items[k]);
            if (range.count && m->model->bodies.items[range.first].made && !has_sensor(m->model, range))
                tb_refuse_at(m->builder, names->items[k].node,
                             "%s: '%s' is not a sensor; give it 'sensor: true'", names->items[k].path,
                             names->items[k].node->text);
        }
    }
}

void tb_finish_behavior(const tb_making *m) {
    check_regions(m);
    if (m->from->format->finish)
        m->from->format->finish(m);
}

static void add_servant(tb_model *model, const tb_behavior_kind *kind) {
    int record = tb_add_record(model, &(double){1}, sizeof(double));
    TB_PUSH(model->behaviors, (tb_behavior){kind, -1, record, 0});
}

void tb_build_scene_behaviors(tb_builder *builder, tb_model *model, const tb_template *t) {
    for (int i = 0; i < t->behaviors.count; i++)
        build_behavior(builder, model, t->behaviors.items[i], -1);
    for (int i = 0; i < builder->named.count; i++)
        if (!model->bodies.items[builder->named.items[i].body].made)
            tb_refuse_at(builder, builder->named.items[i].name->node, "%s: '%s' is left out",
                         builder->named.items[i].name->path, builder->named.items[i].name->node->text);
    for (int i = 0; i < builder->behaviors.count && !builder->failed; i++) {
        const tb_behavior *behavior = &model->behaviors.items[i];
        tb_making m = {builder,        model,          builder->behaviors.items[i],
                       behavior->body, behavior->kind, model->records.items + behavior->record};
        tb_finish_behavior(&m);
    }
    if (t->deeds >> TB_FORCE & 1)
        add_servant(model, &TB_THRUSTS_KIND);
    if (t->deeds >> TB_GRAB & 1)
        add_servant(model, &TB_HANDS_KIND);
}

static void mark(const tb_making *m, int filter, tb_body_range bodies) {
    tb_scene *scene = m->builder->loading;
    for (int i = 0; scene && i < scene->groups.count; i++) {
        tb_body_group *group = &scene->groups.items[i];
        for (int body = group->range.first;
             group->kind == TB_BODIES && !group->can_move && body < group->range.first + group->range.count;
             body++)
            group->can_move =
                m->model->bodies.items[body].made &&
                (tb_descends_from(m->model, body, bodies) || tb_accepts_body(m->model, filter, body));
    }
}

void tb_mark_range_movable(const tb_making *m, tb_body_range bodies) {
    mark(m, TB_NOTHING, bodies);
}

void tb_mark_movable(const tb_making *m, int filter) {
    mark(m, filter, (tb_body_range){0});
}
