#include "io/schema/action.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_event_trigger
static const tb_key UPON_KEYS[] = {
    LOOSE_KEY("event", TEXT, "Its kind, such as `overlap_enter`.", .needed_by = ~0U),
    FILTER("body", body, "Either of the event's bodies. By default any."),
    FILTER("other", other, "The other one."),
};
static const tb_section UPON_SECTION = SECTION("upon", UPON_KEYS, "The event that fires an action.");
#undef SPEC

#define PUSHES (FOR(IMPULSE) | FOR(FORCE))
#define PLACES (FOR(TELEPORT) | FOR(SPAWN))
#define STARTS (FOR(SPAWN) | FOR(LAUNCH))
#define ON_BODIES (PUSHES | PLACES | FOR(REMOVE) | FOR(GRAB) | FOR(RELEASE) | FOR(LAUNCH) | FOR(DAMAGE) | FOR(JUMP))
#define ON_JOINTS (FOR(REANCHOR) | FOR(DETACH))
#define SPEC tb_action_spec
static const tb_key ACTION_KEYS[] = {
    AT_LEAST_0("at", action.at, "s", NULL, "It fires at the first step that starts at or after this."),
    ABOVE_0("every", action.every, "s", NULL, "And again, from `at` or from 0."),
    AT_LEAST_0("until", action.until, "s", NULL, "It does not fire later than this."),
    KEY("when", BOOLEAN, action.when, "In place of `at`: each time that this becomes true.", .cued = true),
    KEY("upon", SECTION, action.upon, "Or at each such event.", .section = &UPON_SECTION),
    AT_LEAST_0("delay", action.delay, "s", "0", "From firing to the deed."),
    KEY("once", BOOLEAN, action.once, "It fires the first time only.", .fallback = "false"),
    KEY("enabled", BOOLEAN, action.enabled, "Whether it fires.", .fallback = "true", LIVE(RECORD, tb_action, enabled)),
    KEY("do", CHOICE, action.deed.type, "The deed.", .needed_by = ~0U,
        .choices = WORDS("set", "impulse", "force", "teleport", "spawn", "remove", "save", "reset", "explode", "grab",
                         "release", "launch", "damage", "jump", "reanchor", "detach", "stop")),
    FILTER("body", action.deed.body, "What it is done to. `save` and `reset` take all by default.",
        .only_for = ON_BODIES | FOR(SAVE) | FOR(RESET), .needed_by = ON_BODIES),
    LOOSE_KEY("path", TEXT, "Of a key that can change.", .only_for = FOR(SET), .needed_by = FOR(SET)),
    LOOSE_KEY("value", OTHER, "That key's new value; or an impulse in N s, or a force in N.", .cued = true,
        .only_for = FOR(SET) | PUSHES, .needed_by = FOR(SET)),
    KEY("frame", BODY, action.deed.frame, "In whose frame vectors and points are given. By default the world's.",
        .only_for = PUSHES | PLACES | FOR(LAUNCH) | FOR(EXPLODE) | FOR(DAMAGE)),
    KEY("point", VECTOR, action.deed.point, "Where it acts. By default the centre of mass.", .unit = "m", .cued = true,
        .only_for = PUSHES | FOR(DAMAGE)),
    KEY("torque", VECTOR, action.deed.torque, "In N m s or N m.", .cued = true, .only_for = PUSHES),
    AT_LEAST_0("duration", action.deed.duration, "s", NULL, "By default one step.", .only_for = FOR(FORCE)),
    KEY("position", VECTOR, action.deed.position, "By default it is kept.", .unit = "m", .cued = true,
        .only_for = PLACES),
    KEY("rotation", ROTATION, rotation, "Likewise.", .section = &TB_ROTATION_SECTION, .only_for = PLACES),
    KEY("velocity", VECTOR, action.deed.velocity, "To start with.", .unit = "m/s", .cued = true,
        .only_for = STARTS, .needed_by = FOR(LAUNCH)),
    KEY("angular_velocity", VECTOR, action.deed.spin, "Likewise.", .unit = "rad/s", .cued = true, .only_for = STARTS),
    KEY("max", WHOLE, action.deed.max, "The most copies that it makes. By default one for each firing of `at`, or one.",
        .unit = "1", .range = TB_NOT_NEGATIVE, .only_for = FOR(SPAWN)),
    KEY("center", AIM, action.deed.center, "Of a spherical blast.", .unit = "m", .cued = true, .only_for = FOR(EXPLODE)),
    ABOVE_0("range", action.deed.range, "m", NULL, "To a body's centre of mass. By default endless.",
        .only_for = FOR(EXPLODE)),
    KEY("falloff", CHOICE, action.deed.falloff, "Over the range.", .fallback = "constant",
        .choices = WORDS("constant", "linear"), .only_for = FOR(EXPLODE)),
    KEY("occlusion", BOOLEAN, action.deed.occlusion, "Spares a body whose centre is hidden.", .fallback = "false",
        .only_for = FOR(EXPLODE)),
    KEY("region", REGION, action.deed.region, "Of a directional blast.", .only_for = FOR(EXPLODE)),
    KEY("direction", VECTOR, action.deed.direction, "Of that.", .cued = true, .only_for = FOR(EXPLODE)),
    KEY("strength", NUMBER, action.deed.strength, "The change of velocity.", .unit = "m/s", .cued = true,
        .only_for = FOR(EXPLODE), .needed_by = FOR(EXPLODE)),
    ABOVE_0("critical_mass", action.deed.critical_mass, "kg", NULL, "A body gets `1 - mass / critical_mass` of that.",
        .only_for = FOR(EXPLODE)),
    AT_LEAST_0("angular_scale", action.deed.angular_scale, "1", "0",
        "It acts at the centre of mass for 0, and at the nearest point for 1.", .only_for = FOR(EXPLODE)),
    FILTER("affects", action.deed.affects, "By default every body.", .only_for = FOR(EXPLODE)),
    KEY("by", BODY, action.deed.by, "The hand. A release is by all of them, by default.",
        .only_for = FOR(GRAB) | FOR(RELEASE) | FOR(DAMAGE), .needed_by = FOR(GRAB)),
    KEY("mode", CHOICE, action.deed.pulled, "It follows exactly and collides with nothing, or is pulled.",
        .fallback = "direct", .choices = WORDS("direct", "physics"), .only_for = FOR(GRAB)),
    KEY("throw", BOOLEAN, action.deed.thrown, "It takes the hand's velocity and spin.", .fallback = "true",
        .only_for = FOR(RELEASE)),
    KEY("simulate", BOOLEAN, action.deed.simulate, "With `false` it stays where it is.", .fallback = "true",
        .only_for = FOR(RELEASE)),
    AT_LEAST_0("amount", action.deed.amount, "1", NULL, "Of health.", .cued = true,
        .only_for = FOR(DAMAGE), .needed_by = FOR(DAMAGE)),
    KEY("joint", JOINTS, action.deed.joints, "Or all the copies of one.", .only_for = ON_JOINTS, .needed_by = ON_JOINTS),
};
const tb_section TB_ACTION_SECTION = SECTION("action", ACTION_KEYS, "An item of `actions`.");
#undef SPEC
