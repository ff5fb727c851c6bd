// The keys of actions.
#ifndef TB_IO_SCHEMA_ACTION_H
#define TB_IO_SCHEMA_ACTION_H

#include "io/schema/body.h"
#include "sim/action/action.h"

typedef struct {
    tb_action action;
    tb_rotation_spec rotation;
    tb_rotation_spec set_rotation; // the value of a `set` on a rotation
} tb_action_spec;

extern const tb_section TB_ACTION_SECTION;

#endif
