// The scene format as tables. Reading, checking, --set, sweeps and the reference page all follow them, so a
// key is described in one row and nowhere else.
//
// Each section of the format is read into a struct, its spec. A number that the scene does not give, and
// that has no default, is NaN there.
#ifndef TB_IO_SCHEMA_SCHEMA_H
#define TB_IO_SCHEMA_SCHEMA_H

#include "io/yaml/node.h"

typedef enum {
    // Stored as doubles. Each may be an expression.
    TB_KEY_NUMBER,
    TB_KEY_WHOLE,
    TB_KEY_BOOLEAN,
    TB_KEY_VECTOR,   // three numbers
    TB_KEY_SIZE,     // three numbers, or one for all
    TB_KEY_INERTIA,  // three numbers, or six
    TB_KEY_ROTATION, // a tb_rotation_spec
    // Stored as an int, -1 for none.
    TB_KEY_CHOICE,
    // Stored in place as its section's struct.
    TB_KEY_SECTION,
    // Stored as a pointer to the node, for the owner to read.
    TB_KEY_TEXT,
    TB_KEY_OBJECT, // one map of its section
    TB_KEY_NAMED,  // a map from names to those, or to anything if it has no section
    TB_KEY_LIST,   // a list of those, or of anything
    TB_KEY_OTHER,
    // Part of the format, but not built yet. It is refused.
    TB_KEY_PLANNED,
} tb_key_type;

typedef enum { TB_ANY, TB_NOT_NEGATIVE, TB_POSITIVE, TB_FRACTION } tb_range;

typedef struct tb_section tb_section;

typedef struct {
    const char *name;
    tb_key_type type;
    tb_range range;
    size_t offset; // in the section's struct
    const char *help;
    const char *unit;
    // The default: numbers apart by spaces, true or false, or a choice. Without one the value is NaN.
    const char *fallback;
    double most;                // 0 for no limit
    const char *const *choices; // ends in NULL
    const char *const *planned; // choices that are not built yet
    const tb_section *section;
    unsigned only_for, needed_by; // a bit for each choice of the section's `type`; only_for 0 is all
    bool fixed;                   // cannot be swept
} tb_key;

struct tb_section {
    const char *name, *help;
    size_t size; // of its struct
    const tb_key *keys;
    int key_count;
    bool switchable; // `false` or `true` in place of the map sets its `enabled`
};

// NULL if the section has no such key.
const tb_key *tb_find_key(const tb_section *section, const char *name);

void tb_consider_keys(tb_suggestion *suggestion, const tb_section *section);

// A key's default as a node. NULL if it has none.
tb_node *tb_default_node(tb_arena *arena, const tb_key *key, tb_location where);

// Appends the reference page, in Markdown.
void tb_write_reference(tb_text *text);

#endif
