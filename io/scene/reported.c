#include "io/scene/scene.h"

static const tb_definition *definition_in(const tb_scene *scene, int template_index, int parameter) {
    return &scene->templates[template_index].definitions[TB_FIRST_PARAMETER + parameter];
}

static tb_reported_value of_parameter(const tb_scene *scene, int parameter) {
    tb_reported_value value = {.name = scene->parameters.list.items[parameter],
                               .unit = scene->parameter_units[parameter],
                               .parameter = parameter};
    for (int i = 0; i < scene->sweep.templates; i++) {
        const tb_definition *definition = definition_in(scene, i, parameter);
        int length = definition->state == TB_IS_NUMBER ? 0
                     : definition->components.count    ? definition->components.count
                                                       : TB_AS_TEXT;
        value.length = i == 0 || length == value.length ? length : TB_AS_TEXT;
    }
    value.variable = value.length == 0 ? TB_FIRST_PARAMETER + parameter : 0;
    return value;
}

// As tb_reported_value.length, for a node of constants. It sets `numbers` unless that is NULL.
static int read_constants(const tb_node *node, double *numbers) {
    int count = node->kind == TB_LIST ? node->children.count : 1;
    for (int i = 0; i < count; i++) {
        const tb_node *item = node->kind == TB_LIST ? node->children.items[i] : node;
        if (!tb_constant_of(item->text, numbers ? &numbers[i] : &(double){0}, &(tb_dimension){0}))
            return TB_AS_TEXT;
    }
    return node->kind != TB_LIST ? 0 : count ? count : TB_AS_TEXT;
}

static tb_reported_value of_column(tb_scene *scene, const tb_sweep_column *column) {
    tb_reported_value value = {column->key, column->unit, tb_variable_named(scene, column->key),
                               -1,          column,       0};
    if (!value.unit && column->dimension.certainty)
        value.unit = tb_format(&scene->arena, "%s", tb_unit_text(column->dimension).text);
    if (column->kind == TB_LABELS)
        return (tb_reported_value){column->key, NULL, 0, -1, column, TB_AS_TEXT};
    value.variable = value.variable ? value.variable : column->variable;
    bool any = false;
    for (long row = 0; !value.variable && row < scene->sweep.blocks.items[column->block].rows; row++) {
        if (!column->nodes[row])
            continue;
        int length = read_constants(column->nodes[row], NULL);
        value.length = !any || length == value.length ? length : TB_AS_TEXT;
        any = true;
    }
    return value;
}

void tb_list_reported_values(tb_scene *scene) {
    for (int i = 0; i < scene->parameters.list.count; i++)
        TB_ARENA_PUSH(&scene->arena, scene->reported, of_parameter(scene, i));
    for (int i = 0; i < scene->sweep.columns.count; i++) {
        const tb_sweep_column *column = &scene->sweep.columns.items[i];
        int known = 0;
        while (known < scene->reported.count && !tb_equal(scene->reported.items[known].name, column->key))
            known++;
        if (known == scene->reported.count)
            TB_ARENA_PUSH(&scene->arena, scene->reported, of_column(scene, column));
        scene->reported.items[known].column = column;
    }
}

const tb_node *tb_reported_node(const tb_scene *scene, const tb_reported_value *value, long variant) {
    if (value->parameter >= 0)
        return definition_in(scene, tb_template_of(&scene->sweep, variant), value->parameter)->node;
    return value->column->nodes[tb_row_of(&scene->sweep, value->column, variant)];
}

void tb_reported_numbers(const tb_scene *scene, const tb_reported_value *value, long variant,
                         tb_machine *machine, double *numbers) {
    const tb_node *node = value->variable ? NULL : tb_reported_node(scene, value, variant);
    for (int i = 0; i < (value->length ? value->length : 1); i++)
        if (value->variable)
            numbers[i] = machine->variables[value->variable];
        else if (value->parameter >= 0)
            numbers[i] = *tb_machine_run(
                machine, &definition_in(scene, tb_template_of(&scene->sweep, variant), value->parameter)
                              ->components.items[i]);
        else
            numbers[i] = NAN;
    if (node && value->parameter < 0)
        read_constants(node, numbers);
}
