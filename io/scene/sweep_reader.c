// Reads each kind of sweep block into rows and columns.
#include "io/scene/path.h"
#include "io/scene/sample_reader.h"
#include "io/scene/sweep.h"
#include "io/table/table.h"

#include <string.h>

enum { MOST_TEMPLATES = 100000 };

typedef struct {
    tb_constant_scope *constants;
    tb_form_context context; // theirs
    tb_inputs *inputs;
    tb_node *document;
    tb_sweep sweep;
    int variables;
} reader;

static void add_block(reader *r, double rows, tb_location where) {
    if (rows * (double)r->sweep.variants > TB_MOST_VARIANTS) {
        tb_error(r->context.problems, where, "sweep: %.3g variants are more than the limit of %ld",
                 rows * (double)r->sweep.variants, TB_MOST_VARIANTS);
        rows = 1;
    }
    r->sweep.variants *= (long)rows;
    TB_ARENA_PUSH(r->context.arena, r->sweep.blocks, (tb_sweep_block){.rows = (long)rows});
}

// Adds a column to the latest block.
static void add_column(reader *r, tb_sweep_column column) {
    for (int i = 0; i < r->sweep.columns.count; i++) {
        const tb_sweep_column *other = &r->sweep.columns.items[i];
        if (tb_equal(other->key, column.key) && (other->kind == TB_TRIALS) == (column.kind == TB_TRIALS)) {
            tb_error(r->context.problems, column.where, "sweep: '%s' is swept twice",
                     column.kind == TB_TRIALS ? "trials" : column.key);
            return;
        }
    }
    column.block = r->sweep.blocks.count - 1;
    column.variable = column.kind == TB_NUMBERS ? r->variables++ : 0;
    TB_ARENA_PUSH(r->context.arena, r->sweep.columns, column);
}

// Starts a column for a path. Its `path` is NULL if that cannot be swept.
static tb_sweep_column column_for(reader *r, const char *path, tb_location where, const tb_node **unswept) {
    tb_sweep_column column = {.key = tb_short_path(path), .where = where};
    if (tb_is_fixed_path(r->document, path)) {
        tb_error(r->context.problems, where, "sweep: '%s' cannot be swept", path);
        return column;
    }
    tb_path_info info = tb_inspect_path(r->context.arena, r->document, path, where, r->context.problems);
    if (info.valid && column.key != path && !info.value)
        tb_error(r->context.problems, where, "sweep: the scene has no parameter '%s'", column.key);
    else if (info.valid)
        column.path = path;
    column.unit = info.unit;
    if (unswept)
        *unswept = info.value;
    return column;
}

static void note_dimension(reader *r, tb_sweep_column *column, tb_dimension dimension, tb_location where) {
    tb_dimension before = column->dimension;
    if (!tb_widen_dimension(&column->dimension, dimension))
        tb_error(r->context.problems, where,
                 "sweep: '%s' has values in both %s and %s, which are different kinds of unit", column->key,
                 tb_unit_text(before).text, tb_unit_text(dimension).text);
}

// A column is of numbers if every value is a constant.
static void set_values(reader *r, tb_sweep_column *column, const tb_node **nodes, int rows) {
    double *numbers = tb_arena_take(r->context.arena, (size_t)rows, sizeof *numbers);
    column->kind = TB_NUMBERS;
    column->nodes = nodes;
    column->numbers = numbers;
    for (int row = 0; row < rows && column->kind == TB_NUMBERS; row++) {
        tb_dimension dimension;
        if (nodes[row] && nodes[row]->kind == TB_SCALAR &&
            tb_constant_of(nodes[row]->text, &numbers[row], &dimension))
            note_dimension(r, column, dimension, nodes[row]->where);
        else
            column->kind = TB_CHOICES;
    }
}

// Returns the number of values, or 0 after an error.
static double read_range(reader *r, tb_sweep_column *column, const tb_node *node) {
    const char *path = tb_format(r->context.arena, "sweep.%s", column->key), *fault = NULL;
    tb_form form = tb_compile_form(&r->context, &TB_RANGE_SECTION, node, path);
    const tb_range_spec *range = form.prototype;
    if (form.broken)
        return 0;
    TB_EACH_CHILD (entry, node) {
        tb_dimension dimension;
        if (!tb_equal(entry->key->text, "scale") &&
            tb_evaluate_constant(r->constants, entry, &(double){0}, &dimension))
            note_dimension(r, column, dimension, entry->where);
    }
    double steps = (range->to - range->from) / range->step;
    if (isnan(range->count) == isnan(range->step))
        fault = "give either 'count' or 'step'";
    else if (!isnan(range->step) && (range->step == 0 || steps < 0))
        fault = "'step' must lead from 'from' towards 'to'";
    else if (range->scale && (isnan(range->count) || !(range->from * range->to > 0)))
        fault = "'scale: log' needs a 'count', and ends that have the same sign and are not 0";
    if (fault)
        return tb_error(r->context.problems, node->where, "%s: %s", path, fault);
    column->from = range->from;
    column->to = range->to;
    column->step = isnan(range->step) ? 0 : range->step;
    column->logarithmic = range->scale;
    return isnan(range->count) ? floor(steps * (1 + 1e-12) + 1e-9) + 1 : range->count;
}

// One entry of a grid or a zip. Returns the number of values, or 0 after an error.
static double read_axis(reader *r, tb_sweep_column *column, const tb_node *entry) {
    *column = column_for(r, entry->key->text, entry->key->where, NULL);
    if (!column->path)
        return 0;
    if (entry->kind == TB_MAP)
        return read_range(r, column, entry);
    if (entry->kind == TB_LIST ? !entry->children.count : tb_is_null(entry))
        return tb_error(r->context.problems, entry->where,
                        "sweep: '%s' has no values, which leaves no variants", column->key);
    int rows = entry->kind == TB_LIST ? entry->children.count : 1;
    set_values(
        r, column,
        tb_arena_copy(r->context.arena,
                      entry->kind == TB_LIST ? (const void *)entry->children.items : (const void *)&entry,
                      (size_t)rows, sizeof(tb_node *)),
        rows);
    return rows;
}

static void read_grid(reader *r, const tb_node *grid) {
    TB_EACH_CHILD (entry, grid) {
        tb_sweep_column column;
        double rows = read_axis(r, &column, entry);
        if (rows > 0) {
            add_block(r, rows, entry->where);
            add_column(r, column);
        }
    }
}

static void read_zip(reader *r, const tb_node *zip) {
    double first_rows = 0;
    TB_EACH_CHILD (entry, zip) {
        tb_sweep_column column;
        double rows = read_axis(r, &column, entry);
        if (rows > 0 && first_rows == 0)
            add_block(r, first_rows = rows, entry->where);
        if (rows > 0 && rows == first_rows)
            add_column(r, column);
        else if (rows > 0)
            tb_error(r->context.problems, entry->where,
                     "sweep: in a zip, '%s' has %.0f values but the key before it has %.0f", column.key, rows,
                     first_rows);
    }
}

static void read_cases(reader *r, const tb_node *cases) {
    tb_arena *arena = r->context.arena;
    int rows = cases->children.count;
    if (!rows) {
        tb_error(r->context.problems, cases->where, "sweep: there are no cases, which leaves no variants");
        return;
    }
    add_block(r, rows, cases->where);
    tb_names keys = {0};
    TB_EACH_CHILD (one, cases) {
        if (one->kind != TB_MAP) {
            tb_error(r->context.problems, one->where, "sweep: a case is a map of keys, such as {speed: 2}");
            continue;
        }
        TB_EACH_CHILD (entry, one) {
            int known = keys.list.count;
            const tb_node *unswept = NULL;
            tb_sweep_column column = {0};
            if (tb_add_name(arena, &keys, entry->key->text) == known)
                column = column_for(r, entry->key->text, entry->key->where, &unswept);
            if (!column.path)
                continue;
            const tb_node **nodes = tb_arena_take(arena, (size_t)rows, sizeof(tb_node *));
            for (int row = 0; row < rows; row++) {
                const tb_node *given = tb_lookup(cases->children.items[row], column.path);
                nodes[row] = given ? given : unswept;
            }
            set_values(r, &column, nodes, rows);
            add_column(r, column);
        }
    }
}

// A cell is a number, or else text or YAML as in a scene.
static const tb_node *cell_node(reader *r, const tb_table *table, int row, int index, bool label) {
    const char *cell = tb_cell(table, row, index);
    tb_location where = tb_row_location(table, row);
    double number = 0;
    if (!label && tb_cell_number(table, row, index, &number))
        return tb_new_scalar(r->context.arena,
                             tb_format(r->context.arena, "%s", tb_exact_number(number).text), where);
    if (!label && !*cell)
        tb_error(r->context.problems, where, "column '%s' is empty in this row", table->columns[index].name);
    if (label || (*cell != '[' && *cell != '{'))
        return tb_new_scalar(r->context.arena, cell, where);
    tb_source *source = tb_arena_take(r->context.arena, 1, sizeof *source);
    *source = (tb_source){tb_format(r->context.arena, "%s:%d", table->source->path, where.line), cell,
                          strlen(cell), true};
    return tb_read_yaml(r->context.arena, source, r->context.problems);
}

// The path that a header names: as it is, or in another letter case. NULL if it names none.
static const char *header_path(reader *r, const char *name) {
    char *lower = tb_format(r->context.arena, "%s", name);
    for (char *c = lower; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    tb_problems unheard = {0};
    const char *path =
        tb_inspect_path(r->context.arena, r->document, name, TB_NOWHERE, &unheard).valid ? name : NULL;
    const tb_node *parameters = tb_lookup(r->document, "parameters");
    TB_EACH_CHILD (parameter, parameters) {
        if (!path && parameter->key && tb_equal_ignoring_case(parameter->key->text, name))
            path = parameter->key->text;
    }
    if (!path && tb_inspect_path(r->context.arena, r->document, lower, TB_NOWHERE, &unheard).valid)
        path = lower;
    tb_problems_free(&unheard);
    return path && tb_equal(path, "description") ? NULL : path;
}

static void read_table_column(reader *r, const tb_table *table, int index, const char *path) {
    const tb_table_column *header = &table->columns[index];
    double *numbers = tb_arena_take(r->context.arena, (size_t)table->row_count, sizeof *numbers);
    int numeric = 0, empty = 0;
    for (int row = 0; row < table->row_count; row++) {
        numeric += tb_cell_number(table, row, index, &numbers[row]);
        empty += !*tb_cell(table, row, index);
    }
    bool label = !path && numeric + empty < table->row_count && !strchr(header->name, '.');
    if (!*header->name || (!path && empty == table->row_count))
        return; // the row numbers that data frames write, or an unused column
    tb_sweep_column column = {.key = header->name, .where = header->where, .kind = TB_LABELS};
    if (label)
        tb_report(r->context.problems, TB_NOTE, header->where,
                  "column '%s' is not a key of the scene; it is kept as a label", header->name);
    else if (!(column = column_for(r, path ? path : header->name, header->where, NULL)).path)
        return;
    column.numbers = numbers;
    column.dimension = header->unit.dimension;
    if (label || numeric < table->row_count) {
        column.nodes = tb_arena_take(r->context.arena, (size_t)table->row_count, sizeof(tb_node *));
        for (int row = 0; row < table->row_count; row++)
            column.nodes[row] = cell_node(r, table, row, index, label);
        if (!label)
            set_values(r, &column, column.nodes, table->row_count);
    }
    add_column(r, column);
}

static void read_table(reader *r, const tb_node *node) {
    tb_table_spec spec = {.file = node};
    if (node->kind != TB_SCALAR) {
        tb_form form = tb_compile_form(&r->context, &TB_TABLE_SECTION, node, "sweep.table");
        if (form.broken)
            return;
        spec = *(const tb_table_spec *)form.prototype;
    }
    const tb_input *input = tb_read_input(r->context.arena, r->inputs, spec.file->text, spec.file->where,
                                          TB_TABLE_INPUT, r->context.problems);
    tb_table table;
    if (!input || !tb_read_table(r->context.arena, &input->source, &table, r->context.problems))
        return;
    ((tb_node *)spec.file)->text = input->stored_name; // as the results will hold it
    bool started = false;
    for (int i = 0; i < table.column_count; i++) {
        const char *path = header_path(r, table.columns[i].name);
        bool skipped = false;
        TB_EACH_CHILD (name, spec.skip)
            skipped |= tb_path_covers(name->text, path ? path : table.columns[i].name);
        if (!skipped && !started)
            add_block(r, table.row_count, node->where);
        if (!skipped)
            read_table_column(r, &table, i, path);
        started |= !skipped;
    }
}

static void read_sample(reader *r, const tb_node *node) {
    tb_form form = tb_compile_form(&r->context, &TB_SAMPLE_SECTION, node, "sweep.sample");
    const tb_sample_spec *spec = form.prototype;
    if (form.broken || !spec->of)
        return;
    if (!spec->of->children.count || spec->of->children.count > TB_MOST_SAMPLED_KEYS) {
        tb_error(r->context.problems, spec->of->where,
                 "sweep.sample.of: give from one key to the limit of %d", TB_MOST_SAMPLED_KEYS);
        return;
    }
    int errors = r->context.problems->errors;
    add_block(r, tb_sample_rows(spec), node->where);
    if (r->context.problems->errors > errors)
        return;
    uint64_t seed = isnan(spec->seed) ? tb_document_seed(r->document) : (uint64_t)(int64_t)spec->seed;
    for (int i = 0; i < spec->of->children.count; i++) {
        const tb_node *name = spec->of->children.items[i]->key;
        tb_sweep_column column = column_for(r, name->text, name->where, NULL);
        if (column.path && tb_read_sampled_key(r->constants, spec, seed, i, &column))
            add_column(r, column);
    }
}

static void read_block(reader *r, const tb_node *node) {
    tb_form form = tb_compile_form(&r->context, &TB_SWEEP_BLOCK_SECTION, node, "sweep");
    const tb_sweep_block_spec *block = form.prototype;
    if (form.broken)
        return;
    if (node->children.count != 1) {
        tb_error(r->context.problems, node->where,
                 "sweep: a block has exactly one of grid, zip, cases, table, sample and trials");
    } else if (block->grid || block->zip) {
        (block->grid ? read_grid : read_zip)(r, block->grid ? block->grid : block->zip);
    } else if (block->cases || block->table) {
        (block->cases ? read_cases : read_table)(r, block->cases ? block->cases : block->table);
    } else if (block->sample) {
        read_sample(r, block->sample);
    } else if (!isnan(block->trials)) {
        add_block(r, block->trials, node->where);
        add_column(r, (tb_sweep_column){.key = "seed", .where = node->where, .kind = TB_TRIALS});
    } else {
        tb_error(r->context.problems, node->where, "sweep: this block is empty, which leaves no variants");
    }
}

// Numbers the distinct combinations of choices among a block's rows.
static void classify(reader *r, int index) {
    tb_sweep_block *block = &r->sweep.blocks.items[index];
    tb_arena *arena = r->context.arena;
    tb_names seen = {0};
    int *classes = NULL;
    for (long row = 0; row < block->rows && (row == 0 || classes); row++) {
        tb_text choices = {0};
        for (int i = 0; i < r->sweep.columns.count; i++) {
            const tb_sweep_column *column = &r->sweep.columns.items[i];
            if (column->block == index && column->kind == TB_CHOICES)
                tb_appendf(&choices, "%s\n",
                           column->nodes[row] ? tb_node_text(arena, column->nodes[row]) : "\n");
        }
        if (choices.count) {
            classes = classes ? classes : tb_arena_take(arena, (size_t)block->rows, sizeof *classes);
            classes[row] =
                tb_add_name(arena, &seen, tb_arena_text(arena, choices.items, (size_t)choices.count));
        }
        free(choices.items);
    }
    if ((long)r->sweep.templates * seen.list.count > MOST_TEMPLATES) {
        tb_error(r->context.problems, tb_lookup(r->document, "sweep")->where,
                 "sweep: values that are not plain numbers combine in more ways than the limit of %d",
                 MOST_TEMPLATES);
    } else if (classes) {
        *block = (tb_sweep_block){block->rows, block->stride, classes, seen.list.count, r->sweep.templates};
        r->sweep.templates *= seen.list.count;
    }
}

tb_sweep tb_read_sweep(tb_arena *arena, tb_inputs *inputs, tb_node *document, int *variables,
                       tb_problems *problems) {
    tb_constant_scope *constants = tb_make_constant_scope(arena, document, problems);
    reader r = {constants, constants->context, inputs, document, {.variants = 1, .templates = 1}, *variables};
    const tb_node *blocks = tb_lookup(document, "sweep");
    if (blocks && blocks->kind != TB_LIST)
        tb_error(problems, blocks->where,
                 "sweep: expected a map of keys and their values, or a list of blocks");
    TB_EACH_CHILD (block, blocks)
        read_block(&r, block);
    tb_refuse_swept_constants(constants, &r.sweep);
    long stride = 1;
    for (int i = r.sweep.blocks.count - 1; i >= 0; i--) {
        r.sweep.blocks.items[i].stride = stride;
        stride *= r.sweep.blocks.items[i].rows;
        classify(&r, i);
    }
    *variables = r.variables;
    return r.sweep;
}
