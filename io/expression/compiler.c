#include "io/expression/compiler.h"

#include "sim/base/random.h"

#include <limits.h>

enum { MOST_WORK = 20000000 };

static const struct {
    const char *name;
    tb_opcode opcode;
} FUNCTIONS[] = {
    {"sin", TB_OP_SIN},     {"cos", TB_OP_COS},     {"tan", TB_OP_TAN},         {"asin", TB_OP_ASIN},
    {"acos", TB_OP_ACOS},   {"atan", TB_OP_ATAN},   {"atan2", TB_OP_ATAN2},     {"sqrt", TB_OP_SQRT},
    {"exp", TB_OP_EXP},     {"log", TB_OP_LOG},     {"abs", TB_OP_ABS},         {"floor", TB_OP_FLOOR},
    {"ceil", TB_OP_CEIL},   {"round", TB_OP_ROUND}, {"min", TB_OP_MIN},         {"max", TB_OP_MAX},
    {"clamp", TB_OP_CLAMP}, {"if", TB_OP_IF},       {"uniform", TB_OP_UNIFORM}, {"normal", TB_OP_NORMAL},
};

static const struct {
    const char *name;
    double value;
} CONSTANTS[] = {{"pi", TB_PI}, {"true", 1}, {"false", 0}, {"True", 1},
                 {"False", 0},  {"TRUE", 1}, {"FALSE", 0}};

bool tb_is_builtin_name(const char *name) {
    for (int i = 0; i < TB_COUNT(CONSTANTS); i++)
        if (tb_equal(name, CONSTANTS[i].name))
            return true;
    return tb_equal(name, "and") || tb_equal(name, "or") || tb_equal(name, "not");
}

void tb_emit_constant(tb_compiler *compiler, double value) {
    TB_PUSH(compiler->code, (tb_instruction){.opcode = TB_OP_CONSTANT, .constant = value});
}

void tb_emit_load(tb_compiler *compiler, tb_opcode opcode, int index) {
    TB_PUSH(compiler->code, (tb_instruction){.opcode = opcode, .index = index});
}

void tb_emit_operation(tb_compiler *compiler, tb_opcode opcode) {
    int operands = tb_operand_count(opcode);
    tb_instruction instruction = {.opcode = opcode};
    if (opcode == TB_OP_UNIFORM || opcode == TB_OP_NORMAL)
        instruction.salt = tb_mix_text((uint64_t)compiler->draws++, compiler->subject);
    TB_PUSH(compiler->code, instruction);
    tb_program last = {compiler->code.items + compiler->code.count - 1 - operands, operands + 1, operands};
    for (int i = 0; i < operands; i++)
        if (last.code[i].opcode != TB_OP_CONSTANT)
            return;
    tb_machine machine = {.width = 1};
    double value = *tb_machine_run(&machine, &last);
    tb_machine_free(&machine);
    compiler->code.count -= last.length;
    tb_emit_constant(compiler, value);
}

void tb_compile_error(tb_compiler *compiler, const tb_syntax *syntax, const char *format, ...) {
    tb_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&message, format, arguments);
    va_end(arguments);
    tb_error(compiler->problems, syntax->where, "%s: %s", compiler->subject, message.items);
    free(message.items);
    compiler->failed = true;
    tb_emit_constant(compiler, NAN);
}

bool tb_takes_arguments(tb_compiler *compiler, const tb_syntax *call, int least, int most) {
    int given = call->operands.count;
    if (given >= least && given <= most)
        return true;
    tb_compile_error(compiler, call, "%s() takes %s%d argument%s, not %d", call->name,
                     least == most   ? ""
                     : given < least ? "at least "
                                     : "at most ",
                     given < least ? least : most, tb_plural(given < least ? least : most), given);
    return false;
}

static void unit_error(tb_compiler *compiler, const tb_syntax *syntax, const char *needed,
                       tb_dimension given) {
    tb_compile_error(compiler, syntax, "the units do not agree: %s and %s", needed, tb_unit_text(given).text);
    compiler->code.count--;
}

// The dimension of two values that are added, compared or chosen between.
static tb_dimension unify(tb_compiler *compiler, const tb_syntax *syntax, tb_dimension a, tb_dimension b) {
    if (a.certainty == TB_BARE || b.certainty == TB_BARE || tb_same_dimension(a, b))
        return a.certainty == TB_BARE || (b.certainty != TB_BARE && b.certainty < a.certainty) ? b : a;
    if (a.certainty == TB_STATED || b.certainty == TB_STATED)
        unit_error(compiler, syntax, tb_unit_text(a).text, b);
    return (tb_dimension){0};
}

static tb_dimension raised(tb_dimension base, double power) {
    tb_dimension result = base;
    for (int k = 0; k < TB_BASE_UNITS; k++) {
        double exact = base.powers[k] * power;
        if (!(fabs(exact) < 100) || exact != floor(exact))
            return (tb_dimension){0};
        result.powers[k] = (int)exact;
    }
    return result;
}

// `last` is the instruction that gave the last operand.
static tb_dimension result_dimension(tb_compiler *compiler, const tb_syntax *syntax, tb_opcode opcode,
                                     const tb_dimension *of, tb_instruction last) {
    switch (opcode) {
    case TB_OP_MULTIPLY:
    case TB_OP_DIVIDE:
        return tb_dimension_product(of[0], of[1], opcode == TB_OP_MULTIPLY ? 1 : -1);
    case TB_OP_POWER:
        return raised(of[0], last.opcode == TB_OP_CONSTANT ? last.constant : NAN);
    case TB_OP_SQRT:
        return raised(of[0], 0.5);
    case TB_OP_NEGATE:
    case TB_OP_ABS:
    case TB_OP_FLOOR:
    case TB_OP_CEIL:
    case TB_OP_ROUND:
        return of[0];
    case TB_OP_SIN:
    case TB_OP_COS:
    case TB_OP_TAN:
        if (of[0].certainty == TB_STATED &&
            (of[0].powers[TB_MASS] || of[0].powers[TB_LENGTH] || of[0].powers[TB_TIME]))
            unit_error(compiler, syntax, "an angle", of[0]);
        return (tb_dimension){0};
    case TB_OP_ASIN:
    case TB_OP_ACOS:
    case TB_OP_ATAN:
    case TB_OP_ATAN2:
        return tb_dimension_of("rad");
    case TB_OP_IF:
        return unify(compiler, syntax, of[1], of[2]);
    case TB_OP_CLAMP:
        return unify(compiler, syntax, unify(compiler, syntax, of[0], of[1]), of[2]);
    case TB_OP_NOT:
    case TB_OP_AND:
    case TB_OP_OR:
    case TB_OP_EXP:
    case TB_OP_LOG:
        return (tb_dimension){0};
    default: {
        tb_dimension common = unify(compiler, syntax, of[0], of[1]);
        return opcode >= TB_OP_LESS && opcode <= TB_OP_NOT_EQUAL ? (tb_dimension){0} : common;
    }
    }
}

static tb_dimension emit_applied(tb_compiler *compiler, const tb_syntax *syntax, tb_opcode opcode) {
    bool random = opcode == TB_OP_UNIFORM || opcode == TB_OP_NORMAL;
    int needed = tb_operand_count(opcode) - random, have = 0;
    tb_dimension dimensions[3] = {0};
    if (!tb_takes_arguments(compiler, syntax, needed,
                            opcode == TB_OP_MIN || opcode == TB_OP_MAX ? INT_MAX : needed))
        return dimensions[0];
    if (random && !(compiler->scope && compiler->scope->stream)) {
        tb_compile_error(compiler, syntax, "%s() cannot be used here; draw the value in a parameter",
                         syntax->name);
        return dimensions[0];
    }
    for (int i = 0; i < syntax->operands.count; i++) {
        dimensions[have++] = tb_emit(compiler, syntax->operands.items[i]);
        if (have < needed)
            continue;
        dimensions[0] = result_dimension(compiler, syntax, opcode, dimensions,
                                         compiler->code.items[compiler->code.count - 1]);
        have = 1;
        if (random)
            tb_emit_load(compiler, TB_OP_VARIABLE, compiler->scope->stream);
        tb_emit_operation(compiler, opcode);
    }
    return dimensions[0];
}

static void report_unknown(tb_compiler *compiler, const tb_syntax *syntax) {
    const char *typed =
        syntax->member ? tb_format(compiler->arena, "%s.%s", syntax->name, syntax->member) : syntax->name;
    tb_suggestion suggestion = {.typed = typed};
    for (int i = 0; syntax->kind == TB_CALL && i < TB_COUNT(FUNCTIONS); i++)
        tb_consider(&suggestion, FUNCTIONS[i].name);
    if (compiler->scope)
        compiler->scope->suggest(compiler->scope, syntax, &suggestion);
    tb_compile_error(compiler, syntax, "unknown %s '%s'%s", syntax->kind == TB_CALL ? "function" : "name",
                     suggestion.typed, tb_advice(&suggestion));
}

tb_dimension tb_emit(tb_compiler *compiler, const tb_syntax *syntax) {
    tb_dimension dimension = {0};
    if (syntax && ++compiler->work == MOST_WORK) {
        tb_compile_error(compiler, syntax, "the expression expands to more than the limit of %d operations",
                         MOST_WORK);
        return dimension;
    }
    if (!syntax || compiler->work > MOST_WORK) {
        compiler->failed = true;
        tb_emit_constant(compiler, NAN);
        return dimension;
    }
    if (syntax->kind == TB_LITERAL) {
        tb_emit_constant(compiler, syntax->value);
        return syntax->dimension;
    }
    if (syntax->kind == TB_OPERATOR)
        return emit_applied(compiler, syntax, syntax->opcode);
    if (compiler->scope && compiler->scope->compile(compiler->scope, compiler, syntax, &dimension))
        return dimension;
    for (int i = 0; syntax->kind == TB_CALL && i < TB_COUNT(FUNCTIONS); i++)
        if (tb_equal(syntax->name, FUNCTIONS[i].name))
            return emit_applied(compiler, syntax, FUNCTIONS[i].opcode);
    for (int i = 0; syntax->kind == TB_NAME && !syntax->member && !syntax->index && i < TB_COUNT(CONSTANTS);
         i++)
        if (tb_equal(syntax->name, CONSTANTS[i].name)) {
            tb_emit_constant(compiler, CONSTANTS[i].value);
            return dimension;
        }
    report_unknown(compiler, syntax);
    return dimension;
}

tb_program tb_finish(tb_compiler *compiler) {
    tb_program program = {0};
    if (!compiler->failed) {
        program.length = compiler->code.count;
        program.code = tb_arena_copy(compiler->arena, compiler->code.items, (size_t)program.length,
                                     sizeof(tb_instruction));
    }
    for (int i = 0, depth = 0; i < program.length; i++) {
        depth += 1 - tb_operand_count(program.code[i].opcode);
        program.depth = depth > program.depth ? depth : program.depth;
    }
    free(compiler->code.items);
    *compiler = (tb_compiler){.arena = compiler->arena,
                              .problems = compiler->problems,
                              .scope = compiler->scope,
                              .subject = compiler->subject};
    return program;
}

tb_program tb_compile_apart(tb_compiler *compiler, tb_scope *scope, const tb_syntax *syntax,
                            tb_dimension *dimension) {
    tb_compiler inner = {.arena = compiler->arena,
                         .problems = compiler->problems,
                         .scope = scope,
                         .subject = compiler->subject,
                         .work = compiler->work};
    *dimension = tb_emit(&inner, syntax);
    compiler->failed |= inner.failed;
    compiler->work = inner.work;
    return tb_finish(&inner);
}

bool tb_is_constant(const tb_program *program, double *value) {
    if (program->length != 1 || program->code[0].opcode != TB_OP_CONSTANT)
        return false;
    *value = program->code[0].constant;
    return true;
}

bool tb_constant_of(const char *text, double *value, tb_dimension *dimension) {
    *dimension = (tb_dimension){0};
    if (tb_read_number(text, value))
        return true;
    tb_problems unheard = {0};
    tb_compiler compiler = {.arena = &unheard.arena, .problems = &unheard, .subject = ""};
    *dimension = tb_emit(&compiler, tb_parse(&unheard.arena, text, TB_NOWHERE, "", &unheard));
    tb_program program = tb_finish(&compiler);
    bool constant = tb_is_constant(&program, value);
    tb_problems_free(&unheard);
    return constant;
}
