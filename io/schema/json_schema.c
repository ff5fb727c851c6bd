// The schema checks one file at a time and evaluates nothing. So no key is required, since another file may
// supply it; null may remove anything; and text may stand for a value, as an expression or a parameter.
#include "io/schema/reference.h"

static void write_string(tb_text *text, const char *string) {
    tb_append(text, "\"", 1);
    for (const char *c = string; *c; c++)
        if ((unsigned char)*c < ' ')
            tb_appendf(text, "\\u%04x", *c);
        else
            tb_appendf(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    tb_append(text, "\"", 1);
}

static void write_name(tb_text *text, const tb_section *section) {
    for (const char *c = section->name; *c; c++)
        tb_append(text, *c == ' ' ? "_" : c, 1);
}

static void write_reference(tb_text *text, const char *before, const tb_section *section, const char *after) {
    if (!section)
        return;
    tb_appendf(text, ", %s{\"$ref\": \"#/definitions/", before);
    write_name(text, section);
    tb_appendf(text, "\"}%s", after);
}

// `types` are those besides text and null.
static void write_types(tb_text *text, const char *types) {
    tb_appendf(text, ", \"type\": [%s, \"string\", \"null\"]", types);
}

static void write_range(tb_text *text, const tb_key *key) {
    if (key->range != TB_ANY)
        tb_appendf(text, ", \"%s\": 0", key->range == TB_POSITIVE ? "exclusiveMinimum" : "minimum");
    if (key->range == TB_FRACTION || key->most > 0)
        tb_appendf(text, ", \"maximum\": %s",
                   tb_exact_number(key->range == TB_FRACTION ? 1 : key->most).text);
}

// YAML splits a call such as uniform(1, 2) at its comma, which makes a list look longer than it is.
static void write_numbers(tb_text *text, const char *types, int least, int most) {
    write_types(text, types);
    tb_appendf(text,
               ", \"items\": {\"type\": [\"number\", \"string\"]}, \"minItems\": %d, \"anyOf\": "
               "[{\"maxItems\": %d}, "
               "{\"contains\": {\"type\": \"string\", \"pattern\": \"[(]\"}}]",
               least, most);
}

static void write_choices(tb_text *text, const tb_key *key) {
    tb_appendf(text, ", \"enum\": [");
    for (int i = 0; key->choices[i]; i++) {
        write_string(text, key->choices[i]);
        tb_appendf(text, ", ");
    }
    tb_appendf(text, "null]");
}

static void write_constraints(tb_text *text, const tb_key *key) {
    switch (key->type) {
    case TB_KEY_NUMBER:
    case TB_KEY_WHOLE:
        write_types(text, key->type == TB_KEY_WHOLE ? "\"integer\"" : "\"number\"");
        write_range(text, key);
        break;
    case TB_KEY_BOOLEAN:
    case TB_KEY_TEXT:
        write_types(text, "\"boolean\", \"number\"");
        break;
    case TB_KEY_BODY:
    case TB_KEY_JOINTS:
    case TB_KEY_REGION:
        write_types(text, "\"array\"");
        break;
    case TB_KEY_VECTOR:
    case TB_KEY_AIM:
    case TB_KEY_INERTIA:
        write_numbers(text, "\"array\"", 3, key->type == TB_KEY_INERTIA ? 6 : 3);
        break;
    case TB_KEY_SIZE:
        write_numbers(text, "\"array\", \"number\"", 1, 3);
        write_range(text, key);
        break;
    case TB_KEY_ROTATION:
        write_numbers(text, "\"array\", \"object\"", 4, 4);
        break;
    case TB_KEY_CHOICE:
        write_choices(text, key);
        break;
    case TB_KEY_SECTION:
        write_types(text, key->section->switchable ? "\"object\", \"boolean\"" : "\"object\"");
        break;
    case TB_KEY_FILTER:
    case TB_KEY_OBJECT:
        write_types(text, "\"object\", \"array\", \"boolean\"");
        break;
    case TB_KEY_NAMED:
        tb_appendf(text, ", \"type\": [\"object\", \"null\"]");
        write_reference(text, "\"additionalProperties\": ", key->section, "");
        return;
    default:
        if (key->type == TB_KEY_LIST)
            write_types(text, "\"array\"");
        write_reference(text, "\"items\": ", key->section, "");
        return;
    }
    write_reference(text, "\"allOf\": [", key->section, "]");
}

static void write_default(tb_text *text, const tb_key *key) {
    if (key->type == TB_KEY_CHOICE) {
        tb_appendf(text, ", \"default\": ");
        write_string(text, key->fallback);
        return;
    }
    tb_arena arena = {0};
    const tb_node *node = tb_default_node(&arena, key, TB_NOWHERE);
    tb_appendf(text, ", \"default\": %s", tb_node_text(&arena, node));
    tb_arena_free(&arena);
}

static void write_key(tb_text *text, const tb_key *key) {
    tb_arena arena = {0};
    write_string(text, key->name);
    tb_appendf(text, ": {\"description\": ");
    write_string(text, key->unit && !tb_equal(key->unit, "1")
                           ? tb_format(&arena, "%s Unit: %s.", key->help, key->unit)
                           : key->help);
    write_constraints(text, key);
    if (key->fallback)
        write_default(text, key);
    tb_appendf(text, "}");
    tb_arena_free(&arena);
}

// The pattern admits the pieces of a split call, which look like keys without values.
static void write_section(tb_text *text, const tb_section *section, bool top) {
    const char *indent = top ? "  " : "      ", *separator = "";
    tb_appendf(text, "%s\"description\": ", indent);
    write_string(text, section->help);
    tb_appendf(text,
               ",\n%s\"additionalProperties\": false,\n%s\"patternProperties\": {%s},\n%s\"properties\": {",
               indent, indent, top ? "\"^x-\": {}" : "\"^[0-9]|[^\\\\w]\": {\"type\": \"null\"}", indent);
    for (int i = 0; i < section->key_count; i++) {
        tb_appendf(text, "%s\n%s  ", separator, indent);
        write_key(text, &section->keys[i]);
        separator = ",";
    }
    tb_appendf(text, "\n%s}", indent);
}

void tb_write_json_schema(tb_text *text) {
    tb_sections sections = tb_all_sections();
    tb_appendf(
        text,
        "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n  \"title\": \"tumble scene\",\n"
        "  \"type\": \"object\",\n");
    write_section(text, sections.items[0], true);
    tb_appendf(text, ",\n  \"definitions\": {");
    for (int i = 1; i < sections.count; i++) {
        tb_appendf(text, "%s\n    \"", i > 1 ? "," : "");
        write_name(text, sections.items[i]);
        tb_appendf(text, "\": {\n");
        write_section(text, sections.items[i], false);
        tb_appendf(text, "\n    }");
    }
    tb_appendf(text, "\n  }\n}\n");
    free(sections.items);
}
