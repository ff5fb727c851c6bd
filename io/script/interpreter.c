#include "io/script/interpreter.h"

#include "io/script/workshop.h"

#include <string.h>

enum { HEADER = 16, INSTRUCTIONS_BETWEEN_CHECKS = 1000 }; // a block's header holds its serial number

tb_interpreter *tb_interpreter_of(lua_State *state) {
    void *interpreter = NULL;
    lua_getallocf(state, &interpreter);
    return interpreter;
}

// For a new block, Lua gives the type of its object in place of the old size.
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    tb_interpreter *interpreter = context;
    char *start = block ? (char *)block - HEADER : NULL;
    size_t others = interpreter->bytes - (block ? old_size : 0);
    if (size == 0) {
        interpreter->bytes = others;
        free(start);
        return NULL;
    }
    if (size > TB_MOST_SCRIPT_BYTES - others)
        return NULL;
    char *moved = realloc(start, size + HEADER);
    if (!moved)
        tb_out_of_memory(size);
    interpreter->bytes = others + size;
    interpreter->objects += !block && (old_size == LUA_TTABLE || old_size == LUA_TFUNCTION);
    if (!block)
        memcpy(moved, &interpreter->objects, sizeof interpreter->objects);
    return moved + HEADER;
}

uint64_t tb_serial_of(lua_State *state, int index) {
    uint64_t serial = 0;
    if (lua_istable(state, index) || (lua_isfunction(state, index) && !lua_iscfunction(state, index)))
        memcpy(&serial, (const char *)lua_topointer(state, index) - HEADER, sizeof serial);
    return serial;
}

// Once the budget is spent every instruction fails, so that pcall cannot carry on.
static void check_budget(lua_State *state, lua_Debug *place) {
    tb_interpreter *interpreter = tb_interpreter_of(state);
    lua_getinfo(state, "Sl", place);
    interpreter->line = place->currentline;
    if ((interpreter->budget -= INSTRUCTIONS_BETWEEN_CHECKS) >= 0)
        return;
    lua_sethook(state, check_budget, LUA_MASKCOUNT, 1);
    lua_pushfstring(state,
                    "%s:%d: it ran past the limit of %d instructions in one call; is there an endless loop?",
                    place->short_src, place->currentline, TB_MOST_INSTRUCTIONS);
    lua_error(state);
}

void tb_charge(lua_State *state, long instructions) {
    if ((tb_interpreter_of(state)->budget -= instructions) < 0)
        lua_sethook(state, check_budget, LUA_MASKCOUNT, 1);
}

tb_interpreter *tb_interpreter_create(uint64_t key) {
    tb_interpreter *interpreter = tb_allocate(1, sizeof *interpreter);
    interpreter->key = key;
    interpreter->state = lua_newstate(allocate, interpreter);
    lua_sethook(interpreter->state, check_budget, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_CHECKS);
    return interpreter;
}

void tb_interpreter_free(tb_interpreter *interpreter) {
    if (!interpreter)
        return;
    lua_close(interpreter->state);
    tb_workshop_free(interpreter->workshop);
    free(interpreter->journal.bytes.items);
    free(interpreter);
}

void tb_pass_through_journal(tb_journal *journal, void *answer, size_t size) {
    if (journal->replaying) {
        memcpy(answer, journal->bytes.items + journal->at, size);
        journal->at += (int)size;
    } else if (journal->kept) {
        TB_RESERVE(journal->bytes, journal->bytes.count + (long)size);
        memcpy(journal->bytes.items + journal->bytes.count, answer, size);
        journal->bytes.count += (int)size;
    }
}
