// libyaml, by tape.
#include "io/yaml/node.h"
#include "tests/cross/tape.h"

#include <string.h>
#include <yaml.h>

int start_parser(yaml_parser_t *parser) DIVERTED(yaml_parser_initialize);
void set_input(yaml_parser_t *parser, const unsigned char *text, size_t size)
    DIVERTED(yaml_parser_set_input_string);
int parse(yaml_parser_t *parser, yaml_event_t *event) DIVERTED(yaml_parser_parse);
void delete_event(yaml_event_t *event) DIVERTED(yaml_event_delete);
void delete_parser(yaml_parser_t *parser) DIVERTED(yaml_parser_delete);
void write_yaml(const tb_node *node, bool one_line, tb_text *text) DIVERTED(tb_write_yaml);

int real_start_parser(yaml_parser_t *parser) ORIGINAL(yaml_parser_initialize);
void real_set_input(yaml_parser_t *parser, const unsigned char *text, size_t size)
    ORIGINAL(yaml_parser_set_input_string);
int real_parse(yaml_parser_t *parser, yaml_event_t *event) ORIGINAL(yaml_parser_parse);
void real_delete_event(yaml_event_t *event) ORIGINAL(yaml_event_delete);
void real_delete_parser(yaml_parser_t *parser) ORIGINAL(yaml_parser_delete);
void real_write_yaml(const tb_node *node, bool one_line, tb_text *text) ORIGINAL(tb_write_yaml);

static FILE *events; // one document is parsed at a time

int start_parser(yaml_parser_t *parser) {
    return TB_FROM_TAPE || real_start_parser(parser);
}

void set_input(yaml_parser_t *parser, const unsigned char *text, size_t size) {
    events = open_track("yaml", digest_bytes(0, text, size));
    if (!TB_FROM_TAPE)
        real_set_input(parser, text, size);
}

// Lists the event's strings, and returns how many.
static int strings_of(yaml_event_t *event, yaml_char_t **strings[3]) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        strings[0] = &event->data.scalar.anchor;
        strings[1] = &event->data.scalar.tag;
        strings[2] = &event->data.scalar.value;
        return 3;
    case YAML_SEQUENCE_START_EVENT:
        strings[0] = &event->data.sequence_start.anchor;
        strings[1] = &event->data.sequence_start.tag;
        return 2;
    case YAML_MAPPING_START_EVENT:
        strings[0] = &event->data.mapping_start.anchor;
        strings[1] = &event->data.mapping_start.tag;
        return 2;
    default:
        strings[0] = &event->data.alias.anchor;
        return event->type == YAML_ALIAS_EVENT;
    }
}

// The two CPUs lay an event out alike. Text that does not parse ends the tape, and so the cross-build's run.
int parse(yaml_parser_t *parser, yaml_event_t *event) {
    if (!TB_FROM_TAPE && !real_parse(parser, event))
        return 0;
    TRANSFER(events, *event);
    yaml_char_t **strings[3];
    for (int i = 0, count = strings_of(event, strings); i < count; i++)
        *strings[i] = transfer_block(events, *strings[i],
                                     !TB_FROM_TAPE && *strings[i] ? strlen((char *)*strings[i]) : 0);
    return 1;
}

void delete_event(yaml_event_t *event) {
    yaml_char_t **strings[3];
    for (int i = 0, count = TB_FROM_TAPE ? strings_of(event, strings) : 0; i < count; i++)
        free(*strings[i]);
    if (!TB_FROM_TAPE)
        real_delete_event(event);
    *event = (yaml_event_t){0};
}

void delete_parser(yaml_parser_t *parser) {
    fclose(events);
    if (!TB_FROM_TAPE)
        real_delete_parser(parser);
}

static uint64_t digest_node(uint64_t digest, const tb_node *node) {
    digest = digest_bytes(digest + node->kind, node->text, strlen(node->text) + 1);
    TB_EACH_CHILD (child, node)
        digest = digest_node(child->key ? digest_node(digest, child->key) : digest, child);
    return digest + 1;
}

// The account of a failure may quote values that the native run had no need to.
void write_yaml(const tb_node *node, bool one_line, tb_text *text) {
    tb_text written = {0};
    if (!TB_FROM_TAPE)
        real_write_yaml(node, one_line, &written);
    FILE *track = try_track("text", digest_node(one_line, node));
    char *answer = track ? transfer_block(track, written.items, (size_t)written.count) : written.items;
    tb_appendf(text, "%s", answer ? answer : "...");
    free(answer);
    if (track)
        fclose(track);
}
