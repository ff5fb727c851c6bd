// Expressions as trees, before their names mean anything.
#ifndef TB_IO_EXPRESSION_SYNTAX_H
#define TB_IO_EXPRESSION_SYNTAX_H

#include "io/expression/units.h"
#include "io/text/problems.h"
#include "sim/base/program.h"

typedef enum { TB_LITERAL, TB_NAME, TB_CALL, TB_OPERATOR } tb_syntax_kind;

typedef struct tb_syntax tb_syntax;
struct tb_syntax {
    tb_syntax_kind kind;
    tb_location where;
    double value;           // of a literal, in SI
    tb_dimension dimension; // of a literal
    tb_opcode opcode;       // of an operator
    const char *name;       // of a name or a function: `cube` in cube_(i + 1).x
    const tb_syntax *index; // which copy of a name, or NULL
    const char *member;     // all that follows a name's first dot, or NULL
    TB_ARRAY(const tb_syntax *) operands;
    int height;
};

// `where` is the place of the text's first character, and `subject` names its key in messages. Returns NULL
// after an error.
const tb_syntax *tb_parse(tb_arena *arena, const char *text, tb_location where, const char *subject,
                          tb_problems *problems);

#endif
