// A form is one map of the scene, compiled against its section of the schema: a struct with all that is
// constant filled in, and a small program for each number that is not.
#ifndef TB_IO_SCENE_FORM_H
#define TB_IO_SCENE_FORM_H

#include "io/expression/compiler.h"
#include "io/schema/scene.h"

typedef struct tb_form_scope tb_form_scope;

// What forms are compiled in. A particular scope begins with this struct. One of constants has `names` alone.
struct tb_form_scope {
    tb_scope names;
    // The value that `node` stands for, if it is the name of a parameter that is not a number; else `node`.
    const tb_node *(*resolve)(tb_form_scope *scope, const tb_node *node);
    // The dimension of the values that a sweep puts in a variable.
    tb_dimension (*swept_dimension)(tb_form_scope *scope, int variable);
    // Tells the scope that a key with this unit takes the node's value as it is.
    void (*used_as)(tb_form_scope *scope, const tb_node *node, const char *unit);
};

typedef struct {
    tb_arena *arena;
    tb_problems *problems;
    tb_form_scope *scope; // NULL allows constants only
} tb_form_context;

typedef struct {
    size_t offset;
    tb_program program;
    const tb_key *key;
    const tb_node *node;
    const char *path;
} tb_binding;

// A value that a form leaves to its owner: a name, or a number that uses signals.
typedef struct {
    size_t offset;
    const tb_key *key;
    const tb_node *node;
    const char *path;
} tb_deferred;

typedef struct {
    const tb_node *node; // NULL where the scene has no such map
    const char *path;
    void *prototype;
    size_t size;
    TB_ARRAY(tb_binding) bindings;
    TB_ARRAY(tb_deferred) mentions, cues;
    bool broken; // it has errors, and must not be filled
} tb_form;

// `node` may be NULL, which gives the defaults.
tb_form tb_compile_form(const tb_form_context *context, const tb_section *section, const tb_node *node,
                        const char *path);

// Compiles one scalar. The program is empty after an error. `dimension` may be NULL.
tb_program tb_compile_number(const tb_form_context *context, const tb_node *node, const char *path,
                             tb_dimension *dimension);

// The same, checking its units against `unit` unless that is NULL.
tb_program tb_compile_quantity(const tb_form_context *context, const tb_node *node, const char *path,
                               const char *unit);

// Whether a scalar needs more than a scene's values to compile. If so, it is left to the scope that has
// signals.
bool tb_needs_signals(const tb_form_context *context, const tb_node *node);

// Parses one scalar, for scopes of other kinds. NULL after an error.
const tb_syntax *tb_parse_node(tb_arena *arena, const tb_node *node, const char *path, tb_problems *problems);

const tb_node *tb_resolve(const tb_form_context *context, const tb_node *node);

// What a value of this key must be, if it is not; else NULL.
const char *tb_value_fault(const tb_key *key, double value);

// "a.b", or "b" where the first is empty.
const char *tb_join_path(tb_arena *arena, const char *path, const char *key);

// Sets `rotation`, and returns NULL; or returns what is wrong with the spec.
const char *tb_rotation_of(const tb_rotation_spec *spec, tb_quat *rotation);

#endif
