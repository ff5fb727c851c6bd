// The expression machine: a stack program that runs on a column of values at once, one for each variant.
#ifndef TB_SIM_BASE_PROGRAM_H
#define TB_SIM_BASE_PROGRAM_H

#include "sim/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// Grouped by how many operands they take.
typedef enum {
    TB_OP_CONSTANT,
    TB_OP_VARIABLE,
    TB_OP_INPUT,

    TB_OP_NEGATE,
    TB_OP_NOT,
    TB_OP_SIN,
    TB_OP_COS,
    TB_OP_TAN,
    TB_OP_ASIN,
    TB_OP_ACOS,
    TB_OP_ATAN,
    TB_OP_SQRT,
    TB_OP_EXP,
    TB_OP_LOG,
    TB_OP_ABS,
    TB_OP_FLOOR,
    TB_OP_CEIL,
    TB_OP_ROUND,

    TB_OP_ADD,
    TB_OP_SUBTRACT,
    TB_OP_MULTIPLY,
    TB_OP_DIVIDE,
    TB_OP_MODULO,
    TB_OP_POWER,
    TB_OP_LESS,
    TB_OP_LESS_EQUAL,
    TB_OP_GREATER,
    TB_OP_GREATER_EQUAL,
    TB_OP_EQUAL,
    TB_OP_NOT_EQUAL,
    TB_OP_AND,
    TB_OP_OR,
    TB_OP_ATAN2,
    TB_OP_MIN,
    TB_OP_MAX,

    TB_OP_CLAMP,
    TB_OP_IF,
    TB_OP_UNIFORM, // low, high, stream
    TB_OP_NORMAL,  // mean, deviation, stream
} tb_opcode;

typedef struct {
    tb_opcode opcode;
    int index; // of the variable or input
    union {
        double constant;
        uint64_t salt; // tells one random draw from another
    };
} tb_instruction;

typedef struct {
    const tb_instruction *code;
    int length; // 0 for no program
    int depth;  // the most values on the stack at once
} tb_program;

// What programs run on. The caller owns the variables; tb_machine_free releases the stack.
typedef struct {
    int width;         // values in a column
    double *variables; // variable i of column entry k is variables[i * width + k]
    void (*read_input)(void *context, int index, double *column);
    void *context;
    tb_doubles stack;
} tb_machine;

int tb_operand_count(tb_opcode opcode);

// Runs a program. The resulting column is valid until the machine runs again.
const double *tb_machine_run(tb_machine *machine, const tb_program *program);

void tb_machine_free(tb_machine *machine);

// Zero and NaN are false.
static inline bool tb_is_true(double value) {
    return value < 0 || value > 0;
}

#endif
