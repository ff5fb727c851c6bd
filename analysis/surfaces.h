// The effective friction and restitution of each pair of materials that can meet, across a sweep.
#ifndef TB_ANALYSIS_SURFACES_H
#define TB_ANALYSIS_SURFACES_H

#include "analysis/run/selection.h"
#include "analysis/statistics.h"
#include "io/scene/scene.h"

typedef struct {
    const char *name; // such as "rubber + default (static)"
    tb_moments friction, restitution;
} tb_surface_range;

typedef struct {
    TB_ARRAY(tb_surface_range) pairs;
    long variants_seen; // a long sweep is sampled
    tb_names names;
    tb_arena arena;
} tb_surfaces;

// Release the result with tb_arena_free.
tb_surfaces tb_list_surfaces(const tb_scene *scene, const tb_selection *selection);

#endif
