#include "io/scene/constants.h"

#include "sim/base/random.h"

enum { MOST_DEPTH = 200 };

// NULL for a name that is no parameter, nor `seed` or `duration`.
static const tb_node *definition_of(const tb_constant_scope *constants, const char *name) {
    if (!tb_equal(name, "seed") && !tb_equal(name, "duration"))
        return tb_lookup(tb_lookup(constants->document, "parameters"), name);
    const tb_node *given = tb_lookup(constants->document, name);
    return given
               ? given
               : tb_default_node(constants->context.arena, tb_find_key(&TB_SCENE_SECTION, name), TB_NOWHERE);
}

static tb_constant look_up(tb_constant_scope *constants, const tb_syntax *name, const tb_node *definition) {
    int index = tb_add_name(constants->context.arena, &constants->names, name->name);
    if (index < constants->values.count)
        return constants->values.items[index];
    tb_constant constant = {.where = name->where, .value = NAN};
    TB_ARENA_PUSH(constants->context.arena, constants->values, constant);
    if (++constants->depth <= MOST_DEPTH &&
        tb_evaluate_constant(constants, definition, &constant.value, &constant.dimension))
        constants->values.items[index] = constant;
    constants->depth--;
    return constant;
}

static bool compile_name(tb_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                         tb_dimension *dimension) {
    tb_constant_scope *constants = (tb_constant_scope *)scope;
    const tb_node *definition = syntax->kind == TB_NAME && !syntax->member && !syntax->index
                                    ? definition_of(constants, syntax->name)
                                    : NULL;
    if (!definition)
        return false;
    tb_constant constant = look_up(constants, syntax, definition);
    *dimension = constant.dimension;
    if (isnan(constant.value))
        tb_compile_error(compiler, syntax, "'%s' must be one fixed number to be used here", syntax->name);
    else
        tb_emit_constant(compiler, constant.value);
    return true;
}

static void suggest(tb_scope *scope, const tb_syntax *syntax, tb_suggestion *suggestion) {
    const tb_node *parameters = tb_lookup(((const tb_constant_scope *)scope)->document, "parameters");
    TB_EACH_CHILD (parameter, parameters)
        if (syntax->kind == TB_NAME && parameter->key)
            tb_consider(suggestion, parameter->key->text);
}

tb_constant_scope *tb_make_constant_scope(tb_arena *arena, const tb_node *document, tb_problems *problems) {
    tb_constant_scope *constants = tb_arena_take(arena, 1, sizeof *constants);
    *constants = (tb_constant_scope){.scope.names = {compile_name, suggest, 0},
                                     .context = {arena, problems, &constants->scope},
                                     .document = document};
    return constants;
}

bool tb_evaluate_constant(tb_constant_scope *constants, const tb_node *node, double *value,
                          tb_dimension *dimension) {
    tb_problems unheard = {0};
    tb_program program = tb_compile_number(
        &(tb_form_context){constants->context.arena, &unheard, &constants->scope}, node, "", dimension);
    tb_problems_free(&unheard);
    return tb_is_constant(&program, value);
}

bool tb_read_pair(tb_constant_scope *constants, const tb_node *node, const char *path, const char *form,
                  double pair[2], tb_dimension *dimension) {
    tb_problems *problems = constants->context.problems;
    if (node->kind != TB_LIST || node->children.count != 2)
        return tb_error(problems, node->where, "%s: expected %s", path, form);
    for (int i = 0; i < 2; i++) {
        const tb_node *item = node->children.items[i];
        tb_dimension found;
        if (!tb_evaluate_constant(constants, item, &pair[i], &found) || !isfinite(pair[i]))
            return tb_error(problems, item->where, "%s: expected a number in %s, not '%.40s'", path, form,
                            item->text);
        if (!tb_widen_dimension(dimension, found))
            return tb_error(problems, item->where, "%s: the numbers are in different kinds of unit", path);
    }
    return true;
}

void tb_refuse_swept_constants(const tb_constant_scope *constants, const tb_sweep *sweep) {
    for (int i = 0; i < sweep->columns.count; i++) {
        const tb_sweep_column *column = &sweep->columns.items[i];
        int used = column->kind == TB_LABELS ? -1 : tb_find_name(&constants->names, column->key);
        if (used >= 0)
            tb_error(constants->context.problems, constants->values.items[used].where,
                     "'%s' differs between variants, and this number must be the same in all", column->key);
    }
}

uint64_t tb_document_seed(const tb_node *document) {
    tb_problems unheard = {0};
    tb_constant_scope *constants = tb_make_constant_scope(&unheard.arena, document, &unheard);
    const tb_node *node = definition_of(constants, "seed");
    double value = 0;
    uint64_t seed = tb_evaluate_constant(constants, node, &value, &(tb_dimension){0}) && fabs(value) <= 0x1p60
                        ? (uint64_t)(int64_t)value
                        : tb_mix_text(0, node->text);
    tb_problems_free(&unheard);
    return seed;
}
