// A precedence-climbing parser.
#include "io/expression/syntax.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_NESTING = 200, MOST_HEIGHT = 2000 };
enum { LOOSEST, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER };

// Longer symbols come before those that they begin with.
static const struct {
    const char *symbol;
    tb_opcode opcode;
    int precedence;
} OPERATORS[] = {
    {"or", TB_OP_OR, OR},
    {"and", TB_OP_AND, AND},
    {"<=", TB_OP_LESS_EQUAL, COMPARISON},
    {">=", TB_OP_GREATER_EQUAL, COMPARISON},
    {"==", TB_OP_EQUAL, COMPARISON},
    {"!=", TB_OP_NOT_EQUAL, COMPARISON},
    {"<", TB_OP_LESS, COMPARISON},
    {">", TB_OP_GREATER, COMPARISON},
    {"+", TB_OP_ADD, SUM},
    {"-", TB_OP_SUBTRACT, SUM},
    {"*", TB_OP_MULTIPLY, PRODUCT},
    {"/", TB_OP_DIVIDE, PRODUCT},
    {"%", TB_OP_MODULO, PRODUCT},
    {"^", TB_OP_POWER, POWER},
};

static const struct {
    const char *typed, *advice;
} SLIPS[] = {
    {"=", "write '==' to compare"},
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"!", "write 'not'"},
    {"*", "write '^' for a power"},
    {",", "decimals take a point, and a list takes [brackets]"},
    {"\"", "expressions hold numbers, not text"},
};

typedef struct {
    tb_arena *arena;
    const char *text, *at, *subject;
    tb_location where;
    tb_problems *problems;
    int nesting;
} parser;

static tb_location here(const parser *p) {
    tb_location where = p->where;
    where.column += (int)(p->at - p->text);
    return where;
}

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static char peek(parser *p) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    return *p->at;
}

static bool sees(parser *p, const char *symbol) {
    return peek(p) == *symbol && tb_starts_with(p->at, symbol) &&
           !(in_name(*symbol) && in_name(p->at[strlen(symbol)]));
}

static bool takes(parser *p, const char *symbol) {
    bool seen = sees(p, symbol);
    p->at += seen ? strlen(symbol) : 0;
    return seen;
}

static tb_syntax *unexpected(parser *p, const char *wanted) {
    if (!peek(p)) {
        tb_error(p->problems, here(p), "%s: '%.80s' ends where %s is expected", p->subject, p->text, wanted);
        return NULL;
    }
    const char *advice = isdigit((unsigned char)*p->at) ? "is a comma or an operator missing?" : NULL;
    for (int i = 0; i < TB_COUNT(SLIPS); i++)
        advice = tb_starts_with(p->at, SLIPS[i].typed) ? SLIPS[i].advice : advice;
    tb_error(p->problems, here(p), "%s: expected %s at '%.20s' in '%.80s'%s%s", p->subject, wanted, p->at,
             p->text, advice ? "; " : "", advice ? advice : "");
    return NULL;
}

static tb_syntax *new_syntax(parser *p, tb_syntax_kind kind) {
    tb_syntax *syntax = tb_arena_take(p->arena, 1, sizeof *syntax);
    *syntax = (tb_syntax){.kind = kind, .where = here(p)};
    return syntax;
}

// Returns NULL if either is.
static tb_syntax *with_operand(parser *p, tb_syntax *syntax, const tb_syntax *operand) {
    if (!syntax || !operand)
        return NULL;
    TB_ARENA_PUSH(p->arena, syntax->operands, operand);
    syntax->height = operand->height >= syntax->height ? operand->height + 1 : syntax->height;
    if (syntax->height <= MOST_HEIGHT)
        return syntax;
    tb_error(p->problems, p->where, "%s: the expression is longer than the limit of %d operations in a row",
             p->subject, MOST_HEIGHT);
    return NULL;
}

static tb_syntax *operation(parser *p, tb_opcode opcode, tb_location where, const tb_syntax *first) {
    tb_syntax *syntax = new_syntax(p, TB_OPERATOR);
    syntax->opcode = opcode;
    syntax->where = where;
    return with_operand(p, syntax, first);
}

static const char *read_word(parser *p, bool with_dots) {
    const char *start = p->at;
    while (in_name(*p->at) || (with_dots && *p->at == '.' && in_name(p->at[1])))
        p->at++;
    return tb_arena_text(p->arena, start, (size_t)(p->at - start));
}

static tb_syntax *parse_literal(parser *p) {
    tb_syntax *literal = new_syntax(p, TB_LITERAL);
    char *end = NULL;
    if (p->at[0] == '0' && tolower((unsigned char)p->at[1]) == 'x')
        return unexpected(p, "a decimal number");
    literal->value = strtod(p->at, &end);
    p->at = end;
    tb_unit unit;
    size_t length = peek(p) ? tb_read_unit(p->at, &unit) : 0;
    if (length) {
        literal->value = literal->value * unit.times / unit.over;
        literal->dimension = unit.dimension;
        p->at += length;
    } else if (isalpha((unsigned char)*p->at) && !sees(p, "and") && !sees(p, "or")) {
        tb_location where = here(p);
        const char *word = read_word(p, false), *nearest = tb_nearest_unit(word);
        tb_error(p->problems, where, "%s: unknown unit '%s'; %s%s%s", p->subject, word,
                 nearest ? "did you mean '" : "to multiply, write '*'", nearest ? nearest : "",
                 nearest ? "'?" : "");
        return NULL;
    }
    if (isfinite(literal->value))
        return literal;
    tb_error(p->problems, literal->where, "%s: the number is too large", p->subject);
    return NULL;
}

static tb_syntax *parse(parser *p, int precedence);

static tb_syntax *parse_closed(parser *p) {
    tb_syntax *inner = parse(p, LOOSEST);
    return !inner || takes(p, ")") ? inner : unexpected(p, "')'");
}

static tb_syntax *parse_name(parser *p) {
    tb_syntax *syntax = new_syntax(p, TB_NAME);
    syntax->name = read_word(p, false);
    size_t length = strlen(syntax->name);
    if (length > 1 && syntax->name[length - 1] == '_' && takes(p, "(")) {
        syntax->name = tb_arena_text(p->arena, syntax->name, length - 1);
        if (!(syntax->index = parse_closed(p)))
            return NULL;
    } else if (takes(p, "(")) {
        syntax->kind = TB_CALL;
        for (bool more = !sees(p, ")"); more && syntax; more = takes(p, ","))
            syntax = with_operand(p, syntax, parse(p, LOOSEST));
        return !syntax || takes(p, ")") ? syntax : unexpected(p, "',' or ')'");
    }
    if (*p->at == '.' && in_name(p->at[1])) {
        p->at++;
        syntax->member = read_word(p, true);
    }
    return syntax;
}

static tb_syntax *parse_operand(parser *p) {
    char next = peek(p);
    tb_location where = here(p);
    if (takes(p, "not"))
        return operation(p, TB_OP_NOT, where, parse(p, NOT));
    if (takes(p, "-"))
        return operation(p, TB_OP_NEGATE, where, parse(p, SIGN));
    if (takes(p, "+"))
        return parse(p, SIGN);
    if (takes(p, "("))
        return parse_closed(p);
    if (isdigit((unsigned char)next) || (next == '.' && isdigit((unsigned char)p->at[1])))
        return parse_literal(p);
    return in_name(next) ? parse_name(p) : unexpected(p, "a number or a name");
}

static tb_syntax *parse(parser *p, int precedence) {
    if (++p->nesting > MOST_NESTING) {
        tb_error(p->problems, p->where, "%s: the expression is nested deeper than the limit of %d levels",
                 p->subject, MOST_NESTING);
        return NULL;
    }
    tb_syntax *left = parse_operand(p);
    const tb_syntax *compared = NULL; // the right side of a comparison just made
    for (int i = 0; left && i < TB_COUNT(OPERATORS); i++) {
        int level = OPERATORS[i].precedence;
        if (level <= precedence || !sees(p, OPERATORS[i].symbol))
            continue;
        tb_location where = here(p);
        takes(p, OPERATORS[i].symbol);
        const tb_syntax *right = parse(p, level == POWER ? SIGN : level);
        bool chained = level == COMPARISON && compared; // a < b < c means a < b and b < c
        tb_syntax *joined =
            with_operand(p, operation(p, OPERATORS[i].opcode, where, chained ? compared : left), right);
        left = chained ? with_operand(p, operation(p, TB_OP_AND, where, left), joined) : joined;
        compared = level == COMPARISON ? right : NULL;
        i = -1;
    }
    p->nesting--;
    return left;
}

const tb_syntax *tb_parse(tb_arena *arena, const char *text, tb_location where, const char *subject,
                          tb_problems *problems) {
    parser p = {arena, text, text, subject, where, problems, 0};
    const tb_syntax *syntax = parse(&p, LOOSEST);
    return syntax && peek(&p) ? unexpected(&p, "an operator") : syntax;
}
