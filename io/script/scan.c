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

const tb_token *tb_scanned_field(const tb_tokens *tokens, int index, const char *key) {
    for (int way = -1; way <= 1; way += 2)
        for (int i = index, depth = 0; i >= 0 && i < tokens->count && depth >= 0; i += way) {
            depth += way * (tb_token_is(tokens, i, "{") - tb_token_is(tokens, i, "}"));
            if (depth == 0 && tb_token_is(tokens, i, key) && tb_token_is(tokens, i + 1, "=") &&
                (tb_token_is(tokens, i + 3, ",") || tb_token_is(tokens, i + 3, "}") ||
                 tb_token_is(tokens, i + 3, ";")))
                return &tokens->items[i + 2];
        }
    return NULL;
}
