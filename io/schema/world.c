#include "io/schema/world.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_combine_spec
static const char *const RULES[] = {"product", "min", "max", "average", "geometric_mean", NULL};
static const tb_key COMBINE_KEYS[] = {
    KEY("friction", CHOICE, friction, "The rule for friction.", .fallback = "product", .choices = RULES,
        LIVE(WORLD, tb_settings, friction_rule)),
    KEY("restitution", CHOICE, restitution, "The rule for restitution.", .fallback = "product", .choices = RULES,
        LIVE(WORLD, tb_settings, restitution_rule)),
};
static const tb_section COMBINE_SECTION = SECTION("combine", COMBINE_KEYS, "How two materials make a pair's values.");
#undef SPEC

#define SPEC tb_surface
static const tb_key CONTACT_KEYS[] = {
    KEY("friction", NUMBER, friction, "Every pair's friction.", .unit = "1", .range = TB_NOT_NEGATIVE,
        LIVE(WORLD, tb_settings, contact.friction)),
    KEY("restitution", NUMBER, restitution, "Every pair's restitution.", .unit = "1", .range = TB_FRACTION,
        LIVE(WORLD, tb_settings, contact.restitution)),
};
static const tb_section CONTACT_SECTION = SECTION("contact", CONTACT_KEYS,
    "Effective values in place of combining. Use these to sweep \"the friction\".");
#undef SPEC

#define SPEC tb_sleep_spec
static const tb_key SLEEP_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether resting islands sleep.", .fallback = "true",
        LIVE(WORLD, tb_settings, sleep.enabled)),
    KEY("speed", NUMBER, speed, "A body rests while its fastest point is slower than this.",
        .unit = "m/s", .fallback = "0.01", .range = TB_NOT_NEGATIVE, LIVE(WORLD, tb_settings, sleep.speed)),
    KEY("time", NUMBER, time, "For how long it must be.", .unit = "s", .fallback = "0.5", .range = TB_NOT_NEGATIVE,
        LIVE(WORLD, tb_settings, sleep.time)),
};
static const tb_section SLEEP_SECTION = SECTION("sleep", SLEEP_KEYS,
    "Bodies that touch sleep together, and wake when an awake one comes near. `at_rest` uses the same test.",
    .switchable = true);
#undef SPEC

#define SPEC tb_world_spec
static const tb_key WORLD_KEYS[] = {
    KEY("gravity", VECTOR, gravity, "Also sets which way is up.", .unit = "m/s^2", .fallback = "0 -9.81 0",
        LIVE(WORLD, tb_settings, gravity)),
    KEY("rate", NUMBER, rate, "Steps a second.", .unit = "Hz", .fallback = "60", .range = TB_POSITIVE),
    KEY("substeps", WHOLE, substeps, "Solver substeps in each step.",
        .unit = "1", .fallback = "4", .range = TB_POSITIVE, .most = 100000),
    KEY("material", OBJECT, material, "For shapes that name none.", .section = &TB_MATERIAL_SECTION),
    KEY("combine", SECTION, combine, "How materials combine.", .section = &COMBINE_SECTION),
    KEY("contact", SECTION, contact, "One friction and restitution for all pairs.", .section = &CONTACT_SECTION),
    KEY("restitution_threshold", NUMBER, restitution_threshold, "Slower collisions do not bounce.",
        .unit = "m/s", .fallback = "0.2", .range = TB_NOT_NEGATIVE, LIVE(WORLD, tb_settings, restitution_threshold)),
    KEY("impact_threshold", NUMBER, impact_threshold, "Slower collisions are not impacts.",
        .unit = "m/s", .fallback = "0.1", .range = TB_NOT_NEGATIVE, LIVE(WORLD, tb_settings, impact_threshold)),
    KEY("sleep", SECTION, sleep, "When bodies count as resting.", .section = &SLEEP_SECTION),
    KEY("speed_limit", NUMBER, speed_limit, "For bodies that set none; 0 is off.",
        .unit = "m/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("relative_speed_limit", NUMBER, relative_speed_limit, "The same, in a body's least widths a step.",
        .unit = "1", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("max_spin", NUMBER, max_spin, "For bodies that set none; 0 is off.",
        .unit = "rad/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("slow_time", NUMBER, slow_time, "Each step advances physics by `1 / (rate * slow_time)`.",
        .unit = "1", .fallback = "1", .range = TB_POSITIVE, LIVE(WORLD, tb_settings, slow_time)),
    KEY("slow_step", WHOLE, slow_step, "Physics runs on the first step of every so many.",
        .unit = "1", .fallback = "1", .range = TB_POSITIVE, .most = 1e9),
    KEY("no_collision", LIST, no_collision, "Pairs of layers, such as `[[debris, player]]`.",
        LIVE_AS(LAYER_PAIRS, WORLD, tb_settings, blocked)),
    KEY("collides", OTHER, collides, "`false`, or a filter, for bodies that set none."),
    KEY("planar", BOOLEAN, planar, "Locks `z`, `rx` and `ry` on all bodies.", .fallback = "false"),
    KEY("order", NUMBER, order, "In `worlds`: when it is stepped. Worlds do not act on each other, so any will do.",
        .unit = "1", .fallback = "0"),
};
const tb_section TB_WORLD_SECTION = SECTION("world", WORLD_KEYS, 
    "The root `world`, or an entry of `worlds`. Those share the root's `rate`, `substeps` and `slow_step`.");
#undef SPEC
