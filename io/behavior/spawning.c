#include "io/behavior/spawning.h"

#include "io/script/scan.h"
#include "io/script/script.h"

#include <string.h>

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

// Whether any of the entries names a body, or a copy of it, under `key`.
static bool is_named_by(tb_compilation *c, const tb_node *entries, const char *key, const char *name) {
    TB_EACH_CHILD (entry, entries) {
        const tb_node *named = value_of(c, entry, key);
        if (named && named->text &&
            (tb_equal(named->text, name) ||
             (!group_named(c->scope.scene, named) && tb_starts_with(named->text, name) &&
              named->text[strlen(name)] == '_')))
            return true;
    }
    return false;
}

// Pieces that hang together with others would need those copied in step, so they stay as they are.
static bool is_loose_piece(tb_compilation *c, const tb_scene_spec *spec, const char *name) {
    const tb_node *entry = tb_lookup(spec->bodies, name);
    const tb_body_group *parent = group_named(c->scope.scene, value_of(c, entry, "parent"));
    return says(c, entry, "enabled", "false") && !(parent && parent->pool) &&
           !is_named_by(c, spec->bodies, "parent", name) && !is_named_by(c, spec->joints, "a", name) &&
           !is_named_by(c, spec->joints, "b", name);
}

static void add_breaker(tb_compilation *c, const tb_scene_spec *spec, const tb_node *entry) {
    const tb_node *names = value_of(c, value_of(c, entry, "destructible"), "debris");
    names = value_of(c, names, "only") ? value_of(c, names, "only") : names;
    int breaker = tb_find_name(&c->scope.scene->group_names, entry->key->text);
    for (int i = 0; breaker >= 0 && i < tb_item_count(names); i++) {
        const char *name = tb_item_at(names, i)->text;
        int group = name ? tb_find_name(&c->scope.scene->group_names, name) : -1;
        if (group >= 0 && group != breaker && is_loose_piece(c, spec, name))
            TB_ARENA_PUSH(c->context.arena, c->scope.owner->spawners,
                          (tb_spawner){.group = group, .breaker = breaker});
    }
}

// Gives a pool to the debris that more than one body can leave. Returns whether there was any new.
static bool pool_shared_debris(tb_compilation *c) {
    const tb_template *t = c->scope.owner;
    tb_body_group *groups = c->scope.scene->groups.items;
    bool any = false;
    for (int i = 0; i < t->spawners.count; i++) {
        const tb_spawner *spawner = &t->spawners.items[i];
        if (spawner->node || groups[spawner->group].pool)
            continue;
        bool shared = groups[spawner->breaker].repeated;
        for (int k = 0; k < i; k++)
            shared |= !t->spawners.items[k].node && t->spawners.items[k].group == spawner->group;
        if (shared) {
            groups[spawner->group].pool = 1 + spawner->group;
            groups[spawner->group].repeated = any = true;
        }
    }
    return any;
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
    TB_EACH_CHILD (entry, spec->bodies)
        add_breaker(c, spec, entry);
    while (pool_shared_debris(c))
        continue;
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

// The pools whose sizes wait for this one's. Debris may lead back to what left it.
typedef struct chain {
    int head;
    const struct chain *outer;
} chain;

static double size_of_pool(tb_builder *builder, const tb_template *t, chain pool);

static double most_broken(tb_builder *builder, const tb_template *t, int breaker, const chain *waiting) {
    int head = builder->scene->groups.items[breaker].pool - 1;
    for (const chain *link = waiting; link; link = link->outer)
        head = link->head == head ? -1 : head;
    for (int i = 0; i < t->entries.count; i++)
        if (t->entries.items[i].group == breaker && !t->entries.items[i].broken) {
            double copies = tb_count_copies(builder, &t->entries.items[i]);
            return head < 0 ? copies : copies * size_of_pool(builder, t, (chain){head, waiting});
        }
    return 0;
}

static double size_of_pool(tb_builder *builder, const tb_template *t, chain pool) {
    double size = 0;
    for (int i = 0; i < t->spawners.count; i++) {
        const tb_spawner *spawner = &t->spawners.items[i];
        if (spawner->group == pool.head)
            size += spawner->node ? tb_max(most_spawned(builder, t, spawner), 0)
                                  : most_broken(builder, t, spawner->breaker, &pool);
    }
    for (int i = 0; i < t->entries.count; i++) {
        const tb_body_entry *entry = &t->entries.items[i];
        tb_body_spec spec;
        if (entry->group == pool.head && !entry->broken && !entry->loops.count &&
            tb_fill(builder, &entry->bodies.items[0].form, &spec))
            size += spec.enabled;
    }
    return tb_max(size, 1);
}

double tb_pool_size(tb_builder *builder, const tb_template *t, int head) {
    return size_of_pool(builder, t, (chain){head, NULL});
}
