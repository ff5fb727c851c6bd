#include "io/schema/measure.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_impacts_spec
static const tb_key IMPACTS_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether to record impacts.", .fallback = "true"),
    KEY("min_speed", NUMBER, min_speed, "Leaves out slower ones.",
        .unit = "m/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("min_impulse", NUMBER, min_impulse, "Leaves out lighter ones.",
        .unit = "N*s", .fallback = "0", .range = TB_NOT_NEGATIVE),
};
static const tb_section IMPACTS_SECTION = SECTION("impacts", IMPACTS_KEYS, "Which impacts get a row.",
    .switchable = true);
#undef SPEC

#define SPEC tb_record_spec
static const tb_key RECORD_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled,
        "With `false`, only parameters, status, hashes, metrics, events and final states are kept.",
        .fallback = "true"),
    KEY("rate", NUMBER, rate, "Samples a second. By default the sweep's highest `world.rate`.",
        .unit = "Hz", .range = TB_POSITIVE),
    KEY("bodies", OBJECT, bodies, "Whose trajectories. By default all that can move.", .section = &TB_FILTER_SECTION),
    KEY("trajectory", BOOLEAN, trajectory, "Poses and velocities.", .fallback = "true"),
    KEY("energy", BOOLEAN, energy, "The energy ledger and momentum.", .fallback = "true"),
    KEY("impacts", SECTION, impacts, "The table of impacts.", .section = &IMPACTS_SECTION),
    KEY("joints", BOOLEAN, joints, "The joints' state, in scenes that have any.", .fallback = "true"),
    KEY("forces", BOOLEAN, forces, "Adds `contact_force` to the trajectory.", .fallback = "false"),
    KEY("signals", NAMED, signals, "Expressions to sample, by name."),
    KEY("compress", BOOLEAN, compress, "Deflates the samples: slower, and smaller where bodies rest.",
        .fallback = "false"),
};
const tb_section TB_RECORD_SECTION = SECTION("record", RECORD_KEYS,
    "What goes into the results. It never changes the physics, and cannot be swept.", .switchable = true);
#undef SPEC

#define SPEC tb_measured_spec
static const tb_key MEASURED_KEYS[] = {
    KEY("file", TEXT, file, "A table with `time`, and `x y z` and if wanted `qx qy qz qw` for `body`.",
        .needed_by = ~0U),
    KEY("match", TEXT, match, "A parameter or swept key; the column of that name picks each variant's rows."),
    KEY("body", TEXT, body, "Adds the metrics `position_error` and `rotation_error` for this body."),
    KEY("columns", NAMED, columns, "Compares each named column with a signal, and adds the metric `NAME_error`."),
};
const tb_section TB_MEASURED_SECTION = SECTION("measured", MEASURED_KEYS, "A recording to compare with.");
#undef SPEC

#define SPEC tb_metric_spec
static const tb_key METRIC_KEYS[] = {
    KEY("value", TEXT, value, "The expression.", .needed_by = ~0U),
    KEY("repeat", NAMED, repeat, "As for bodies. The counts must be the same in every variant."),
    KEY("if", TEXT, condition, "Where this is false, the copy is left out."),
};
const tb_section TB_METRIC_SECTION = SECTION("metric", METRIC_KEYS, "A metric is an expression, or this map.");
#undef SPEC
