#include "io/schema/shape.h"

#include "io/schema/rows.h"

// clang-format off

#define AXIAL (FOR(CAPSULE) | FOR(CYLINDER) | FOR(CONE) | FOR(TORUS))
#define MODELLED (FOR(HULL) | FOR(MESH))

#define SPEC tb_shape_spec
static const tb_key SHAPE_KEYS[] = {
    KEY("type", CHOICE, type, "A plane is solid below, and cannot be dynamic.", .needed_by = ~0U,
        .choices = WORDS("plane", "box", "capsule", "sphere", "cylinder", "cone", "torus", "ellipsoid", "hull",
                         "mesh", "rectangle", "circle")),
    KEY("radius", NUMBER, radius, "Of a torus, to the middle of its tube.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(SPHERE) | AXIAL | FOR(CIRCLE), .needed_by = AXIAL | FOR(CIRCLE)),
    KEY("size", SIZE, size, "The full edges; two for a rectangle.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(BOX) | FOR(RECTANGLE) | FOR(ELLIPSOID), .needed_by = FOR(RECTANGLE) | FOR(ELLIPSOID)),
    KEY("rounding", NUMBER, rounding, "The radius of the edges and corners, within the size.", .unit = "m",
        .fallback = "0", .range = TB_NOT_NEGATIVE, .only_for = FOR(BOX) | FOR(RECTANGLE)),
    KEY("length", NUMBER, length, "Along the axis; of a capsule, between the centres of its caps.", .unit = "m",
        .range = TB_NOT_NEGATIVE, .only_for = AXIAL & ~FOR(TORUS), .needed_by = AXIAL & ~FOR(TORUS)),
    KEY("tube", NUMBER, tube, "The radius of the tube.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(TORUS), .needed_by = FOR(TORUS)),
    KEY("axis", CHOICE, axis, "About which it is round. A cone points along it.", .fallback = "y",
        .choices = WORDS("x", "y", "z"), .only_for = AXIAL),
    KEY("thickness", NUMBER, thickness, "Along z.", .unit = "m", .fallback = "0.05", .range = TB_POSITIVE,
        .only_for = FOR(RECTANGLE) | FOR(CIRCLE)),
    KEY("points", OTHER, points, "A list of `[x, y, z]` to wrap.", .only_for = FOR(HULL)),
    KEY("vertices", OTHER, vertices, "A list of `[x, y, z]`.", .only_for = FOR(MESH)),
    KEY("triangles", OTHER, triangles, "A list of three vertex numbers each, from 0.", .only_for = FOR(MESH)),
    KEY("file", OTHER, file, "A model: OBJ, STL, PLY, glTF or FBX.", .only_for = MODELLED),
    KEY("fit", OTHER, fit, "A model to hold, in place of a size or a radius.", .only_for = FOR(BOX) | FOR(SPHERE)),
    KEY("node", OTHER, node, "The name of the one part of the model to use.",
        .only_for = MODELLED | FOR(BOX) | FOR(SPHERE)),
    KEY("scale", SIZE, scale, "Of the model, or of any other solid.", .unit = "1", .fallback = "1 1 1",
        .range = TB_POSITIVE, .only_for = ~FOR(PLANE)),
    KEY("max_points", WHOLE, max_points, "The most corners that a hull keeps. By default all.", .range = TB_POSITIVE,
        .most = 4096, .only_for = MODELLED),
    KEY("parts", BOOLEAN, parts, "Makes a hull for each of the file's objects.", .fallback = "false",
        .only_for = MODELLED),
    KEY("convex", BOOLEAN, convex, "Makes it a hull, which can be dynamic.", .fallback = "false",
        .only_for = FOR(MESH)),
    KEY("frames", OTHER, frames, "Files, or lists of vertices, that the mesh passes through. It stays at the last.",
        .only_for = FOR(MESH)),
    KEY("frame_rate", NUMBER, frame_rate, "Frames a second.", .unit = "Hz", .fallback = "30", .range = TB_POSITIVE,
        .only_for = FOR(MESH)),
    KEY("normal", VECTOR, normal, "By default against gravity, or +Y without any.", .only_for = FOR(PLANE)),
    KEY("position", VECTOR, position, "In the body's frame.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "In the body's frame.", .section = &TB_ROTATION_SECTION),
    KEY("material", OBJECT, material, "By default the body's.", .section = &TB_MATERIAL_SECTION),
    KEY("mass", NUMBER, mass, "This shape's own.", .unit = "kg", .range = TB_POSITIVE),
    KEY("density", NUMBER, density, "This shape's own.", .unit = "kg/m^3", .range = TB_POSITIVE),
    KEY("layer", TEXT, layer, "By default the body's."),
    KEY("collides", OTHER, collides, "`false`, or a filter. By default the body's."),
    KEY("sensor", BOOLEAN, sensor, "By default the body's."),
    KEY("buoyancy_hull", BOOLEAN, buoyancy_hull,
        "Water sees it in place of the body's other shapes. If it also collides with nothing, it weighs nothing.",
        .fallback = "false"),
};
const tb_section TB_SHAPE_SECTION = SECTION("shape", SHAPE_KEYS, "A body's `shape`, or an item of its `shapes`.");
#undef SPEC
