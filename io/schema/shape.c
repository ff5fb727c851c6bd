#include "io/schema/shape.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_shape_spec
static const tb_key SHAPE_KEYS[] = {
    KEY("type", CHOICE, type, "A plane is solid below, and cannot be dynamic.", .needed_by = ~0U,
        .choices = WORDS("plane", "box", "capsule", "sphere"),
        .planned = WORDS("cylinder", "cone", "torus", "rectangle", "circle", "hull", "mesh")),
    KEY("radius", NUMBER, radius, "The radius.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(SPHERE) | FOR(CAPSULE), .needed_by = FOR(SPHERE) | FOR(CAPSULE)),
    KEY("size", SIZE, size, "The full edges.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(BOX), .needed_by = FOR(BOX)),
    KEY("length", NUMBER, length, "Between the centres of the caps.", .unit = "m", .range = TB_NOT_NEGATIVE,
        .only_for = FOR(CAPSULE), .needed_by = FOR(CAPSULE)),
    KEY("axis", CHOICE, axis, "Along which it lies.", .fallback = "y", .choices = WORDS("x", "y", "z"),
        .only_for = FOR(CAPSULE)),
    KEY("normal", VECTOR, normal, "By default against gravity, or +Y without any.", .only_for = FOR(PLANE)),
    KEY("position", VECTOR, position, "In the body's frame.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "In the body's frame.", .section = &TB_ROTATION_SECTION),
    KEY("material", OBJECT, material, "By default the body's.", .section = &TB_MATERIAL_SECTION),
    KEY("mass", NUMBER, mass, "This shape's own.", .unit = "kg", .range = TB_POSITIVE),
    KEY("density", NUMBER, density, "This shape's own.", .unit = "kg/m^3", .range = TB_POSITIVE),
    PLANNED("rounding"), PLANNED("tube"), PLANNED("thickness"), PLANNED("points"), PLANNED("max_points"),
    PLANNED("parts"), PLANNED("file"), PLANNED("vertices"), PLANNED("triangles"), PLANNED("convex"),
    PLANNED("frames"), PLANNED("frame_rate"), PLANNED("fit"), PLANNED("scale"), PLANNED("node"),
    KEY("layer", TEXT, layer, "By default the body's."),
    KEY("collides", OTHER, collides, "`false`, or a filter. By default the body's."),
    KEY("sensor", BOOLEAN, sensor, "By default the body's."),
    PLANNED("buoyancy_hull"),
};
const tb_section TB_SHAPE_SECTION = SECTION("shape", SHAPE_KEYS, "A body's `shape`, or an item of its `shapes`.");
#undef SPEC
