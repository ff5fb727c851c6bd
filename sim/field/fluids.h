// Water and air push on lanes. A field describes each member's bath once a step, and the members of many
// worlds are gathered until they fill the lanes.
#ifndef TB_SIM_FIELD_FLUIDS_H
#define TB_SIM_FIELD_FLUIDS_H

#include "sim/field/field.h"
#include "sim/wide_body.h"

// No body is here twice.
typedef struct {
    tb_fluid fluid;
    int count;
    int bodies[TB_LANES]; // in the batch
    tb_bath baths[TB_LANES];
} tw_bathers;

// Adds to their loads.
void tw_push_bathers(tb_batch *batch, const tw_bathers *bathers) TB_PER_ISA(tw_push_bathers);

#endif
