// Names of bodies, layers and filters: compiled once, and looked up in each variant.
#include "io/scene/builder.h"
#include "io/scene/compilation.h"
#include "io/scene/path.h"

#include <string.h>

int tb_compile_word(tb_compilation *c, const tb_node *node, const char *path, const char *const *words,
                    int count) {
    node = tb_resolve(&c->context, node);
    tb_suggestion suggestion = {.typed = tb_node_text(c->context.arena, node)};
    for (int i = 0; i < count; i++) {
        if (tb_equal(words[i], suggestion.typed))
            return i;
        tb_consider(&suggestion, words[i]);
    }
    tb_text all = {0};
    tb_appendf(&all, count ? "; expected " : "; the scene has none");
    for (int i = 0; i < count && i < 8; i++)
        tb_appendf(&all, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", words[i]);
    tb_error(c->context.problems, node->where, "%s: unknown '%s'%s", path, suggestion.typed,
             suggestion.best ? tb_advice(&suggestion) : all.items);
    free(all.items);
    return -1;
}

void tb_compile_interval(tb_compilation *c, const tb_node *node, const char *path, const char *unit,
                         tb_program ends[2]) {
    if (node && node->children.count != 2)
        tb_error(c->context.problems, node->where, "%s: expected [low, high]", path);
    for (int i = 0; node && node->children.count == 2 && i < 2; i++)
        ends[i] = tb_compile_quantity(&c->context, node->children.items[i], path, unit);
}

tb_body_name tb_compile_name(tb_compilation *c, const tb_node *node, const char *path, tb_group_kind kind) {
    tb_scene *scene = c->scope.scene;
    if (!node)
        return (tb_body_name){0};
    tb_body_name reference = {.node = tb_resolve(&c->context, node), .path = path};
    const tb_syntax *syntax =
        tb_parse_node(c->context.arena, reference.node, reference.path, c->context.problems);
    if (!syntax)
        return (tb_body_name){0};
    size_t stem = 0;
    reference.name = syntax->kind == TB_NAME && !syntax->member ? syntax->name : reference.node->text;
    reference.group = tb_find_name(&scene->group_names, reference.name);
    int copy = reference.group < 0 && !syntax->index ? tb_copy_number(reference.name, &stem) : -1;
    if (copy >= 0)
        reference.group =
            tb_find_name(&scene->group_names, tb_arena_text(c->context.arena, reference.name, stem));
    const tb_body_group *group = reference.group < 0 ? NULL : &scene->groups.items[reference.group];
    if (!group || group->kind != kind || ((copy >= 0 || syntax->index) && !group->repeated)) {
        tb_suggestion suggestion = {.typed = reference.name};
        for (int i = 0; i < scene->groups.count; i++)
            if (scene->groups.items[i].kind == kind)
                tb_consider(&suggestion, scene->group_names.list.items[i]);
        tb_error(c->context.problems, reference.node->where, "%s: unknown %s '%s'%s", reference.path,
                 kind == TB_JOINTS ? "joint" : "body", reference.node->text, tb_advice(&suggestion));
        return (tb_body_name){0};
    }
    tb_compiler compiler = {.arena = c->context.arena,
                            .problems = c->context.problems,
                            .scope = &c->scope.form.names,
                            .subject = reference.path};
    if (syntax->index)
        tb_emit(&compiler, syntax->index);
    else if (copy >= 0)
        tb_emit_constant(&compiler, copy);
    reference.index = tb_finish(&compiler);
    scene->has_references = true;
    return reference;
}

tb_body_name tb_compile_reference(tb_compilation *c, const tb_node *node, const char *owner,
                                  const char *key) {
    return tb_compile_name(c, node, node ? tb_join_path(c->context.arena, owner, key) : NULL, TB_BODIES);
}

int tb_compile_layer(tb_compilation *c, const tb_node *node, bool occupied, int otherwise) {
    tb_layers *layers = &c->scope.scene->layers;
    tb_add_name(c->context.arena, &layers->names, "default");
    if (!node)
        return otherwise;
    node = tb_resolve(&c->context, node);
    if (node->kind != TB_SCALAR ||
        (layers->names.list.count == TB_MOST_LAYERS && tb_find_name(&layers->names, node->text) < 0)) {
        tb_error(c->context.problems, node->where, "expected the name of a layer, of which the limit is %d",
                 TB_MOST_LAYERS);
        return 0;
    }
    int layer = tb_add_name(c->context.arena, &layers->names, node->text);
    layers->occupied |= (uint64_t)occupied << layer;
    layers->named[layer] = node->where;
    return layer;
}

void tb_compile_layer_pairs(tb_compilation *c, const tb_node *pairs, const char *path, uint64_t *blocked) {
    TB_EACH_CHILD (pair, pairs) {
        if (pair->kind != TB_LIST || pair->children.count != 2) {
            tb_error(c->context.problems, pair->where,
                     "%s: expected pairs of layers, such as [[debris, player]]", path);
            break;
        }
        int a = tb_compile_layer(c, pair->children.items[0], false, 0),
            b = tb_compile_layer(c, pair->children.items[1], false, 0);
        blocked[a] |= (uint64_t)1 << b;
        blocked[b] |= (uint64_t)1 << a;
    }
}

static tb_body_names compile_references(tb_compilation *c, const tb_node *names, const char *owner,
                                        const char *key) {
    tb_body_names references = {0};
    for (int i = 0; i < tb_item_count(names); i++) {
        tb_body_name reference = tb_compile_reference(c, tb_item_at(names, i), owner, key);
        if (reference.node)
            TB_ARENA_PUSH(c->context.arena, references, reference);
    }
    return references;
}

static uint64_t compile_layers(tb_compilation *c, const tb_node *names) {
    uint64_t layers = 0;
    for (int i = 0; i < tb_item_count(names); i++)
        layers |= (uint64_t)1 << tb_compile_layer(c, tb_item_at(names, i), false, 0);
    return layers;
}

tb_filter_template tb_compile_filter(tb_compilation *c, const tb_node *node, const char *owner,
                                     const char *key) {
    static const char *const TYPES[] = {"dynamic", "static", "kinematic", "sensor"};
    tb_filter_template filter = {.node = node};
    if (!node)
        return filter;
    const char *path = tb_join_path(c->context.arena, owner, key);
    size_t name_length = strcspn(node->text, "(");
    bool is_name = !node->variable &&
                   (tb_is_name(node->text)
                        ? !tb_is_builtin_name(node->text) && !tb_variable_named(c->scope.scene, node->text)
                        : name_length && node->text[name_length] && node->text[name_length - 1] == '_');
    if (node->kind == TB_SCALAR && !is_name) {
        filter.all_or_none = tb_compile_number(&c->context, node, path, NULL);
        return filter;
    }
    tb_filter_spec spec = {.only = node};
    if (node->kind == TB_MAP)
        spec =
            *(const tb_filter_spec *)tb_compile_form(&c->context, &TB_FILTER_SECTION, node, path).prototype;
    filter.names_only = spec.only;
    filter.only = compile_references(c, spec.only, owner, key);
    filter.skip = compile_references(c, spec.skip, owner, key);
    filter.layers =
        (spec.layers ? compile_layers(c, spec.layers) : UINT64_MAX) & ~compile_layers(c, spec.skip_layers);
    filter.types = spec.types ? 0 : ~0U;
    for (int i = 0; i < tb_item_count(spec.types); i++) {
        int type = tb_compile_word(c, tb_item_at(spec.types, i),
                                   tb_join_path(c->context.arena, path, "types"), TYPES, TB_COUNT(TYPES));
        filter.types |= type < 0 ? 0 : 1U << type;
    }
    tb_compile_interval(c, spec.mass, tb_join_path(c->context.arena, path, "mass"), "kg", filter.masses);
    return filter;
}

tb_body_range tb_build_range(tb_builder *builder, const tb_body_name *reference) {
    tb_body_range range = builder->scene->groups.items[reference->group].range;
    if (!reference->index.length)
        return range;
    double copy = tb_evaluate(builder, &reference->index);
    bool exists = copy >= 0 && copy < range.count && fabs(copy - round(copy)) < 1e-9;
    return (tb_body_range){exists ? range.first + (int)round(copy) : 0, exists};
}

tb_body_range tb_build_single(tb_builder *builder, const tb_body_name *reference) {
    int pool = builder->scene->groups.items[reference->group].pool;
    tb_body_range range = tb_build_range(builder, reference);
    if (!pool || reference->index.length || !range.count)
        return range;
    return (tb_body_range){
        range.first + (pool == builder->pool ? (int)builder->machine.variables[TB_FIRST_COUNTER] : 0), 1};
}

int tb_build_reference(tb_builder *builder, const tb_body_name *reference) {
    if (!reference->node || builder->counting)
        return -1;
    const tb_body_group *group = &builder->scene->groups.items[reference->group];
    tb_body_range range = tb_build_single(builder, reference);
    if (group->broken)
        builder->failed = true;
    else if (range.count > 1)
        tb_refuse_at(builder, reference->node, "%s: '%s' is repeated; name one copy, such as %s_0",
                     reference->path, reference->name, reference->name);
    else if (!range.count && reference->index.length)
        tb_refuse_at(builder, reference->node, "%s: there is no body '%s_%g'", reference->path,
                     builder->scene->group_names.list.items[reference->group],
                     tb_evaluate(builder, &reference->index));
    else if (!range.count || range.first - group->range.first >= builder->copies[reference->group])
        tb_refuse_at(builder, reference->node, "%s: '%s' is left out, or depends on this one in a cycle",
                     reference->path, reference->node->text);
    else
        return range.first;
    return -1;
}

static int add_ranges(tb_builder *builder, tb_model *model, const tb_body_names *references) {
    for (int i = 0; i < references->count; i++)
        TB_PUSH(model->filter_ranges, tb_build_range(builder, &references->items[i]));
    return references->count;
}

int tb_build_filter(tb_builder *builder, tb_model *model, const tb_filter_template *from, int inherited) {
    if (!from->node || builder->counting)
        return inherited;
    if (from->all_or_none.length)
        return tb_is_true(tb_evaluate(builder, &from->all_or_none)) ? TB_EVERYTHING : TB_NOTHING;
    tb_filter filter = {from->layers,
                        from->types,
                        from->masses[0].length ? tb_evaluate(builder, &from->masses[0]) : 0,
                        from->masses[1].length ? tb_evaluate(builder, &from->masses[1]) : INFINITY,
                        model->filter_ranges.count,
                        -1,
                        0,
                        0};
    if (from->names_only)
        filter.only_count = add_ranges(builder, model, &from->only);
    filter.first_skipped = model->filter_ranges.count;
    filter.skipped_count = add_ranges(builder, model, &from->skip);
    TB_PUSH(model->filters, filter);
    return model->filters.count - 1;
}
