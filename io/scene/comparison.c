// Reads `measured`: a recording that each variant is compared with.
#include "io/scene/builder.h"
#include "io/table/table.h"

#include <stdio.h>

typedef struct {
    tb_scene *scene;
    tb_problems *problems;
    tb_comparison *comparison;
    tb_table table;
    tb_ints columns; // of the table, in the order in which rows hold them
} reader;

static int find_column(reader *r, const char *name, tb_location where) {
    int column = tb_find_column(&r->table, name);
    if (column >= 0)
        return column;
    tb_suggestion suggestion = {.typed = name};
    for (int i = 0; i < r->table.column_count; i++)
        tb_consider(&suggestion, r->table.columns[i].name);
    tb_error(r->problems, where, "measured: '%s' has no column '%s'%s", r->table.source->path, name,
             tb_advice(&suggestion));
    return -1;
}

// Returns the column's place in a row.
static int take_column(reader *r, const char *name, tb_dimension dimension, tb_location where) {
    int column = find_column(r, name, where);
    const tb_table_column *header = column < 0 ? NULL : &r->table.columns[column];
    if (header && header->unit.dimension.certainty && dimension.certainty &&
        !tb_same_dimension(header->unit.dimension, dimension))
        tb_error(r->problems, header->where, "column '%s' has the wrong kind of unit; it needs one like %s",
                 name, tb_unit_text(dimension).text);
    TB_ARENA_PUSH(&r->scene->arena, r->columns, column);
    return r->columns.count - 1;
}

static int add_error_metric(reader *r, const char *name, tb_dimension dimension, tb_location where) {
    return tb_add_metric(r->scene,
                         (tb_metric){.name = name,
                                     .dimension = dimension,
                                     .unit = tb_format(&r->scene->arena, "%s", tb_unit_text(dimension).text)},
                         where, r->problems);
}

static void compare_body(reader *r, const tb_node *name, bool has_table) {
    static const char *const POSE[] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
    tb_body_range range = {0};
    const tb_body_group *group = tb_find_bodies(r->scene, name->text, &range);
    tb_suggestion suggestion = {.typed = name->text};
    tb_consider_bodies(&suggestion, r->scene);
    if (!group)
        tb_error(r->problems, name->where, "measured.body: unknown body '%s'%s", name->text,
                 tb_advice(&suggestion));
    else if (range.count != 1 && !group->broken)
        tb_error(r->problems, name->where, "measured.body: '%s' must be exactly one body", name->text);
    bool rotations = !has_table;
    for (int i = 3; has_table && i < TB_COUNT(POSE); i++)
        rotations |= tb_find_column(&r->table, POSE[i]) >= 0;
    for (int i = 0; has_table && i < (rotations ? TB_COUNT(POSE) : 3); i++)
        take_column(r, POSE[i], tb_dimension_of(i < 3 ? "m" : "1"), name->where);
    r->comparison->body = range.first;
    r->comparison->position_variable =
        add_error_metric(r, "position_error", tb_dimension_of("m"), name->where);
    if (rotations)
        r->comparison->rotation_variable =
            add_error_metric(r, "rotation_error", tb_dimension_of("rad"), name->where);
}

static void compare_column(reader *r, const tb_node *entry, bool has_table) {
    tb_arena *arena = &r->scene->arena;
    tb_measure_scope scope = tb_make_measure_scope(r->scene, TB_EACH_STEP);
    tb_metric signal = tb_compile_measure(
        &scope, entry, tb_join_path(arena, "measured.columns", entry->key->text), r->problems);
    tb_compared_column compared = {
        has_table ? take_column(r, entry->key->text, signal.dimension, entry->key->where) : 0, signal.program,
        add_error_metric(r, tb_format(arena, "%s_error", entry->key->text), signal.dimension,
                         entry->key->where)};
    TB_ARENA_PUSH(arena, r->comparison->columns, compared);
}

// Numbers are matched by value, to twelve digits, so that 3 and 3.0 are one trace.
static tb_number_text trace_name(double value) {
    tb_number_text name;
    snprintf(name.text, sizeof name.text, "%.12g", value + 0.0);
    return name;
}

typedef struct {
    int trace, row;
    double time;
} sort_key;

static int compare_keys(const void *first, const void *second) {
    const sort_key *a = first, *b = second;
    return a->trace != b->trace ? a->trace - b->trace
           : a->time != b->time ? (a->time < b->time ? -1 : 1)
                                : a->row - b->row;
}

// An empty cell is a gap in the recording, and becomes NaN.
static double read_cell(reader *r, int row, int place) {
    int column = r->columns.items[place];
    const char *cell = tb_cell(&r->table, row, column);
    double value = NAN;
    bool gap =
        place > 0 && (!*cell || tb_equal_ignoring_case(cell, "nan") || tb_equal_ignoring_case(cell, "NA"));
    if (!gap && !tb_cell_number(&r->table, row, column, &value))
        tb_error(r->problems, tb_row_location(&r->table, row), "column '%s': expected a number, not '%.40s'",
                 r->table.columns[column].name, cell);
    else if (place == 0 && value < 0)
        tb_error(r->problems, tb_row_location(&r->table, row), "column '%s': a time cannot be negative",
                 r->table.columns[column].name);
    return gap ? NAN : value;
}

static int trace_of_row(reader *r, int row, int match_column) {
    tb_names *traces = &r->comparison->traces;
    double value = 0;
    bool number = match_column >= 0 && tb_cell_number(&r->table, row, match_column, &value);
    tb_number_text text = trace_name(value);
    const char *name = match_column < 0 || number ? text.text : tb_cell(&r->table, row, match_column);
    int trace = tb_find_name(traces, name);
    return trace >= 0 ? trace
                      : tb_add_name(&r->scene->arena, traces, tb_format(&r->scene->arena, "%s", name));
}

static void read_rows(reader *r, int match_column) {
    tb_comparison *comparison = r->comparison;
    size_t count = (size_t)r->table.row_count, width = (size_t)(comparison->width = r->columns.count);
    sort_key *keys = tb_allocate(count, sizeof *keys);
    for (int row = 0; row < r->table.row_count; row++) {
        bool same = row > 0 && (match_column < 0 || tb_equal(tb_cell(&r->table, row, match_column),
                                                             tb_cell(&r->table, row - 1, match_column)));
        keys[row] = (sort_key){same ? keys[row - 1].trace : trace_of_row(r, row, match_column), row,
                               tb_max(read_cell(r, row, 0), 0)};
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    double *rows = tb_arena_take(&r->scene->arena, count * width, sizeof *rows);
    int *starts = tb_arena_take(&r->scene->arena, (size_t)comparison->traces.list.count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[keys[i].trace + 1] = (int)i + 1;
        for (size_t place = 0; place < width; place++)
            rows[i * width + place] = place ? read_cell(r, keys[i].row, (int)place) : keys[i].time;
    }
    comparison->rows = rows;
    comparison->trace_starts = starts;
    free(keys);
}

int tb_find_trace(const tb_scene *scene, long variant, const double *variables) {
    const tb_comparison *comparison = scene->measures.comparison;
    if (comparison->match < 0)
        return 0;
    const tb_reported_value *value = &scene->reported.items[comparison->match];
    const tb_node *node = value->variable ? NULL : tb_reported_node(scene, value, variant);
    double number = variables[value->variable];
    if (!value->variable && (!node || !tb_read_number(node->text, &number)))
        return node ? tb_find_name(&comparison->traces, node->text) : -1;
    return tb_find_name(&comparison->traces, trace_name(number).text);
}

static void check_every_variant_matches(reader *r, const tb_node *match) {
    tb_builder builder = tb_make_builder(r->scene, NULL);
    for (long variant = 0; variant < r->scene->sweep.variants; variant++) {
        tb_evaluate_variant(&builder, variant);
        if (tb_find_trace(r->scene, variant, builder.machine.variables) >= 0)
            continue;
        tb_text which = {0};
        tb_describe_variant(&r->scene->sweep, variant, &which);
        tb_error(r->problems, match->where, "measured: no row of '%s' has the '%s' of %s",
                 r->table.source->path, match->text, which.items);
        free(which.items);
        break;
    }
    tb_builder_free(&builder);
}

static void find_match(reader *r, const tb_node *match) {
    tb_suggestion suggestion = {.typed = match->text};
    for (int i = 0; i < r->scene->reported.count; i++) {
        tb_consider(&suggestion, r->scene->reported.items[i].name);
        if (tb_equal(r->scene->reported.items[i].name, match->text))
            r->comparison->match = i;
    }
    if (r->comparison->match < 0)
        tb_error(r->problems, match->where, "measured.match: '%s' is not a parameter or a swept key%s",
                 match->text, tb_advice(&suggestion));
}

void tb_read_comparison(tb_scene *scene, const tb_node *node, tb_problems *problems) {
    int errors = problems->errors;
    tb_form form = tb_compile_form(&(tb_form_context){&scene->arena, problems, NULL}, &TB_MEASURED_SECTION,
                                   node, "measured");
    const tb_measured_spec *spec = form.prototype;
    reader r = {.scene = scene,
                .problems = problems,
                .comparison = tb_arena_take(&scene->arena, 1, sizeof *r.comparison)};
    *r.comparison = (tb_comparison){.match = -1, .body = -1};
    scene->measures.comparison = r.comparison;
    const tb_input *input = spec->file ? tb_read_input(&scene->arena, &scene->inputs, spec->file->text,
                                                       spec->file->where, TB_TABLE_INPUT, problems)
                                       : NULL;
    bool has_table = input && tb_read_table(&scene->arena, &input->source, &r.table, problems);
    if (has_table) {
        ((tb_node *)spec->file)->text = input->stored_name; // as the results will hold it
        take_column(&r, "time", tb_dimension_of("s"), spec->file->where);
    }
    if (spec->body)
        compare_body(&r, spec->body, has_table);
    TB_EACH_CHILD (entry, spec->columns)
        compare_column(&r, entry, has_table);
    if (!spec->body && !spec->columns && !form.broken)
        tb_error(problems, node->where, "measured: give a 'body', or 'columns', to compare");
    if (spec->match)
        find_match(&r, spec->match);
    int match_column = spec->match && has_table ? find_column(&r, spec->match->text, spec->match->where) : -1;
    if (has_table && problems->errors == errors)
        read_rows(&r, match_column);
    if (has_table && spec->match && !problems->errors)
        check_every_variant_matches(&r, spec->match);
}
