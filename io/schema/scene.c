#include "io/schema/scene.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_scene_spec
static const tb_key SCENE_KEYS[] = {
    KEY("description", TEXT, description, "What the scene is.", .fixed = true),
    KEY("extends", TEXT, extends,
        "A scene that this one is merged over. `null` removes an entry; lists and `sweep` are replaced whole.",
        .fixed = true),
    KEY("parameters", NAMED, parameters, "Named values for expressions, sweeps and `--set`."),
    KEY("duration", NUMBER, duration, "A run takes `round(duration * rate)` steps.",
        .unit = "s", .fallback = "5", .range = TB_POSITIVE),
    KEY("stop_when", TEXT, stop_when, "A condition on signals that ends a variant sooner.", .fixed = true),
    KEY("seed", WHOLE, seed, "For random values.", .unit = "1", .fallback = "0"),
    KEY("world", SECTION, world, "Gravity, the step and contact rules.", .section = &TB_WORLD_SECTION),
    KEY("worlds", NAMED, worlds, "More worlds, whose bodies touch only each other.", .section = &TB_WORLD_SECTION),
    KEY("materials", NAMED, materials, "By name.", .section = &TB_MATERIAL_SECTION),
    KEY("material_pairs", LIST, material_pairs, "Values for given pairs.", .section = &TB_MATERIAL_PAIR_SECTION),
    KEY("bodies", NAMED, bodies, "By name.", .section = &TB_BODY_SECTION),
    KEY("joints", NAMED, joints, "By name.", .section = &TB_JOINT_SECTION),
    KEY("probes", NAMED, probes, "By name.", .section = &TB_PROBE_SECTION),
    KEY("fields", NAMED, fields, "By name. They act in this order.", .section = &TB_FIELD_SECTION),
    KEY("actions", LIST, actions, "They run in this order, at the start of a step.", .section = &TB_ACTION_SECTION),
    KEY("scripts", LIST, scripts, "They run in this order, after the actions.", .section = &TB_SCRIPT_SECTION),
    KEY("network", OBJECT, network, "Simulated replication.", .section = &TB_NETWORK_SECTION),
    KEY("sweep", OTHER, sweep, "The variants.", .section = &TB_SWEEP_BLOCK_SECTION, .fixed = true),
    KEY("record", OBJECT, record, "What to store.", .section = &TB_RECORD_SECTION, .fixed = true),
    KEY("measured", OBJECT, measured, "A recording to compare with.", .section = &TB_MEASURED_SECTION, .fixed = true),
    KEY("metrics", NAMED, metrics, "One number for each variant, by name.",
        .section = &TB_METRIC_SECTION, .fixed = true),
    KEY("overall", NAMED, overall, "Figures across the variants, by name.", .fixed = true),
    KEY("expect", OTHER, expect, "Conditions that must hold.", .fixed = true),
    KEY("verify", OBJECT, verify, "How a baseline is compared.", .section = &TB_VERIFY_SECTION, .fixed = true),
    KEY("tune", OBJECT, tune, "A search for the best values.", .section = &TB_TUNE_SECTION, .fixed = true),
};
const tb_section TB_SCENE_SECTION = SECTION("scene", SCENE_KEYS,
    "The top level. Keys that begin with `x-` are ignored, and can hold anchors.");
#undef SPEC
