#include "io/schema/body.h"

#include "io/schema/rows.h"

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
    KEY("type", CHOICE, type, "By default dynamic, or static for a body without shapes.",
        .choices = WORDS("dynamic", "static", "kinematic")),
    KEY("shape", OBJECT, shape, "One shape.", .section = &TB_SHAPE_SECTION),
    KEY("shapes", LIST, shapes, "Several, as one rigid compound.", .section = &TB_SHAPE_SECTION),
    KEY("material", OBJECT, material, "By default the world's.", .section = &TB_MATERIAL_SECTION),
    KEY("position", VECTOR, position, "Of the body's frame.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "Of the body's frame.", .section = &TB_ROTATION_SECTION),
    KEY("velocity", VECTOR, velocity, "Of the centre of mass.", .unit = "m/s", .fallback = "0 0 0"),
    KEY("angular_velocity", VECTOR, angular_velocity, "In world axes.", .unit = "rad/s", .fallback = "0 0 0"),
    KEY("mass", NUMBER, mass, "The total; the shapes share it in proportion.", .unit = "kg", .range = TB_POSITIVE),
    KEY("density", NUMBER, density, "In place of the material's.", .unit = "kg/m^3", .range = TB_POSITIVE),
    KEY("inertia", INERTIA, inertia,
        "The tensor's `[xx, yy, zz]`, then `xy, xz, yz` if wanted, about the centre of mass. By default the shapes'.",
        .unit = "kg*m^2"),
    KEY("center_of_mass", VECTOR, center_of_mass, "In the body's frame. By default the shapes'.", .unit = "m"),
    KEY("center_of_mass_offset", VECTOR, center_of_mass_offset, "Shifts the centre of mass.",
        .unit = "m", .fallback = "0 0 0"),
    KEY("damping", NUMBER, damping, "Speed decays as `exp(-damping * t)`.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("angular_damping", NUMBER, angular_damping, "The same for spin.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("gravity", VECTOR, gravity, "In place of the world's.", .unit = "m/s^2"),
    KEY("gravity_scale", NUMBER, gravity_scale, "Multiplies its gravity.", .unit = "1", .fallback = "1"),
    KEY("speed_limit", NUMBER, speed_limit, "In place of the world's.", .unit = "m/s", .range = TB_NOT_NEGATIVE),
    KEY("relative_speed_limit", NUMBER, relative_speed_limit, "Likewise.", .unit = "1", .range = TB_NOT_NEGATIVE),
    KEY("max_spin", NUMBER, max_spin, "Likewise.", .unit = "rad/s", .range = TB_NOT_NEGATIVE),
    KEY("lock", OTHER, lock, "Any of `x y z rx ry rz`: the world's axes along and about which it cannot move."),
    KEY("parent", TEXT, parent, "Its pose is relative to this body, which it follows unless it is dynamic."),
    KEY("scale", SIZE, scale, "Of its shapes and its children.", .unit = "1", .fallback = "1 1 1",
        .range = TB_POSITIVE),
    KEY("place", SECTION, place, "Moves it to its start.", .section = &PLACE_SECTION),
    KEY("world", TEXT, world, "An entry of `worlds`. By default its parent's, or the root."),
    KEY("layer", TEXT, layer, "Any name; by default `default`."),
    KEY("collides", OBJECT, collides, "`false`, or a filter. Both bodies must accept each other.",
        .section = &TB_FILTER_SECTION),
    KEY("sensor", BOOLEAN, sensor, "Intangible: it reports overlaps, and probes see it.", .fallback = "false"),
    KEY("overlaps", OBJECT, overlaps, "What a sensor reports. By default all but other sensors.",
        .section = &TB_FILTER_SECTION),
    KEY("contact_events", BOOLEAN, contact_events, "Logs `contact_begin` and `contact_end`.", .fallback = "false"),
    KEY("ccd", BOOLEAN, ccd, "Whether its contacts look ahead along its motion.", .fallback = "true"),
    KEY("asleep", BOOLEAN, asleep, "At the start.", .fallback = "false"),
    KEY("enabled", BOOLEAN, enabled, "With `false` it is absent, as are its children and joints.", .fallback = "true"),
    KEY("color", OTHER, color, "For replays: a CSS name, `\"#rrggbb\"`, or `[r, g, b]` from 0 to 1."),
    KEY("repeat", NAMED, repeat, "Nested loops, outermost first, such as `{row: 5, i: 5 - row}`."),
    KEY("if", TEXT, condition, "Where this is false, the body or copy is left out."),
    PLANNED("sticky"), PLANNED("magnet"), PLANNED("bounce"), PLANNED("stabilize"),
    PLANNED("drive"), PLANNED("smoothing"), PLANNED("item"), PLANNED("spear"), PLANNED("destructible"),
    PLANNED("character"), PLANNED("local"),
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
