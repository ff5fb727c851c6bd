#include "io/scene/facts.h"

#include "io/expression/compiler.h"
#include "io/table/table.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_VALUE = 100 };

static const char *const NO_EFFECT[] = {"description", "expect", "record", "verify", "tune", NULL};
// The maps whose order numbers their entries, or nests their loops.
static const char *const ORDERED[] = {"bodies", "joints", "worlds", "fields", "grid", "repeat", "of", NULL};

typedef struct {
    tb_arena *arena;
    tb_fact_filter filter;
} lister;

static bool is_among(const tb_node *node, const char *const *keys) {
    for (; node->key && *keys; keys++)
        if (tb_equal(node->key->text, *keys))
            return true;
    return false;
}

static uint64_t digest_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static const char *digest_as_text(tb_arena *arena, uint64_t digest) {
    return tb_format(arena, "#%016" PRIx64, digest);
}

// Works out what needs no parameters, such as `40 cm`.
static bool constant_value(const tb_node *node, double *value) {
    return tb_read_number(node->text, value) || tb_constant_of(node->text, value, &(tb_dimension){0});
}

static bool is_word_part(char c) {
    return c == '_' || (c & 0x80) || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

// Keeps only the spaces that part two words.
static void append_scalar(tb_text *text, const tb_node *node) {
    double value = 0;
    if (constant_value(node, &value)) {
        tb_appendf(text, "%s", tb_exact_number(value).text);
        return;
    }
    char last = 0;
    for (const char *at = node->text; *at; at++) {
        if ((unsigned char)*at <= ' ')
            continue;
        if (is_word_part(last) && is_word_part(*at) && (unsigned char)at[-1] <= ' ')
            tb_append(text, " ", 1);
        tb_append(text, at, 1);
        last = *at;
    }
}

static bool is_leaf(const tb_node *node) {
    TB_EACH_CHILD (child, node) {
        if (node->kind == TB_MAP || child->kind == TB_MAP || !is_leaf(child))
            return false;
    }
    return true;
}

static void append_leaf(tb_text *text, const tb_node *node) {
    if (node->kind == TB_SCALAR) {
        append_scalar(text, node);
        return;
    }
    tb_append(text, "[", 1);
    TB_EACH_CHILD (child, node) {
        tb_append(text, ", ", child_index ? 2 : 0);
        append_leaf(text, child);
    }
    tb_append(text, "]", 1);
}

static void add_text(const lister *l, tb_facts *facts, const char *path, tb_text *text, tb_location where) {
    tb_append(text, "", 0);
    tb_add_fact(l->arena, facts, path,
                text->count > LONGEST_VALUE ? digest_as_text(l->arena, digest_text(text->items, 0))
                                            : tb_format(l->arena, "%s", text->items),
                where);
    free(text->items);
}

static const char *child_path(const lister *l, const char *path, const tb_node *child, int index) {
    char *joined = child->key ? tb_format(l->arena, "%s%s%s", path, *path ? "." : "", child->key->text)
                              : tb_format(l->arena, "%s.%d", path, index);
    for (char *at = joined; *at; at++)
        *at = (char)((unsigned char)*at < ' ' || *at == '=' ? '?' : *at);
    return joined;
}

static bool is_left_out(const lister *l, const char *path, const tb_node *child) {
    if (!l->filter.only_outcome || !child->key)
        return false;
    if (!*path)
        return is_among(child, NO_EFFECT);
    return tb_equal(child->key->text, "color") && tb_starts_with(path, "bodies.");
}

static void list_node(const lister *l, tb_facts *facts, const tb_node *node, const char *path, int levels) {
    tb_text text = {0};
    if (is_leaf(node)) {
        append_leaf(&text, node);
        add_text(l, facts, path, &text, node->where);
    } else if (levels == 0) {
        tb_arena arena = {0};
        tb_facts within = {0};
        list_node(&(lister){&arena, l->filter}, &within, node, path, TB_ALL_LEVELS);
        tb_add_fact(l->arena, facts, path, digest_as_text(l->arena, tb_digest_facts(&within)),
                    tb_key_location(node));
        tb_arena_free(&arena);
    } else {
        bool ordered = node->kind == TB_MAP && node->children.count > 1 && is_among(node, ORDERED);
        TB_EACH_CHILD (child, node) {
            if (!is_left_out(l, path, child))
                list_node(l, facts, child, child_path(l, path, child, child_index), levels - 1);
            if (ordered)
                tb_appendf(&text, "%s%s", child_index ? ", " : "", child_path(l, "", child, child_index));
        }
        if (ordered)
            add_text(l, facts, tb_format(l->arena, "order of %s", path), &text, tb_key_location(node));
    }
}

static uint64_t digest_table(const tb_table *table) {
    uint64_t digest = 0;
    for (int column = 0; column < table->column_count; column++) {
        digest = digest_text(table->columns[column].name, digest);
        for (int row = 0; row < table->row_count; row++) {
            double value = 0;
            digest = tb_cell_number(table, row, column, &value)
                         ? XXH3_64bits_withSeed(&value, sizeof value, digest)
                         : digest_text(tb_cell(table, row, column), digest);
        }
    }
    return digest;
}

// A checkout may change the line endings of a file that is text.
static uint64_t digest_lines(const tb_source *source) {
    if (memchr(source->text, 0, source->length))
        return XXH3_64bits(source->text, source->length);
    uint64_t digest = 0;
    for (const char *at = source->text, *end = at + source->length; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at)), *stop = newline ? newline : end;
        digest = XXH3_64bits_withSeed(at, (size_t)(stop - at) - (stop > at && stop[-1] == '\r'), digest);
        at = newline ? newline + 1 : end;
    }
    return digest;
}

static uint64_t digest_input(const tb_input *input) {
    tb_arena arena = {0};
    tb_problems unheard = {0};
    tb_table table;
    uint64_t digest = !input->binary && tb_read_table(&arena, &input->source, &table, &unheard)
                          ? digest_table(&table)
                          : digest_lines(&input->source);
    tb_problems_free(&unheard);
    tb_arena_free(&arena);
    return digest;
}

tb_facts tb_list_facts(tb_arena *arena, const tb_node *document, const tb_inputs *inputs,
                       tb_fact_filter filter) {
    lister l = {arena, filter};
    tb_facts facts = {0};
    list_node(&l, &facts, document, "", filter.levels);
    for (int i = 0; i < inputs->files.count; i++) {
        const tb_input *input = inputs->files.items[i];
        const tb_node file = {.key = &(tb_node){.text = input->stored_name}};
        if (input->stored_name)
            tb_add_fact(arena, &facts, tb_format(arena, "file %s", child_path(&l, "", &file, 0)),
                        digest_as_text(arena, digest_input(input)), TB_NOWHERE);
    }
    return facts;
}

void tb_add_fact(tb_arena *arena, tb_facts *facts, const char *path, const char *value, tb_location where) {
    if (tb_add_name(arena, &facts->paths, path) < facts->values.count)
        return;
    TB_ARENA_PUSH(arena, facts->values, value);
    TB_ARENA_PUSH(arena, facts->places, where);
}

uint64_t tb_digest_facts(const tb_facts *facts) {
    uint64_t digest = 0;
    for (int i = 0; i < facts->values.count; i++)
        digest += digest_text(facts->values.items[i], digest_text(facts->paths.list.items[i], 0));
    return digest;
}

tb_changed_facts tb_compare_facts(tb_arena *arena, const tb_facts *before, const tb_facts *after) {
    tb_changed_facts changes = {0};
    for (int i = 0; i < after->values.count; i++) {
        const char *path = after->paths.list.items[i];
        int old = tb_find_name(&before->paths, path);
        tb_changed_fact change = {path, old < 0 ? NULL : before->values.items[old], after->values.items[i],
                                  after->places.items[i]};
        if (!change.before || !tb_equal(change.before, change.after))
            TB_ARENA_PUSH(arena, changes, change);
    }
    for (int i = 0; i < before->values.count; i++)
        if (tb_find_name(&after->paths, before->paths.list.items[i]) < 0)
            TB_ARENA_PUSH(arena, changes,
                          (tb_changed_fact){before->paths.list.items[i], before->values.items[i], NULL, {0}});
    return changes;
}

const char *tb_describe_change(tb_arena *arena, const tb_changed_fact *change) {
    if (change->before && change->after && *change->before == '#' && *change->after == '#')
        return tb_format(arena, "%s: changed", change->path);
    return tb_format(arena, "%s: %s -> %s", change->path, change->before ? change->before : "(absent)",
                     change->after ? change->after : "(absent)");
}
