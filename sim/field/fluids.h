// Water and air push on lanes. A field describes each member's bath once a step, and in each substep the
// members of many worlds are gathered here until they fill the lanes.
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

// Adds to their loads, and empties the list.
void tw_push_bathers(tb_batch *batch, tw_bathers *bathers) TB_PER_ISA(tw_push_bathers);

TW_INLINE void tw_bathe_members(tb_batch *batch, int world, const tb_behavior *behavior,
                                tw_bathers *bathers) {
    const double *records = batch->worlds[world].model->records.items;
    const tb_field *field = (const tb_field *)(records + behavior->record);
    const tb_member *members = (const tb_member *)(records + field->members);
    if (bathers->count && bathers->fluid != behavior->kind->fluid)
        tw_push_bathers(batch, bathers);
    bathers->fluid = behavior->kind->fluid;
    for (int i = 0; i < field->member_count; i++) {
        int body = world * batch->body_stride + members[i].listed;
        if (batch->links[body].activity != TB_AWAKE)
            continue;
        bathers->bodies[bathers->count] = body;
        bathers->baths[bathers->count] = members[members[i].listed].bath;
        if (++bathers->count == TB_LANES)
            tw_push_bathers(batch, bathers);
    }
}

#endif
