#include "io/schema/body.h"

#include "io/schema/rows.h"
#include "io/schema/trait.h"

// clang-format off

#define SPEC tb_place_spec
static const tb_key PLACE_KEYS[] = {
    KEY("above", TEXT, above, "Shifts it against gravity until it could fall `gap` onto this body."),
    KEY("inside", TEXT, inside, "Puts it at random in this body's volume, `gap` clear of everything."),
    KEY("gap", NUMBER, gap, "The clearance.", .unit = "m", .fallback = "0"),
};
static const tb_section PLACE_SECTION = SECTION("place", PLACE_KEYS, "A start that is found from another body.");
#undef SPEC

#define SPEC tb_body_spec
static const tb_key BODY_KEYS[] = {
    KEY("type", CHOICE, type, "By default dynamic; static without shapes; kinematic with `drive`, `smoothing` or `character`.",
        .choices = WORDS("dynamic", "static", "kinematic"), LIVE(BODY, tb_body, type)),
    KEY("shape", OBJECT, shape, "One shape.", .section = &TB_SHAPE_SECTION),
    KEY("shapes", LIST, shapes, "Several, as one rigid compound.", .section = &TB_SHAPE_SECTION),
    KEY("material", OBJECT, material, "By default the world's.", .section = &TB_MATERIAL_SECTION,
        LIVE_AS(MATERIAL, SHAPES, tb_shape, material)),
    KEY("position", VECTOR, position, "Of the body's frame.", .unit = "m", .fallback = "0 0 0",
        LIVE(BODY, tb_body, start.position)),
    KEY("rotation", ROTATION, rotation, "Of the body's frame.", .section = &TB_ROTATION_SECTION,
        LIVE(BODY, tb_body, start.rotation)),
    KEY("velocity", VECTOR, velocity, "Of the centre of mass.", .unit = "m/s", .fallback = "0 0 0",
        LIVE(BODY, tb_body, velocity)),
    KEY("angular_velocity", VECTOR, angular_velocity, "In world axes.", .unit = "rad/s", .fallback = "0 0 0",
        LIVE(BODY, tb_body, spin)),
    KEY("mass", NUMBER, mass, "The total; the shapes share it in proportion.", .unit = "kg", .range = TB_POSITIVE,
        LIVE(BODY, tb_body, mass)),
    KEY("density", NUMBER, density, "In place of the material's.", .unit = "kg/m^3", .range = TB_POSITIVE),
    KEY("inertia", INERTIA, inertia,
        "The tensor's `[xx, yy, zz]`, then `xy, xz, yz` if wanted, about the centre of mass. By default the shapes'.",
        .unit = "kg*m^2"),
    KEY("center_of_mass", VECTOR, center_of_mass, "In the body's frame. By default the shapes'.", .unit = "m"),
    KEY("center_of_mass_offset", VECTOR, center_of_mass_offset, "Shifts the centre of mass.",
        .unit = "m", .fallback = "0 0 0"),
    KEY("damping", NUMBER, damping, "Speed decays as `exp(-damping * t)`.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE, LIVE(BODY, tb_body, damping)),
    KEY("angular_damping", NUMBER, angular_damping, "The same for spin.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE, LIVE(BODY, tb_body, angular_damping)),
    KEY("gravity", VECTOR, gravity, "In place of the world's.", .unit = "m/s^2", LIVE(BODY, tb_body, own_gravity)),
    KEY("gravity_scale", NUMBER, gravity_scale, "Multiplies its gravity.", .unit = "1", .fallback = "1",
        LIVE(BODY, tb_body, gravity_scale)),
    KEY("speed_limit", NUMBER, speed_limit, "In place of the world's.", .unit = "m/s", .range = TB_NOT_NEGATIVE,
        LIVE(BODY, tb_body, speed_limit)),
    KEY("relative_speed_limit", NUMBER, relative_speed_limit, "Likewise.", .unit = "1", .range = TB_NOT_NEGATIVE),
    KEY("max_spin", NUMBER, max_spin, "Likewise.", .unit = "rad/s", .range = TB_NOT_NEGATIVE,
        LIVE(BODY, tb_body, max_spin)),
    KEY("lock", OTHER, lock, "Any of `x y z rx ry rz`: the world's axes along and about which it cannot move.",
        LIVE_AS(LOCKS, BODY, tb_body, locks)),
    KEY("parent", TEXT, parent, "Its pose is relative to this body, which it follows unless it is dynamic."),
    KEY("scale", SIZE, scale, "Of its shapes and its children.", .unit = "1", .fallback = "1 1 1",
        .range = TB_POSITIVE),
    KEY("place", SECTION, place, "Moves it to its start.", .section = &PLACE_SECTION),
    KEY("world", TEXT, world, "An entry of `worlds`. By default its parent's, or the root."),
    KEY("layer", TEXT, layer, "Any name; by default `default`.", LIVE_AS(LAYER, SHAPES, tb_shape, layer)),
    KEY("collides", OBJECT, collides, "`false`, or a filter. Both bodies must accept each other.",
        .section = &TB_FILTER_SECTION, LIVE_AS(FILTER, SHAPES, tb_shape, filter)),
    KEY("sensor", BOOLEAN, sensor, "Intangible: it reports overlaps, and probes see it.", .fallback = "false",
        LIVE(SHAPES, tb_shape, sensor)),
    KEY("overlaps", OBJECT, overlaps, "What a sensor reports. By default all but other sensors.",
        .section = &TB_FILTER_SECTION, LIVE_AS(FILTER, BODY, tb_body, overlaps)),
    KEY("contact_events", BOOLEAN, contact_events, "Logs `contact_begin` and `contact_end`.", .fallback = "false",
        LIVE(BODY, tb_body, contact_events)),
    KEY("ccd", BOOLEAN, ccd, "Whether its contacts look ahead along its motion.", .fallback = "true",
        LIVE(BODY, tb_body, continuous)),
    KEY("asleep", BOOLEAN, asleep, "At the start.", .fallback = "false"),
    KEY("enabled", BOOLEAN, enabled, "With `false` it is absent, as are its children and joints.", .fallback = "true",
        LIVE(BODY, tb_body, present)),
    KEY("color", OTHER, color, "For replays: a CSS name, `\"#rrggbb\"`, or `[r, g, b]` from 0 to 1."),
    KEY("repeat", NAMED, repeat, "Nested loops, outermost first, such as `{row: 5, i: 5 - row}`."),
    KEY("if", TEXT, condition, "Where this is false, the body or copy is left out."),
    LOOSE_KEY("sticky", OBJECT, "Holds fast to what it touches.", .section = &TB_STICKY_SECTION),
    LOOSE_KEY("magnet", OBJECT, "Draws and repels other magnets.", .section = &TB_MAGNET_SECTION),
    LOOSE_KEY("bounce", OBJECT, "Throws back what hits it.", .section = &TB_BOUNCE_SECTION),
    LOOSE_KEY("stabilize", OBJECT, "Steadies its joints and its children's.", .section = &TB_STABILIZE_SECTION),
    LOOSE_KEY("drive", OBJECT, "Moves it along a path.", .section = &TB_DRIVE_SECTION),
    LOOSE_KEY("smoothing", OBJECT, "Filters its motion.", .section = &TB_SMOOTHING_SECTION),
    LOOSE_KEY("item", OBJECT, "Can be held, and makes sounds and damage.", .section = &TB_ITEM_SECTION),
    LOOSE_KEY("spear", OBJECT, "Flies straight, and sinks into what it hits.", .section = &TB_SPEAR_SECTION),
    LOOSE_KEY("destructible", OBJECT, "Breaks when it has taken enough damage.", .section = &TB_DESTRUCTIBLE_SECTION),
    LOOSE_KEY("character", OBJECT, "Walks, climbs, falls and jumps.", .section = &TB_CHARACTER_SECTION),
    KEY("local", BOOLEAN, local, "It and its children are not replicated.", .fallback = "false"),
};
const tb_section TB_BODY_SECTION = SECTION("body", BODY_KEYS, "An entry of `bodies`.");
#undef SPEC

#define SPEC tb_filter_spec
static const tb_key FILTER_KEYS[] = {
    KEY("only", OTHER, only, "A body's name, or a list of them."),
    KEY("skip", OTHER, skip, "A body's name, or a list of them."),
    KEY("layers", OTHER, layers, "A layer, or a list of them."),
    KEY("skip_layers", OTHER, skip_layers, "A layer, or a list of them."),
    KEY("types", OTHER, types, "`dynamic`, `static`, `kinematic`, `sensor`, or a list of them."),
    KEY("mass", LIST, mass, "`[min, max]` in kg. A body that is not dynamic has no end of it."),
};
const tb_section TB_FILTER_SECTION = SECTION("filter", FILTER_KEYS,
    "A filter is a body's name, a list of names, or this map. A name covers that body's children.");
#undef SPEC
