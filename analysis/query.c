#include "analysis/query.h"

#include "io/expression/compiler.h"

#include <math.h>
#include <string.h>

typedef struct {
    tb_scope names;
    const tb_variant_table *table;
    long first; // the row at which the machine's columns start
    int width;
    tb_names words; // text compares and sorts as its number among these, which are in order
    tb_arena arena;
} table_scope;

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void rank_words(table_scope *scope) {
    const tb_results *results = scope->table->results;
    tb_names distinct = {0};
    for (int i = 0; i < results->columns.count; i++)
        for (long row = 0; scope->table->texts[i] && row < results->variants; row++)
            tb_add_name(&scope->arena, &distinct, scope->table->texts[i][row]);
    if (distinct.list.count)
        qsort(distinct.list.items, (size_t)distinct.list.count, sizeof(const char *), compare_texts);
    for (int i = 0; i < distinct.list.count; i++)
        tb_add_name(&scope->arena, &scope->words, distinct.list.items[i]);
}

int tb_find_table_column(const tb_variant_table *table, const char *name) {
    for (int i = 0; i < table->results->columns.count; i++)
        if (tb_equal(table->results->columns.items[i].name, name))
            return i;
    return -1;
}

// A name is a column, or else a word that a column of text holds, as in `material == rubber`. Among groups, a
// metric's name stands for its mean.
static bool compile_name(tb_scope *names, tb_compiler *compiler, const tb_syntax *syntax,
                         tb_dimension *dimension) {
    const table_scope *scope = (const table_scope *)names;
    if (syntax->kind != TB_NAME || syntax->index)
        return false;
    const char *name =
        syntax->member ? tb_format(compiler->arena, "%s.%s", syntax->name, syntax->member) : syntax->name;
    int column = tb_find_table_column(scope->table, name);
    if (column < 0 && !scope->table->results->path)
        column = tb_find_table_column(scope->table, tb_format(compiler->arena, "%s_mean", name));
    if (column >= 0) {
        const char *unit = scope->table->results->columns.items[column].unit;
        *dimension = tb_equal(unit, "1") ? (tb_dimension){0} : tb_dimension_of(unit);
        tb_emit_load(compiler, TB_OP_INPUT, column);
        return true;
    }
    int word = tb_find_name(&scope->words, name);
    if (word >= 0)
        tb_emit_constant(compiler, word);
    return word >= 0;
}

static void suggest(tb_scope *names, const tb_syntax *syntax, tb_suggestion *suggestion) {
    const table_scope *scope = (const table_scope *)names;
    for (int i = 0; syntax->kind == TB_NAME && i < scope->table->results->columns.count; i++)
        tb_consider(suggestion, scope->table->results->columns.items[i].name);
}

static void read_column(void *context, int index, double *column) {
    const table_scope *scope = context;
    const char **texts = scope->table->texts[index];
    for (int k = 0; k < scope->width; k++)
        column[k] = texts ? tb_find_name(&scope->words, texts[scope->first + k])
                          : scope->table->numbers[index][scope->first + k];
}

// Puts each quoted text's number in its place. One that no column holds equals nothing.
static const char *without_quotes(table_scope *scope, const char *text) {
    const char *open = strpbrk(text, "\"'"), *close = NULL;
    for (; open && (close = strchr(open + 1, *open)); open = strpbrk(text, "\"'")) {
        const char *word = tb_arena_text(&scope->arena, open + 1, (size_t)(close - open - 1));
        text = tb_format(&scope->arena, "%.*s(%d)%s", (int)(open - text), text,
                         tb_find_name(&scope->words, word), close + 1);
    }
    return text;
}

const double *tb_evaluate_rows(const tb_variant_table *table, const char *option, const char *text,
                               tb_arena *arena, tb_problems *problems) {
    enum { AT_ONCE = 1024 };
    table_scope scope = {.names = {compile_name, suggest, 0}, .table = table};
    rank_words(&scope);
    tb_compiler compiler = {
        .arena = &scope.arena, .problems = problems, .scope = &scope.names, .subject = option};
    int column = tb_find_table_column(table, text); // its name need not be one that an expression can hold
    if (column >= 0)
        tb_emit_load(&compiler, TB_OP_INPUT, column);
    else
        tb_emit(&compiler,
                tb_parse(&scope.arena, without_quotes(&scope, text), TB_NOWHERE, option, problems));
    tb_program program = tb_finish(&compiler);
    long rows = table->results->variants;
    double *values = program.length ? tb_arena_take(arena, (size_t)rows, sizeof *values) : NULL;
    tb_machine machine = {.read_input = read_column, .context = &scope};
    for (; values && scope.first < rows; scope.first += AT_ONCE) {
        machine.width = scope.width = rows - scope.first < AT_ONCE ? (int)(rows - scope.first) : AT_ONCE;
        memcpy(values + scope.first, tb_machine_run(&machine, &program),
               sizeof *values * (size_t)machine.width);
    }
    tb_machine_free(&machine);
    tb_arena_free(&scope.arena);
    return values;
}

typedef struct {
    double key;
    int row, place;
} keyed_row;

static int compare_rows(const void *first, const void *second) {
    const keyed_row *a = first, *b = second;
    if (!isnan(a->key) != !isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    return a->key < b->key ? -1 : a->key > b->key ? 1 : a->place - b->place;
}

void tb_sort_rows(tb_ints *rows, const double *keys) {
    keyed_row *keyed = tb_allocate((size_t)rows->count, sizeof *keyed);
    for (int i = 0; i < rows->count; i++)
        keyed[i] = (keyed_row){keys[rows->items[i]], rows->items[i], i};
    qsort(keyed, (size_t)rows->count, sizeof *keyed, compare_rows);
    for (int i = 0; i < rows->count; i++)
        rows->items[i] = keyed[i].row;
    free(keyed);
}

static bool read_table(tb_variant_table *table, tb_problems *problems) {
    const tb_results *results = table->results;
    size_t columns = (size_t)results->columns.count, rows = (size_t)results->variants;
    table->numbers = tb_arena_take(&table->arena, columns, sizeof *table->numbers);
    table->texts = tb_arena_take(&table->arena, columns, sizeof *table->texts);
    bool read = true;
    for (int i = 0; read && i < results->columns.count; i++)
        if (results->columns.items[i].is_text)
            read = tb_read_texts(results, i, 0, results->variants,
                                 table->texts[i] = tb_arena_take(&table->arena, rows, sizeof(const char *)),
                                 &table->arena, problems);
        else
            read = tb_read_numbers(results, i, 0, results->variants,
                                   table->numbers[i] = tb_arena_take(&table->arena, rows, sizeof(double)),
                                   problems);
    return read;
}

bool tb_query_results(tb_variant_table *table, const tb_results *results, const tb_query *query,
                      tb_problems *problems) {
    *table = (tb_variant_table){.results = results};
    return read_table(table, problems) && tb_choose_rows(table, query, problems);
}

bool tb_choose_rows(tb_variant_table *table, const tb_query *query, tb_problems *problems) {
    tb_arena arena = {0};
    const double *wanted =
        query->where ? tb_evaluate_rows(table, "--where", query->where, &arena, problems) : NULL;
    const double *keys =
        query->sort ? tb_evaluate_rows(table, "--sort", query->sort, &arena, problems) : NULL;
    table->rows.count = 0;
    for (int row = 0; row < table->results->variants; row++)
        if (!wanted || tb_is_true(wanted[row]))
            TB_PUSH(table->rows, row);
    if (keys)
        tb_sort_rows(&table->rows, keys);
    table->matched = table->rows.count;
    if (query->top >= 0 && query->top < table->rows.count)
        table->rows.count = (int)query->top;
    tb_arena_free(&arena);
    return (wanted || !query->where) && (keys || !query->sort);
}

void tb_variant_table_free(tb_variant_table *table) {
    free(table->rows.items);
    tb_arena_free(&table->arena);
}
