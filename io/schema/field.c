#include "io/schema/field.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_forced_orbit
static const tb_key FORCED_KEYS[] = {
    ENABLED("false"),
    AT_LEAST_0("strength", strength, "1/s", "1", "How fast it steers."),
    ABOVE_0("radius", radius, "m", NULL, "Of the circle. By default each body's distance when it first comes in."),
    KEY("where_placed", BOOLEAN, where_placed, "A body that starts in the field keeps its distance.",
        .fallback = "false", .settled = true),
    KEY("where_dropped", BOOLEAN, where_dropped, "So does one that is released in it.", .fallback = "false"),
};
static const tb_section FORCED_SECTION = SECTION("forced orbit", FORCED_KEYS,
    "Steers bodies onto a circle, and gives those that start at rest their orbital speed.",
    .switchable = true, .is_record = true);
#undef SPEC

#define SPEC tb_waves
static const tb_key WAVE_KEYS[] = {
    ENABLED("false"),
    AT_LEAST_0("height", height, "m", "0.5", "From crest to trough."),
    ABOVE_0("length", length, "m", "10", "From crest to crest."),
    KEY("speed", NUMBER, speed, "Of the crests. By default that of deep water.", .unit = "m/s"),
    KEY("direction", VECTOR, direction, "In which they travel.", .fallback = "1 0 0"),
};
static const tb_section WAVE_SECTION = SECTION("waves", WAVE_KEYS, "A train of sine waves.",
    .switchable = true, .is_record = true);
#undef SPEC

#define FLOWS (FOR(VELOCITY_FIELD) | FOR(SPEED_FIELD) | FOR(DIRECTION_FIELD))
#define SPEC tb_field
static const tb_key FIELD_KEYS[] = {
    KEY("type", CHOICE, type, "What it does.", .needed_by = ~0U, .settled = true,
        .choices = WORDS("velocity", "speed", "direction", "gravity", "orbit", "buoyancy", "drag", "align",
                         "containment")),
    ENABLED("true"),
    KEY("region", REGION, region, "It acts on bodies that overlap these or their children. By default everywhere.",
        .needed_by = FOR(CONTAINMENT_FIELD), .settled = true),
    FILTER("affects", affects, "The bodies that it acts on. By default all."),
    KEY("frame", BODY, frame, "In whose frame its vectors are given. By default the world's."),
    KEY("quantity", CHOICE, angular, "Whether it acts on velocity or on spin.", .fallback = "linear",
        .choices = WORDS("linear", "angular"), .only_for = FLOWS),
    KEY("approach", CHOICE, approach, "How it gets there.", .fallback = "constant",
        .choices = WORDS("instant", "constant", "smooth"), .only_for = FLOWS),
    AT_LEAST_0("max_acceleration", max_acceleration, NULL, "10", "In m/s^2 or rad/s^2, unless instant.",
        .only_for = FLOWS),
    ABOVE_0("time_constant", time_constant, "s", "1", "Of a smooth approach.", .only_for = FLOWS),
    KEY("target", VECTOR, target, "The velocity or spin, or its direction.", .cued = true,
        .only_for = FLOWS & ~FOR(SPEED_FIELD), .needed_by = FOR(VELOCITY_FIELD)),
    AT_LEAST_0("min", min, NULL, "0", "The least speed or spin.", .only_for = FOR(SPEED_FIELD)),
    AT_LEAST_0("max", max, NULL, NULL, "The most.", .only_for = FOR(SPEED_FIELD)),
    KEY("toward", AIM, toward, "A direction or a body; for `align`, also `velocity`, and by default up.",
        .cued = true, .only_for = FOR(DIRECTION_FIELD) | FOR(ALIGN_FIELD)),
    KEY("scale", NUMBER, scale, "Multiplies gravity. Of overlapping fields the last counts.", .unit = "1",
        .choices = WORDS("moon", "mars", "earth", "jupiter", "space", "upside_down"),
        .values = (const double[]){0.165, 0.379, 1, 2.53, 0, -1},
        .only_for = FOR(GRAVITY_FIELD), .needed_by = FOR(GRAVITY_FIELD)),
    KEY("center", AIM, center, "By default the region's first body, or the origin.", .unit = "m",
        .only_for = FOR(ORBIT_FIELD)),
    KEY("gravity", NUMBER, gravity, "The acceleration at 1 m.", .only_for = FOR(ORBIT_FIELD),
        .needed_by = FOR(ORBIT_FIELD)),
    KEY("world_gravity", BOOLEAN, world_gravity, "Whether that still acts.", .fallback = "true",
        .only_for = FOR(ORBIT_FIELD)),
    KEY("forced", SECTION, forced, "Keeps orbits round.", .section = &FORCED_SECTION, .only_for = FOR(ORBIT_FIELD)),
    AT_LEAST_0("density", density, "kg/m^3", NULL, "By default 998 for water and 1.2 for air.",
        .only_for = FOR(BUOYANCY_FIELD) | FOR(DRAG_FIELD)),
    AT_LEAST_0("drag", drag, "1", "1", "Across each wet face.", .only_for = FOR(BUOYANCY_FIELD)),
    AT_LEAST_0("skin_friction", skin_friction, "1", "0.01", "Along it.", .only_for = FOR(BUOYANCY_FIELD)),
    KEY("surface", CHOICE, moving_surface, "Whether it follows the region's top face.", .fallback = "static",
        .choices = WORDS("static", "moving"), .only_for = FOR(BUOYANCY_FIELD)),
    KEY("waves", SECTION, waves, "On the surface.", .section = &WAVE_SECTION, .only_for = FOR(BUOYANCY_FIELD)),
    AT_LEAST_0("coefficient", coefficient, "1", "0.5", "On the mean cross-section.", .only_for = FOR(DRAG_FIELD)),
    KEY("wind", VECTOR, wind, "The air's velocity.", .unit = "m/s", .fallback = "0 0 0", .cued = true,
        .only_for = FOR(DRAG_FIELD)),
    KEY("axis", VECTOR, axis, "The body's own, which is turned.", .fallback = "0 1 0", .only_for = FOR(ALIGN_FIELD)),
    ABOVE_0("strength", strength, "1/s^2", "10", "Angular acceleration for each radian.", .most = 1000,
        .only_for = FOR(ALIGN_FIELD)),
    AT_LEAST_0("damping", damping, "1", "1", "Below 1 it overshoots.", .most = 5, .only_for = FOR(ALIGN_FIELD)),
    AT_LEAST_0("max_deviation", max_deviation, "m", "0", "How far out a centre of mass may get.",
        .only_for = FOR(CONTAINMENT_FIELD)),
};
const tb_section TB_FIELD_SECTION = SECTION("field", FIELD_KEYS, "An entry of `fields`.", .is_record = true);
#undef SPEC
