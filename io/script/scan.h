// What a script's text shows without running it. The results' bodies and kinds of event are fixed before the
// run, so those that a script needs are read from here.
#ifndef TB_IO_SCRIPT_SCAN_H
#define TB_IO_SCRIPT_SCAN_H

#include "sim/base/memory.h"

#include <stdbool.h>

typedef struct {
    const char *text; // of a string, what is between its quotes
    bool is_string;
} tb_token;

typedef TB_ARRAY(tb_token) tb_tokens;

// Words, numbers, quoted strings and single signs, without comments or long strings. They live in the arena.
tb_tokens tb_scan_script(tb_arena *arena, const char *text);

// Whether the token at an index, which may be out of range, is this word or sign.
bool tb_token_is(const tb_tokens *tokens, int index, const char *word);

// A body that a script may spawn.
typedef struct {
    const char *body;
    double most;  // copies
    bool guessed; // the call does not name its body, and this is one of the script's strings
} tb_scanned_spawn;

typedef TB_ARRAY(tb_scanned_spawn) tb_scanned_spawns;

// `own` is the script's body, or NULL.
tb_scanned_spawns tb_scan_spawns(tb_arena *arena, const tb_tokens *tokens, const char *own);

#endif
