#include "io/schema/schema.h"

#include <string.h>

const tb_key *tb_find_key(const tb_section *section, const char *name) {
    for (int i = 0; i < section->key_count; i++)
        if (tb_equal(section->keys[i].name, name))
            return &section->keys[i];
    return NULL;
}

const tb_key *tb_selector_of(const tb_section *section) {
    const tb_key *key = tb_find_key(section, tb_find_key(section, "do") ? "do" : "type");
    return key && key->type == TB_KEY_CHOICE ? key : NULL;
}

bool tb_is_live(const tb_section *section, const tb_key *key) {
    return key->live.holder || (section->is_record && !key->settled && key->type < TB_KEY_SECTION);
}

void tb_consider_keys(tb_suggestion *suggestion, const tb_section *section) {
    for (int i = 0; i < section->key_count; i++)
        tb_consider(suggestion, section->keys[i].name);
}

tb_node *tb_default_node(tb_arena *arena, const tb_key *key, tb_location where) {
    if (!key->fallback || key->type < TB_KEY_VECTOR || key->type > TB_KEY_SIZE)
        return key->fallback ? tb_new_scalar(arena, key->fallback, where) : NULL;
    tb_node *list = tb_new_node(arena, TB_LIST, where);
    for (const char *at = key->fallback; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        tb_node *item = tb_new_scalar(arena, tb_arena_text(arena, at, length), where);
        TB_ARENA_PUSH(arena, list->children, item);
        at += length;
    }
    return list;
}
