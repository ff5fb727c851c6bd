// One variant that can be moved to any step, forward or back. It keeps a bounded number of checkpoints,
// which it thins out as the run grows, and goes back by stepping on from the nearest.
#ifndef TB_ANALYSIS_PLAYBACK_H
#define TB_ANALYSIS_PLAYBACK_H

#include "analysis/run/rehearsal.h"

typedef struct {
    tb_layout layout;
    tb_rehearsal *rehearsal;
    const tb_batch *batch; // its world 0 is the variant
    TB_ARRAY(struct tb_bookmark) bookmarks;
    long spacing; // steps between them
    long end;     // the last step, or -1 until it has been reached
    uint64_t final_hash;
} tb_playback;

// It starts at step 0, and keeps the ledger and the impacts.
tb_playback *tb_playback_create(const tb_scene *scene, long variant, const tb_engine *engine);
void tb_playback_free(tb_playback *playback);

// Returns false if the variant ends sooner, and is then at its end.
bool tb_seek(tb_playback *playback, long step);

// Those of the latest step.
const tb_event_row *tb_latest_events(const tb_playback *playback, int *count);

#endif
