#include "io/behavior/spawning.h"

#include "io/script/scan.h"
#include "io/script/script.h"

static const tb_node *value_of(tb_compilation *c, const tb_node *map, const char *key) {
    return tb_resolve(&c->context, tb_lookup(tb_resolve(&c->context, map), key));
}

static bool says(tb_compilation *c, const tb_node *map, const char *key, const char *text) {
    return value_of(c, map, key) && tb_equal(value_of(c, map, key)->text, text);
}

static tb_body_group *group_named(tb_scene *scene, const tb_node *name) {
    int index = name ? tb_find_name(&scene->group_names, name->text) : -1;
    return index < 0 ? NULL : &scene->groups.items[index];
}

static void add_spawner(tb_compilation *c, const tb_node *bodies, const char *name, tb_spawner spawner,
                        bool several) {
    tb_template *t = c->scope.owner;
    const tb_node *entry = tb_lookup(bodies, name);
    if (!entry || value_of(c, entry, "repeat"))
        return;
    spawner.group = tb_find_name(&c->scope.scene->group_names, name);
    for (int i = 0; i < t->spawners.count; i++)
        several |= t->spawners.items[i].group == spawner.group;
    TB_ARENA_PUSH(c->context.arena, t->spawners, spawner);
    tb_body_group *group = &c->scope.scene->groups.items[spawner.group];
    if (several || !says(c, entry, "enabled", "false")) {
        group->pool = 1 + spawner.group;
        group->repeated = true;
    }
}

// Puts the entries that name a pooled body under `key` in the same pool. Returns whether there were any new.
static bool spread_pools(tb_compilation *c, const tb_node *entries, const char *key) {
    bool any = false;
    TB_EACH_CHILD (entry, entries) {
        tb_body_group *group = group_named(c->scope.scene, entry->key);
        const tb_body_group *named = group_named(c->scope.scene, value_of(c, entry, key));
        if (!group || group->pool || !named || !named->pool)
            continue;
        if (value_of(c, entry, "repeat")) {
            tb_error(c->context.problems, entry->key->where,
                     "'%s' has a 'repeat', so it cannot be copied when '%s' is spawned; give that body a "
                     "'repeat' too",
                     entry->key->text, value_of(c, entry, key)->text);
            continue;
        }
        group->pool = named->pool;
        group->repeated = any = true;
    }
    return any;
}

static void plan_for_script(tb_compilation *c, const tb_node *bodies, const tb_node *script) {
    const char *text = tb_script_text(c, script);
    tb_tokens tokens = tb_scan_script(c->context.arena, text ? text : "");
    const tb_node *own = value_of(c, script, "body");
    tb_scanned_spawns spawns = tb_scan_spawns(c->context.arena, &tokens, own ? own->text : NULL);
    for (int i = 0; i < spawns.count; i++) {
        const tb_scanned_spawn *spawn = &spawns.items[i];
        if (spawn->most >= 1 &&
            (!spawn->guessed || says(c, tb_lookup(bodies, spawn->body), "enabled", "false")))
            add_spawner(c, bodies, spawn->body,
                        (tb_spawner){.node = script, .most = (int)tb_min(spawn->most, TB_MOST_BODIES + 1)},
                        spawn->most > 1);
    }
}

void tb_plan_spawning(tb_compilation *c, const tb_scene_spec *spec) {
    TB_EACH_CHILD (script, spec->scripts)
        plan_for_script(c, spec->bodies, script);
    TB_EACH_CHILD (action, spec->actions) {
        const tb_node *names = says(c, action, "do", "spawn") ? value_of(c, action, "body") : NULL;
        bool several =
            value_of(c, action, "max") ? !says(c, action, "max", "1") : value_of(c, action, "every") != NULL;
        for (int i = 0; i < tb_item_count(names); i++)
            add_spawner(c, spec->bodies, tb_item_at(names, i)->text,
                        (tb_spawner){.node = tb_resolve(&c->context, action)}, several);
    }
    while (c->scope.owner->spawners.count && spread_pools(c, spec->bodies, "parent"))
        continue;
    spread_pools(c, spec->joints, "a");
    spread_pools(c, spec->joints, "b");
}

static double most_spawned(tb_builder *builder, const tb_template *t, const tb_spawner *spawner) {
    for (int i = 0; !spawner->most && i < t->behaviors.count; i++) {
        const tb_form *form = &t->behaviors.items[i]->form;
        tb_action_spec spec;
        if (form->node != spawner->node || form->broken || !tb_fill(builder, form, &spec))
            continue;
        const tb_action *action = &spec.action;
        double end =
            tb_min(tb_given_or(action->until, INFINITY), builder->machine.variables[TB_DURATION] - 1e-6);
        return tb_given_or(action->deed.max,
                           action->every > 0 && action->once == 0
                               ? 1 + floor((end - tb_given_or(action->at, 0)) / action->every + 1e-9)
                               : 1);
    }
    return spawner->most;
}

double tb_pool_size(tb_builder *builder, const tb_template *t, int head) {
    double size = 0;
    for (int i = 0; i < t->spawners.count; i++)
        if (t->spawners.items[i].group == head)
            size += tb_max(most_spawned(builder, t, &t->spawners.items[i]), 0);
    for (int i = 0; i < t->entries.count; i++) {
        const tb_body_entry *entry = &t->entries.items[i];
        tb_body_spec spec;
        if (entry->group == head && !entry->broken && tb_fill(builder, &entry->bodies.items[0].form, &spec))
            size += spec.enabled;
    }
    return tb_max(size, 1);
}
