// Prints the state of a variant at one step, for people or as one line of JSON.
#ifndef TB_CLI_SNAPSHOT_H
#define TB_CLI_SNAPSHOT_H

#include "analysis/playback.h"

void tb_print_snapshot(const tb_playback *playback, long variant, bool json);

#endif
