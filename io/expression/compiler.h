// Compiles expression trees to programs. It knows arithmetic, the built-in functions and units; a scope
// gives meaning to every other name. Constant parts are worked out here, by the machine itself.
#ifndef TB_IO_EXPRESSION_COMPILER_H
#define TB_IO_EXPRESSION_COMPILER_H

#include "io/expression/syntax.h"

typedef struct tb_compiler tb_compiler;

// A particular scope begins with this struct.
typedef struct tb_scope tb_scope;
struct tb_scope {
    // Compiles a name or a call and returns true, or returns false if it does not know it. It is asked
    // before the built-in functions are.
    bool (*compile)(tb_scope *scope, tb_compiler *compiler, const tb_syntax *syntax, tb_dimension *dimension);
    // Offers the names that could have been meant by a name or a call that nothing knows.
    void (*suggest)(tb_scope *scope, const tb_syntax *syntax, tb_suggestion *suggestion);
    int stream; // the variable that seeds random draws, or 0 where there can be none
};

// Fill in the first four fields, emit, and finish.
struct tb_compiler {
    tb_arena *arena;
    tb_problems *problems;
    tb_scope *scope;     // NULL allows constants only
    const char *subject; // the key's path: it begins messages, and keys the random draws
    TB_ARRAY(tb_instruction) code;
    int draws;
    long work;
    bool failed;
};

// Emits code that leaves the expression's value on the stack. `syntax` may be NULL after a failed parse.
tb_dimension tb_emit(tb_compiler *compiler, const tb_syntax *syntax);
void tb_emit_constant(tb_compiler *compiler, double value);
void tb_emit_load(tb_compiler *compiler, tb_opcode opcode, int index);
void tb_emit_operation(tb_compiler *compiler, tb_opcode opcode);

// Reports an error, and emits a stand-in for the value so that compiling can go on to find others.
void tb_compile_error(tb_compiler *compiler, const tb_syntax *syntax, const char *format, ...)
    TB_PRINTF(3, 4);

// Whether a call has this many arguments. If not, that is a tb_compile_error.
bool tb_takes_arguments(tb_compiler *compiler, const tb_syntax *call, int least, int most);

// Moves the code to the arena, and readies the compiler for more. The program is empty after an error.
tb_program tb_finish(tb_compiler *compiler);

// Compiles part of an expression as a program of its own, in another scope.
tb_program tb_compile_apart(tb_compiler *compiler, tb_scope *scope, const tb_syntax *syntax,
                            tb_dimension *dimension);

bool tb_is_constant(const tb_program *program, double *value);

// Evaluates text that needs no names, such as "30 deg" or "1 / 3". It reports nothing.
bool tb_constant_of(const char *text, double *value, tb_dimension *dimension);

// `pi`, `true` and the like, and the words of the grammar.
bool tb_is_builtin_name(const char *name);

#endif
