// Sleep. An island is a set of dynamic bodies joined by contacts and joints; it sleeps and wakes as one.
#ifndef TB_SIM_SOLVE_SLEEP_H
#define TB_SIM_SOLVE_SLEEP_H

#include "sim/batch.h"

// Whether a body is asleep, or has been slow for long enough to be.
bool tb_is_resting(const tb_batch *batch, int body);

// Puts to sleep the bodies of a new batch that their models say start so.
void tb_start_asleep(tb_batch *batch);

// At the end of a step, puts to sleep the islands whose bodies all rest.
void tb_put_to_sleep(tb_batch *batch);

// Wakes a body's island if it sleeps, and starts its wait for sleep afresh.
void tb_wake_body(tb_batch *batch, int body);

// Wakes the islands that an awake body has a contact with, in scratch.stale_worlds, and leaves in that list
// the worlds where any woke. Returns whether there are any.
bool tb_wake_touched(tb_batch *batch);

#endif
