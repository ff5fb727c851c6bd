#include "io/scene/tuning.h"

#include "io/scene/path.h"
#include "io/scene/sample_reader.h"

static bool read_bounds(tb_scene *scene, const tb_node *entry, const char *path, tb_varied_key *key,
                        tb_dimension *dimension, tb_problems *problems) {
    const tb_node *ends = entry;
    if (entry->kind == TB_MAP) {
        tb_form form = tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_BOUNDS_SECTION,
                                       entry, path);
        const tb_bounds_spec *spec = form.prototype;
        if (form.broken)
            return false;
        key->logarithmic = spec->scale;
        key->integer |= spec->integer != 0;
        tb_node *list = tb_new_node(&scene->arena, TB_LIST, entry->where);
        TB_ARENA_PUSH(&scene->arena, list->children, tb_lookup(entry, "from"));
        TB_ARENA_PUSH(&scene->arena, list->children, tb_lookup(entry, "to"));
        ends = list;
    }
    double pair[2] = {0};
    if (!tb_read_pair(ends, path, "[low, high]", pair, dimension, problems))
        return false;
    key->low = key->integer ? ceil(pair[0]) : pair[0];
    key->high = key->integer ? floor(pair[1]) : pair[1];
    if (!(key->low < key->high) || !isfinite(key->high - key->low))
        return tb_error(problems, entry->where, "%s: the low end must be below the high one%s", path,
                        key->integer ? ", with two whole numbers or more between them" : "");
    return !key->logarithmic || key->low > 0 ||
           tb_error(problems, entry->where, "%s: 'scale: log' needs ends above 0", path);
}

static bool takes_one_number(const tb_scene *scene, const tb_path_info *info, const char *name) {
    int variable = tb_variable_named(scene, name);
    if (variable)
        return scene->templates[0].definitions[variable].state != TB_IS_OTHER;
    tb_key_type type = info->key ? info->key->type : TB_KEY_NUMBER;
    return (!info->value || info->value->kind == TB_SCALAR) && type != TB_KEY_BOOLEAN &&
           type != TB_KEY_CHOICE && type != TB_KEY_TEXT && type != TB_KEY_SECTION && type != TB_KEY_OBJECT;
}

// Sets what the scene has for the key, and returns the unit that it has it in.
static const char *read_given(const tb_scene *scene, const tb_path_info *info, tb_varied_key *key) {
    int variable = tb_variable_named(scene, key->name);
    int source = variable || !info->value ? variable : tb_variable_named(scene, info->value->text);
    if (source)
        key->given = scene->extent.first_values[source];
    else if (!info->value || !tb_constant_of(info->value->text, &key->given, &(tb_dimension){0}))
        key->given = NAN;
    return variable >= TB_FIRST_PARAMETER ? scene->parameter_units[variable - TB_FIRST_PARAMETER]
                                          : info->unit;
}

static void read_key(tb_scene *scene, const tb_node *entry, tb_tuning *tuning, tb_problems *problems) {
    tb_varied_key key = {
        .name = tb_short_path(entry->key->text), .path = entry->key->text, .where = entry->key->where};
    const char *path = tb_join_path(&scene->arena, "tune.vary", key.name), *fault = NULL;
    tb_path_info info = tb_inspect_path(&scene->arena, scene->document, key.path, key.where, problems);
    if (!info.valid)
        return;
    if (tb_is_fixed_path(scene->document, key.path))
        fault = "this cannot be varied";
    else if (key.name != key.path && !info.value)
        fault = "the scene has no such parameter";
    else if (!takes_one_number(scene, &info, key.name))
        fault = "only a single number can be varied; name one part of a vector, as in position.y";
    for (int i = 0; i < tuning->keys.count; i++)
        fault = tb_equal(tuning->keys.items[i].name, key.name) ? "this is varied twice" : fault;
    if (fault) {
        tb_error(problems, key.where, "%s: %s", path, fault);
        return;
    }
    tb_dimension dimension = {0};
    key.integer = info.key && info.key->type == TB_KEY_WHOLE;
    key.unit = read_given(scene, &info, &key);
    if (!read_bounds(scene, entry, path, &key, &dimension, problems))
        return;
    if (key.unit && dimension.certainty == TB_STATED &&
        !tb_same_dimension(dimension, tb_dimension_of(key.unit)))
        tb_error(problems, entry->where, "%s: wrong kind of unit: this is in %s, but the key is in %s", path,
                 tb_unit_text(dimension).text, key.unit);
    key.unit = key.unit ? key.unit : tb_format(&scene->arena, "%s", tb_unit_text(dimension).text);
    TB_ARENA_PUSH(&scene->arena, tuning->keys, key);
}

bool tb_read_tuning(tb_scene *scene, const tb_node *node, tb_tuning *tuning, tb_problems *problems) {
    enum { BUDGET_PER_KEY = 150, LEAST_POPULATION = 4 };
    int errors = problems->errors;
    tb_form form =
        tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_TUNE_SECTION, node, "tune");
    const tb_tune_spec *spec = form.prototype;
    *tuning = (tb_tuning){
        .objective = spec->maximize ? spec->maximize : spec->minimize,
        .subject_to = spec->subject_to,
        .maximize = spec->maximize,
        .population = isnan(spec->population) ? 0 : (int)spec->population,
        .near = spec->near,
        .seed = isnan(spec->seed) ? tb_document_seed(scene->document) : (uint64_t)(int64_t)spec->seed,
    };
    if (!form.broken && !spec->minimize == !spec->maximize)
        tb_error(problems, tb_key_location(node), "tune: give either 'minimize' or 'maximize'");
    if (spec->population < LEAST_POPULATION)
        tb_error(problems, tb_lookup(node, "population")->where, "tune.population: must be %d or more",
                 LEAST_POPULATION);
    if (spec->vary && (!spec->vary->children.count || spec->vary->children.count > TB_MOST_VARIED_KEYS))
        tb_error(problems, spec->vary->where, "tune.vary: give from one key to the limit of %d",
                 TB_MOST_VARIED_KEYS);
    else
        TB_EACH_CHILD (entry, spec->vary)
            read_key(scene, entry, tuning, problems);
    tuning->budget = isnan(spec->budget) ? (long)BUDGET_PER_KEY * tuning->keys.count : (long)spec->budget;
    return problems->errors == errors;
}

// ---- The goal ----

// A call or, without a name, a subtraction. `second` may be NULL.
static const tb_syntax *apply(tb_arena *arena, const char *name, const tb_syntax *first,
                              const tb_syntax *second) {
    tb_syntax *node = tb_arena_take(arena, 1, sizeof *node);
    *node = (tb_syntax){.kind = name ? TB_CALL : TB_OPERATOR,
                        .where = first->where,
                        .opcode = TB_OP_SUBTRACT,
                        .name = name,
                        .height = first->height + 1};
    TB_ARENA_PUSH(arena, node->operands, first);
    if (second)
        TB_ARENA_PUSH(arena, node->operands, second);
    return node;
}

// How far a condition is from holding, which gives the search a slope towards where it does.
static const tb_syntax *shortfall(tb_arena *arena, const tb_syntax *condition) {
    static const tb_syntax ZERO = {.kind = TB_LITERAL};
    if (condition->kind != TB_OPERATOR || condition->operands.count != 2)
        return &ZERO;
    const tb_syntax *left = condition->operands.items[0], *right = condition->operands.items[1];
    switch (condition->opcode) {
    case TB_OP_LESS:
    case TB_OP_LESS_EQUAL:
        return apply(arena, "max", apply(arena, NULL, left, right), &ZERO);
    case TB_OP_GREATER:
    case TB_OP_GREATER_EQUAL:
        return apply(arena, "max", apply(arena, NULL, right, left), &ZERO);
    case TB_OP_EQUAL:
        return apply(arena, "abs", apply(arena, NULL, left, right), NULL);
    case TB_OP_AND:
    case TB_OP_OR:
        return apply(arena, condition->opcode == TB_OP_AND ? "max" : "min", shortfall(arena, left),
                     shortfall(arena, right));
    default:
        return &ZERO;
    }
}

static bool compile_as_usual(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                             tb_dimension *dimension) {
    tb_measure_scope usual = tb_make_measure_scope(((tb_measure_scope *)names)->scene, TB_WHOLE_SWEEP);
    return usual.names.compile(names, compiler, syntax, dimension);
}

static const char *whole_name(tb_arena *arena, const tb_syntax *syntax) {
    return syntax->kind != TB_NAME || syntax->index ? ""
           : syntax->member                         ? tb_join_path(arena, syntax->name, syntax->member)
                                                    : syntax->name;
}

// While the goal is only checked, a varied key is some number, even if it is a path that nothing sweeps.
static bool compile_for_check(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                              tb_dimension *dimension) {
    const tb_node *vary = tb_lookup(tb_lookup(((tb_measure_scope *)names)->scene->document, "tune"), "vary");
    TB_EACH_CHILD (entry, vary) {
        if (entry->key && tb_equal(tb_short_path(entry->key->text), whole_name(compiler->arena, syntax))) {
            tb_emit_constant(compiler, 1);
            *dimension = (tb_dimension){0};
            return true;
        }
    }
    return compile_as_usual(names, compiler, syntax, dimension);
}

// A value that differs only between candidates is, in a figure across one candidate's variants, its own
// minimum. The check has already refused those that differ within a candidate.
static bool compile_for_search(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                               tb_dimension *dimension) {
    const tb_measure_scope *scope = (const tb_measure_scope *)names;
    const char *name = scope->level == TB_WHOLE_SWEEP ? whole_name(compiler->arena, syntax) : "";
    for (int i = 0; *name && i < scope->scene->reported.count; i++)
        if (tb_equal(scope->scene->reported.items[i].name, name))
            return compile_as_usual(names, compiler, apply(compiler->arena, "min", syntax, NULL), dimension);
    return compile_as_usual(names, compiler, syntax, dimension);
}

// Returns its place among the overall figures.
static int add_figure(tb_measure_scope *scope, const tb_syntax *syntax, const char *name, const char *subject,
                      tb_problems *problems) {
    tb_scene *scene = scope->scene;
    tb_compiler compiler = {
        .arena = &scene->arena, .problems = problems, .scope = &scope->names, .subject = subject};
    tb_metric figure = {.name = name, .dimension = tb_emit(&compiler, syntax)};
    figure.program = tb_finish(&compiler);
    figure.unit = tb_format(&scene->arena, "%s", tb_unit_text(figure.dimension).text);
    figure.variable = scene->variables++;
    TB_ARENA_PUSH(&scene->arena, scene->measures.overall, figure);
    return scene->measures.overall.count - 1;
}

static tb_goal add_goal(tb_measure_scope *scope, const tb_tuning *tuning, tb_problems *problems) {
    tb_scene *scene = scope->scene;
    tb_arena *arena = &scene->arena;
    const char *subject = tuning->maximize ? "tune.maximize" : "tune.minimize";
    const tb_syntax *syntax =
        tuning->objective ? tb_parse_node(arena, tuning->objective, subject, problems) : NULL;
    bool averaged = syntax && !tb_is_overall(scene, syntax);
    tb_goal goal = {.objective = add_figure(scope, averaged ? apply(arena, "mean", syntax, NULL) : syntax,
                                            "objective", subject, problems)};
    goal.averaged = averaged ? scene->measures.statistics.count - 1 : -1;
    goal.first_condition = goal.objective + 1;
    subject = "tune.subject_to";
    TB_EACH_CHILD (item, tuning->subject_to) {
        if (!(syntax = tb_parse_node(arena, item, subject, problems)))
            continue;
        bool overall = tb_is_overall(scene, syntax);
        const tb_syntax *distance = shortfall(arena, syntax);
        add_figure(scope, apply(arena, overall ? "abs" : "share", syntax, NULL), item->text, subject,
                   problems);
        add_figure(scope, overall ? distance : apply(arena, "mean", distance, NULL), item->text, subject,
                   problems);
    }
    return goal;
}

tb_goal tb_add_goal(tb_scene *scene, const tb_tuning *tuning, const tb_node *overall, tb_problems *problems) {
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_WHOLE_SWEEP);
    scope.names.compile = compile_for_search;
    TB_EACH_CHILD (entry, overall) {
        const char *name = entry->key->text, *subject = tb_join_path(&scene->arena, "overall", name);
        add_figure(&scope, tb_parse_node(&scene->arena, entry, subject, problems), name, subject, problems);
        tb_add_name(&scene->arena, &scene->measures.overall_names, name);
    }
    return add_goal(&scope, tuning, problems);
}

void tb_check_tuning(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    if (!node)
        return;
    tb_tuning tuning;
    tb_read_tuning(scene, node, &tuning, problems);
    tb_measures measures = scene->measures; // its arrays only grow, so this undoes what the goal adds
    int variables = scene->variables;
    tb_measure_scope scope = tb_make_measure_scope(scene, TB_WHOLE_SWEEP);
    scope.names.compile = compile_for_check;
    add_goal(&scope, &tuning, problems);
    scene->measures = measures;
    scene->variables = variables;
}
