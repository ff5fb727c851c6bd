#include "io/behavior/keyframes.h"

#include "io/table/table.h"

#include <string.h>

enum { TIME, X, QX = X + 3, COLUMNS = QX + 4 };

// Each column's name, the name that `tumble export` gives it, and its unit.
static const char *const NAMES[COLUMNS][3] = {{"time", "t", "s"},        {"x", "position_x", "m"},
                                              {"y", "position_y", "m"},  {"z", "position_z", "m"},
                                              {"qx", "rotation_x", "1"}, {"qy", "rotation_y", "1"},
                                              {"qz", "rotation_z", "1"}, {"qw", "rotation_w", "1"}};

static bool find_columns(const tb_table *table, int columns[COLUMNS], tb_location named,
                         tb_problems *problems) {
    int positions = 0, rotations = 0;
    for (int i = 0; i < COLUMNS; i++) {
        columns[i] = tb_find_column(table, NAMES[i][tb_find_column(table, NAMES[i][0]) < 0]);
        if (columns[i] < 0)
            continue;
        const tb_table_column *header = &table->columns[columns[i]];
        if (header->unit.dimension.certainty &&
            !tb_same_dimension(header->unit.dimension, tb_dimension_of(NAMES[i][2])))
            return tb_error(problems, header->where,
                            "column '%s' has the wrong kind of unit; it needs one like %s", header->name,
                            NAMES[i][2]);
        positions += i >= X && i < QX;
        rotations += i >= QX;
    }
    if (columns[TIME] < 0 || rotations % 4 || !(positions + rotations))
        return tb_error(
            problems, named,
            "'%s' needs a column 'time', with any of 'x', 'y' and 'z', or all of 'qx', 'qy', 'qz' and 'qw'",
            table->source->path);
    return table->row_count > 0 || tb_error(problems, named, "'%s' has no rows", table->source->path);
}

static bool read_row(const tb_table *table, const int columns[COLUMNS], int row, tb_keyframe *key,
                     tb_problems *problems) {
    double v[COLUMNS] = {[COLUMNS - 1] = 1};
    for (int i = 0; i < COLUMNS; i++)
        if (columns[i] >= 0 && !tb_cell_number(table, row, columns[i], &v[i]))
            return tb_error(problems, tb_row_location(table, row), "column '%s': expected a number, not '%s'",
                            table->columns[columns[i]].name, tb_cell(table, row, columns[i]));
    tb_quat rotation = {v[QX], v[QX + 1], v[QX + 2], v[QX + 3]};
    if (!isnormal(tb_quat_dot(rotation, rotation)))
        return tb_error(problems, tb_row_location(table, row),
                        "a quaternion cannot be zero; no rotation is 0, 0, 0, 1");
    *key = (tb_keyframe){v[TIME], {{v[X], v[X + 1], v[X + 2]}, tb_quat_normalize(rotation)}};
    return (key->time >= 0 && (row == 0 || key->time > key[-1].time)) ||
           tb_error(problems, tb_row_location(table, row),
                    "each time must be 0 or more, and later than the one before");
}

static tb_keyframes read_table(tb_arena *arena, const tb_source *source, tb_location named,
                               tb_problems *problems) {
    tb_table table;
    int columns[COLUMNS] = {0};
    if (!tb_read_table(arena, source, &table, problems) || !find_columns(&table, columns, named, problems))
        return (tb_keyframes){0};
    tb_keyframes keys = {tb_arena_take(arena, (size_t)table.row_count, sizeof(tb_keyframe)), table.row_count,
                         table.row_count};
    for (int row = 0; row < table.row_count; row++)
        if (!read_row(&table, columns, row, &keys.items[row], problems))
            return (tb_keyframes){0};
    return keys;
}

tb_keyframes tb_read_keyframes(tb_scene *scene, const tb_node *file, const tb_node *clip, const tb_node *node,
                               tb_problems *problems) {
    const char *dot = strrchr(file->text, '.');
    bool animated = dot && (tb_equal_ignoring_case(dot, ".gltf") || tb_equal_ignoring_case(dot, ".glb"));
    if (!animated && (clip || node)) {
        tb_error(problems, (clip ? clip : node)->where, "only a glTF file has a 'clip' and a 'node'");
        return (tb_keyframes){0};
    }
    const tb_input *input = tb_read_input(&scene->arena, &scene->inputs, file->text, file->where,
                                          animated ? TB_BINARY_INPUT : TB_TABLE_INPUT, problems);
    if (!input)
        return (tb_keyframes){0};
    if (!animated)
        return read_table(&scene->arena, &input->source, file->where, problems);
    return tb_read_animation(
        &(tb_model_request){&scene->arena, &scene->inputs, input, node ? node->text : NULL, file->where},
        clip ? clip->text : NULL, problems);
}
