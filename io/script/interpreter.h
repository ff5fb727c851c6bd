// One script's Lua, in one variant: closed to the outside, bounded, and the same on every machine.
#ifndef TB_IO_SCRIPT_INTERPRETER_H
#define TB_IO_SCRIPT_INTERPRETER_H

#include "io/script/script.h"

#include <lauxlib.h>

enum { TB_MOST_INSTRUCTIONS = 10000000, TB_MOST_SCRIPT_BYTES = 64 << 20 }; // the first, in one callback

// Lua's state cannot be copied. To go back to a checkpoint, the script is run again from its start on the
// calls and answers that it had, which the journal holds.
typedef struct {
    TB_ARRAY(unsigned char) bytes;
    bool kept, replaying;
    int at;
} tb_journal;

typedef struct tb_interpreter {
    lua_State *state;
    const tb_actor *self; // during a call
    size_t bytes;
    uint64_t objects; // made so far
    long budget;      // of instructions, for the rest of the call
    uint64_t key, draws;
    tb_journal journal;
    struct tb_workshop *workshop;
} tb_interpreter;

tb_interpreter *tb_interpreter_create(uint64_t key);
void tb_interpreter_free(tb_interpreter *interpreter);

tb_interpreter *tb_interpreter_of(lua_State *state);

// Counts work that is done for a script in C, as so many instructions. Past the limit, it raises an error.
void tb_charge(lua_State *state, long instructions);

// A table's or a Lua function's place in the order of making, which stands in for its address. 0 for any
// other.
uint64_t tb_serial_of(lua_State *state, int index);

// Opens the safe parts of Lua's library, with our own functions in place of those that differ between runs.
void tb_open_sandbox(lua_State *state);

// The name of the part of Lua's library that the sandbox leaves out, if an error's message is about one; else
// NULL.
const char *tb_barred_in(const char *message);

// Gives the journal an answer; or while that is replaying, takes the answer from it.
void tb_pass_through_journal(tb_journal *journal, void *answer, size_t size);

#endif
