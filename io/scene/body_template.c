// Compiles an entry of `bodies`.
#include "io/behavior/behavior.h"
#include "io/scene/path.h"

#include <string.h>

static void forbid_both(tb_compilation *c, const tb_form *form, const char *one, const char *other,
                        bool *broken) {
    const tb_node *second = tb_lookup(form->node, other);
    if (second && tb_lookup(form->node, one)) {
        tb_error(c->context.problems, tb_key_location(second), "%s: give '%s' or '%s', not both", form->path,
                 one, other);
        *broken = true;
    }
}

tb_shape_template tb_compile_shape(tb_compilation *c, const tb_node *node, const char *path, bool *broken) {
    tb_shape_template shape = {.form = tb_compile_form(&c->context, &TB_SHAPE_SECTION, node, path)};
    const tb_shape_spec *spec = shape.form.prototype;
    shape.number = c->scope.scene->shape_templates++;
    shape.material = tb_choose_material(c, spec->material, path, broken);
    shape.layer = tb_compile_layer(c, spec->layer, true, -1);
    shape.collides = tb_compile_filter(c, spec->collides, path, "collides");
    forbid_both(c, &shape.form, "mass", "density", broken);
    if (!shape.form.broken)
        tb_prepare_shape(&c->context, c->scope.scene, &shape.form, &shape.assets);
    *broken |= shape.form.broken;
    return shape;
}

unsigned tb_compile_locks(tb_compilation *c, const tb_node *node, const char *path) {
    static const char *const AXES[] = {"x", "y", "z", "rx", "ry", "rz"};
    unsigned locks = 0;
    for (int i = 0; i < tb_item_count(node); i++) {
        const char *text = tb_node_text(c->context.arena, tb_item_at(node, i));
        for (size_t length = 0; *(text += length + strspn(text + length, " ,"));) {
            length = strcspn(text, " ,");
            int axis =
                tb_compile_word(c,
                                tb_new_scalar(c->context.arena, tb_arena_text(c->context.arena, text, length),
                                              tb_item_at(node, i)->where),
                                path, AXES, TB_COUNT(AXES));
            locks |= axis < 0 ? 0 : 1U << axis;
        }
    }
    return locks;
}

static void compile_links(tb_compilation *c, tb_body_template *body, const char *path) {
    const tb_body_spec *spec = body->form.prototype;
    const tb_names *worlds = &c->scope.owner->world_names;
    body->parent = tb_compile_reference(c, spec->parent, path, "parent");
    body->above = tb_compile_reference(c, spec->place.above, path, "place.above");
    body->inside = tb_compile_reference(c, spec->place.inside, path, "place.inside");
    const tb_node *place = tb_lookup(body->form.node, "place");
    if (place && !spec->place.above == !spec->place.inside && !body->form.broken)
        tb_error(c->context.problems, place->where, "%s.place: give either 'above' or 'inside'", path);
    body->collides = tb_compile_filter(c, spec->collides, path, "collides");
    body->overlaps = tb_compile_filter(c, spec->overlaps, path, "overlaps");
    body->layer = tb_compile_layer(c, spec->layer, true, 0);
    body->locks = tb_compile_locks(c, spec->lock, tb_join_path(c->context.arena, path, "lock"));
    body->world = spec->world
                      ? 1 + tb_compile_word(c, spec->world, tb_join_path(c->context.arena, path, "world"),
                                            worlds->list.items, worlds->list.count)
                      : -1;
}

static void add_body(tb_compilation *c, tb_body_entry *entry, const tb_node *node, int copy,
                     const char *path) {
    tb_arena *arena = c->context.arena;
    tb_node *own = tb_arena_copy(arena, node, 1, sizeof *node); // without the altered copies
    memset(&own->children, 0, sizeof own->children);
    TB_EACH_CHILD (child, node) {
        if (!child->key || !tb_starts_with(child->key->text, TB_COPY_PREFIX))
            TB_ARENA_PUSH(arena, own->children, child);
    }
    tb_body_template body = {.copy = copy, .form = tb_compile_form(&c->context, &TB_BODY_SECTION, own, path)};
    const tb_body_spec *spec = body.form.prototype;
    entry->broken |= body.form.broken;
    body.material = tb_choose_material(c, spec->material, path, &entry->broken);
    forbid_both(c, &body.form, "mass", "density", &entry->broken);
    forbid_both(c, &body.form, "shape", "shapes", &entry->broken);
    compile_links(c, &body, path);
    tb_compile_traits(c, &body);
    if (spec->shape)
        TB_ARENA_PUSH(arena, body.shapes,
                      tb_compile_shape(c, spec->shape, tb_join_path(arena, path, "shape"), &entry->broken));
    TB_EACH_CHILD (item, spec->shapes)
        TB_ARENA_PUSH(arena, body.shapes,
                      tb_compile_shape(c, item, tb_format(arena, "%s.shapes.%d", path, body.shapes.count),
                                       &entry->broken));
    TB_ARENA_PUSH(arena, entry->bodies, body);
}

const tb_node *tb_compile_body(tb_compilation *c, tb_body_entry *entry, const char *path) {
    add_body(c, entry, entry->node, -1, path);
    TB_EACH_CHILD (child, entry->node)
        if (child->key && tb_starts_with(child->key->text, TB_COPY_PREFIX))
            add_body(c, entry, child, (int)strtol(child->key->text + strlen(TB_COPY_PREFIX), NULL, 10), path);
    return ((const tb_body_spec *)entry->bodies.items[0].form.prototype)->condition;
}
