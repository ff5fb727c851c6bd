// Lua scripts, as behaviours. docs/scripts.md describes what they can do.
#ifndef TB_IO_SCRIPT_SCRIPT_H
#define TB_IO_SCRIPT_SCRIPT_H

#include "io/behavior/behavior.h"

// A script's text, and what can be told from it before it runs.
typedef struct tb_script_source {
    const char *name; // of its file, after a '=', as Lua takes it
    const char *text; // an inline one is moved down to its line in the scene
    size_t length;
    const tb_scene *scene;
    const tb_template *owner;
    int variables;   // how many of the scene's it can read
    tb_names counts; // its texts that use impacts() or events(), which are cues
} tb_script_source;

extern const tb_behavior_format TB_SCRIPT_FORMAT;
extern const tb_behavior_kind TB_SCRIPT_KIND;

// The text of an item of `scripts`, or NULL. A file that cannot be read is reported.
const char *tb_script_text(tb_compilation *c, const tb_node *item);

#endif
