#include "io/schema/probe.h"

#include "io/schema/rows.h"

// clang-format off

#define LINES (FOR(RAY) | FOR(CAST))
#define SHAPED (FOR(CAST) | FOR(OVERLAP_PROBE))
#define SPEC tb_probe_spec
static const tb_key PROBE_KEYS[] = {
    KEY("type", CHOICE, type, "What it asks.", .needed_by = ~0U, .choices = WORDS("ray", "cast", "overlap", "arc")),
    KEY("frame", TEXT, frame, "A body in whose frame it is given. By default the world."),
    KEY("hits", OBJECT, hits, "What it can meet. By default everything.", .section = &TB_FILTER_SECTION),
    KEY("from", VECTOR, from, "Where it starts.", .unit = "m", .fallback = "0 0 0", .only_for = LINES | FOR(ARC)),
    KEY("to", VECTOR, to, "Where it ends.", .unit = "m", .only_for = LINES, .needed_by = LINES),
    KEY("shape", OBJECT, shape, "One convex shape.", .section = &TB_SHAPE_SECTION,
        .only_for = SHAPED, .needed_by = SHAPED),
    KEY("position", VECTOR, position, "Of the shape.", .unit = "m", .fallback = "0 0 0",
        .only_for = FOR(OVERLAP_PROBE)),
    KEY("body", TEXT, body, "Whose free flight to follow, in place of `from` and `velocity`.", .only_for = FOR(ARC)),
    KEY("velocity", VECTOR, velocity, "At its start.", .unit = "m/s", .fallback = "0 0 0", .only_for = FOR(ARC)),
    KEY("gravity", VECTOR, gravity, "By default the body's, or the world's.", .unit = "m/s^2", .only_for = FOR(ARC)),
    KEY("points", WHOLE, points, "Joined by straight lines.", .unit = "1", .fallback = "100",
        .range = TB_POSITIVE, .most = 100000, .only_for = FOR(ARC)),
    KEY("time_step", NUMBER, time_step, "Between them.", .unit = "s", .fallback = "0.05",
        .range = TB_POSITIVE, .only_for = FOR(ARC)),
};
const tb_section TB_PROBE_SECTION = SECTION("probe", PROBE_KEYS, "An entry of `probes`.");
#undef SPEC
