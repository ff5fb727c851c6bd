// The reference run: every selected variant once, with nothing recorded. It is folded into a baseline as it
// goes, so its memory does not grow with the sweep.
#ifndef TB_ANALYSIS_VERIFY_REFERENCE_H
#define TB_ANALYSIS_VERIFY_REFERENCE_H

#include "analysis/run/outcome.h"
#include "analysis/verify/verify.h"

// A variant whose result is kept, for other ways of running it to be held to.
typedef struct {
    long place, variant; // the first is in the selection
    uint64_t hash;
    uint64_t answers; // see tb_digest_answers
} tb_witness;

typedef struct {
    const tb_verification *request;
    tb_outcome outcome;
    TB_ARRAY(tb_witness) witnesses; // spread evenly over the selection
    double work_done, work;         // in variants, here and in the repeats
} tb_reference;

// Fills the baseline's rows and trail, whose `fold` and `stride` are set.
void tb_run_reference(tb_reference *reference, tb_baseline *baseline);

// Of a variant's status, metrics and final state.
uint64_t tb_digest_answers(const tb_piece *piece, int member);

// The variants that the reference runs together with the one at `place`. Returns how many.
int tb_reference_group(const tb_verification *request, long place, long *variants);

// No more than there are groups.
int tb_threads_for(const tb_verification *request, long variants, int group_size);

void tb_note_work(tb_reference *reference, double variants);

#endif
