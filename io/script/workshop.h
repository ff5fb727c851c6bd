// Does for a running script what loading does for a scene: it compiles an expression, an action or a probe,
// and carries it out at once. So a script has the same keys, checks and messages as a scene.
//
// The scene is shared between threads, so the work is done on a shallow copy of it.
#ifndef TB_IO_SCRIPT_WORKSHOP_H
#define TB_IO_SCRIPT_WORKSHOP_H

#include "io/script/script.h"
#include "sim/observe/probe.h"

typedef struct tb_workshop tb_workshop;

tb_workshop *tb_workshop_create(const tb_script_source *source);
void tb_workshop_free(tb_workshop *workshop);

// Forgets the last job, and returns the arena in which to make the next one's nodes.
tb_arena *tb_begin_job(tb_workshop *workshop);

// Each returns NULL, or a message that lasts until the next job.
const char *tb_read_for_script(tb_workshop *workshop, const tb_actor *self, const char *expression,
                               double *value);
const char *tb_act_for_script(tb_workshop *workshop, const tb_actor *self, tb_node *action, int *spawned);
const char *tb_probe_for_script(tb_workshop *workshop, const tb_actor *self, const tb_node *probe,
                                tb_probe_result *result);

#endif
