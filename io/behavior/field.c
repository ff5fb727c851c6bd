#include "io/behavior/behavior.h"

static void compile(tb_compilation *c, tb_behavior_template *own) {
    const tb_field *field = own->form.prototype;
    const tb_node *node = tb_resolve(&c->context, own->form.node), *toward = tb_lookup(node, "toward");
    tb_problems *problems = c->context.problems;
    if (field->type == TB_DIRECTION_FIELD && !toward == !tb_lookup(node, "target"))
        tb_error(problems, node->where, "%s: give either 'target' or 'toward'", own->form.path);
    if (field->type == TB_DIRECTION_FIELD && toward && toward->kind == TB_SCALAR && field->angular)
        tb_error(problems, toward->where, "%s.toward: only a linear field can follow a body", own->form.path);
    if (field->type == TB_DIRECTION_FIELD && toward && tb_equal(toward->text, "velocity"))
        tb_error(problems, toward->where, "%s.toward: only an align field can follow the velocity",
                 own->form.path);
    if (tb_lookup(node, "waves") && !tb_lookup(node, "region"))
        tb_error(problems, node->where, "%s: waves need a surface; give the field a 'region'",
                 own->form.path);
}

static void fill(tb_making *m) {
    static const tb_behavior_kind *const KINDS[TB_FIELD_TYPES] = {
        &TB_FLOW_FIELD_KIND,    &TB_FLOW_FIELD_KIND,  &TB_FLOW_FIELD_KIND,
        &TB_GRAVITY_FIELD_KIND, &TB_ORBIT_FIELD_KIND, &TB_BUOYANCY_FIELD_KIND,
        &TB_DRAG_FIELD_KIND,    &TB_ALIGN_FIELD_KIND, &TB_CONTAINMENT_FIELD_KIND};
    tb_field *field = m->record;
    tb_model *model = m->model;
    m->kind = KINDS[field->type];
    field->members = tb_add_record(model, NULL, sizeof(tb_member) * (size_t)model->bodies.count);
    field->density = tb_given_or(field->density, field->type == TB_DRAG_FIELD ? 1.2 : 998);
    if (field->type == TB_ALIGN_FIELD)
        field->toward.vector = tb_vector_or(field->toward.vector, tb_up(&model->settings));
    if (isnan(field->center.vector.x) && field->center.body == TB_NO_BODY && field->region >= 0) {
        tb_body_range first = model->filter_ranges.items[model->filters.items[field->region].first_only];
        field->center.body = first.count ? first.first : TB_NO_BODY;
    }
    field->center.vector = tb_vector_or(field->center.vector, TB_ZERO);
    if (field->min > field->max)
        tb_refuse_key(m, "max", "it cannot be less than 'min'");
    if (tb_length(field->axis) == 0)
        tb_refuse_key(m, "axis", "the axis cannot be zero");
    if (field->type == TB_DIRECTION_FIELD && tb_is_zero(m, "target", field->target))
        tb_refuse_key(m, "target", "the direction cannot be zero");
    if (field->toward.body == TB_NO_BODY && tb_is_zero(m, "toward", field->toward.vector))
        tb_refuse_key(m, "toward", "the direction cannot be zero");
    if (field->waves.enabled != 0 && field->frame < 0 &&
        tb_length(tb_across(field->waves.direction, tb_up(&model->settings))) == 0)
        tb_refuse_key(m, "waves", "their 'direction' must lie along the surface");
}

static const tb_behavior_format FORMAT = {&TB_FIELD_SECTION, NULL, sizeof(tb_field), compile, fill, NULL};

static bool says(tb_compilation *c, const tb_node *entry, const char *key, const char *text) {
    const tb_node *value = tb_resolve(&c->context, tb_lookup(tb_resolve(&c->context, entry), key));
    return value && tb_equal(value->text, text);
}

// The units of some keys depend on the field's quantity, so each field has a section of its own.
static void add_field(tb_compilation *c, const tb_node *entry) {
    tb_arena *arena = c->context.arena;
    tb_section section = TB_FIELD_SECTION;
    tb_key *keys = tb_arena_copy(arena, section.keys, (size_t)section.key_count, sizeof *keys);
    bool angular = says(c, entry, "quantity", "angular");
    for (tb_key *key = keys; key < keys + section.key_count; key++)
        if (tb_equal(key->name, "max_acceleration"))
            key->unit = angular ? "rad/s^2" : "m/s^2";
        else if (tb_equal(key->name, "min") || tb_equal(key->name, "max") ||
                 (tb_equal(key->name, "target") && says(c, entry, "type", "velocity")))
            key->unit = angular ? "rad/s" : "m/s";
    section.keys = keys;
    const char *path = tb_join_path(arena, "fields", entry->key->text);
    TB_ARENA_PUSH(arena, c->scope.owner->behaviors,
                  tb_compile_behavior(c, &FORMAT, tb_arena_copy(arena, &section, 1, sizeof section), entry,
                                      path, path));
}

// Those that scale gravity come first, since upthrust and the velocity fields depend on what they leave.
void tb_add_fields(tb_compilation *c, const tb_node *fields) {
    for (int late = 0; late < 2; late++)
        TB_EACH_CHILD (entry, fields)
            if (says(c, entry, "type", "gravity") != late)
                add_field(c, entry);
}
