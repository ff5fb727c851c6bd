// The rehearsal takes the paths that Lua's manual prescribes. What is malformed just fails to match here, and
// is left for Lua to report.
#include "io/script/patterns.h"

#include <ctype.h>
#include <string.h>

enum { MOST_CAPTURES = 32, MOST_DEPTH = 250 }; // no less than Lua's
enum { STEPS_AN_INSTRUCTION = 4, STEPS_BETWEEN_CHARGES = 4096 };

typedef struct {
    lua_State *state;
    const char *text, *end, *pattern_end;
    size_t steps; // yet to be charged
    int depth, capture_count;
    struct {
        const char *from, *to; // `to` is NULL while it is open
        bool is_place;
    } captures[MOST_CAPTURES];
} rehearsal;

static void settle(rehearsal *r) {
    tb_charge(r->state, (long)(r->steps / STEPS_AN_INSTRUCTION));
    r->steps = 0;
}

static void spend(rehearsal *r, size_t steps) {
    if ((r->steps += steps) >= STEPS_BETWEEN_CHARGES)
        settle(r);
}

// ---- Single characters ----

static bool is_of_class(unsigned char character, unsigned char letter) {
    static const char LETTERS[] = "acdglpsuwx";
    static int (*const TESTS[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *found = letter ? strchr(LETTERS, tolower(letter)) : NULL;
    if (tolower(letter) == 'z') // an old class, which Lua still knows
        return !character != !!isupper(letter);
    return found ? !TESTS[found - LETTERS](character) == !!isupper(letter) : character == letter;
}

// `set` and `last` are its brackets.
static bool is_in_set(unsigned char character, const char *set, const char *last) {
    bool inverted = set[1] == '^', found = false;
    for (const char *at = set + 1 + inverted; at < last && !found; at++) {
        if (*at == '%') {
            found = is_of_class(character, (unsigned char)*++at);
        } else if (at + 2 < last && at[1] == '-') {
            found = character >= (unsigned char)at[0] && character <= (unsigned char)at[2];
            at += 2;
        } else {
            found = character == (unsigned char)*at;
        }
    }
    return found != inverted;
}

// Where an item for one character ends, or NULL if it does not. A set's first member may be a bracket.
static const char *end_of_item(const rehearsal *r, const char *item) {
    if (*item != '[')
        return *item != '%' ? item + 1 : item + 1 < r->pattern_end ? item + 2 : NULL;
    const char *first = item + 1 + (item[1] == '^'), *at = first;
    while (at < r->pattern_end && (at == first || *at != ']'))
        at += *at == '%' && at + 1 < r->pattern_end ? 2 : 1;
    return at < r->pattern_end ? at + 1 : NULL;
}

static bool fits(rehearsal *r, const char *at, const char *item, const char *next) {
    spend(r, (size_t)(next - item));
    if (at == r->end)
        return false;
    return *item == '%'   ? is_of_class((unsigned char)*at, (unsigned char)item[1])
           : *item == '[' ? is_in_set((unsigned char)*at, item, next - 1)
                          : *item == '.' || *item == *at;
}

// ---- Patterns. Each function returns where its match ends in the text, or NULL. ----

static const char *branch(rehearsal *r, const char *at, const char *pattern);

static const char *open_capture(rehearsal *r, const char *at, const char *pattern) {
    if (r->capture_count == MOST_CAPTURES)
        return NULL;
    bool is_place = pattern[1] == ')';
    int index = r->capture_count++;
    r->captures[index].from = at;
    r->captures[index].to = is_place ? at : NULL;
    r->captures[index].is_place = is_place;
    const char *end = branch(r, at, pattern + 1 + is_place);
    r->capture_count = index;
    return end;
}

static const char *close_capture(rehearsal *r, const char *at, const char *pattern) {
    int index = r->capture_count - 1;
    while (index >= 0 && r->captures[index].to)
        index--;
    if (index < 0)
        return NULL;
    r->captures[index].to = at;
    const char *end = branch(r, at, pattern + 1);
    r->captures[index].to = NULL;
    return end;
}

static const char *match_capture(rehearsal *r, const char *at, int index) {
    if (index < 0 || index >= r->capture_count || !r->captures[index].to || r->captures[index].is_place)
        return NULL;
    for (const char *from = r->captures[index].from; from < r->captures[index].to; from++, at++) {
        spend(r, 1);
        if (at == r->end || *at != *from)
            return NULL;
    }
    return at;
}

static const char *match_balance(rehearsal *r, const char *at, const char *pair) {
    if (pair + 1 >= r->pattern_end || at == r->end || *at != pair[0])
        return NULL;
    for (int open = 1; ++at < r->end;) {
        spend(r, 1);
        open += *at == pair[1] ? -1 : *at == pair[0];
        if (!open)
            return at + 1;
    }
    return NULL;
}

// Lua's texts end in a zero, which is what a frontier sees there.
static bool is_frontier(rehearsal *r, const char *at, const char *set, const char *next) {
    spend(r, 2 * (size_t)(next - set));
    return !is_in_set(at > r->text ? (unsigned char)at[-1] : 0, set, next - 1) &&
           is_in_set((unsigned char)*at, set, next - 1);
}

// The item fits at `at`, and `next` is its sign of repetition.
static const char *match_repeated(rehearsal *r, const char *at, const char *item, const char *next) {
    const char *end = NULL, *least = at + (*next == '+');
    if (*next == '-') {
        while (!(end = branch(r, at, next + 1)) && fits(r, at, item, next))
            at++;
        return end;
    }
    while (fits(r, at, item, next))
        at++;
    while (!(end = branch(r, at, next + 1)) && at > least)
        at--;
    return end;
}

static bool is_special_escape(const char *pattern) {
    return *pattern == '%' && (pattern[1] == 'b' || pattern[1] == 'f' || isdigit((unsigned char)pattern[1]));
}

// Moves `pattern` past the escape.
static const char *match_special(rehearsal *r, const char *at, const char **pattern) {
    const char letter = (*pattern)[1], *rest = *pattern += 2;
    if (letter == 'b') {
        at = match_balance(r, at, rest);
        *pattern += at ? 2 : 0;
        return at;
    }
    if (letter != 'f')
        return match_capture(r, at, letter - '1');
    *pattern = *rest == '[' ? end_of_item(r, rest) : NULL;
    return *pattern && is_frontier(r, at, rest, *pattern) ? at : NULL;
}

static const char *match_rest(rehearsal *r, const char *at, const char *pattern) {
    while (at && pattern < r->pattern_end) {
        spend(r, 1);
        if (*pattern == '(' || *pattern == ')')
            return (*pattern == '(' ? open_capture : close_capture)(r, at, pattern);
        if (*pattern == '$' && pattern + 1 == r->pattern_end)
            return at == r->end ? at : NULL;
        if (is_special_escape(pattern)) {
            at = match_special(r, at, &pattern);
            continue;
        }
        const char *next = end_of_item(r, pattern), *end = NULL;
        if (!next) {
            spend(r, (size_t)(r->pattern_end - pattern));
            return NULL;
        }
        bool fitting = fits(r, at, pattern, next), optional = *next == '?' || *next == '*' || *next == '-';
        if (fitting && (*next == '+' || *next == '*' || *next == '-'))
            return match_repeated(r, at, pattern, next);
        if (fitting && optional && (end = branch(r, at + 1, next + 1)))
            return end;
        at = optional ? at : fitting ? at + 1 : NULL;
        pattern = next + optional;
    }
    return at;
}

static const char *branch(rehearsal *r, const char *at, const char *pattern) {
    if (++r->depth > MOST_DEPTH)
        luaL_error(r->state, "pattern too complex");
    spend(r, 1);
    at = match_rest(r, at, pattern);
    r->depth--;
    return at;
}

// ---- Searches ----

// Each match costs `reward` steps besides. One that ends where the last did is passed over.
static void search(rehearsal *r, const char *at, const char *pattern, bool anchored, lua_Integer wanted,
                   size_t reward) {
    for (const char *last = NULL; wanted > 0 && at <= r->end; wanted *= !anchored) {
        const char *end = branch(r, at, pattern + anchored);
        if (!end || end == last) {
            at++;
            continue;
        }
        spend(r, reward);
        at = last = end;
        wanted--;
    }
}

// A first character is sought many bytes at a time.
static void search_plainly(rehearsal *r, const char *at, const char *sought) {
    enum { BYTES_A_STEP = 16 };
    for (ptrdiff_t length = r->pattern_end - sought, same = 0; same < length && r->end - at >= length;) {
        const char *first = memchr(at, *sought, (size_t)(r->end - at - length + 1));
        spend(r, 1 + (size_t)((first ? first : r->end) - at) / BYTES_A_STEP);
        if (!first)
            return;
        for (same = 1; same < length && first[same] == sought[same];)
            same++;
        spend(r, (size_t)same / 2);
        at = first + 1;
    }
}

static bool is_plain(const char *pattern, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (pattern[i] && strchr("^$*+?.([%-", pattern[i]))
            return false;
    return true;
}

void tb_charge_for_pattern(lua_State *state, tb_pattern_use use) {
    size_t length = 0, pattern_length = 0;
    const char *text = luaL_checklstring(state, 1, &length),
               *pattern = luaL_checklstring(state, 2, &pattern_length);
    rehearsal r = {state, text, text + length, pattern + pattern_length, .steps = pattern_length};
    lua_Integer size = (lua_Integer)length, place = use == TB_GSUB ? 1 : luaL_optinteger(state, 3, 1),
                skipped = place > 0                     ? place - 1
                          : place == 0 || place < -size ? 0
                                                        : size + place;
    if (skipped > size)
        return;
    if (use == TB_FIND && (lua_toboolean(state, 4) || is_plain(pattern, pattern_length)))
        search_plainly(&r, text + skipped, pattern);
    else
        search(&r, text + skipped, pattern, use != TB_GMATCH && *pattern == '^',
               use == TB_GSUB     ? luaL_optinteger(state, 4, size + 1)
               : use == TB_GMATCH ? size + 1
                                  : 1,
               use == TB_GSUB && lua_type(state, 3) == LUA_TSTRING ? lua_rawlen(state, 3) : 0);
    settle(&r);
}
