// Scripts, from their keys to their records.
#include "io/schema/script.h"
#include "io/script/interpreter.h"
#include "io/script/scan.h"

#include <string.h>

static const tb_node *given(tb_compilation *c, const tb_node *item, const char *key) {
    const tb_node *node = tb_resolve(&c->context, tb_lookup(tb_resolve(&c->context, item), key));
    return node && node->kind == TB_SCALAR && !tb_is_null(node) ? node : NULL;
}

const char *tb_script_text(tb_compilation *c, const tb_node *item) {
    const tb_node *file = given(c, item, "file"), *source = given(c, item, "source");
    const tb_input *input = file ? tb_read_input(c->context.arena, &c->scope.scene->inputs, file->text,
                                                 file->where, TB_TABLE_INPUT, c->context.problems)
                                 : NULL;
    return input ? input->source.text : source ? source->text : NULL;
}

// The text of a block scalar starts on the line after its sign.
static int first_line_of(const tb_node *source) {
    const char *at = source->where.source ? source->where.source->text : NULL;
    for (int line = 1; at && line < source->where.line; line++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    const char *sign = at && strcspn(at, "\n") >= (size_t)source->where.column && source->where.column
                           ? at + source->where.column - 1
                           : "";
    return source->where.line + (*sign == '|' || *sign == '>');
}

static void check_syntax(tb_compilation *c, const tb_script_source *source, const tb_node *named,
                         const char *path) {
    tb_interpreter *interpreter = tb_interpreter_create(0);
    if (luaL_loadbufferx(interpreter->state, source->text, source->length, source->name, "t") != LUA_OK)
        tb_error(c->context.problems, named->where, "%s: %s", path, lua_tostring(interpreter->state, -1));
    tb_interpreter_free(interpreter);
}

// Where a kind is not written in the call, any of the script's strings may be one.
static void add_event_kinds(tb_compilation *c, const tb_tokens *tokens) {
    tb_names *kinds = &c->scope.scene->event_kinds;
    bool unknown = false;
    for (int i = 0; i < tokens->count; i++) {
        if (tb_token_is(tokens, i, "print"))
            tb_add_name(c->context.arena, kinds, "print");
        if (!tb_token_is(tokens, i, "emit"))
            continue;
        int at = i + 1 + tb_token_is(tokens, i + 1, "(");
        if (at < tokens->count && tokens->items[at].is_string && *tokens->items[at].text)
            tb_add_name(c->context.arena, kinds, tokens->items[at].text);
        else
            unknown = true;
    }
    for (int i = 0; unknown && i < tokens->count; i++)
        if (tokens->items[i].is_string && tb_is_name(tokens->items[i].text))
            tb_add_name(c->context.arena, kinds, tokens->items[i].text);
}

static void add_counts(tb_compilation *c, tb_behavior_template *own, tb_script_source *source,
                       const tb_tokens *tokens, tb_location where) {
    for (const tb_token *token = tokens->items; token && token < tokens->items + tokens->count; token++) {
        if (!token->is_string || !(strstr(token->text, "impacts(") || strstr(token->text, "events(")) ||
            tb_token_is(tokens, (int)(token - tokens->items) + 1, ".") ||
            tb_find_name(&source->counts, token->text) >= 0)
            continue;
        int index = tb_add_name(c->context.arena, &source->counts, token->text);
        if (index >= TB_MOST_SCRIPT_COUNTS)
            tb_error(c->context.problems, where, "%s: it reads more counts than the limit of %d",
                     own->form.path, TB_MOST_SCRIPT_COUNTS);
        TB_ARENA_PUSH(c->context.arena, own->form.cues,
                      (tb_deferred){offsetof(tb_script, counts) + sizeof(double) * (size_t)index, NULL,
                                    tb_new_scalar(c->context.arena, token->text, where), own->form.path});
    }
}

// The template's detail is the script's tokens.
static void compile(tb_compilation *c, tb_behavior_template *own) {
    tb_arena *arena = c->context.arena;
    const tb_node *file = given(c, own->form.node, "file"), *inline_text = given(c, own->form.node, "source");
    if (!file == !inline_text) {
        tb_error(c->context.problems, own->form.node->where, "%s: give either 'file' or 'source'",
                 own->form.path);
        return;
    }
    const char *text = tb_script_text(c, own->form.node);
    own->form.broken = !text;
    if (!text)
        return;
    int lines = file ? 0 : first_line_of(inline_text) - 1;
    char *moved = tb_format(arena, "%*s%s", lines > 0 ? lines : 0, "", text);
    memset(moved, '\n', (size_t)(lines > 0 ? lines : 0));
    tb_script_source *source = tb_arena_take(arena, 1, sizeof *source);
    *source = (tb_script_source){
        .name = tb_format(arena, "=%s", tb_base_name(file ? file->text : inline_text->where.source->path)),
        .text = moved,
        .length = strlen(moved),
        .scene = c->scope.scene,
        .owner = c->scope.owner,
        .variables = c->scope.scene->variables};
    check_syntax(c, source, file ? file : inline_text, own->form.path);
    tb_tokens tokens = tb_scan_script(arena, text);
    add_event_kinds(c, &tokens);
    add_counts(c, own, source, &tokens, (file ? file : inline_text)->where);
    own->detail = tb_arena_copy(arena, &tokens, 1, sizeof tokens);
    ((tb_script *)own->form.prototype)->source = source;
    c->scope.owner->deeds = ~0U;
}

static void fill(tb_making *m) {
    tb_script *script = m->record;
    script->variables = tb_add_record(m->model, m->builder->machine.variables,
                                      sizeof(double) * (size_t)script->source->variables);
}

// A static body is recorded if the script may act on it: it is its own, or named as `body` or in a path.
static void finish(const tb_making *m) {
    const tb_tokens *tokens = m->from->detail;
    const tb_script *script = m->record;
    if (script->body >= 0)
        tb_mark_range_movable(m, (tb_body_range){script->body, 1});
    for (int i = 0; m->builder->loading && i < tokens->count; i++) {
        const char *text = tokens->items[i].text;
        bool in_path = tb_starts_with(text, "bodies.");
        if (!tokens->items[i].is_string || !(in_path || tb_token_is(tokens, i - 2, "body")))
            continue;
        tb_text name = {0};
        tb_body_range range;
        text += in_path ? strlen("bodies.") : 0;
        tb_append(&name, text, strcspn(text, "."));
        if (tb_find_bodies(m->builder->scene, name.items, &range))
            tb_mark_range_movable(m, range);
        free(name.items);
    }
}

const tb_behavior_format TB_SCRIPT_FORMAT = {
    &TB_SCRIPT_SECTION, &TB_SCRIPT_KIND, sizeof(tb_script), compile, fill, finish};
