// Lua's library, less what reaches outside, and with our own functions wherever Lua's depend on addresses,
// the clock or the C library.
#include "io/script/order.h"
#include "io/script/patterns.h"
#include "sim/base/random.h"

#include <lualib.h>
#include <string.h>

// ---- Functions that would differ between runs ----

static int call_original(lua_State *state) {
    return lua_tocfunction(state, lua_upvalueindex(1))(state);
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

// ---- Functions that loop in C, where no instructions are counted ----

static int call_at_a_cost(lua_State *state, double rounds) {
    tb_charge(state, (long)tb_clamp(tb_given_or(rounds, 0) / 4, 0, 2 * TB_MOST_INSTRUCTIONS));
    return call_original(state);
}

static int costly_repeat(lua_State *state) {
    return call_at_a_cost(state, lua_rawlen(state, 1) ? 0 : lua_tonumber(state, 2)); // else memory bounds it
}

static int costly_move(lua_State *state) {
    return call_at_a_cost(state, lua_tonumber(state, 3) - lua_tonumber(state, 2));
}

static double items_after_place(lua_State *state) {
    return lua_istable(state, 1) ? (double)luaL_len(state, 1) - lua_tonumber(state, 2) : 0;
}

static int costly_insert(lua_State *state) {
    return call_at_a_cost(state, lua_gettop(state) > 2 ? items_after_place(state) : 0);
}

static int costly_remove(lua_State *state) {
    return call_at_a_cost(state, lua_isnoneornil(state, 2) ? 0 : items_after_place(state));
}

static int costly_find(lua_State *state) {
    tb_charge_for_pattern(state, TB_FIND);
    return call_original(state);
}

static int costly_match(lua_State *state) {
    tb_charge_for_pattern(state, TB_MATCH);
    return call_original(state);
}

static int costly_gmatch(lua_State *state) {
    tb_charge_for_pattern(state, TB_GMATCH);
    return call_original(state);
}

static int costly_gsub(lua_State *state) {
    tb_charge_for_pattern(state, TB_GSUB);
    return call_original(state);
}

// ---- Opening ----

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

static const char *const BARRED[] = {"io",     "os",       "debug", "package",       "require",
                                     "dofile", "loadfile", "load",  "collectgarbage"};

const char *tb_barred_in(const char *message) {
    static const char BEFORE[] = "a nil value (global '";
    const char *name = strstr(message, BEFORE);
    for (int i = 0; name && i < TB_COUNT(BARRED); i++)
        if (tb_starts_with(name + strlen(BEFORE), BARRED[i]) &&
            name[strlen(BEFORE) + strlen(BARRED[i])] == '\'')
            return BARRED[i];
    return NULL;
}

void tb_open_sandbox(lua_State *state) {
    static const luaL_Reg LIBRARIES[] = {{LUA_GNAME, luaopen_base}, {"coroutine", luaopen_coroutine},
                                         {"math", luaopen_math},    {"string", luaopen_string},
                                         {"table", luaopen_table},  {"utf8", luaopen_utf8}};
    for (int i = 0; i < TB_COUNT(LIBRARIES); i++, lua_pop(state, 1))
        luaL_requiref(state, LIBRARIES[i].name, LIBRARIES[i].func, 1);
    replace(state, LUA_GNAME, "next", tb_ordered_next);
    replace(state, LUA_GNAME, "pairs", tb_ordered_pairs);
    replace(state, LUA_GNAME, "tostring", plain_text);
    replace(state, LUA_GNAME, "setmetatable", plain_metatable);
    replace(state, "string", "format", plain_format);
    replace(state, "string", "rep", costly_repeat);
    replace(state, "string", "find", costly_find);
    replace(state, "string", "match", costly_match);
    replace(state, "string", "gmatch", costly_gmatch);
    replace(state, "string", "gsub", costly_gsub);
    replace(state, "table", "move", costly_move);
    replace(state, "table", "insert", costly_insert);
    replace(state, "table", "remove", costly_remove);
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
    for (int i = 0; i < TB_COUNT(BARRED); i++) {
        lua_pushnil(state);
        lua_setglobal(state, BARRED[i]);
    }
    if (luaL_loadbufferx(state, PRELUDE, sizeof PRELUDE - 1, "=library", "t") != LUA_OK)
        lua_error(state);
    lua_call(state, 0, 0);
}
