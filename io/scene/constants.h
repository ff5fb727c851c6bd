// The scope of the numbers that hold for a whole sweep: its own ranges and counts, the bounds of a search,
// and tolerances. They may use any parameter that is one fixed number.
#ifndef TB_IO_SCENE_CONSTANTS_H
#define TB_IO_SCENE_CONSTANTS_H

#include "io/scene/form.h"
#include "io/scene/sweep.h"

typedef struct {
    tb_location where; // of its first use
    double value;      // NaN if it is not a fixed number, and while it is being worked out
    tb_dimension dimension;
} tb_constant;

typedef struct {
    tb_form_scope scope;
    tb_form_context context; // in which to compile
    const tb_node *document;
    tb_names names; // that have been used
    TB_ARRAY(tb_constant) values;
    int depth;
} tb_constant_scope;

// The arena owns the result.
tb_constant_scope *tb_make_constant_scope(tb_arena *arena, const tb_node *document, tb_problems *problems);

// Evaluates a scalar. It reports nothing.
bool tb_evaluate_constant(tb_constant_scope *constants, const tb_node *node, double *value,
                          tb_dimension *dimension);

// Reads `[first, second]`, two numbers in one kind of unit, and widens *dimension by them. Returns false
// after an error, in which `form` shows what is expected.
bool tb_read_pair(tb_constant_scope *constants, const tb_node *node, const char *path, const char *form,
                  double pair[2], tb_dimension *dimension);

// Reports each parameter that was used, and that the sweep turns out to change.
void tb_refuse_swept_constants(const tb_constant_scope *constants, const tb_sweep *sweep);

// The seed that a document states, for draws that are made before it has variants.
uint64_t tb_document_seed(const tb_node *document);

#endif
