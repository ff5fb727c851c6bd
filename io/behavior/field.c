#include "io/behavior/behavior.h"

static void compile(tb_compilation *c, tb_behavior_template *own) {
    const tb_field *field = own->form.prototype;
    const tb_node *node = tb_resolve(&c->context, own->form.node), *toward = tb_lookup(node, "toward");
    tb_problems *problems = c->context.problems;
    if (field->type == TB_DIRECTION_FIELD && !toward == !tb_lookup(node, "target"))
        tb_error(problems, node->where, "%s: give either 'target' or 'toward'", own->form.path);
    if (field->type == TB_DIRECTION_FIELD && toward && toward->kind == TB_SCALAR && field->angular)
        tb_error(problems, toward->where, "%s.toward: only a linear field can follow a body", own->form.path);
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
}

const tb_behavior_format TB_FIELD_FORMAT = {&TB_FIELD_SECTION, NULL, sizeof(tb_field), compile, fill, NULL};
