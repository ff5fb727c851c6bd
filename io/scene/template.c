#include "io/scene/path.h"
#include "io/scene/scene.h"

#include <string.h>

typedef struct {
    tb_value_scope scope;
    tb_form_context context;
} compilation;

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

static int named_material(compilation *c, const tb_node *name, const char *path) {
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

// Sets *broken if the material cannot be used.
static tb_material_choice choose_material(compilation *c, const tb_node *node, const char *owner,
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

static void compile_materials(compilation *c, const tb_scene_spec *spec) {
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
    t->world_material = choose_material(c, spec->world.material, "world", &t->broken);
    if (!spec->world.material) {
        tb_form defaults = tb_compile_form(&c->context, &TB_MATERIAL_SECTION, NULL, "default");
        t->world_material.own = tb_arena_copy(arena, &defaults, 1, sizeof defaults);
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

static void forbid_both(compilation *c, const tb_form *form, const char *one, const char *other,
                        bool *broken) {
    const tb_node *second = tb_lookup(form->node, other);
    if (second && tb_lookup(form->node, one)) {
        tb_error(c->context.problems, tb_key_location(second), "%s: give '%s' or '%s', not both", form->path,
                 one, other);
        *broken = true;
    }
}

static void add_shape(compilation *c, tb_body_template *body, const tb_node *node, const char *path,
                      bool *broken) {
    tb_shape_template shape = {.form = tb_compile_form(&c->context, &TB_SHAPE_SECTION, node, path)};
    shape.material =
        choose_material(c, ((const tb_shape_spec *)shape.form.prototype)->material, path, broken);
    forbid_both(c, &shape.form, "mass", "density", broken);
    if (!shape.form.broken)
        tb_prepare_shape(&c->context, c->scope.scene, &shape.form, &shape.assets);
    *broken |= shape.form.broken;
    TB_ARENA_PUSH(c->context.arena, body->shapes, shape);
}

static void add_body(compilation *c, tb_body_entry *entry, const tb_node *node, int copy, const char *path) {
    tb_arena *arena = c->context.arena;
    tb_node *own = tb_arena_copy(arena, node, 1, sizeof *node); // without the altered copies
    memset(&own->children, 0, sizeof own->children);
    TB_EACH_CHILD (child, node) {
        if (!child->key || !tb_starts_with(child->key->text, TB_COPY_PREFIX))
            TB_ARENA_PUSH(arena, own->children, child);
    }
    tb_body_template body = {.copy = copy, .form = tb_compile_form(&c->context, &TB_BODY_SECTION, own, path)};
    const tb_body_spec *spec = body.form.prototype;
    entry->broken |= body.form.broken;
    body.material = choose_material(c, spec->material, path, &entry->broken);
    forbid_both(c, &body.form, "mass", "density", &entry->broken);
    forbid_both(c, &body.form, "shape", "shapes", &entry->broken);
    if (spec->shape)
        add_shape(c, &body, spec->shape, tb_join_path(arena, path, "shape"), &entry->broken);
    TB_EACH_CHILD (item, spec->shapes)
        add_shape(c, &body, item, tb_format(arena, "%s.shapes.%d", path, body.shapes.count), &entry->broken);
    TB_ARENA_PUSH(arena, entry->bodies, body);
}

// Each count may use the counters before it.
static void compile_loops(compilation *c, tb_body_entry *entry, const char *path) {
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

static int group_for(compilation *c, const tb_node *key) {
    tb_scene *scene = c->scope.scene;
    if (tb_find_name(&scene->group_names, key->text) < 0) {
        tb_check_name(scene, "body", key->text, key->where, c->context.problems);
        TB_ARENA_PUSH(&scene->arena, scene->groups, (tb_body_group){.where = key->where});
    }
    return tb_add_name(&scene->arena, &scene->group_names, key->text);
}

static void compile_entry(compilation *c, const tb_node *named) {
    const char *path = tb_join_path(c->context.arena, "bodies", named->key->text);
    tb_body_entry entry = {.node = tb_resolve(&c->context, named), .group = group_for(c, named->key)};
    compile_loops(c, &entry, path);
    add_body(c, &entry, entry.node, -1, path);
    TB_EACH_CHILD (child, entry.node) {
        if (child->key && tb_starts_with(child->key->text, TB_COPY_PREFIX))
            add_body(c, &entry, child, (int)strtol(child->key->text + strlen(TB_COPY_PREFIX), NULL, 10),
                     path);
    }
    const tb_node *condition = ((const tb_body_spec *)entry.bodies.items[0].form.prototype)->condition;
    if (condition) {
        entry.condition =
            tb_compile_number(&c->context, condition, tb_join_path(c->context.arena, path, "if"), NULL);
        entry.broken |= !entry.condition.length;
    }
    c->scope.counter_count = 0;
    tb_body_group *group = &c->scope.scene->groups.items[entry.group];
    group->repeated |= tb_lookup(entry.node, "repeat") != NULL;
    group->broken |= entry.broken || c->scope.owner->broken;
    TB_ARENA_PUSH(c->context.arena, c->scope.owner->entries, entry);
}

void tb_compile_template(tb_scene *scene, int index, tb_problems *problems) {
    tb_template *t = &scene->templates[index];
    long variant = tb_first_variant_of(&scene->sweep, index);
    int reported = problems->list.count;
    compilation c = {.scope = tb_make_value_scope(scene, t, problems)};
    c.context = (tb_form_context){&scene->arena, problems, &c.scope.form};
    const tb_node *document = swept_document(scene, variant, problems);
    tb_compile_definitions(&c.scope, document);
    t->top = tb_compile_form(&c.context, &TB_SCENE_SECTION, document, "");
    t->broken = t->definitions[TB_SEED].state != TB_IS_NUMBER;
    const tb_scene_spec *spec = t->top.prototype;
    compile_materials(&c, spec);
    TB_EACH_CHILD (entry, spec->bodies)
        compile_entry(&c, entry);
    if (scene->sweep.templates > 1 && problems->list.count > reported) {
        tb_text which = {0};
        tb_describe_variant(&scene->sweep, variant, &which);
        tb_report(problems, TB_NOTE, TB_NOWHERE, "found in %s", which.items);
        free(which.items);
    }
}
