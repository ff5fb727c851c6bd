// The values that tell variants apart in the results: every parameter, and every swept key.
#ifndef TB_IO_SCENE_REPORTED_H
#define TB_IO_SCENE_REPORTED_H

#include "io/scene/sweep.h"
#include "io/scene/template.h"

enum { TB_AS_TEXT = -1 };

typedef struct {
    const char *name, *unit;
    int variable;                  // that holds it, if it is one number in every variant
    int parameter;                 // its number among the parameters, or -1
    const tb_sweep_column *column; // NULL if it is not swept
    int length;                    // of a vector; 0 for a number; or TB_AS_TEXT
} tb_reported_value;

void tb_list_reported_values(tb_scene *scene);

// The node that gives a value without a variable in some variant. NULL for none.
const tb_node *tb_reported_node(const tb_scene *scene, const tb_reported_value *value, long variant);

// Sets the number, or the vector's numbers. The machine holds the variant's variables.
void tb_reported_numbers(const tb_scene *scene, const tb_reported_value *value, long variant,
                         tb_machine *machine, double *numbers);

#endif
