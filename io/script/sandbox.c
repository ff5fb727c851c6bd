// Lua's library, less what reaches outside, and with our own functions wherever Lua's depend on addresses,
// the clock or the C library.
#include "io/script/interpreter.h"
#include "sim/base/random.h"

#include <lualib.h>
#include <string.h>

// ---- The order of a table's keys: numbers, texts, booleans, and then objects as they were made ----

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

static int ordered_next(lua_State *state) {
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

static int ordered_pairs(lua_State *state) {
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

// ---- Other functions ----

static int call_original(lua_State *state) {
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    lua_call(state, lua_gettop(state) - 1, 1);
    return 1;
}

static void hide_address(lua_State *state, int index) {
    if (lua_type(state, index) < LUA_TTABLE)
        return;
    if (!luaL_callmeta(state, index, "__tostring"))
        lua_pushfstring(state, "%s: %I", luaL_typename(state, index),
                        (lua_Integer)tb_serial_of(state, index));
    lua_replace(state, index);
}

static int plain_text(lua_State *state) {
    luaL_checkany(state, 1);
    hide_address(state, 1);
    if (lua_type(state, 1) == LUA_TNUMBER && isnan(lua_tonumber(state, 1))) // whose sign depends on the CPU
        lua_pushliteral(state, "nan");
    else
        luaL_tolstring(state, 1, NULL);
    return 1;
}

static int plain_format(lua_State *state) {
    for (const char *at = luaL_checkstring(state, 1);
         (at = strchr(at, '%')) && *(at += 1 + strspn(at + 1, "-0123456789")); at++)
        luaL_argcheck(state, *at != 'p', 1, "addresses differ between runs");
    for (int i = 2; i <= lua_gettop(state); i++)
        hide_address(state, i);
    return call_original(state);
}

static int plain_metatable(lua_State *state) {
    static const char *const TIMED[] = {"__gc", "__mode"};
    for (int i = 0; lua_istable(state, 2) && i < TB_COUNT(TIMED); i++, lua_pop(state, 1)) {
        lua_pushstring(state, TIMED[i]);
        if (lua_rawget(state, 2) != LUA_TNIL)
            return luaL_error(state, "%s depends on when garbage is collected, which differs between runs",
                              TIMED[i]);
    }
    return call_original(state);
}

static const struct {
    const char *name;
    double (*function)(double);
} ELEMENTARY[] = {{"sin", tb_sin},   {"cos", tb_cos},   {"tan", tb_tan},
                  {"asin", tb_asin}, {"acos", tb_acos}, {"exp", tb_exp}};

static int elementary(lua_State *state) {
    lua_pushnumber(
        state, ELEMENTARY[lua_tointeger(state, lua_upvalueindex(1))].function(luaL_checknumber(state, 1)));
    return 1;
}

static int arc_tangent(lua_State *state) {
    lua_pushnumber(state, tb_atan2(luaL_checknumber(state, 1), luaL_optnumber(state, 2, 1)));
    return 1;
}

static int logarithm(lua_State *state) {
    double x = luaL_checknumber(state, 1), base = luaL_optnumber(state, 2, NAN),
           power = isnan(base) ? tb_log(x) : tb_log(x) / tb_log(base);
    lua_pushnumber(state, tb_pow(base, round(power)) == x && !isnan(base) ? round(power) : power);
    return 1;
}

static int draw(lua_State *state) {
    tb_interpreter *interpreter = tb_interpreter_of(state);
    uint64_t key = tb_mix(interpreter->key, interpreter->draws++);
    int given = lua_gettop(state);
    if (!given) {
        lua_pushnumber(state, tb_uniform(key));
        return 1;
    }
    lua_Integer low = given > 1 ? luaL_checkinteger(state, 1) : 1,
                high = luaL_checkinteger(state, given > 1 ? 2 : 1);
    luaL_argcheck(state, low <= high, given, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low + 1, drawn = (uint64_t)low + (span ? key % span : key);
    lua_pushinteger(state, (lua_Integer)drawn);
    return 1;
}

// Without a seed, the sequence goes on.
static int reseed(lua_State *state) {
    tb_interpreter *interpreter = tb_interpreter_of(state);
    double seed = luaL_optnumber(state, 1, 0);
    if (!lua_isnone(state, 1)) {
        memcpy(&interpreter->key, &seed, sizeof seed);
        interpreter->draws = 0;
    }
    return 0;
}

static int refuse(lua_State *state) {
    return luaL_error(state, "'%s' is not available: a script cannot reach files, processes or the clock",
                      lua_tostring(state, lua_upvalueindex(1)));
}

// Lua's own sort picks its pivots by the clock. Its xpcall would run a handler beyond the limit on
// instructions.
static const char PRELUDE[] =
    "local pcall, move, pack, unpack = pcall, table.move, table.pack, table.unpack\n"
    "function table.sort(list, less)\n"
    "  less = less or function(a, b) return a < b end\n"
    "  local function sort(low, high)\n"
    "    if low >= high then return end\n"
    "    local middle = (low + high) // 2\n"
    "    sort(low, middle) sort(middle + 1, high)\n"
    "    local left, i, k = move(list, low, middle, 1, {}), 1, middle + 1\n"
    "    while i <= middle - low + 1 do\n"
    "      local to = i + k - middle + low - 2\n"
    "      if k <= high and less(list[k], left[i]) then list[to], k = list[k], k + 1\n"
    "      else list[to], i = left[i], i + 1 end\n"
    "    end\n"
    "  end\n"
    "  sort(1, #list)\n"
    "end\n"
    "function xpcall(call, handler, ...)\n"
    "  local results = pack(pcall(call, ...))\n"
    "  if results[1] then return unpack(results, 1, results.n) end\n"
    "  return false, handler(results[2])\n"
    "end\n";

// The new function has the old as its upvalue.
static void replace(lua_State *state, const char *library, const char *name, lua_CFunction function) {
    lua_getglobal(state, library);
    lua_getfield(state, -1, name);
    lua_pushcclosure(state, function, 1);
    lua_setfield(state, -2, name);
    lua_pop(state, 1);
}

// Each is a table that refuses to be looked into or called.
static void bar_the_outside(lua_State *state) {
    static const char *const BARRED[] = {"io",     "os",       "debug", "package",       "require",
                                         "dofile", "loadfile", "load",  "collectgarbage"};
    for (int i = 0; i < TB_COUNT(BARRED); i++) {
        lua_newtable(state);
        lua_newtable(state);
        lua_pushstring(state, BARRED[i]);
        lua_pushcclosure(state, refuse, 1);
        lua_pushvalue(state, -1);
        lua_setfield(state, -3, "__index");
        lua_setfield(state, -2, "__call");
        lua_setmetatable(state, -2);
        lua_setglobal(state, BARRED[i]);
    }
}

void tb_open_sandbox(lua_State *state) {
    static const luaL_Reg LIBRARIES[] = {{LUA_GNAME, luaopen_base}, {"coroutine", luaopen_coroutine},
                                         {"math", luaopen_math},    {"string", luaopen_string},
                                         {"table", luaopen_table},  {"utf8", luaopen_utf8}};
    for (int i = 0; i < TB_COUNT(LIBRARIES); i++, lua_pop(state, 1))
        luaL_requiref(state, LIBRARIES[i].name, LIBRARIES[i].func, 1);
    replace(state, LUA_GNAME, "next", ordered_next);
    replace(state, LUA_GNAME, "pairs", ordered_pairs);
    replace(state, LUA_GNAME, "tostring", plain_text);
    replace(state, LUA_GNAME, "setmetatable", plain_metatable);
    replace(state, "string", "format", plain_format);
    replace(state, "math", "atan", arc_tangent);
    replace(state, "math", "log", logarithm);
    replace(state, "math", "random", draw);
    replace(state, "math", "randomseed", reseed);
    lua_getglobal(state, "math");
    for (int i = 0; i < TB_COUNT(ELEMENTARY); i++) {
        lua_pushinteger(state, i);
        lua_pushcclosure(state, elementary, 1);
        lua_setfield(state, -2, ELEMENTARY[i].name);
    }
    static const char *const OLD_NAMES[] = {"cosh", "sinh", "tanh", "log10",
                                            "pow"}; // which some builds of Lua keep
    for (int i = 0; i < TB_COUNT(OLD_NAMES); i++) {
        lua_pushnil(state);
        lua_setfield(state, -2, OLD_NAMES[i]);
    }
    lua_pop(state, 1);
    bar_the_outside(state);
    if (luaL_loadbufferx(state, PRELUDE, sizeof PRELUDE - 1, "=library", "t") != LUA_OK)
        lua_error(state);
    lua_call(state, 0, 0);
}
