// Runs one variant in two ways side by side, to find the step and the body at which they part.
#ifndef TB_ANALYSIS_VERIFY_DEPARTURE_H
#define TB_ANALYSIS_VERIFY_DEPARTURE_H

#include "analysis/run/rehearsal.h"

// A variant among its neighbours.
typedef struct {
    tb_staging staging;
    const long *variants;
    int count, member;
} tb_cast;

// Appends what was found, as a sentence.
void tb_find_departure(const tb_layout *layout, const tb_cast casts[2], tb_text *text);

#endif
