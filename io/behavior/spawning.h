// Room for what is spawned. All variants number their bodies alike, so the copies are made beforehand,
// absent. A body with `repeat` has its own. Any other that is spawned more than once gets a pool of copies,
// and so do its children and its joints. Debris gets a copy, `repeat` and all, for each body that can leave
// it.
#ifndef TB_IO_BEHAVIOR_SPAWNING_H
#define TB_IO_BEHAVIOR_SPAWNING_H

#include "io/behavior/behavior.h"

// Before any entry is compiled: finds the groups that need a pool.
void tb_plan_spawning(tb_compilation *c, const tb_scene_spec *spec);

// The copies that the latest variant needs of the group that heads a pool.
double tb_pool_size(tb_builder *builder, const tb_template *t, int head);

// Whether the body that is being made heads the pool at hand.
static inline bool tb_is_pool_head(const tb_builder *builder, int body) {
    const tb_body_range *range =
        builder->pool ? &builder->scene->groups.items[builder->pool - 1].range : NULL;
    return range && body >= range->first && body < range->first + range->count;
}

#endif
