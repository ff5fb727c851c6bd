#include "io/behavior/behavior.h"
#include "io/behavior/spawning.h"
#include "io/scene/path.h"

#include <string.h>

// Gives each swept key its value, or the variable that will hold it. Outer paths are set before those that
// lie within them.
static tb_node *swept_document(tb_scene *scene, long variant, tb_problems *problems) {
    tb_node top = *scene->document;
    memset(&top.children, 0, sizeof top.children);
    TB_EACH_CHILD (entry, scene->document) {
        const tb_key *key = tb_find_key(&TB_SCENE_SECTION, entry->key->text);
        tb_node *child =
            !scene->sweep.columns.count || (key && key->fixed) ? entry : tb_clone(&scene->arena, entry);
        TB_ARENA_PUSH(&scene->arena, top.children, child);
    }
    tb_node *document = tb_arena_copy(&scene->arena, &top, 1, sizeof top);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < scene->sweep.columns.count; i++) {
            const tb_sweep_column *column = &scene->sweep.columns.items[i];
            bool inner = false;
            for (int k = 0; k < scene->sweep.columns.count; k++)
                inner |= k != i && tb_path_covers(scene->sweep.columns.items[k].key, column->key);
            const tb_node *choice =
                column->kind == TB_CHOICES ? column->nodes[tb_row_of(&scene->sweep, column, variant)] : NULL;
            if (inner != pass || (!choice && column->kind != TB_NUMBERS))
                continue;
            tb_node value = choice ? *choice
                                   : (tb_node){.variable = column->variable,
                                               .where = column->where,
                                               .text = "(a swept number)"};
            value.key = NULL;
            tb_set_path(&scene->arena, document, column->path, &value, column->where, problems);
        }
    return document;
}

static int named_material(tb_compilation *c, const tb_node *name, const char *path) {
    const tb_names *names = &c->scope.owner->material_names;
    int index = tb_find_name(names, name->text);
    tb_suggestion suggestion = {.typed = name->text};
    if (index < 0) {
        tb_consider_all(&suggestion, names);
        tb_error(c->context.problems, name->where, "%s: unknown material '%s'%s", path,
                 tb_node_text(c->context.arena, name), tb_advice(&suggestion));
    }
    return index;
}

tb_material_choice tb_choose_material(tb_compilation *c, const tb_node *node, const char *owner,
                                      bool *broken) {
    tb_material_choice choice = {.named = -1};
    if (!node)
        return choice;
    const char *path = tb_join_path(c->context.arena, owner, "material");
    if (node->kind == TB_SCALAR) {
        choice.named = named_material(c, node, path);
        *broken |= choice.named < 0;
        return choice;
    }
    tb_form form = tb_compile_form(&c->context, &TB_MATERIAL_SECTION, node, path);
    choice.own = tb_arena_copy(c->context.arena, &form, 1, sizeof form);
    *broken |= form.broken;
    return choice;
}

static void compile_materials(tb_compilation *c, const tb_scene_spec *spec) {
    tb_template *t = c->scope.owner;
    tb_arena *arena = c->context.arena;
    TB_EACH_CHILD (entry, spec->materials) {
        if (!tb_is_name(entry->key->text))
            tb_error(c->context.problems, entry->key->where,
                     "'%s' cannot name a material: a name is letters, digits and _", entry->key->text);
        tb_add_name(arena, &t->material_names, entry->key->text);
        tb_form form = tb_compile_form(&c->context, &TB_MATERIAL_SECTION, entry,
                                       tb_join_path(arena, "materials", entry->key->text));
        TB_ARENA_PUSH(arena, t->materials, form);
        t->broken |= form.broken;
    }
    int number = 0;
    TB_EACH_CHILD (item, spec->material_pairs) {
        tb_pair_template pair = {-1, -1,
                                 tb_compile_form(&c->context, &TB_MATERIAL_PAIR_SECTION, item,
                                                 tb_format(arena, "material_pairs.%d", number++))};
        const tb_node *between = ((const tb_material_pair_spec *)pair.form.prototype)->between;
        if (between && between->children.count != 2) {
            tb_error(c->context.problems, between->where, "%s.between: expected the names of two materials",
                     pair.form.path);
        } else if (between) {
            pair.a = named_material(c, tb_resolve(&c->context, between->children.items[0]), pair.form.path);
            pair.b = named_material(c, tb_resolve(&c->context, between->children.items[1]), pair.form.path);
        }
        if (!pair.form.broken && pair.a >= 0 && pair.b >= 0)
            TB_ARENA_PUSH(arena, t->pairs, pair);
    }
}

// Each count may use the counters before it.
static void compile_loops(tb_compilation *c, tb_body_entry *entry, const char *path) {
    const tb_node *repeat = tb_resolve(&c->context, tb_lookup(entry->node, "repeat"));
    for (int i = 0; repeat && repeat->kind == TB_MAP && i < repeat->children.count; i++) {
        const tb_node *node = repeat->children.items[i];
        if (i == TB_MOST_COUNTERS) {
            entry->broken = !tb_error(c->context.problems, node->key->where,
                                      "%s.repeat: more loops than the limit of %d", path, TB_MOST_COUNTERS);
            return;
        }
        const char *name = node->key->text;
        if (!tb_is_name(name) || tb_is_builtin_name(name) || tb_variable_named(c->scope.scene, name))
            entry->broken = !tb_error(c->context.problems, node->key->where,
                                      "%s.repeat: '%s' cannot name a counter: it is %s", path, name,
                                      tb_is_name(name) ? "taken" : "not a name");
        tb_loop loop = {node,
                        tb_compile_number(&c->context, node,
                                          tb_format(c->context.arena, "%s.repeat.%s", path, name), NULL)};
        TB_ARENA_PUSH(c->context.arena, entry->loops, loop);
        entry->broken |= !loop.count.length;
        c->scope.counters[c->scope.counter_count++] = name;
    }
}

static void add_groups(tb_compilation *c, const tb_node *entries, tb_group_kind kind) {
    static const char *const KINDS[] = {"body", "joint", "probe"};
    tb_scene *scene = c->scope.scene;
    TB_EACH_CHILD (entry, entries) {
        int known = tb_find_name(&scene->group_names, entry->key->text);
        if (known < 0 || scene->groups.items[known].kind != kind)
            tb_check_name(scene, KINDS[kind], entry->key->text, entry->key->where, c->context.problems);
        if (known < 0) {
            TB_ARENA_PUSH(&scene->arena, scene->groups,
                          (tb_body_group){.kind = kind, .where = entry->key->where});
            known = tb_add_name(&scene->arena, &scene->group_names, entry->key->text);
        }
        scene->groups.items[known].repeated |=
            kind != TB_PROBES && tb_lookup(tb_resolve(&c->context, entry), "repeat");
        scene->groups.items[known].broken |= scene->groups.items[known].kind != kind;
    }
}

static tb_body_entry compile_entry(tb_compilation *c, const tb_node *named, tb_group_kind kind) {
    const char *path =
        tb_join_path(c->context.arena, kind == TB_JOINTS ? "joints" : "bodies", named->key->text);
    int errors = c->context.problems->errors;
    tb_body_entry entry = {.node = tb_resolve(&c->context, named),
                           .group = tb_find_name(&c->scope.scene->group_names, named->key->text)};
    compile_loops(c, &entry, path);
    const tb_node *condition = (kind == TB_JOINTS ? tb_compile_joint : tb_compile_body)(c, &entry, path);
    if (condition)
        entry.condition =
            tb_compile_number(&c->context, condition, tb_join_path(c->context.arena, path, "if"), NULL);
    c->scope.counter_count = 0;
    memset(c->scope.counters, 0, sizeof c->scope.counters);
    tb_body_group *group = &c->scope.scene->groups.items[entry.group];
    entry.broken |=
        (condition && !entry.condition.length) || c->context.problems->errors > errors || group->kind != kind;
    group->broken |= entry.broken || c->scope.owner->broken;
    return entry;
}

// Adds an entry after those that its parent and its place name. `waiting` holds each group's until then.
static void add_in_order(tb_compilation *c, const tb_body_entry **waiting, int group, int depth) {
    enum { MOST_DEPTH = 1000 }; // past which the builder reports a body that comes too late
    const tb_body_entry *entry = waiting[group];
    if (!entry || depth > MOST_DEPTH)
        return;
    waiting[group] = NULL;
    for (int i = 0; i < entry->bodies.count; i++) {
        const tb_body_name *needs[] = {&entry->bodies.items[i].parent, &entry->bodies.items[i].above,
                                       &entry->bodies.items[i].inside};
        for (int k = 0; k < TB_COUNT(needs); k++)
            if (needs[k]->node)
                add_in_order(c, waiting, needs[k]->group, depth + 1);
    }
    TB_ARENA_PUSH(c->context.arena, c->scope.owner->entries, *entry);
}

// Bodies that are scattered come last, so that they can keep clear of all the others.
static void compile_bodies(tb_compilation *c, const tb_node *bodies) {
    TB_ARRAY(tb_body_entry) entries = {0};
    TB_EACH_CHILD (named, bodies)
        TB_PUSH(entries, compile_entry(c, named, TB_BODIES));
    const tb_body_entry **waiting =
        tb_allocate((size_t)c->scope.scene->groups.count, sizeof(tb_body_entry *));
    for (int i = 0; i < entries.count; i++)
        waiting[entries.items[i].group] = &entries.items[i];
    for (int last = 0; last < 2; last++)
        for (int i = 0; i < entries.count; i++)
            if (last || !entries.items[i].bodies.items[0].inside.node)
                add_in_order(c, waiting, entries.items[i].group, 0);
    free(waiting);
    free(entries.items);
}

static void add_world(tb_compilation *c, tb_form form, const tb_world_spec *spec, const char *path) {
    tb_template *t = c->scope.owner;
    tb_world_template world = {form,
                               tb_choose_material(c, spec->material, path, &t->broken),
                               tb_compile_filter(c, spec->collides, path, "collides"),
                               {0}};
    if (!spec->material) {
        tb_form defaults = tb_compile_form(&c->context, &TB_MATERIAL_SECTION, NULL, "default");
        world.material.own = tb_arena_copy(c->context.arena, &defaults, 1, sizeof defaults);
    }
    tb_compile_layer_pairs(c, spec->no_collision, tb_join_path(c->context.arena, path, "no_collision"),
                           world.blocked);
    TB_ARENA_PUSH(c->context.arena, t->worlds, world);
}

static void compile_worlds(tb_compilation *c, const tb_scene_spec *spec) {
    add_world(c, (tb_form){0}, &spec->world, "world");
    TB_EACH_CHILD (entry, spec->worlds) {
        tb_form form = tb_compile_form(&c->context, &TB_WORLD_SECTION, entry,
                                       tb_join_path(c->context.arena, "worlds", entry->key->text));
        tb_add_name(c->context.arena, &c->scope.owner->world_names, entry->key->text);
        add_world(c, form, form.prototype, form.path);
    }
}

void tb_compile_template(tb_scene *scene, int index, tb_problems *problems) {
    tb_template *t = &scene->templates[index];
    long variant = tb_first_variant_of(&scene->sweep, index);
    int reported = problems->list.count;
    tb_compilation c = {.scope = tb_make_value_scope(scene, t, problems)};
    c.context = (tb_form_context){&scene->arena, problems, &c.scope.form};
    const tb_node *document = swept_document(scene, variant, problems);
    tb_compile_definitions(&c.scope, document);
    t->top = tb_compile_form(&c.context, &TB_SCENE_SECTION, document, "");
    t->broken = t->definitions[TB_SEED].state != TB_IS_NUMBER;
    const tb_scene_spec *spec = t->top.prototype;
    add_groups(&c, spec->bodies, TB_BODIES);
    add_groups(&c, spec->joints, TB_JOINTS);
    add_groups(&c, spec->probes, TB_PROBES);
    tb_plan_spawning(&c, spec);
    compile_materials(&c, spec);
    compile_worlds(&c, spec);
    compile_bodies(&c, spec->bodies);
    TB_EACH_CHILD (entry, spec->joints)
        TB_ARENA_PUSH(&scene->arena, t->joints, compile_entry(&c, entry, TB_JOINTS));
    TB_EACH_CHILD (entry, spec->probes)
        tb_compile_probe(&c, entry);
    tb_compile_scene_behaviors(&c, spec);
    if (scene->sweep.templates > 1 && problems->list.count > reported) {
        tb_text which = {0};
        tb_describe_variant(&scene->sweep, variant, &which);
        tb_report(problems, TB_NOTE, TB_NOWHERE, "found in %s", which.items);
        free(which.items);
    }
}
