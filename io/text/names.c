#include "io/text/names.h"

#include "io/text/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static int *entry_for(const tb_names *names, const char *name) {
    size_t mask = (size_t)names->table_size - 1, at = XXH64(name, strlen(name), 0) & mask;
    while (names->table[at] && !tb_equal(names->list.items[names->table[at] - 1], name))
        at = (at + 1) & mask;
    return &names->table[at];
}

int tb_find_name(const tb_names *names, const char *name) {
    return names->table ? *entry_for(names, name) - 1 : -1;
}

int tb_add_name(tb_arena *arena, tb_names *names, const char *name) {
    if (2 * names->list.count >= names->table_size) {
        names->table_size = names->table_size ? 2 * names->table_size : 16;
        names->table = tb_arena_take(arena, (size_t)names->table_size, sizeof(int));
        for (int i = 0; i < names->list.count; i++)
            *entry_for(names, names->list.items[i]) = i + 1;
    }
    int *entry = entry_for(names, name);
    if (!*entry) {
        TB_ARENA_PUSH(arena, names->list, name);
        *entry = names->list.count;
    }
    return *entry - 1;
}

enum { LONGEST = 64 };

static int least(int a, int b) {
    return a < b ? a : b;
}
static bool alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Letters added, dropped, changed or swapped with their neighbour. Case is free.
static int edit_distance(const char *a, int length_a, const char *b, int length_b) {
    int rows[3][LONGEST + 1] = {0};
    for (int i = 0; i <= length_a; i++) {
        int *row = rows[i % 3], *above = rows[(i + 2) % 3], *twice_above = rows[(i + 1) % 3];
        for (int j = 0; j <= length_b; j++) {
            row[j] = i + j;
            if (i && j)
                row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = least(row[j], twice_above[j - 2] + 1);
        }
    }
    return rows[length_a % 3][length_b];
}

void tb_consider(tb_suggestion *suggestion, const char *name) {
    size_t typed_length = strlen(suggestion->typed), length = strlen(name);
    if (typed_length > LONGEST || length > LONGEST)
        return;
    int distance = edit_distance(suggestion->typed, (int)typed_length, name, (int)length);
    int allowed = typed_length < 2 ? 0 : typed_length < 5 ? 1 : typed_length < 9 ? 2 : 3;
    bool part = typed_length >= 3 && length >= 3 &&
                (strstr(name, suggestion->typed) || strstr(suggestion->typed, name));
    if ((distance <= allowed || part) && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

void tb_consider_all(tb_suggestion *suggestion, const tb_names *names) {
    for (int i = 0; i < names->list.count; i++)
        tb_consider(suggestion, names->list.items[i]);
}

const char *tb_advice(tb_suggestion *suggestion) {
    if (suggestion->best)
        snprintf(suggestion->advice, sizeof suggestion->advice, "; did you mean '%s'?", suggestion->best);
    return suggestion->advice;
}
