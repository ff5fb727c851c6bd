// A gang: the team of a worker whose worlds are large, made of threads that have no piece of their own.
#ifndef TB_ANALYSIS_RUN_GANG_H
#define TB_ANALYSIS_RUN_GANG_H

#include "sim/base/team.h"

// The leader is member 0. It takes any share that its member has not started, so none need turn up.
tb_team *tb_gang_create(int size);

// Called by the leader before each step. Returns the gang, or NULL while that does not pay or is NULL.
tb_team *tb_gang_for_step(tb_team *team);

// Does the shares of member `number`, from 1, until the gang is dismissed.
void tb_gang_serve(tb_team *team, int number);
void tb_gang_dismiss(tb_team *team);

// Once no member serves it.
void tb_gang_free(tb_team *team);

#endif
