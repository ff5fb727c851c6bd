#include "io/script/interpreter.h"

#include "io/script/workshop.h"

#include <string.h>

enum { HEADER = 16, INSTRUCTIONS_BETWEEN_CHECKS = 1000 }; // a block's header holds its serial number

// Making a long text counts as instructions. Short ones are free, since whether they are made afresh depends
// on when garbage was collected.
enum { LONG_TEXT = 1024, BYTES_AN_INSTRUCTION = 64 };

static void check_budget(lua_State *state, lua_Debug *place);

// Once the budget is spent every instruction fails, so that pcall cannot carry on.
static bool overspends(lua_State *state, long instructions) {
    tb_interpreter *interpreter = tb_interpreter_of(state);
    interpreter->budget = interpreter->budget < instructions ? -1 : interpreter->budget - instructions;
    if (interpreter->budget < 0)
        lua_sethook(state, check_budget, LUA_MASKCOUNT, 1);
    return interpreter->budget < 0;
}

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
    if (!block && old_size == LUA_TSTRING && size >= LONG_TEXT)
        overspends(interpreter->state, (long)(size / BYTES_AN_INSTRUCTION));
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

void tb_charge(lua_State *state, long instructions) {
    if (!overspends(state, instructions))
        return;
    lua_pushfstring(state, "it ran past the limit of %d instructions in one call; is there an endless loop?",
                    TB_MOST_INSTRUCTIONS);
    lua_error(state);
}

static void check_budget(lua_State *state, lua_Debug *place) {
    (void)place;
    tb_charge(state, INSTRUCTIONS_BETWEEN_CHECKS);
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
    interpreter->budget = -1; // what an error has left to be closed must not act on the world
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
