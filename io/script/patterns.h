// The cost of Lua's string patterns. Its matcher runs in C, where no instructions are counted, and may
// backtrack for ever. So each search is first rehearsed here, step by step, against the script's budget.
#ifndef TB_IO_SCRIPT_PATTERNS_H
#define TB_IO_SCRIPT_PATTERNS_H

#include "io/script/interpreter.h"

typedef enum { TB_FIND, TB_MATCH, TB_GMATCH, TB_GSUB } tb_pattern_use;

// The arguments of that function of `string` are on the stack. Past the limit, it raises an error.
void tb_charge_for_pattern(lua_State *state, tb_pattern_use use);

#endif
