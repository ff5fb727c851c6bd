// A scene's inputs as a flat list of paths and values, for telling whether two are the same and where not.
//
// Facts are about what was parsed. Comments, layout, anchors, the spelling of a number, line endings, and
// the order of keys where it has no meaning make no difference to them.
#ifndef TB_IO_SCENE_FACTS_H
#define TB_IO_SCENE_FACTS_H

#include "io/text/inputs.h"
#include "io/yaml/node.h"

#include <stdint.h>

enum { TB_ALL_LEVELS = 100 };

// All zeros is the empty list. It lives in an arena.
typedef struct {
    tb_names paths;
    TB_ARRAY(const char *) values; // each on one line; a long one is # and its digest
    TB_ARRAY(tb_location) places;
} tb_facts;

typedef struct {
    int levels;        // of the tree that are spelt out; each part below them is one digest
    bool only_outcome; // leaves out the keys that cannot change a hash or a metric, such as `description`
} tb_fact_filter;

tb_facts tb_list_facts(tb_arena *arena, const tb_node *document, const tb_inputs *inputs,
                       tb_fact_filter filter);

// Does nothing if the path is there already.
void tb_add_fact(tb_arena *arena, tb_facts *facts, const char *path, const char *value, tb_location where);

// It does not depend on the order of the facts.
uint64_t tb_digest_facts(const tb_facts *facts);

typedef struct {
    const char *path;
    const char *before, *after; // NULL where there is no such path
    tb_location where;          // of `after`
} tb_changed_fact;

typedef TB_ARRAY(tb_changed_fact) tb_changed_facts;

tb_changed_facts tb_compare_facts(tb_arena *arena, const tb_facts *before, const tb_facts *after);

// "PATH: BEFORE -> AFTER".
const char *tb_describe_change(tb_arena *arena, const tb_changed_fact *change);

#endif
