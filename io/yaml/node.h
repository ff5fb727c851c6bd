// A YAML document as a tree that remembers where each part came from. Nodes live in an arena, and none is
// shared: aliases and merges are copied out when the document is read.
#ifndef TB_IO_YAML_NODE_H
#define TB_IO_YAML_NODE_H

#include "io/text/problems.h"

typedef enum { TB_SCALAR, TB_LIST, TB_MAP } tb_node_kind;

typedef struct tb_node tb_node;
struct tb_node {
    tb_node_kind kind;
    bool quoted;
    int variable; // if not 0, a sweep supplies this scalar's value in that variable
    tb_location where;
    const char *text;   // of a scalar; "" otherwise
    const tb_node *key; // of a map's value
    TB_ARRAY(tb_node *) children;
};

// Loops `child` over a list's items or a map's values. The node may be NULL.
#define TB_EACH_CHILD(child, node)                                                                           \
    for (int child##_index = 0, child##_going = 1; child##_going; child##_going = 0)                         \
        for (tb_node * (child) = NULL; ((child) = tb_child_at(node, child##_index)); child##_index++)

// NULL past the end.
static inline tb_node *tb_child_at(const tb_node *node, int index) {
    return node && index < node->children.count ? node->children.items[index] : NULL;
}

tb_node *tb_new_node(tb_arena *arena, tb_node_kind kind, tb_location where) __attribute__((returns_nonnull));
tb_node *tb_new_scalar(tb_arena *arena, const char *text, tb_location where) __attribute__((returns_nonnull));
tb_node *tb_clone(tb_arena *arena, const tb_node *node) __attribute__((returns_nonnull));

// NULL if `map` is NULL, is not a map, or lacks the key.
tb_node *tb_lookup(const tb_node *map, const char *key);

// Sets a key, which keeps its place if the map has it. Returns the value, which must not be in another map.
tb_node *tb_put(tb_arena *arena, tb_node *map, const char *key, tb_node *value);
void tb_remove(tb_node *map, const char *key);

// `null`, `~`, or nothing at all.
bool tb_is_null(const tb_node *node);

// Where an entry of a map is named, or else where the node is.
tb_location tb_key_location(const tb_node *node);

// Reads one document. Returns NULL after an error that leaves no tree; lesser errors are only reported.
tb_node *tb_read_yaml(tb_arena *arena, const tb_source *source, tb_problems *problems);

// Appends the node as a document, or on one line.
void tb_write_yaml(const tb_node *node, bool one_line, tb_text *text);

// A scalar's own text, or any other node on one line.
const char *tb_node_text(tb_arena *arena, const tb_node *node);

#endif
