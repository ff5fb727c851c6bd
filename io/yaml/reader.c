// Builds the tree from libyaml's events, with limits that keep a hostile file from costing much.
#include "io/yaml/node.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

enum { MOST_DEPTH = 64, MOST_ALIASED_NODES = 2000000, FEW_KEYS = 16 };

typedef struct {
    const tb_node *node;
    int size, height;
} anchor;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const tb_source *source;
    tb_arena *arena;
    tb_problems *problems;
    tb_names anchor_names;
    TB_ARRAY(anchor) anchors;
    long aliased;
} reader;

static tb_location at_mark(const reader *r, yaml_mark_t mark) {
    return (tb_location){r->source, (int)mark.line + 1, (int)mark.column + 1};
}

static tb_location at_offset(const reader *r, size_t offset) {
    tb_location where = {r->source, 1, 1};
    for (size_t i = 0; i < offset && i < r->source->length; i++) {
        where.line += r->source->text[i] == '\n';
        where.column = r->source->text[i] == '\n' ? 1 : where.column + 1;
    }
    return where;
}

// What editors and web pages leave in a line, which libyaml's own words would not name. NULL for nothing.
static const char *stray_character(const tb_source *source, int line) {
    const char *text = source->text;
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    if (text[strspn(text, " ")] == '\t')
        return "this line is indented with a tab; YAML needs spaces";
    if (tb_starts_with(text, "```"))
        return "this line is a Markdown fence; remove it, and the one at the end";
    return NULL;
}

// A no-break space looks like any other. Where YAML needs a space, it makes one word of two, or an
// indented key into another key.
static bool check_spaces(const reader *r) {
    static const char NO_BREAK[] = "\xC2\xA0";
    const char *text = r->source->text;
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *at = line + strspn(line, " "), *name = at;
        while (isalnum((unsigned char)*at) || *at == '_' || *at == '.')
            at++;
        at = at == name ? at + (*at == '-') : *at == ':' ? at + 1 : "";
        if (tb_starts_with(at, NO_BREAK))
            return tb_error(
                r->problems, at_offset(r, (size_t)(at - text)),
                "this is a no-break space, as copying from a web page leaves; YAML needs a plain one");
    }
    return true;
}

static bool next_event(reader *r) {
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return true;
    const yaml_parser_t *parser = &r->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        tb_out_of_memory(r->source->length);
    if (parser->error == YAML_READER_ERROR)
        return tb_error(r->problems, at_offset(r, parser->problem_offset), "not valid YAML: %s",
                        parser->problem);
    tb_location where = at_mark(r, parser->problem_mark);
    const char *stray = stray_character(r->source, where.line);
    if (stray)
        return tb_error(r->problems, where, "%s", stray);
    if (!parser->context)
        return tb_error(
            r->problems, where,
            "not valid YAML: %s; check the indentation, and put quotes around text that has ': ' in it",
            parser->problem);
    return tb_error(r->problems, where, "not valid YAML: %s (%s that starts on line %zu)", parser->problem,
                    parser->context, parser->context_mark.line + 1);
}

static void measure(const tb_node *node, int depth, anchor *sizes) {
    sizes->size++;
    sizes->height = depth > sizes->height ? depth : sizes->height;
    TB_EACH_CHILD (child, node)
        measure(child, depth + 1, sizes);
}

// An anchor counts from the end of its node, so an alias cannot form a cycle.
static void remember(reader *r, const char *name, const tb_node *node) {
    int index = tb_add_name(r->arena, &r->anchor_names, name);
    if (index == r->anchors.count)
        TB_ARENA_PUSH(r->arena, r->anchors, (anchor){0});
    r->anchors.items[index] = (anchor){.node = node};
}

static tb_node *read_alias(reader *r, int depth) {
    const char *name = (const char *)r->event.data.alias.anchor;
    tb_location where = at_mark(r, r->event.start_mark);
    int index = tb_find_name(&r->anchor_names, name);
    if (index < 0) {
        tb_suggestion suggestion = {.typed = name};
        tb_consider_all(&suggestion, &r->anchor_names);
        tb_error(r->problems, where, "no anchor '&%s' is complete before this alias%s", name,
                 tb_advice(&suggestion));
        return NULL;
    }
    anchor *target = &r->anchors.items[index];
    if (!target->size)
        measure(target->node, 0, target);
    if ((r->aliased += target->size) > MOST_ALIASED_NODES)
        tb_error(r->problems, where, "aliases expand to more than the limit of %d nodes", MOST_ALIASED_NODES);
    else if (depth + target->height > MOST_DEPTH)
        tb_error(r->problems, where, "nested deeper than the limit of %d levels", MOST_DEPTH);
    else
        return tb_clone(r->arena, target->node);
    return NULL;
}

// YAML ends a plain scalar at a comma inside brackets or braces, even in the middle of a call.
typedef struct {
    tb_node *node; // the scalar whose parentheses are still open, or NULL
    tb_text text;
    int open;
} split_call;

static int parenthesis_balance(const char *text) {
    int open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

static bool is_plain(const tb_node *node) {
    return node->kind == TB_SCALAR && !node->quoted;
}

static void end_call(reader *r, split_call *call) {
    if (call->node)
        call->node->text = tb_arena_text(r->arena, call->text.items, (size_t)call->text.count);
    free(call->text.items);
    *call = (split_call){0};
}

// Returns whether `piece` was the next part of an open call. If it is not, `value` may open one.
static bool rejoin(reader *r, split_call *call, const tb_node *piece, tb_node *value) {
    if (call->node && piece && is_plain(piece)) {
        tb_appendf(&call->text, ", %s", piece->text);
        if ((call->open += parenthesis_balance(piece->text)) <= 0)
            end_call(r, call);
        return true;
    }
    end_call(r, call);
    if (is_plain(value) && (call->open = parenthesis_balance(value->text)) > 0) {
        call->node = value;
        tb_appendf(&call->text, "%s", value->text);
    }
    return false;
}

static const tb_node *earlier_entry(reader *r, const tb_node *map, tb_names *keys, const char *key) {
    if (map->children.count < FEW_KEYS)
        return tb_lookup(map, key);
    while (keys->list.count < map->children.count)
        tb_add_name(r->arena, keys, map->children.items[keys->list.count]->key->text);
    int index = tb_find_name(keys, key);
    return index < 0 ? NULL : map->children.items[index];
}

// The map's own keys win, then the earlier of the merged maps. Merged keys take the place of the `<<`.
static void apply_merge(reader *r, tb_node *map) {
    tb_node *merge = tb_lookup(map, "<<");
    if (!merge || merge->key->quoted)
        return;
    tb_node own = *map;
    tb_names keys = {0};
    TB_EACH_CHILD (entry, &own)
        tb_add_name(r->arena, &keys, entry->key->text);
    memset(&map->children, 0, sizeof map->children);
    TB_EACH_CHILD (entry, &own) {
        if (entry != merge)
            TB_ARENA_PUSH(r->arena, map->children, entry);
        int count = entry != merge ? 0 : merge->kind == TB_LIST ? merge->children.count : 1;
        for (int i = 0; i < count; i++) {
            const tb_node *from = merge->kind == TB_LIST ? merge->children.items[i] : merge;
            if (from->kind != TB_MAP) {
                tb_error(r->problems, merge->key->where, "'<<' merges a map, or a list of maps");
                continue;
            }
            TB_EACH_CHILD (merged, from) {
                int known = keys.list.count;
                if (tb_add_name(r->arena, &keys, merged->key->text) == known)
                    TB_ARENA_PUSH(r->arena, map->children, merged);
            }
        }
    }
}

static tb_node *read_node(reader *r, int depth);

static bool read_item(reader *r, tb_node *list, split_call *call, int depth) {
    tb_node *item = read_node(r, depth);
    if (!item)
        return false;
    item->key = NULL;
    if (!call || !rejoin(r, call, item, item))
        TB_ARENA_PUSH(r->arena, list->children, item);
    return true;
}

static bool read_entry(reader *r, tb_node *map, tb_names *keys, split_call *call, int depth) {
    tb_node *key = read_node(r, depth), *value = key && next_event(r) ? read_node(r, depth) : NULL;
    if (!value)
        return false;
    if (call && rejoin(r, call, is_plain(value) && !*value->text ? key : NULL, value))
        return true;
    const tb_node *earlier = earlier_entry(r, map, keys, key->text);
    value->key = key;
    if (key->kind != TB_SCALAR)
        tb_error(r->problems, key->where, "a key must be plain text");
    else if (earlier)
        tb_error(r->problems, key->where, "repeated key '%s'; it is first given on line %d", key->text,
                 earlier->key->where.line);
    else
        TB_ARENA_PUSH(r->arena, map->children, value);
    return true;
}

static bool read_children(reader *r, tb_node *node, bool flow, int depth) {
    yaml_event_type_t end = node->kind == TB_MAP ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    split_call call = {0};
    tb_names keys = {0};
    bool going = true;
    while (going && (going = next_event(r)) && r->event.type != end)
        going = node->kind == TB_MAP ? read_entry(r, node, &keys, flow ? &call : NULL, depth)
                                     : read_item(r, node, flow ? &call : NULL, depth);
    end_call(r, &call);
    apply_merge(r, node);
    return going;
}

// Reads the node that begins at the current event.
static tb_node *read_node(reader *r, int depth) {
    const yaml_event_t *event = &r->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(r, depth);
    bool scalar = event->type == YAML_SCALAR_EVENT, map = event->type == YAML_MAPPING_START_EVENT;
    tb_node *node = tb_new_node(r->arena,
                                scalar ? TB_SCALAR
                                : map  ? TB_MAP
                                       : TB_LIST,
                                at_mark(r, event->start_mark));
    const yaml_char_t *given = scalar ? event->data.scalar.anchor
                               : map  ? event->data.mapping_start.anchor
                                      : event->data.sequence_start.anchor;
    const char *name = given ? tb_format(r->arena, "%s", (const char *)given) : NULL;
    if (scalar) {
        node->text =
            tb_arena_text(r->arena, (const char *)event->data.scalar.value, event->data.scalar.length);
        node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    } else if (depth >= MOST_DEPTH) {
        tb_error(r->problems, node->where, "nested deeper than the limit of %d levels", MOST_DEPTH);
        return NULL;
    } else {
        bool flow = map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                        : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        if (!read_children(r, node, flow, depth + 1))
            return NULL;
    }
    if (name)
        remember(r, name, node);
    return node;
}

static tb_node *read_stream(reader *r) {
    tb_node *root = NULL;
    for (bool going = next_event(r); going && next_event(r);) {
        if (r->event.type == YAML_STREAM_END_EVENT)
            return root ? root : tb_new_node(r->arena, TB_SCALAR, (tb_location){r->source, 1, 1});
        tb_node *document = next_event(r) ? read_node(r, 0) : NULL;
        if (document && root && !tb_is_null(document) && !tb_is_null(root)) {
            tb_error(r->problems, document->where,
                     "a second YAML document starts here; a file holds one scene");
            return NULL;
        }
        root = root && !tb_is_null(root) ? root : document;
        going = document && next_event(r);
    }
    return NULL;
}

tb_node *tb_read_yaml(tb_arena *arena, const tb_source *source, tb_problems *problems) {
    reader r = {.source = source, .arena = arena, .problems = problems};
    if (!yaml_parser_initialize(&r.parser))
        tb_out_of_memory(sizeof r.parser);
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)source->text, source->length);
    tb_node *root = check_spaces(&r) ? read_stream(&r) : NULL;
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return root;
}
