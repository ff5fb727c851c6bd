#include "io/script/library.h"

#include "io/schema/script.h"
#include "io/script/workshop.h"
#include "io/text/encoding.h"

#include <string.h>

// What each call costs of a script's budget, in instructions.
enum { COST_OF_A_VALUE = 10, COST_OF_READING = 50, COST_OF_A_JOB = 500, MOST_DEPTH = 16 };

static const tb_script_source *source_of(lua_State *state) {
    return ((const tb_script *)tb_interpreter_of(state)->self->record)->source;
}

void tb_set_number(lua_State *state, const char *field, double value) {
    lua_pushnumber(state, value);
    lua_setfield(state, -2, field);
}

static void push_body(lua_State *state, int body) {
    lua_pushstring(state, body < 0 ? NULL : source_of(state)->scene->body_names[body]);
}

void tb_set_body(lua_State *state, const char *field, int body) {
    push_body(state, body);
    lua_setfield(state, -2, field);
}

static void set_components(lua_State *state, tb_vec3 vector) {
    tb_set_number(state, "x", vector.x);
    tb_set_number(state, "y", vector.y);
    tb_set_number(state, "z", vector.z);
}

void tb_set_vector(lua_State *state, const char *field, tb_vec3 vector) {
    lua_createtable(state, 3, 3);
    set_components(state, vector);
    for (int i = 0; i < 3; i++) {
        lua_pushnumber(state, tb_component(vector, i));
        lua_rawseti(state, -2, i + 1);
    }
    lua_setfield(state, -2, field);
}

// ---- From Lua's values to a scene's ----

static tb_node *node_of(lua_State *state, tb_arena *arena, int index, int depth);

static int compare_entries(const void *first, const void *second) {
    const char *a = (*(const tb_node *const *)first)->key->text,
               *b = (*(const tb_node *const *)second)->key->text;
    while (*a && *a == *b)
        a++, b++;
    return *a - *b;
}

// A table with items, or with nothing, is a list; and so is one of x, y and z, with or without w. A map is
// put in a fixed order.
static tb_node *node_of_table(lua_State *state, tb_arena *arena, int index, int depth) {
    tb_node *node = tb_new_node(arena, TB_LIST, TB_NOWHERE);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(state, index); i++, lua_pop(state, 1)) {
        lua_rawgeti(state, index, i);
        tb_node *item = node_of(state, arena, lua_gettop(state), depth);
        TB_ARENA_PUSH(arena, node->children, item);
    }
    if (node->children.count)
        return node;
    tb_node *map = tb_new_node(arena, TB_MAP, TB_NOWHERE);
    for (lua_pushnil(state); lua_next(state, index); lua_pop(state, 1)) {
        if (lua_type(state, -2) != LUA_TSTRING)
            luaL_error(state, "a table's keys must be names, or 1, 2, 3 and so on");
        tb_put(arena, map, tb_format(arena, "%s", lua_tostring(state, -2)),
               node_of(state, arena, lua_gettop(state), depth));
    }
    if (!map->children.count)
        return node;
    qsort(map->children.items, (size_t)map->children.count, sizeof(tb_node *), compare_entries);
    if (map->children.count != (tb_lookup(map, "w") ? 4 : 3) || !tb_lookup(map, "x") ||
        !tb_lookup(map, "y") || !tb_lookup(map, "z"))
        return map;
    for (int i = 0; i < map->children.count; i++) {
        tb_node *component = tb_lookup(map, (const char *[]){"x", "y", "z", "w"}[i]);
        TB_ARENA_PUSH(arena, node->children, component);
    }
    return node;
}

static tb_node *node_of(lua_State *state, tb_arena *arena, int index, int depth) {
    int type = lua_type(state, index);
    luaL_checkstack(state, 4, NULL);
    tb_charge(state, COST_OF_A_VALUE);
    if (depth > MOST_DEPTH)
        luaL_error(state, "this table is too deep");
    if (type == LUA_TTABLE)
        return node_of_table(state, arena, index, depth + 1);
    if (type == LUA_TNUMBER && !isfinite(lua_tonumber(state, index)))
        luaL_error(state, "expected a finite number");
    if (type != LUA_TNUMBER && type != LUA_TSTRING && type != LUA_TBOOLEAN)
        luaL_error(state, "expected a number, a text, a boolean or a table, not %s",
                   luaL_typename(state, index));
    return tb_new_scalar(arena,
                         type == LUA_TBOOLEAN  ? (lua_toboolean(state, index) ? "true" : "false")
                         : type == LUA_TNUMBER ? tb_format(arena, "%.17g", lua_tonumber(state, index))
                                               : tb_format(arena, "%s", lua_tostring(state, index)),
                         TB_NOWHERE);
}

// ---- The functions ----

static tb_arena *begin(lua_State *state, long cost) {
    tb_interpreter *interpreter = tb_interpreter_of(state);
    tb_charge(state, cost);
    if (!interpreter->workshop)
        interpreter->workshop = tb_workshop_create(source_of(state));
    return tb_begin_job(interpreter->workshop);
}

// Passes the outcome of a job through the journal, and raises its fault if it has one.
static void answer(lua_State *state, const char *fault, void *result, size_t size) {
    tb_journal *journal = &tb_interpreter_of(state)->journal;
    char message[256] = "";
    for (size_t i = 0; fault && fault[i] && i + 1 < sizeof message; i++)
        message[i] = fault[i];
    bool failed = fault;
    tb_pass_through_journal(journal, &failed, sizeof failed);
    tb_pass_through_journal(journal, failed ? message : result, failed ? sizeof message : size);
    if (failed)
        luaL_error(state, "%s", message);
}

// A parameter that is not a number is a text or a list.
static void push_value(lua_State *state, const char *text) {
    tb_interpreter *in = tb_interpreter_of(state);
    const tb_script_source *source = source_of(state);
    int variable = tb_variable_named(source->scene, text);
    const tb_definition *definition = &source->owner->definitions[variable];
    if (variable && definition->state == TB_IS_OTHER && definition->node->kind == TB_SCALAR) {
        lua_pushstring(state, definition->node->text);
    } else if (variable && definition->state == TB_IS_OTHER && definition->node->kind == TB_LIST) {
        luaL_checkstack(state, 2, NULL);
        lua_newtable(state);
        TB_EACH_CHILD (item, definition->node) {
            if (item->variable)
                lua_pushnumber(state,
                               in->self->model->records
                                   .items[((const tb_script *)in->self->record)->variables + item->variable]);
            else
                push_value(state, item->text);
            lua_rawseti(state, -2, item_index + 1);
        }
    } else {
        double value = 0;
        answer(state, in->journal.replaying ? NULL : tb_read_for_script(in->workshop, in->self, text, &value),
               &value, sizeof value);
        lua_pushnumber(state, value);
    }
}

static int get(lua_State *state) {
    begin(state, COST_OF_READING);
    push_value(state, luaL_checkstring(state, 1));
    return 1;
}

static int carry_out(lua_State *state, tb_node *action) {
    tb_interpreter *in = tb_interpreter_of(state);
    int spawned = -1;
    answer(state, in->journal.replaying ? NULL : tb_act_for_script(in->workshop, in->self, action, &spawned),
           &spawned, sizeof spawned);
    push_body(state, spawned);
    return 1;
}

// The copies of each body are counted in Lua's registry, so that going back to a checkpoint counts them
// again.
static int spawn(lua_State *state, tb_node *action, const char *body, double most) {
    luaL_getsubtable(state, LUA_REGISTRYINDEX, "copies");
    lua_getfield(state, -1, body);
    double made = lua_tonumber(state, -1);
    if (most >= 0 && made >= most)
        lua_pushnil(state);
    else
        carry_out(state, action);
    lua_pushnumber(state, made + !lua_isnil(state, -1));
    lua_setfield(state, -4, body);
    return 1;
}

static int act(lua_State *state) {
    tb_arena *arena = begin(state, COST_OF_A_JOB);
    luaL_checktype(state, 1, LUA_TTABLE);
    tb_node *action = node_of(state, arena, 1, 0), *deed = tb_lookup(action, "action");
    luaL_argcheck(state, deed, 1, "'action' is missing, as in {action = \"impulse\", ...}");
    tb_remove(action, "action");
    tb_put(arena, action, "do", deed);
    const tb_node *body = tb_lookup(action, "body");
    if (tb_equal(deed->text, "spawn") && body && body->kind == TB_SCALAR &&
        lua_getfield(state, 1, "max") == LUA_TNUMBER)
        return spawn(state, action, body->text, lua_tonumber(state, -1));
    return carry_out(state, action);
}

static int set(lua_State *state) {
    tb_arena *arena = begin(state, COST_OF_A_JOB);
    tb_node *action = tb_new_node(arena, TB_MAP, TB_NOWHERE);
    luaL_checkstring(state, 1);
    tb_put(arena, action, "do", tb_new_scalar(arena, "set", TB_NOWHERE));
    tb_put(arena, action, "path", node_of(state, arena, 1, 0));
    tb_put(arena, action, "value", node_of(state, arena, 2, 0));
    return carry_out(state, action);
}

static int probe(lua_State *state) {
    tb_arena *arena = begin(state, COST_OF_A_JOB);
    tb_interpreter *in = tb_interpreter_of(state);
    luaL_checktype(state, 1, LUA_TTABLE);
    const tb_node *keys = node_of(state, arena, 1, 0);
    tb_probe_result hit = {0};
    answer(state, in->journal.replaying ? NULL : tb_probe_for_script(in->workshop, in->self, keys, &hit),
           &hit, sizeof hit);
    if (!hit.count) {
        lua_pushnil(state);
        return 1;
    }
    lua_newtable(state);
    tb_set_body(state, "body", hit.body);
    lua_pushinteger(state, hit.part);
    lua_setfield(state, -2, "part");
    tb_set_number(state, "count", hit.count);
    tb_set_number(state, "distance", hit.distance);
    tb_set_vector(state, "point", hit.point);
    set_components(state, hit.point);
    return 1;
}

static int log_event(lua_State *state, const char *name, double value, int other) {
    const tb_interpreter *in = tb_interpreter_of(state);
    const tb_actor *self = in->self;
    int kind = tb_find_name(&source_of(state)->scene->event_kinds, name),
        body = ((const tb_script *)self->record)->body;
    tb_charge(state, COST_OF_A_JOB);
    if (kind < 0)
        return luaL_error(state, "the kind '%s' must be written out whole in the script", name);
    if (!in->journal.replaying)
        TB_PUSH(self->batch->worlds[self->world].log.events,
                (tb_event){tb_time_of(self), kind, body, other, -1, isnan(value) ? NAN : value,
                           body < 0 ? TB_ZERO : tb_vector_or(tb_state_of(self, body).center, TB_ZERO)});
    return 0;
}

static int emit(lua_State *state) {
    const char *kind = luaL_checkstring(state, 1);
    tb_body_range named = {0};
    if (lua_type(state, 2) == LUA_TSTRING && !lua_isnumber(state, 2))
        return log_event(state, kind, 0,
                         tb_find_bodies(source_of(state)->scene, lua_tostring(state, 2), &named) &&
                                 named.count == 1
                             ? named.first
                             : -1);
    return log_event(state, kind,
                     lua_isboolean(state, 2) ? lua_toboolean(state, 2) : luaL_optnumber(state, 2, 0), -1);
}

// Keeps what is whole UTF-8 and fits, with a question mark for any other byte.
static void copy_line(char line[TB_LINE_BYTES], const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        size_t size = text[at] ? tb_character_length(text + at, length - at) : 0;
        if (at + (size ? size : 1) >= TB_LINE_BYTES)
            return;
        memcpy(line + at, size ? text + at : "?", size ? size : 1);
        at += size ? size : 1;
    }
}

// Its upvalue is `tostring`.
static int print(lua_State *state) {
    const tb_interpreter *in = tb_interpreter_of(state);
    int count = lua_gettop(state), number = 1;
    while (number <= count && !lua_isnumber(state, number))
        number++;
    log_event(state, "print", number <= count ? lua_tonumber(state, number) : 0, -1);
    luaL_Buffer buffer;
    luaL_buffinit(state, &buffer);
    for (int i = 1; i <= count && luaL_bufflen(&buffer) < TB_LINE_BYTES; i++) {
        luaL_addstring(&buffer, i > 1 ? "\t" : "");
        lua_pushvalue(state, lua_upvalueindex(1));
        lua_pushvalue(state, i);
        lua_call(state, 1, 1);
        luaL_addvalue(&buffer);
    }
    tb_print line = {tb_time_of(in->self), ""};
    copy_line(line.text, luaL_buffaddr(&buffer), luaL_bufflen(&buffer));
    if (!in->journal.replaying)
        TB_PUSH(in->self->batch->worlds[in->self->world].log.prints, line);
    return 0;
}

void tb_open_library(lua_State *state) {
    static const luaL_Reg FUNCTIONS[] = {{"get", get},     {"set", set},   {"act", act},
                                         {"probe", probe}, {"emit", emit}, {NULL, NULL}};
    lua_getglobal(state, "tostring");
    lua_pushcclosure(state, print, 1);
    lua_setglobal(state, "print");
    luaL_newlib(state, FUNCTIONS);
    tb_set_body(state, "body", ((const tb_script *)tb_interpreter_of(state)->self->record)->body);
    lua_setglobal(state, "tumble");
}
