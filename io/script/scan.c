#include "io/script/scan.h"

#include "io/text/text.h"

#include <ctype.h>
#include <string.h>

// The end of a long bracket, such as [==[ ... ]==], that starts here; or NULL.
static const char *past_long_bracket(const char *at) {
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[')
        return NULL;
    for (at += level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

tb_tokens tb_scan_script(tb_arena *arena, const char *text) {
    tb_tokens tokens = {0};
    for (const char *at = text, *end = NULL; *at; at = end) {
        bool comment = at[0] == '-' && at[1] == '-', quoted = *at == '"' || *at == '\'';
        end = past_long_bracket(at + (comment ? 2 : 0));
        if (!end && (comment || isspace((unsigned char)*at)))
            end = at + (comment ? strcspn(at, "\n") : 1);
        if (end)
            continue;
        for (end = at + 1; quoted && *end && *end != *at; end++)
            end += *end == '\\' && end[1];
        while (!quoted && (isalnum((unsigned char)*at) || *at == '_') &&
               (isalnum((unsigned char)*end) || *end == '_'))
            end++;
        TB_ARENA_PUSH(arena, tokens,
                      (tb_token){tb_arena_text(arena, at + quoted, (size_t)(end - at - quoted)), quoted});
        end += quoted && *end;
    }
    return tokens;
}

bool tb_token_is(const tb_tokens *tokens, int index, const char *word) {
    return index >= 0 && index < tokens->count && !tokens->items[index].is_string &&
           tb_equal(tokens->items[index].text, word);
}

// ---- Spawns ----

enum { ROOM_FOR_AN_UNKNOWN_MAX = 256 };

static bool assigns(const tb_tokens *tokens, int index, const char *name) {
    return tb_token_is(tokens, index, name) && tb_token_is(tokens, index + 1, "=") &&
           !tb_token_is(tokens, index + 2, "=");
}

// In the table whose braces hold the token at `index`: where the value of a key starts, or -1.
static int find_field(const tb_tokens *tokens, int index, const char *key) {
    for (int way = -1; way <= 1; way += 2)
        for (int i = index, depth = 0; i >= 0 && i < tokens->count && depth >= 0; i += way) {
            depth += way * (tb_token_is(tokens, i, "{") - tb_token_is(tokens, i, "}"));
            if (depth == 0 && assigns(tokens, i, key))
                return i + 2;
        }
    return -1;
}

// Whether the expression that starts here is one token.
static bool stands_alone(const tb_tokens *tokens, int index) {
    if (index < 0 || index + 1 >= tokens->count || tokens->items[index + 1].is_string)
        return false;
    const char *next = tokens->items[index + 1].text;
    return strchr(",;}", *next) || (tb_is_name(next) && !tb_equal(next, "and") && !tb_equal(next, "or"));
}

// The one token that an expression is; or for a variable that is assigned once, the one token of that. Else
// NULL.
static const tb_token *constant_at(const tb_tokens *tokens, int index) {
    if (!stands_alone(tokens, index))
        return NULL;
    const tb_token *token = &tokens->items[index];
    if (token->is_string || isdigit((unsigned char)*token->text))
        return token;
    int assignments = 0, latest = -1;
    for (int i = 0; i < tokens->count; i++)
        if (i + 2 != index && assigns(tokens, i, token->text)) {
            assignments++;
            latest = i;
        }
    return assignments == 1 && tb_token_is(tokens, latest - 1, "local") && stands_alone(tokens, latest + 2)
               ? &tokens->items[latest + 2]
               : NULL;
}

static void guess(tb_arena *arena, tb_scanned_spawns *spawns, const char *body, double most) {
    for (int i = 0; i < spawns->count; i++)
        if (tb_equal(spawns->items[i].body, body) && spawns->items[i].most >= most)
            return;
    TB_ARENA_PUSH(arena, *spawns, (tb_scanned_spawn){body, most, true});
}

tb_scanned_spawns tb_scan_spawns(tb_arena *arena, const tb_tokens *tokens, const char *own) {
    tb_scanned_spawns spawns = {0};
    for (int i = 0; i < tokens->count; i++) {
        if (!tokens->items[i].is_string || !tb_equal(tokens->items[i].text, "spawn") ||
            !assigns(tokens, i - 2, "action"))
            continue;
        int max_at = find_field(tokens, i, "max");
        const tb_token *body = constant_at(tokens, find_field(tokens, i, "body")),
                       *max = constant_at(tokens, max_at);
        double most = 1;
        if (max_at >= 0 && !(max && tb_read_number(max->text, &most)))
            most = ROOM_FOR_AN_UNKNOWN_MAX;
        if (body && body->is_string) {
            TB_ARENA_PUSH(arena, spawns, (tb_scanned_spawn){body->text, most, false});
            continue;
        }
        for (int k = 0; most > 1 && k < tokens->count; k++)
            if (tokens->items[k].is_string)
                guess(arena, &spawns, tokens->items[k].text, most);
        if (most > 1 && own)
            guess(arena, &spawns, own, most);
    }
    return spawns;
}
