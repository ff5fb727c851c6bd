// Writes the tree through libyaml's emitter, which knows when a scalar needs quotes.
#include "io/yaml/node.h"

#include <string.h>
#include <yaml.h>

static int collect(void *text, unsigned char *bytes, size_t size) {
    tb_append(text, (const char *)bytes, size);
    return 1;
}

static bool holds_only_scalars(const tb_node *node) {
    TB_EACH_CHILD (child, node) {
        if (child->kind != TB_SCALAR)
            return false;
    }
    return true;
}

static void emit_scalar(yaml_emitter_t *emitter, const tb_node *node) {
    const char *text = tb_is_null(node) ? "null" : node->text;
    yaml_event_t event;
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)strlen(text), 1, 1,
                                     node->quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE))
        yaml_emitter_emit(emitter, &event);
}

static void emit_node(yaml_emitter_t *emitter, const tb_node *node, bool flow) {
    if (node->kind == TB_SCALAR) {
        emit_scalar(emitter, node);
        return;
    }
    yaml_event_t event;
    bool map = node->kind == TB_MAP;
    flow |= !map && holds_only_scalars(node);
    if (map)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
                                            flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                             flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    yaml_emitter_emit(emitter, &event);
    TB_EACH_CHILD (child, node) {
        if (map)
            emit_scalar(emitter, child->key);
        emit_node(emitter, child, flow);
    }
    if (map)
        yaml_mapping_end_event_initialize(&event);
    else
        yaml_sequence_end_event_initialize(&event);
    yaml_emitter_emit(emitter, &event);
}

void tb_write_yaml(const tb_node *node, bool one_line, tb_text *text) {
    yaml_emitter_t emitter;
    yaml_event_t event;
    if (!yaml_emitter_initialize(&emitter))
        tb_out_of_memory(sizeof emitter);
    tb_append(text, "", 0);
    yaml_emitter_set_output(&emitter, collect, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING);
    yaml_emitter_emit(&emitter, &event);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(&emitter, &event);
    emit_node(&emitter, node, one_line);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(&emitter, &event);
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    while (one_line && text->count > 0 && text->items[text->count - 1] == '\n')
        text->items[--text->count] = '\0';
}
