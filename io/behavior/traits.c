#include "io/behavior/behavior.h"
#include "io/schema/trait.h"

static void finish_bounce(const tb_making *m) {
    const tb_bounce *bounce = m->record;
    if (bounce->min > bounce->max)
        tb_refuse_key(m, "max", "it cannot be less than 'min'");
    if (bounce->mode == TB_AIMED_BOUNCE && bounce->target.body < 0 && isnan(bounce->target.vector.x))
        tb_refuse_key(m, "mode", "this mode needs a 'target'");
}

static void finish_magnet(const tb_making *m) {
    if (!m->model->bodies.items[m->body].shape_count)
        tb_refuse_key(m, "", "a magnet needs a shape");
}

static void finish_stabilize(const tb_making *m) {
    const tb_stabilize *stabilize = m->record;
    for (int i = 0; stabilize->enabled != 0 && i < m->model->bodies.count; i++)
        if (tb_descends_from(m->model, i, (tb_body_range){m->body, 1}))
            m->model->bodies.items[i].inertia =
                tb_scale(m->model->bodies.items[i].inertia, stabilize->factor);
}

void tb_check_steerable(const tb_making *m) {
    const tb_body *body = &m->model->bodies.items[m->body];
    if (body->type != TB_KINEMATIC || body->follows)
        tb_refuse_key(m, "",
                      body->follows ? "a body that follows a moving parent cannot move by itself"
                                    : "this needs a body of 'type: kinematic'");
}

static void finish_character(const tb_making *m) {
    const tb_body *body = &m->model->bodies.items[m->body];
    tb_check_steerable(m);
    if (body->shape_count != 1 || m->model->shapes.items[body->first_shape].type != TB_CAPSULE)
        tb_refuse_key(m, "", "a character needs one shape, which is a capsule");
    if (tb_find_trait(m->model, m->body, &TB_DRIVE_KIND) ||
        tb_find_trait(m->model, m->body, &TB_SMOOTHING_KIND))
        tb_refuse_key(m, "", "a character cannot have a 'drive' or 'smoothing' as well");
}

static void compile_item(tb_compilation *c, tb_behavior_template *own) {
    const tb_node *type = tb_resolve(
        &c->context, tb_lookup(tb_resolve(&c->context, tb_lookup(own->form.node, "damage")), "type"));
    const char *kind =
        type && !tb_is_null(type) ? tb_format(c->context.arena, "damage_%s", type->text) : "damage";
    if (type && !tb_is_name(kind))
        tb_error(c->context.problems, type->where, "%s.damage.type: a name is letters, digits and _",
                 own->form.path);
    ((tb_item *)own->form.prototype)->damage.kind =
        tb_add_name(c->context.arena, &c->scope.scene->event_kinds, kind);
}

static void finish_item(const tb_making *m) {
    if (!(m->model->bodies.items[m->body].mass > 0))
        tb_refuse_key(m, "", "this needs a body that can be dynamic");
    tb_mark_range_movable(m, (tb_body_range){m->body, 1});
}

static void finish_spear(const tb_making *m) {
    if (tb_length(((const tb_spear *)m->record)->axis) == 0)
        tb_refuse_key(m, "axis", "the axis cannot be zero");
    finish_item(m);
}

static void finish_destructible(const tb_making *m) {
    int debris = ((const tb_destructible *)m->record)->debris;
    for (int i = 0; debris != TB_NOTHING && i < m->model->bodies.count; i++)
        if (m->model->bodies.items[i].present && tb_accepts_body(m->model, debris, i))
            tb_refuse_key(m, "debris", "these bodies must have 'enabled: false'");
    tb_mark_range_movable(m, (tb_body_range){m->body, 1});
    tb_mark_movable(m, debris);
}

#define FORMAT(name, record, compile, finish)                                                                \
    &(const tb_behavior_format) {                                                                            \
        &TB_##name##_SECTION, &TB_##name##_KIND, sizeof(record), compile, NULL, finish                       \
    }

// In the order in which their hooks run.
static const tb_behavior_format *const TRAITS[] = {
    &TB_DRIVE_FORMAT,
    FORMAT(SMOOTHING, tb_smoothing, NULL, tb_check_steerable),
    FORMAT(CHARACTER, tb_character, NULL, finish_character),
    FORMAT(STICKY, tb_sticky, NULL, NULL),
    FORMAT(MAGNET, tb_magnet, NULL, finish_magnet),
    FORMAT(BOUNCE, tb_bounce, NULL, finish_bounce),
    FORMAT(STABILIZE, tb_stabilize, NULL, finish_stabilize),
    FORMAT(SPEAR, tb_spear, NULL, finish_spear),
    FORMAT(ITEM, tb_item, compile_item, finish_item),
    FORMAT(DESTRUCTIBLE, tb_destructible, NULL, finish_destructible),
};
enum { STEERING_TRAITS = 3 }; // the first so many

const tb_behavior_format *tb_trait_format(const char *key) {
    for (int i = 0; i < TB_COUNT(TRAITS); i++)
        if (tb_equal(TRAITS[i]->section->name, key))
            return TRAITS[i];
    return NULL;
}

void tb_compile_traits(tb_compilation *c, tb_body_template *body) {
    for (int i = 0; i < TB_COUNT(TRAITS); i++) {
        const char *key = TRAITS[i]->section->name;
        const tb_node *node = tb_resolve(&c->context, tb_lookup(body->form.node, key));
        if (!node || tb_is_null(node) || tb_equal(node->text, "false"))
            continue;
        TB_ARENA_PUSH(c->context.arena, body->traits,
                      tb_compile_behavior(c, TRAITS[i], NULL, node,
                                          tb_join_path(c->context.arena, body->form.path, key), key));
        body->steered |= i < STEERING_TRAITS;
    }
}
