// The pairs of a world that are worth testing.
//
// Each shape has a loose box around its bounds, and the candidates are the pairs whose loose boxes overlap,
// unless both are fixed. Only a shape that escapes from its box takes a new one and looks for neighbours.
// Every pass checks each box against the bounds, so the candidates are not state, and change no result.
#ifndef TB_SIM_COLLIDE_CANDIDATES_H
#define TB_SIM_COLLIDE_CANDIDATES_H

#include "sim/batch.h"

// See tb_candidates.flags.
enum { TB_ESCAPED = 1, TB_STANDS_FIXED = 2 };

// Gives new boxes to the world's shapes that need them, and lists those in scratch.collide.escaped. If there
// are any, it fills scratch.collide.tree.
tb_candidates *tb_renew_loose_boxes(tb_batch *batch, int world);

// Replaces the candidates of the escaped shapes with `found`, which are in no order and are used up.
void tb_replace_candidates(tb_batch *batch, tb_candidates *candidates, tb_pair_keys *found);

// Sets `kept` to those of `count` pairs whose bounds overlap.
void tb_keep_overlapping(const tb_bounds *bounds, const tb_pair_key *keys, int count, tb_pair_keys *kept);

#endif
