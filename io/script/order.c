#include "io/script/order.h"

#include <string.h>

typedef struct {
    int rank, place;
    double number;
    lua_Integer whole;
    const char *text;
    size_t length;
} sort_key;

static sort_key key_at(lua_State *state, int index, int place) {
    sort_key key = {.place = place, .text = ""};
    int type = lua_type(state, index);
    key.rank = type == LUA_TNUMBER ? 0 : type == LUA_TSTRING ? 1 : type == LUA_TBOOLEAN ? 2 : 3;
    if (type == LUA_TSTRING)
        key.text = lua_tolstring(state, index, &key.length);
    if (type == LUA_TNUMBER)
        key.number = lua_tonumber(state, index);
    key.whole = type == LUA_TNUMBER    ? lua_tointeger(state, index)
                : type == LUA_TBOOLEAN ? lua_toboolean(state, index)
                                       : (lua_Integer)tb_serial_of(state, index);
    if (key.rank == 3 && !key.whole)
        luaL_error(state, "a key that is a coroutine or a built-in function has no fixed order");
    return key;
}

static int compare_keys(const void *first, const void *second) {
    const sort_key *a = first, *b = second;
    int text = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return a->rank != b->rank       ? a->rank - b->rank
           : a->number != b->number ? (a->number > b->number) - (a->number < b->number)
           : a->whole != b->whole   ? (a->whole > b->whole) - (a->whole < b->whole)
           : text                   ? text
                                    : (a->length > b->length) - (a->length < b->length);
}

int tb_ordered_next(lua_State *state) {
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 2);
    sort_key after = lua_isnil(state, 2) ? (sort_key){.rank = -1, .text = ""} : key_at(state, 2, 0),
             best = {.rank = 4, .text = ""};
    lua_pushnil(state); // the best key so far
    for (lua_pushnil(state); lua_next(state, 1); lua_pop(state, 1)) {
        sort_key key = key_at(state, -2, 0);
        tb_charge(state, 1);
        if (compare_keys(&key, &after) > 0 && compare_keys(&key, &best) < 0) {
            best = key;
            lua_copy(state, -2, 3);
        }
    }
    lua_pushvalue(state, 3);
    lua_rawget(state, 1);
    return lua_isnil(state, 3) ? 1 : 2;
}

// Its upvalues are the table, a list of its keys, their order, and how many have been given.
static int next_pair(lua_State *state) {
    const sort_key *keys = lua_touserdata(state, lua_upvalueindex(3));
    for (lua_Integer given = lua_tointeger(state, lua_upvalueindex(4));
         given < (lua_Integer)lua_rawlen(state, lua_upvalueindex(2));) {
        lua_rawgeti(state, lua_upvalueindex(2), keys[given++].place);
        lua_pushinteger(state, given);
        lua_replace(state, lua_upvalueindex(4));
        lua_pushvalue(state, -1);
        if (lua_rawget(state, lua_upvalueindex(1)) != LUA_TNIL)
            return 2;
        lua_pop(state, 2);
    }
    return 0;
}

int tb_ordered_pairs(lua_State *state) {
    if (luaL_getmetafield(state, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(state, 1);
        lua_call(state, 1, 3);
        return 3;
    }
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 1);
    lua_newtable(state);
    int count = 0;
    for (lua_pushnil(state); lua_next(state, 1); lua_rawseti(state, 2, ++count))
        lua_copy(state, -2, -1);
    tb_charge(state, 10L * count);
    sort_key *keys = lua_newuserdatauv(state, sizeof *keys * (size_t)count, 0);
    for (int i = 0; i < count; i++, lua_pop(state, 1)) {
        lua_rawgeti(state, 2, i + 1);
        keys[i] = key_at(state, -1, i + 1);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    lua_pushinteger(state, 0);
    lua_pushcclosure(state, next_pair, 4);
    return 1;
}
