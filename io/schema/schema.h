// The scene format as tables. Reading, checking, --set, sweeps and the reference page all follow them, so a
// key is described in one row and nowhere else.
//
// Each section of the format is read into a struct, its spec. A number that the scene does not give, and
// that has no default, is NaN there.
#ifndef TB_IO_SCHEMA_SCHEMA_H
#define TB_IO_SCHEMA_SCHEMA_H

#include "io/yaml/node.h"
#include "sim/action/setting.h"

typedef enum {
    // Stored as doubles. Each may be an expression.
    TB_KEY_NUMBER,
    TB_KEY_WHOLE,
    TB_KEY_BOOLEAN,
    TB_KEY_VECTOR,   // three numbers
    TB_KEY_AIM,      // a tb_aim: three numbers, or a body's name
    TB_KEY_SIZE,     // three numbers, or one for all
    TB_KEY_INERTIA,  // three numbers, or six
    TB_KEY_ROTATION, // a tb_rotation_spec
    // Stored as an int, -1 for none.
    TB_KEY_CHOICE,
    // Names, which are looked up in each variant. Stored as an int, or for joints as a tb_body_range.
    TB_KEY_BODY,
    TB_KEY_FILTER, // by default everything; or nothing, with a fallback of false
    TB_KEY_REGION, // a filter that names sensors
    TB_KEY_JOINTS,
    // Stored in place as its section's struct.
    TB_KEY_SECTION,
    // Stored as a pointer to the node, for the owner to read; or not at all, with an offset of TB_NOT_STORED.
    TB_KEY_TEXT,
    TB_KEY_OBJECT, // one map of its section
    TB_KEY_NAMED,  // a map from names to those, or to anything if it has no section
    TB_KEY_LIST,   // a list of those, or of anything
    TB_KEY_OTHER,
    TB_KEY_TYPES
} tb_key_type;

#define TB_NOT_STORED SIZE_MAX

// What a `set` action takes for a key, where its type does not say.
typedef enum {
    TB_AS_TYPED,
    TB_AS_NUMBER,
    TB_AS_FILTER,
    TB_AS_INTERVAL,
    TB_AS_LAYER,
    TB_AS_LAYER_PAIRS,
    TB_AS_LOCKS,
    TB_AS_MATERIAL
} tb_live_form;

// Where a key's value lies in a running model.
typedef struct {
    tb_holder holder; // TB_UNCHANGING for a key that `set` cannot change
    size_t offset, size;
    tb_live_form form;
} tb_live;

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
    const double *values;       // for a number: those that its choices stand for
    const tb_section *section;
    unsigned only_for, needed_by; // a bit for each choice of the section's selector; only_for 0 is all
    bool fixed;                   // cannot be swept
    bool cued;                    // may use signals
    bool settled;                 // `set` cannot change it, though its section is a record
    tb_live live;
} tb_key;

struct tb_section {
    const char *name, *help;
    size_t size; // of its struct
    const tb_key *keys;
    int key_count;
    bool switchable; // `false` or `true` in place of the map sets its `enabled`, and a map makes that true
    bool is_record;  // its struct is part of a behaviour's record, so `set` can change its keys
};

// NULL if the section has no such key.
const tb_key *tb_find_key(const tb_section *section, const char *name);

// The key, `type` or `do`, that decides which others apply. NULL if there is none.
const tb_key *tb_selector_of(const tb_section *section);

// Whether a `set` action can change a key.
bool tb_is_live(const tb_section *section, const tb_key *key);

void tb_consider_keys(tb_suggestion *suggestion, const tb_section *section);

// A key's default as a node. NULL if it has none.
tb_node *tb_default_node(tb_arena *arena, const tb_key *key, tb_location where);

// Appends the reference page, in Markdown.
void tb_write_reference(tb_text *text);

#endif
