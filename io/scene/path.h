// Paths into a scene, as --set and sweeps name them: a parameter, or keys and indices joined by dots.
#ifndef TB_IO_SCENE_PATH_H
#define TB_IO_SCENE_PATH_H

#include "io/schema/scene.h"

// A body's entry keeps the altered entry of its copy N under the key "copy N".
#define TB_COPY_PREFIX "copy "

// Sets a path, making whatever maps and vectors lead to it. A null value removes it. Returns false after an
// error, which is reported at `named`.
bool tb_set_path(tb_arena *arena, tb_node *root, const char *path, tb_node *value, tb_location named,
                 tb_problems *problems);

typedef struct {
    bool valid;
    const tb_node *value; // what the scene or the schema's default has there; NULL for nothing
    const char *unit;     // NULL if the path has none
    const tb_key *key;    // the last key of the schema on the way; NULL if there is none
} tb_path_info;

// Looks a path up, and leaves the scene as it is.
tb_path_info tb_inspect_path(tb_arena *arena, const tb_node *root, const char *path, tb_location named,
                             tb_problems *problems);

// A parameter's path without "parameters."; any other as it is.
const char *tb_short_path(const char *path);

// Whether `inner` is `outer` or lies within it.
bool tb_path_covers(const char *outer, const char *inner);

// The longest key of a map that is the path or its first parts, since a swept key has dots of its own. Or
// NULL.
const char *tb_key_beginning(const tb_node *map, const char *path);

// Whether the path lies in a part of the scene that cannot be swept.
bool tb_is_fixed_path(const tb_node *root, const char *path);

// For a name that ends in _N, returns N and sets the length of the rest. Otherwise returns -1.
int tb_copy_number(const char *name, size_t *stem_length);

#endif
