// Parameters, which may use each other in any order, and the scope in which values read them.
#include "io/scene/scene.h"

enum { MOST_DEPTH = 200 };

int tb_variable_named(const tb_scene *scene, const char *name) {
    int parameter = tb_find_name(&scene->parameters, name);
    return tb_equal(name, "seed")       ? TB_SEED
           : tb_equal(name, "duration") ? TB_DURATION
           : parameter >= 0             ? TB_FIRST_PARAMETER + parameter
                                        : 0;
}

static const char *name_of(const tb_scene *scene, int variable) {
    return variable == TB_SEED       ? "seed"
           : variable == TB_DURATION ? "duration"
                                     : scene->parameters.list.items[variable - TB_FIRST_PARAMETER];
}

static const tb_definition *define(const tb_value_scope *asker, int variable);

static const tb_node *resolve(tb_form_scope *form_scope, const tb_node *node) {
    const tb_value_scope *scope = (const tb_value_scope *)form_scope;
    int variable =
        node->kind == TB_SCALAR && !node->variable ? tb_variable_named(scope->scene, node->text) : 0;
    const tb_definition *definition = variable ? define(scope, variable) : NULL;
    return definition && definition->state == TB_IS_OTHER ? definition->node : node;
}

// A word that names nothing, such as a material's name, is text; so is anything quoted that is no expression.
static bool is_text(const tb_scene *scene, const tb_node *node) {
    if (node->variable || tb_is_null(node))
        return false;
    if (tb_is_name(node->text))
        return !tb_variable_named(scene, node->text) && !tb_is_builtin_name(node->text);
    tb_problems unheard = {0};
    bool text = node->quoted && !tb_parse(&unheard.arena, node->text, TB_NOWHERE, "", &unheard);
    tb_problems_free(&unheard);
    return text;
}

static const tb_definition *define(const tb_value_scope *asker, int variable) {
    tb_scene *scene = asker->scene;
    tb_definition *definition = &asker->owner->definitions[variable];
    if (definition->state != TB_UNCOMPILED)
        return definition;
    const char *name = name_of(scene, variable),
               *path = variable < TB_FIRST_PARAMETER ? name : tb_join_path(&scene->arena, "parameters", name);
    tb_value_scope scope = tb_make_value_scope(scene, asker->owner, asker->problems);
    scope.depth = asker->depth + 1;
    scope.form.names.stream = variable == TB_SEED || asker->form.names.stream == 0 ? 0 : TB_STREAM;
    definition->state = TB_COMPILING;
    if (scope.depth > MOST_DEPTH) {
        tb_error(scope.problems, definition->node->where,
                 "%s: parameters wait for later ones deeper than the limit of %d", path, MOST_DEPTH);
        definition->state = TB_IS_BROKEN;
        return definition;
    }
    const tb_node *node = definition->node = resolve(&scope.form, definition->node);
    if (variable >= TB_FIRST_PARAMETER && (node->kind != TB_SCALAR || is_text(scene, node))) {
        definition->state = TB_IS_OTHER;
        return definition;
    }
    definition->program = tb_compile_number(&(tb_form_context){&scene->arena, scope.problems, &scope.form},
                                            node, path, &definition->dimension);
    definition->state = definition->program.length ? TB_IS_NUMBER : TB_IS_BROKEN;
    if (definition->program.length)
        TB_ARENA_PUSH(&scene->arena, asker->owner->order, variable);
    if (variable >= TB_FIRST_PARAMETER && definition->dimension.certainty == TB_STATED)
        scene->parameter_units[variable - TB_FIRST_PARAMETER] =
            tb_format(&scene->arena, "%s", tb_unit_text(definition->dimension).text);
    return definition;
}

static bool compile_name(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                         tb_dimension *dimension) {
    const tb_value_scope *scope = (const tb_value_scope *)names;
    if (syntax->kind != TB_NAME || syntax->member || syntax->index)
        return false;
    for (int i = 0; i < scope->counter_count; i++)
        if (tb_equal(scope->counters[i], syntax->name)) {
            tb_emit_load(compiler, TB_OP_VARIABLE, TB_FIRST_COUNTER + i);
            return true;
        }
    int variable = tb_variable_named(scope->scene, syntax->name);
    if (!variable)
        return false;
    const tb_definition *definition = define(scope, variable);
    double value = 0;
    *dimension = definition->dimension;
    if (definition->state == TB_COMPILING) {
        tb_compile_error(compiler, syntax, "'%s' depends on itself, in a cycle", syntax->name);
    } else if (definition->state == TB_IS_OTHER) {
        tb_suggestion suggestion = {.typed = definition->node->text};
        names->suggest(names, syntax, &suggestion);
        tb_compile_error(compiler, syntax, "'%s' is not a number: it is '%.40s'%s", syntax->name,
                         tb_node_text(compiler->arena, definition->node), tb_advice(&suggestion));
    } else if (definition->state == TB_IS_BROKEN) {
        tb_emit(compiler, NULL);
    } else if (variable != TB_SEED &&
               tb_is_constant(&definition->program, &value)) { // trials add to the seed
        tb_emit_constant(compiler, value);
    } else {
        tb_emit_load(compiler, TB_OP_VARIABLE, variable);
    }
    return true;
}

static void suggest(tb_scope *names, const tb_syntax *syntax, tb_suggestion *suggestion) {
    const tb_value_scope *scope = (const tb_value_scope *)names;
    if (syntax->kind != TB_NAME)
        return;
    tb_consider_all(suggestion, &scope->scene->parameters);
    for (int i = 0; i < scope->counter_count; i++)
        tb_consider(suggestion, scope->counters[i]);
}

static tb_dimension swept_dimension(tb_form_scope *form_scope, int variable) {
    const tb_sweep *sweep = &((const tb_value_scope *)form_scope)->scene->sweep;
    for (int i = 0; i < sweep->columns.count; i++)
        if (sweep->columns.items[i].variable == variable)
            return sweep->columns.items[i].dimension;
    return (tb_dimension){0};
}

static void used_as(tb_form_scope *form_scope, const tb_node *node, const char *unit) {
    tb_scene *scene = ((tb_value_scope *)form_scope)->scene;
    int parameter = tb_find_name(&scene->parameters, node->text);
    if (parameter >= 0 && !scene->parameter_units[parameter])
        scene->parameter_units[parameter] = unit;
}

tb_value_scope tb_make_value_scope(tb_scene *scene, tb_template *owner, tb_problems *problems) {
    return (tb_value_scope){.form = {{compile_name, suggest, TB_STREAM}, resolve, swept_dimension, used_as},
                            .scene = scene,
                            .owner = owner,
                            .problems = problems};
}

// So that the results can hold a list of numbers as one.
static void compile_components(const tb_value_scope *outer, tb_definition *definition, const char *name) {
    tb_problems unheard = {0};
    tb_value_scope scope = tb_make_value_scope(outer->scene, outer->owner, &unheard);
    tb_arena *arena = &scope.scene->arena;
    scope.form.names.stream = 0; // each use of the list draws for itself
    TB_EACH_CHILD (item, definition->node) {
        tb_program program =
            tb_compile_number(&(tb_form_context){arena, &unheard, &scope.form}, item, name, NULL);
        TB_ARENA_PUSH(arena, definition->components, program);
    }
    if (unheard.errors)
        definition->components.count = 0;
    tb_problems_free(&unheard);
}

void tb_compile_definitions(tb_value_scope *scope, const tb_node *document) {
    tb_scene *scene = scope->scene;
    int end = TB_FIRST_PARAMETER + scene->parameters.list.count;
    tb_definition *definitions = scope->owner->definitions =
        tb_arena_take(&scene->arena, (size_t)end, sizeof *definitions);
    const tb_node *parameters = tb_lookup(document, "parameters");
    TB_EACH_CHILD (parameter, parameters) {
        int index = parameter->key ? tb_find_name(&scene->parameters, parameter->key->text) : -1;
        if (index >= 0)
            definitions[TB_FIRST_PARAMETER + index].node = parameter;
    }
    for (int variable = TB_SEED; variable <= TB_DURATION; variable++) {
        const tb_node *given = tb_lookup(document, name_of(scene, variable));
        definitions[variable].node =
            given ? given
                  : tb_default_node(&scene->arena, tb_find_key(&TB_SCENE_SECTION, name_of(scene, variable)),
                                    document->where);
    }
    for (int variable = TB_FIRST_PARAMETER; variable < end; variable++)
        if (!definitions[variable].node) // a sweep has removed it
            definitions[variable].node = tb_new_scalar(&scene->arena, "", document->where);
    for (int variable = TB_SEED; variable < end;
         variable = variable == TB_DURATION ? TB_FIRST_PARAMETER : variable + 1)
        define(scope, variable);
    for (int variable = TB_FIRST_PARAMETER; variable < end; variable++)
        if (definitions[variable].node->kind == TB_LIST)
            compile_components(scope, &definitions[variable], name_of(scene, variable));
}
