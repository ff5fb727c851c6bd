// A script's hooks, which call its Lua.
#include "io/schema/script.h"
#include "io/script/library.h"
#include "sim/checkpoint.h"
#include "sim/edit.h"
#include "sim/observe/meetings.h"

#include <string.h>

typedef enum {
    LOAD,
    START,
    UPDATE,
    IMPACT,
    CONTACT_ENTER,
    CONTACT_STAY,
    CONTACT_EXIT,
    OVERLAP_ENTER,
    OVERLAP_EXIT,
    CALLBACKS
} callback;
static const char *const NAMES[CALLBACKS] = {"",
                                             "start",
                                             "fixed_update",
                                             "on_impact",
                                             "on_contact_enter",
                                             "on_contact_stay",
                                             "on_contact_exit",
                                             "on_overlap_enter",
                                             "on_overlap_exit"};

typedef struct {
    callback which;
    double step;
    tb_impact impact;
    tb_event event;
} call;

static tb_script *script_of(lua_State *state) {
    return tb_interpreter_of(state)->self->record;
}

// `body` is the script's own, if it has one.
static void set_bodies(lua_State *state, int a, int b) {
    bool swapped = b >= 0 && b == script_of(state)->body;
    tb_set_body(state, "body", swapped ? b : a);
    tb_set_body(state, "other", swapped ? a : b);
}

static void push_argument(lua_State *state, const call *c) {
    if (c->which <= UPDATE) {
        lua_pushnumber(state, c->step);
        return;
    }
    lua_newtable(state);
    tb_set_number(state, "time", c->which == IMPACT ? c->impact.time : c->event.time);
    tb_set_vector(state, "point", c->which == IMPACT ? c->impact.point : c->event.point);
    if (c->which != IMPACT) {
        set_bodies(state, c->event.body, c->event.other);
        tb_set_number(state, "value", c->event.value);
        lua_pushstring(state, c->which == CONTACT_STAY ? "contact_stay" : TB_EVENT_NAMES[c->event.kind]);
        lua_setfield(state, -2, "kind");
        return;
    }
    set_bodies(state, c->impact.body_a, c->impact.body_b);
    tb_set_body(state, "body_a", c->impact.body_a);
    tb_set_body(state, "body_b", c->impact.body_b);
    tb_set_number(state, "impulse", c->impact.impulse);
    tb_set_number(state, "friction_impulse", tb_length(c->impact.friction));
    tb_set_number(state, "speed", c->impact.speed);
    tb_set_vector(state, "normal", c->impact.normal);
    tb_set_vector(state, "local_point", c->impact.local_point);
}

// Of the table on top of the stack.
static void note_callbacks(lua_State *state) {
    for (callback which = START; which < CALLBACKS; which++, lua_pop(state, 1)) {
        int type = lua_getfield(state, -1, NAMES[which]);
        if (type != LUA_TNIL && type != LUA_TFUNCTION)
            luaL_error(state, "'%s' must be a function", NAMES[which]);
        script_of(state)->callbacks |= (unsigned)(type != LUA_TNIL) << which;
    }
}

static bool has_functions(lua_State *state) {
    bool any = false;
    for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1))
        any |= lua_isfunction(state, -1);
    return any;
}

// Whether the function on top of the stack was written with a colon, as in `function script:start()`.
static bool is_method(lua_State *state) {
    const char *first = lua_getlocal(state, NULL, 1);
    return first && tb_equal(first, "self");
}

// The script's table is kept in the registry.
static void load(lua_State *state) {
    tb_script *script = script_of(state);
    tb_open_sandbox(state);
    tb_open_library(state);
    if (luaL_loadbufferx(state, script->source->text, script->source->length, script->source->name, "t") !=
        LUA_OK)
        lua_error(state);
    lua_call(state, 0, 1);
    if (!lua_istable(state, -1))
        luaL_error(state, "the script must return a table of its callbacks, such as {start = ...}");
    note_callbacks(state);
    if (!script->callbacks && has_functions(state))
        luaL_error(state, "none of its functions is a callback, such as start, fixed_update or on_impact");
    lua_setfield(state, LUA_REGISTRYINDEX, "callbacks");
}

static int call_protected(lua_State *state) {
    const call *c = lua_touserdata(state, 1);
    if (c->which == LOAD) {
        load(state);
        return 0;
    }
    lua_getfield(state, LUA_REGISTRYINDEX, "callbacks");
    bool disabled = lua_getfield(state, 2, "enabled") == LUA_TBOOLEAN && !lua_toboolean(state, -1);
    if (disabled || lua_getfield(state, 2, NAMES[c->which]) == LUA_TNIL)
        return 0;
    bool method = is_method(state);
    if (method)
        lua_pushvalue(state, 2);
    push_argument(state, c);
    lua_call(state, 1 + method, 0);
    lua_settop(state, 2);
    if (c->which == START) // which may have added some
        note_callbacks(state);
    return 0;
}

// Where the script was at an error; or if it had returned, its last line.
static int line_of_error(lua_State *state, const tb_script_source *source) {
    lua_Debug place;
    for (int level = 0; lua_getstack(state, level, &place) && lua_getinfo(state, "Sl", &place); level++)
        if (tb_equal(place.source, source->name))
            return place.currentline;
    int line = 1;
    for (size_t i = 0; i + 1 < source->length; i++)
        line += source->text[i] == '\n';
    return line;
}

static void fail(const tb_actor *self, int status) {
    tb_script *script = self->record;
    lua_State *state = script->interpreter->state;
    const char *file = script->source->name + 1,
               *message = lua_type(state, -1) == LUA_TSTRING ? lua_tostring(state, -1)
                                                             : "an error that is not a text",
               *barred = tb_barred_in(message);
    tb_text text = {0};
    if (barred || !tb_starts_with(message, file))
        tb_appendf(&text, "%s:%d: ", file, line_of_error(state, script->source));
    if (status == LUA_ERRMEM)
        tb_appendf(&text, "it needs more memory than the limit of %d MB", TB_MOST_SCRIPT_BYTES >> 20);
    else if (barred)
        tb_appendf(&text, "'%s' is not available: a script cannot reach files, processes or the clock",
                   barred);
    else
        tb_appendf(&text, "%.400s", message);
    tb_appendf(&text, " (at t = %.6g s)", tb_time_of(self));
    tb_fail_world(self->batch, self->world, text.items);
    free(text.items);
    tb_interpreter_free(script->interpreter);
    script->interpreter = NULL;
    script->callbacks = 0;
}

// While the journal is replaying, `c` comes from it. Unlike pcall, resume leaves the calls in place after an
// error, even for a lack of memory, so that its line can be found.
static void run(const tb_actor *self, call c) {
    tb_interpreter *in = ((tb_script *)self->record)->interpreter;
    tb_pass_through_journal(&in->journal, &c.which, sizeof c.which);
    if (c.which <= UPDATE)
        tb_pass_through_journal(&in->journal, &c.step, sizeof c.step);
    else if (c.which == IMPACT)
        tb_pass_through_journal(&in->journal, &c.impact, sizeof c.impact);
    else
        tb_pass_through_journal(&in->journal, &c.event, sizeof c.event);
    in->self = self;
    in->budget = TB_MOST_INSTRUCTIONS;
    lua_settop(in->state, 0);
    lua_pushcfunction(in->state, call_protected);
    lua_pushlightuserdata(in->state, &c);
    int results = 0, status = lua_resume(in->state, NULL, 1, &results);
    if (status != LUA_OK)
        fail(self, status);
}

static void run_if_wanted(const tb_actor *self, call c, int a, int b) {
    const tb_script *script = self->record;
    if (script->callbacks >> c.which & 1 && self->batch->worlds[self->world].running &&
        (script->body < 0 || script->body == a || script->body == b))
        run(self, c);
}

static void ask_for_contacts(const tb_actor *self) {
    const tb_script *script = self->record;
    if (!(script->callbacks & (1U << CONTACT_ENTER | 1U << CONTACT_STAY | 1U << CONTACT_EXIT)))
        return;
    for (int i = 0; i < self->model->bodies.count; i++)
        tb_body_of(self, i)->contact_events |= script->body < 0 || script->body == i;
    self->batch->worlds[self->world].has_contact_events = self->batch->watchful = true;
}

static void start_if_new(const tb_actor *self) {
    tb_script *script = self->record;
    if (script->interpreter || script->enabled == 0)
        return;
    script->interpreter = tb_interpreter_create(self->key);
    script->interpreter->journal.kept = self->batch->watch.history;
    run(self, (call){.which = LOAD});
    run_if_wanted(self, (call){.which = START}, script->body, -1);
    ask_for_contacts(self);
}

static void act(const tb_actor *self) {
    start_if_new(self);
    run_if_wanted(self, (call){.which = UPDATE, .step = 1 / self->model->settings.rate},
                  ((const tb_script *)self->record)->body, -1);
}

static void on_impact(const tb_actor *self, const tb_impact *impact) {
    run_if_wanted(self, (call){.which = IMPACT, .impact = *impact}, impact->body_a, impact->body_b);
}

// Where both bodies report a contact, the script hears of it from one.
static bool is_echo(const tb_actor *self, int body, int other) {
    int own = ((const tb_script *)self->record)->body;
    return own >= 0 ? body != own : body < other && tb_body_of(self, other)->contact_events;
}

static void on_event(const tb_actor *self, const tb_event *event) {
    bool contact = event->kind == TB_EVENT_CONTACT_BEGIN || event->kind == TB_EVENT_CONTACT_END;
    callback which = event->kind == TB_EVENT_CONTACT_BEGIN   ? CONTACT_ENTER
                     : event->kind == TB_EVENT_CONTACT_END   ? CONTACT_EXIT
                     : event->kind == TB_EVENT_OVERLAP_ENTER ? OVERLAP_ENTER
                     : event->kind == TB_EVENT_OVERLAP_EXIT  ? OVERLAP_EXIT
                                                             : LOAD;
    if (!(contact && is_echo(self, event->body, event->other)))
        run_if_wanted(self, (call){.which = which, .event = *event}, event->body, event->other);
}

static bool has_just_begun(const tb_actor *self, int body, int other) {
    const tb_world_log *log = &self->batch->worlds[self->world].log;
    for (const tb_event *event = log->events.items; event && event < log->events.items + log->events.count;
         event++)
        if (event->kind == TB_EVENT_CONTACT_BEGIN && event->body == body && event->other == other &&
            (tb_time_of(self) - event->time) * self->model->settings.rate < 1 + 1e-6)
            return true;
    return false;
}

static void react(const tb_actor *self) {
    const tb_pair_keys *touching = &self->batch->worlds[self->world].touching;
    for (int i = 0; ((const tb_script *)self->record)->callbacks >> CONTACT_STAY & 1 && i < touching->count;
         i++) {
        int body = (int)(touching->items[i] >> 32), other = (int)(uint32_t)touching->items[i];
        if (!is_echo(self, body, other) && !has_just_begun(self, body, other))
            run_if_wanted(self,
                          (call){.which = CONTACT_STAY,
                                 .event = {tb_time_of(self), 0, body, other, -1, 0,
                                           tb_center_of_pressure(self->batch, self->world, body, other)}},
                          body, other);
    }
}

static void release(void *record) {
    tb_interpreter_free(((tb_script *)record)->interpreter);
    ((tb_script *)record)->interpreter = NULL;
}

static void save(const tb_actor *self, tb_checkpoint_cursor *cursor) {
    const tb_interpreter *in = ((const tb_script *)self->record)->interpreter;
    if (!in)
        return;
    tb_checkpoint_put(cursor, &in->journal.bytes.count, sizeof(int));
    tb_checkpoint_put(cursor, in->journal.bytes.items, (size_t)in->journal.bytes.count);
}

static void restore(const tb_actor *self, tb_checkpoint_cursor *cursor) {
    tb_script *script = self->record;
    if (!script->interpreter)
        return;
    script->interpreter = tb_interpreter_create(self->key);
    tb_journal *journal = &script->interpreter->journal;
    tb_checkpoint_take(cursor, &journal->bytes.count, sizeof(int));
    TB_RESERVE(journal->bytes, journal->bytes.count);
    tb_checkpoint_take(cursor, journal->bytes.items, (size_t)journal->bytes.count);
    journal->kept = journal->replaying = true;
    while (script->interpreter && journal->at < journal->bytes.count)
        run(self, (call){0});
    if (script->interpreter)
        journal->replaying = false;
}

const tb_behavior_kind TB_SCRIPT_KIND = {.needs = {.ledger = true, .impacts = true},
                                         .enter = start_if_new,
                                         .act = act,
                                         .on_impact = on_impact,
                                         .on_event = on_event,
                                         .react = react,
                                         .release = release,
                                         .save = save,
                                         .restore = restore};
