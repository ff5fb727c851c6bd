#include "io/scene/path.h"

#include <string.h>

const char *tb_short_path(const char *path) {
    return tb_starts_with(path, "parameters.") ? path + strlen("parameters.") : path;
}

bool tb_path_covers(const char *outer, const char *inner) {
    outer = tb_short_path(outer);
    inner = tb_short_path(inner);
    return tb_starts_with(inner, outer) && (inner[strlen(outer)] == '\0' || inner[strlen(outer)] == '.');
}

const char *tb_key_beginning(const tb_node *map, const char *path) {
    const char *longest = NULL;
    TB_EACH_CHILD (child, map) {
        const char *key = child->key ? child->key->text : NULL;
        if (key && tb_path_covers(key, path) && (!longest || strlen(key) > strlen(longest)))
            longest = key;
    }
    return longest;
}

static bool names_parameter(const tb_node *root, const char *path) {
    const tb_node *parameters = tb_lookup(root, "parameters");
    TB_EACH_CHILD (parameter, parameters) {
        if (parameter->key && tb_path_covers(parameter->key->text, path) &&
            (parameter->kind != TB_SCALAR || !strchr(path, '.')))
            return !tb_starts_with(path, "parameters.");
    }
    return false;
}

bool tb_is_fixed_path(const tb_node *root, const char *path) {
    for (int i = 0; i < TB_SCENE_SECTION.key_count && !names_parameter(root, path); i++)
        if (TB_SCENE_SECTION.keys[i].fixed && tb_path_covers(TB_SCENE_SECTION.keys[i].name, path))
            return true;
    return tb_equal(path, "parameters");
}

static int read_index(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits < 9 && !text[digits] && (text[0] != '0' || digits == 1)
               ? (int)strtol(text, NULL, 10)
               : -1;
}

int tb_copy_number(const char *name, size_t *stem_length) {
    const char *last = strrchr(name, '_');
    *stem_length = last ? (size_t)(last - name) : 0;
    return last ? read_index(last + 1) : -1;
}

typedef struct {
    tb_arena *arena;
    tb_problems *problems;
    const tb_node *root;
    const char *path;
    tb_location named;
    tb_node *value; // NULL to look only
    tb_path_info found;
} walk;

// What the schema says of a node: its key, and whether it is one of that key's entries instead.
typedef struct {
    const tb_key *key; // NULL where anything goes
    bool is_entry;
} role;

static bool is_vector(role of) {
    return of.key && !of.is_entry && of.key->type >= TB_KEY_VECTOR && of.key->type <= TB_KEY_INERTIA;
}
static bool holds_entries(role of) {
    return of.key && !of.is_entry && (of.key->type == TB_KEY_NAMED || of.key->type == TB_KEY_LIST);
}

// A node that the path can go on into, in place of one that is missing or is a shorthand.
static tb_node *opened(walk *w, tb_node *node, role of) {
    if (node && node->kind != TB_SCALAR)
        return node;
    if (node && !tb_is_null(node)) {
        const tb_node *named = tb_lookup(tb_lookup(w->root, "parameters"), node->text);
        if (named && named->kind != TB_SCALAR)
            return tb_clone(w->arena, named);
        const tb_node *material =
            tb_lookup(tb_lookup(w->root, "materials"), named ? named->text : node->text);
        if (material && of.key && of.key->section == &TB_MATERIAL_SECTION)
            return tb_clone(w->arena, material);
    }
    if (!is_vector(of))
        return tb_new_node(w->arena, of.key && !of.is_entry && of.key->type == TB_KEY_LIST ? TB_LIST : TB_MAP,
                           w->named);
    tb_node *list = tb_default_node(w->arena, of.key, w->named);
    list = list ? list : tb_new_node(w->arena, TB_LIST, w->named);
    while (list->children.count < 3) {
        tb_node *item = node ? tb_clone(w->arena, node) : tb_new_scalar(w->arena, "0", w->named);
        item->key = NULL;
        TB_ARENA_PUSH(w->arena, list->children, item);
    }
    return list;
}

static tb_node *descend(walk *w, tb_node *node, role of, const char *rest);

static tb_node *into_list(walk *w, tb_node *list, role of, const char *part, const char *rest) {
    const char *letter = part[0] && !part[1] ? strchr("xyzw", part[0]) : NULL;
    int index = letter ? (part[0] == 'w' ? 3 : part[0] - 'x') : read_index(part);
    if (index < 0 || index >= list->children.count) {
        tb_error(w->problems, w->named, "'%s': no item '%s' in a list of %d; use %snumbers from 0", w->path,
                 part, list->children.count, holds_entries(of) ? "" : "x, y, z or ");
        return NULL;
    }
    static const tb_key NUMBER = {.type = TB_KEY_NUMBER};
    tb_node *item = descend(
        w, list->children.items[index],
        holds_entries(of) ? (role){of.key, true} : (role){is_vector(of) ? &NUMBER : NULL, false}, rest);
    if (item && w->value) {
        item->key = NULL;
        list->children.items[index] = item;
    }
    return item ? list : NULL;
}

static tb_node *into_entry(walk *w, tb_node *map, const char *name, role of, const char *rest) {
    tb_node *old = tb_lookup(map, name), *child = descend(w, old, of, rest);
    if (child && w->value && tb_is_null(child))
        tb_remove(map, name);
    else if (child && w->value)
        tb_put(w->arena, map, name, child);
    return child ? map : NULL;
}

// One copy of a repeated body starts from the entry as it stands.
static tb_node *into_copy(walk *w, tb_node *entry, int number, role of, const char *rest) {
    const char *name = tb_format(w->arena, TB_COPY_PREFIX "%d", number);
    if (tb_starts_with(rest, "repeat") || tb_equal(rest, "if")) {
        tb_error(w->problems, w->named, "'%s': one copy cannot have its own 'repeat' or 'if'", w->path);
        return NULL;
    }
    if (tb_lookup(entry, name))
        return into_entry(w, entry, name, of, rest);
    tb_node *copy = tb_new_node(w->arena, TB_MAP, w->named);
    TB_EACH_CHILD (child, entry) {
        if (!tb_starts_with(child->key->text, TB_COPY_PREFIX))
            tb_put(w->arena, copy, child->key->text, tb_clone(w->arena, child));
    }
    if (w->value)
        tb_put(w->arena, entry, name, copy);
    return descend(w, copy, of, rest);
}

static tb_node *into_named(walk *w, tb_node *map, role of, const char *part, const char *rest) {
    role entry_role = {of.key->section ? of.key : NULL, true};
    tb_node *entry = tb_lookup(map, part);
    if (entry && rest && w->value) { // what is set on a repeated body holds for its altered copies too
        TB_EACH_CHILD (copy, entry) {
            if (copy->key && tb_starts_with(copy->key->text, TB_COPY_PREFIX))
                descend(w, copy, entry_role, rest);
        }
    }
    if (entry || (!rest && (!w->value || !tb_is_null(w->value))))
        return into_entry(w, map, part, entry_role, rest);
    size_t stem = 0;
    int number = tb_copy_number(part, &stem);
    entry = number >= 0 && rest && of.key->section == &TB_BODY_SECTION
                ? tb_lookup(map, tb_arena_text(w->arena, part, stem))
                : NULL;
    if (entry && tb_lookup(entry, "repeat"))
        return into_copy(w, entry, number, entry_role, rest) ? map : NULL;
    tb_suggestion suggestion = {.typed = part};
    TB_EACH_CHILD (other, map)
        tb_consider(&suggestion, other->key->text);
    tb_error(w->problems, w->named, "'%s': %s has no '%s'%s", w->path, of.key->name, part,
             tb_advice(&suggestion));
    return NULL;
}

static tb_node *into_section(walk *w, tb_node *map, const tb_section *section, const char *part,
                             const char *rest) {
    const tb_key *key = tb_find_key(section, part);
    if (key) {
        w->found.unit = key->unit;
        w->found.key = key;
        return into_entry(w, map, key->name, (role){key, false}, rest);
    }
    tb_suggestion suggestion = {.typed = part};
    const tb_node *parameters = section == &TB_SCENE_SECTION ? tb_lookup(w->root, "parameters") : NULL;
    TB_EACH_CHILD (parameter, parameters)
        tb_consider(&suggestion, parameter->key ? parameter->key->text : "");
    tb_consider_keys(&suggestion, section);
    if (section == &TB_SCENE_SECTION && tb_find_key(&TB_WORLD_SECTION, part))
        tb_error(w->problems, w->named, "unknown parameter or key '%s'; did you mean 'world.%s'?", part,
                 w->path);
    else if (section == &TB_SCENE_SECTION)
        tb_error(w->problems, w->named, "unknown parameter or key '%s'%s", part, tb_advice(&suggestion));
    else
        tb_error(w->problems, w->named, "unknown key '%s' in '%s'%s", part, w->path, tb_advice(&suggestion));
    return NULL;
}

// Returns what is to stand in the place of `node`, which may be NULL; or NULL after an error.
static tb_node *descend(walk *w, tb_node *node, role of, const char *rest) {
    if (!rest) {
        w->found.value = node                     ? node
                         : of.key && !of.is_entry ? tb_default_node(w->arena, of.key, w->named)
                                                  : NULL;
        return w->value ? tb_clone(w->arena, w->value) : tb_new_node(w->arena, TB_MAP, w->named);
    }
    bool anything = !of.key || of.key->type == TB_KEY_OTHER;
    const char *known = anything ? tb_key_beginning(node, rest) : NULL,
               *dot = strchr(rest + (known ? strlen(known) : 0), '.'),
               *part = dot ? tb_arena_text(w->arena, rest, (size_t)(dot - rest)) : rest;
    rest = dot ? dot + 1 : NULL;
    if (anything ? !node || node->kind == TB_SCALAR
                 : !of.key->section && !is_vector(of) && !holds_entries(of)) {
        tb_error(w->problems, w->named, "'%s': what comes before '%s' has no parts", w->path, part);
        return NULL;
    }
    node = opened(w, node, of);
    if (node->kind == TB_LIST)
        return into_list(w, node, of, part, rest);
    if (holds_entries(of))
        return into_named(w, node, of, part, rest);
    if (anything || !of.key->section)
        return into_entry(w, node, part, (role){0}, rest);
    return into_section(w, node, of.key->section, part, rest);
}

static bool start(walk *w, tb_node *root) {
    enum { LONGEST = 1000 };
    static const tb_key SCENE = {.name = "scene", .type = TB_KEY_SECTION, .section = &TB_SCENE_SECTION};
    if (strlen(w->path) > LONGEST)
        return tb_error(w->problems, w->named, "a path is longer than the limit of %d characters", LONGEST);
    return descend(w, root, (role){&SCENE, false},
                   names_parameter(root, w->path) ? tb_format(w->arena, "parameters.%s", w->path) : w->path);
}

bool tb_set_path(tb_arena *arena, tb_node *root, const char *path, tb_node *value, tb_location named,
                 tb_problems *problems) {
    return start(&(walk){arena, problems, root, path, named, value, {0}}, root);
}

tb_path_info tb_inspect_path(tb_arena *arena, const tb_node *root, const char *path, tb_location named,
                             tb_problems *problems) {
    walk w = {arena, problems, root, path, named, NULL, {0}};
    w.found.valid = start(&w, (tb_node *)root); // without a value, the walk changes nothing
    return w.found;
}
