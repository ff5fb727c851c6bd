// What the parts of a template's compilation share.
#ifndef TB_IO_SCENE_COMPILATION_H
#define TB_IO_SCENE_COMPILATION_H

#include "io/scene/scene.h"

typedef struct {
    tb_value_scope scope;
    tb_form_context context;
} tb_compilation;

// One name, or a list of them, as a list. `node` may be NULL.
static inline int tb_item_count(const tb_node *node) {
    return !node ? 0 : node->kind == TB_LIST ? node->children.count : 1;
}
static inline const tb_node *tb_item_at(const tb_node *node, int index) {
    return node->kind == TB_LIST ? node->children.items[index] : node;
}

// These take NULL for a key that is not given. After an error the result stands for none.
tb_body_name tb_compile_reference(tb_compilation *c, const tb_node *node, const char *owner, const char *key);
tb_body_name tb_compile_name(tb_compilation *c, const tb_node *node, const char *path, tb_group_kind kind);
tb_filter_template tb_compile_filter(tb_compilation *c, const tb_node *node, const char *owner,
                                     const char *key);

// A layer's number, or `otherwise`. `occupied` says that a shape is on it.
int tb_compile_layer(tb_compilation *c, const tb_node *node, bool occupied, int otherwise);

// Sets, for each layer, a bit for those that it is paired with.
void tb_compile_layer_pairs(tb_compilation *c, const tb_node *pairs, const char *path, uint64_t *blocked);

// A list of axes' names, or one text of them, as tb_body has its locks.
unsigned tb_compile_locks(tb_compilation *c, const tb_node *node, const char *path);

// A list of two numbers.
void tb_compile_interval(tb_compilation *c, const tb_node *node, const char *path, const char *unit,
                         tb_program ends[2]);

// The place of a word among `count`, or -1 after an error.
int tb_compile_word(tb_compilation *c, const tb_node *node, const char *path, const char *const *words,
                    int count);

// Sets *broken if the material cannot be used.
tb_material_choice tb_choose_material(tb_compilation *c, const tb_node *node, const char *owner,
                                      bool *broken);

tb_shape_template tb_compile_shape(tb_compilation *c, const tb_node *node, const char *path, bool *broken);

// Fill in an entry whose loops have been compiled, and return its `if`.
const tb_node *tb_compile_body(tb_compilation *c, tb_body_entry *entry, const char *path);
const tb_node *tb_compile_joint(tb_compilation *c, tb_body_entry *entry, const char *path);

tb_probe_template tb_compile_probe_keys(tb_compilation *c, const tb_node *entry, const char *path);
void tb_compile_probe(tb_compilation *c, const tb_node *entry);

#endif
