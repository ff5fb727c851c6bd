#include "sim/base/program.h"

#include "sim/base/elementary.h"
#include "sim/base/random.h"

#include <string.h>

int tb_operand_count(tb_opcode opcode) {
    return (opcode >= TB_OP_NEGATE) + (opcode >= TB_OP_ADD) + (opcode >= TB_OP_CLAMP);
}

// The remainder with the divisor's sign.
static double modulo(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double lesser(double a, double b) {
    return isnan(a) ? a : tb_min(a, b);
}
static double greater(double a, double b) {
    return isnan(a) ? a : tb_max(a, b);
}

// Replaces the first operand's column, a, with the result; b and c are the columns that follow it.
static void operate(const tb_instruction *instruction, double *restrict a, int width) {
    const double *b = a + width, *c = b + width;
#define OPERATION(opcode, result)                                                                            \
    case opcode:                                                                                             \
        for (int k = 0; k < width; k++)                                                                      \
            a[k] = (result);                                                                                 \
        break
    switch (instruction->opcode) {
        OPERATION(TB_OP_NEGATE, 0 - a[k]);
        OPERATION(TB_OP_NOT, !tb_is_true(a[k]));
        OPERATION(TB_OP_SIN, tb_sin(a[k]));
        OPERATION(TB_OP_COS, tb_cos(a[k]));
        OPERATION(TB_OP_TAN, tb_tan(a[k]));
        OPERATION(TB_OP_ASIN, tb_asin(a[k]));
        OPERATION(TB_OP_ACOS, tb_acos(a[k]));
        OPERATION(TB_OP_ATAN, tb_atan(a[k]));
        OPERATION(TB_OP_SQRT, sqrt(a[k]));
        OPERATION(TB_OP_EXP, tb_exp(a[k]));
        OPERATION(TB_OP_LOG, tb_log(a[k]));
        OPERATION(TB_OP_ABS, fabs(a[k]));
        OPERATION(TB_OP_FLOOR, floor(a[k]));
        OPERATION(TB_OP_CEIL, ceil(a[k]));
        OPERATION(TB_OP_ROUND, round(a[k]));
        OPERATION(TB_OP_ADD, a[k] + b[k]);
        OPERATION(TB_OP_SUBTRACT, a[k] - b[k]);
        OPERATION(TB_OP_MULTIPLY, a[k] * b[k]);
        OPERATION(TB_OP_DIVIDE, a[k] / b[k]);
        OPERATION(TB_OP_MODULO, modulo(a[k], b[k]));
        OPERATION(TB_OP_POWER, tb_pow(a[k], b[k]));
        OPERATION(TB_OP_LESS, a[k] < b[k]);
        OPERATION(TB_OP_LESS_EQUAL, a[k] <= b[k]);
        OPERATION(TB_OP_GREATER, a[k] > b[k]);
        OPERATION(TB_OP_GREATER_EQUAL, a[k] >= b[k]);
        OPERATION(TB_OP_EQUAL, a[k] == b[k]);
        OPERATION(TB_OP_NOT_EQUAL, a[k] < b[k] || a[k] > b[k]); // NaN makes every comparison false
        OPERATION(TB_OP_AND, tb_is_true(a[k]) && tb_is_true(b[k]));
        OPERATION(TB_OP_OR, tb_is_true(a[k]) || tb_is_true(b[k]));
        OPERATION(TB_OP_ATAN2, tb_atan2(a[k], b[k]));
        OPERATION(TB_OP_MIN, lesser(a[k], b[k]));
        OPERATION(TB_OP_MAX, greater(a[k], b[k]));
        OPERATION(TB_OP_CLAMP, lesser(greater(a[k], b[k]), c[k]));
        OPERATION(TB_OP_IF, tb_is_true(a[k]) ? b[k] : c[k]);
        OPERATION(TB_OP_UNIFORM,
                  a[k] + (b[k] - a[k]) * tb_uniform(tb_mix(instruction->salt, (uint64_t)c[k])));
        OPERATION(TB_OP_NORMAL, a[k] + b[k] * tb_normal(tb_mix(instruction->salt, (uint64_t)c[k])));
    default:
        break;
    }
#undef OPERATION
}

static void load(const tb_machine *machine, const tb_instruction *instruction, double *column) {
    if (instruction->opcode == TB_OP_INPUT) {
        machine->read_input(machine->context, instruction->index, column);
        return;
    }
    bool constant = instruction->opcode == TB_OP_CONSTANT;
    size_t first = (size_t)instruction->index * machine->width;
    for (int k = 0; k < machine->width; k++)
        column[k] = constant ? instruction->constant : machine->variables[first + k];
}

const double *tb_machine_run(tb_machine *machine, const tb_program *program) {
    ptrdiff_t width = machine->width;
    TB_RESERVE(machine->stack, (program->depth + 2) * width);
    double *top = machine->stack.items;
    for (int i = 0; i < program->length; i++) {
        const tb_instruction *instruction = &program->code[i];
        int operands = tb_operand_count(instruction->opcode);
        top -= operands * width;
        if (operands)
            operate(instruction, top, machine->width);
        else
            load(machine, instruction, top);
        top += width;
    }
    return machine->stack.items;
}

void tb_machine_free(tb_machine *machine) {
    free(machine->stack.items);
    memset(&machine->stack, 0, sizeof machine->stack);
}
