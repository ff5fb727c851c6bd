// Actions, from their keys to their records.
#ifndef TB_IO_BEHAVIOR_ACTION_H
#define TB_IO_BEHAVIOR_ACTION_H

#include "io/behavior/behavior.h"

extern const tb_behavior_format TB_ACTION_FORMAT;

tb_behavior_template *tb_compile_action(tb_compilation *c, const tb_node *node, const char *path);

// Adds an item of `actions` to the template. A `set` of a map becomes one action for each of its keys.
void tb_add_action(tb_compilation *c, const tb_node *node, const char *path);

#endif
