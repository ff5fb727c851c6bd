// The variants of a scene. Every kind of sweep becomes blocks of rows, which multiply, and columns, which
// give one key a value in each row of one block. Nothing here grows with the number of variants.
#ifndef TB_IO_SCENE_SWEEP_H
#define TB_IO_SCENE_SWEEP_H

#include "io/expression/units.h"
#include "io/scene/sampling.h"
#include "io/text/inputs.h"
#include "io/yaml/node.h"

#define TB_MOST_VARIANTS 100000000L

typedef enum {
    TB_NUMBERS, // patched into a variable
    TB_CHOICES, // anything else, which needs a template of its own
    TB_LABELS,  // text that is only passed on to the results
    TB_TRIALS,  // added to the seed
} tb_column_kind;

typedef struct {
    const char *key; // see tb_short_path
    const char *path;
    tb_location where;
    tb_column_kind kind;
    int block;
    int variable; // of numbers
    tb_dimension dimension;
    const char *unit;      // of the key, or NULL
    const tb_node **nodes; // choices and labels, by row; NULL in a row leaves the key as it is
    const double *numbers; // by row; NULL for a range or a sample
    double from, to, step; // of a range; the step is 0 unless it was given
    bool logarithmic;
    const tb_sampled_key *sampled; // NULL outside a `sample` block
} tb_sweep_column;

typedef struct {
    long rows, stride;  // a variant's row is variant / stride % rows
    const int *classes; // rows with the same choices share a class; NULL if the block has no choices
    int class_count, class_stride;
} tb_sweep_block;

typedef struct {
    TB_ARRAY(tb_sweep_block) blocks;
    TB_ARRAY(tb_sweep_column) columns;
    long variants;
    int templates; // combinations of choices
} tb_sweep;

// Reads the document's sweep. Columns of numbers take variables from *variables up. Parts with errors are
// left out, so that the rest of the scene can still be checked.
tb_sweep tb_read_sweep(tb_arena *arena, tb_inputs *inputs, tb_node *document, int *variables,
                       tb_problems *problems);

static inline long tb_row_of(const tb_sweep *sweep, const tb_sweep_column *column, long variant) {
    const tb_sweep_block *block = &sweep->blocks.items[column->block];
    return variant / block->stride % block->rows;
}

// The value in a column of numbers or trials.
double tb_swept_number(const tb_sweep *sweep, const tb_sweep_column *column, long variant);

int tb_template_of(const tb_sweep *sweep, long variant);

// The first variant that has a given template.
long tb_first_variant_of(const tb_sweep *sweep, int template_index);

// Appends "variant 7 (mu = 0.3, speed = 2)".
void tb_describe_variant(const tb_sweep *sweep, long variant, tb_text *text);

#endif
