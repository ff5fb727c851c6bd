// What every command that reads a scene shares: its options, and the scene that they describe.
#ifndef TB_CLI_SETUP_H
#define TB_CLI_SETUP_H

#include "analysis/run/selection.h"
#include "cli/command.h"
#include "cli/shard.h"
#include "io/results/layout.h"
#include "sim/engine.h"

extern const tb_option TB_SCENE_OPTIONS[];

typedef struct {
    tb_scene_request request;
    tb_scene *scene;
    tb_selection selection;
    tb_layout layout;
    const tb_engine *engine;
    int threads;
    bool quiet, force, fail_fast;
    tb_shard shard; // the selection is already narrowed to it
} tb_setup;

// The engine that --simd names. NULL after an error.
const tb_engine *tb_choose_engine(const tb_arguments *arguments, tb_problems *problems);

// Returns false after an error. Either way, tb_setup_free must follow.
bool tb_set_up(tb_setup *setup, const char *path, tb_arguments *arguments, tb_problems *problems);

// The same, but a shard may be left with no variants, as when a job array is larger than its sweep.
bool tb_set_up_shard(tb_setup *setup, const char *path, tb_arguments *arguments, tb_problems *problems);

void tb_setup_free(tb_setup *setup);

#endif
