// The reference page, written from the schema.
#include "io/schema/reference.h"

#include "io/schema/scene.h"

#include <ctype.h>

static void collect(tb_sections *sections, const tb_section *section) {
    for (int i = 0; i < sections->count; i++)
        if (sections->items[i] == section)
            return;
    TB_PUSH(*sections, section);
    for (int i = 0; i < section->key_count; i++)
        if (section->keys[i].section)
            collect(sections, section->keys[i].section);
}

tb_sections tb_all_sections(void) {
    tb_sections sections = {0};
    collect(&sections, &TB_SCENE_SECTION);
    return sections;
}

// Those of the choices that have their bit set.
static void write_choices(tb_text *text, const char *const *choices, unsigned bits) {
    const char *separator = "";
    for (int i = 0; choices[i]; i++)
        if (bits >> i & 1) {
            tb_appendf(text, "%s`%s`", separator, choices[i]);
            separator = ", ";
        }
}

static void write_type(tb_text *text, const tb_key *key) {
    static const char *const TYPES[TB_KEY_TYPES] = {[TB_KEY_NUMBER] = "number",
                                                    [TB_KEY_WHOLE] = "whole number",
                                                    [TB_KEY_BOOLEAN] = "true or false",
                                                    [TB_KEY_VECTOR] = "3 numbers",
                                                    [TB_KEY_SIZE] = "1 or 3 numbers",
                                                    [TB_KEY_INERTIA] = "3 or 6 numbers",
                                                    [TB_KEY_TEXT] = "text",
                                                    [TB_KEY_NAMED] = "map",
                                                    [TB_KEY_LIST] = "list",
                                                    [TB_KEY_AIM] = "3 numbers, or a body",
                                                    [TB_KEY_BODY] = "a body",
                                                    [TB_KEY_REGION] = "sensor bodies",
                                                    [TB_KEY_JOINTS] = "a joint"};
    static const char *const RANGES[] = {"", ", 0 or more", ", above 0", ", 0 to 1"};
    const char *type = TYPES[key->type];
    if (key->choices)
        write_choices(text, key->choices, ~0U);
    tb_appendf(text, "%s%s%s", key->values ? ", or a " : "", type ? type : "", RANGES[key->range]);
    if (key->most > 0)
        tb_appendf(text, ", up to %g", key->most);
    if (key->section) {
        tb_appendf(text, "%s[%s](#", type ? " of " : "", key->section->name);
        for (const char *c = key->section->name; *c; c++)
            tb_append(text, *c == ' ' ? "-" : c, 1);
        tb_appendf(text, ")");
    }
}

static void write_default(tb_text *text, const tb_section *section, const tb_key *key, tb_arena *arena) {
    const tb_node *fallback = tb_default_node(arena, key, TB_NOWHERE);
    double number = 0;
    if (fallback && tb_read_number(fallback->text, &number)) {
        tb_appendf(text, "`%g`", number);
    } else if (fallback) {
        tb_appendf(text, "`%s`", tb_node_text(arena, fallback));
    } else if (key->needed_by == ~0U || (key->needed_by && key->needed_by == key->only_for)) {
        tb_appendf(text, "required");
    } else if (key->needed_by) {
        tb_appendf(text, "required for ");
        write_choices(text, tb_selector_of(section)->choices, key->needed_by);
    }
}

static void write_key(tb_text *text, const tb_section *section, const tb_key *key) {
    tb_arena arena = {0};
    tb_appendf(text, "| `%s`%s | ", key->name, tb_is_live(section, key) ? " *" : "");
    write_type(text, key);
    tb_appendf(text, " | %s | ",
               !key->unit || tb_equal(key->unit, "1") ? "" : tb_format(&arena, "`%s`", key->unit));
    write_default(text, section, key, &arena);
    tb_appendf(text, " | ");
    if (key->only_for) {
        bool all_but = key->only_for >> 31;
        tb_appendf(text, all_but ? "For all but " : "For ");
        write_choices(text, tb_selector_of(section)->choices, all_but ? ~key->only_for : key->only_for);
        tb_appendf(text, ". ");
    }
    tb_appendf(text, "%s%s |\n", key->help, key->cued ? " It may use signals." : "");
    tb_arena_free(&arena);
}

static void write_section(tb_text *text, const tb_section *section) {
    tb_appendf(text,
               "\n## %c%s\n\n%s%s\n\n| Key | Value | Unit | Default | Meaning |\n|---|---|---|---|---|\n",
               toupper(section->name[0]), section->name + 1, section->help,
               section->switchable ? " `true` or `false` in place of the map sets `enabled`." : "");
    for (int i = 0; i < section->key_count; i++)
        write_key(text, section, &section->keys[i]);
}

void tb_write_reference(tb_text *text) {
    tb_sections sections = tb_all_sections();
    tb_appendf(
        text,
        "# Key reference\n\n"
        "Every key of a scene file. [Scenes](scenes.md) explains how they work together. This page is the\n"
        "output of `tumble help keys`; `make docs` writes it. A `set` action can change the keys marked "
        "*.\n\n"
        "Any number, and `true` or `false`, may be an [expression](scenes.md#expressions). Three numbers\n"
        "without a unit may be an axis, such as `y` or `-z`.\n");
    for (int i = 0; i < sections.count; i++)
        write_section(text, sections.items[i]);
    free(sections.items);
}
