// Lua's `next` and `pairs`, in a fixed order: numbers, texts, booleans, and then objects as they were made.
#ifndef TB_IO_SCRIPT_ORDER_H
#define TB_IO_SCRIPT_ORDER_H

#include "io/script/interpreter.h"

int tb_ordered_next(lua_State *state);
int tb_ordered_pairs(lua_State *state);

#endif
