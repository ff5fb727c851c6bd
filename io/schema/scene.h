// The keys of a scene's top level.
#ifndef TB_IO_SCHEMA_SCENE_H
#define TB_IO_SCHEMA_SCENE_H

#include "io/schema/action.h"
#include "io/schema/body.h"
#include "io/schema/field.h"
#include "io/schema/joint.h"
#include "io/schema/measure.h"
#include "io/schema/network.h"
#include "io/schema/probe.h"
#include "io/schema/script.h"
#include "io/schema/sweep.h"
#include "io/schema/tune.h"
#include "io/schema/verify.h"
#include "io/schema/world.h"

typedef struct {
    double duration, seed;
    tb_world_spec world;
    const tb_node *description, *extends, *parameters, *stop_when, *materials, *material_pairs, *bodies;
    const tb_node *worlds, *joints, *probes, *fields, *actions, *scripts, *network;
    const tb_node *sweep, *record, *measured, *metrics, *overall, *expect, *tune, *verify;
} tb_scene_spec;

extern const tb_section TB_SCENE_SECTION;

#endif
