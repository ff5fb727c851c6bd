#include "io/schema/material.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_material
static const tb_key MATERIAL_KEYS[] = {
    KEY("friction", NUMBER, friction, "The Coulomb coefficient.",
        .unit = "1", .fallback = "0.5", .range = TB_NOT_NEGATIVE, LIVE(MATERIAL, tb_material, friction)),
    KEY("restitution", NUMBER, restitution,
        "Rebound speed over approach speed. Without it a dynamic body has 0, and a static one takes its partner's.",
        .unit = "1", .range = TB_FRACTION, LIVE(MATERIAL, tb_material, restitution)),
    KEY("static_restitution", NUMBER, static_restitution, "Replaces `restitution` on static bodies.",
        .unit = "1", .range = TB_FRACTION, LIVE(MATERIAL, tb_material, static_restitution)),
    KEY("density", NUMBER, density, "For shapes and bodies that give no mass or density.",
        .unit = "kg/m^3", .fallback = "1000", .range = TB_POSITIVE),
    KEY("rolling_friction", NUMBER, rolling_friction,
        "A torque against rolling of at most this times the load times the radius. The pair's larger one counts.",
        .unit = "1", .fallback = "0", .range = TB_NOT_NEGATIVE, LIVE(MATERIAL, tb_material, rolling_friction)),
    KEY("spinning_friction", NUMBER, spinning_friction, "The same against spin about the normal.",
        .unit = "1", .fallback = "0", .range = TB_NOT_NEGATIVE, LIVE(MATERIAL, tb_material, spinning_friction)),
};
const tb_section TB_MATERIAL_SECTION = SECTION("material", MATERIAL_KEYS,
    "An entry of `materials`. Any `material` key takes the name of one, or such a map.");
#undef SPEC

#define SPEC tb_material_pair_spec
static const tb_key MATERIAL_PAIR_KEYS[] = {
    KEY("between", LIST, between, "Two material names.", .needed_by = ~0U),
    KEY("friction", NUMBER, surface.friction, "The pair's friction.", .unit = "1", .range = TB_NOT_NEGATIVE),
    KEY("restitution", NUMBER, surface.restitution, "The pair's restitution.", .unit = "1", .range = TB_FRACTION),
};
const tb_section TB_MATERIAL_PAIR_SECTION = SECTION("material pair", MATERIAL_PAIR_KEYS,
    "An item of `material_pairs`. It overrides both `world.combine` and `world.contact`.");
#undef SPEC
