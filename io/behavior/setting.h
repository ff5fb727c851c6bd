// The `path` and `value` of a `set` action.
#ifndef TB_IO_BEHAVIOR_SETTING_H
#define TB_IO_BEHAVIOR_SETTING_H

#include "io/behavior/behavior.h"

typedef struct {
    tb_setting setting;
    const tb_key *key;
    tb_body_name owner; // the bodies or joints, if it is theirs
    int world;          // 1 + the world whose own material it is, or 0
    int part;           // the one number of a vector that is set, or -1
    // The value, where the action's form cannot read it.
    tb_value constant;
    tb_material_choice material;
    tb_program ends[2];
} tb_setting_template;

// Makes `row`, the action's key `value`, fit the path. `value` may be NULL. Returns NULL after an error.
const tb_setting_template *tb_compile_setting(tb_compilation *c, const tb_node *path, const tb_node *value,
                                              const char *action, tb_key *row);

void tb_build_setting(const tb_making *m, const tb_setting_template *from, tb_action_spec *spec);

// Once the model is whole.
void tb_check_setting(const tb_making *m, const tb_deed *deed);

#endif
