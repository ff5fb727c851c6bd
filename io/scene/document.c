#include "io/scene/document.h"

#include "io/results/stored_inputs.h"
#include "io/scene/path.h"
#include "io/schema/scene.h"

#include <string.h>

enum { MOST_EXTENDS = 64 };

typedef struct {
    tb_arena *arena;
    tb_inputs *inputs;
    tb_problems *problems;
    const tb_input *chain[MOST_EXTENDS]; // the files that are being read
    int depth;
} loader;

static bool is_removal(const tb_node *node) {
    return tb_is_null(node) && *node->text;
}

static bool changes_kind(const tb_node *base, const tb_node *over) {
    const tb_node *old = tb_lookup(base, "type"), *new = tb_lookup(over, "type");
    if (tb_equal(over->key->text, "shape"))
        return old && new && !tb_equal(old->text, new->text);
    return tb_equal(over->key->text, "rotation") && !tb_lookup(base, "euler") != !tb_lookup(over, "euler");
}

// Maps merge key by key, unless the new one is a shape of another type or a rotation of another form.
static void merge(tb_arena *arena, tb_node *base, tb_node *over) {
    tb_names keys = {0};
    TB_EACH_CHILD (entry, base)
        tb_add_name(arena, &keys, entry->key->text);
    TB_EACH_CHILD (entry, over) {
        int index = tb_find_name(&keys, entry->key->text);
        tb_node **old = index < 0 ? NULL : &base->children.items[index];
        if (index < 0)
            TB_ARENA_PUSH(arena, base->children, entry);
        else if ((*old)->kind == TB_MAP && entry->kind == TB_MAP && !changes_kind(*old, entry))
            merge(arena, *old, entry);
        else
            *old = entry;
    }
}

// Drops the entries that are null; at the top, also those that are empty or begin with `x-`.
static void prune(tb_node *node, bool top) {
    int kept = 0;
    TB_EACH_CHILD (child, node) {
        if (node->kind == TB_MAP && (is_removal(child) || (top && tb_starts_with(child->key->text, "x-"))))
            continue;
        if (!top || !tb_equal(child->key->text, "sweep")) // a case may remove an entry
            prune(child, false);
        node->children.items[kept++] = child;
    }
    node->children.count = kept;
}

static tb_node *read_file(loader *l, const char *path, tb_location named) {
    const tb_input *input = tb_read_input(l->arena, l->inputs, path, named, TB_SCENE_INPUT, l->problems);
    for (int i = 0; input && i < l->depth; i++)
        if (l->chain[i] == input || l->depth == MOST_EXTENDS) {
            tb_error(l->problems, named,
                     l->depth < MOST_EXTENDS ? "extends: '%s' leads back to itself in a cycle"
                                             : "extends: '%s' is past the limit of 64 files in a chain",
                     path);
            return NULL;
        }
    tb_node *root = input ? tb_read_yaml(l->arena, &input->source, l->problems) : NULL;
    if (root && root->kind != TB_MAP) {
        tb_error(l->problems, root->where,
                 "%s; a scene is a map with keys such as 'bodies' (see 'tumble examples')",
                 tb_is_null(root) ? "the file is empty" : "this is not a scene");
        return NULL;
    }
    const tb_node *extends = tb_lookup(root, "extends");
    if (!root || !extends || extends->kind != TB_SCALAR || tb_is_null(extends))
        return root;
    l->chain[l->depth++] = input;
    tb_node *base = read_file(l, extends->text, extends->where);
    if (!base)
        return NULL;
    tb_remove(root, "extends");
    if (tb_lookup(root, "sweep"))
        tb_remove(base, "sweep");
    merge(l->arena, base, root);
    base->where = root->where;
    return base;
}

static tb_node *add_block(tb_arena *arena, tb_node *blocks, const char *kind, tb_node *value) {
    tb_node *block = tb_new_node(arena, TB_MAP, value->where);
    TB_ARENA_PUSH(arena, blocks->children, block);
    return tb_put(arena, block, kind, value);
}

static bool is_block_kind(const tb_node *root, const char *name) {
    return tb_find_key(&TB_SWEEP_BLOCK_SECTION, name) && !tb_lookup(tb_lookup(root, "parameters"), name);
}

// A map is a grid, unless it is plainly one block, such as {trials: 100}.
static tb_node *sweep_blocks(tb_arena *arena, tb_node *root) {
    tb_node *sweep = tb_lookup(root, "sweep");
    if (sweep && sweep->kind != TB_MAP && !tb_is_null(sweep))
        return sweep;
    tb_node *blocks = tb_new_node(arena, TB_LIST, sweep ? sweep->where : root->where);
    tb_put(arena, root, "sweep", blocks);
    const char *first = sweep && sweep->children.count == 1 ? sweep->children.items[0]->key->text : "";
    if (*first && is_block_kind(root, first))
        add_block(arena, blocks, first, sweep->children.items[0]);
    else if (sweep && sweep->children.count)
        add_block(arena, blocks, "grid", sweep);
    return blocks;
}

// Removes a key, and those within it, from a map of swept keys. Returns whether that emptied the map.
static bool remove_covered(tb_node *map, const char *key) {
    int kept = 0, had = map && map->kind == TB_MAP ? map->children.count : 0;
    for (int i = 0; i < had; i++)
        if (!tb_path_covers(key, map->children.items[i]->key->text))
            map->children.items[kept++] = map->children.items[i];
    if (had)
        map->children.count = kept;
    return had && !kept;
}

static void skip_column(tb_arena *arena, tb_node *block, const char *key, tb_location where) {
    tb_node *table = tb_lookup(block, "table");
    if (table && table->kind == TB_SCALAR) {
        tb_node *file = table;
        table = tb_put(arena, block, "table", tb_new_node(arena, TB_MAP, file->where));
        tb_put(arena, table, "file", file);
    }
    if (!table || table->kind != TB_MAP)
        return;
    tb_node *skip = tb_lookup(table, "skip"), *name = tb_new_scalar(arena, key, where);
    skip = skip ? skip : tb_put(arena, table, "skip", tb_new_node(arena, TB_LIST, where));
    if (skip->kind == TB_LIST)
        TB_ARENA_PUSH(arena, skip->children, name);
}

static void leave_sweep(tb_arena *arena, tb_node *blocks, const char *key, tb_location where) {
    int kept = 0;
    for (int i = 0; blocks->kind == TB_LIST && i < blocks->children.count; i++) {
        tb_node *block = blocks->children.items[i], *cases = tb_lookup(block, "cases");
        bool emptied = remove_covered(tb_lookup(block, "grid"), key) ||
                       remove_covered(tb_lookup(block, "zip"), key) ||
                       remove_covered(tb_lookup(tb_lookup(block, "sample"), "of"), key);
        int left = 0;
        TB_EACH_CHILD (one, cases) {
            emptied |= remove_covered(one, key);
            left += one->children.count;
        }
        skip_column(arena, block, key, where);
        if (!emptied || left)
            blocks->children.items[kept++] = block;
    }
    if (blocks->kind == TB_LIST)
        blocks->children.count = kept;
}

void tb_leave_sweep(tb_arena *arena, tb_node *document, const char *key) {
    leave_sweep(arena, sweep_blocks(arena, document), key, document->where);
}

// Reads an option's value as YAML, so that its errors quote the option.
static tb_node *read_option(loader *l, const char *option, const char *argument, const char *yaml) {
    tb_source *source = tb_arena_take(l->arena, 1, sizeof *source);
    *source = (tb_source){tb_format(l->arena, "%s %s", option, argument), yaml, strlen(yaml), true};
    return tb_read_yaml(l->arena, source, l->problems);
}

static const char *option_key(loader *l, const char *option, const char *argument) {
    size_t length = strcspn(argument, "=");
    if (length && argument[length] && argument[length + 1])
        return tb_arena_text(l->arena, argument, length);
    tb_error(l->problems, TB_NOWHERE, "%s takes KEY=VALUE, not '%s'", option, argument);
    return NULL;
}

// The place in a block of the key or the axis that a path begins with. NULL if it has none.
static const char *place_in_block(const tb_node *block, const char *path) {
    const struct {
        const char *place;
        const tb_node *map;
    } maps[] = {{"", block},
                {"grid.", tb_lookup(block, "grid")},
                {"zip.", tb_lookup(block, "zip")},
                {"sample.of.", tb_lookup(tb_lookup(block, "sample"), "of")}};
    for (int i = 0; i < TB_COUNT(maps); i++)
        if (tb_key_beginning(maps[i].map, path))
            return maps[i].place;
    return NULL;
}

// A sweep is stored in results as a list of blocks however it was written, so a path may leave the block out.
// A new axis joins the last grid, and a new kind of block goes at the end.
static const char *path_in_sweep(tb_arena *arena, tb_node *root, const char *path, tb_location where) {
    if (!tb_starts_with(path, "sweep."))
        return path;
    const char *rest = path + strlen("sweep."), *name = tb_arena_text(arena, rest, strcspn(rest, "."));
    tb_node *blocks = sweep_blocks(arena, root);
    if (blocks->kind != TB_LIST || !name[strspn(name, "0123456789")])
        return path;
    int grid = -1, count = blocks->children.count;
    for (int i = 0; i < count; i++) {
        const char *place = place_in_block(blocks->children.items[i], rest);
        if (place)
            return tb_format(arena, "sweep.%d.%s%s", i, place, rest);
        grid = tb_lookup(blocks->children.items[i], "grid") ? i : grid;
    }
    if (is_block_kind(root, name)) {
        add_block(arena, blocks, name, tb_new_node(arena, TB_MAP, where));
        return tb_format(arena, "sweep.%d.%s", count, rest);
    }
    if (grid < 0)
        add_block(arena, blocks, "grid", tb_new_node(arena, TB_MAP, where));
    grid = grid < 0 ? count : grid;
    tb_node *axes = tb_lookup(blocks->children.items[grid], "grid");
    if (axes->kind == TB_MAP) // so that its dots are not taken for steps
        tb_put(arena, axes, rest, tb_new_node(arena, TB_LIST, where));
    return tb_format(arena, "sweep.%d.grid.%s", grid, rest);
}

// Removes the blocks whose one key was set to null.
static void drop_empty_blocks(tb_node *blocks) {
    int kept = 0;
    if (!blocks || blocks->kind != TB_LIST)
        return;
    for (int i = 0; i < blocks->children.count; i++)
        if (blocks->children.items[i]->kind != TB_MAP || blocks->children.items[i]->children.count)
            blocks->children.items[kept++] = blocks->children.items[i];
    blocks->children.count = kept;
}

typedef struct {
    const char *key; // NULL unless it has to leave the sweep
    tb_location where;
} setting;

static setting apply_set(loader *l, tb_node *root, const char *argument) {
    const char *key = option_key(l, "--set", argument);
    tb_node *value = key ? read_option(l, "--set", argument, argument + strlen(key) + 1) : NULL;
    if (!value)
        return (setting){0};
    if (tb_equal(key, "extends"))
        tb_error(l->problems, value->where, "'extends' cannot be set from the command line");
    else if (tb_set_path(l->arena, root, path_in_sweep(l->arena, root, key, value->where), value,
                         value->where, l->problems) &&
             !tb_path_covers("sweep", key) && !tb_is_fixed_path(root, key))
        return (setting){key, value->where};
    return (setting){0};
}

// Keys leave the sweep last, because that reshapes it, and every path is meant for the sweep as written.
static void apply_sets(loader *l, tb_node *root, const tb_scene_request *request) {
    setting *settings = tb_arena_take(l->arena, (size_t)request->sets.count, sizeof *settings);
    bool into_sweep = false;
    for (int i = 0; i < request->sets.count; i++) {
        settings[i] = apply_set(l, root, request->sets.items[i]);
        into_sweep |= tb_starts_with(request->sets.items[i], "sweep.");
    }
    if (into_sweep)
        drop_empty_blocks(tb_lookup(root, "sweep"));
    for (int i = 0; i < request->sets.count; i++)
        if (settings[i].key)
            leave_sweep(l->arena, sweep_blocks(l->arena, root), settings[i].key, settings[i].where);
}

// FROM:TO:COUNT or A,B,C as YAML.
static const char *values_as_yaml(tb_arena *arena, const char *values) {
    const char *first = strchr(values, ':'), *second = first ? strchr(first + 1, ':') : NULL;
    if (!second || strpbrk(values, "[{") || strchr(second + 1, ':'))
        return tb_format(arena, "[%s]", values);
    return tb_format(arena, "{from: %.*s, to: %.*s, count: %s}", (int)(first - values), values,
                     (int)(second - first - 1), first + 1, second + 1);
}

static void apply_sweep(loader *l, tb_node *root, const char *argument) {
    const char *key = option_key(l, "--sweep", argument);
    tb_node *values =
        key ? read_option(l, "--sweep", argument, values_as_yaml(l->arena, argument + strlen(key) + 1))
            : NULL;
    tb_node *blocks = sweep_blocks(l->arena, root);
    if (!values || blocks->kind != TB_LIST)
        return;
    TB_EACH_CHILD (block, blocks) {
        tb_node *grid = tb_lookup(block, "grid");
        TB_EACH_CHILD (axis, grid) {
            if (grid->kind == TB_MAP && tb_equal(tb_short_path(axis->key->text), tb_short_path(key))) {
                tb_put(l->arena, grid, axis->key->text, values);
                return;
            }
        }
    }
    leave_sweep(l->arena, blocks, key, values->where);
    tb_put(l->arena, add_block(l->arena, blocks, "grid", tb_new_node(l->arena, TB_MAP, values->where)), key,
           values);
}

static bool is_also_set(const tb_scene_request *request, const char *sweep) {
    sweep = tb_short_path(sweep);
    for (int i = 0; i < request->sets.count; i++)
        if (strncmp(tb_short_path(request->sets.items[i]), sweep, strcspn(sweep, "=") + 1) == 0)
            return true;
    return false;
}

tb_node *tb_read_document(tb_arena *arena, tb_inputs *inputs, const tb_scene_request *request,
                          tb_problems *problems) {
    loader l = {.arena = arena, .inputs = inputs, .problems = problems};
    if (tb_looks_like_results(request->path) &&
        !tb_read_stored_inputs(arena, inputs, request->path, problems))
        return NULL;
    tb_node *root = read_file(&l, request->path, TB_NOWHERE);
    if (!root)
        return NULL;
    prune(root, true);
    apply_sets(&l, root, request);
    for (int i = 0; i < request->sweeps.count; i++)
        if (!is_also_set(request, request->sweeps.items[i]))
            apply_sweep(&l, root, request->sweeps.items[i]);
    const tb_node *blocks = sweep_blocks(arena, root);
    if (request->amend && blocks->kind == TB_LIST)
        request->amend(request->context, arena, root);
    if (blocks->kind == TB_LIST && !blocks->children.count)
        tb_remove(root, "sweep");
    return root;
}
