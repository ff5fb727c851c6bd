// What a variant's number means.
#include "io/scene/sweep.h"

#include "sim/base/elementary.h"
#include "sim/base/vector.h"

// The short decimal that rounding alone has kept `value` from being, so that a range from 0.1 holds 0.3
// and not 0.30000000000000004. `size` is the largest number that went into it.
static double tidied(double value, double size) {
    double scale = 1;
    for (int digits = 0; digits < 22 && size * scale < 1e11; digits++)
        scale *= 10;
    double rounded = round(value * scale) / scale;
    return (fabs(rounded - value) <= 4e-15 * size ? rounded : value) + 0.0;
}

double tb_swept_number(const tb_sweep *sweep, const tb_sweep_column *column, long variant) {
    long row = tb_row_of(sweep, column, variant), last = sweep->blocks.items[column->block].rows - 1;
    if (column->kind == TB_TRIALS)
        return (double)row;
    if (column->numbers)
        return column->numbers[row];
    if (column->sampled)
        return tb_sampled_value(column->sampled, row);
    if (row == 0 || (row == last && column->step == 0))
        return row ? column->to : column->from;
    double share = (double)row / (double)last, size = tb_max(fabs(column->from), fabs(column->to));
    if (!column->logarithmic)
        return tidied(column->from + (column->step != 0 ? column->step * (double)row
                                                        : (column->to - column->from) * share),
                      size);
    double value = column->from * tb_exp(share * tb_log(column->to / column->from));
    return tidied(value, fabs(value));
}

int tb_template_of(const tb_sweep *sweep, long variant) {
    int index = 0;
    for (int i = 0; sweep->templates > 1 && i < sweep->blocks.count; i++) {
        const tb_sweep_block *block = &sweep->blocks.items[i];
        if (block->classes)
            index += block->classes[variant / block->stride % block->rows] * block->class_stride;
    }
    return index;
}

long tb_first_variant_of(const tb_sweep *sweep, int template_index) {
    long variant = 0;
    for (int i = 0; i < sweep->blocks.count; i++) {
        const tb_sweep_block *block = &sweep->blocks.items[i];
        int wanted = block->classes ? template_index / block->class_stride % block->class_count : 0;
        long row = wanted; // classes are numbered as they first appear
        while (block->classes && block->classes[row] != wanted)
            row++;
        variant += row * block->stride;
    }
    return variant;
}

void tb_describe_variant(const tb_sweep *sweep, long variant, tb_text *text) {
    enum { MOST_SHOWN = 6 };
    tb_arena arena = {0};
    tb_appendf(text, "variant %ld", variant);
    for (int i = 0; i < sweep->columns.count && i < MOST_SHOWN; i++) {
        const tb_sweep_column *column = &sweep->columns.items[i];
        tb_appendf(text, "%s%s = ", i ? ", " : " (", column->kind == TB_TRIALS ? "trial" : column->key);
        const tb_node *node = column->nodes ? column->nodes[tb_row_of(sweep, column, variant)] : NULL;
        if (column->kind == TB_NUMBERS || column->kind == TB_TRIALS)
            tb_appendf(text, "%.7g", tb_swept_number(sweep, column, variant));
        else
            tb_appendf(text, "%.60s", node ? tb_node_text(&arena, node) : "unset");
    }
    if (sweep->columns.count)
        tb_appendf(text, "%s)", sweep->columns.count > MOST_SHOWN ? ", ..." : "");
    tb_arena_free(&arena);
}
