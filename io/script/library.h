// The table `tumble`, through which a script sees its world and acts on it.
#ifndef TB_IO_SCRIPT_LIBRARY_H
#define TB_IO_SCRIPT_LIBRARY_H

#include "io/script/interpreter.h"

void tb_open_library(lua_State *state);

// These set a field of the table on top of the stack. A body is its name, or nil; a vector has x, y and z,
// and is a list as well.
void tb_set_number(lua_State *state, const char *field, double value);
void tb_set_body(lua_State *state, const char *field, int body);
void tb_set_vector(lua_State *state, const char *field, tb_vec3 vector);

#endif
