#include "io/schema/trait.h"

#include "io/schema/rows.h"

// clang-format off

#define TRAIT(title, rows, help) SECTION(title, rows, help, .switchable = true, .is_record = true)

#define SPEC tb_sticky
static const tb_key STICKY_KEYS[] = {
    ENABLED("true"),
    FILTER("to", to, "What it sticks to. By default anything."),
    AT_LEAST_0("after", after, "s", "0", "Of unbroken contact."),
    FILTER("no_collision", no_collision, "What it passes through once it is stuck.", .fallback = "false"),
};
const tb_section TB_STICKY_SECTION = TRAIT("sticky", STICKY_KEYS, "Makes a fixed joint with what it touches.");
#undef SPEC

#define SPEC tb_magnet
static const tb_key MAGNET_KEYS[] = {
    ENABLED("true"),
    AT_LEAST_0("strength", strength, "m/s^2", "0", "The pair's acceleration when they touch."),
    ABOVE_0("range", range, "m", "1", "Between surfaces."),
    KEY("falloff", CHOICE, falloff, "With distance.", .fallback = "constant",
        .choices = WORDS("constant", "linear", "inverse", "inverse_square")),
    KEY("pole", CHOICE, pole, "Like poles repel. `magnetic` is drawn to both.", .fallback = "north",
        .choices = WORDS("north", "south", "magnetic")),
    KEY("hold", BOOLEAN, hold, "At twice gravity or more, a body that touches a static partner has no weight.",
        .fallback = "false"),
};
const tb_section TB_MAGNET_SECTION = TRAIT("magnet", MAGNET_KEYS, "Acts between bodies that both have it.");
#undef SPEC

#define SPEC tb_bounce
static const tb_key BOUNCE_KEYS[] = {
    ENABLED("true"),
    KEY("mode", CHOICE, mode, "How a body leaves.", .fallback = "perfect",
        .choices = WORDS("perfect", "speed", "normal_speed", "toward")),
    AT_LEAST_0("min", min, "m/s", "0", "The least speed that it leaves at."),
    AT_LEAST_0("max", max, "m/s", NULL, "The most."),
    AT_LEAST_0("friction", friction, "1", "0", "For `speed` and `normal_speed`: the share lost along the surface."),
    KEY("target", AIM, target, "For `toward`.", .unit = "m"),
};
const tb_section TB_BOUNCE_SECTION = TRAIT("bounce", BOUNCE_KEYS, "Sets the velocity of whatever hits it.");
#undef SPEC

#define SPEC tb_stabilize
static const tb_key STABILIZE_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether it acts.", .fallback = "true", .settled = true),
    ABOVE_0("factor", factor, "1", "1", "Multiplies inertia.", .settled = true),
    AT_LEAST_0("projection", projection, "m", NULL, "Joints that are further apart than this are pulled shut."),
};
const tb_section TB_STABILIZE_SECTION = TRAIT("stabilize", STABILIZE_KEYS, "For a body and its children.");
#undef SPEC

#define SPEC tb_keyframe_spec
static const tb_key KEYFRAME_KEYS[] = {
    AT_LEAST_0("time", time, "s", NULL, "Later than the key before.", .needed_by = ~0U),
    KEY("position", VECTOR, position, "From the body's start.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "Likewise.", .section = &TB_ROTATION_SECTION),
};
const tb_section TB_KEYFRAME_SECTION = SECTION("keyframe", KEYFRAME_KEYS, "An item of a drive's `keys`.");
#undef SPEC

#define SPEC tb_drive
static const tb_key DRIVE_KEYS[] = {
    KEY("type", CHOICE, type, "Of its path.", .needed_by = ~0U, .settled = true,
        .choices = WORDS("oscillate", "keyframes")),
    ENABLED("true"),
    KEY("speed", NUMBER, speed, "Of the sine, in rad/s; or how fast the keys are played.", .fallback = "1"),
    KEY("axis", VECTOR, axis, "Along which it swings.", .fallback = "1 0 0", .only_for = FOR(OSCILLATE)),
    KEY("amplitude", NUMBER, amplitude, "It is at `amplitude * sin(speed * t)`.", .unit = "m", .fallback = "0",
        .only_for = FOR(OSCILLATE)),
    KEY("spin_axis", VECTOR, spin_axis, "About which it turns.", .fallback = "0 1 0", .only_for = FOR(OSCILLATE)),
    KEY("spin_speed", NUMBER, spin_speed, "Steadily.", .unit = "rad/s", .fallback = "0", .only_for = FOR(OSCILLATE)),
    LOOSE_KEY("keys", LIST, "Poses, joined by straight lines.", .section = &TB_KEYFRAME_SECTION,
        .only_for = FOR(KEYFRAMES)),
    LOOSE_KEY("file", TEXT, "In their place: a table of `time`, `x y z` and `qx qy qz qw`, or a glTF animation.",
        .only_for = FOR(KEYFRAMES)),
    LOOSE_KEY("clip", TEXT, "The animation's name. By default the first.", .only_for = FOR(KEYFRAMES)),
    LOOSE_KEY("node", TEXT, "The node to follow. By default the first that moves.", .only_for = FOR(KEYFRAMES)),
    KEY("wrap", CHOICE, wrap, "After the last key.", .fallback = "once", .choices = WORDS("once", "loop", "ping_pong"),
        .only_for = FOR(KEYFRAMES)),
    KEY("teleport", BOOLEAN, teleport, "Sets the pose, and gives no velocity.", .fallback = "false"),
};
const tb_section TB_DRIVE_SECTION = SECTION("drive", DRIVE_KEYS,
    "Shifts and turns a kinematic body from its start, in the world's axes.", .is_record = true);
#undef SPEC

#define SPEC tb_smoothing
static const tb_key SMOOTHING_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether it acts.", .fallback = "true", .settled = true),
    ABOVE_0("position_tension", position_tension, "1/s^2", "100", "It lags by `2 / sqrt(tension)` seconds."),
    ABOVE_0("rotation_tension", rotation_tension, "1/s^2", "100", "Likewise."),
};
const tb_section TB_SMOOTHING_SECTION = TRAIT("smoothing", SMOOTHING_KEYS,
    "A critically damped spring between a kinematic body and where it is sent.");
#undef SPEC

#define SPEC tb_item_sound
static const tb_key SOUND_KEYS[] = {
    ENABLED("true"),
    AT_LEAST_0("min_impulse", min_impulse, "N*s", "1.5", "Weaker impacts are silent."),
    AT_LEAST_0("cooldown", cooldown, "s", "0.15", "The least time between two sounds."),
};
static const tb_section SOUND_SECTION = TRAIT("sound", SOUND_KEYS, "An item's `sound` events.");
#undef SPEC

#define SPEC tb_item_damage
static const tb_key DAMAGE_KEYS[] = {
    ENABLED("false"),
    AT_LEAST_0("per_impulse", per_impulse, NULL, "0.5", "Damage for each N s."),
    AT_LEAST_0("min_impulse", min_impulse, "N*s", "0.2", "Weaker impacts do none."),
    LOOSE_KEY("type", TEXT, "Makes the event's kind `damage_TYPE`."),
};
static const tb_section DAMAGE_SECTION = TRAIT("damage", DAMAGE_KEYS, "What an item does to what it hits.");
#undef SPEC

#define SPEC tb_item
static const tb_key ITEM_KEYS[] = {
    ENABLED("true"),
    KEY("start_with_physics", BOOLEAN, start_with_physics, "With `false` it stays put until it is grabbed.",
        .fallback = "true", .settled = true),
    KEY("after_release", CHOICE, freezes, "Hits wake one that sleeps. Only a grab or a launch frees a frozen one.",
        .fallback = "sleep", .choices = WORDS("sleep", "freeze")),
    AT_LEAST_0("freeze_delay", freeze_delay, "s", "3", "From a release or a launch."),
    KEY("sound", SECTION, sound, "Of its impacts.", .section = &SOUND_SECTION),
    KEY("damage", SECTION, damage, "By default none.", .section = &DAMAGE_SECTION),
};
const tb_section TB_ITEM_SECTION = TRAIT("item", ITEM_KEYS, "While it is held, it makes no sound and does no damage.");
#undef SPEC

#define SPEC tb_spear_alignment
static const tb_key ALIGNMENT_KEYS[] = {
    ENABLED("true"),
    AT_LEAST_0("min_speed", min_speed, "m/s", "1", "Any slower, it turns freely."),
    AT_LEAST_0("stiffness", stiffness, "1/s", "20", "Its angle from its velocity decays at this rate."),
};
static const tb_section ALIGNMENT_SECTION = TRAIT("alignment", ALIGNMENT_KEYS, "How a spear turns in flight.");
#undef SPEC

#define SPEC tb_spear
static const tb_key SPEAR_KEYS[] = {
    ENABLED("true"),
    KEY("axis", VECTOR, axis, "The body's own, towards the tip.", .fallback = "1 0 0"),
    AT_LEAST_0("max_angle", max_angle, "rad", "1.0471975511965976", "Of its axis and path from the normal: 60 deg."),
    AT_LEAST_0("min_speed", min_speed, "m/s", "2", "Relative to what it hits."),
    AT_LEAST_0("tip_length", tip_length, "m", "0.4", "The part at its front that must hit."),
    AT_LEAST_0("depth", depth, "m", "0.1", "That it sinks in."),
    KEY("align", SECTION, align, "Along its velocity.", .section = &ALIGNMENT_SECTION),
};
const tb_section TB_SPEAR_SECTION = TRAIT("spear", SPEAR_KEYS, "It flies from a launch, a throw or a moving start.");
#undef SPEC

#define SPEC tb_destructible
static const tb_key DESTRUCTIBLE_KEYS[] = {
    ENABLED("true"),
    ABOVE_0("health", health, "1", "50", "At 0 the body is removed."),
    AT_LEAST_0("per_impulse", per_impulse, NULL, "1", "Damage for each N s of an impact."),
    AT_LEAST_0("min_damage", min_damage, "1", "5", "An impact must deal more than this."),
    FILTER("debris", debris, "Disabled bodies, which appear in its place.", .fallback = "false"),
};
const tb_section TB_DESTRUCTIBLE_SECTION = TRAIT("destructible", DESTRUCTIBLE_KEYS, "A body that can break.");
#undef SPEC

#define SPEC tb_character
static const tb_key CHARACTER_KEYS[] = {
    ENABLED("true"),
    KEY("move", VECTOR, move, "Its walk, in the world's axes.", .unit = "m/s", .fallback = "0 0 0", .cued = true),
    AT_LEAST_0("max_slope", max_slope, "rad", "0.7853981633974483", "That it can stand on: 45 deg."),
    AT_LEAST_0("step_height", step_height, "m", "0.3", "That it can climb."),
    AT_LEAST_0("jump_speed", jump_speed, "m/s", "5", "Upwards, from what it stands on."),
    AT_LEAST_0("weight", weight, "N", "0", "With which it presses on a dynamic body that it stands on."),
};
const tb_section TB_CHARACTER_SECTION = TRAIT("character", CHARACTER_KEYS, "For a body that is one upright capsule.");
#undef SPEC
