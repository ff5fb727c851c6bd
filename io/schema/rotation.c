#include "io/schema/rotation.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_rotation_spec
static const tb_key ROTATION_KEYS[] = {
    KEY("axis", VECTOR, axis, "Turns about this, by `angle`."),
    KEY("angle", NUMBER, angle, "Goes with `axis`.", .unit = "rad"),
    KEY("euler", VECTOR, euler, "Turns about the fixed X, then Y, then Z.", .unit = "rad"),
};
const tb_section TB_ROTATION_SECTION = SECTION("rotation", ROTATION_KEYS,
    "A rotation is `[x, y, z, w]`, which is normalised; `random`, which is uniform; or this map.");
#undef SPEC
