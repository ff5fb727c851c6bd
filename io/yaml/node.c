#include "io/yaml/node.h"

tb_node *tb_new_node(tb_arena *arena, tb_node_kind kind, tb_location where) {
    tb_node *node = tb_arena_take(arena, 1, sizeof *node);
    *node = (tb_node){.kind = kind, .where = where, .text = ""};
    return node;
}

tb_node *tb_new_scalar(tb_arena *arena, const char *text, tb_location where) {
    tb_node *node = tb_new_node(arena, TB_SCALAR, where);
    node->text = text;
    return node;
}

tb_node *tb_clone(tb_arena *arena, const tb_node *node) {
    tb_node *copy = tb_arena_copy(arena, node, 1, sizeof *node);
    copy->children.capacity = node->children.count;
    copy->children.items =
        node->children.count ? tb_arena_take(arena, (size_t)node->children.count, sizeof(tb_node *)) : NULL;
    for (int i = 0; copy->children.items && i < node->children.count; i++)
        copy->children.items[i] = tb_clone(arena, node->children.items[i]);
    return copy;
}

static int index_of(const tb_node *map, const char *key) {
    for (int i = 0; map && map->kind == TB_MAP && i < map->children.count; i++)
        if (tb_equal(map->children.items[i]->key->text, key))
            return i;
    return -1;
}

tb_node *tb_lookup(const tb_node *map, const char *key) {
    int index = index_of(map, key);
    return index < 0 ? NULL : map->children.items[index];
}

tb_node *tb_put(tb_arena *arena, tb_node *map, const char *key, tb_node *value) {
    int index = index_of(map, key);
    if (!value->key || !tb_equal(value->key->text, key))
        value->key = tb_new_scalar(arena, key, value->where);
    if (index < 0)
        TB_ARENA_PUSH(arena, map->children, value);
    else
        map->children.items[index] = value;
    return value;
}

void tb_remove(tb_node *map, const char *key) {
    int index = index_of(map, key);
    if (index < 0)
        return;
    for (map->children.count--; index < map->children.count; index++)
        map->children.items[index] = map->children.items[index + 1];
}

bool tb_is_null(const tb_node *node) {
    return node->kind == TB_SCALAR && !node->quoted && !node->variable &&
           (!*node->text || tb_equal(node->text, "~") || tb_equal_ignoring_case(node->text, "null"));
}

tb_location tb_key_location(const tb_node *node) {
    return node->key ? node->key->where : node->where;
}

const char *tb_node_text(tb_arena *arena, const tb_node *node) {
    if (node->kind == TB_SCALAR)
        return node->text;
    tb_text text = {0};
    tb_write_yaml(node, true, &text);
    const char *kept = tb_arena_text(arena, text.items, (size_t)text.count);
    free(text.items);
    return kept;
}
