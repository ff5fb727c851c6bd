// Compiles the objective and the conditions of a search, as overall figures.
#include "io/scene/path.h"
#include "io/scene/tuning.h"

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
