// Signals in expressions: ball.y, gap(a, b), count(cube.y < 1).
#include "io/scene/scene.h"
#include "sim/observe/ledger.h"

#include <stdio.h>

struct tb_copy_binding {
    const tb_body_group *group;
    int body;
    const struct tb_copy_binding *outer;
};

static void emit_signal(tb_scene *scene, tb_compiler *compiler, tb_signal signal, tb_dimension *dimension) {
    tb_measures *measures = &scene->measures;
    measures->needs.ledger |= tb_needs_of(&signal).ledger;
    measures->needs.impacts |= tb_needs_of(&signal).impacts;
    tb_emit_load(compiler, TB_OP_INPUT, measures->signals.count);
    TB_ARENA_PUSH(&scene->arena, measures->signals, signal);
    *dimension = tb_equal(signal.kind->unit, "1") ? (tb_dimension){0} : tb_dimension_of(signal.kind->unit);
}

static const struct tb_copy_binding *binding_of(const tb_measure_scope *scope, const tb_body_group *group) {
    const struct tb_copy_binding *binding = scope->copy;
    while (binding && binding->group != group)
        binding = binding->outer;
    return binding;
}

// The bodies that a name stands for; none for one that no variant has. After an error it emits a stand-in
// and returns false.
static bool bodies_named(const tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *name,
                         tb_body_range *range, bool *several) {
    const tb_body_group *group =
        name->kind == TB_NAME
            ? (name->member ? tb_find_group : tb_find_bodies)(scope->scene, name->name, range)
            : NULL;
    if (!group) {
        tb_suggestion suggestion = {.typed = name->name ? name->name : ""};
        tb_consider_bodies(&suggestion, scope->scene);
        if (name->member)
            tb_consider_all(&suggestion, &scope->scene->group_names);
        tb_compile_error(compiler, name,
                         name->kind == TB_NAME ? "unknown body '%s'%s"
                                               : "expected the name of a body%.0s%.0s",
                         suggestion.typed, tb_advice(&suggestion));
        return false;
    }
    if (group->broken) {
        tb_emit(compiler, NULL);
        return false;
    }
    *several = group->repeated && tb_find_name(&scope->scene->group_names, name->name) >= 0;
    if (name->index) {
        long copy = tb_fixed_index(scope, compiler, name->index);
        if (copy >= 0 && (!*several || copy >= range->count))
            tb_compile_error(compiler, name, "there is no body '%s_%ld'", name->name, copy);
        if (copy < 0 || !*several || copy >= range->count)
            return false;
        *range = (tb_body_range){range->first + (int)copy, 1};
        *several = false;
    } else if (*several && binding_of(scope, group)) {
        *range = (tb_body_range){binding_of(scope, group)->body, 1};
        *several = false;
    }
    return true;
}

static void consider_kinds(tb_suggestion *suggestion, tb_signal_form first, tb_signal_form last) {
    for (int i = 0; i < TB_SIGNAL_KIND_COUNT; i++)
        if (TB_SIGNAL_KINDS[i].form >= first && TB_SIGNAL_KINDS[i].form <= last)
            tb_consider(suggestion, TB_SIGNAL_KINDS[i].name);
}

// A copy whose number differs between variants is picked from all of them.
static void compile_of_varying_copy(tb_compiler *compiler, const tb_syntax *syntax, int copies,
                                    tb_dimension *dimension) {
    for (int copy = 0; copy < copies && !compiler->failed; copy++) {
        tb_syntax number = {.kind = TB_LITERAL, .value = copy}, one = *syntax;
        one.index = &number;
        tb_emit(compiler, syntax->index);
        tb_emit_constant(compiler, copy);
        tb_emit_operation(compiler, TB_OP_EQUAL);
        *dimension = tb_emit(compiler, &one);
    }
    tb_emit_constant(compiler, NAN);
    for (int copy = 0; copy < copies && !compiler->failed; copy++)
        tb_emit_operation(compiler, TB_OP_IF);
}

static bool has_varying_index(tb_measure_scope *scope, const tb_syntax *syntax) {
    tb_problems unheard = {0};
    tb_compiler trial = {.arena = &unheard.arena, .problems = &unheard, .subject = ""};
    bool varies = false;
    tb_measure_scope watched = *scope;
    watched.met_varying = &varies;
    if (syntax->index)
        tb_fixed_index(&watched, &trial, syntax->index);
    tb_finish(&trial);
    tb_problems_free(&unheard);
    return varies;
}

static void compile_of_body(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                            tb_dimension *dimension) {
    tb_signal signal = {0};
    bool several = false;
    if (has_varying_index(scope, syntax) && tb_find_group(scope->scene, syntax->name, &signal.a)) {
        compile_of_varying_copy(compiler, syntax, signal.a.count, dimension);
        return;
    }
    if (!bodies_named(scope, compiler, syntax, &signal.a, &several))
        return;
    tb_group_kind kind = tb_find_group(scope->scene, syntax->name, &(tb_body_range){0})->kind;
    signal.kind = tb_find_signal_kind(TB_OF_BODY + kind, syntax->member);
    tb_suggestion suggestion = {.typed = syntax->member};
    if (!signal.kind) {
        consider_kinds(&suggestion, TB_OF_BODY + kind, TB_OF_BODY + kind);
        tb_compile_error(compiler, syntax, "a %s has no signal '%s'%s",
                         (const char *[]){"body", "joint", "probe"}[kind], syntax->member,
                         tb_advice(&suggestion));
    } else if (several && !tb_find_group(scope->scene, syntax->name, &(tb_body_range){0})->pool) {
        tb_compile_error(
            compiler, syntax,
            "'%s' is repeated; name one copy, as in %s_0.%s, or use count, sum, average, highest or lowest",
            syntax->name, syntax->name, syntax->member);
    } else if (!signal.a.count) {
        tb_emit_constant(compiler, tb_equal(syntax->member, "alive") ? 0 : NAN);
    } else {
        signal.a.count = 1; // the first, of copies that are spawned
        emit_signal(scope->scene, compiler, signal, dimension);
    }
}

// The number of a word among `count`, or -1 after an error.
static int pick(tb_compiler *compiler, const tb_syntax *syntax, const char *what, const char *word,
                const char *const *words, int count) {
    tb_suggestion suggestion = {.typed = word ? word : ""};
    for (int i = 0; i < count; i++) {
        if (tb_equal(words[i], suggestion.typed))
            return i;
        tb_consider(&suggestion, words[i]);
    }
    tb_compile_error(compiler, syntax, "unknown %s '%s'%s", what, suggestion.typed, tb_advice(&suggestion));
    return -1;
}

static void compile_call(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *call,
                         tb_signal signal, tb_dimension *dimension) {
    tb_signal_form form = signal.kind->form;
    if (!tb_takes_arguments(compiler, call, form == TB_OF_PAIR ? 2 : form == TB_OF_EVENTS, 2))
        return;
    int first = form == TB_OF_EVENTS;
    if (first && (signal.which =
                      pick(compiler, call->operands.items[0], "kind of event", call->operands.items[0]->name,
                           scope->scene->event_kinds.list.items, scope->scene->event_kinds.list.count)) < 0)
        return;
    bool absent = false, several = false;
    for (int i = first; i < call->operands.count; i++) {
        const tb_syntax *name = call->operands.items[i];
        tb_body_range *range = i == first ? &signal.a : &signal.b;
        if (name->member) {
            tb_compile_error(compiler, name, "%s() takes bodies, so leave out '.%s'", call->name,
                             name->member);
            return;
        }
        if (!bodies_named(scope, compiler, name, range, &several))
            return;
        absent |= !range->count;
    }
    if (absent)
        tb_emit_constant(compiler, tb_equal(signal.kind->unit, "1") ? 0 : NAN);
    else
        emit_signal(scope->scene, compiler, signal, dimension);
}

typedef enum { COUNT, SUM, AVERAGE, HIGHEST, LOWEST, AGGREGATES } aggregate;
static const char *const AGGREGATE_NAMES[AGGREGATES] = {"count", "sum", "average", "highest", "lowest"};

static aggregate aggregate_of(const tb_syntax *syntax) {
    aggregate kind = 0;
    while (kind < AGGREGATES && !(syntax->kind == TB_CALL && tb_equal(syntax->name, AGGREGATE_NAMES[kind])))
        kind++;
    return kind;
}

// The first repeated name in an expression that no aggregate has taken.
static const tb_body_group *free_group(const tb_measure_scope *scope, const tb_syntax *syntax) {
    int index = syntax->kind == TB_NAME && !syntax->index
                    ? tb_find_name(&scope->scene->group_names, syntax->name)
                    : -1;
    const tb_body_group *group = index < 0 ? NULL : &scope->scene->groups.items[index];
    if (group && group->repeated && !binding_of(scope, group))
        return group;
    for (int i = 0; i < syntax->operands.count && aggregate_of(syntax) == AGGREGATES; i++)
        if ((group = free_group(scope, syntax->operands.items[i])))
            return group;
    return NULL;
}

static void emit_alive(tb_measure_scope *scope, tb_compiler *compiler, const tb_body_group *group, int body) {
    emit_signal(scope->scene, compiler,
                (tb_signal){.kind = tb_find_signal_kind(TB_OF_BODY + group->kind, "alive"), .a = {body, 1}},
                &(tb_dimension){0});
}

static void emit_copy_count(tb_measure_scope *scope, tb_compiler *compiler, const tb_body_group *group) {
    tb_body_range range = group->range;
    tb_emit_constant(compiler, 0);
    for (int body = range.first; body < range.first + range.count; body++) {
        emit_alive(scope, compiler, group, body);
        tb_emit_operation(compiler, TB_OP_ADD);
    }
}

// The extreme of a plain signal of joints is itself a signal. Returns whether this is one.
static bool emit_extreme(tb_scene *scene, tb_compiler *compiler, const tb_body_group *group, aggregate kind,
                         const tb_syntax *operand, tb_dimension *dimension) {
    if (kind <= AVERAGE || group->kind != TB_JOINTS || !group->range.count || operand->kind != TB_NAME ||
        !operand->member)
        return false;
    tb_signal signal = {.kind = tb_find_signal_kind(TB_OF_JOINT, operand->member),
                        .a = group->range,
                        .which = kind == HIGHEST ? TB_HIGHEST_COPY : TB_LOWEST_COPY};
    if (signal.kind)
        emit_signal(scene, compiler, signal, dimension);
    return signal.kind;
}

// Written out copy by copy. One that a variant lacks adds the operation's neutral value.
static void compile_aggregate(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *call,
                              tb_dimension *dimension) {
    aggregate kind = aggregate_of(call);
    if (!tb_takes_arguments(compiler, call, 1, 1))
        return;
    const tb_syntax *operand = call->operands.items[0];
    const tb_body_group *group = free_group(scope, operand);
    if (!group || group->broken) { // of one body, it is that body's value
        *dimension = tb_emit(compiler, operand);
        return;
    }
    if (emit_extreme(scope->scene, compiler, group, kind, operand, dimension))
        return;
    double neutral = kind == HIGHEST ? -INFINITY : kind == LOWEST ? INFINITY : 0;
    struct tb_copy_binding binding = {group, group->range.first, scope->copy};
    scope->copy = &binding;
    if (kind > AVERAGE)
        emit_copy_count(scope, compiler, group);
    tb_emit_constant(compiler, neutral);
    for (bool failed = compiler->failed;
         binding.body < group->range.first + group->range.count && failed == compiler->failed;
         binding.body++) {
        emit_alive(scope, compiler, group, binding.body);
        *dimension = tb_emit(compiler, operand);
        if (kind != COUNT)
            tb_emit_constant(compiler, neutral);
        tb_emit_operation(compiler, kind == COUNT ? TB_OP_AND : TB_OP_IF);
        tb_emit_operation(compiler, kind == HIGHEST ? TB_OP_MAX : kind == LOWEST ? TB_OP_MIN : TB_OP_ADD);
    }
    scope->copy = binding.outer;
    if (kind == COUNT)
        *dimension = (tb_dimension){0};
    if (kind == AVERAGE) {
        emit_copy_count(scope, compiler, group);
        tb_emit_operation(compiler, TB_OP_DIVIDE);
    } else if (kind > AVERAGE) { // there is no extreme of no copies
        tb_emit_constant(compiler, NAN);
        tb_emit_operation(compiler, TB_OP_IF);
    }
}

static void compile_of_network(tb_scene *scene, tb_compiler *compiler, const tb_syntax *syntax,
                               tb_signal signal, tb_dimension *dimension) {
    if (!scene->networked) {
        tb_compile_error(compiler, syntax, "the scene has no 'network'");
    } else if ((signal.which = pick(compiler, syntax, "network signal", syntax->member, TB_NETWORK_NAMES,
                                    TB_NETWORK_FIGURE_COUNT)) >= 0) {
        emit_signal(scene, compiler, signal, dimension);
        if (!tb_equal(TB_NETWORK_UNITS[signal.which], "1"))
            *dimension = tb_dimension_of(TB_NETWORK_UNITS[signal.which]);
    }
}

static const tb_signal_kind *kind_called(const char *name) {
    const tb_signal_kind *kind = NULL;
    for (tb_signal_form form = TB_OF_PAIR; form <= TB_OF_EVENTS && !kind; form++)
        kind = tb_find_signal_kind(form, name);
    return kind;
}

bool tb_compile_signal(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                       tb_dimension *dimension) {
    bool call = syntax->kind == TB_CALL;
    tb_signal signal = {
        .kind = call ? kind_called(syntax->name)
                     : tb_find_signal_kind(syntax->member ? TB_OF_TOTALS : TB_OF_SCENE, syntax->name)};
    if (!signal.kind && !syntax->member && aggregate_of(syntax) == AGGREGATES)
        return false;
    if (scope->level != TB_EACH_STEP &&
        (signal.kind || call || tb_find_group(scope->scene, syntax->name, &(tb_body_range){0}))) {
        tb_compile_error(
            compiler, syntax,
            "'%s%s%s' changes during a run; put it inside a reducer, such as final(...) or max(...)",
            syntax->name, syntax->member ? "." : "",
            syntax->member ? syntax->member
            : call         ? "()"
                           : "");
    } else if (scope->level != TB_EACH_STEP) {
        tb_suggestion suggestion = {.typed = syntax->name};
        tb_consider_all(&suggestion, &scope->scene->group_names);
        tb_compile_error(compiler, syntax, "'%s.%s' is neither a signal nor a swept path%s", syntax->name,
                         syntax->member, tb_advice(&suggestion));
    } else if (!signal.kind) {
        (call ? compile_aggregate : compile_of_body)(scope, compiler, syntax, dimension);
    } else if (call) {
        compile_call(scope, compiler, syntax, signal, dimension);
    } else if (tb_equal(syntax->name, "network")) {
        compile_of_network(scope->scene, compiler, syntax, signal, dimension);
    } else if (!syntax->member || (signal.which = pick(compiler, syntax, "energy term", syntax->member,
                                                       TB_ENERGY_NAMES, TB_ENERGY_COUNT)) >= 0) {
        emit_signal(scope->scene, compiler, signal, dimension);
    }
    return true;
}

void tb_suggest_signals(const tb_scene *scene, const tb_syntax *syntax, tb_suggestion *suggestion) {
    tb_body_range range;
    if (syntax->kind == TB_CALL) {
        consider_kinds(suggestion, TB_OF_PAIR, TB_OF_EVENTS);
        for (aggregate kind = 0; kind < AGGREGATES; kind++)
            tb_consider(suggestion, AGGREGATE_NAMES[kind]);
    } else if (tb_equal(syntax->name, "energy") || tb_find_bodies(scene, syntax->name, &range)) {
        snprintf(suggestion->advice, sizeof suggestion->advice, "; it needs a signal, as in %.60s.%s",
                 syntax->name, tb_equal(syntax->name, "energy") ? "total" : "y");
    } else {
        consider_kinds(suggestion, TB_OF_SCENE, TB_OF_SCENE);
    }
}
